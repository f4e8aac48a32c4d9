"""Print a condition in another language, by overriding how each kind of node is spelt."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from datetime import datetime
from fractions import Fraction
from typing import ClassVar

from xcsgp.data.column import Column
from xcsgp.language import syntax
from xcsgp.language.syntax import (
    BINDING,
    Arithmetic,
    Category,
    Comparison,
    Date,
    Input,
    Junction,
    Minus,
    Missing,
    Node,
    Not,
    Number,
    Power,
)

Spelt = tuple[str, int]  # the text, and how tightly it binds


class Dialect(ABC):
    words: ClassVar[dict[str, str]]  # the operators and truths that are spelt differently
    brackets = "({})"

    def __init__(self, columns: Iterable[Column]) -> None:
        self.columns = {column.name: column for column in columns}

    @abstractmethod
    def name(self, name: str) -> str: ...

    @abstractmethod
    def category(self, text: str) -> str: ...

    @abstractmethod
    def missing(self, name: str, missing: bool) -> Spelt: ...

    @abstractmethod
    def date_test(self, name: str, operator: str, moment: datetime) -> Spelt: ...

    @abstractmethod
    def level_test(self, name: str, operator: str, word: str) -> Spelt:
        """Spell a test of ordered categories, such as `size > "small"`."""

    def levels(self, name: str, operator: str, word: str) -> list[str]:
        """List the categories for which such a test holds."""
        levels = self.columns[name].categories
        place = levels.index(word)
        under, over = levels[: place + ("=" in operator)], levels[place + ("=" not in operator) :]
        return under if "<" in operator else over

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
            case Comparison(operator, Input(name), Missing()):
                return self.missing(name, operator == "=")
            case Comparison(operator, Input(name), Date(moment)):
                return self.date_test(name, operator, moment)
            case Comparison(operator, Input(name), Category(word)) if operator not in ("=", "!="):
                return self.level_test(name, operator, word)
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
        assert isinstance(node, syntax.Truth)
        return self.words.get(node.name, node.name), syntax.ATOM
