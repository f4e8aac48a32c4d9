"""Turn rows of nodes into syntax trees, and back."""

from functools import reduce
from typing import Any

import numpy as np

from xcsgp.conditions.tree import genome
from xcsgp.errors import ConditionError, did_you_mean
from xcsgp.language.syntax import (
    ATOM,
    BINDING,
    Arithmetic,
    Category,
    Comparison,
    Condition,
    Input,
    Junction,
    Minus,
    Node,
    Not,
    Number,
    Power,
)
from xcsgp.language.vocabulary import Vocabulary

Nodes = list[tuple[int, int]]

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
            push(Input(vocabulary.names[value]))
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
            push(vocabulary.flags[value - len(vocabulary.names)])
    return pop()


def print_tree(numbers: list[int], names: list[str]) -> str:
    """Print a tree without flags, from its symbols and values in turn, as `to_text` would.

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


def to_tree(condition: Condition, vocabulary: Vocabulary, max_nodes: int) -> genome.Tree | None:
    """Write a condition with the operators that trees have. Return None if it does not fit."""
    try:
        nodes = _nodes(condition, vocabulary, max_nodes)
    except OverflowError:
        return None
    tree = np.zeros(genome.ROOT + max_nodes, genome.NODE)
    tree[: genome.ROOT + len(nodes)] = [(0, genome.ROOT + len(nodes)), *nodes]
    return tree


def _nodes(node: Node, vocabulary: Vocabulary, max_nodes: int) -> Nodes:
    def apply(operator: str, *operands: Node | Nodes) -> Nodes:
        nodes = [(genome.SPELLINGS.index(operator), 0)]
        for operand in operands:
            nodes += (
                operand if isinstance(operand, list) else _nodes(operand, vocabulary, max_nodes)
            )
        if len(nodes) > max_nodes:
            raise OverflowError
        return nodes

    def chain(operator: str, operands: list[Any]) -> Nodes:
        first = _nodes(operands[0], vocabulary, max_nodes)
        return reduce(lambda left, right: apply(operator, left, right), operands[1:], first)

    if isinstance(node, Comparison) and node in vocabulary.flags:
        return [(genome.FLAG, len(vocabulary.names) + vocabulary.flags.index(node))]
    match node:
        case Input(name):
            if name not in vocabulary.names:
                raise ConditionError(
                    f"it has the unknown input '{name}'.{did_you_mean(name, vocabulary.names)}"
                )
            return [(genome.INPUT, vocabulary.names.index(name))]
        case Number(value):
            if value.denominator != 1:
                return apply("/", Number(value.numerator), Number(value.denominator))
            if abs(value.numerator) >= 2**62:
                raise ConditionError("it has a number too large for 64 bits")
            return [(genome.CONSTANT, int(value))]
        case Minus(operand):
            return apply("-", Number(0), operand)
        case Power(base, exponent):
            return chain("*", [base] * exponent or [Number(1)])
        case Arithmetic() | Comparison():
            return apply(node.operator, node.left, node.right)
        case Junction():
            return chain(node.operator, list(node.operands))
        case Not(operand):
            return apply("NOT", operand)
        case Category(text):
            raise ConditionError(f'it has the unknown category "{text}"')
    return apply("=" if node.value else "!=", Number(0), Number(0))
