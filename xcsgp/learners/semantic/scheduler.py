"""Share out the search: between formulas for whole niches, and rules grown for their holes."""

import numpy as np

from xcsgp.conditions.tree.genome import OR
from xcsgp.language.schema import Schema
from xcsgp.learners.semantic.direct import DirectFormulas
from xcsgp.learners.semantic.examiner import Examiner
from xcsgp.learners.semantic.gates import find_gates
from xcsgp.learners.semantic.grower import Grower
from xcsgp.learners.semantic.niche import Hypothesis, Niche, union_of
from xcsgp.learners.semantic.nodes import TRUE, Nodes, joined, negation, operands, parts_of
from xcsgp.learners.semantic.refiner import Refiner
from xcsgp.learners.semantic.solution import Solution
from xcsgp.learners.semantic.tally import Tally
from xcsgp.learners.semantic.ties import prefer_strict
from xcsgp.rundir.lineage import NOBODY, REUSE, SEARCH
from xcsgp.settings.defaults import SMALL_TREE

# Most small targets have their formula early, and should not pay for fits or be patched together.
FITTING_START, HEAD_START = 500_000, 3_000_000  # the work before fits, and before growth, begin
WORK_PER_NODE = 100_000  # the work after which formulas may then have one more node
GROWTH_SHARE = 0.05  # growth's share of the work, unless more of the inputs are yes/no
ROUND = 1.5  # the factor between the steps at which given blocks and whole fits are tried
LONGEST_REST, SHORT_REST = 256, 4  # once nothing is left to find; once no hole is left
NOISY_REST = 32  # once noisy rules have long stood, though they may yet be bettered
LATE_STEP, FEW_MISTAKES = 4000, 4  # from which a line with so many mistakes is fitted anew
FEW_HOLES = 0.01  # of the remembered rows
FEW_RULES = 4  # more than twice the other niche's, at which one negation is better


