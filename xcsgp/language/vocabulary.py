"""What the columns of a learner's inputs mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from xcsgp.language.domain import Domain
from xcsgp.language.syntax import (
    Comparison,
    Condition,
    Input,
    Number,
)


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
    of_a_table: bool = False
    """Whether the inputs are floats, with NaN for a missing cell, rather than integers."""
    words: Mapping[int, Comparison] = field(default_factory=dict)
    """The yes/no inputs that stand for a test such as `north = "food"`, and are no numbers."""

    @cached_property
    def names(self) -> list[str]:
        return self.numbers.names

    @property
    def width(self) -> int:
        return len(self.names) + len(self.flags) + len(self.ladders)

    def bit_test(self, place: int, bit: int) -> Comparison:
        if place in self.words:
            return self.words[place]._replace(operator="=" if bit else "!=")
        return Comparison("=", Input(self.names[place]), Number(bit))

    def test(self, column: int, rung: int) -> Condition:
        """Spell the flag, or the rung of the ladder, that is in a column of the inputs."""
        place = column - len(self.names)
        return self.ladders[place - len(self.flags)].condition(rung) if rung else self.flags[place]
