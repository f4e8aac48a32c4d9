"""Remember one function's values, and now and then fit a list of rules to them."""

import math
from typing import NamedTuple

import numpy as np

from xcsgp.language import Domain
from xcsgp.language.sums import size_of
from xcsgp.language.syntax import Number, Truth
from xcsgp.learners.functions.approximating import approximated
from xcsgp.learners.functions.pieces import own_pieces
from xcsgp.learners.functions.sample import Sample
from xcsgp.learners.semantic.records import Record
from xcsgp.rules.rule_list import Rule, RuleList
from xcsgp.search.consensus.polynomials import PRECISION, spread_of
from xcsgp.settings import Settings

# The rules are fitted after so many values, and then after so many times more.
FIRST_FIT, GROWTH = 50, 1.6
CALM_GROWTH = 3.0  # if the last fit changed nothing
MOST_ROWS, MOST_RULES = 2**16, 64
TOLERANCE = 0.35  # of epsilon_0: the mean error at which an approximation is near enough
UNSHARED = 0.92  # of the misses' spread, by which those of neighbours differ if they are noise
EVEN = 1.15  # the most that the root mean square of noise exceeds its robust spread
NUMBER_NATS = 5.0  # what a coefficient costs
GROSS = 4.0  # times the median error: a miss that counts towards a change


class _Sentinel(NamedTuple):
    rules: RuleList
    allowed: float
    record: Record = Record()


class Estimate:
    """What is known of a function, or of one action's reward."""

    def __init__(self, settings: Settings, domain: Domain, actions: int) -> None:
        """It gets a value at one step in so many as there are `actions`."""
        self.settings, self.actions = settings, actions
        self.memory = Sample(domain, np.zeros((0, len(domain.inputs)), np.int64), np.zeros(0))
        self.rules = RuleList([Rule(Truth.TRUE, Number(0))])
        self.most_rules = min(MOST_RULES, settings.population_size // actions)
        self.sentinels: list[_Sentinel] = []
        self.changes: list[int] = []
        """The steps, roughly, after which the function was found to have changed."""
        self.is_exact = self.lacks_rules = False
        self.next_fit = FIRST_FIT * actions
        self._own: RuleList | None = None  # the best of its own pieces so far

    @property
    def noise(self) -> float | None:
        return self._noise_around(self.rules) if len(self.memory) else None

    def age(self, step: int) -> int:
        return step - (self.changes[-1] if self.changes else 0)

    def review(self, new: Sample, step: int, rng: np.random.Generator) -> None:
        """Take the latest values, and fit the rules again if that is due."""
        self.memory = self.memory.joined(new).taken(slice(-MOST_ROWS, None))
        has_changed = self._forget_all_but(self._rows_since_change(new), step)
        if has_changed or (self.is_exact and not self._fits(self.rules, new)):
            self.is_exact, self.next_fit = False, step
        if step < self.next_fit:
            return
        before = self.rules
        while not self.is_exact:
            self._fit(rng)
            if not self._forget_all_but(self._rows_since_unseen_change(), step):
                break
        growth = CALM_GROWTH if self.rules == before else GROWTH
        self.next_fit = step + max(FIRST_FIT * self.actions, int((growth - 1) * self.age(step)))
        if not self.sentinels or self.sentinels[-1].rules != self.rules:
            self.sentinels = [*self.sentinels[-1:], _Sentinel(self.rules, self._gross_miss)]

    @property
    def _floor(self) -> float:
        """The miss that floats alone may make."""
        return 4 * PRECISION * float(abs(self.memory.values).max())

    @property
    def _gross_miss(self) -> float:
        return max(GROSS * float(np.median(abs(self.memory.misses(self.rules)))), self._floor)

    def _forget_all_but(self, rows: int | None, step: int) -> bool:
        """Keep only the latest rows, which came after a change. Tell whether there was one."""
        if rows:
            self.memory, self.sentinels = self.memory.taken(slice(-rows, None)), []
            self.changes.append(max(step - rows * self.actions, 0))
        return bool(rows)

    def _rows_since_change(self, new: Sample) -> int | None:
        self.sentinels = [
            each._replace(record=each.record.after(abs(new.misses(each.rules)) > each.allowed))
            for each in self.sentinels
        ]
        found = (each.record.rows_since_change() for each in self.sentinels)
        return min(filter(None, found), default=None)

    def _rows_since_unseen_change(self) -> int | None:
        """Rules that were fitted to two functions lie above the one, and below the other."""
        misses, found = self.memory.misses(self.rules), []
        for bar in (self._gross_miss, self._floor):
            for record in (Record().after(misses > bar), Record().after(misses < -bar)):
                found += [record.rows_since_change(), record.rows_since_recovery()]
        return min(filter(None, found), default=None)

    def _fits(self, rules: RuleList, sample: Sample) -> bool:
        return bool(abs(sample.misses(rules)).max() <= self._floor)

    def _noise_around(self, rules: RuleList) -> float | None:
        """Return the spread of some rules' misses, or None if those are more than noise.

        Noise is about as large everywhere, and neighbouring points do not share it.
        """
        if self._fits(rules, self.memory):
            return 0.0
        spread = spread_of(misses := self.memory.misses(rules))
        if np.sqrt(np.mean(misses**2)) > EVEN * spread:
            return None
        roughness = Sample(self.memory.domain, self.memory.points, misses).roughness
        return spread if roughness > UNSHARED * spread else None

    def _nats(self, rules: RuleList) -> float:
        """Return the length of some rules and of their misses, so that the least is the best."""
        spread = max(float(np.mean(self.memory.misses(rules) ** 2)) ** 0.5, self._floor, 1e-300)
        return len(self.memory) * math.log(spread) + NUMBER_NATS * sum(map(size_of, rules.trees))

    def _fit(self, rng: np.random.Generator) -> None:
        """Take the function's own pieces if they are exact, or no worse than an approximation."""
        tolerance = TOLERANCE * self.settings.epsilon_0
        owns = [own_pieces(self.memory.merged(), self.settings, rng), self._own]
        self._own = min(filter(None, owns), key=self._nats, default=None)
        found = [self._own] if self._own else []
        if not self._own or self._noise_around(self._own) is None:
            found.append(approximated(self.memory, tolerance, self.most_rules, rng))
        errors = {rules: float(abs(self.memory.misses(rules)).mean()) for rules in found}
        enough = 1.02 * max(min(errors.values()), tolerance)
        good = [rules for rules, error in errors.items() if error <= enough]
        best = min(good, key=lambda rules: sum(map(size_of, rules.trees)))
        self.rules = RuleList.shortened(best)
        self.is_exact = self._fits(self.rules, self.memory)
        is_full = len(found[-1]) >= self.most_rules
        self.lacks_rules = is_full and errors[best] > self.settings.epsilon_0
