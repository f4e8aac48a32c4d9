"""Random trees."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.rng import Rng, chance, pick
from xcsgp.conditions.tree import genome
from xcsgp.conditions.tree.genome import Tree, append
from xcsgp.conditions.tree.lanes import Homes, new_homes
from xcsgp.jit import kernel
from xcsgp.jit.references import by_reference
from xcsgp.language import InputRange
from xcsgp.language.schema import Schema
from xcsgp.settings import Settings

P_INPUT = 0.6  # that a leaf is an input
P_OPERATOR = 0.4  # that a number with room to branch does so
P_JUNCTION = 0.4  # that a condition with room to branch does so
P_NOT = 0.1
LARGEST_DIGIT = 9
MOST_DECIMAL_STEPS = 200  # in a range of decimal constants, so that a new one is short
NEW_TREE_NODES = 15  # the most that covering or mutation grows at once


@by_reference
class Grammar(NamedTuple):
    magnitudes: NDArray[np.float64]  # [input]: the largest absolute value
    places: NDArray[np.int64]  # [input]: the decimal places that it is counted in
    constants: NDArray[np.int64]  # [range, 3]: low, high and places of the ranges to draw from
    finest: int  # the most places of any input
    operators: NDArray[np.int64]  # the symbols that trees may use, with + - * first
    functions: int  # where in `operators` those after + - * / begin
    numbers: NDArray[np.int64]  # the inputs that random arithmetic may use
    bits: NDArray[np.int64]  # the others, which are yes/no
    homes: Homes


def new_grammar(settings: Settings, schema: Schema) -> Grammar:
    """An input in 0..1 is yes/no, unless the trees are classic and no input has words."""
    inputs = list(schema.tree_inputs.inputs)
    has_bits = settings.kind == "semantic" or bool(schema.word_tests)
    is_bit = np.array([has_bits and each.is_bit for each in inputs], np.bool_)
    widest = max(
        (LARGEST_DIGIT if each.places else each.high - each.low for each in inputs), default=0
    )
    digits = InputRange("digits", 0, min(LARGEST_DIGIT, widest))
    ranges = settings.constant_ranges or inputs + [digits] * max(len(inputs), 1)
    return Grammar(
        magnitudes=np.array([max(each.magnitude, 1) for each in inputs], np.float64),
        places=np.array([each.places for each in inputs], np.int64),
        constants=np.array(list(map(_coarse, ranges)), np.int64),
        finest=max((each.places for each in inputs + ranges), default=0),
        operators=np.array([genome.SPELLINGS.index(sign) for sign in settings.arithmetic]),
        functions=sum(sign in "+-*/" for sign in settings.arithmetic),
        numbers=np.flatnonzero(~is_bit),
        bits=np.flatnonzero(is_bit),
        homes=new_homes(is_bit),
    )


def _coarse(constants: InputRange) -> tuple[int, int, int]:
    _, low, high, places = constants
    while constants.places and high - low > MOST_DECIMAL_STEPS:
        low, high, places = -(-low // 10), high // 10, places - 1
    return low, high, places


@kernel
def share_of_numbers(grammar: Grammar) -> float:
    """Return the chance that a new atom compares numbers. Three yes/no inputs count as one."""
    return len(grammar.numbers) / (len(grammar.numbers) + len(grammar.bits) / 3)


@kernel
def has_only_bits(grammar: Grammar) -> bool:
    return len(grammar.bits) > 0 and len(grammar.numbers) == 0


@kernel
def append_random_constant(tree: Tree, grammar: Grammar, rng: Rng) -> None:
    ends = grammar.constants[pick(rng, len(grammar.constants))]
    genome.append_constant(tree, min(ends[0] + pick(rng, ends[1] - ends[0] + 1), ends[1]), ends[2])


@kernel
def append_input(tree: Tree, number: int, grammar: Grammar) -> None:
    append(tree, genome.INPUT, number)
    tree[genome.end(tree) - 1].places = grammar.places[number]


@kernel
def random_input(grammar: Grammar, rng: Rng) -> int:
    return grammar.numbers[pick(rng, len(grammar.numbers))]


@kernel
def random_operator(grammar: Grammar, rng: Rng) -> int:
    return grammar.operators[pick(rng, len(grammar.operators))]


@kernel
def append_leaf(tree: Tree, grammar: Grammar, rng: Rng, p_input: float) -> None:
    if len(grammar.numbers) and chance(rng, p_input):
        append_input(tree, random_input(grammar, rng), grammar)
    else:
        append_random_constant(tree, grammar, rng)


@kernel
def append_number(tree: Tree, nodes: int, grammar: Grammar, rng: Rng) -> None:
    """Append a random arithmetic expression of at most `nodes` nodes."""
    spare, wanted = nodes - 1, 1
    while wanted:
        if spare >= 2 and chance(rng, P_OPERATOR):
            symbol = random_operator(grammar, rng)
            append(tree, symbol, 0)
            spare, wanted = spare - genome.arity(symbol), wanted + genome.arity(symbol) - 1
        else:
            append_leaf(tree, grammar, rng, P_INPUT)
            wanted -= 1


@kernel
def append_condition(tree: Tree, nodes: int, grammar: Grammar, rng: Rng) -> None:
    """Append a random condition of at most `nodes` nodes, which is 3 or more.

    Where every input is yes/no, it is a conjunction.
    """
    spare, wanted = nodes - 3, 1
    while wanted:
        if spare >= 4 and chance(rng, P_JUNCTION):
            append(tree, genome.AND if has_only_bits(grammar) else genome.AND + pick(rng, 2), 0)
            spare, wanted = spare - 4, wanted + 1
        elif spare >= 1 and not has_only_bits(grammar) and chance(rng, P_NOT):
            append(tree, genome.NOT, 0)
            spare -= 1
        elif len(grammar.bits) and not chance(rng, share_of_numbers(grammar)):
            append(tree, genome.BIT, 2 * grammar.bits[pick(rng, len(grammar.bits))] + pick(rng, 2))
            wanted -= 1
        else:
            append(tree, genome.LESS + pick(rng, 6), 0)
            for _ in range(2):
                start = genome.end(tree)
                append_number(tree, 1 + spare, grammar, rng)
                spare -= genome.end(tree) - start - 1
            wanted -= 1
