"""Share a run's episodes among spare cores. Each has its own seed, so no outcome changes."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

from xcsgp.episodes import Bout, Outcome, outcomes
from xcsgp.problems.environments import Environment, Origin, open_environment
from xcsgp.settings import Settings

ALONE_SECONDS = 3.0  # of play, before other processes are worth starting
LEAST_SECONDS = 0.01  # of play for each of them, to be worth a message
PATIENCE = 5.0  # seconds that sharing may lose, as it does while the processes start


class Helpers(Protocol):
    def count(self, tasks: int) -> int: ...

    def map(
        self, function: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]
    ) -> Iterator[Any]: ...


class SharedPlay:
    def __init__(
        self, world: Environment, settings: Settings, origin: Origin, helpers: Helpers
    ) -> None:
        self.world, self.helpers, self._making = world, helpers, (settings, origin)
        self.helped_seconds = 0.0
        """The CPU time of the other processes."""
        self._played = 0.0  # seconds of this process
        self._each = 0.0  # seconds of a recent episode
        self._saved = PATIENCE

    def __call__(self, bouts: Sequence[Bout]) -> list[Outcome]:
        count = self.helpers.count(min(len(bouts), int(len(bouts) * self._each / LEAST_SECONDS)))
        if count > 1 and self._played > ALONE_SECONDS and self._saved > 0:
            try:
                return self._shared(bouts, count)
            except Exception:  # if the fault is the environment's, it comes again here
                self._saved = 0
        found, seconds = _timed(self.world, bouts)
        self._played, self._each = self._played + seconds, seconds / len(bouts)
        return found

    def _shared(self, bouts: Sequence[Bout], count: int) -> list[Outcome]:
        started, found, played = time.perf_counter(), [(0.0, 0)] * len(bouts), 0.0
        shares = [(*self._making, bouts[k::count]) for k in range(count)]
        for k, (own, seconds, used) in enumerate(self.helpers.map(_play_elsewhere, shares)):
            found[k::count] = own
            played, self.helped_seconds = played + seconds, self.helped_seconds + used
        # An environment that is slow to make can cost more than the other cores give.
        self._saved += played - (time.perf_counter() - started)
        self._each = played / len(bouts)
        return found


def _timed(world: Environment, bouts: Sequence[Bout]) -> tuple[list[Outcome], float]:
    started = time.perf_counter()
    return outcomes(world, bouts), time.perf_counter() - started


def _play_elsewhere(
    settings: Settings, origin: Origin, bouts: Sequence[Bout]
) -> tuple[list[Outcome], float, float]:
    started = time.thread_time()
    with open_environment(settings, origin) as world:
        return *_timed(world, bouts), time.thread_time() - started
