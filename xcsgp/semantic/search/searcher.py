"""The search, as Python calls it."""

import numpy as np

from xcsgp.conditions.bits import Words
from xcsgp.conditions.rng import Rng
from xcsgp.conditions.tree import genome
from xcsgp.conditions.tree.classic import Trees
from xcsgp.conditions.tree.evaluation import evaluate
from xcsgp.conditions.tree.genome import ROOT, Tree
from xcsgp.conditions.tree.lanes import Lanes, is_for_a_table
from xcsgp.jit import entry_point
from xcsgp.semantic.blocks import Blocks
from xcsgp.semantic.search.refinement import Score, refine
from xcsgp.semantic.search.sampling import KINDS
from xcsgp.semantic.search.workspace import Goal, SearchWorkspace, new_search_workspace

ANNEALING_STEPS = 200


class Searcher:
    def __init__(self, trees: Trees, blocks: Blocks, rng: Rng) -> None:
        self.blocks, self.rng = blocks, rng
        self.max_nodes = trees.nodes.shape[1] - ROOT
        grammar, of_a_table = trees.workshop.grammar, is_for_a_table(trees.workshop.stack)
        self.workspace = new_search_workspace(
            grammar, trees.lanes.shape[1], self.max_nodes, of_a_table
        )

    @property
    def work(self) -> int:
        """The effort so far, by a clock that reads the same on any machine."""
        return int(self.workspace.work[0])

    def refine(self, tree: Tree, goal: Goal, patience: int) -> Score:
        """Improve a tree in place, until `patience` tries in a row fail. With 0, only prune it."""
        kinds, counts = np.empty((KINDS, len(goal.wanted)), np.uint64), np.empty(KINDS, np.int64)
        state = self.workspace, tree, goal, self.blocks, kinds, counts, self.rng
        return Score(*refine(*state, patience, ANNEALING_STEPS))

    def matched(self, tree: Tree, lanes: Lanes) -> Words:
        """Return the rows that a tree matches, with the padding of the last word left in."""
        words = np.empty(len(lanes), np.uint64)
        _tabulate(self.workspace, tree, lanes, words)
        return words

    def blank(self) -> Tree:
        """Return a tree that matches everything."""
        tree = np.zeros(ROOT + self.max_nodes, genome.NODE)
        tree[:4] = [(0, 0, 4), (genome.EQUAL, 0, 0), *[(genome.CONSTANT, 0, 0)] * 2]
        return tree


@entry_point
def _tabulate(workspace: SearchWorkspace, tree: Tree, lanes: Lanes, words: Words) -> None:
    for word in range(len(words)):
        words[word] = evaluate(tree, ROOT, genome.end(tree), lanes[word], workspace.stack)


def negation(tree: Tree) -> Tree:
    """Return a tree's opposite, or a plain copy if that would pass the size limit."""
    result, stop = tree.copy(), int(tree["value"][0])
    if tree["symbol"][ROOT] == genome.NOT:
        result[0], result[ROOT:-1] = (0, 0, stop - 1), tree[ROOT + 1 :]
    elif stop < len(tree):
        result[:2], result[ROOT + 1 :] = [(0, 0, stop + 1), (genome.NOT, 0, 0)], tree[ROOT:-1]
    return result
