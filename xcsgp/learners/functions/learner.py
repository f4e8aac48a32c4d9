"""Remember a function's values, and now and then fit a list of rules to them."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.language import Domain
from xcsgp.language.functions import Floats
from xcsgp.language.points import Points
from xcsgp.language.sums import size_of
from xcsgp.language.syntax import Number, Truth
from xcsgp.learners.functions.approximating import approximated
from xcsgp.learners.functions.pieces import own_pieces
from xcsgp.learners.functions.sample import MEDIAN_DISTANCE, Sample
from xcsgp.learners.lists import Evidence, ListLearner
from xcsgp.learners.semantic.records import Record
from xcsgp.rules.rule_list import Rule, RuleList
from xcsgp.rundir.findings import Findings
from xcsgp.search.consensus.polynomials import PRECISION
from xcsgp.settings import Settings

FIRST_FIT, GROWTH = 50, 1.6  # the rules are fitted after so many steps, and so many times more
WAIT, LONGEST_WAIT = 1 / 32, 1000  # between two looks at new values, as a share of all and in steps
MOST_ROWS, SHOWN_ROWS = 2**16, 4096
MOST_RULES = 64
TOLERANCE = 0.35  # of epsilon_0: the mean error at which an approximation is near enough
UNSHARED = 0.92  # of the misses' spread, by which those of neighbours differ if they are noise
EVEN = 1.15  # the most that the root mean square of noise exceeds its robust spread
GROSS = 4.0  # times the median error: a miss that counts towards a change
_TOO_FEW = (
    "{} rules, which is the limit, do not bring the error below epsilon_0. "
    "XCSF can use more: give mode=classic."
)


class _Sentinel(NamedTuple):
    rules: RuleList
    allowed: float
    record: Record = Record()


class FunctionLearner(ListLearner):
    """The default learner on a function, which docs/functions.md describes."""

    may_hold_sums = True

    def __init__(self, settings: Settings, domain: Domain, seed: int) -> None:
        super().__init__()
        self.settings, self.domain, self.seed = settings, domain, seed
        self.table = np.zeros((0, len(domain.inputs)), np.int64)
        self.memory = Sample(domain, self.table, np.zeros(0))
        self.sentinels: list[_Sentinel] = []
        self.changes: list[int] = []
        self.is_exact = False
        self.warning = f"it fits its first rules after {FIRST_FIT} problems, so it has none yet."
        self.next_pause = self.next_fit = FIRST_FIT
        self._new: list[tuple[Points, Floats]] = []
        self._adopt(RuleList([Rule(Truth.TRUE, Number(0))]))

    @property
    def step(self) -> int:
        return self.family.step

    @property
    def kept(self) -> list[RuleList]:
        return [self.rules]

    @cached_property
    def evidence(self) -> Evidence:
        shown = self.memory.taken(slice(-SHOWN_ROWS, None))
        if not len(shown):
            shown = Sample(
                self.domain, self.domain.sample(1, np.random.default_rng(0)), np.zeros(1)
            )
        return Evidence(shown.reals.holds, shown.values[:, None], shown.reals.values)

    @property
    def findings(self) -> Findings:
        sigma = self._noise_around(self.rules) if len(self.memory) else None
        return Findings(step=self.step, noise_sigma=sigma, changes_found=tuple(self.changes))

    def observe(self, points: Points) -> None:
        self.table = points

    def learn(self, situations: NDArray[np.int64], payoffs: Floats) -> None:
        while len(situations):
            count = min(self.next_pause - self.step, len(situations))
            self._new.append((self.table[situations[:count]], payoffs[:count, 0]))
            situations, payoffs = situations[count:], payoffs[count:]
            self.family.step += count
            if self.step == self.next_pause:
                self._pause()

    def predict(self, points: Points) -> Floats:
        return self.rules.predict(self.domain.columns(points), len(points))[:, None]

    def _pause(self) -> None:
        new = Sample(self.domain, *map(np.concatenate, zip(*self._new, strict=True)))
        self._new = []
        both = (
            np.concatenate([self.memory.points, new.points]),
            np.append(self.memory.values, new.values),
        )
        self.memory = Sample(self.domain, *both).taken(slice(-MOST_ROWS, None))
        has_changed = self._forget_all_but(self._rows_since_change(new))
        if has_changed or (self.is_exact and not self._fits(self.rules, new)):
            self.is_exact, self.next_fit = False, self.step
        if self.step >= self.next_fit:
            while not self.is_exact:
                self._fit()
                if not self._forget_all_but(self._rows_since_unseen_change()):
                    break
            self.next_fit = self.step + max(FIRST_FIT, int((GROWTH - 1) * self._age))
            if not self.sentinels or self.sentinels[-1].rules != self.rules:
                self.sentinels = [*self.sentinels[-1:], _Sentinel(self.rules, self._gross_miss)]
        wait = min(max(FIRST_FIT, int(WAIT * self._age)), LONGEST_WAIT)
        self.next_pause = min(self.step + wait, self.next_fit)
        vars(self).pop("evidence", None)

    @property
    def _age(self) -> int:
        return self.step - (self.changes[-1] if self.changes else 0)

    @property
    def _gross_miss(self) -> float:
        return max(GROSS * float(np.median(abs(self.memory.misses(self.rules)))), self._floor)

    def _forget_all_but(self, rows: int | None) -> bool:
        """Keep only the latest rows, which came after a change. Tell whether there was one."""
        if rows:
            self.memory, self.sentinels = self.memory.taken(slice(-rows, None)), []
            self.changes.append(self.step - rows)
        return bool(rows)

    def _rows_since_unseen_change(self) -> int | None:
        """Rules that were fitted to two functions lie above the one, and below the other."""
        misses, allowed = self.memory.misses(self.rules), self._gross_miss
        records = [
            Record().after(side * misses > bar)
            for side in (1, -1)
            for bar in (allowed, self._floor)
        ]
        found = (
            rows
            for each in records
            for rows in (each.rows_since_change(), each.rows_since_recovery())
        )
        return min(filter(None, found), default=None)

    def _rows_since_change(self, new: Sample) -> int | None:
        self.sentinels = [
            each._replace(record=each.record.after(abs(new.misses(each.rules)) > each.allowed))
            for each in self.sentinels
        ]
        found = (each.record.rows_since_change() for each in self.sentinels)
        return min(filter(None, found), default=None)

    @property
    def _floor(self) -> float:
        return 4 * PRECISION * float(abs(self.memory.values).max())

    def _fits(self, rules: RuleList, sample: Sample) -> bool:
        return bool(abs(sample.misses(rules)).max() <= self._floor)

    def _noise_around(self, rules: RuleList) -> float | None:
        """Return the spread of some rules' misses, or None if those are more than noise.

        Noise is about as large everywhere, and neighbouring points do not share it.
        """
        misses = self.memory.misses(rules)
        if abs(misses).max() <= self._floor:
            return 0.0
        spread = float(np.median(abs(misses))) / MEDIAN_DISTANCE
        if np.sqrt(np.mean(misses**2)) > EVEN * spread:
            return None
        return (
            spread
            if Sample(self.domain, self.memory.points, misses).roughness > UNSHARED * spread
            else None
        )

    def _fit(self) -> None:
        """Take the function's own pieces if they are exact, or no worse than an approximation."""
        sample, rng = self.memory.merged(), np.random.default_rng([self.seed, self.step])
        tolerance = TOLERANCE * self.settings.epsilon_0
        found = [own] if (own := own_pieces(sample, self.settings, rng)) else []
        most_rules = min(MOST_RULES, self.settings.population_size)
        if not own or self._noise_around(own) is None:
            found.append(approximated(self.memory, tolerance, most_rules, rng))
        errors = {rules: float(abs(self.memory.misses(rules)).mean()) for rules in found}
        enough = 1.02 * max(min(errors.values()), tolerance)
        good = [rules for rules, error in errors.items() if error <= enough]
        self._adopt(min(good, key=lambda rules: sum(map(size_of, rules.trees))))
        self.is_exact = self._fits(self.rules, self.memory)
        is_short = len(self.rules) >= most_rules and errors[self.rules] > self.settings.epsilon_0
        self.warning = _TOO_FEW.format(most_rules) if is_short else None

    def _adopt(self, rules: RuleList) -> None:
        (self.rules,) = self.family.take([(None, rules)])
