"""What a search is asked for, and the space that it works in."""

from typing import NamedTuple

import numpy as np

from xcsgp.conditions.bits import Words
from xcsgp.conditions.tree import genome
from xcsgp.conditions.tree.genome import ROOT, Tree
from xcsgp.conditions.tree.grammar import Grammar
from xcsgp.conditions.tree.lanes import Lanes, Stack, new_stack
from xcsgp.jit.references import by_reference
from xcsgp.learners.semantic.tree_search.edits import LONGEST_EDIT
from xcsgp.learners.semantic.tree_search.thresholds import Integers, new_buckets

SAMPLE_ROWS = 256


@by_reference
class Goal(NamedTuple):
    """The rows that a tree should match and miss. Each wanted row that it misses costs 1."""

    lanes: Lanes
    wanted: Words
    unwanted: Words
    unwanted_cost: float
    node_cost: float
    node_share: float  # a node also costs this share of the tree's mistakes


@by_reference
class WeightedRows(NamedTuple):
    """A sample of a goal's rows, on which one comparison is improved."""

    lanes: Lanes
    weights: Integers
    values: Integers  # of the expression being tried
    buckets: Integers


@by_reference
class SearchWorkspace(NamedTuple):
    grammar: Grammar
    stack: Stack
    sample: WeightedRows
    trees: Tree  # [purpose, node]
    branch: Tree  # roomier than the others
    work: Integers  # nodes evaluated on 64 rows each: a clock that reads the same on any machine


def new_search_workspace(grammar: Grammar, width: int, max_nodes: int) -> SearchWorkspace:
    weights, values = np.zeros((2, SAMPLE_ROWS), np.int64)
    lanes = np.zeros((SAMPLE_ROWS // 64, width, 64), np.int64)
    return SearchWorkspace(
        grammar=grammar,
        stack=new_stack(max_nodes, grammar.homes),
        sample=WeightedRows(lanes, weights, values, new_buckets(SAMPLE_ROWS)),
        trees=np.zeros((5, ROOT + max_nodes), genome.NODE),
        branch=np.zeros(ROOT + 2 * max_nodes + LONGEST_EDIT, genome.NODE),
        work=np.zeros(1, np.int64),
    )
