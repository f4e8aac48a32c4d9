"""Evaluate a tree on 64 rows of a table: in floats, with NaN for a missing cell.

A tree must match just the rows that its text does, and text means exact arithmetic. So wherever
rounding could have decided a comparison a doubt is raised, and such a tree is never kept.
"""

import numpy as np

from xcsgp.conditions.bits import NONE, Words, as_float
from xcsgp.conditions.tree import genome
from xcsgp.conditions.tree.genome import Tree
from xcsgp.conditions.tree.lanes import Floats, Lanes, TableStack, calculate
from xcsgp.jit import kernel

# A difference is trusted if it is this share of its terms' size. That is more than the rounding
# of 199 nodes, and more than the SQL export takes for a tie.
TIE = 4e-14
SMALLEST, LARGEST = 1e-100, 1e120  # sizes that stay clear of underflow and overflow in any unit


@kernel
def evaluate_on_table(
    tree: Tree, start: int, stop: int, lanes: Lanes, truths: Words, stack: TableStack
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
        if symbol <= genome.CONSTANT:
            _push(values[top], symbol, value, lanes)
            if careful:
                _take_sizes(values[top], stack.sizes[top])
                if symbol == genome.INPUT:
                    fractions = _fractions(values[top])
                    if fractions:
                        missing, inexact = missing | _missing(values[top]), inexact | fractions
            top += 1
        elif symbol < genome.DIVIDE:
            top -= 1
            calculate(symbol, values[top], values[top - 1])
            if careful:
                _combine_sizes(symbol, stack.sizes[top], stack.sizes[top - 1])
        elif symbol == genome.DIVIDE:
            top -= 1
            if careful:
                inexact |= _large(stack.sizes[top]) | _large(stack.sizes[top - 1])
                doubts |= _near_zero(values[top - 1], stack.sizes[top - 1]) & inexact
            _divide(values[top], values[top - 1], stack.sizes[top], stack.sizes[top - 1])
            inexact |= _fractions(values[top - 1])
        elif symbol < genome.AND:
            top -= 2
            difference, sizes = values[top], stack.sizes[top]
            calculate(genome.SUBTRACT, values[top + 1], difference)
            _combine_sizes(genome.SUBTRACT, stack.sizes[top + 1], sizes)
            near = _near_zero(difference, sizes)
            if near:  # whole numbers tie exactly, unless large
                doubts |= near & (inexact | _large(sizes))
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
def _combine_sizes(symbol: int, left: Floats, right: Floats) -> None:
    if symbol == genome.MULTIPLY:
        for lane in range(len(left)):
            right[lane] = left[lane] * right[lane] + SMALLEST * (
                (left[lane] != 0) & (right[lane] != 0)
            )
    else:
        calculate(genome.ADD, left, right)


@kernel
def _divide(left: Floats, right: Floats, left_sizes: Floats, right_sizes: Floats) -> None:
    for lane in range(64):
        if right[lane] == 0:
            right[lane] = right_sizes[lane] = 1.0 if left[lane] == left[lane] else np.nan
        else:
            quotient = left[lane] / right[lane]
            size = (left_sizes[lane] + abs(quotient) * right_sizes[lane]) / abs(right[lane])
            right[lane], right_sizes[lane] = quotient, size + SMALLEST * (left_sizes[lane] != 0)


@kernel
def _fractions(values: Floats) -> np.uint64:
    """Find the lanes that are not whole, the missing ones among them."""
    word = NONE
    for lane in range(64):
        word |= np.uint64(np.floor(values[lane]) != values[lane]) << np.uint64(lane)
    return word


@kernel
def _missing(values: Floats) -> np.uint64:
    word = NONE
    for lane in range(64):
        word |= np.uint64(values[lane] != values[lane]) << np.uint64(lane)
    return word


@kernel
def _large(sizes: Floats) -> np.uint64:
    word = NONE
    for lane in range(64):
        word |= np.uint64(TIE * sizes[lane] < 1) << np.uint64(lane)
    return ~word


@kernel
def _near_zero(values: Floats, sizes: Floats) -> np.uint64:
    word = NONE
    for lane in range(64):
        value, size = values[lane], sizes[lane]
        clear = ((abs(value) > TIE * size) & (size < LARGEST)) | ((value == 0) & (size == 0))
        word |= np.uint64(clear) << np.uint64(lane)
    return ~word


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
