"""Print formulas and scorecards, a term to a line. `xcsgp score` reads this text back.

A statement is a line at the margin, with the indented lines after it.
"""

from collections.abc import Sequence
from fractions import Fraction

from xcsgp.data.table import Label
from xcsgp.language import to_text
from xcsgp.language.printer import Printer
from xcsgp.language.spelling import name_text, number_text
from xcsgp.language.sums import Addend, added, addends
from xcsgp.language.syntax import (
    SUM,
    Category,
    Condition,
    Expression,
    Indicator,
    Truth,
    all_of,
)
from xcsgp.rules.cards import Card
from xcsgp.rules.odds import Odds
from xcsgp.rules.rule_list import Head, RuleList
from xcsgp.rules.scores import with_scores
from xcsgp.rules.terms import Terms


def formula_lines(rules: RuleList, label: str) -> list[str]:
    lines = []
    for rule, formula in zip(rules, rules.formulas, strict=True):
        first, *others = Terms.of(formula).lines()
        start = _start(rule.condition) if len(rules) > 1 else ""
        lines += [f"{start}{name_text(label)} = {first}".rstrip(), *others]
    return lines


def card_lines(rules: RuleList, odds: Odds, label: str, classes: Sequence[Label]) -> list[str]:
    def answer(place: Head) -> str:
        assert isinstance(place, int)
        name = classes[place]
        return f"{name_text(label)} = {to_text(Category(name)) if isinstance(name, str) else name}"

    scores = {place: addends(odds.sums[place]) for place in odds.listed(rules)}
    width = max(len(points_text(c)) for terms in scores.values() for c, _ in terms) + 4
    lines = []
    for place, terms in scores.items():
        lines.append(f"POINTS FOR {answer(place)}")
        lines += [f"{points_text(term[0]):>{width}}  {_earned_by(term)}" for term in terms]
    if odds.lone is None:
        lines.append(f"MOST POINTS WIN, THE {'FIRST' if odds.first_wins else 'LAST'} ON A TIE")
    else:
        names = {odds.sums[odds.lone]: "POINTS"}
        lines += [_start(with_scores(c, names)) + answer(head) for c, head in rules]
    lines.append(f"ODDS DOUBLE EVERY {float_text(odds.doubling)} POINTS")
    shifts = [(place, float_text(shift)) for place, shift in enumerate(odds.shifts) if shift]
    return lines + [f"CHANCES LEAVE OUT {shift} POINTS OF {answer(k)}" for k, shift in shifts]


def first_wins(rules: RuleList) -> bool:
    """Tell whether a tie of points goes to the earlier class of a scorecard."""
    return isinstance(rules, Card) and rules.first_wins


def points_text(points: int | Fraction) -> str:
    return "+" * (points > 0) + number_text(points)


def float_text(value: float) -> str:
    return number_text(Fraction(repr(value)))


def tests_of(factors: Sequence[Expression]) -> list[Condition]:
    """Return the conditions of a term that holds nothing else."""
    tests = [factor.condition for factor in factors if isinstance(factor, Indicator)]
    return tests if len(tests) == len(factors) else []


def _earned_by(term: Addend) -> str:
    if tests := tests_of(factors := term[1]):
        return f"if {to_text(all_of(tests))}"
    return f"times {Printer().text(added([(1, factors)]), SUM + 1)}" if factors else "always"


def _start(condition: Condition) -> str:
    return "ELSE " if condition is Truth.TRUE else f"IF {to_text(condition)} THEN "
