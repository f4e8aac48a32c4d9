"""Conditions and formulas in SQL."""

from copy import copy
from datetime import datetime, timedelta
from fractions import Fraction
from functools import reduce
from typing import ClassVar

from xcsgp.data.column import Column
from xcsgp.data.table import Label
from xcsgp.language import input_names, syntax
from xcsgp.language.operators import BASIC
from xcsgp.language.spelling import Spelt, date_text, number_text
from xcsgp.language.sums import addends
from xcsgp.language.syntax import (
    Arithmetic,
    Call,
    Comparison,
    Expression,
    Indicator,
    Input,
    Minus,
    Node,
    Number,
    Power,
    calculated_inputs,
    calculation,
    without_not,
)
from xcsgp.rules.exports.databases import FLOAT, INTEGER
from xcsgp.rules.exports.dialect import Dialect
from xcsgp.rules.exports.operators import EXPORTS
from xcsgp.rules.exports.sql_cells import LARGEST, listed, literal, quoted
from xcsgp.rules.exports.sql_numbers import ABS, NEGATED, ONE, Calculator, Quotient, Term
from xcsgp.rules.formulas import LARGEST_POWER, requirements

_LARGEST_CLEARED = 10**6  # a denominator; clearing longer decimals would overflow integers


class Sql(Dialect):
    words: ClassVar = {"!=": "<>", "TRUE": "(1 = 1)", "FALSE": "(1 = 0)"}

    def __init__(self, columns: list[Column], number_type: str) -> None:
        """A comparison calculates in `number_type`, unless all its inputs are plain integers."""
        super().__init__(columns)
        self.number_type = number_type
        self.integers = {c.name for c in columns if c.is_plain and c.kind == "integer"}
        self.calculator = Calculator(number_type)  # of the comparison being written
        self.in_a_formula = False
        self.known: dict[tuple[Node, bool], Quotient] = {}
        """The arithmetic that an inner query has worked out, and whether that was for a formula."""

    def name(self, name: str) -> str:
        return quoted(name)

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

    def magnitude(self, value: int | Fraction, calculating: bool = False) -> str:
        text = number_text(value)
        whole = value.denominator == 1 and value < 10**29 and not calculating
        if self.calculator.exact or whole or len(text) < 16:
            return text
        text = repr(float(value))  # without an exponent, DuckDB would round it twice
        return text if "e" in text else f"{text}e0"

    def power(self, node: Power | Arithmetic | Indicator | Call) -> Spelt:
        raise TypeError("SQL calculates only within a comparison or a formula")

    arithmetic = indicator = call = power

    def comparison(self, node: Comparison) -> Spelt:
        whole = set(input_names(node)) <= self.integers or _is_a_count(node.left, node.right)
        self.calculator, self.in_a_formula = (
            Calculator(INTEGER if whole else self.number_type),
            False,
        )
        is_plain = not any(
            isinstance(part, Arithmetic | Power | Indicator) or _has_no_decimal(part)
            for part in calculation(node)
        )
        is_finite = not any(self.columns[name].infinite for name in input_names(node))
        if is_plain and (is_finite or syntax.is_threshold(node) or syntax.cell_test(node)):
            return super().comparison(node)
        (a, b), (c, d) = (self.quotient(side, _is_forgetful(node)) for side in node[1:])
        test = self.calculator.compared(a.times(d), node.operator, c.times(b))
        if _is_forgetful(node) and (tests := self._presence(node)):
            return " AND ".join([*tests, test[0]]), syntax.AND
        return test

    def label(self, label: Label) -> str:
        return literal(label)

    def formula(self, formula: Expression) -> str:
        """Never calculate in integers, which a formula's decimals would make overflow."""
        self.calculator, self.in_a_formula = Calculator(self.number_type), True
        value, tests = self._float(formula), self._presence(formula)
        tests += (
            f"{self._float(a)} {sign} 0" for sign, a, _ in requirements(formula, self.columns)
        )
        if tests and _is_forgetful(formula):
            return f"CASE WHEN {' AND '.join(tests)} THEN {value} END"
        return value

    def selected(self, node: Expression, name: str, in_a_formula: bool) -> list[str]:
        """Return what an inner query selects, so that some arithmetic has a name from now on."""
        self.calculator, self.in_a_formula = Calculator(self.number_type), in_a_formula
        above, under = self.quotient(node, whole_only=False)
        if under != ONE:
            return []
        value, size = quoted(name), quoted(f"{name}_size")
        parts = [f"{above.value[0]} AS {value}"]
        if in_a_formula or self.calculator.exact or _is_a_count(node):
            size = f"ABS({value})"
        else:
            parts.append(f"{above.size[0]} AS {size}")
        term = self.calculator.term((value, syntax.ATOM), (size, syntax.ATOM))
        self.known[node, in_a_formula] = Quotient(term)
        return parts

    def quotient(self, node: Node, whole_only: bool) -> Quotient:
        """Calculate. `whole_only` tells that a calculation in integers can take no decimal."""
        if self.known and (known := self.known.get((node, self.in_a_formula))):
            return known
        match node:
            case Indicator(condition):
                test = copy(self).text(without_not(condition))
                one = f"CAST(CASE WHEN {test} THEN 1 ELSE 0 END AS {self.calculator.number_type})"
                return Quotient(self.calculator.term((one, syntax.ATOM), (one, syntax.ATOM)))
            case Call():
                text = self._call(node)
                return Quotient(self.calculator.term((text, syntax.ATOM), ABS((text, syntax.ATOM))))
            case Input(name):
                number_type = self.calculator.number_type
                if name in self.integers:
                    cast = number_type != INTEGER
                else:
                    cast = self.columns[name].long and not self.calculator.exact
                text = self._if_finite(name)
                text = f"CAST({text} AS {number_type})" if cast else text
                text = self._or_usual(text, self.columns[name]) if self._is_filled(name) else text
                return Quotient(self.calculator.term((text, syntax.ATOM), ABS((text, syntax.ATOM))))
            case Number(value):
                in_integers = self.calculator.number_type == INTEGER and (
                    whole_only or value.denominator <= _LARGEST_CLEARED
                )
                if value.denominator > 1 and (in_integers or _has_no_decimal(node)):
                    return Quotient(
                        self.constant(value.numerator), self.constant(value.denominator)
                    )
                return Quotient(self.constant(value))
            case Minus(operand):
                above, under = self.quotient(operand, whole_only)
                return Quotient(Term(NEGATED(above.value), above.size), under)
            case Power(base, exponent):
                factors = [self.quotient(base, whole_only)] * exponent
                start = ONE if input_names(base) and exponent else self.calculator.one
                return reduce(Quotient.times, factors, Quotient(start))
            case Arithmetic(operator, operands):
                quotients = [self.quotient(operand, whole_only) for operand in operands]
                if not input_names(node):  # no input lends its type to these constants
                    quotients[0] = Quotient(self.calculator.one).times(quotients[0])
                return EXPORTS[operator].sql(self.calculator, *quotients)
        raise TypeError(f"{node} is no number")

    def _presence(self, node: Node) -> list[str]:
        names = (name for name in calculated_inputs(node) if not self._is_filled(name))
        return [f"{self._if_finite(name)} IS NOT NULL" for name in names]

    def _float(self, node: Expression) -> str:
        above, under = self.quotient(node, whole_only=False)
        return f"CAST({above.value[0]} AS {FLOAT})" + f" / ({under.value[0]})" * (under != ONE)

    def _call(self, node: Call) -> str:
        """Most databases stop a whole query at one number that a function cannot take."""
        x, most = self._float(node.operand), LARGEST_POWER
        if node.name == "exp":
            x = f"CASE WHEN ABS({x}) > {most} THEN {most} * SIGN({x}) ELSE {x} END"
        for sign, operand, _ in requirements(node, self.columns):
            x = f"CASE WHEN {x} {sign} 0 THEN {x} END" if operand == node.operand else x
        value = f"{'LN' if node.name == 'log' else node.name.upper()}({x})"
        return f"CAST({value} AS {self.number_type})" if self.calculator.exact else value

    def _is_filled(self, name: str) -> bool:
        return self.in_a_formula and self.columns[name].usual is not None

    def _or_usual(self, cell: str, column: Column) -> str:
        usual = self.constant(Fraction(repr(column.usual))).value[0]
        tests = [f"{cell} > 0"] * column.is_logged + [f"{cell} <> {s!r}" for s in column.sentinels]
        if not tests:
            return f"COALESCE({cell}, {usual})"
        return f"CASE WHEN {' AND '.join(tests)} THEN {cell} ELSE {usual} END"

    def _if_finite(self, name: str) -> str:
        if not self.columns[name].infinite:
            return quoted(name)
        return f"NULLIF(NULLIF({quoted(name)}, {LARGEST}), -{LARGEST})"

    def constant(self, value: int | Fraction) -> Term:
        size = self.magnitude(max(value, -value), calculating=True), syntax.ATOM
        return self.calculator.term(NEGATED(size) if value < 0 else size, size)


def _is_forgetful(node: Node) -> bool:
    """Tell whether some arithmetic can have a value without an operand, as x/0 and x^0 do."""
    return any(
        (isinstance(part, Arithmetic) and part.operator not in BASIC)
        or (isinstance(part, Power) and not part.exponent)
        for part in calculation(node)
    )


def _is_a_count(*sides: Expression) -> bool:
    """Tell whether some arithmetic only adds up tests, with small whole points."""
    return all(
        points.denominator == 1
        and -_LARGEST_CLEARED <= points <= _LARGEST_CLEARED
        and all(isinstance(factor, Indicator) for factor in factors)
        for side in sides
        for points, factors in addends(side)
    )


def _has_no_decimal(node: Node) -> bool:
    return isinstance(node, Number) and "/" in number_text(node.value)
