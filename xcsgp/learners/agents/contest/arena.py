"""Where policies are played and compared. Those that are compared play from the same seeds.

What needs episodes is a generator, which yields a request and goes on once that is filled.
So a run can pause after any episode.
"""

import math
from collections import Counter, deque
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean
from typing import TypeVar

import numpy as np

from xcsgp.episodes import END, Actor, Bout, Episode, Outcome
from xcsgp.language.schema import Observations
from xcsgp.learners.agents.contest.sketch import Floats
from xcsgp.rules.policy import Policy

PRICE = 0.0003  # of a unit of a policy's length, as a share of the range of the returns
MOST_PRICE, RECENT = 0.03, 500  # as a share of what the better of so many episodes still lack
HOPE = 1.5  # standard errors by which a challenger may be behind, and yet play on
TELLING_STEPS = 20  # an episode with fewer tells little, so more such are played
WATCHED, ROWS = 4, 400  # episodes for a sample of observations, and its size

T = TypeVar("T")


@dataclass
class Request:
    bouts: list[Bout]
    is_watched: bool = False
    outcomes: list[Outcome] = field(default_factory=list)
    episodes: list[Episode] = field(default_factory=list)
    """Every step of each, if they are watched."""


Playing = Generator[Request, None, T]


class Arena:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng, self.episodes, self.steps = rng, 0, 0
        self.lowest, self.highest = math.inf, -math.inf
        self.returns: dict[Policy, list[float]] = {}
        """Of each policy that has been in a duel, from the first of the duels' seeds on."""
        self.has_luck = False
        """Whether one policy has had different returns."""
        self._seeds: list[int] = []
        self._recent = deque[float](maxlen=RECENT)
        self._steps = Counter[Policy]()

    @property
    def price(self) -> float:
        """One disaster can make the range dwarf all that is left to gain, so that is a cap."""
        price = PRICE * (self.highest - self.lowest or 1)
        lacking = self.highest - sorted(self._recent)[3 * len(self._recent) // 4]
        return min(price, MOST_PRICE * lacking or price)

    @property
    def stretch(self) -> int:
        """How many episodes stand for one, where they are short. It grows as the run goes on."""
        return self._telling(self.episodes // 500)

    def _telling(self, most: int) -> int:
        """Return how many episodes it takes to tell something, but at most so many."""
        return max(min(TELLING_STEPS * self.episodes // max(self.steps, 1), most), 1)

    def new_seeds(self, count: int) -> list[int]:
        return list(self.rng.integers(2**31, size=count).tolist())

    def play(self, bouts: list[Bout], is_watched: bool = False) -> Playing[Request]:
        request = Request(bouts, is_watched)
        if bouts:
            yield request
        for earned, steps in request.outcomes:
            self.lowest, self.highest = min(self.lowest, earned), max(self.highest, earned)
            self.episodes, self.steps = self.episodes + 1, self.steps + steps
            self._recent.append(earned)
        if not self.has_luck:
            pairs = pairwise(zip(bouts, request.outcomes, strict=True))
            self.has_luck = any(a[0] is b[0] and x[0] != y[0] for (a, x), (b, y) in pairs)
        return request

    def watch(self, actors: Sequence[Actor], episodes: int = WATCHED) -> Playing[Observations]:
        """Return a shuffled sample of what some policies see, with as much of each episode."""
        count = episodes * self._telling(8)
        bouts = [(actor, seed) for actor in actors for seed in self.new_seeds(count)]
        rows = []
        for episode in (yield from self.play(bouts, is_watched=True)).episodes:
            seen = [step[0] for step in episode if step[1] != END]
            # An early step decides all that follows, so it is drawn more often.
            times = self.rng.random(math.ceil(ROWS / len(bouts))) ** 2 * len(seen)
            rows += [seen[time] for time in times.astype(int).tolist()]
        return self.rng.permutation(np.array(rows))

    def race(
        self, actors: Sequence[Actor], seeds: list[int], places: int
    ) -> Playing[tuple[list[int], Floats]]:
        """Rank some policies. The worse half drops out, time and again, until `places` are left.

        Also return the mean return of each of those, which play from all the seeds.
        """
        left, out, played = list(range(len(actors))), list[int](), 0
        totals = np.zeros(len(actors))
        for halvings in range(max(math.ceil(math.log2(len(actors) / places)), 0), -1, -1):
            own = seeds[played : (played := max(round(len(seeds) / 2**halvings), 1))]
            request = yield from self.play([(actors[k], seed) for k in left for seed in own])
            earned = np.array([each for each, _ in request.outcomes]).reshape(len(left), len(own))
            totals[left] += earned.sum(axis=1)
            left.sort(key=lambda k: -totals[k])
            kept = places * 2 ** max(halvings - 1, 0)
            left, out = left[:kept], left[kept:] + out
        return left + out, totals[left] / played

    def first_returns(self, policy: Policy, count: int) -> Playing[Floats]:
        """Return what a policy earns from the duels' first seeds, and play those that it lacks."""
        self._seeds += self.new_seeds(max(count - len(self._seeds), 0))
        known = self.returns.setdefault(policy, [])
        request = yield from self.play([(policy, seed) for seed in self._seeds[len(known) : count]])
        known += (earned for earned, _ in request.outcomes)
        self._steps[policy] += sum(steps for _, steps in request.outcomes)
        return np.array(known[:count])

    def beats(
        self, challenger: Policy, holder: Policy, least: int, most: int, favour: int = 0
    ) -> Playing[bool]:
        """Play a duel of `most` episodes, which a hopeless challenger may lose after `least`.

        The longer policy pays for its length. The challenger's counts as less by `favour`.
        """
        count = min(least, most)
        while challenger != holder:
            theirs = yield from self.first_returns(holder, count)
            gains = (yield from self.first_returns(challenger, count)) - theirs
            gain = gains.mean() + self.price * (holder.length - challenger.length + favour)
            is_flawless = self.is_flawless(challenger)
            if self.is_flawless(holder) and not (is_flawless and gain > 0):
                break
            # The holder's flaws may be too rare to pay for a term, but they keep a run going.
            is_better = is_flawless and not self.is_flawless(holder)
            if count == most:
                return is_better or bool(gain > 0)
            # A few episodes understate the spread, and may miss the holder's worst.
            doubt = HOPE * (1 + 8 / count) * gains.std(ddof=1) / math.sqrt(count)
            luck = max(theirs.mean() - fmean(self.returns[holder][:most]), 0)
            if gain + doubt + luck < 0 and not is_better:
                break
            count = min(2 * count, most)
        return False

    def episodes_in(self, steps: float, policy: Policy) -> int:
        """Return about how many of a policy's episodes take so many steps, if that is known."""
        return int(steps * len(self.returns.get(policy, ())) / (self._steps[policy] or 1))

    def is_flawless(self, policy: Policy) -> bool:
        """Tell whether a policy has always had the highest return so far, where luck has a say."""
        returns = self.returns.get(policy)
        return bool(self.has_luck and returns and min(returns) == self.highest > self.lowest)

    def estimate(self, policy: Policy, beside: Policy) -> float:
        """Return a policy's mean return, as if it had played from all of another's seeds."""
        own, theirs = self.returns[policy], self.returns[beside]
        return fmean(theirs) + fmean(a - b for a, b in zip(own, theirs, strict=False))
