"""Print a condition in another language, by overriding how each kind of node is spelt."""

from abc import ABC, abstractmethod
from fractions import Fraction
from typing import ClassVar

from xcsgp.language import syntax
from xcsgp.language.syntax import (
    BINDING,
    Arithmetic,
    Category,
    Comparison,
    Input,
    Junction,
    Minus,
    Node,
    Not,
    Number,
    Power,
)

Spelt = tuple[str, int]  # the text, and how tightly it binds


class Dialect(ABC):
    words: ClassVar[dict[str, str]]  # the operators and truths that are spelt differently
    brackets = "({})"

    @abstractmethod
    def name(self, name: str) -> str: ...

    @abstractmethod
    def category(self, text: str) -> str: ...

    @abstractmethod
    def number(self, value: int | Fraction) -> str:
        """Spell a number that is not negative."""

    @abstractmethod
    def power(self, base: Node, exponent: int) -> Spelt: ...

    def binary(self, node: Arithmetic | Comparison) -> Spelt:
        binding = BINDING[node.operator]
        operator = self.words.get(node.operator, node.operator)
        return (
            f"{self.text(node.left, binding)} {operator} {self.text(node.right, binding + 1)}",
            binding,
        )

    def text(self, node: Node, needed: int = syntax.OR) -> str:
        text, binding = self._spell(node)
        return text if binding >= needed else self.brackets.format(text)

    def _spell(self, node: Node) -> Spelt:
        match node:
            case Input(name):
                return self.name(name), syntax.ATOM
            case Category(text):
                return self.category(text), syntax.ATOM
            case Number(value):
                return (
                    self._spell(Minus(Number(-value)))
                    if value < 0
                    else (self.number(value), syntax.ATOM)
                )
            case Minus(operand):
                return "-" + self.text(operand, syntax.POWER), syntax.SUM
            case Power(base, exponent):
                return self.power(base, exponent)
            case Arithmetic() | Comparison():
                return self.binary(node)
            case Junction(operator, operands):
                # Readers should not need to know that AND binds tighter than OR.
                parts = [self.text(operand, syntax.NOT) for operand in operands]
                return f" {self.words.get(operator, operator)} ".join(parts), BINDING[operator]
            case Not(operand):
                return (
                    f"{self.words.get('NOT', 'NOT')} {self.text(operand, syntax.ATOM)}",
                    syntax.NOT,
                )
        return self.words.get(node.name, node.name), syntax.ATOM
