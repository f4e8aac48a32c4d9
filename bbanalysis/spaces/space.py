"""The points that blocks are evaluated on, and what is right there.

This is all that the analyzer knows of a problem.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.language import Condition, Domain, parse
from xcsgp.language.bitsets import to_bits
from xcsgp.language.points import Points, PointSet
from xcsgp.rundir import RunInfo

if TYPE_CHECKING:
    import pandas as pd

PROVED, ESTIMATED = "proved", "estimated"
HIGH, LOW, ALL = "high", "low", "all"


class Group(NamedTuple):
    """The classifiers that advocate one action and predict one level of payoff."""

    action: int
    payoff: str


def payoff_names(payoffs: Sequence[float]) -> list[str]:
    """Name each level of payoff, lowest first."""
    return [LOW, HIGH] if len(payoffs) == 2 else [f"{level:g}" for level in payoffs]


class ProblemSpace(PointSet):
    """A domain's points, or a sample of them, with the right answers if they are known."""

    is_domain = True
    gappy: Sequence[str] = ()
    """The inputs that are missing at some points."""

    def __init__(
        self,
        domain: Domain,
        *,
        target: Condition | None = None,
        rewards: Callable[[Points], NDArray[np.float64]] | None = None,
        points: Points | None = None,
    ) -> None:
        """`rewards` gives each action's payoff where the target alone does not decide it."""
        super().__init__(domain, points)
        self.target, self.rewards = target, rewards
        self._expected: dict[Group, int] = {}

    @classmethod
    def of(cls, info: RunInfo) -> ProblemSpace:
        layered = info.target is not None and len(info.payoffs) > 2 and info.origin is None
        return cls(
            info.domain,
            target=None if info.target is None else parse(info.target),
            rewards=_rewards(info) if layered else None,
        )

    def at(self, points: Points) -> ProblemSpace:
        """Return the same problem on other points. Their answers may not be known."""
        return ProblemSpace(self.domain, target=self.target, rewards=self.rewards, points=points)

    def take(self, rows: NDArray[np.intp]) -> ProblemSpace:
        """Return the same problem on some of these points."""
        return self.at(self.points[rows])

    @property
    def certainty(self) -> str:
        """How sure a statement is that holds at every point."""
        return PROVED if self.exhaustive else ESTIMATED

    @property
    def knows_answers(self) -> bool:
        return self.target is not None

    def expected(self, group: Group) -> int:
        """Return the points at which a group's action earns the group's payoff.

        Without a level of payoff, as in the paper, they are those at which the action is right.
        """
        if group not in self._expected:
            self._expected[group] = to_bits(self._earns(group))
        return self._expected[group]

    @cached_property
    def right(self) -> NDArray[np.bool_]:
        """[action, point]: whether no other action earns more."""
        assert self.target is not None
        holds = self.flags(self.satisfying(self.target))
        return np.array([~holds, holds])

    def earned(self, payoffs: Sequence[float]) -> NDArray[np.float64]:
        """Return `[action, point]`: the payoff, given the problem's levels of it."""
        return self._rewards if self.rewards else np.where(self.right, max(payoffs), min(payoffs))

    def table(self, bits: int) -> pd.DataFrame:
        """List a set of points, with a column per input."""
        import pandas as pd

        values = self.domain.values(self.points[self.flags(bits)])
        return pd.DataFrame(values, columns=self.domain.names)

    def _earns(self, group: Group) -> NDArray[np.bool_]:
        if group.payoff in (HIGH, LOW, ALL):
            return np.asarray(self.right[group.action] != (group.payoff == LOW))
        return np.isclose(self._rewards[group.action], float(group.payoff))

    @cached_property
    def _rewards(self) -> NDArray[np.float64]:
        assert self.rewards is not None
        return self.rewards(np.ascontiguousarray(self.points)).T


def _rewards(info: RunInfo) -> Callable[[Points], NDArray[np.float64]]:
    from xcsgp.problems import build_problem
    from xcsgp.settings import Settings

    problem = build_problem(Settings(**info.settings))
    return lambda points: problem.payoffs(points, np.random.default_rng(0))
