"""Print syntax trees with the fewest brackets that keep their shape."""

from collections.abc import Iterable
from datetime import datetime
from fractions import Fraction
from typing import assert_never

from xcsgp.language import syntax
from xcsgp.language.operators import BINDING, OPERATORS
from xcsgp.language.spelling import Spelt, bracketed, date_text, infix, name_text, number_text
from xcsgp.language.syntax import (
    Arithmetic,
    Call,
    Categories,
    Category,
    Comparison,
    Date,
    Indicator,
    Input,
    Junction,
    Minus,
    Missing,
    Node,
    Not,
    Number,
    Power,
    Truth,
)

_OF_LISTS = {"=": "IN", "!=": "NOT IN"}


class Printer:
    """Spells each kind of node in our language. An export overrides what it spells otherwise."""

    def text(self, node: Node, needed: int = syntax.OR) -> str:
        return bracketed(self.spell(node), needed)

    def spell(self, node: Node) -> Spelt:
        match node:
            case Input():
                return self.name(node.name), syntax.ATOM
            case Number():
                return self.number(node.value)
            case Arithmetic():
                return self.arithmetic(node)
            case Comparison():
                return self.comparison(node)
            case Junction():
                return self.junction(node)
            case Not():
                return self.negation(node)
            case Minus():
                return self.minus(node)
            case Power():
                return self.power(node)
            case Indicator():
                return self.indicator(node)
            case Call():
                return self.call(node)
            case Category():
                return self.category(node.text), syntax.ATOM
            case Categories():
                return self.categories(node.texts), syntax.ATOM
            case Date():
                return self.date(node.moment), syntax.ATOM
            case Missing():
                return "MISSING", syntax.ATOM
            case Truth():
                return self.word(node.name), syntax.ATOM
        assert_never(node)

    def word(self, word: str) -> str:
        """Spell a keyword, or the sign of a comparison."""
        return word

    def name(self, name: str) -> str:
        return name_text(name)

    def category(self, text: str) -> str:
        return '"' + text.replace('"', '""') + '"'

    def categories(self, texts: Iterable[str]) -> str:
        return f"({', '.join(map(self.category, texts))})"

    def date(self, moment: datetime) -> str:
        return f'DATE "{date_text(moment)}"'

    def number(self, value: int | Fraction) -> Spelt:
        text = number_text(value)
        return text, syntax.PRODUCT if "/" in text else syntax.SIGN if value < 0 else syntax.ATOM

    def minus(self, node: Minus) -> Spelt:
        return "-" + self.text(node.operand, syntax.POWER), syntax.SIGN

    def power(self, node: Power) -> Spelt:
        return f"{self.text(node.base, syntax.ATOM)}^{node.exponent}", syntax.POWER

    def arithmetic(self, node: Arithmetic) -> Spelt:
        return OPERATORS[node.operator].form(*map(self.spell, node.operands))

    def indicator(self, node: Indicator) -> Spelt:
        return f"[{self.text(node.condition)}]", syntax.ATOM

    def call(self, node: Call) -> Spelt:
        return f"{node.name}({self.text(node.operand)})", syntax.ATOM

    def missing(self, name: str, missing: bool) -> Spelt:
        return f"{self.name(name)} IS {'' if missing else 'NOT '}MISSING", syntax.COMPARISON

    def comparison(self, node: Comparison) -> Spelt:
        if isinstance(node.left, Input) and isinstance(node.right, Missing):
            return self.missing(node.left.name, node.operator == "=")
        sign = _OF_LISTS[node.operator] if isinstance(node.right, Categories) else node.operator
        form = infix(f" {self.word(sign)} ", syntax.COMPARISON)
        return form(self.spell(node.left), self.spell(node.right))

    def junction(self, node: Junction, needed: int | None = None) -> Spelt:
        binding, operands = BINDING[node.operator], list(map(self.spell, node.operands))
        parts = [bracketed(operand, needed or binding + 1) for operand in operands]
        return f" {self.word(node.operator)} ".join(parts), binding

    def negation(self, node: Not) -> Spelt:
        return f"NOT({self.text(node.operand)})", syntax.ATOM


_PRINTER = Printer()


def to_text(node: Node) -> str:
    """Print a condition or an expression as text that parses back.

    >>> from xcsgp.language import parse
    >>> to_text(parse("~(2(x + 1) == y**2) | 4 < x < 9"))
    'NOT(2*(x + 1) = y^2) OR 4 < x AND x < 9'
    """
    return _PRINTER.text(node)
