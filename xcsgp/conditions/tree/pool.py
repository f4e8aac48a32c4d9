"""Find the most frequent comparisons of some trees, and keep them as the parts that guide."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.bits import ALL, NONE, ONE, Words, below, mix
from xcsgp.conditions.parts import Holdings, Parts, new_parts
from xcsgp.conditions.tree import genome
from xcsgp.conditions.tree.evaluation import evaluate
from xcsgp.conditions.tree.genome import ROOT, Tree, end
from xcsgp.conditions.tree.lanes import Lanes, Stack
from xcsgp.jit import entry_point, kernel
from xcsgp.jit.references import by_reference

PARTS = 64
SPELLINGS = 192  # the most that a count evaluates, beside those of the pool
MOST_TERMS = 24  # in a guided conjunction
TRIVIAL = 0  # the meaning of a comparison that holds on every row, or on none
OWNER, START, STOP, SPELLING = range(4)

Integers = NDArray[np.int64]


@by_reference
class Pool(NamedTuple):
    parts: Parts
    trees: Tree  # [part, node]: the shortest first; a spare place has no nodes
    terms: Tree  # [term, node]: working space for a conjunction
    matched: Words  # [term, word of rows]: working space


def new_pool(max_nodes: int, is_guided: bool) -> Pool:
    trees, terms = (
        np.zeros((count * is_guided, ROOT + max_nodes), genome.NODE)
        for count in (PARTS, MOST_TERMS)
    )
    trees["value"][:, 0] = ROOT
    return Pool(new_parts(PARTS, is_guided), trees, terms, np.zeros((len(terms), 0), np.uint64))


def refill(
    pool: Pool, trees: Tree, weights: NDArray[np.float64], lanes: Lanes, rows: int, stack: Stack
) -> Holdings:
    """Give the pool the parts with most weight. Those that match the same rows are one part."""
    # The present parts compete with no weight, so that one that stays can be known again.
    everyone = np.concatenate([pool.trees[:, : trees.shape[1]], trees], dtype=trees.dtype)
    weights = np.append(np.zeros(PARTS), weights)
    found = np.empty((everyone["value"][:, 0].sum(), 4), np.int64)
    found = found[: _list_comparisons(everyone, found)]
    _, first, spellings = np.unique(found[:, SPELLING], return_index=True, return_inverse=True)
    uses = np.bincount(spellings, weights[found[:, OWNER]])
    is_present = found[first, OWNER] < PARTS
    tried = np.lexsort((-uses, ~is_present))[: PARTS + SPELLINGS]
    lengths = found[first, STOP] - found[first, START]
    tried = tried[np.lexsort((-uses[tried], lengths[tried]))]  # a part takes its first spelling
    meanings = np.zeros(len(tried), np.int64)
    _tell_meanings(everyone, found[first[tried]], lanes, rows, stack, meanings)
    tried, meanings = tried[meanings != TRIVIAL], meanings[meanings != TRIVIAL]

    _, best, kinds = np.unique(meanings, return_index=True, return_inverse=True)
    chosen = np.argsort(-np.bincount(kinds, uses[tried]), kind="stable")[:PARTS]
    chosen = chosen[np.argsort(best[chosen])]
    place_of_kind, place_of_spelling = np.full(len(best), -1), np.full(len(first), -1)
    place_of_kind[chosen] = np.arange(len(chosen))
    place_of_spelling[tried] = place_of_kind[kinds]
    places = place_of_spelling[spellings]
    owners, places = np.divmod(np.unique((found[:, OWNER] * PARTS + places)[places >= 0]), PARTS)

    stayed, before = owners < PARTS, pool.parts.copy()
    pool.parts[:], pool.trees["value"][:, 0] = 0, ROOT
    pool.parts[places[stayed]] = before[owners[stayed]]
    for tree, (owner, start, stop, _) in zip(
        pool.trees, found[first[tried[best[chosen]]]].tolist(), strict=False
    ):
        tree["value"][0] = ROOT + stop - start
        tree[ROOT : ROOT + stop - start] = everyone[owner, start:stop]
    return Holdings(owners[~stayed] - PARTS, places[~stayed], weights[PARTS:], pool.parts)


@entry_point
def _list_comparisons(trees: Tree, found: Integers) -> int:
    """Write a row for each comparison or yes/no test, and count them."""
    count = 0
    for owner in range(len(trees)):
        tree, start = trees[owner], ROOT
        while start < end(tree):
            stop = start + 1
            if not genome.AND <= tree[start].symbol <= genome.NOT:
                stop, row = genome.subtree_end(tree, start), found[count]
                row[OWNER], row[START], row[STOP] = owner, start, stop
                row[SPELLING], count = spelling_of(tree, start, stop), count + 1
            start = stop
    return count


@kernel
def spelling_of(tree: Tree, start: int, stop: int) -> int:
    """Hash a subtree. A comparison and its opposite get the same hash."""
    symbol, value = tree[start].symbol, tree[start].value
    symbol = min(symbol, genome.opposite(symbol)) if genome.is_comparison(symbol) else symbol
    digest = mix(mix(NONE, np.uint64(symbol)), np.uint64(value >> 1))
    for position in range(start + 1, stop):
        node = tree[position]
        digest = mix(digest, np.uint64(64 * (node.places & 63) + node.symbol))
        digest = mix(digest, np.uint64(node.value & 2**63 - 1))
    return int(np.int64(digest >> ONE))


@entry_point
def _tell_meanings(
    trees: Tree, found: Integers, lanes: Lanes, rows: int, stack: Stack, meanings: Integers
) -> None:
    """Hash the rows on which each comparison differs from what it is on the first row."""
    for number in range(len(found)):
        row, digest, first = found[number], NONE, NONE
        for word in range(len(lanes)):
            truths = evaluate(trees[row[OWNER]], row[START], row[STOP], lanes[word], stack)
            if word == 0 and truths & ONE:
                first = ALL
            differing = (truths ^ first) & below(rows - 64 * word)
            if differing:
                digest = mix(mix(digest, np.uint64(word)), differing) | ONE
        meanings[number] = np.int64(digest >> ONE)
