"""Tell noise from a rule's own mistakes: noise is what no input can predict.

The learner is never told the noise. It begins by taking every reward to be true, and one *miss*, a
reward of another level, refutes a rule. Noise is what no input can predict, and it is found in
three steps.

1. Some growth allows for misses. It adds a part only if that lowers their share by more than chance
   would.
2. A tree with at least 6 misses is *audited*: does any test of one input tell its misses from its
   hits? If none does, it becomes a *suspect*. If one does, the audit goes on in the worse side,
   since noise may be uneven. That side needs 48 misses, and at most 35% of its rewards may be
   misses. A draft needs 24 misses.
3. Once the suspects match most holes, and seldom contradict each other, they become rules. One
   suspect alone proves little, since a rule that lacks a parity passes the audit too.

Points that come twice are a check. While each has earned the same level again, the noise is below 4
over their number, and a tree with more misses is no suspect.

From then on the noise is the share of the rules' rewards that are misses. A new rule must have no
more than that, within chance, or else pass the audit. So each rule may have noise of its own. Rules
are audited again whenever they match 30% more points. Where two rules of different niches meet, the
wider one stays, unless the narrower predicts its misses. A node costs 3 bits of likelihood, so that
no formula is fitted to the noise. The search goes on, ever more rarely, among the misses. If the
rules come to cover less than a third of the points, they are suspects again.
"""

import math

import numpy as np

from xcsgp.learners.semantic.evidence import contrast
from xcsgp.learners.semantic.niche import FEW_MISSES, MOST_NOISE, Hypothesis, Niche, union_of
from xcsgp.learners.semantic.repeats import bound_noise
from xcsgp.learners.semantic.single_tests import SingleTests
from xcsgp.learners.semantic.solution import Solution
from xcsgp.learners.semantic.suspects import is_open, reconsider
from xcsgp.learners.semantic.tree_search.conjunctions import COUNTS_PER_WORK
from xcsgp.learners.semantic.tree_search.searcher import Searcher

FORMULA = 4  # the factor on the misses that a draft needs, since it may only lack a little polish
MANY_MISSES = 48  # that it takes to show more noise than there is elsewhere
# The bits, beyond those that name a test, by which it keeps a rule out, and puts one out.
PROMISING, CONVINCING = 2.0, 12.0
GROWTH = 1.3  # the factor on a rule's rows after which it is audited again
MOST_SUSPECTS = 1024
CALL_WORK = 10_000


class Auditor:
    def __init__(self, tests: SingleTests, searcher: Searcher) -> None:
        self.tests, self.searcher = tests, searcher
        self.naming_bits = math.log2(len(tests.trees) + 1)

    def passes_or_suspects(self, rule: Hypothesis, niche: Niche, solution: Solution) -> bool:
        """Tell whether a new rule's misses are noise. If none is known yet, make it a suspect."""
        hits, misses = niche.counts(rule.rows)
        rule.audited, is_usual = hits + misses, niche.tolerates(hits, misses)
        if solution.whole or (is_usual and misses < FEW_MISSES):
            return is_usual
        if not is_usual and misses < FEW_MISSES * (FORMULA if rule is niche.draft else 1):
            return False
        if solution.noise:
            return self._has_noise(rule, niche, solution, PROMISING)
        is_new = rule.rows & ~union_of(niche.suspects) and len(niche.suspects) < MOST_SUSPECTS
        is_rare = misses <= solution.most_noise * (hits + misses)
        is_wanted = is_new and is_rare and is_open(rule, niche, solution.niches)
        if is_wanted and self._has_noise(rule, niche, solution, PROMISING):
            niche.suspects.append(rule)
        return False

    def covers_all(self, rule: Hypothesis, niche: Niche, solution: Solution) -> bool:
        """Tell whether the wanted rows that a rule leaves out, if there are any, are noise."""
        if not (missed := niche.wanted & ~rule.rows):
            return True
        others = niche.unwanted & ~rule.rows
        if rule is not niche.draft or not niche.noise:
            return False
        if missed.bit_count() < FEW_MISSES:
            return niche.tolerates(others.bit_count(), missed.bit_count())
        return self._steps_to_noise(others, missed, solution, PROMISING) is not None

    def audit(self, solution: Solution) -> None:
        """Drop the trees whose misses an input predicts, now that there are more of them."""
        if solution.noise or not solution.is_complete:
            bound_noise(solution, self.tests.points)
        for niche in solution.niches:
            suspects = (rule for rule in niche.suspects if is_open(rule, niche, solution.niches))
            niche.suspects = [rule for rule in suspects if self._still_holds(rule, niche, solution)]
            if solution.noise:
                niche.set_rules([r for r in niche.rules if self._still_holds(r, niche, solution)])
        if solution.noise:
            reconsider(solution.niches, solution.noise > solution.most_noise)
            solution.weigh_noise()

    def _still_holds(self, rule: Hypothesis, niche: Niche, solution: Solution) -> bool:
        hits, misses = niche.counts(rule.rows)
        if misses > solution.most_noise * (hits + misses) and not solution.noise:
            return False
        if misses < FEW_MISSES or hits + misses < GROWTH * rule.audited:
            return True
        rule.audited = hits + misses
        return self._has_noise(rule, niche, solution, CONVINCING)

    def _has_noise(self, rule: Hypothesis, niche: Niche, solution: Solution, doubt: float) -> bool:
        sides = rule.rows & niche.wanted, rule.rows & niche.unwanted
        steps = self._steps_to_noise(*sides, solution, doubt)
        rule.is_uneven = bool(steps)
        return steps is not None

    def _steps_to_noise(
        self, hits: int, misses: int, solution: Solution, doubt: float
    ) -> int | None:
        """Close in on the misses, test by test, until none predicts them. Return the tests taken.

        Return None if the misses are then too dense to be noise, or too few to tell.
        """
        memory, steps = solution.memory, 0
        if misses.bit_count() > MOST_NOISE * (hits | misses).bit_count():
            return None
        truths = self.tests.truths(solution.action, memory)
        sides = np.array([memory.words(hits), memory.words(misses)])
        while True:
            words = np.flatnonzero(sides.any(axis=0))
            truths, sides = truths[words], sides[:, words]
            totals = np.bitwise_count(sides).sum(axis=1, dtype=np.int64)
            if not (MANY_MISSES if steps else 0) <= totals[1] <= MOST_NOISE * totals.sum():
                return None
            self.searcher.spend(CALL_WORK + 16 * truths.size // COUNTS_PER_WORK)
            inside = np.bitwise_count(truths & sides[:, :, None]).sum(axis=1, dtype=np.int64)
            bits = contrast(*inside, *(totals[:, None] - inside))
            if not bits.size or abs(bits).max() < self.naming_bits + doubt:
                return steps
            test, steps = int(abs(bits).argmax()), steps + 1
            sides = sides & (~truths[:, test] if bits[test] > 0 else truths[:, test])
