"""Rules as a LaTeX table that needs no packages."""

import re
from collections.abc import Iterable
from datetime import datetime
from fractions import Fraction
from typing import ClassVar

from xcsgp.data.column import Column
from xcsgp.data.table import Label
from xcsgp.language import is_ternary, syntax
from xcsgp.language.spelling import Spelt, date_text, number_text
from xcsgp.language.sums import Addend, added, addends
from xcsgp.language.syntax import (
    Arithmetic,
    Call,
    Condition,
    Expression,
    Indicator,
    Power,
    Truth,
    all_of,
)
from xcsgp.rules.exports.dialect import Dialect
from xcsgp.rules.exports.latex_text import escape
from xcsgp.rules.exports.operators import EXPORTS
from xcsgp.rules.odds import Odds
from xcsgp.rules.printing import float_text, tests_of
from xcsgp.rules.risks import risks_of
from xcsgp.rules.rule_list import RuleList
from xcsgp.rules.scores import with_scores
from xcsgp.rules.terms import Terms

_TERM_COLUMNS = r"rp{0.6\linewidth}"


class Latex(Dialect):
    words: ClassVar = {
        **{"<=": r"\le", ">=": r"\ge", "!=": r"\ne"},
        **{"IN": r"\in", "NOT IN": r"\notin"},
        **{"AND": r"\wedge", "OR": r"\vee", "NOT": r"\neg"},
        **{"TRUE": r"\mathrm{true}", "FALSE": r"\mathrm{false}"},
    }

    def name(self, name: str) -> str:
        numbered = re.fullmatch(r"([A-Za-z])([0-9]+)", name)
        return f"{numbered[1]}_{{{numbered[2]}}}" if numbered else rf"\textit{{{escape(name)}}}"

    def category(self, text: str) -> str:
        return rf"\textrm{{``{escape(text)}''}}"

    def categories(self, texts: Iterable[str]) -> str:
        # A formula breaks at no comma unless it is told that it may.
        return r"\{" + r",\allowbreak ".join(map(self.category, texts)) + r"\}"

    def missing(self, name: str, missing: bool) -> Spelt:
        return (
            rf"{self.name(name)}\textrm{{ is {'' if missing else 'not '}missing}}",
            syntax.COMPARISON,
        )

    def date_test(self, name: str, operator: str, moment: datetime) -> Spelt:
        return self._test(name, operator, rf"\textrm{{{date_text(moment)}}}")

    def level_test(self, name: str, operator: str, word: str) -> Spelt:
        return self._test(name, operator, self.category(word))

    def _test(self, name: str, operator: str, value: str) -> Spelt:
        return f"{self.name(name)} {self.word(operator)} {value}", syntax.COMPARISON

    def magnitude(self, value: int | Fraction) -> str:
        text = number_text(value)
        return rf"{{\frac{{{value.numerator}}}{{{value.denominator}}}}}" if "/" in text else text

    def power(self, node: Power) -> Spelt:
        return f"{self.text(node.base, syntax.ATOM)}^{{{node.exponent}}}", syntax.POWER

    def arithmetic(self, node: Arithmetic) -> Spelt:
        return EXPORTS[node.operator].latex(*map(self.spell, node.operands))

    def indicator(self, node: Indicator) -> Spelt:
        return f"[{self.text(node.condition)}]", syntax.ATOM

    def call(self, node: Call) -> Spelt:
        operand = self.text(node.operand)
        if node.name == "sqrt":
            return rf"\sqrt{{{operand}}}", syntax.POWER
        return rf"\{'ln' if node.name == 'log' else node.name}({operand})", syntax.ATOM

    def label(self, label: Label) -> str:
        return escape(label)

    def formula(self, formula: Expression) -> str:
        return f"${self.text(formula)}$"


