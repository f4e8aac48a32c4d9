"""One round of refinement: choose where to start, search, and propose trees for a niche."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.bits import Words
from xcsgp.conditions.tree.genome import Tree
from xcsgp.conditions.tree.lanes import Lanes
from xcsgp.rundir.lineage import NOBODY
from xcsgp.semantic.niches import Niche
from xcsgp.semantic.search.refinement import cost
from xcsgp.semantic.search.searcher import Searcher, negation
from xcsgp.semantic.search.workspace import Goal

NODE_COST = 0.1  # in mistakes
NODE_SHARE = 0.02  # of the tree's mistakes, so that a node must do more while there are many
PATIENCE = 6
P_HOLES = 0.3
STRICTNESS = (32.0, 256.0, 2048.0)  # the rising cost of an unwanted row, while any is matched


class Members(NamedTuple):
    """The population, as a search may start from it."""

    trees: Tree
    matched: Words
    ids: NDArray[np.int64]


class Refiner:
    def __init__(self, searcher: Searcher) -> None:
        self.searcher = searcher
        # Each niche's tree with the fewest mistakes so far. XCS would soon delete it for not being
        # accurate, though it is often one edit from the answer.
        self.drafts: dict[tuple[int, float], Tree] = {}
        self.draft_ids: dict[tuple[int, float], int] = {}  # of the classifier that each became

    def propose(
        self,
        niche: Niche,
        lanes: Lanes,
        members: Members,
        adopt: Callable[[Tree, int], int],
        rng: np.random.Generator,
    ) -> None:
        """Find conditions for a niche. `adopt` takes one and its parent's id, and gives its id."""
        goal = Goal(lanes, niche.wanted, niche.unwanted, 1.0, NODE_COST, NODE_SHARE)
        key, start = (niche.action, niche.reward), rng.integers(3)
        mending = niche.holes.any() and rng.random() < P_HOLES
        if mending:
            goal = goal._replace(wanted=niche.holes, unwanted_cost=4.0)
        if niche.settled or start == 0:
            tree, row = promising_tree(goal, members.trees, members.matched, rng)
            parent = int(members.ids[row])
        elif start == 1 and key in self.drafts and not mending:
            tree, parent = self.drafts[key].copy(), self.draft_ids[key]
        else:
            tree, parent = self.searcher.blank(), NOBODY

        score = self.searcher.refine(
            tree, goal, PATIENCE // 2 if mending or niche.settled else PATIENCE
        )
        is_draft = False
        if not mending:
            draft = self.drafts.setdefault(key, tree.copy())
            is_draft = cost(score, goal) <= cost(
                self.searcher.refine(draft, goal, patience=0), goal
            )
        if not (mending and score.intruding):
            parent = adopt(tree, parent)
        if is_draft or (not mending and key not in self.draft_ids):
            self.draft_ids[key] = parent
        if is_draft:
            draft[:] = tree
        if not score.intruding:
            return
        # An over-general tree is specialized, by a stricter cut or one more conjunct.
        for unwanted_cost in STRICTNESS:
            if score.intruding:
                strict = goal._replace(unwanted_cost=unwanted_cost, node_share=NODE_SHARE / 4)
                score = self.searcher.refine(tree, strict, patience=2)
        adopt(tree, parent)


def promising_tree(
    goal: Goal, trees: Tree, matched: Words, rng: np.random.Generator
) -> tuple[Tree, int]:
    """Copy one of the trees, or of their negations, that come nearest to a goal. Say which."""
    both = np.concatenate([matched, ~matched])
    missed = np.bitwise_count(goal.wanted & ~both).sum(axis=1)
    intruding = np.bitwise_count(goal.unwanted & both).sum(axis=1)
    nodes = np.tile(trees["value"][:, 0], 2)
    costs = (missed + goal.unwanted_cost * intruding) * (
        1 + goal.node_share
    ) ** nodes + goal.node_cost * nodes
    negated, chosen = divmod(int(np.argmin(costs * rng.lognormal(0, 0.3, len(costs)))), len(trees))
    return negation(trees[chosen]) if negated else trees[chosen].copy(), chosen
