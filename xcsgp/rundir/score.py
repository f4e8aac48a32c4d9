"""How right a population, or a list of rules, is known to be.

The keys of score.json:

- `step`, `accuracy`, `balanced_accuracy`: of the last population; see accuracy
- `basis`, `points`: `enumeration`, `proof`, `sample` or `rows`, and how many points were tried
- `counterexample`: a point on which it is wrong or tied, or null

Without this file, the analyzer and `compare` work the score out from the last snapshot.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from xcsgp.plain_text import percent
from xcsgp.rundir.schema import FORMAT_VERSION


class Score(BaseModel):
    model_config = ConfigDict(frozen=True)

    format_version: int = FORMAT_VERSION
    step: int
    accuracy: float
    balanced_accuracy: float | None
    """The mean over the right actions, of the accuracy where each is right."""
    points: int
    basis: Literal["enumeration", "proof", "sample", "rows"]
    counterexample: str | None = None
    """A point on which the answer is wrong, or tied."""

    @property
    def exact(self) -> bool:
        return self.basis in ("enumeration", "proof")

    @property
    def grounds(self) -> str:
        """The points that the figures refer to."""
        return {
            "enumeration": f"all {self.points:,} points",
            "proof": "every point, by proof",
            "sample": f"a sample of {self.points:,} points",
            "rows": f"{self.points:,} training rows",
        }[self.basis]

    def shown(self, share: float | None) -> str:
        return percent(share, estimated=self.basis == "sample")
