"""Conditions as sympy objects, and back. Both ways go node by node, and no text is evaluated.

What the parts of a condition are in sympy:

- an input: a plain `Symbol` of its name
- a decimal: a `Rational`. A `Float` comes back as the shortest decimal that it prints as.
- `a/b`, `a % b`: a `Piecewise`, with the language's value where `b` is 0
- a category, a date, a missing cell: the symbols `"red"`, `DATE "2021-01-13"` and `MISSING`. An
  input with such a name gets backticks.
- `IN (...)`, a ternary string: an `Or`, or an `And`, of equalities

sympy takes a column to have no missing cells, unless the condition itself tests it for them. It
does not know that two symbols differ. So to try a point, also give each category, date and
`MISSING` a number: `.subs({x: 3, sympy.Symbol("MISSING"): -1})`.

`from_sympy` also reads `Xor`, `Implies`, `Equivalent`, `ITE`, `Piecewise`, `Mod`, `floor`,
`ceiling`, `sign`, `Heaviside` and negative powers. Where sympy's arithmetic has no value, no
comparison holds, so `x/y > 1` becomes `x/y > 1 AND y != 0`. Anything else, such as `sqrt` or `pi`,
is a `ConditionError` that names it. So is a comparison with more than 256 cases and, for
`to_sympy`, a divisor that holds more than 4 divisions by inputs, or remainders nested so deeply
that sympy would need 100,000 nodes.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache, partial, reduce
from typing import Any, NamedTuple

import sympy

from xcsgp.errors import ConditionError
from xcsgp.language import parse, parse_any, syntax, to_text
from xcsgp.language.parser import MAX_LENGTH
from xcsgp.language.syntax import (
    Comparison,
    Condition,
    Expression,
    Input,
    Minus,
    Missing,
    Number,
    Power,
    Truth,
    all_of,
    operate,
)
from xcsgp.language.tidy import joined
from xcsgp.rules.exports import as_sympy
from xcsgp.rules.exports.operators import EXPORTS

MOST_CASES = 256  # that the Piecewise expressions of one comparison may come to

_OPERATORS = {relation: operator for operator, relation in as_sympy.RELATIONS.items()}
_FOLDED = {sympy.Min: "min", sympy.Max: "max"}
_LARGEST = 10**syntax.MAX_DIGITS


def to_sympy(text: str) -> Any:
    """Turn a condition, a block or a ternary string into a sympy object.

    >>> to_sympy("X0 != 3 AND 0.5*X1 > X0")
    Ne(X0, 3) & (X1/2 > X0)
    """
    if not isinstance(text, str):
        raise ConditionError(f"expected the text of a condition, not a {type(text).__name__}")
    return as_sympy.to_sympy(parse_any(text.strip()))


def from_sympy(expression: Any) -> str:
    """Write a sympy condition as text that means the same, or refuse it with a ConditionError.

    >>> x, y = sympy.symbols("x y")
    >>> from_sympy(sympy.Implies(x > 0.1, 1 / y < 2))
    'x <= 0.1 OR y != 0 AND 1/y < 2'
    """
    if not isinstance(expression, sympy.Basic | bool):
        raise ConditionError(f"expected a sympy condition, not a {type(expression).__name__}")
    try:
        if not isinstance(expression, bool):
            numbers = expression.atoms(sympy.Rational, sympy.Float)
            expression = expression.xreplace({number: _exact(number) for number in numbers})
        text = to_text(_Reader().condition(expression, False))
    except RecursionError:
        raise ConditionError("the sympy condition is nested too deeply") from None
    parse(text)  # the language has limits that sympy has not
    return text


class _Remainder(sympy.Function):
    """The language's own `%`, which sympy leaves alone."""


class _Case(NamedTuple):
    """The value of an expression where some conditions hold."""

    where: tuple[Condition, ...]
    value: Expression