class Scheduler:
    def __init__(
        self, examiner: Examiner, schema: Schema, given: list[Nodes], reuses: bool
    ) -> None:
        self.examiner, self.solutions = examiner, examiner.solutions
        self.searcher = examiner.searcher
        self.given, self.only_bits = given, examiner.searcher.only_bits
        self.has_words = bool(schema.word_tests)  # which cannot be added up
        self.refiner, self.grower = Refiner(examiner), Grower(examiner, reuses)
        self.direct = DirectFormulas(self.refiner)
        bits = len(self.searcher.workspace.grammar.bits)
        self.growth_share = max(GROWTH_SHARE, 0.9 * bits / self.searcher.inputs)
        self.start_again()

    def start_again(self) -> None:
        """Set the clocks as they are for a new problem."""
        self.growth_work = self.fitting_work = self.next_round = self.next_gating = 0
        self.gates: list[Nodes] = []
        self.searcher.spend(-self.searcher.work)

    @property
    def is_noisy(self) -> bool:
        return any(solution.noise for solution in self.solutions)

    @property
    def niches(self) -> list[Niche]:
        return [niche for each in self.solutions for niche in each.niches if niche.wanted]

    @property
    def is_complete(self) -> bool:
        return all(solution.is_complete for solution in self.solutions)

    @property
    def is_done(self) -> bool:
        """Whether nothing is left to find but shorter trees."""
        is_exact = self.is_complete and not self.is_noisy
        return is_exact and (self.only_bits or all(n.is_settled for n in self.niches))

    @property
    def is_short(self) -> bool:
        return self.only_bits or not any(niche.is_long for niche in self.niches)

    @property
    def room(self) -> int:
        """The most nodes that a formula may have by now."""
        more = max(self.searcher.work - HEAD_START, 0) // WORK_PER_NODE
        limit = self.searcher.max_nodes
        return limit if self.only_bits else min(limit, SMALL_TREE + more)

    def longest_rest(self, is_calm: bool) -> int:
        """Return the most that the wait between searches may be stretched."""
        if self.is_noisy:  # a few holes are then often a rule that chance has made look wrong
            holes = sum(niche.holes.bit_count() for niche in self.niches)
            is_near = holes < FEW_HOLES * sum(each.seen for each in self.solutions)
            return NOISY_REST if is_calm and not holes else SHORT_REST if is_near else 1
        if not self.is_complete:
            return 1
        return LONGEST_REST if self.is_done and self.is_short else SHORT_REST

    def search(self, step: int, tally: Tally, budget: float, rng: np.random.Generator) -> int:
        """Search until about `budget` is spent. Return the work that counts against the effort."""
        start, bonus, examiner = self.searcher.work, 0, self.examiner
        examiner.forget_rows()
        examiner.audit()
        if any(len(each.niches) == 1 and not each.is_complete for each in self.solutions):
            examiner.offer_formula(TRUE, SEARCH, NOBODY, negated=False)
        self._try_directly(step, tally, rng)
        self._look_for_gates(step, tally)
        if self._growth_is_due():
            before, charged = self.searcher.work, self._grow(tally, budget, rng)
            bonus = self.searcher.work - before - charged
        elif not self.only_bits:
            while self._refine(rng) and self.searcher.work - start < budget:
                pass
        for niche in self.niches:
            niche.drop_needless()
        prefer_strict(examiner)
        return self.searcher.work - start - bonus

    def _try_directly(self, step: int, tally: Tally, rng: np.random.Generator) -> None:
        # Fits are dear, and on yes/no inputs they must not starve the growth of rules.
        may_fit = not self.only_bits or 2 * self.fitting_work <= self.growth_work + FITTING_START
        if is_round := step >= self.next_round and (may_fit or not self._growth_is_due()):
            self.next_round = int(ROUND * step)
            self._offer_given()
        if self.has_words:
            return
        if self.only_bits:
            before, solution = self.searcher.work, self.solutions[rng.integers(len(self.solutions))]
            self.direct.try_weighted_sum(solution, is_round, rng)
            self.fitting_work += self.searcher.work - before
            if is_round:
                self.direct.try_counts(tally)
        elif is_round:
            self.direct.try_boxes()
            is_late = self.searcher.work > FITTING_START
            niches = [
                each for each in self.niches if (each.is_long if each.is_settled else is_late)
            ]
            self.direct.try_polynomial(niches, rng)
        elif step > LATE_STEP:
            self.direct.try_polynomial([each for each in self.niches if _just_fails(each)], rng)

    def _look_for_gates(self, step: int, tally: Tally) -> None:
        """While no rule is known, the gates are the only block to start one from."""
        if any(each.rules for each in self.solutions):
            self.gates = []
        elif self.only_bits and self.grower.reuses and step >= self.next_gating:
            self.gates, self.next_gating = find_gates(self.examiner), int(ROUND * step)
        for nodes in self.gates:
            tally.add(nodes, 1.0 + tally.total)

    def _offer_given(self) -> None:
        for nodes in [*self.given, *(() if self.is_complete else self.examiner.former)]:
            if self.only_bits and len(parts_of(nodes)) > 1:
                for block in operands(nodes, OR):
                    self.examiner.offer_rule(block, REUSE, NOBODY)
            else:
                self.examiner.offer_formula(nodes, REUSE, NOBODY)

    def _growth_is_due(self) -> bool:
        # Rules that are split around rare noise fill the population, until that is recognized.
        is_stuck = self.examiner.is_full and self.solutions[0].whole
        if is_stuck or (self.is_complete and not self.is_noisy):
            return False
        allowed = self.growth_share * (self.searcher.work - HEAD_START)
        return self.only_bits or self.growth_work < allowed

    def _grow(self, tally: Tally, budget: float, rng: np.random.Generator) -> int:
        charged = 0
        for solution in self.solutions:
            if solution.noise or not solution.is_complete:
                charged += self.grower.fill_holes(
                    solution, tally, budget / len(self.solutions), rng
                )
        for solution in self.solutions:
            for niche in solution.niches:
                niche.drop_needless()
            for niche in solution.niches:
                self._unite(niche, solution)
        self.growth_work += charged
        return charged

    def _refine(self, rng: np.random.Generator) -> bool:
        """Search in one niche, and tell whether there is more to find."""
        if choices := [niche for niche in self.niches if not niche.is_settled] or self.niches:
            may_fit = self.searcher.work > FITTING_START
            self.refiner.refine(choices[rng.integers(len(choices))], self.room, may_fit, rng)
        return not self.is_done

    def _unite(self, niche: Niche, solution: Solution) -> None:
        """Offer a niche's rules as one formula.

        Yes/no inputs keep their conjunctions. But the opposite of a few may take a vast number,
        and is then better said as one negation.
        """
        rules = niche.rules if self.only_bits else niche.suspects or niche.rules
        if not rules or sum(len(rule.nodes) + 1 for rule in rules) > self.room + 1:
            return
        union, parent = joined(OR, [rule.nodes for rule in rules]), rules[0].id
        if not self.only_bits:
            joins_all = len(niche.rules) > 1 and not niche.holes
            if (
                joins_all
                or niche.gain_as_draft(Hypothesis(union, niche.action, union_of(rules))) > 0
            ):
                self.examiner.offer_formula(union, SEARCH, parent)
        elif len(solution.niches) == 2 and not niche.holes:
            other = solution.niches[1 - niche.level]
            stuck = 2 * other.holes.bit_count() > other.wanted.bit_count()
            if stuck or len(other.rules) > 2 * len(niche.rules) + FEW_RULES:
                self.examiner.offer_formula(negation(union), SEARCH, parent, negated=False)


def _just_fails(niche: Niche) -> bool:
    """A line that a few late points refute is fitted anew, since a patch is seldom round."""
    if niche.is_settled or not (draft := niche.draft) or len(parts_of(draft.nodes)) > 1:
        return False
    has_decimals = any(places for _, places, _ in draft.nodes)
    return has_decimals and 0 < niche.wrong(draft.rows).bit_count() <= FEW_MISTAKES
