"""A condition or a formula as a sympy object, built node by node."""

import re
from functools import partial
from typing import Any, assert_never

import sympy

from xcsgp.errors import ConditionError
from xcsgp.language import parse, syntax, to_text
from xcsgp.language.syntax import (
    Arithmetic,
    Call,
    Categories,
    Category,
    Comparison,
    Date,
    Expression,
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
    one_by_one,
)
from xcsgp.rules.exports.operators import EXPORTS

MOST_NODES = 100_000  # once the operands of each `/` and `%` are written out in both branches
MOST_IN_A_DIVISOR = 4  # of `/` and `%` by inputs; sympy tests a divisor in each of their cases

_IS_NO_INPUT = re.compile(r'MISSING|".*"|DATE ".*"|`.*`', re.DOTALL).fullmatch

RELATIONS = {
    "=": sympy.Eq,
    "!=": sympy.Ne,
    "<": sympy.Lt,
    "<=": sympy.Le,
    ">": sympy.Gt,
    ">=": sympy.Ge,
}


def to_sympy(tree: Node) -> Any:
    """Inputs become symbols. So do categories, dates and MISSING, each named as it is printed."""
    if _measure(tree)[0] > MOST_NODES:
        raise ConditionError(f"in sympy the condition would pass the limit of {MOST_NODES:,} nodes")
    tests = filter(None, map(syntax.cell_test, syntax.walk(tree)))
    gappy = {name for name, cell in tests if isinstance(cell, Missing)}
    try:
        if gappy:
            tree = _with_presence(gappy, tree)
        return _built(tree)
    except RecursionError:
        raise ConditionError("the condition is nested too deeply for sympy") from None


def leaf_of(name: str) -> Expression:
    """Return the input, category, date or missing cell that a symbol's name stands for."""
    if not _IS_NO_INPUT(name):
        return Input(name)
    if name[0] in '`"':
        return (Input if name[0] == "`" else Category)(name[1:-1])
    if name == "MISSING":
        return Missing()
    match parse(f"day = {name}"):
        case Comparison(right=Date() as date):
            return date
    raise ConditionError(f"the symbol {name} is no date")


def _with_presence(gappy: set[str], node: Node) -> Any:
    """Say that a comparison needs its cells, or sympy takes `x > 5 OR x <= 5` to be always true."""
    change = partial(_with_presence, gappy)
    match node:
        case Comparison(operator, left, right) if not isinstance(right, Missing):
            read = [name for name in syntax.calculated_inputs(node) if name in gappy]
            there = (syntax.is_missing(name, False) for name in read)
            return syntax.all_of([Comparison(operator, change(left), change(right)), *there])
        case Junction() | Not():
            return syntax.with_parts(syntax.without_not(node), change)
        case Indicator(condition):
            return Indicator(change(condition))
    return syntax.with_operands(node, change) if isinstance(node, Expression) else node


def _measure(node: Node) -> tuple[int, int]:
    """Return about how many nodes sympy needs, and how many Piecewise expressions."""
    parts = list(map(_measure, syntax.children(node)))
    nodes, branching = 1 + sum(part[0] for part in parts), sum(part[1] for part in parts)
    match node:
        case Arithmetic("/" | "%" as operator, (_, divisor)):
            if parts[1][1] > MOST_IN_A_DIVISOR:
                raise ConditionError(
                    f"for sympy a divisor may hold at most {MOST_IN_A_DIVISOR} divisions by inputs"
                )
            nodes = 3 * nodes if operator == "%" else nodes + parts[1][0]
            branching += bool(syntax.input_names(divisor))
        case Indicator():
            nodes *= 2 ** parts[0][1]  # sympy tests a condition in each case of the Piecewise in it
            branching += 1
        case Arithmetic("min" | "max") if branching:
            nodes *= 2
    return nodes, branching


def _built(node: Node) -> Any:
    match node:
        case Input(name):
            return sympy.Symbol(f"`{name}`" if _IS_NO_INPUT(name) else name)
        case Category(text):
            return sympy.Symbol(f'"{text}"')
        case Date() | Categories():
            return sympy.Symbol(to_text(node))
        case Missing():
            return sympy.Symbol("MISSING")
        case Number(value):
            return sympy.Rational(value.numerator, value.denominator)
        case Minus(operand):
            return -_built(operand)
        case Power(base, exponent):
            return _built(base) ** exponent
        case Arithmetic(operator, operands):
            return EXPORTS[operator].sympy(sympy, *map(_built, operands))
        case Call(name, operand):
            return getattr(sympy, name)(_built(operand))
        case Indicator(condition):
            return sympy.Piecewise((1, _built(condition)), (0, True))
        case Comparison(right=Categories()):
            return _built(one_by_one(node))
        case Comparison(operator, left, right):
            return RELATIONS[operator](_built(left), _built(right))
        case Junction(operator, operands):
            return (sympy.And if operator == "AND" else sympy.Or)(*map(_built, operands))
        case Not(operand):
            return sympy.Not(_built(operand))
        case Truth():
            return sympy.true if node.value else sympy.false
    assert_never(node)
