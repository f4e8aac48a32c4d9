"""Turn rows of nodes into syntax trees and text."""

from typing import Any

from xcsgp.conditions.tree import genome
from xcsgp.language.syntax import (
    ATOM,
    BINDING,
    Arithmetic,
    Comparison,
    Condition,
    Junction,
    Not,
    Number,
)
from xcsgp.language.vocabulary import Vocabulary

_INFIXES = {
    symbol: (word if word in "*/" else f" {word} ", BINDING[word], BINDING[word] + word.isalpha())
    for symbol, word in enumerate(genome.SPELLINGS)
    if word in BINDING
}


def to_condition(tree: genome.Tree, vocabulary: Vocabulary) -> Condition:
    stack: list[Any] = []
    push, pop = stack.append, stack.pop
    nodes = tree.tolist()
    for symbol, value in nodes[nodes[0][1] - 1 : 0 : -1]:
        if symbol == genome.INPUT:
            push(vocabulary.unscaled(vocabulary.names[value]))
        elif symbol == genome.CONSTANT:
            push(Number(value))
        elif symbol < genome.LESS:
            push(Arithmetic(genome.SPELLINGS[symbol], pop(), pop()))
        elif symbol < genome.AND:
            push(Comparison(genome.SPELLINGS[symbol], pop(), pop()))
        elif symbol < genome.NOT:
            push(Junction(genome.SPELLINGS[symbol], (pop(), pop())))
        elif symbol == genome.NOT:
            push(Not(pop()))
        else:
            push(vocabulary.test(genome.column_of(value), genome.rung_of(value)))
    return pop()


def print_tree(numbers: list[int], names: list[str]) -> str:
    """Print a tree that is not a table's, from its symbols and values in turn, as `to_text` would.

    Going by way of a syntax tree takes five times as long, which was most of a run's time.
    """
    texts: list[str] = []
    bindings: list[int] = []
    for position in range(2 * numbers[1] - 2, 0, -2):
        symbol = numbers[position]
        if symbol <= genome.CONSTANT:
            value = numbers[position + 1]
            texts.append(str(value) if symbol else names[value])
            bindings.append(ATOM)
        elif symbol == genome.NOT:
            texts[-1], bindings[-1] = f"NOT({texts[-1]})", ATOM
        else:
            operator, binding, left_needs = _INFIXES[symbol]
            left, right = texts.pop(), texts[-1]
            left = left if bindings.pop() >= left_needs else f"({left})"
            texts[-1] = (
                f"{left}{operator}{right}"
                if bindings[-1] > binding
                else f"{left}{operator}({right})"
            )
            bindings[-1] = binding
    return texts[0]
