"""What the columns of a learner's inputs mean."""

from collections.abc import Sequence

from xcsgp.language.domain import Domain
from xcsgp.language.syntax import Condition


class Vocabulary:
    """A learner sees integers: first the numbers, then a 0 or 1 for each flag."""

    def __init__(self, numbers: Domain, flags: Sequence[Condition] = ()) -> None:
        self.numbers, self.flags = numbers, flags
        self.names = numbers.names
        self.width = len(self.names) + len(flags)

    def spell(self, condition: Condition) -> Condition:
        """Turn a condition on the learner's integers into one on the user's values."""
        return condition
