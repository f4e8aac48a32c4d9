"""Share out the search: between formulas for whole niches, and rules grown for their holes."""

import sys
from collections.abc import Callable, Iterator

import numpy as np

from xcsgp.conditions.tree.genome import BIT, INPUT, OR
from xcsgp.language.vocabulary import Vocabulary
from xcsgp.rundir.lineage import NOBODY, REUSE, SEARCH
from xcsgp.semantic.grower import Grower
from xcsgp.semantic.judge import Judge
from xcsgp.semantic.niche import Niche
from xcsgp.semantic.nodes import TRUE, Nodes, complexity, joined, negation, operands, parts_of
from xcsgp.semantic.ranges import Flags, Values, box_around, count_range
from xcsgp.semantic.refiner import Refiner
from xcsgp.semantic.solution import Solution
from xcsgp.semantic.tally import Tally
from xcsgp.semantic.ties import break_ties
from xcsgp.settings.model import SMALL_TREE

# Most small targets have their formula early, and should not pay for fits or be patched together.
FITTING_START, HEAD_START = 500_000, 3_000_000  # in work
WORK_PER_NODE = 100_000  # by which the size of formulas may then grow
GROWTH_SHARE = 0.05  # of the work, or the share of the inputs that are yes/no if that is more
ROUND = 1.5  # the factor between the steps at which given blocks and whole fits are tried
ROWS_PER_NODE = 8  # that a sum of yes/no inputs must rest on
FEW_RULES = 4
FREQUENT = 0.2  # of the most frequent part's weight
PLAIN = 7  # the complexity below which no box is simpler


