"""Put comparisons and terms in plain words."""

from typing import NamedTuple

from xcsgp.language import to_text
from xcsgp.language.spelling import date_text
from xcsgp.language.sums import Addend, added
from xcsgp.language.syntax import (
    Categories,
    Category,
    Comparison,
    Condition,
    Date,
    Expression,
    Indicator,
    Input,
    Missing,
    Truth,
    operands_of,
)
from xcsgp.rules.printing import points_text

Scores = dict[Expression, str]

_WORDS = {">": "above", ">=": "at least", "<": "below", "<=": "at most", "=": "", "!=": "not"}
_OF_DATES = {">": "after", ">=": "on or after", "<": "before", "<=": "on or before"}


class Line(NamedTuple):
    coefficient: str
    times: str
    tests: list[str]
    term: str
    """Without its coefficient, as a record of recurrences has it."""


def clauses(condition: Condition, scores: Scores) -> list[str]:
    parts = () if condition is Truth.TRUE else operands_of(condition, "AND")
    return [clause(p, scores) if isinstance(p, Comparison) else to_text(p) for p in parts]


def line_of(term: Addend) -> Line:
    """Word a term: what its coefficient multiplies, and the tests under which it counts."""
    coefficient, factors = term
    tests = [factor.condition for factor in factors if isinstance(factor, Indicator)]
    others = tuple(factor for factor in factors if not isinstance(factor, Indicator))
    return Line(
        points_text(coefficient).replace("-", "\N{MINUS SIGN}"),
        to_text(added([(1, others)])) if others else "",
        [each for test in tests for each in clauses(test, {})],
        to_text(added([(1, factors)])),
    )


def clause(part: Comparison, scores: Scores) -> str:
    relation = (_WORDS | _OF_DATES if isinstance(part.right, Date) else _WORDS)[part.operator]
    if isinstance(part.right, Categories):
        relation = "one of" if part.operator == "=" else "none of"
    subject = scores.get(part.left) or noun(part.left)
    return " ".join(filter(None, [subject, "is", relation, noun(part.right)]))


def noun(side: Expression) -> str:
    match side:
        case Input(name):
            return name
        case Category(text):
            return f"\N{LEFT DOUBLE QUOTATION MARK}{text}\N{RIGHT DOUBLE QUOTATION MARK}"
        case Categories(texts):
            return ", ".join(noun(Category(text)) for text in texts)
        case Date(moment):
            return date_text(moment)
        case Missing():
            return "missing"
    return to_text(side)
