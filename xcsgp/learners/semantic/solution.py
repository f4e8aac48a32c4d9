"""What is known of one action: its niches, the accurate rules in each, and the best formula."""

import math
from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.tree.lanes import Lanes, as_points
from xcsgp.language.bitsets import first_row, to_bits, to_flags
from xcsgp.learners.semantic.levels import Rewards, depends_on_inputs, find_levels
from xcsgp.learners.semantic.memory import Memory, Rows
from xcsgp.learners.semantic.niche import MOST_NOISE, Hypothesis, Niche
from xcsgp.learners.semantic.rivals import prevails, settle_overlaps
from xcsgp.learners.semantic.sentinel import Guard

HARD_ROWS, NEW_HARD_ROWS = 1024, 64
RARE = 0.02  # the share of rows under which mistakes are too few for a random sample to show
SAMPLE_ROWS = 2048
KEPT_SHARE = 0.75  # the share of a full memory that is kept


class Solution:
    def __init__(
        self, action: int, memory: Memory, whole: bool, most_levels: int, inputs: int
    ) -> None:
        """`whole` tells whether memory has a fixed row for every point."""
        self.action, self.memory, self.whole = action, memory, whole
        self.history = memory.take(np.zeros(0, np.intp)) if whole else memory
        """The latest rows, in the order in which they came."""
        self.guard = Guard()
        self.changes: list[int] = []
        """The steps, roughly, after which the action's rewards were found to have changed."""
        self.bits_per_node = math.log2(4 + inputs) / 2
        """What it takes to name a node. A test and its junction are two."""
        self.most_levels = most_levels
        self.is_exact = whole
        """Whether close rewards are told apart. That is so until a point shows noise or, where
        points seldom come twice, once an input explains the difference."""
        self.levels = find_levels(memory.rewards[:0], most_levels, whole)
        self.niches: list[Niche] = []
        self.seen = 0  # the rows of memory that the niches describe
        self.noise = 0.0  # the share of the rewards that its rules put down to noise
        self.is_contradicted = False  # whether a point has been seen to earn two levels
        self.most_noise = 1.0  # that the points which came twice allow
        self.compared = 0  # the rows of memory when those were last counted
        self.hard_rows: Rows = np.zeros(0, np.intp)
        """Where nearly right trees went wrong, the latest last."""

    @property
    def rules(self) -> list[Hypothesis]:
        return [rule for niche in self.niches for rule in niche.rules]

    @property
    def drafts(self) -> list[Hypothesis]:
        return [niche.draft for niche in self.niches if niche.draft]

    @property
    def hypotheses(self) -> list[Hypothesis]:
        """Every tree whose rows are kept up to date, once each."""
        suspects = [rule for niche in self.niches for rule in niche.suspects]
        return list(dict.fromkeys(self.rules + self.drafts + suspects))

    @property
    def is_complete(self) -> bool:
        return not any(niche.holes for niche in self.niches)

    @property
    def is_mostly_known(self) -> bool:
        """Whether the rewards of most points are known for sure, so that little is a guess."""
        tried = sum(niche.wanted.bit_count() for niche in self.niches)
        return self.whole and 2 * tried > self.seen

    def remember(self, lanes: Lanes, rows: Rows, rewards: Rewards) -> None:
        """Take the rewards that the action has just earned, at some rows of a table."""
        if self.whole and not self.guard.unwatched and self.history.count > SAMPLE_ROWS:
            self.history.count = self.guard.unbroken = 0
        self.history.add(lanes, rows, rewards)
        self.guard.unwatched += len(rows)
        self.guard.unbroken += len(rows)

    def keep_latest(self, count: int) -> None:
        """Make the latest rows of the history all of memory. Only what they refute is dropped."""
        self.guard.unbroken, stop = count, self.history.count
        self.memory = self.history = self.history.take(np.arange(stop - count, stop))
        self.whole, self.hard_rows = False, self.hard_rows[:0]
        self.most_noise, self.compared = 1.0, 0
        self.recall(self.hypotheses)
        for rule in self.hypotheses:
            rule.audited = 0
        if not self.levels.hold(self.memory.rewards):
            self._find_levels()
        self._sort_rows(0)

    def admit(self, rule: Hypothesis, niche: Niche, is_alone: bool = False) -> bool:
        """Add a rule to a niche, or make it the only one, unless an overlapping rule refutes it."""
        is_noisy = self.noise or rule.rows & niche.unwanted
        if is_noisy and not prevails(rule, niche, self.niches, self.bits_per_node):
            return False
        if is_alone:
            niche.set_rules([rule])
        else:
            niche.add(rule)
        if is_noisy:
            self.weigh_noise()
        return True

    def weigh_noise(self) -> None:
        """Estimate the noise from the rules' misses, and excuse those."""
        missed = 0
        for niche in self.niches:
            missed |= niche.covered & niche.unwanted
        if missed or self.noise:
            covered = sum(niche.covered.bit_count() for niche in self.niches)
            self.noise = min(missed.bit_count() / max(covered, 1), MOST_NOISE)
            for niche in self.niches:
                niche.noise, niche.excused = self.noise, missed & niche.wanted

    def review(self, forget: bool) -> bool:
        """Check the rules on new rewards, and tell whether any is a surprise.

        With `forget`, new rows are not kept unless one is.
        """
        first_word = 0 if self.whole else self.seen >> 6
        start, rewards = 64 * first_word, self.memory.rewards
        trees = [] if self.whole else self.hypotheses
        matched = self.memory.matched([rule.nodes for rule in trees], first_word)
        fresh = dict(zip(trees, matched, strict=True))
        if resolved := self._has_hidden_levels():
            self.is_exact = True
        if relevelled := resolved or not self.levels.hold(rewards[start:]):
            self._find_levels()
        elif forget and not self.whole and self._explains(fresh, start):
            self.memory.count, self.guard.unbroken = self.seen, 0
            return False
        for rule, rows in fresh.items():
            rule.rows = _continued(rule.rows, rows, start)
        before = [(niche.wanted, niche.holes, len(niche.rules)) for niche in self.niches]
        self._sort_rows(0 if relevelled else start)
        if len(before) != len(self.niches):
            return True
        pairs = list(zip(before, self.niches, strict=True))
        if self.whole and not relevelled and any(old[0] & new.unwanted for old, new in pairs):
            self._note_noise()
        return any(new.holes & ~old[1] or len(new.rules) < old[2] for old, new in pairs)

    def make_room(self, limit: int) -> None:
        """Past the limit, forget the oldest rows, but not the hard ones."""
        if (count := self.memory.count) > limit:
            newest = np.arange(count - int(KEPT_SHARE * limit), count)
            kept = np.union1d(self.hard_rows[-(limit // 8) :], newest)
            self.hard_rows = np.searchsorted(kept, self.hard_rows[-(limit // 8) :])
            self.memory = self.history = self.memory.take(kept)
            self.guard.unbroken = min(self.guard.unbroken, len(newest))
            self.recall(self.hypotheses)
            self._sort_rows(0)

    def recall(self, rules: list[Hypothesis]) -> None:
        """Work out afresh which rows some rules match."""
        for rule, rows in zip(rules, self.memory.matched([r.nodes for r in rules]), strict=True):
            rule.rows = rows

    def niche_at(self, row: int) -> Niche:
        return self.niches[bisect_left(self.levels.highs[:-1], self.memory.rewards[row])]

    def niche_of(self, rows: int) -> Niche | None:
        """Return the niche in which most of some rows lie, if any of them was tried."""
        if not self.niches or not (
            tried := rows & (self.niches[0].wanted | self.niches[0].unwanted)
        ):
            return None
        niche = self.niche_at(first_row(tried))
        if not rows & niche.unwanted:
            return niche
        return max(self.niches, key=lambda each: (rows & each.wanted).bit_count())

    def rule_bits(self, is_noisy: bool) -> float:
        """Return the evidence that each node of a rule needs: less if one miss will refute it."""
        return self.bits_per_node if is_noisy or self.noise else self.bits_per_node / 2

    def evidence_per_row(self, niche: Niche) -> float:
        """Return the bits by which each wanted row speaks against a rule's being chance."""
        return math.inf if self.is_mostly_known else -math.log2(niche.rate)

    def estimates(self, rows: int) -> tuple[float, float, int]:
        """Return the prediction, error and experience that memory implies for some rows."""
        rewards = self.memory.rewards[self.listed(rows)]
        prediction = rewards[0] + (rewards - rewards[0]).mean()  # which is exact if all are equal
        return float(prediction), float(abs(rewards - prediction).mean()), len(rewards)

    def listed(self, rows: int) -> Rows:
        return np.flatnonzero(to_flags(rows, self.seen))

    def sample(self) -> tuple[Rows, NDArray[np.int64]]:
        """Return the latest rows that were tried, with the hard ones, and their points."""
        tried = np.flatnonzero(~np.isnan(self.memory.rewards[: self.seen]))
        rows = tried if self.whole else np.union1d(tried[-SAMPLE_ROWS:], self.hard_rows)
        return rows, as_points(self.memory.lanes, rows, self.memory.stack.homes)

    def note_mistakes(self, wrong: int, rng: np.random.Generator) -> None:
        if not (self.whole or self.noise) and 0 < wrong.bit_count() < RARE * self.seen:
            new = rng.permutation(self.listed(wrong))[:NEW_HARD_ROWS]
            old = self.hard_rows[~np.isin(self.hard_rows, new)]
            self.hard_rows = np.concatenate([old, new])[-HARD_ROWS:]

    def _find_levels(self) -> None:
        self.levels = find_levels(self.memory.rewards, self.most_levels, self.is_exact)

    def _note_noise(self) -> None:
        """Deal with a point that has earned two levels: join them if close, or else note noise."""
        count, self.is_exact = len(self.niches), False
        self._find_levels()
        self._sort_rows(0)
        self.is_contradicted |= len(self.niches) == count

    def _has_hidden_levels(self) -> bool:
        if self.whole or self.is_exact or not self.levels.errors.any():
            return False
        rows, points = self.sample()
        rewards = self.memory.rewards[rows]
        if len(np.unique(rewards)) > self.most_levels:
            return False
        return depends_on_inputs(rewards, self.levels.of(rewards), points)

    def _explains(self, fresh: dict[Hypothesis, int], start: int) -> bool:
        labels = self.levels.of(self.memory.rewards[start:])
        for niche in self.niches:
            covered = 0
            for rule in niche.rules:
                covered |= fresh[rule]
            if covered != to_bits(labels == niche.level):
                return False
        return True

    def _sort_rows(self, start: int) -> None:
        """Put the rows from `start` on in their niches, and drop the rules that they refute."""
        formulas = [(niche, niche.best) for niche in self.niches if niche.draft]
        rules, count = self.rules, len(self.levels.lows)
        if is_new := count != len(self.niches):
            self.niches = [Niche(self.action, level, noise=self.noise) for level in range(count)]
        labels, tried = self.levels.of(self.memory.rewards[start:]), 0
        for niche in self.niches:
            niche.wanted = _continued(niche.wanted, to_bits(labels == niche.level), start)
            tried |= niche.wanted
        for niche in self.niches:
            niche.unwanted = tried ^ niche.wanted
        self.seen = self.memory.count
        for rule in rules if is_new else ():
            if home := self.niche_of(rule.rows):
                home.rules.append(rule)
        for niche in self.niches:
            niche.set_rules(list(filter(niche.upholds, niche.rules)))
        if self.noise:
            settle_overlaps(self.niches, self.bits_per_node)
            self.weigh_noise()
        for niche, formula in formulas:  # a refuted one is still the best start
            if formula and not niche.is_settled and niche.gain_as_draft(formula) > 0:
                niche.draft = formula


def _continued(old: int, new: int, start: int) -> int:
    return old & (1 << start) - 1 | new << start
