"""Guidance: a pool of building blocks, and their use in covering and mutation.

This is the constructive use that the last paragraph of Lanzi et al. (2007) proposes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.rng import Rng, chance, pick
from xcsgp.conditions.tree import genome
from xcsgp.conditions.tree.genome import ROOT, Tree, append, assign, end, extend
from xcsgp.conditions.tree.variation import random_node
from xcsgp.jit import entry_point, kernel

LEARNED_BLOCKS = 32


class Blocks(NamedTuple):
    trees: Tree  # [block, node]: those given at the start, then those learned
    counts: NDArray[np.int64]  # of the given, and of the learned


def new_blocks(given: list[Tree], max_nodes: int) -> Blocks:
    trees = np.zeros((len(given) + LEARNED_BLOCKS, ROOT + max_nodes), genome.NODE)
    for row, tree in enumerate(given):
        trees[row] = tree
    return Blocks(trees, np.array([len(given), 0], np.int64))


@entry_point
def learn_blocks(blocks: Blocks, population: Tree, slots: NDArray[np.int64], rng: Rng) -> None:
    """Take a block from each of some trees, by splitting at OR."""
    for number in range(len(slots)):
        tree, at = population[slots[number]], ROOT
        while tree[at].symbol == genome.OR:
            at = at + 1 if chance(rng, 0.5) else genome.subtree_end(tree, at + 1)
        block = blocks.trees[blocks.counts[0] + number]
        genome.clear(block)
        extend(block, tree, at, genome.subtree_end(tree, at))
    blocks.counts[1] = len(slots)


@kernel
def has_blocks(blocks: Blocks) -> bool:
    return blocks.counts[0] + blocks.counts[1] > 0


@kernel
def pick_block(blocks: Blocks, rng: Rng) -> int:
    given, learned = blocks.counts[0], blocks.counts[1]
    if learned == 0 or (given > 0 and chance(rng, 0.5)):
        return pick(rng, given)
    return given + pick(rng, learned)


@kernel
def join_block(result: Tree, tree: Tree, blocks: Blocks, rng: Rng) -> bool:
    """Write `tree AND part` or `tree OR part`, with a part of a block, perhaps negated."""
    block = blocks.trees[pick_block(blocks, rng)]
    start = ROOT if chance(rng, 0.5) else random_node(block, True, rng)
    stop, negated = genome.subtree_end(block, start), chance(rng, 0.5)
    if 1 + negated + stop - start > genome.room(tree):
        return False
    genome.clear(result)
    append(result, genome.AND + pick(rng, 2), 0)
    extend(result, tree, ROOT, end(tree))
    if negated:
        append(result, genome.NOT, 0)
    extend(result, block, start, stop)
    return True


@kernel
def copy_block(tree: Tree, blocks: Blocks, rng: Rng) -> None:
    assign(tree, blocks.trees[pick_block(blocks, rng)])
