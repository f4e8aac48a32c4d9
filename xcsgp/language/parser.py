"""Read condition text, by precedence climbing.

The analyzer parses every distinct condition of a study, so this is a hot path.
"""

import math
from collections.abc import Callable
from datetime import datetime
from fractions import Fraction
from typing import Any, TypeVar

from xcsgp.errors import ConditionError
from xcsgp.language import syntax
from xcsgp.language.operators import BINDING, FUNCTIONS, OPERATORS
from xcsgp.language.syntax import (
    MAX_DIGITS,
    MAX_EXPONENT,
    Arithmetic,
    Category,
    Comparison,
    Condition,
    Date,
    Expression,
    Input,
    Junction,
    Minus,
    Node,
    Not,
    Number,
    Power,
    Truth,
)
from xcsgp.language.tokens import END, NAME, NUMBER, STRAY, WORD, error_at, tokenize

MAX_LENGTH = 100_000
MAX_DEPTH = 200

_QUOTES = ("`", '"')
_CATEGORY_FORM = 'a category is compared as colour = "red" or colour != "red"'
_LIST_FORM = 'a list holds categories, as in colour IN ("red", "blue"), or else numbers'
_DATE_FORM = 'a date is compared with a column, as in day >= DATE "2021-01-13"'
_SPLIT_NUMBER = [NUMBER, ",", NUMBER]
_OTHER_QUOTES = frozenset("'\u2018\u2019\u201c\u201d\u201e")
_CONDITIONS = frozenset({Comparison, Junction, Not, Truth})
_STARTS_OF_FACTORS, _ENDS_OF_FACTORS = (NAME, "(", "["), (NUMBER, ")", "]")
_ONLY_IN_FORMULAS = "in a condition, which must be exact, but only in a formula"
_ENDS_OF_OPERANDS = NAME, NUMBER, WORD, ")", "]", "TRUE", "FALSE"

T = TypeVar("T")


def parse(text: str) -> Condition:
    """Read a condition.

    >>> parse("3X0 > 10").left
    Arithmetic(operator='*', operands=(Number(value=3), Input(name='X0')))
    """
    return _read(text, _Parser.whole)


def parse_formula(text: str) -> Expression:
    """Read arithmetic. Outside any `[CONDITION]` it may hold the INEXACT functions."""
    return _read(text, _Parser.formula)


def parse_function(text: str) -> Expression:
    """Read a formula in which `pi` is the constant, and a `[CONDITION]` need not be exact."""
    return _read(text, _Parser.function)


def parse_rule(text: str) -> tuple[Condition, Expression]:
    """Read `IF condition THEN formula`."""
    return _read(text, _Parser.rule)


def _read(text: str, part: Callable[["_Parser"], T]) -> T:
    if len(text) > MAX_LENGTH:
        raise ConditionError(
            f"a condition has {len(text):,} characters; the limit is {MAX_LENGTH:,}"
        )
    parser = _Parser(text)
    try:
        return part(parser)
    except RecursionError:
        raise parser.error("nesting that is too deep to read", parser.at) from None


