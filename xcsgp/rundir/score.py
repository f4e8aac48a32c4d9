"""How right a population, or a list of rules, is known to be. See docs/formats.md."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from xcsgp.plain_text import percent
from xcsgp.rundir.schema import FORMAT_VERSION


class Findings(BaseModel):
    """What the default learner inferred about its rewards. It is told none of this."""

    model_config = ConfigDict(frozen=True)

    noise: float
    """The share of the remembered rewards that contradict the rule which matches them."""
    noise_range: tuple[float, float] | None
    """That share among the quieter rules and among the noisier, if they differ beyond chance."""
    noise_sigma: float
    """The standard deviation of rewards about their rule's mean, if the levels are not exact."""
    changes_found: tuple[int, ...]
    """The steps, roughly, before which it forgot the rewards, since its rules stopped fitting."""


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
    findings: Findings | None = None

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
