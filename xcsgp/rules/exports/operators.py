"""Each operator of `language/operators.py`, in the languages that rules are exported to."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from xcsgp.language import syntax
from xcsgp.language.spelling import Form, function, infix
from xcsgp.language.syntax import ATOM, COMPARISON, OR, PRODUCT, REMAINDER, SIGN, SUM, Node
from xcsgp.rules.exports.databases import FLOAT
from xcsgp.rules.exports.sql_numbers import (
    ABS,
    PLUS,
    TIE,
    ZERO,
    Calculator,
    Quotient,
    Term,
    on_numerators,
)


class Export(NamedTuple):
    python: Form | str  # a sign between the operands, or the name of a function
    latex: Form
    sympy: Callable[..., Any]  # given the module, which is slow to import, and the operands
    sql: Callable[..., Quotient]  # given a Calculator, and the operands
    python_source: str = ""  # of that function, unless it is built in
    remark: str = ""  # for a reader who would have to guess


def _term_by_term(form: Form) -> Callable[..., Quotient]:
    return on_numerators(lambda _, a, b: Term(form(a.value, b.value), PLUS(a.size, b.size)))


def _sql_remainder(calculator: Calculator, a: Term, b: Term) -> Term:
    """SQL's own % takes the dividend's sign, and in floats is cut to integers or is not there."""
    if calculator.exact:
        value = Form("({0} % {1} + {1}) % {1}", REMAINDER, (PRODUCT, ATOM))(a.value, b.value)
        remainder = Term(value, ZERO.size)
    else:
        # Whole numbers are not rounded, so their remainder needs no allowance for their size.
        size = Form(
            "CASE WHEN {1} = FLOOR({1}) AND {3} = FLOOR({3}) THEN 0 "
            "ELSE {0} + ABS({1}) * {2} / ABS({3}) END",
            ATOM,
            (SUM, SUM, PRODUCT, SUM),
        )
        spread = size(a.size, (f"CAST({a.value[0]} AS {FLOAT})", ATOM), b.size, b.value)
        # A quotient that rounding has left just under a whole number is that number.
        floor = f"FLOOR(CAST({{0}} AS {FLOAT}) / {{1}} + {TIE} * {{2}} / ABS({{1}}))"
        form = Form("{0} - {1} * " + floor, SUM, (SUM, ATOM, PRODUCT))
        remainder = Term(form(a.value, b.value, spread), PLUS(spread, b.size))
    if re.fullmatch(r"[0-9.]*[1-9][0-9.]*", b.value[0]):
        return remainder
    return calculator.either(calculator.compared(b, "=", ZERO), a, remainder)


def _extreme(name: str, sign: str) -> Export:
    """Databases have no common name for it."""

    def sql(calculator: Calculator, a: Term, b: Term) -> Term:
        return calculator.either(infix(f" {sign} ", COMPARISON)(a.value, b.value), a, b)

    def in_sympy(sympy: Any, a: Any, b: Any) -> Any:
        if a.has(sympy.Piecewise) or b.has(sympy.Piecewise):
            # sympy may try the branch that divides by 0, and Min and Max refuse the result.
            return (a + b + sympy.Abs(a - b) * (1 if sign == ">" else -1)) / 2
        return getattr(sympy, name.title())(a, b)

    return Export(
        python=name,
        latex=function("\\" + name, 2),
        sympy=in_sympy,
        sql=on_numerators(sql),
    )


_PLUS, _MINUS = infix(" + ", SUM), infix(" - ", SUM)

EXPORTS = {
    "+": Export(_PLUS, _PLUS, lambda _, a, b: a + b, _term_by_term(_PLUS)),
    "-": Export(_MINUS, _MINUS, lambda _, a, b: a - b, _term_by_term(_MINUS)),
    "*": Export(
        python=infix(" * ", PRODUCT),
        latex=infix(r" \cdot ", PRODUCT),
        sympy=lambda _, a, b: a * b,
        sql=lambda _, a, b: a.times(b),
    ),
    "/": Export(
        python="divide",
        latex=Form(r"\frac{{{0}}}{{{1}}}", SIGN, (OR, OR)),
        sympy=lambda sympy, a, b: sympy.Piecewise((1, sympy.Eq(b, 0)), (a / b, True)),
        sql=Calculator.over,
        python_source="def divide(a, b):\n    return Fraction(a) / b if b else 1",
        remark="Division is exact, and x/0 is 1.",
    ),
    "%": Export(
        python="remainder",
        latex=infix(r" \bmod ", PRODUCT)._replace(binding=REMAINDER),
        # With the case of 0 first, sympy's `simplify` would drop it.
        sympy=lambda sympy, a, b: sympy.Piecewise(
            (a - b * sympy.floor(a / b), sympy.Ne(b, 0)), (a, True)
        ),
        sql=on_numerators(_sql_remainder),
        python_source="def remainder(a, b):\n    return a % b if b else a",
        remark="A remainder has the sign of its divisor, and x % 0 is x.",
    ),
    "abs": Export(
        python="abs",
        latex=Form(r"\left|{0}\right|", ATOM, (OR,)),
        sympy=lambda sympy, a: sympy.Abs(a),
        sql=on_numerators(lambda _, a: Term(ABS(a.value), a.size)),
    ),
    "min": _extreme("min", "<"),
    "max": _extreme("max", ">"),
}


def exports_in(trees: Iterable[Node]) -> list[Export]:
    """Return the rows of the operators that some conditions or formulas use."""
    used = {operator for tree in trees for operator in syntax.operators_in(tree)}
    return [export for operator, export in EXPORTS.items() if operator in used]
