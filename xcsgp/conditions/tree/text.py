"""Turn rows of nodes into syntax trees and text."""

import re
from typing import Any

from xcsgp.conditions.tree import genome
from xcsgp.language.domain import from_count
from xcsgp.language.operators import BINDING, OPERATORS
from xcsgp.language.spelling import Form, function, infix, number_text
from xcsgp.language.syntax import (
    ATOM,
    COMPARISON,
    Arithmetic,
    Comparison,
    Condition,
    Input,
    Junction,
    Not,
    Number,
)
from xcsgp.language.vocabulary import Vocabulary


def _form(word: str) -> Form:
    if word in OPERATORS:
        return OPERATORS[word].form
    if word == "NOT":
        return function(word, 1)
    form = infix(f" {word} ", BINDING[word])
    return form._replace(needs=(form.binding + 1,) * 2) if form.binding < COMPARISON else form


_FORMS: dict[int, tuple[Any, ...]] = {
    symbol: (*re.split("{[01]}", form.template), *form.needs, form.binding)
    for symbol, word in enumerate(genome.SPELLINGS)
    if word and (form := _form(word))
}


def to_condition(tree: genome.Tree, vocabulary: Vocabulary) -> Condition:
    stack: list[Any] = []
    push, pop = stack.append, stack.pop
    nodes = tree.tolist()
    for symbol, places, value in nodes[nodes[0][2] - 1 : 0 : -1]:
        if symbol == genome.INPUT:
            push(Input(vocabulary.names[value]))
        elif symbol == genome.CONSTANT:
            push(Number(from_count(value, places)))
        elif symbol < genome.LESS:
            push(
                Arithmetic(
                    genome.SPELLINGS[symbol], tuple(pop() for _ in range(genome.arity(symbol)))
                )
            )
        elif symbol < genome.AND:
            push(Comparison(genome.SPELLINGS[symbol], pop(), pop()))
        elif symbol < genome.NOT:
            push(Junction(genome.SPELLINGS[symbol], (pop(), pop())))
        elif symbol == genome.NOT:
            push(Not(pop()))
        else:
            assert symbol == genome.FLAG
            push(vocabulary.test(genome.column_of(value), genome.rung_of(value)))
    return pop()


def print_tree(numbers: list[int], names: list[str]) -> str:
    """Print a tree that is not a table's, from two integers per node, as `to_text` would.

    It saves going by way of a syntax tree, which would be most of a classic run's time.
    """
    texts: list[str] = []
    bindings: list[int] = []
    for position in range(2 * numbers[1] - 2, 0, -2):
        symbol = numbers[position]
        if 0 <= symbol <= genome.CONSTANT:
            value = numbers[position + 1]
            texts.append(str(value) if symbol else names[value])
            bindings.append(ATOM)
        elif (form := _FORMS.get(symbol)) is None:  # a leaf, with its places in the upper half
            places, value = symbol >> 32, numbers[position + 1]
            texts.append(number_text(from_count(value, places)) if symbol & 1 else names[value])
            bindings.append(ATOM)
        elif len(form) == 4:
            before, after, _, bindings[-1] = form
            texts[-1] = f"{before}{texts[-1]}{after}"
        else:
            before, between, after, left_needs, right_needs, binding = form
            left = texts.pop() if bindings.pop() >= left_needs else f"({texts.pop()})"
            right = texts[-1] if bindings[-1] >= right_needs else f"({texts[-1]})"
            texts[-1], bindings[-1] = f"{before}{left}{between}{right}{after}", binding
    return texts[0]
