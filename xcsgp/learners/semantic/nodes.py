"""Trees as tuples, which Python can take apart, join, compare and use as keys."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from xcsgp.conditions.tree import genome
from xcsgp.conditions.tree.genome import AND, BIT, CONSTANT, NODE, NOT, OR, ROOT, Tree
from xcsgp.jit import entry_point
from xcsgp.language.syntax import OPPOSITE

Nodes = tuple[tuple[int, int, int], ...]
"""Each node's symbol, places and value, in prefix order. None is NOT: a negation has the opposite
junctions and comparisons instead."""

TRUE: Nodes = ((genome.EQUAL, 0, 0), (CONSTANT, 0, 0), (CONSTANT, 0, 0))

_BRANCHES = [genome.arity(symbol) - 1 for symbol in range(len(genome.SPELLINGS))]
_OPPOSITES = {AND: OR, OR: AND} | {
    genome.SPELLINGS.index(one): genome.SPELLINGS.index(other) for one, other in OPPOSITE.items()
}
_complexity = entry_point(genome.complexity)
_remembered = lru_cache(maxsize=2**14)


def as_nodes(tree: Tree) -> Nodes:
    return _without_not(tuple(tree[ROOT : tree["value"][0]].tolist()), False)


def as_tree(nodes: Nodes, max_nodes: int) -> Tree:
    tree = np.zeros(ROOT + max_nodes, NODE)
    tree[: ROOT + len(nodes)] = [(0, 0, ROOT + len(nodes)), *nodes]
    return tree


@_remembered
def as_bytes(nodes: Nodes) -> bytes:
    return np.array(list(nodes), NODE).tobytes()


@_remembered
def complexity(nodes: Nodes) -> float:
    """Count nodes as the search does. Fewer products and smaller numbers break a tie."""
    digits = sum(abs(value).bit_length() for symbol, _, value in nodes if symbol == CONSTANT)
    products = sum(symbol == genome.MULTIPLY for symbol, _, _ in nodes)
    return _complexity(as_tree(nodes, len(nodes))) + products / 4 + digits / 100


@_remembered
def negation(nodes: Nodes) -> Nodes:
    return _without_not(nodes, True)


def number(count: int, places: int) -> Nodes:
    places *= count != 0
    while places and count % 10 == 0:
        count, places = count // 10, places - 1
    return ((CONSTANT, places, count),)


def is_of_bits(nodes: Nodes) -> bool:
    return all(symbol in (AND, OR, BIT) for symbol, _, _ in nodes)


def joined(operator: int, operands: Sequence[Nodes]) -> Nodes:
    """Join trees with an operator. No trees at all make TRUE."""
    heads = ((operator, 0, 0),) * (len(operands) - 1)
    return heads + tuple(node for operand in operands for node in operand) or TRUE


@_remembered
def operands(nodes: Nodes, junction: int) -> tuple[Nodes, ...]:
    """Split a tree at its outermost ANDs or ORs."""
    return tuple(nodes[start:stop] for start, stop in _spans(nodes, (junction,)))


def part_spans(nodes: Nodes) -> list[tuple[int, int]]:
    """Return where each comparison or test starts and stops."""
    return _spans(nodes, (AND, OR))


@_remembered
def parts_of(nodes: Nodes) -> tuple[Nodes, ...]:
    """Return a tree's comparisons and tests. One and its negation are the same part."""
    found = (nodes[start:stop] for start, stop in part_spans(nodes))
    return tuple(dict.fromkeys(max(part, negation(part)) for part in found if part != TRUE))


def _spans(nodes: Nodes, junctions: tuple[int, ...]) -> list[tuple[int, int]]:
    spans, at = [], 0
    while at < len(nodes):
        if nodes[at][0] in junctions:
            at += 1
        else:
            spans.append((at, at := _subtree_end(nodes, at)))
    return spans


def _subtree_end(nodes: Nodes, at: int) -> int:
    open_branches = 1
    while open_branches:
        open_branches, at = open_branches + _BRANCHES[nodes[at][0]], at + 1
    return at


def _without_not(nodes: Nodes, negated: bool) -> Nodes:
    result, pending = [], [negated]  # whether each condition that is still to come is negated
    for node in nodes:
        symbol = node[0]
        if not genome.is_condition(symbol):
            result.append(node)
            continue
        negated = pending.pop()
        if symbol == NOT:
            pending.append(not negated)
            continue
        pending += [negated] * 2 * (symbol in (AND, OR))
        if not negated:
            result.append(node)
        else:
            result.append((BIT, 0, node[2] ^ 1) if symbol == BIT else (_OPPOSITES[symbol], 0, 0))
    return tuple(result)
