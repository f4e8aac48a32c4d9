"""Reuse: the frequent blocks and parts of accurate classifiers, in covering and in offspring.

This is the constructive use that the last paragraph of Lanzi et al. (2007) proposes.

Blocks and parts are counted by numerosity, and a part and its negation count as one. They are used
in these places:

- growing rules: Half start from parts drawn by their frequency, and 40% from all the parts of one
  block.
- formulas: The 32 most frequent blocks and parts are tried as new operands, and as starts for
  comparisons.
- covering: Half uses a block that matches, or else a conjunction of frequent parts.
- offspring: A tenth are narrowed by a frequent part.

While no rule of yes/no inputs is known, the learner looks for *gates*: inputs that change what many
others say about the reward. For each input it adds up its squared interactions with all the others,
and keeps up to 16 whose sums exceed chance by 3.5 standard deviations. They count as one block.
Each interaction may be far too faint to see alone.

On a multiplexer, the gates and the first accurate rule hold every address bit. Those are then the
most frequent parts, so each later rule starts with them, and needs only its data bit. Lineage calls
such a birth `reuse`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.rng import Rng, chance, pick
from xcsgp.conditions.tree import genome
from xcsgp.conditions.tree.genome import ROOT, Tree, append, assign, end, extend, size
from xcsgp.conditions.tree.lanes import Lanes, Stack
from xcsgp.conditions.tree.variation import tree_matches
from xcsgp.jit import kernel
from xcsgp.jit.references import by_reference

POOL = 32  # blocks, and as many parts
BLOCK_TRIES = 8


@by_reference
class BlockPool(NamedTuple):
    """The most frequent blocks and parts, as kernels read them. tally.py fills it."""

    trees: Tree  # [place, node]: the blocks, and then the parts
    shares: NDArray[np.float64]  # [part]: the share of the blocks that have it
    counts: NDArray[np.int64]  # the number of blocks, and that of parts


def new_pool(max_nodes: int) -> BlockPool:
    trees = np.zeros((2 * POOL, ROOT + max_nodes), genome.NODE)
    return BlockPool(trees, np.zeros(POOL), np.zeros(2, np.int64))


@kernel
def has_blocks(blocks: BlockPool) -> bool:
    return blocks.counts[1] > 0


@kernel
def pick_part(blocks: BlockPool, rng: Rng) -> int:
    return blocks.counts[0] + pick(rng, blocks.counts[1])


@kernel
def join_block(result: Tree, tree: Tree, blocks: BlockPool, rng: Rng) -> bool:
    """Write `tree AND piece` or `tree OR piece`, with a block or a part, perhaps negated."""
    piece = blocks.trees[
        pick(rng, blocks.counts[0]) if chance(rng, 0.3) else pick_part(blocks, rng)
    ]
    return join(result, tree, genome.AND + pick(rng, 2), piece, chance(rng, 0.5))


@kernel
def join(result: Tree, tree: Tree, junction: int, piece: Tree, negated: bool) -> bool:
    if 1 + negated + size(piece) > genome.room(tree):
        return False
    genome.clear(result)
    append(result, junction, 0)
    extend(result, tree, ROOT, end(tree))
    _append_piece(result, piece, negated)
    return True


@kernel
def build_to_match(
    tree: Tree, draft: Tree, blocks: BlockPool, lanes: Lanes, situation: int, stack: Stack, rng: Rng
) -> bool:
    """Write a block that matches, or else frequent parts, each the way round that holds there."""
    for _ in range(BLOCK_TRIES):
        assign(tree, blocks.trees[pick(rng, blocks.counts[0])])
        if tree_matches(tree, lanes, situation, stack):
            return True
    genome.clear(tree)
    for number in range(blocks.counts[1]):
        part = blocks.trees[blocks.counts[0] + number]
        if chance(rng, blocks.shares[number]) and size(part) < genome.room(tree):
            negated = not tree_matches(part, lanes, situation, stack)
            if size(tree) == 0:
                _append_piece(tree, part, negated)
            elif join(draft, tree, genome.AND, part, negated):
                assign(tree, draft)
    return size(tree) > 0


@kernel
def _append_piece(tree: Tree, piece: Tree, negated: bool) -> None:
    if piece[ROOT].symbol == genome.BIT:
        append(tree, genome.BIT, piece[ROOT].value ^ negated)
        return
    if negated:
        append(tree, genome.NOT, 0)
    extend(tree, piece, ROOT, end(piece))