class _Reader:
    def __init__(self) -> None:
        self._symbols: dict[str, Any] = {}
        self._work = 0
        self._recognized = cache(self._protected)

    def condition(self, node: Any, negated: bool) -> Condition:
        """NOT moves inward, so that no comparison holds where its arithmetic is undefined."""
        self._spend(1)
        both, either = (_either, _both) if negated else (_both, _either)
        holds = partial(self.condition, negated=negated)
        fails = partial(self.condition, negated=not negated)
        match node:
            case bool() | sympy.logic.boolalg.BooleanAtom():
                return Truth(bool(node) != negated)
            case sympy.And():
                return both(map(holds, node.args))
            case sympy.Or():
                return either(map(holds, node.args))
            case sympy.Not(args=(operand,)):
                return fails(operand)
            case sympy.Implies(args=(premise, conclusion)):
                return either([fails(premise), holds(conclusion)])
            case sympy.Equivalent():
                return either([both(map(holds, node.args)), both(map(fails, node.args))])
            case sympy.Xor():
                return self._parity(node.args, not negated)
            case sympy.ITE(args=(test, then, otherwise)):
                yes, no = self.condition(test, False), self.condition(test, True)
                return _either([_both([yes, holds(then)]), _both([no, holds(otherwise)])])
            case sympy.Rel(args=sides) if type(node) in _OPERATORS:
                operator = _OPERATORS[type(node)]
                return self._comparison(syntax.OPPOSITE[operator] if negated else operator, *sides)
        raise ConditionError(
            f"{_shown(node)} is no condition: expected a comparison such as Eq(x, 1)"
        )

    def _parity(self, operands: tuple[Any, ...], odd: bool) -> Condition:
        if len(operands) == 1:
            return self.condition(operands[0], not odd)
        first, second = operands[: len(operands) // 2], operands[len(operands) // 2 :]
        return _either(
            _both([self._parity(first, own), self._parity(second, own != odd)])
            for own in (True, False)
        )

    def _comparison(self, operator: str, left: Any, right: Any) -> Condition:
        if left.is_Symbol and right.is_Symbol:
            column, cell = self._leaf(left), self._leaf(right)
            if isinstance(cell, Input) and not isinstance(column, Input):
                operator, column, cell = syntax.MIRRORED[operator], cell, column
            has_order = not isinstance(cell, Missing)
            if isinstance(column, Input) and (has_order or operator in ("=", "!=")):
                return Comparison(operator, column, cell)
        cases = []
        for a, b in _combinations([self._cases(left), self._cases(right)]):
            cases.append(_both([*a.where, *b.where, Comparison(operator, a.value, b.value)]))
            self._spend(syntax.count_nodes(cases[-1]))
        return _either(cases)

    def _leaf(self, symbol: Any) -> Expression:
        if self._symbols.setdefault(symbol.name, symbol) != symbol:
            raise ConditionError(f"two different symbols are called '{symbol.name}'")
        return as_sympy.leaf_of(symbol.name)

    def _cases(self, node: Any) -> list[_Case]:
        """Return the values of arithmetic. No case holds where sympy leaves it undefined."""
        self._spend(1)
        match node:
            case sympy.Symbol():
                if not isinstance(leaf := self._leaf(node), Input):
                    raise ConditionError(f"{node.name} is no number, and is out of place")
                return [_Case((), leaf)]
            case sympy.S.ComplexInfinity | sympy.S.NaN:  # of a division by 0, in some branch
                return []
            case sympy.Rational():
                return [_Case((), syntax.number(Fraction(node.p, node.q)))]
            case sympy.Add() if (whole := _without_floors(node)) != node:
                return self._cases(whole)
            case sympy.Add():
                return self._sum(node)
            case sympy.Mul() | sympy.Pow():
                return self._product(node)
            case sympy.Abs():
                return self._apply(partial(operate, "abs"), node.args)
            case sympy.Min() | sympy.Max():
                fold = partial(reduce, partial(operate, _FOLDED[type(node)]))
                return self._apply(lambda *values: fold(values), node.args)
            case sympy.Mod():
                return _defined("%", *map(self._cases, node.args))
            case _Remainder():
                return self._apply(partial(operate, "%"), node.args)
            case sympy.floor() | sympy.ceiling():
                return self._cases(_without_floors(node))
            case sympy.sign(args=(x,)):
                return self._cases(sympy.Piecewise((1, x > 0), (-1, x < 0), (0, True)))
            case sympy.Heaviside():
                return self._cases(node.rewrite(sympy.Piecewise))
            case sympy.Piecewise(args=(first, last)) if _is_a_bracket(first, last):
                return [_Case((), syntax.Indicator(self.condition(first.cond, False)))]
            case sympy.Piecewise():
                return self._recognized(node) or self._branches(node.args)
        raise ConditionError(f"conditions have no exact form of {_shown(node)}")

    def _sum(self, node: Any) -> list[_Case]:
        terms = sorted(node.args, key=lambda term: (term.is_Number, _is_negative(term)))
        total = self._cases(terms[0])
        for term in terms[1:]:
            sign, term = ("-", -term) if _is_negative(term) else ("+", term)
            total = _combined(partial(operate, sign), [total, self._cases(term)])
        return total

    def _product(self, node: Any) -> list[_Case]:
        above: list[list[_Case]] = []
        under: list[list[_Case]] = []
        for factor in sympy.Mul.make_args(node):
            base, exponent = factor.args if factor.is_Pow else (factor, sympy.S.One)
            if not exponent.is_Integer:
                raise ConditionError(f"{_shown(factor)} is not a whole power")
            power, cases = int(exponent), self._cases(base)
            if abs(power) != 1:
                cases = [_Case(where, Power(value, abs(power))) for where, value in cases]
            (above if power >= 0 else under).append(cases)
        top = _combined(_times, above)
        return _defined("/", top, _combined(_times, under)) if under else top

    def _protected(self, node: Any) -> list[_Case] | None:
        """Recognize `/` and `%` by building them again, as `to_sympy` does."""
        for operator, dividend, divisor in _operands(node):
            if EXPORTS[operator].sympy(sympy, dividend, divisor) == node:
                cases = self._apply(partial(operate, operator), [dividend, divisor])
                if len(cases) == 1 and all(each is Truth.TRUE for each in cases[0].where):
                    return cases
        return None

    def _branches(self, branches: Iterable[Any]) -> list[_Case]:
        cases: list[_Case] = []
        earlier: tuple[Condition, ...] = ()
        for value, test in branches:
            own = *earlier, self.condition(test, False)
            cases += [_Case(own + where, each) for where, each in self._cases(value)]
            earlier += (self.condition(test, True),)
        return cases

    def _apply(self, build: Callable[..., Expression], operands: Iterable[Any]) -> list[_Case]:
        return _combined(build, list(map(self._cases, operands)))

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MAX_LENGTH:
            raise ConditionError(f"the condition would pass the limit of {MAX_LENGTH:,} characters")


def _operands(piecewise: Any) -> Iterator[tuple[str, Any, Any]]:
    """Propose the `/` or `%` that a Piecewise could have been made from."""
    (first, test), (last, _) = piecewise.args[0], piecewise.args[-1]
    yield from _operands_of(first, last, test)
    yield from _operands_of(last, first, ~test)


def _operands_of(at_zero: Any, elsewhere: Any, test: Any) -> Iterator[tuple[str, Any, Any]]:
    factors = [
        each for term in sympy.Add.make_args(elsewhere) for each in sympy.Mul.make_args(term)
    ]
    floors = [each for each in factors if isinstance(each, sympy.floor)]
    if isinstance(test, sympy.Eq):
        for divisor in (test.lhs - test.rhs, test.rhs - test.lhs):
            yield "/", elsewhere * divisor, divisor
            yield "%", at_zero, divisor
            yield from (("%", elsewhere + divisor * floor, divisor) for floor in floors)
    above, under = sympy.fraction(elsewhere)
    yield "/", above, under
    for factor in sympy.Mul.make_args(elsewhere):
        if isinstance(factor, sympy.Piecewise):  # sympy has turned each of its branches over
            yield "/", elsewhere.xreplace({factor: sympy.S.One}), 1 / factor
    for floor in floors:
        yield "%", at_zero, (at_zero - elsewhere) / floor


def _combinations(operands: list[list[_Case]]) -> Iterable[tuple[_Case, ...]]:
    if math.prod(map(len, operands)) > MOST_CASES:
        raise ConditionError(f"a comparison has more cases than the limit of {MOST_CASES}")
    return filter(_can_happen, itertools.product(*operands))


def _can_happen(cases: tuple[_Case, ...]) -> bool:
    tests = {test for case in cases for test in case.where if type(test) is Comparison}
    return not any(syntax.without_not(test, negated=True) in tests for test in tests)


def _combined(build: Callable[..., Expression], operands: list[list[_Case]]) -> list[_Case]:
    return [
        _Case(sum((each.where for each in cases), ()), build(*(each.value for each in cases)))
        for cases in _combinations(operands)
    ]


def _defined(operator: str, left: list[_Case], right: list[_Case]) -> list[_Case]:
    """Divide, or take a remainder, as sympy does: with no value where the divisor is 0."""
    cases = []
    for a, b in _combinations([left, right]):
        value = b.value
        possible = (
            Truth(value.value != 0) if type(value) is Number else Comparison("!=", value, Number(0))
        )
        cases.append(_Case((*a.where, *b.where, possible), operate(operator, a.value, value)))
    return cases


def _times(*factors: Expression) -> Expression:
    if len(factors) > 1 and factors[0] == Number(-1):
        factors = Minus(factors[1]), *factors[2:]
    return reduce(partial(operate, "*"), factors) if factors else Number(1)


def _both(conditions: Iterable[Condition]) -> Condition:
    """Join with AND. That a cell is not missing goes without saying beside a comparison of it."""
    parts = syntax.operands_of(joined("AND", conditions), "AND")
    tests = [each for each in parts if type(each) is Comparison and each.right != Missing()]
    implied = {syntax.is_missing(name, False) for name in syntax.calculated_inputs(all_of(tests))}
    return all_of(each for each in parts if each not in implied)


def _either(conditions: Iterable[Condition]) -> Condition:
    return joined("OR", conditions)


def _without_floors(node: Any) -> Any:
    """Write the floors of a sum by remainders, so that `x - 3*floor(x/3)` comes to `x % 3`."""
    terms = []
    for term in sympy.Add.make_args(node):
        factor, rest = term.as_coeff_Mul()
        if isinstance(rest, sympy.floor | sympy.ceiling):
            sign = 1 if isinstance(rest, sympy.floor) else -1
            parts = sympy.Add.make_args(rest.args[0])
            divisor = math.lcm(*(part.as_coeff_Mul(rational=True)[0].q for part in parts))
            dividend = sign * divisor * rest.args[0]
            term = sign * factor / divisor * (dividend - _Remainder(dividend, divisor))
        terms.append(term)
    return sympy.Add(*terms)


def _exact(number: Any) -> Any:
    """Take a float for the shortest decimal that it prints as, as a table's cell is taken."""
    sizes = (number.p, number.q) if number.is_Rational else (number, 1 / (number or 1))
    if max(map(abs, sizes)) >= _LARGEST:
        raise ConditionError(f"a number with more than {syntax.MAX_DIGITS} digits")
    if number.is_Rational:
        return number
    decimal = Fraction(repr(float(number)) if sympy.Float(float(number)) == number else str(number))
    return sympy.Rational(decimal.numerator, decimal.denominator)


def _is_a_bracket(first: Any, last: Any) -> bool:
    """A bracket always has a value, and a Piecewise has none where its test divides by 0."""
    may_divide = first.has(sympy.Mod) or any(p.exp.is_negative for p in first.atoms(sympy.Pow))
    return (first.expr, *last.args) == (1, 0, sympy.true) and not may_divide


def _is_negative(term: Any) -> bool:
    return bool(term.as_coeff_Mul(rational=True)[0] < 0)


def _shown(node: Any) -> str:
    return f"{node!s:.80}"
