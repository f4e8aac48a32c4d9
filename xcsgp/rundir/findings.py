"""What a learner has inferred about its teacher.

findings.json has the `step`, and the default learner's `noise`, `noise_range`, `noise_sigma` and
`changes_found`. On a function the first two are null.
"""

from pydantic import BaseModel, ConfigDict

from xcsgp.rundir.schema import FORMAT_VERSION


class Findings(BaseModel):
    """What the default learner inferred about its rewards. It is told none of this."""

    model_config = ConfigDict(frozen=True)

    format_version: int = FORMAT_VERSION
    step: int
    noise: float | None = None
    """The share of the remembered rewards that contradict the rule which matches them."""
    noise_range: tuple[float, float] | None = None
    """That share among the quieter rules and among the noisier, if they differ beyond chance."""
    noise_sigma: float | None
    """The standard deviation of rewards about their rule's prediction, or 0 if they are exact.
    It is None where the rules' own error hides it."""
    changes_found: tuple[int, ...]
    """The steps, roughly, before which it forgot the rewards, since its rules stopped fitting."""
