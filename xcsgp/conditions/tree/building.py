"""Build a tree from a condition that a user gave."""

from collections.abc import Container
from functools import reduce
from typing import Any

import numpy as np

from xcsgp.conditions.tree import genome
from xcsgp.errors import ConditionError, did_you_mean
from xcsgp.language import input_names, to_text
from xcsgp.language.domain import places_of
from xcsgp.language.schema import Schema
from xcsgp.language.syntax import (
    Arithmetic,
    Categories,
    Comparison,
    Condition,
    Input,
    Junction,
    Minus,
    Node,
    Not,
    Number,
    Power,
    Truth,
    cell_test,
    one_by_one,
)
from xcsgp.language.ternary import wanted_bit

Nodes = list[tuple[int, int, int]]  # symbol, places and value
_LARGEST = 2**62


def to_tree(
    condition: Condition, schema: Schema, max_nodes: int, bits: Container[int] = ()
) -> genome.Tree | None:
    """Write a condition with the operators that trees have. Return None if it does not fit.

    `bits` are the numbers of the yes/no inputs.
    """
    try:
        nodes = _Builder(schema, max_nodes, bits).nodes(condition)
    except OverflowError:
        return None
    tree = np.zeros(genome.ROOT + max_nodes, genome.NODE)
    tree[: genome.ROOT + len(nodes)] = [(0, 0, genome.ROOT + len(nodes)), *nodes]
    return tree


class _Builder:
    def __init__(self, schema: Schema, max_nodes: int, bits: Container[int]) -> None:
        self.schema, self.max_nodes, self.bits = schema, max_nodes, bits
        self.names = schema.tree_inputs.names

    def nodes(self, node: Node) -> Nodes:
        names = self.names
        match node:
            case Input(name):
                if name not in names:
                    raise ConditionError(
                        f"it has the unknown input '{name}'.{did_you_mean(name, names)}"
                    )
                number = names.index(name)
                return [(genome.INPUT, self.schema.tree_inputs.inputs[number].places, number)]
            case Number(value):
                if (places := places_of(value)) is None:
                    return self.apply("/", Number(value.numerator), Number(value.denominator))
                if abs(count := int(value * 10**places)) >= _LARGEST:
                    raise ConditionError("it has a number too long for 64 bits")
                return [(genome.CONSTANT, places, count)]
            case Minus(operand):
                return self.apply("-", Number(0), operand)
            case Power(base, exponent):
                return self.chain("*", [base] * exponent or [Number(1)])
            case Arithmetic(operator, operands):
                return self.apply(operator, *operands)
            case Comparison(right=Categories()):
                return self.nodes(one_by_one(node))
            case Comparison():
                return self.comparison(node)
            case Junction(operator, operands):
                return self.chain(operator, list(operands))
            case Not(operand):
                return self.apply("NOT", operand)
            case Truth():
                return self.apply("=" if node.value else "!=", Number(0), Number(0))
        raise ConditionError(f"it has {to_text(node)}, which a tree cannot hold")

    def comparison(self, node: Comparison) -> Nodes:
        if cell_test(node):
            return self.word(node)
        return self.bit(node) or self.apply(*node)

    def bit(self, test: Comparison) -> Nodes | None:
        names, known = input_names(test), self.names
        if len(names) != 1 or names[0] not in known or known.index(names[0]) not in self.bits:
            return None
        bit = wanted_bit(test)
        return None if bit is None else [(genome.BIT, 0, 2 * known.index(names[0]) + bit)]

    def word(self, test: Comparison) -> Nodes:
        for place in self.schema.word_tests:
            for bit in (0, 1):
                if self.schema.bit_test(place, bit) == test:
                    return [(genome.BIT, 0, 2 * place + bit)]
        raise ConditionError(f"{to_text(test)} tests a word, or a cell, that no input has")

    def apply(self, operator: str, *operands: Node | Nodes) -> Nodes:
        nodes = [(genome.SPELLINGS.index(operator), 0, 0)]
        for operand in operands:
            nodes += operand if isinstance(operand, list) else self.nodes(operand)
        if len(nodes) > self.max_nodes:
            raise OverflowError
        return nodes

    def chain(self, operator: str, operands: list[Any]) -> Nodes:
        first = self.nodes(operands[0])
        return reduce(lambda left, right: self.apply(operator, left, right), operands[1:], first)
