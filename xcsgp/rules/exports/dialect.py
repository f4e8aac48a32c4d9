"""What the exports share, as printers of conditions in other languages."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from datetime import datetime
from fractions import Fraction
from typing import ClassVar

from xcsgp.data.column import Column
from xcsgp.data.table import Label
from xcsgp.language import syntax
from xcsgp.language.printer import Printer
from xcsgp.language.spelling import Spelt
from xcsgp.language.syntax import (
    Arithmetic,
    Call,
    Category,
    Comparison,
    Date,
    Expression,
    Indicator,
    Input,
    Junction,
    Minus,
    Not,
    Number,
    Power,
)
from xcsgp.rules.rule_list import Controls, Head


class Dialect(Printer, ABC):
    """Whatever has no common spelling is abstract, so that ours never slips into an export."""

    words: ClassVar[dict[str, str]]  # the keywords and comparisons that are spelt differently

    def __init__(self, columns: Iterable[Column]) -> None:
        self.columns = {column.name: column for column in columns}

    @abstractmethod
    def name(self, name: str) -> str: ...

    @abstractmethod
    def category(self, text: str) -> str: ...

    @abstractmethod
    def magnitude(self, value: int | Fraction) -> str:
        """Spell a number that is not negative."""

    @abstractmethod
    def power(self, node: Power) -> Spelt: ...

    @abstractmethod
    def arithmetic(self, node: Arithmetic) -> Spelt: ...

    @abstractmethod
    def indicator(self, node: Indicator) -> Spelt: ...

    @abstractmethod
    def call(self, node: Call) -> Spelt: ...

    @abstractmethod
    def missing(self, name: str, missing: bool) -> Spelt: ...

    @abstractmethod
    def date_test(self, name: str, operator: str, moment: datetime) -> Spelt: ...

    @abstractmethod
    def level_test(self, name: str, operator: str, word: str) -> Spelt:
        """Spell a test of ordered categories, such as `size > "small"`."""

    @abstractmethod
    def label(self, label: Label) -> str:
        """Spell the name of a class or of an action."""

    @abstractmethod
    def formula(self, formula: Expression) -> str:
        """Spell the arithmetic that a rule ends in."""

    def controls(self, formulas: list[str], names: list[Label]) -> str:
        """Join the formulas of continuous actions, which are spelt already."""
        pairs = zip(names, formulas, strict=True)
        return ", ".join(f"{self.label(name)} = {formula}" for name, formula in pairs)

    def head(self, head: Head, answers: list[Label]) -> str:
        if isinstance(head, Controls):
            return self.controls(list(map(self.formula, head.formulas)), answers)
        return self.formula(head) if isinstance(head, Expression) else self.label(answers[head])

    def levels(self, name: str, operator: str, word: str) -> list[str]:
        """List the categories for which such a test holds."""
        levels = self.columns[name].categories
        place = levels.index(word)
        under, over = levels[: place + ("=" in operator)], levels[place + ("=" not in operator) :]
        return under if "<" in operator else over

    def word(self, word: str) -> str:
        return self.words.get(word, word)

    def number(self, value: int | Fraction) -> Spelt:
        if value < 0:
            return self.minus(Minus(Number(-value)))
        return self.magnitude(value), syntax.ATOM

    def minus(self, node: Minus) -> Spelt:
        return super().minus(node)[0], syntax.SUM  # in SQL, `a --b` would start a comment

    def comparison(self, node: Comparison) -> Spelt:
        match node:
            case Comparison(operator, Input(name), Date(moment)):
                return self.date_test(name, operator, moment)
            case Comparison(operator, Input(name), Category(word)) if operator not in ("=", "!="):
                return self.level_test(name, operator, word)
        return super().comparison(node)

    def junction(self, node: Junction, needed: int | None = None) -> Spelt:
        # Readers should not need to know that AND binds tighter than OR.
        return super().junction(node, syntax.NOT)

    def negation(self, node: Not) -> Spelt:
        return f"{self.word('NOT')} {self.text(node.operand, syntax.ATOM)}", syntax.NOT
