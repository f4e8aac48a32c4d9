"""What the columns of a learner's inputs mean."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Protocol

from xcsgp.language.domain import Domain
from xcsgp.language.syntax import (
    Comparison,
    Condition,
    Expression,
    Input,
    Number,
    operate,
)
from xcsgp.language.tidy import tidy


class Ladder(Protocol):
    """A column that the learner sees by rank alone. Rung r holds from rank r upward."""

    name: str
    rungs: int

    def condition(self, rung: int) -> Condition:
        """Spell a rung, from 1 to `rungs`."""

    def rung_of(self, comparison: Comparison) -> tuple[int, bool] | None:
        """Return the rung that a comparison is, and whether it is negated, if it is one."""


@dataclass(frozen=True)
class Vocabulary:
    """A learner sees the numbers, then a 0 or 1 for each flag, then a rank for each ladder."""

    numbers: Domain
    flags: Sequence[Condition] = ()
    ladders: Sequence[Ladder] = ()
    scales: Mapping[str, Fraction] = field(default_factory=dict)
    """A number with a scale reaches the learner multiplied by it, as cents do for dollars."""
    of_a_table: bool = False
    """Whether the inputs are floats, with NaN for a missing cell, rather than integers."""
    gappy: Collection[str] = ()
    """The columns that have missing cells."""

    @cached_property
    def names(self) -> list[str]:
        return self.numbers.names

    @property
    def width(self) -> int:
        return len(self.names) + len(self.flags) + len(self.ladders)

    def test(self, column: int, rung: int) -> Condition:
        """Spell the flag, or the rung of the ladder, that is in a column of the inputs."""
        place = column - len(self.names)
        return self.ladders[place - len(self.flags)].condition(rung) if rung else self.flags[place]

    def spell(self, condition: Condition, integers: Collection[str] = ()) -> Condition:
        """Turn a condition on the learner's inputs into one on the user's values."""
        return tidy(condition, integers, self.gappy) if self.of_a_table else condition

    def unscaled(self, name: str) -> Expression:
        """Spell what the learner sees of a number."""
        scale = self.scales.get(name, 1)
        return Input(name) if scale == 1 else operate("*", Number(scale), Input(name))
