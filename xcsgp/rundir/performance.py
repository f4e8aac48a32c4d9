"""How well a policy does in a maze or an environment. See docs/formats.md."""

from pydantic import BaseModel, ConfigDict


class Performance(BaseModel):
    model_config = ConfigDict(frozen=True)

    episodes: int
    """That were played. In a maze there is one from every free cell, so nothing is estimated."""
    mean_return: float
    median_return: float
    margin: float | None = None
    """Half the 95% confidence interval of an environment's mean return."""
    mean_steps: float
    optimal_steps: float | None = None
    optimum_is_bound: bool = False
    """Whether the optimum is only known to be no less than `optimal_steps`."""
    accuracy: float | None = None
    """The share of a maze's free cells in which the move is on a shortest way. Where memory
    matters, it is the share from which, with those that look alike, no policy is quicker."""
    lost: int = 0
    """The free cells from which food is never reached."""

    @property
    def optimum_text(self) -> str:
        return "at least " * self.optimum_is_bound + f"{self.optimal_steps:.5g}"

    def __str__(self) -> str:
        if self.optimal_steps is None:
            margin = "" if self.margin is None else f" ± {self.margin:.2g}"
            episodes = "episode" if self.episodes == 1 else "episodes"
            return (
                f"a mean return of {self.mean_return:.4g}{margin}, and a median of "
                f"{self.median_return:.4g}, in a sample of {self.episodes:,} test {episodes}"
            )
        optimum = "which is optimal"
        if self.accuracy != 1:
            optimum = f"where the optimum is {self.optimum_text}"
        lost = f"; from {self.lost:,} of them food is never reached" * bool(self.lost)
        return (
            f"{self.mean_steps:.5g} steps to food, {optimum}, "
            f"as the mean over all {self.episodes:,} free cells{lost}"
        )
