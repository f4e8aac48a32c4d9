"""What the columns of a learner's inputs mean."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from xcsgp.language.domain import Domain
from xcsgp.language.syntax import Arithmetic, Condition, Expression, Input, Number, substitute
from xcsgp.language.tidy import tidy


class Vocabulary:
    """A learner sees integers: first the numbers, then a 0 or 1 for each flag."""

    def __init__(
        self,
        numbers: Domain,
        flags: Sequence[Condition] = (),
        scales: Mapping[str, int | Fraction] | None = None,
    ) -> None:
        """A number with a scale reaches the learner multiplied by it, as cents do for dollars."""
        self.scales = {name: scale for name, scale in (scales or {}).items() if scale != 1}
        self.numbers, self.flags = numbers, flags
        self.names = numbers.names
        self.width = len(self.names) + len(flags)

    def spell(self, condition: Condition) -> Condition:
        """Turn a condition on the learner's integers into one on the user's values."""
        return tidy(substitute(condition, self._scaled), integers=()) if self.scales else condition

    def _scaled(self, leaf: Input) -> Expression:
        scale = self.scales.get(leaf.name)
        return Arithmetic("*", Number(scale), leaf) if scale else leaf
