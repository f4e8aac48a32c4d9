"""One round of refinement: choose where to start, search, and propose trees for a niche."""

from collections.abc import Iterator

import numpy as np

from xcsgp.conditions.bits import Words
from xcsgp.conditions.tree.genome import Tree
from xcsgp.conditions.tree.lanes import Lanes
from xcsgp.semantic.niches import Niche
from xcsgp.semantic.search.refinement import cost
from xcsgp.semantic.search.searcher import Searcher, negation
from xcsgp.semantic.search.workspace import Goal

NODE_COST = 0.1  # in mistakes
NODE_SHARE = 0.02  # of the tree's mistakes, so that a node must do more while there are many
PATIENCE = 6
P_HOLES = 0.3
STRICTNESS = (32.0, 256.0, 2048.0)  # the rising cost of an unwanted row, while any is matched


class Refiner:
    def __init__(self, searcher: Searcher) -> None:
        self.searcher = searcher
        # Each niche's tree with the fewest mistakes so far. XCS would soon delete it for not being
        # accurate, though it is often one edit from the answer.
        self.drafts: dict[tuple[int, float], Tree] = {}

    def propose(
        self, niche: Niche, lanes: Lanes, trees: Tree, matched: Words, rng: np.random.Generator
    ) -> Iterator[Tree]:
        """Yield new conditions for a niche, given the population's trees and their rows."""
        goal = Goal(lanes, niche.wanted, niche.unwanted, 1.0, NODE_COST, NODE_SHARE)
        key, start = (niche.action, niche.reward), rng.integers(3)
        mending = niche.holes.any() and rng.random() < P_HOLES
        if mending:
            goal = goal._replace(wanted=niche.holes, unwanted_cost=4.0)
        if niche.settled or start == 0:
            tree = promising_tree(goal, trees, matched, rng)
        elif start == 1 and key in self.drafts and not mending:
            tree = self.drafts[key].copy()
        else:
            tree = self.searcher.blank()

        score = self.searcher.refine(
            tree, goal, PATIENCE // 2 if mending or niche.settled else PATIENCE
        )
        if not mending:
            draft = self.drafts.setdefault(key, tree.copy())
            if cost(score, goal) <= cost(self.searcher.refine(draft, goal, patience=0), goal):
                draft[:] = tree
            if score.intruding:
                yield tree.copy()
        # An over-general tree is specialized, by a stricter cut or one more conjunct.
        for unwanted_cost in STRICTNESS:
            if score.intruding:
                strict = goal._replace(unwanted_cost=unwanted_cost, node_share=NODE_SHARE / 4)
                score = self.searcher.refine(tree, strict, patience=2)
        yield tree


def promising_tree(goal: Goal, trees: Tree, matched: Words, rng: np.random.Generator) -> Tree:
    """Copy one of the trees, or of their negations, that come nearest to a goal."""
    both = np.concatenate([matched, ~matched])
    missed = np.bitwise_count(goal.wanted & ~both).sum(axis=1)
    intruding = np.bitwise_count(goal.unwanted & both).sum(axis=1)
    nodes = np.tile(trees["value"][:, 0], 2)
    costs = (missed + goal.unwanted_cost * intruding) * (
        1 + goal.node_share
    ) ** nodes + goal.node_cost * nodes
    negated, chosen = divmod(int(np.argmin(costs * rng.lognormal(0, 0.3, len(costs)))), len(trees))
    return negation(trees[chosen]) if negated else trees[chosen].copy()
