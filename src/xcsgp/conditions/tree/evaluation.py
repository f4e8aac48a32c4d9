"""Exact evaluation of a tree on 64 inputs at once, into one word of a bitset."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.bits import NONE, Words, words_for
from xcsgp.conditions.tree import genome
from xcsgp.conditions.tree.genome import ROOT, Tree, end
from xcsgp.jit import kernel

Lanes = NDArray[np.int64]

# Half the range of int64, which leaves room for the rounding of the bounds themselves.
LARGEST = 2.0**62


class Stack(NamedTuple):
    """Working space, indexed by depth."""

    numerators: Lanes  # [depth, lane]
    denominators: Lanes  # [depth, lane], positive; used only by trees that divide
    truths: Words
    bounds: NDArray[np.float64]  # [depth, 2]: on the magnitudes of numerator and denominator


def new_stack(max_nodes: int) -> Stack:
    depth = max_nodes // 2 + 2
    numerators, denominators = np.zeros((2, depth, 64), np.int64)
    return Stack(numerators, denominators, np.zeros(depth, np.uint64), np.zeros((depth, 2)))


def as_lanes(inputs: NDArray[np.int64]) -> Lanes:
    """Arrange a table as [word, input, lane]. Rows from its start pad the last word."""
    padded = np.resize(inputs, (words_for(len(inputs)), 64, inputs.shape[1]))
    return np.ascontiguousarray(padded.transpose(0, 2, 1))


@kernel
def cannot_overflow(
    tree: Tree, magnitudes: NDArray[np.float64], bounds: NDArray[np.float64]
) -> bool:
    """Tell whether every step of `evaluate` fits in 64 bits, for inputs of these magnitudes."""
    top = 0
    for position in range(end(tree) - 1, ROOT - 1, -1):
        symbol, value = tree[position].symbol, tree[position].value
        if symbol <= genome.CONSTANT:
            bounds[top, 0] = max(magnitudes[value] if symbol == genome.INPUT else abs(value), 1.0)
            bounds[top, 1] = 1.0
            top += 1
        elif symbol < genome.AND:
            a, b, c, d = (
                bounds[top - 1, 0],
                bounds[top - 1, 1],
                bounds[top - 2, 0],
                bounds[top - 2, 1],
            )
            if symbol == genome.MULTIPLY:
                above, under = a * c, b * d
            elif symbol == genome.DIVIDE:
                above, under = a * d, b * c
            else:
                above, under = a * d + c * b, b * d
            if max(above, under) > LARGEST:
                return False
            bounds[top - 2, 0], bounds[top - 2, 1] = above, under
            top -= 2 if genome.is_comparison(symbol) else 1
    return True


@kernel
def evaluate(tree: Tree, start: int, stop: int, lanes: Lanes, stack: Stack) -> np.uint64:
    """Run the nodes of a subtree on `lanes[input, lane]`.

    A condition's truths are returned. A number's values are left at the bottom of the stack.
    """
    values, truths = stack.numerators, stack.truths
    divides = False
    for position in range(start, stop):
        divides |= tree[position].symbol == genome.DIVIDE
    top = truth = 0
    for position in range(stop - 1, start - 1, -1):
        symbol, value = tree[position].symbol, tree[position].value
        if symbol <= genome.CONSTANT:
            _push(values[top], symbol, value, lanes)
            if divides:
                _push(stack.denominators[top], genome.CONSTANT, 1, lanes)
            top += 1
        elif symbol < genome.AND:
            if divides:
                symbol = _clear_denominators(symbol, values, stack.denominators, top)
            if genome.is_comparison(symbol):
                truths[truth] = _compare(symbol, values[top - 1], values[top - 2])
                top, truth = top - 2, truth + 1
            else:
                _calculate(symbol, values[top - 1], values[top - 2])
                top -= 1
        elif symbol == genome.FLAG:
            _push(values[top], genome.CONSTANT, 0, lanes)
            truths[truth] = _compare(genome.UNEQUAL, lanes[value], values[top])
            truth += 1
        elif symbol == genome.NOT:
            truths[truth - 1] = ~truths[truth - 1]
        else:
            truth -= 1
            a, b = truths[truth], truths[truth - 1]
            truths[truth - 1] = a & b if symbol == genome.AND else a | b
    return truths[0]


@kernel
def _push(result: Lanes, symbol: int, value: int, lanes: Lanes) -> None:
    if symbol == genome.INPUT:
        column = lanes[value]
        for lane in range(64):
            result[lane] = column[lane]
    else:
        for lane in range(64):
            result[lane] = value


@kernel
def _calculate(symbol: int, left: Lanes, right: Lanes) -> None:
    """Leave the result in `right`. A loop per operator lets each become vector instructions."""
    if symbol == genome.ADD:
        for lane in range(len(left)):
            right[lane] = left[lane] + right[lane]
    elif symbol == genome.SUBTRACT:
        for lane in range(len(left)):
            right[lane] = left[lane] - right[lane]
    else:
        for lane in range(len(left)):
            right[lane] = left[lane] * right[lane]


@kernel
def _compare(symbol: int, left: Lanes, right: Lanes) -> np.uint64:
    word = NONE
    if symbol >= genome.EQUAL:
        for lane in range(64):
            word |= np.uint64(left[lane] == right[lane]) << np.uint64(lane)
        return word if symbol == genome.EQUAL else ~word
    if symbol == genome.GREATER or symbol == genome.AT_MOST:
        left, right = right, left
    for lane in range(64):
        word |= np.uint64(left[lane] < right[lane]) << np.uint64(lane)
    return word if symbol == genome.LESS or symbol == genome.GREATER else ~word


@kernel
def _clear_denominators(symbol: int, above: Lanes, under: Lanes, top: int) -> int:
    """Find the denominator of a/b op c/d; return the operator that finishes the numerator."""
    left, right = top - 1, top - 2
    for lane in range(64):
        a, b, c, d = above[left, lane], under[left, lane], above[right, lane], under[right, lane]
        if symbol == genome.DIVIDE:
            a, b, c, d = (a, b, d, c) if c > 0 else (a, b, -d, -c)
            if d == 0:
                a = b = c = d = 1
        elif symbol != genome.MULTIPLY:
            a, c = a * d, c * b
        above[left, lane], above[right, lane], under[right, lane] = a, c, b * d
    return genome.MULTIPLY if symbol == genome.DIVIDE else symbol