class Solver:
    def __init__(
        self, judge: Judge, vocabulary: Vocabulary, given: list[Nodes], reuses: bool
    ) -> None:
        self.judge, self.solutions, self.searcher = judge, judge.solutions, judge.searcher
        self.given, self.only_bits = given, judge.searcher.only_bits
        self.refiner, self.grower = Refiner(judge), Grower(judge, vocabulary.numbers.inputs, reuses)
        bits = len(self.searcher.workspace.grammar.bits)
        self.growth_share = max(GROWTH_SHARE, 0.9 * bits / self.searcher.inputs)
        self.growth_work = self.fitting_work = self.next_round = 0

    @property
    def niches(self) -> list[Niche]:
        return [niche for each in self.solutions for niche in each.niches if niche.wanted]

    @property
    def is_complete(self) -> bool:
        return all(solution.is_complete for solution in self.solutions)

    @property
    def is_done(self) -> bool:
        """Whether nothing is left to find but shorter trees."""
        return self.is_complete and (self.only_bits or all(n.is_settled for n in self.niches))

    @property
    def is_short(self) -> bool:
        return self.only_bits or not any(niche.is_long for niche in self.niches)

    @property
    def room(self) -> int:
        """The most nodes that a formula may have by now."""
        more = max(self.searcher.work - HEAD_START, 0) // WORK_PER_NODE
        return min(self.searcher.max_nodes, sys.maxsize if self.only_bits else SMALL_TREE + more)

    def search(self, step: int, tally: Tally, budget: float, rng: np.random.Generator) -> int:
        """Search until about `budget` is spent. Return the work that counts against the effort."""
        start, bonus, judge = self.searcher.work, 0, self.judge
        judge.forget_rows()
        if any(len(each.niches) == 1 and not each.is_complete for each in self.solutions):
            judge.offer_formula(TRUE, SEARCH, NOBODY, negated=False)
        if newcomer := judge.roster.newcomer():
            judge.offer_rule(newcomer[0], SEARCH, newcomer[1])
        # Fits are dear, and on yes/no inputs they must not starve the growth of rules.
        may_fit = not self.only_bits or 2 * self.fitting_work <= self.growth_work + FITTING_START
        if is_round := step >= self.next_round and (may_fit or not self._growth_is_due()):
            self.next_round = int(ROUND * step)
            self._offer_given()
        if self.only_bits:
            before = self.searcher.work
            self._fit_sum(self.solutions[rng.integers(len(self.solutions))], is_round, rng)
            self.fitting_work += self.searcher.work - before
        if is_round and self.only_bits:
            self._try_counts(tally)
        elif is_round and not self.searcher.of_a_table:
            self._try_boxes()
            self._fit_polynomial(rng)
        if self._growth_is_due():
            before, charged = self.searcher.work, self._grow(tally, budget, rng)
            bonus = self.searcher.work - before - charged
        elif not self.only_bits:
            while self._refine(rng) and self.searcher.work - start < budget:
                pass
        for niche in self.niches:
            niche.drop_needless()
        break_ties(judge)
        return self.searcher.work - start - bonus

    def _offer_given(self) -> None:
        for nodes in self.given:
            if self.only_bits and len(parts_of(nodes)) > 1:
                for block in operands(nodes, OR):
                    self.judge.offer_rule(block, REUSE, NOBODY)
            else:
                self.judge.offer_formula(nodes, REUSE, NOBODY)

    def _growth_is_due(self) -> bool:
        if self.searcher.of_a_table or self.is_complete or self.judge.is_full:
            return False
        allowed = self.growth_share * (self.searcher.work - HEAD_START)
        return self.only_bits or self.growth_work < allowed

    def _grow(self, tally: Tally, budget: float, rng: np.random.Generator) -> int:
        charged = 0
        for solution in self.solutions:
            if not solution.is_complete:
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
            may_fit = self.searcher.work > FITTING_START and not self.searcher.of_a_table
            self.refiner.refine(choices[rng.integers(len(choices))], self.room, may_fit, rng)
        return not self.is_done

    def _fit_polynomial(self, rng: np.random.Generator) -> None:
        """One comparison may do what a long formula does, or what none has done yet."""
        is_late = self.searcher.work > FITTING_START
        niches = [n for n in self.niches if (n.is_long if n.is_settled else is_late)]
        if niches and (nodes := self.refiner.fit_whole(niches[rng.integers(len(niches))], rng)):
            self.judge.offer_formula(nodes, SEARCH, NOBODY)

    def _fit_sum(self, solution: Solution, is_round: bool, rng: np.random.Generator) -> None:
        if len(solution.niches) != 2 or all(niche.is_settled for niche in solution.niches):
            return
        niche = solution.niches[1]
        was_near = niche.draft and niche.holes and len(parts_of(niche.draft.nodes)) == 1
        if (is_round or was_near) and (nodes := self.refiner.fit_whole(niche, rng)):
            self._offer_sum(nodes, solution)

    def _try_counts(self, tally: Tally) -> None:
        """Count every bit, and those that the frequent parts read."""
        parts = tally.frequent_parts()
        frequent = [part for part in parts if tally.parts[part] > FREQUENT * tally.parts[parts[0]]]
        leaves = [node for part in frequent for node in part if node[0] in (INPUT, BIT)]
        read = sorted({value >> (symbol == BIT) for symbol, _, value in leaves})
        for solution, points, wanted in self._samples(lambda niche: not niche.is_settled):
            for bits in (list(range(self.searcher.inputs)), read):
                if nodes := count_range(points, wanted, bits):
                    self._offer_sum(nodes, solution)

    def _offer_sum(self, nodes: Nodes, solution: Solution) -> None:
        """Take a sum of yes/no inputs where it is shorter than the conjunctions."""
        complete = [niche.rules for niche in solution.niches if not niche.holes]
        sizes = [sum(complexity(rule.nodes) + 1 for rule in rules) for rules in complete]
        sizes += [] if solution.is_mostly_known else [solution.seen / ROWS_PER_NODE]
        if complexity(nodes) < min(sizes, default=np.inf):
            self.judge.offer_formula(nodes, SEARCH, NOBODY)

    def _try_boxes(self) -> None:
        def may_gain(niche: Niche) -> bool:
            return not niche.is_settled or complexity(niche.rules[0].nodes) > PLAIN

        for _, points, wanted in self._samples(may_gain):
            if nodes := box_around(points, wanted, self.searcher.workspace.grammar):
                self.judge.offer_formula(nodes, SEARCH, NOBODY)

    def _samples(self, chosen: Callable[[Niche], bool]) -> Iterator[tuple[Solution, Values, Flags]]:
        """Yield, for each of some niches, remembered points and which of them are in it."""
        for solution in self.solutions:
            if any(map(chosen, solution.niches)):
                rows, points = solution.sample()
                levels = solution.levels.of(solution.memory.rewards[rows])
                for niche in filter(chosen, solution.niches):
                    yield solution, points, levels == niche.level

    def _unite(self, niche: Niche, solution: Solution) -> None:
        """Offer a niche's rules as one formula.

        Yes/no inputs keep their conjunctions. But the opposite of a few may take a vast number,
        and is then better said as one negation.
        """
        if not niche.rules or sum(len(r.nodes) + 1 for r in niche.rules) > self.room + 1:
            return
        union, parent = joined(OR, [rule.nodes for rule in niche.rules]), niche.rules[0].id
        if not self.only_bits:
            self.judge.offer_formula(union, SEARCH, parent)
        elif len(solution.niches) == 2 and not niche.holes:
            other = solution.niches[1 - niche.level]
            stuck = 2 * other.holes.bit_count() > other.wanted.bit_count()
            if stuck or len(other.rules) > 2 * len(niche.rules) + FEW_RULES:
                self.judge.offer_formula(negation(union), SEARCH, parent, negated=False)
