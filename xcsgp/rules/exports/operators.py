"""Each operator of `language/operators.py`, in the languages that rules are exported to."""

from collections.abc import Callable
from typing import Any, NamedTuple

from xcsgp.language.spelling import Form, infix
from xcsgp.language.syntax import OR, PRODUCT, SIGN, SUM
from xcsgp.rules.exports.sql_numbers import PLUS, Calculator, Quotient, Term, on_numerators


class Export(NamedTuple):
    python: Form | str  # a sign between the operands, or the name of a function
    latex: Form
    sympy: Callable[..., Any]  # given the module, which is slow to import, and the operands
    sql: Callable[..., Quotient]  # given a Calculator, and the operands
    python_source: str = ""  # of that function, unless it is built in
    remark: str = ""  # for a reader who would have to guess


def _term_by_term(form: Form) -> Callable[..., Quotient]:
    return on_numerators(lambda _, a, b: Term(form(a.value, b.value), PLUS(a.size, b.size)))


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
        python_source="def divide(a, b):\n    return Fraction(a, b) if b else 1",
        remark="Division is exact, and x/0 is 1.",
    ),
}
