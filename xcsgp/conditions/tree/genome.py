"""Trees as rows of nodes in prefix order, and the edits that every operator is made of.

A tree is one row of a two-dimensional array. Its node 0 is a header whose value is the position
after the last node, and its root is node 1.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from xcsgp.jit import kernel
from xcsgp.language.operators import OPERATORS, Operator, Units

# Numbers come first and conditions after them, so that a symbol's type is a comparison away.
SPELLINGS = ("", "", *OPERATORS, "<", "<=", ">", ">=", "=", "!=", "AND", "OR", "NOT", "")
INPUT, CONSTANT = 0, 1
ADD, SUBTRACT, MULTIPLY, DIVIDE = map(SPELLINGS.index, "+-*/")
LESS, AT_MOST, GREATER, AT_LEAST, EQUAL, UNEQUAL, AND, OR, NOT = range(
    2 + len(OPERATORS), len(SPELLINGS) - 1
)
BIT = NOT + 1  # a test of a yes/no input. Its value is twice the input, plus the bit that it wants.


def symbols_where(test: Callable[[Operator], bool]) -> int:
    """Return a set of operators, with a bit per symbol, which a kernel can take as a constant."""
    return sum(1 << SPELLINGS.index(sign) for sign, each in OPERATORS.items() if test(each))


_UNARY = 1 << NOT | symbols_where(lambda operator: operator.arity == 1)
_MULTIPLYING = symbols_where(lambda operator: operator.units is Units.PRODUCT)
ROOT = 1
# A leaf has the decimal places that its number is counted in; see language/domain.py.
_FIELDS = [("symbol", np.int32), ("places", np.int32), ("value", np.int64)]
NODE = np.dtype((np.record, np.dtype(_FIELDS, align=True)))

Tree = NDArray[np.void]


@kernel
def arity(symbol: int) -> int:
    return 0 if symbol <= CONSTANT or symbol >= BIT else 2 - (_UNARY >> symbol & 1)


@kernel
def multiplies_units(symbol: int) -> bool:
    return bool(_MULTIPLYING >> symbol & 1)


@kernel
def align(symbol: int, places: NDArray[np.int64], left: int, right: int) -> tuple[int, int]:
    """Return the places that each operand lacks, and leave the result's in `places[right]`."""
    a, b = places[left], places[right]
    if multiplies_units(symbol):
        places[right] = a + b
        return 0, 0
    places[right] = 0 if symbol == DIVIDE else max(a, b)
    return max(b - a, 0), max(a - b, 0)


@kernel
def is_condition(symbol: int) -> bool:
    return symbol >= LESS


@kernel
def is_comparison(symbol: int) -> bool:
    return LESS <= symbol <= UNEQUAL


@kernel
def opposite(comparison: int) -> int:
    return (LESS + AT_LEAST if comparison < EQUAL else EQUAL + UNEQUAL) - comparison


@kernel
def end(tree: Tree) -> int:
    return tree[0].value


@kernel
def size(tree: Tree) -> int:
    return end(tree) - ROOT


@kernel
def complexity(tree: Tree) -> int:
    """Count nodes by what it takes to say them: 2 for a constant, and 0 for NOT.

    A decimal costs one more from three digits, and another from five.
    """
    count = size(tree)
    for position in range(ROOT, end(tree)):
        symbol = tree[position].symbol
        count += int(symbol == CONSTANT) - int(symbol == NOT)
        if symbol == CONSTANT and tree[position].places > 0:
            count += (abs(tree[position].value) >= 100) + (abs(tree[position].value) >= 10_000)
    return count


@kernel
def room(tree: Tree) -> int:
    """Return how many more nodes the size limit allows."""
    return len(tree) - end(tree)


@kernel
def subtree_end(tree: Tree, start: int) -> int:
    """Return the position after the subtree that starts at `start`."""
    open_branches = 1
    while open_branches:
        open_branches += arity(tree[start].symbol) - 1
        start += 1
    return start


@kernel
def clear(tree: Tree) -> None:
    tree[0].value = ROOT


@kernel
def append(tree: Tree, symbol: int, value: int) -> None:
    node = tree[end(tree)]
    node.symbol, node.places, node.value = symbol, 0, value
    tree[0].value += 1


@kernel
def append_constant(tree: Tree, count: int, places: int) -> None:
    """Append a number, without the final zeros that would use up a product's 64 bits."""
    while places > 0 and count % 10 == 0:
        count, places = count // 10, places - 1
    append(tree, CONSTANT, count)
    tree[end(tree) - 1].places = places if count else 0


@kernel
def extend(tree: Tree, source: Tree, start: int, stop: int) -> None:
    """Append nodes of another tree."""
    for position in range(start, stop):
        tree[end(tree)] = source[position]
        tree[0].value += 1


@kernel
def assign(tree: Tree, source: Tree) -> None:
    for position in range(end(source)):
        tree[position] = source[position]


@kernel
def graft(result: Tree, host: Tree, at: int, donor: Tree, start: int) -> bool:
    """Write the host with its subtree at `at` replaced by the donor's, if the size limit allows."""
    cut, stop = subtree_end(host, at), subtree_end(donor, start)
    if (stop - start) - (cut - at) > room(host):
        return False
    assign(result, host)
    result[0].value = at
    extend(result, donor, start, stop)
    extend(result, host, cut, end(host))
    return True


@kernel
def identical(first: Tree, second: Tree) -> bool:
    for position in range(end(first)):  # the headers differ if the sizes do
        a, b = first[position], second[position]
        if a.symbol != b.symbol or a.value != b.value or a.places != b.places:
            return False
    return True