def write(
    rules: RuleList,
    answers: list[Label],
    inputs: list[Column],
    remarks: list[str],
    printed: list[tuple[str, str, str]],
) -> str:
    """`printed` has the text, the coverage and the accuracy of each rule that is listed."""
    latex, rows = Latex(inputs), []
    for (condition, head), (text, *shares) in zip(rules, printed, strict=False):
        start = rf"\texttt{{{escape(text)}}}" if is_ternary(text) else f"${latex.text(condition)}$"
        rows.append(" & ".join([start, latex.head(head, answers), *map(escape, shares)]) + r" \\")
    columns = r"p{0.3\linewidth}" * 2 if rules.formulas else r"p{0.55\linewidth}l"
    figure = "Error" if isinstance(rules[-1].head, Expression) else "Accuracy"
    heading = rf"Condition & Answer & Coverage & {figure} \\"
    return _tabular(remarks, f"{columns}rr", [[heading], rows])


def write_terms(
    rules: RuleList,
    answers: list[Label],
    inputs: list[Column],
    remarks: list[str],
    label: str,
    odds: Odds | None,
) -> str:
    """Write a table's formulas, or its scorecard, with a row for each term."""
    latex = Latex(inputs)
    name, parts = f"${latex.name(label)}$", []

    def start(condition: Condition) -> str:
        return "Otherwise " if condition is Truth.TRUE else f"If ${latex.text(condition)}$, "

    if odds is None:
        for rule, terms in zip(rules, map(Terms.of, rules.formulas), strict=True):
            total = f"is {'$e$ to the power of ' * terms.is_exponent}this sum"
            total += f", and at least ${latex.text(terms.floor)}$" if terms.floor else ""
            total += f", and at most ${latex.text(terms.ceiling)}$" if terms.ceiling else ""
            heading = _across(f"{start(rule.condition) * (len(rules) > 1)}{name} {total}:")
            parts += [[heading], _term_rows(terms.addends, latex)]
        return _tabular(remarks, _TERM_COLUMNS, parts)
    for place in odds.listed(rules):
        heading = _across(f"Points for {name} = {escape(answers[place])}")
        parts += [[heading], _term_rows(addends(odds.sums[place]), latex)]
    if odds.lone is None:
        lines = [f"The most points win, the {'first' if odds.first_wins else 'last'} on a tie."]
    else:
        names = {odds.sums[odds.lone]: "points"}
        lines = [
            f"{start(with_scores(c, names))}{name} = {latex.head(h, answers)}." for c, h in rules
        ]
    lines.append(f"The odds double every {float_text(odds.doubling)} points.")
    lines += [
        f"Chances leave out ${float_text(shift)}$ points of {escape(answer)}."
        for answer, shift in zip(answers, odds.shifts, strict=True)
        if shift
    ]
    (unit, *points), (meaning, *chances) = risks_of(odds, answers).cells
    risks = [rf"${a}$ & {escape(b)} \\" for a, b in zip(points, chances, strict=True)]
    parts += [list(map(_across, lines)), [rf"{unit} & {escape(meaning)} \\"], risks]
    return _tabular(remarks, _TERM_COLUMNS, parts)


def _term_rows(terms: list[Addend], latex: Latex) -> list[str]:
    rows = []
    for coefficient, factors in terms:
        if tests := tests_of(factors):
            term = f"if ${latex.text(all_of(tests))}$"
        else:
            product = latex.text(added([(1, factors)]), syntax.PRODUCT)
            term = rf"$\times\;{product}$" if factors else "always"
        rows.append(rf"${'+' * (coefficient > 0)}{latex.number(coefficient)[0]}$ & {term} \\")
    return rows


def _across(text: str) -> str:
    return rf"\multicolumn{{2}}{{p{{0.8\linewidth}}}}{{\raggedright {text}}} \\"


def _tabular(remarks: list[str], columns: str, parts: list[list[str]]) -> str:
    rows = (row for part in parts for row in [*part, r"\hline"])
    table = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", *rows, r"\end{tabular}"]
    return "\n".join([*(f"% {line}" for line in remarks), *table])
