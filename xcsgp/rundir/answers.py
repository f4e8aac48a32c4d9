"""The right answers of a user's own problem, kept for the analyzer. No learner reads them."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import RunFolderError
from xcsgp.language.points import Points
from xcsgp.rundir.archives import load_arrays, save_arrays
from xcsgp.rundir.schema import RunInfo


class Answers(NamedTuple):
    levels: NDArray[Any]
    """[point, action]: the place, among the run's payoffs, of the one that is earned."""
    sample: Points | None
    """The points, unless they are the whole domain in its order."""

    @property
    def right(self) -> NDArray[np.bool_]:
        """[action, point]: whether no other action earns more."""
        return np.asarray(self.levels == self.levels.max(axis=1, keepdims=True)).T

    def contradicts(self, other: "Answers") -> bool:
        """Compare answers on one domain. Two samples, as two numpys may draw, show nothing."""
        same_points = np.array_equal(np.asarray(self.sample), np.asarray(other.sample))
        return same_points and not np.array_equal(self.levels, other.levels)

    def save(self, path: Path) -> None:
        save_arrays(path, self._asdict())

    @classmethod
    def load(cls, path: Path, info: RunInfo) -> "Answers":
        arrays = load_arrays(path)
        levels, sample = arrays.get("levels", np.empty(0)), arrays.get("sample")
        rows = info.domain.size if sample is None else len(levels)
        fits = levels.shape == (rows, info.actions) and levels.dtype.kind == "u"
        if sample is not None:
            fits &= sample.shape == (rows, len(info.inputs)) and sample.dtype == np.int64
        if not fits or not rows or levels.max() >= len(info.payoffs):
            raise RunFolderError(f"damaged {path}: it does not fit the run's inputs and payoffs")
        return cls(levels, sample)
