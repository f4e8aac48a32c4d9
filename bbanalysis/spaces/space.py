"""The points that blocks are evaluated on, and what is right there."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.language import Condition, Domain, InputRange, matches, parse
from xcsgp.language.bitsets import to_bits, to_flags
from xcsgp.language.columns import Columns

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


class Space(ABC):
    """Points with named columns. A set of them is an integer, with bit k for the k-th point."""

    certainty: str
    """How sure a statement is that holds at each point. It is PROVED if no other points exist."""
    correct_by: str
    """What blocks.csv calls the right answers."""
    levels: NDArray[np.integer] | None = None
    """`[action, point]`: the place in `level_names` of the payoff that is earned, if known."""
    level_names: Sequence[str] = LOW, HIGH
    has_independent_actions = False
    """Whether a block about one action says nothing of the others."""
    sole_group: Group | None = None
    """The one group that blocks can have, if they are to cover only its points."""
    exhaustive = True
    """Whether the points are all that there is to look at. If not, z3 searches the `ranges`."""
    ranges: tuple[InputRange, ...] = ()
    """The inputs whose range is known."""
    counts: Mapping[str, NDArray[np.int64]] = {}
    """The values of the inputs in `ranges`, as counts of their last decimal place."""
    word_tests: Sequence[tuple[str, int]] = ()
    """Each test of a word that divides the points, with those that pass it."""
    gappy: Sequence[str] = ()
    """The inputs that are missing at some points."""
    whole_columns: Sequence[str] = ()
    """The inputs that are whole numbers, but are not in `ranges`."""

    def __init__(self, columns: Columns, size: int) -> None:
        self.columns, self.size, self.everything = columns, size, (1 << size) - 1
        self._expected: dict[Group, int] = {}

    @abstractmethod
    def describe(self, row: int) -> str:
        """Name one point."""

    @abstractmethod
    def table(self, bits: int) -> pd.DataFrame:
        """List a set of points, with a column per input."""

    def in_words(self, ternary: str) -> str | None:
        """Return the condition that a ternary string stands for, if its bits are only a code."""
        return None

    def matched_by_code(self, ternary: str) -> int | None:
        """Return the points that such a string matches, without putting it in words."""
        return None

    def condition(self, text: str) -> Condition:
        return parse(text)

    def matched(self, text: str) -> int:
        return self.satisfying(self.condition(text))

    def satisfying(self, condition: Condition) -> int:
        return to_bits(matches(condition, self.columns, self.size))

    def flags(self, bits: int) -> NDArray[np.bool_]:
        return to_flags(bits, self.size)

    @property
    def large_domain(self) -> Domain | None:
        """The `ranges`, if they hold every input and these points are just some of theirs."""
        domain = Domain(self.ranges)
        return domain if self.certainty != PROVED and set(domain.names) == {*self.columns} else None

    @property
    def boundary(self) -> Space | None:
        """The same problem on the points that a sample most often misses, if they can be found."""
        return None

    def region(self, group: Group) -> Condition | None:
        """Return the condition that `expected` evaluates, if the answers follow a formula."""
        return None

    def explained(self, blocks: Sequence[str]) -> float | None:
        """Return the share of some labels' variance that blocks explain, if that is coverage."""
        return None

    def at_point(self, described: str) -> Space | None:
        """Return the same problem at any one point, if its answers can be worked out."""
        return None

    @property
    def knows_answers(self) -> bool:
        return self.levels is not None

    @cached_property
    def right(self) -> NDArray[np.bool_]:
        """`[action, point]`: whether no other action earns more."""
        assert self.levels is not None
        return np.asarray(self.levels == self.levels.max(axis=0))

    def earned(self, payoffs: Sequence[float]) -> NDArray[np.float64]:
        """Return `[action, point]`: the payoff, given the problem's levels of it."""
        return np.array(payoffs, float)[self.levels]

    def expected(self, group: Group) -> int:
        """Return the points at which a group's action earns the group's payoff.

        Without a level of payoff, as in the paper, they are those at which the action is right.
        """
        if group not in self._expected:
            earns = self.right
            if group.payoff != ALL:
                earns = np.asarray(self.levels) == self.level_names.index(group.payoff)
            self._expected[group] = to_bits(earns[group.action])
        return self._expected[group]
