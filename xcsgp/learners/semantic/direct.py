"""Formulas that are worked out directly from memory, rather than searched for edit by edit."""

from collections.abc import Callable, Iterator

import numpy as np

from xcsgp.conditions.tree.genome import BIT, INPUT
from xcsgp.learners.semantic.niche import Niche
from xcsgp.learners.semantic.nodes import Nodes, complexity, parts_of
from xcsgp.learners.semantic.ranges import Flags, Values, box_around, count_range
from xcsgp.learners.semantic.refiner import Refiner
from xcsgp.learners.semantic.remainders import REMAINDER, count_remainder, parity_bits
from xcsgp.learners.semantic.solution import Solution
from xcsgp.learners.semantic.tally import Tally
from xcsgp.rundir.lineage import NOBODY, SEARCH

ROWS_PER_NODE = 8  # the rows that each node of a sum of yes/no inputs must rest on
FREQUENT = 0.2  # the share of the first part's weight at which another is frequent
PLAIN = 7  # the complexity below which no box is simpler


class DirectFormulas:
    def __init__(self, refiner: Refiner) -> None:
        self.refiner, self.examiner, self.searcher = refiner, refiner.examiner, refiner.searcher

    def try_boxes(self) -> None:
        def may_gain(niche: Niche) -> bool:
            return not niche.is_settled or complexity(niche.rules[0].nodes) > PLAIN

        for _, points, wanted in self._samples(may_gain):
            if nodes := box_around(points, wanted, self.searcher.workspace.grammar):
                self.examiner.offer_formula(nodes, SEARCH, NOBODY)

    def try_polynomial(self, niches: list[Niche], rng: np.random.Generator) -> None:
        """Fit one comparison to one of some niches."""
        if niches and (nodes := self.refiner.fit_whole(niches[rng.integers(len(niches))], rng)):
            self.examiner.offer_formula(nodes, SEARCH, NOBODY)

    def try_weighted_sum(
        self, solution: Solution, is_round: bool, rng: np.random.Generator
    ) -> None:
        """Fit a sum of yes/no inputs. Between rounds, do so only if the last one came near."""
        if len(solution.niches) != 2 or all(niche.is_settled for niche in solution.niches):
            return
        niche = solution.niches[1]
        was_near = niche.draft and niche.holes and len(parts_of(niche.draft.nodes)) == 1
        if (is_round or was_near) and (nodes := self.refiner.fit_whole(niche, rng)):
            self._offer_sum(nodes, solution)

    def try_counts(self, tally: Tally) -> None:
        """Count every yes/no input, those that the frequent parts read, and those of a parity."""
        parts = tally.frequent_parts()
        frequent = [part for part in parts if tally.parts[part] > FREQUENT * tally.parts[parts[0]]]
        leaves = [node for part in frequent for node in part if node[0] in (INPUT, BIT)]
        read = sorted({value >> (symbol == BIT) for symbol, _, value in leaves})
        for solution, points, wanted in self._samples(lambda niche: not niche.is_settled):
            for bits in (list(range(self.searcher.inputs)), read):
                if nodes := count_range(points, wanted, bits):
                    self._offer_sum(nodes, solution)
            if REMAINDER in self.searcher.workspace.grammar.operators:
                for bits in (parity_bits(points, wanted), list(range(self.searcher.inputs)), read):
                    if nodes := count_remainder(points, wanted, bits):
                        self._offer_sum(nodes, solution)

    def _offer_sum(self, nodes: Nodes, solution: Solution) -> None:
        """Take a sum of yes/no inputs only where it is shorter than the conjunctions."""
        complete = [niche.rules for niche in solution.niches if not niche.holes]
        sizes = [sum(complexity(rule.nodes) + 1 for rule in rules) for rules in complete]
        sizes += [] if solution.is_mostly_known else [solution.seen / ROWS_PER_NODE]
        if complexity(nodes) < min(sizes, default=np.inf):
            self.examiner.offer_formula(nodes, SEARCH, NOBODY)

    def _samples(self, chosen: Callable[[Niche], bool]) -> Iterator[tuple[Solution, Values, Flags]]:
        """Yield, for each of some niches, remembered points and which of them are in it."""
        for solution in self.examiner.solutions:
            if any(map(chosen, solution.niches)):
                rows, points = solution.sample()
                levels = solution.levels.of(solution.memory.rewards[rows])
                for niche in filter(chosen, solution.niches):
                    yield solution, points, levels == niche.level
