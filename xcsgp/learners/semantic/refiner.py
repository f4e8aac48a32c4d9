"""Search for one formula that fits a whole niche."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.bits import Words, as_words
from xcsgp.conditions.tree.genome import OR
from xcsgp.engine.population import living_slots
from xcsgp.learners.semantic.examiner import Examiner
from xcsgp.learners.semantic.goals import goal_for
from xcsgp.learners.semantic.niche import NODE_COST, NODE_SHARE, Niche
from xcsgp.learners.semantic.nodes import TRUE, Nodes, as_nodes, joined, negation
from xcsgp.learners.semantic.refitting import fitted_whole, refitted
from xcsgp.learners.semantic.tree_search.refinement import TreeScore, cost, mistakes
from xcsgp.learners.semantic.tree_search.workspace import Goal
from xcsgp.rundir.lineage import NOBODY, SEARCH
from xcsgp.settings.defaults import SMALL_TREE

PATIENCE = 6
P_POOLING, P_NEW_CLAUSE, P_FITTING = 0.8, 0.3, 0.25
P_DRAFT, P_UNION = 0.5, 0.15
P_POLISHING = 0.3  # that a search works on a long formula that fits, rather than on the draft
FITS = 2  # in one search
ROUNDS = 5  # of searching a sample, and adding to it what the result gets wrong
# Shares of mistakes, as Niche.share_wrong counts them.
TWIN_MISTAKES, SUM_MISTAKES, HOPELESS = 0.1, 0.02, 0.3

Generator = np.random.Generator


class Refiner:
    def __init__(self, examiner: Examiner) -> None:
        self.examiner, self.solutions = examiner, examiner.solutions
        self.searcher = examiner.searcher

    def refine(self, niche: Niche, room: int, may_fit: bool, rng: Generator) -> None:
        """Do one search, for trees of at most `room` nodes."""
        niches = self._twins(niche) if rng.random() < P_POOLING else [niche]
        polishing = niche.is_settled and (not niche.is_long or rng.random() < P_POLISHING)
        if niche.is_settled and not polishing:  # a fit is dear, and seldom short
            room, may_fit = min(room, niche.draft_room, SMALL_TREE), False
        start = None if polishing else self._with_new_clause(niche, room, rng)
        nodes, parent = start or self._start(niche, polishing, rng)
        if niche.is_settled and not polishing and len(nodes) > room:
            nodes, parent = TRUE, NOBODY
        fitting = may_fit and rng.random() < P_FITTING
        patience = 1 if fitting else PATIENCE // 2 if polishing else PATIENCE
        for _ in range(ROUNDS):
            goal = goal_for(niches, self.solutions, rng)
            if fitting:
                nodes = self._fitted(nodes, goal, rng)
            nodes, score = self.searcher.refined(nodes, goal, patience, room)
            if not self._rivals_draft(score, niche, goal):
                return
            self.examiner.offer_formula(nodes, SEARCH, parent)
            if not self._note_mistakes(nodes, niches, rng) or score.missed + score.intruding:
                return

    def fit_whole(self, niche: Niche, rng: Generator) -> Nodes | None:
        """Return one fitted comparison that all but fits a niche, if there is one."""
        niches, nodes, best, least = self._twins(niche), TRUE, None, SUM_MISTAKES
        for _ in range(ROUNDS):
            found = fitted_whole(nodes, goal_for(niches, self.solutions, rng), self.searcher, rng)
            if found is None:
                break
            nodes, rows = found, self.examiner.rows(found, self.solutions[niche.action])
            if (wrong := niche.share_wrong(rows)) <= least:
                best, least = nodes, wrong
            if wrong > HOPELESS or not (self._note_mistakes(nodes, niches, rng) or wrong):
                break
        return best

    def _twins(self, niche: Niche) -> list[Niche]:
        """Return a niche, and those of other actions that seem to be the same set of points."""
        twins = [niche]
        for solution in self.solutions:
            if niche.best and solution.action != niche.action:
                rows = self.examiner.rows(niche.best.nodes, solution)
                twins += [n for n in solution.niches if n.share_wrong(rows) < TWIN_MISTAKES][:1]
        return twins

    def _start(self, niche: Niche, polishing: bool, rng: Generator) -> tuple[Nodes, int]:
        """Return a tree to start from, and the id of its classifier."""
        best = niche.best if polishing else niche.draft
        if best and rng.random() < P_DRAFT:
            return best.nodes, best.id
        if len(niche.rules) > 1 and rng.random() < P_UNION:
            union = niche.widest_rules(self.searcher.max_nodes)
            return joined(OR, [rule.nodes for rule in union]), union[0].id
        return self._from_population(niche, rng) if rng.random() < 0.5 else (TRUE, NOBODY)

    def _from_population(self, niche: Niche, rng: Generator) -> tuple[Nodes, int]:
        learner, solution = self.examiner.roster.learner, self.solutions[niche.action]
        trees, slots = learner.conditions.trees, living_slots(learner.population)
        if not len(slots):  # a change of target may have emptied it
            return TRUE, NOBODY
        levels = solution.levels.of(learner.conditions.rewards[niche.action])
        wanted = as_words(levels == niche.level)
        unwanted = as_words(levels < len(solution.niches)) & ~wanted
        goal = Goal(trees.lanes, wanted, unwanted, 1.0, NODE_COST, NODE_SHARE)
        sizes, matched = trees.nodes["value"][slots, 0], trees.matched[:, slots].T
        row, negated = most_promising(goal, sizes, matched, rng)
        nodes = as_nodes(trees.nodes[slots[row]])
        nodes = negation(nodes) if negated else nodes
        return nodes, int(learner.population.links["id"][slots[row]])

    def _with_new_clause(self, niche: Niche, room: int, rng: Generator) -> tuple[Nodes, int] | None:
        """At times, join the draft to a tree for the rows that it misses.

        No one comparison may help there. So the tree starts wide, and is narrowed step by step.
        """
        draft = niche.draft
        if not draft or rng.random() > P_NEW_CLAUSE:
            return None
        if not (missed := niche.wanted & ~draft.rows) or not niche.unwanted:
            return None
        goal, clause = goal_for([niche], self.solutions, rng, only=missed), TRUE
        wanted, unwanted = (int(np.bitwise_count(x).sum()) for x in (goal.wanted, goal.unwanted))
        even = wanted / max(unwanted, 1)
        unbiased = max(1.0, even * niche.unwanted.bit_count() / missed.bit_count())
        for unwanted_cost in np.geomspace(even, 2 * unbiased, 3).tolist():
            stricter = goal._replace(unwanted_cost=unwanted_cost)
            clause, score = self.searcher.refined(clause, stricter, PATIENCE // 2, room)
        if score.missed == wanted:
            return None
        if not score.intruding:
            self.examiner.offer_rule(clause, SEARCH, NOBODY)
        nodes = joined(OR, [draft.nodes, clause])
        return (nodes, draft.id) if len(nodes) <= self.searcher.max_nodes else None

    def _fitted(self, nodes: Nodes, goal: Goal, rng: Generator) -> Nodes:
        nodes, score = self.searcher.refined(nodes, goal, 0)
        for _ in range(FITS):
            price = goal.node_cost + goal.node_share * mistakes(score, goal) / 4
            if other := refitted(nodes, goal, price, self.searcher, rng):
                other, new = self.searcher.refined(other, goal, 0)
                if cost(new, goal) <= cost(score, goal):
                    nodes, score = other, new
            if not score.missed + score.intruding:
                break
        return nodes

    def _rivals_draft(self, score: TreeScore, niche: Niche, goal: Goal) -> bool:
        """Tell from the sample whether a tree is worth a pass over all of memory."""
        if niche.draft is None or self.solutions[niche.action].whole or not score.intruding:
            return True
        return cost(score, goal) <= cost(self.searcher.refined(niche.draft.nodes, goal, 0)[1], goal)

    def _note_mistakes(self, nodes: Nodes, niches: list[Niche], rng: Generator) -> bool:
        """Put a tree's mistakes on all of memory into later samples. Tell if it makes any."""
        found = False
        for niche in niches:
            if not (solution := self.solutions[niche.action]).whole:
                wrong = niche.wrong(self.examiner.rows(nodes, solution))
                solution.note_mistakes(wrong, rng)
                found |= wrong > 0
        return found


def most_promising(
    goal: Goal, sizes: NDArray[np.int64], matched: Words, rng: Generator
) -> tuple[int, bool]:
    """Choose a tree that comes near to a goal, or whose negation does, and say which it is."""
    both = np.concatenate([matched, ~matched])
    missed = np.bitwise_count(goal.wanted & ~both).sum(axis=1)
    intruding = np.bitwise_count(goal.unwanted & both).sum(axis=1)
    costs = cost(TreeScore(missed, intruding, np.tile(sizes, 2)), goal)  # type: ignore[arg-type]
    negated, row = divmod(int(np.argmin(costs * rng.lognormal(0, 0.3, len(both)))), len(sizes))
    return row, bool(negated)
