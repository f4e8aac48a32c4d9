"""What a search held as it went on, and what it delivers."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import itemgetter
from typing import Generic, NamedTuple, TypeVar

from xcsgp.search.clock import Clock

Held = TypeVar("Held")
GROWTH = 1.05  # of the work so far, from one entry to the next


class Found(NamedTuple, Generic[Held]):
    chosen: Held
    front: list[Held]
    """From TRUE alone upward. `chosen` is one of them."""


class History(Generic[Held]):
    def __init__(self, clock: Clock) -> None:
        self.clock, self.entries = clock, list[tuple[float, Sequence[Held]]]()

    @property
    def is_due(self) -> bool:
        return not self.entries or self.clock.work > GROWTH * self.entries[-1][0]

    def note(self, held: Sequence[Held]) -> None:
        """The best comes first."""
        self.entries.append((self.clock.work, held))

    def at(self, share: float) -> Sequence[Held]:
        """Return what was held after some share of the work."""
        latest = bisect_right(self.entries, share * self.clock.work, key=itemgetter(0))
        return self.entries[max(latest - 1, 0)][1]
