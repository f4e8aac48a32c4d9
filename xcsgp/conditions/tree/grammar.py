"""Random trees."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.rng import Rng, chance, pick
from xcsgp.conditions.tree import genome
from xcsgp.conditions.tree.genome import Tree, append
from xcsgp.jit import kernel
from xcsgp.language.vocabulary import Vocabulary
from xcsgp.settings import Settings

P_INPUT = 0.6  # that a leaf is an input
P_OPERATOR = 0.4  # that a number with room to branch does so
P_JUNCTION = 0.4  # that a condition with room to branch does so
P_NOT = 0.1
LARGEST_DIGIT = 9
NEW_TREE_NODES = 15  # the most that covering or mutation grows at once


class Grammar(NamedTuple):
    magnitudes: NDArray[np.float64]  # [input]: the largest absolute value
    constants: NDArray[np.int64]  # [range, 2]: a constant comes from one of these ranges
    operators: NDArray[np.int64]  # the symbols that trees may use, with + - * first
    functions: int  # where in `operators` those after + - * / begin
    rungs: NDArray[np.int64]  # of each input after the numbers: 0 for a flag, or a ladder's


def new_grammar(settings: Settings, vocabulary: Vocabulary) -> Grammar:
    ranges = [(low, high) for _, low, high in vocabulary.numbers.inputs]
    digits = (0, min(LARGEST_DIGIT, max(high - low for low, high in ranges or [(0, 0)])))
    return Grammar(
        magnitudes=np.array([max(-low, high) for low, high in ranges], np.float64),
        constants=np.array(
            settings.constant_ranges or ranges + [digits] * max(len(ranges), 1), np.int64
        ),
        operators=np.array([genome.SPELLINGS.index(sign) for sign in settings.operators]),
        functions=sum(sign in "+-*/" for sign in settings.operators),
        rungs=np.array(
            [0] * len(vocabulary.flags) + [x.rungs for x in vocabulary.ladders], np.int64
        ),
    )


@kernel
def share_of_numbers(grammar: Grammar) -> float:
    """Return the chance that a new atom compares numbers. A few flags make up one column."""
    return len(grammar.magnitudes) / (len(grammar.magnitudes) + len(grammar.rungs) / 3)


@kernel
def random_constant(grammar: Grammar, rng: Rng) -> int:
    ends = grammar.constants[pick(rng, len(grammar.constants))]
    return min(ends[0] + pick(rng, ends[1] - ends[0] + 1), ends[1])


@kernel
def random_operator(grammar: Grammar, rng: Rng) -> int:
    return grammar.operators[pick(rng, len(grammar.operators))]


@kernel
def append_leaf(tree: Tree, grammar: Grammar, rng: Rng, p_input: float) -> None:
    if len(grammar.magnitudes) and chance(rng, p_input):
        append(tree, genome.INPUT, pick(rng, len(grammar.magnitudes)))
    else:
        append(tree, genome.CONSTANT, random_constant(grammar, rng))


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
    """Append a random condition of at most `nodes` nodes, which is 3 or more."""
    spare, wanted = nodes - 3, 1
    while wanted:
        if spare >= 4 and chance(rng, P_JUNCTION):
            append(tree, genome.AND + pick(rng, 2), 0)
            spare, wanted = spare - 4, wanted + 1
        elif spare >= 1 and chance(rng, P_NOT):
            append(tree, genome.NOT, 0)
            spare -= 1
        elif len(grammar.rungs) and not chance(rng, share_of_numbers(grammar)):
            flag = pick(rng, len(grammar.rungs))
            rung = 1 + pick(rng, grammar.rungs[flag]) if grammar.rungs[flag] else 0
            append(tree, genome.FLAG, genome.flag_value(len(grammar.magnitudes) + flag, rung))
            wanted -= 1
        else:
            append(tree, genome.LESS + pick(rng, 6), 0)
            for _ in range(2):
                start = genome.end(tree)
                append_number(tree, 1 + spare, grammar, rng)
                spare -= genome.end(tree) - start - 1
            wanted -= 1