class _Parser:
    """The type of a subtree is known only once it is read, so subtrees are `Any` until checked."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.kinds, self.spellings = tokenize(text)
        self.at = 0
        self.nesting = 0
        self.is_function = False
        self.may_be_inexact = False
        self.height = 0  # of the subtree read last

    def whole(self, end: str = END) -> Condition:
        node = self.subtree(syntax.OR)
        self.expect(end, "an operator" if end == END else end)
        return self.condition(node, self.at - 1)

    def formula(self) -> Expression:
        self.may_be_inexact = True
        start, node = self.at, self.subtree(syntax.OR)
        self.check_depth(self.height + 1)  # so that it can stand in a comparison
        self.expect(END, "an operator")
        return self.number(node, start)

    def function(self) -> Expression:
        self.is_function = True
        return self.formula()

    def rule(self) -> tuple[Condition, Expression]:
        """A column may be called IF or THEN, so THEN is a keyword only where an operator is due."""
        if self.spellings[0].upper() != "IF":
            raise self.unexpected("IF")
        for place, spelling in enumerate(self.spellings[2:], 2):
            if spelling.upper() == "THEN" and self.kinds[place - 1] in _ENDS_OF_OPERANDS:
                self.kinds[place] = "THEN"
                break
        self.at = 1
        return self.whole("THEN"), self.formula()

    def subtree(self, loosest: int) -> Any:
        """Read an operand and every following operator that binds at least as tightly."""
        start = self.at
        level = self.kinds[start] != "("  # a bracket is counted inside, so `NOT(` is one level
        level |= start > 0 and self.kinds[start - 1] == "("
        self.check_depth(self.nesting)
        self.nesting += level
        node = self.operand()
        while True:
            operator = self.kinds[self.at]
            implied = operator in _STARTS_OF_FACTORS and self.kinds[self.at - 1] in _ENDS_OF_FACTORS
            binding = syntax.PRODUCT if implied else BINDING.get(operator, 0)
            if binding < loosest or (implied and type(node) in _CONDITIONS):
                break
            if binding <= syntax.AND:
                node = self.junction(self.condition(node, self.at), operator)
            elif binding == syntax.COMPARISON:
                node = self.comparisons(self.side(node, start))
            elif binding == syntax.POWER:
                node = self.power(self.number(node, start))
            else:
                self.at += not implied
                left = self.number(node, start)
                node = Arithmetic("*" if implied else operator, (left, self.right_side(binding)))
            self.height += 1
            self.check_depth(self.height)
        self.nesting -= level
        return node

    def operand(self) -> Any:
        kind, spelling = self.kinds[self.at], self.spellings[self.at]
        self.at += 1
        self.height = 0
        if kind == NAME:
            if self.kinds[self.at] == "(":
                return self.call(spelling)
            if self.kinds[self.at] == WORD and spelling.upper() == "DATE":
                return self.date()
            if self.is_function and spelling == "pi":
                return Number(Fraction(repr(math.pi)))
            column = Input(spelling[1:-1].replace("``", "`") if spelling[0] == "`" else spelling)
            if self.spellings[self.at + (self.kinds[self.at] == "NOT")].upper() == "IN":
                return self.membership(column)
            return self.missing_test(column) if self.kinds[self.at] == NAME else column
        if kind == NUMBER:
            return syntax.number(self.literal(spelling))
        if kind == "(":
            node = self.subtree(syntax.OR)
            self.expect(")", "')'")
            return node
        if kind == "[":
            outside, self.may_be_inexact = self.may_be_inexact, self.is_function
            node = self.condition(self.subtree(syntax.OR), self.at)
            self.may_be_inexact = outside
            self.expect("]", "']'")
            self.height += 1
            return syntax.Indicator(node)
        if kind == "NOT":
            node = self.condition(self.subtree(syntax.NOT), self.at)
            self.height += 1
            return Not(node)
        if kind == "-":
            node = self.right_side(syntax.SIGN)
            self.height += 1
            return Number(-node.value) if type(node) is Number else Minus(node)
        if kind in ("TRUE", "FALSE"):
            return Truth[kind]
        self.at -= 1
        raise self.unexpected("a number, an input or '('")

    def call(self, name: str) -> Expression:
        """Read a function's operands. Its name is no keyword, so a column may be called so."""
        start, operator = self.at - 1, OPERATORS.get(name.lower())
        if (is_inexact := name.lower() in syntax.INEXACT) and not self.may_be_inexact:
            raise self.error(f"there is no function '{name}' {_ONLY_IN_FORMULAS}", start)
        if operator is None and not is_inexact:
            inexact = syntax.INEXACT * self.may_be_inexact
            known = ", ".join([*filter(str.isalpha, OPERATORS), *inexact])
            meant = FUNCTIONS.get(name.lower())
            hint = f"write a {meant.spelling} b" if meant else "to multiply, write '*'"
            hint = "log is the natural logarithm" if inexact and name.lower() == "ln" else hint
            raise self.error(f"there is no function '{name}', only {known} ({hint})", start)
        operands: list[Any] = []
        height = 0
        while not operands or self.kinds[self.at] == ",":
            self.at += 1
            first = self.at
            operands.append(self.number(self.subtree(syntax.OR), first))
            height = max(height, self.height)
        self.expect(")", "')'")
        if len(operands) != (arity := operator.arity if operator else 1):
            wanted = "one number" if arity == 1 else f"{arity} numbers"
            raise self.error(f"{name.lower()} takes {wanted}, not {len(operands)}", start)
        self.height = height + 1
        self.check_depth(self.height)
        if operator is None:
            return syntax.Call(name.lower(), operands[0])
        return Arithmetic(operator.spelling, tuple(operands))

    def date(self) -> Date:
        try:
            moment = datetime.fromisoformat(self.spellings[self.at][1:-1])
        except ValueError:
            moment = None
        if moment is None or moment.tzinfo is not None:
            raise self.error('write a date as "2021-01-13" or "2021-01-13 14:30:00"', self.at)
        self.at += 1
        return Date(moment)

    def missing_test(self, column: Input) -> Any:
        """Read `IS MISSING`. These are no keywords, so that a column may still be called so."""
        if self.spellings[self.at].upper() != "IS":
            return column
        negated = self.kinds[self.at + 1] == "NOT"
        self.at += 1 + negated
        if self.spellings[self.at].upper() != "MISSING":
            raise self.unexpected("MISSING")
        self.at += 1
        return syntax.is_missing(column.name, not negated)

    def membership(self, column: Input) -> Condition:
        """Read `IN (...)` or `NOT IN (...)`. With numbers it is short for several comparisons."""
        among = self.kinds[self.at] != "NOT"
        self.at += 1 if among else 2
        if self.kinds[self.at] != "(":
            raise self.unexpected("'('")
        members: list[Any] = []
        while not members or self.kinds[self.at] == ",":
            self.at += 1
            start = self.at
            members.append(self.word() if self.kinds[start] == WORD else self.operand())
            if type(members[-1]) not in (str, Number) or type(members[-1]) is not type(members[0]):
                raise self.error(_LIST_FORM, start)
        if self.kinds[self.at] != ")":
            raise self.error("expected ',' or ')'", self.at)
        self.at += 1
        if type(members[0]) is str:
            return syntax.is_among(column.name, members, among)
        join, operator = (syntax.any_of, "=") if among else (syntax.all_of, "!=")
        return join(Comparison(operator, column, member) for member in members)

    def word(self) -> str:
        self.at += 1
        return self.spellings[self.at - 1][1:-1].replace('""', '"')

    def right_side(self, binding: int) -> Any:
        start, height = self.at, self.height
        check = self.side if binding == syntax.COMPARISON else self.number
        node = check(self.subtree(binding + 1), start)
        self.height = max(self.height, height)
        return node

    def junction(self, first: Condition, operator: str) -> Junction:
        operands, height = [first], self.height
        while self.kinds[self.at] == operator:
            self.at += 1
            operands.append(self.condition(self.subtree(BINDING[operator] + 1), self.at))
            height = max(height, self.height)
        self.height = height
        return Junction(operator, tuple(operands))

    def comparisons(self, left: Any) -> Condition:
        """Read `a < b`, or a chain `a < b < c`, which means `a < b AND b < c`."""
        links: list[Condition] = []
        while BINDING.get(operator := self.kinds[self.at]) == syntax.COMPARISON:
            self.at += 1
            if self.kinds[self.at] == WORD and not links:
                return self.category_test(left, operator)
            start, right = self.at, self.right_side(syntax.COMPARISON)
            link = Comparison(operator, left, right)
            if type(left) is Date:
                link = Comparison(syntax.MIRRORED[operator], right, left)
            if type(link.right) is Date and type(link.left) is not Input:
                raise self.error(_DATE_FORM, start)
            links.append(link)
            left = right
        return syntax.all_of(links)

    def category_test(self, column: Any, operator: str) -> Comparison:
        if type(column) is not Input:
            raise self.error(_CATEGORY_FORM, self.at)
        return Comparison(operator, column, Category(self.word()))

    def power(self, base: Any) -> Power:
        self.at += 1
        start = self.at
        exponent = self.right_side(syntax.SIGN)
        if type(exponent) is not Number or type(exponent.value) is not int or exponent.value < 0:
            raise self.error("an exponent must be a whole number, 0 or more", start)
        if exponent.value * _nested_exponent(base) > MAX_EXPONENT:
            raise self.error(f"a power above the limit of {MAX_EXPONENT}", start)
        return Power(base, exponent.value)

    def literal(self, spelling: str) -> int | Fraction:
        if len(spelling) <= MAX_DIGITS and spelling.isdigit():
            return int(spelling)
        digits, _, exponent = spelling.lower().partition("e")
        if exponent.startswith(("+", "-")):
            cause = f"'{spelling}' could be a number or a sum: write the number out, or use '*'"
            raise self.error(cause, self.at - 1)
        if len(spelling) > MAX_DIGITS or len(digits) + int(exponent or 0) > MAX_DIGITS:
            raise self.error(f"a number with more than {MAX_DIGITS} digits", self.at - 1)
        return Fraction(spelling)

    def number(self, node: Any, start: int) -> Any:
        if type(node) is Date:
            raise self.error(_DATE_FORM, start)
        return self.side(node, start)

    def side(self, node: Any, start: int) -> Any:
        if type(node) in _CONDITIONS:
            hint = " (in [...] it counts as 1 or 0)" * self.may_be_inexact
            raise self.error("expected a number but found a condition" + hint, start)
        return node

    def condition(self, node: Any, end: int) -> Condition:
        if type(node) not in _CONDITIONS:
            raise self.error("expected a comparison such as '> 0'", end)
        return node

    def expect(self, kind: str, wanted: str) -> None:
        if self.kinds[self.at] != kind:
            raise self.unexpected(wanted)
        self.at += 1

    def check_depth(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise self.error(f"more than {MAX_DEPTH} levels of nesting", self.at)

    def unexpected(self, wanted: str) -> ConditionError:
        kind, spelling = self.kinds[self.at], self.spellings[self.at]
        if kind in (",", "[", "]"):
            is_in_a_number = self.at > 0 and self.kinds[self.at - 1 : self.at + 2] == _SPLIT_NUMBER
            hint = " (write numbers like 1234.5)" * is_in_a_number
            return self.error(f"unexpected '{kind}'{hint}", self.at)
        if spelling in _OTHER_QUOTES:
            return self.error(f'unexpected {spelling!r} (write a category like "north")', self.at)
        if kind == STRAY:
            return self.error(
                f"{'unclosed' if spelling in _QUOTES else 'unexpected'} {spelling!r}", self.at
            )
        if kind == WORD:
            return self.error(_CATEGORY_FORM, self.at)
        found = "the end" if kind == END else repr(spelling)
        return self.error(f"expected {wanted} but found {found}", self.at)

    def error(self, cause: str, token: int) -> ConditionError:
        return error_at(self.text, token, cause)


def _nested_exponent(node: Node) -> int:
    """Return the largest product of exponents on a path down a tree: 6 for `(X0^2 + 1)^3`."""
    inner = max(map(_nested_exponent, syntax.children(node)), default=1)
    return inner * max(node.exponent, 1) if isinstance(node, Power) else inner
