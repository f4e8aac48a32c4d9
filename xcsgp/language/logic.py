"""Conditions as formulas of SMT-LIB. Inputs go by number, so no user's text reaches the solver."""

import math
from fractions import Fraction
from typing import NamedTuple

from xcsgp.language.algebra import expression_of, normalize
from xcsgp.language.domain import Domain, from_count
from xcsgp.language.evaluator import COMPARE
from xcsgp.language.operators import OPERATORS
from xcsgp.language.polynomials import Sum, TooLarge, is_compound
from xcsgp.language.spelling import name_text
from xcsgp.language.syntax import (
    Arithmetic,
    Comparison,
    Condition,
    Indicator,
    Input,
    Junction,
    Minus,
    Node,
    Not,
    Number,
    Power,
    children,
)

# The remainder by a positive number.
_PRELUDE = """
(define-fun floored ((a Int) (b Int)) Int (mod a b))
(define-fun floored_real ((a Real) (b Real)) Real (- a (* b (to_real (to_int (/ a b))))))
"""


# z3 counts its steps, but not the arithmetic within one. That was measured to grow steeply with the
# degree, and with the bits of the coefficients. It is slight for a quadratic of this many bits.
_PLAIN_BITS = 48


class Term(NamedTuple):
    text: str
    whole: bool

    @property
    def real(self) -> str:
        return f"(to_real {self.text})" if self.whole else self.text


class Logic:
    """Translates the conditions of one domain."""

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self._bits = {each.name for each in domain.inputs if each.is_bit}
        self._numbers = {name: number for number, name in enumerate(domain.names)}
        self._integers = {name_text(each.name) for each in domain.integers}
        self._variables = {name_text(name): self._term(Input(name)) for name in domain.names}
        self._atoms: dict[Comparison, str] = {}
        self._costly: dict[str, int] = {}

    def declarations(self, on_the_grid: bool = False) -> str:
        """Declare the inputs. Real ones may be held to the decimal places that runs draw."""
        lines = [_PRELUDE]
        for number, (name, low, high, places) in enumerate(self.domain.inputs):
            x = f"x{number}"
            if name in self._bits:
                lines.append(f"(declare-const {x} Bool)")
                continue
            ends = (numeral(from_count(end, places)) for end in (low, high))
            lines.append(f"(declare-const {x} {'Real' if places else 'Int'})")
            lines.append(f"(assert (<= {next(ends)} {x} {next(ends)}))")
            if places and on_the_grid:
                lines.append(f"(assert (is_int (* {10**places} {x})))")
        return "\n".join(lines)

    def formula(self, condition: Condition) -> str:
        match condition:
            case Comparison():
                if condition not in self._atoms:
                    self._atoms[condition] = self._atom(condition)
                return self._atoms[condition]
            case Junction(operator, operands):
                return f"({operator.lower()} {' '.join(map(self.formula, operands))})"
            case Not(operand):
                return f"(not {self.formula(operand)})"
        return condition.name.lower()

    def step_cost(self, formula: str) -> int:
        """Estimate how many of z3's plain steps take as long as one on a formula of this logic."""
        return max((cost for term, cost in self._costly.items() if term in formula), default=1)

    def _atom(self, comparison: Comparison) -> str:
        """Expand first: then two spellings of one curve share a term, and are easy to compare."""
        operator, left, right = comparison
        match left, right:
            case Input(name), Number(value) if name in self._bits:
                at_0, at_1 = (str(COMPARE[operator](bit, value)).lower() for bit in (0, 1))
                return f"(ite x{self._numbers[name]} {at_1} {at_0})"
        try:
            monomials, operator, bound = normalize(comparison, self._integers)
            if not monomials:
                return str(COMPARE[operator](0, bound)).lower()
            term = self._polynomial(monomials)
        except TooLarge:
            sides = self._term(left).real, self._term(right).real
            return self._priced(_compared(comparison.operator, *sides), comparison)
        if term.whole and bound.denominator != 1:
            if operator in ("=", "!="):
                return str(operator == "!=").lower()
            operator, bound = "<=" if operator[0] == "<" else ">", math.floor(bound)
        return self._priced(_compared(operator, term.text, numeral(bound)), comparison)

    def _priced(self, atom: str, comparison: Comparison) -> str:
        degree, bits = _degree_and_bits(comparison)
        if degree > 2 or (degree == 2 and bits > _PLAIN_BITS):
            self._costly[atom] = degree**4 * max(bits, 4) // _PLAIN_BITS
        return atom

    def _polynomial(self, monomials: Sum) -> Term:
        names = {name for monomial, _ in monomials for name, _ in monomial}
        for name in filter(is_compound, names - self._variables.keys()):
            self._variables[name] = self._term(expression_of(name))
        whole = all(self._variables[name].whole for name in names)
        texts = {n: self._variables[n].text if whole else self._variables[n].real for n in names}
        products = [
            f"(* {numeral(c)} {' '.join(texts[n] for n, power in monomial for _ in range(power))})"
            for monomial, c in monomials
        ]
        return Term(f"(+ 0 {' '.join(products)})", whole)

    def _term(self, node: Node) -> Term:
        match node:
            case Input(name):
                number = self._numbers[name]
                text = f"(ite x{number} 1 0)" if name in self._bits else f"x{number}"
                return Term(text, not self.domain.inputs[number].places)
            case Number(value):
                return Term(numeral(value), value.denominator == 1)
            case Indicator(condition):
                return Term(f"(ite {self.formula(condition)} 1 0)", True)
            case Minus(operand):
                text, whole = self._term(operand)
                return Term(f"(- {text})", whole)
            case Power(base, exponent):
                text, whole = self._term(base)
                power = f"(let ((a {text})) (* 1{' a' * exponent}))"
                return Term(power, whole) if exponent else Term("1", True)
            case Arithmetic(spelling, operands):
                operator, terms = OPERATORS[spelling], list(map(self._term, operands))
                whole = operator.span is not None and all(term.whole for term in terms)
                texts = [term.text if whole else term.real for term in terms]
                logic = (
                    operator.logic if whole else operator.logic.replace("floored", "floored_real")
                )
                bound = " ".join(f"({a} {text})" for a, text in zip("ab", texts, strict=False))
                return Term(f"(let ({bound}) {logic})", whole)
        raise TypeError(f"{node} is no number")


def numeral(value: int | Fraction) -> str:
    above = str(value.numerator) if value >= 0 else f"(- {-value.numerator})"
    return above if value.denominator == 1 else f"(/ {above} {value.denominator})"


def _degree_and_bits(node: Node) -> tuple[int, int]:
    """Bound the degree of some arithmetic, and roughly the bits of its coefficients."""
    match node:
        case Input() | Indicator():
            return 1, 0
        case Number(value):
            return 0, (value.numerator * value.denominator).bit_length()
    degrees, bits = zip(*map(_degree_and_bits, children(node)), strict=True)
    match node:
        case Power(_, exponent):
            return exponent * degrees[0], exponent * bits[0]
        case Arithmetic("*"):
            return sum(degrees), sum(bits)
        case Arithmetic("/" | "%"):  # to z3, a quotient by an input is as hard as a cubic
            return degrees[0] + 3 * degrees[1], sum(bits)
    return max(degrees), max(bits)


def _compared(operator: str, left: str, right: str) -> str:
    return f"({'distinct' if operator == '!=' else operator} {left} {right})"
