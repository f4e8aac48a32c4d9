"""Evaluate a tree on 64 rows of a table: in floats, with NaN for a missing cell.

A tree must match just the rows that its text does, and text means exact arithmetic. So wherever
rounding could have decided a comparison a doubt is raised, and such a tree is never kept.
"""

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.bits import NONE, Words, as_float
from xcsgp.conditions.tree import genome
from xcsgp.conditions.tree.arithmetic import calculate, carry_sizes
from xcsgp.conditions.tree.genome import Tree
from xcsgp.conditions.tree.lanes import Floats, Lanes, TableStack, scale
from xcsgp.conditions.tree.rounding import near_zero, not_whole, too_large
from xcsgp.jit import kernel


@kernel
def evaluate_on_table(
    tree: Tree,
    start: int,
    stop: int,
    lanes: Lanes,
    truths: Words,
    places: NDArray[np.int64],
    stack: TableStack,
) -> np.uint64:
    """Return where a condition is true, and leave where it is false in `falsities[0]`.

    With a missing cell it may be neither. A number's values are left at the bottom of the stack.
    """
    values, falsities = stack.values, stack.falsities
    careful = genome.is_condition(tree[start].symbol)
    top = truth = 0
    missing = inexact = doubts = NONE  # in the comparison under way
    for position in range(stop - 1, start - 1, -1):
        symbol, value = tree[position].symbol, tree[position].value
        if genome.CONSTANT < symbol < genome.AND and genome.arity(symbol) == 2:
            i, j = genome.align(symbol, places, top - 1, top - 2)
            if i or j:
                scale(values[top - 1 if i else top - 2], 10.0 ** (i + j))
                scale(stack.sizes[top - 1 if i else top - 2], 10.0 ** (i + j))
        if symbol <= genome.CONSTANT:
            _push(values[top], symbol, value, lanes)
            places[top] = tree[position].places
            if careful:
                _take_sizes(values[top], stack.sizes[top])
                if symbol == genome.INPUT:
                    fractions = not_whole(values[top])
                    if fractions:
                        missing, inexact = missing | _missing(values[top]), inexact | fractions
            top += 1
        elif symbol < genome.LESS:
            left = top - 1
            top -= genome.arity(symbol) - 1
            result, sizes = values[top - 1], stack.sizes[top - 1]
            if careful:
                if symbol > genome.MULTIPLY:  # these may shrink a size that rounding has spoilt
                    inexact |= too_large(stack.sizes[left]) | too_large(sizes)
                doubts |= (
                    carry_sizes(symbol, values[left], result, stack.sizes[left], sizes) & inexact
                )
            calculate(symbol, values[left], result)
            if symbol == genome.DIVIDE:
                inexact |= not_whole(result)
        elif symbol < genome.AND:
            top -= 2
            difference, sizes = values[top], stack.sizes[top]
            for lane in range(64):
                difference[lane] = values[top + 1, lane] - difference[lane]
                sizes[lane] += stack.sizes[top + 1, lane]
            near = near_zero(difference, sizes)
            if near:  # whole numbers tie exactly, unless large
                doubts |= near & (inexact | too_large(sizes))
            stack.doubts[0] |= doubts & ~missing
            holds = _has_sign(symbol, difference)
            truths[truth], falsities[truth] = holds & ~missing, ~holds & ~missing
            truth += 1
            missing = inexact = doubts = NONE
        elif symbol == genome.FLAG:
            column, least = lanes[genome.column_of(value)], max(genome.rung_of(value), 1)
            above, under = _split_at(column, float(least))
            truths[truth], falsities[truth] = above, under
            truth += 1
        elif symbol == genome.NOT:
            truths[truth - 1], falsities[truth - 1] = falsities[truth - 1], truths[truth - 1]
        else:
            truth -= 1
            both = truths if symbol == genome.AND else falsities
            either = falsities if symbol == genome.AND else truths
            both[truth - 1] &= both[truth]
            either[truth - 1] |= either[truth]
    return truths[0]


@kernel
def _push(result: Floats, symbol: int, value: int, lanes: Lanes) -> None:
    if symbol == genome.INPUT:
        column = lanes[value]
        for lane in range(64):
            result[lane] = as_float(column[lane])
    else:
        for lane in range(64):
            result[lane] = value


@kernel
def _take_sizes(values: Floats, sizes: Floats) -> None:
    for lane in range(64):
        sizes[lane] = abs(values[lane])


@kernel
def _missing(values: Floats) -> np.uint64:
    word = NONE
    for lane in range(64):
        word |= np.uint64(values[lane] != values[lane]) << np.uint64(lane)
    return word


@kernel
def _has_sign(symbol: int, difference: Floats) -> np.uint64:
    word = NONE
    if symbol >= genome.EQUAL:
        for lane in range(64):
            word |= np.uint64(difference[lane] == 0) << np.uint64(lane)
        return word if symbol == genome.EQUAL else ~word
    sign = -1.0 if symbol == genome.GREATER or symbol == genome.AT_MOST else 1.0
    for lane in range(64):
        word |= np.uint64(sign * difference[lane] < 0) << np.uint64(lane)
    return word if symbol == genome.LESS or symbol == genome.GREATER else ~word


@kernel
def _split_at(ranks: Lanes, least: float) -> tuple[np.uint64, np.uint64]:
    above = under = NONE
    for lane in range(64):
        above |= np.uint64(as_float(ranks[lane]) >= least) << np.uint64(lane)
        under |= np.uint64(as_float(ranks[lane]) < least) << np.uint64(lane)
    return above, under
