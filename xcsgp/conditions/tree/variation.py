"""Covering, subtree crossover and subtree mutation. No result passes the size limit or 64 bits."""

from typing import NamedTuple

import numpy as np

from xcsgp.conditions.bits import bit
from xcsgp.conditions.rng import Rng, failures_before_success, pick
from xcsgp.conditions.tree import genome
from xcsgp.conditions.tree.evaluation import cannot_overflow, evaluate
from xcsgp.conditions.tree.genome import ROOT, Tree, assign, end, graft, is_condition, size
from xcsgp.conditions.tree.grammar import NEW_TREE_NODES, Grammar, append_condition, append_number
from xcsgp.conditions.tree.lanes import Lanes, Stack, new_stack
from xcsgp.jit import kernel
from xcsgp.jit.references import by_reference

CROSSOVER_TRIES = 5


@by_reference
class VariationWorkspace(NamedTuple):
    """What the operators work with."""

    grammar: Grammar
    stack: Stack
    drafts: Tree  # [2, node]


def new_variation_workspace(grammar: Grammar, max_nodes: int) -> VariationWorkspace:
    return VariationWorkspace(
        grammar,
        new_stack(max_nodes, grammar.homes),
        np.zeros((2, ROOT + max_nodes), genome.NODE),
    )


@kernel
def is_safe(tree: Tree, workspace: VariationWorkspace) -> bool:
    return cannot_overflow(tree, workspace.grammar.magnitudes, workspace.stack)


@kernel
def tree_matches(tree: Tree, lanes: Lanes, situation: int, stack: Stack) -> bool:
    return bool(evaluate(tree, ROOT, end(tree), lanes[situation >> 6], stack) & bit(situation))


@kernel
def grow_to_match(
    tree: Tree, lanes: Lanes, situation: int, workspace: VariationWorkspace, rng: Rng
) -> None:
    """Grow random trees until one matches. A tree's opposite is as likely, so half do."""
    while True:
        genome.clear(tree)
        append_condition(tree, min(NEW_TREE_NODES, genome.room(tree)), workspace.grammar, rng)
        if is_safe(tree, workspace) and tree_matches(tree, lanes, situation, workspace.stack):
            return


@kernel
def random_node(tree: Tree, condition: bool, rng: Rng) -> int:
    """Pick a node of one type. Return 0 if there is none: a tree of yes/no tests has no numbers."""
    chosen = seen = 0
    for position in range(ROOT, end(tree)):
        seen += is_condition(tree[position].symbol) == condition
    skip = pick(rng, seen) if seen else -1
    while skip >= 0:
        chosen += 1
        skip -= is_condition(tree[chosen].symbol) == condition
    return chosen


@kernel
def swap_subtrees(first: Tree, second: Tree, workspace: VariationWorkspace, rng: Rng) -> None:
    """Swap a random subtree of the first tree with one of the same type in the second."""
    a, b = workspace.drafts[0], workspace.drafts[1]
    for _ in range(CROSSOVER_TRIES):
        i = ROOT + pick(rng, size(first))
        j = random_node(second, is_condition(first[i].symbol), rng)
        small_enough = j >= ROOT and graft(a, first, i, second, j) and graft(b, second, j, first, i)
        if small_enough and is_safe(a, workspace) and is_safe(b, workspace):
            assign(first, a)
            assign(second, b)
            return


@kernel
def regrow(tree: Tree, at: int, workspace: VariationWorkspace, rng: Rng) -> None:
    """Replace one subtree with a random one of its type."""
    branch, draft = workspace.drafts[0], workspace.drafts[1]
    nodes = min(NEW_TREE_NODES, genome.room(tree) + genome.subtree_end(tree, at) - at)
    genome.clear(branch)
    if is_condition(tree[at].symbol):
        append_condition(branch, max(nodes, 3), workspace.grammar, rng)
    else:
        append_number(branch, nodes, workspace.grammar, rng)
    if graft(draft, tree, at, branch, ROOT) and is_safe(draft, workspace):
        assign(tree, draft)


@kernel
def mutate_subtrees(tree: Tree, rate: float, workspace: VariationWorkspace, rng: Rng) -> None:
    """Regrow the subtree under each node with probability `rate`."""
    position = ROOT + failures_before_success(rng, rate)
    while position < end(tree):
        regrow(tree, position, workspace, rng)
        position = genome.subtree_end(tree, position) + failures_before_success(rng, rate)
