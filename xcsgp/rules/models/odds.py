"""How the points of a scorecard become the chances of its classes."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PositiveFloat

from xcsgp.language import parse_function
from xcsgp.language.columns import Columns
from xcsgp.language.evaluator import approximate
from xcsgp.language.syntax import Expression

_parsed = lru_cache(maxsize=1024)(parse_function)


class Odds(BaseModel):
    """A class's chance is in proportion to `2^((score - shift) / doubling)`.

    The rules beside it give the class with the highest score. Of two classes, one has a constant
    for its score, which is the threshold of the other's.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    scores: list[str]
    """Each class's points, as the rules spell them."""
    shifts: list[float]
    """The points that each score holds for the weight of its class, and not for its chance."""
    doubling: PositiveFloat
    """The points that double the odds."""

    @property
    def sums(self) -> list[Expression]:
        return list(map(_parsed, self.scores))

    def points(self, columns: Columns, rows: int) -> NDArray[np.float64]:
        """Return `[row, class]`, with NaN where a score calculates with a missing cell."""
        return np.column_stack([approximate(each, columns, rows) for each in self.sums])

    def chances(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        powers = (points - self.shifts) / self.doubling
        shares = np.exp2(powers - powers.max(axis=1, keepdims=True))
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))
