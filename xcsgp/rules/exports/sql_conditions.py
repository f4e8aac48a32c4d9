"""Conditions in SQL. They never divide, since databases disagree on what `/` means."""

from datetime import datetime, timedelta
from fractions import Fraction
from typing import ClassVar, NamedTuple

from xcsgp.data.column import Column
from xcsgp.errors import ConditionError
from xcsgp.language import input_names, syntax
from xcsgp.language.printer import date_text, number_text
from xcsgp.language.syntax import Arithmetic, Comparison, Input, Minus, Node, Number, Power, walk
from xcsgp.rules.exports.databases import FLOAT
from xcsgp.rules.exports.dialect import Dialect, Spelt
from xcsgp.rules.exports.sql_cells import listed, literal, quoted

MAX_LENGTH = 1_000_000
TIE = "1e-14"  # two sides that differ by less than this share of their size are equal


class Term(NamedTuple):
    """A number, fit to be a factor, and what it would be if nothing cancelled."""

    text: str
    size: str

    def times(self, *others: "Term") -> "Term":
        return Term(*map(_product, zip(self, *others, strict=True)))


ZERO, ONE = Term("0", "0"), Term("1", "1")


class Sql(Dialect):
    words: ClassVar = {"!=": "<>", "TRUE": "(1 = 1)", "FALSE": "(1 = 0)"}

    def __init__(self, columns: list[Column], number_type: str) -> None:
        super().__init__(columns)
        self.number_type, self.exact = number_type, number_type != FLOAT
        self.calculating = False  # whether the comparison being written does arithmetic

    def name(self, name: str) -> str:
        rounded = self.calculating and not self.exact and self.columns[name].long
        return f"CAST({quoted(name)} AS {FLOAT})" if rounded else quoted(name)

    def category(self, text: str) -> str:
        return literal(text)

    def level_test(self, name: str, operator: str, word: str) -> Spelt:
        words = self.levels(name, operator, word)
        return f"{quoted(name)} IN {listed(words)}" if words else "1 = 0", syntax.COMPARISON

    def missing(self, name: str, missing: bool) -> Spelt:
        return f"{quoted(name)} IS {'' if missing else 'NOT '}NULL", syntax.COMPARISON

    def date_test(self, name: str, operator: str, moment: datetime) -> Spelt:
        """Compare text with the shortest start of it, so that 10:30 is not before 10:30:00."""

        def compared(sign: str, bound: datetime) -> str:
            text = date_text(bound).rstrip("0") if bound.microsecond else date_text(bound)
            return f"{quoted(name)} {sign} {literal(text.removesuffix(':00'))}"

        if operator in (">=", "<"):
            return compared(operator, moment), syntax.COMPARISON
        after = moment + timedelta(microseconds=1)
        if operator in (">", "<="):
            return compared(">=" if operator == ">" else "<", after), syntax.COMPARISON
        equal = f"{compared('>=', moment)} AND {compared('<', after)}"
        return (equal, syntax.AND) if operator == "=" else (f"NOT ({equal})", syntax.NOT)

    def number(self, value: int | Fraction) -> str:
        text = number_text(value)
        whole = value.denominator == 1 and value < 10**29 and not self.calculating
        if self.exact or whole or len(text) < 16:
            return text
        text = repr(float(value))  # without an exponent, DuckDB would round it twice
        return text if "e" in text else f"{text}e0"

    def power(self, base: Node, exponent: int) -> Spelt:
        factors = [self.text(base, syntax.SIGN)] * exponent
        return " * ".join(factors or ["1"]), syntax.PRODUCT

    def binary(self, node: Arithmetic | Comparison) -> Spelt:
        if isinstance(node, Arithmetic) or syntax.cell_test(node):
            return super().binary(node)
        divides = _has_fractions(node)
        self.calculating = divides or any(isinstance(n, Arithmetic | Power) for n in walk(node))
        if not self.calculating:
            return super().binary(node)
        if divides:
            (a, b), (c, d) = self.fraction(node.left), self.fraction(node.right)
            left, right = a.times(d), c.times(b)
        else:
            left, right = (Term(self.text(n, syntax.SUM), self.size(n)) for n in node[1:])
        text = self.compared(left, node.operator, right)
        if divides or any(isinstance(n, Power) and not n.exponent for n in walk(node)):
            there = [f"{quoted(name)} IS NOT NULL" for name in input_names(node)]  # x/0 drops x
            return " AND ".join([*there, text]), syntax.AND
        return text, syntax.COMPARISON

    def compared(self, left: Term, operator: str, right: Term) -> str:
        """Compare two numbers. Allow for the rounding of floats, so that ties stay ties."""
        sign = self.words.get(operator, operator)
        if self.exact:
            return f"{left.text} {sign} {right.text}"
        slack = f"{TIE} * ({left.size}{f' + {right.size}' * (right.size != '0')})"
        if operator in ("=", "!="):
            return f"ABS({left.text} - ({right.text})) {'<=' if operator == '=' else '>'} {slack}"
        return f"{left.text} {sign} {right.text} {'+' if operator in ('>', '<=') else '-'} {slack}"

    def size(self, node: Node) -> str:
        match node:
            case Input(name):
                return f"ABS({self.name(name)})"
            case Number(value):
                return self.number(max(value, -value))
            case Minus(operand):
                return self.size(operand)
            case Power(base, exponent):
                return _product([f"({self.size(base)})"] * exponent)
        assert isinstance(node, Arithmetic)
        if node.operator != "*":
            return f"{self.size(node.left)} + {self.size(node.right)}"
        sizes = map(self.size, node[1:])
        return _product([f"({size})" if " + " in size else size for size in sizes])

    def fraction(self, node: Node) -> tuple[Term, Term]:
        """Return an expression's numerator and its positive denominator."""
        if not _has_fractions(node):
            return Term(self.text(node, syntax.SIGN), f"({self.size(node)})"), ONE
        match node:
            case Number(value):
                above, under = (self.fraction(Number(n))[0] for n in value.as_integer_ratio())
                return above, under
            case Minus(operand):
                return self.fraction(Arithmetic("-", Number(0), operand))
            case Power(base, exponent):
                a, b = self.fraction(base)
                return ONE.times(*[a] * exponent), ONE.times(*[b] * exponent)
        assert isinstance(node, Arithmetic)
        (a, b), (c, d) = self.fraction(node.left), self.fraction(node.right)
        if node.operator == "*":
            return a.times(c), b.times(d)
        above = a.times(d)
        if node.operator != "/":
            other = c.times(b)
            text = f"({above.text} {node.operator} {other.text})"
            return Term(text, f"({above.size} + {other.size})"), b.times(d)
        by_zero = f"CASE WHEN {self.compared(c, '=', ZERO)} THEN CAST(1 AS {self.number_type})"
        signed = f"WHEN {c.text} > 0 THEN {above.text} ELSE -({above.text})"
        under = b.times(Term(f"ABS({c.text})", c.size))
        return (
            Term(f"{by_zero} {signed} END", f"{by_zero} ELSE {above.size} END"),
            Term(*(f"{by_zero} ELSE {part} END" for part in under)),
        )


def _has_fractions(node: Node) -> bool:
    return any(
        (isinstance(part, Arithmetic) and part.operator == "/")
        or (isinstance(part, Number) and "/" in number_text(part.value))
        for part in walk(node)
    )


def _product(factors: tuple[str, ...] | list[str]) -> str:
    if sum(map(len, factors)) > MAX_LENGTH:
        raise ConditionError(f"a rule's divisions take more than {MAX_LENGTH:,} characters of SQL")
    return " * ".join(factor for factor in factors if factor != "1") or "1"
