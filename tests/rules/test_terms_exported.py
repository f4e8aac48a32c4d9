"""Formulas and scorecards mean the same in every export, on any cell."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given, settings

from tests import naive
from tests.databases import in_duckdb, in_postgres, in_sqlite
from tests.rule_sets import one_rule
from tests.strategies import NAMES, with_brackets
from xcsgp.data.column import Column
from xcsgp.language import parse_rule
from xcsgp.rules import Figures, Rule, RuleList, RuleSet
from xcsgp.rules.formulas import FormulaCells
from xcsgp.rules.odds import Odds

NAN, INF = math.nan, math.inf
INPUTS = [
    Column(name="log", kind="decimal", usual=2, is_logged=True, infinite=True),
    Column(name="sum1", usual=-3, sentinels=(-999,)),
    Column(name="score", kind="category"),
]
ROWS = list(itertools.product([NAN, INF, -1, 0, 0.1, 5000], [NAN, -999, 0, 7], [None, "a", "new"]))


def in_python(rules, rows):
    namespace = {}
    exec(rules.export("python"), namespace)
    return [namespace["predict"](*row) for row in rows]


def in_every_export(rules, rows, postgres):
    frame = pd.DataFrame(rows, columns=[column.name for column in rules.inputs])
    yield in_python(rules, rows)
    yield in_sqlite(rules.export("sql"), frame)
    yield in_duckdb(rules.export("sql"), frame)
    for dialect in (None, "postgres") if postgres else ():
        yield in_postgres(rules.export("sql", dialect), frame, postgres)


def rule_set(rules, inputs=INPUTS, **others):
    return RuleSet(rules, [Figures(1 / len(rules))] * len(rules), inputs, **others)


def formulas(*texts):
    return RuleList(Rule(*parse_rule(text)) for text in texts)


@pytest.mark.parametrize(
    ("formula", "right"),
    [
        ("2*log(log) - sum1", lambda x, n, _: 2 * math.log(x) - n),
        (
            "exp(1 + 0.5*log*sum1 + log)",
            lambda x, n, _: math.exp(np.clip(1 + x * n / 2 + x, -700, 700)),
        ),
        ("max(2 + 0.25*sum1*log - 3*sum1, 0)", lambda x, n, _: max(2 + n * x / 4 - 3 * n, 0)),
        ("log(max(sum1, 2))*min(log, 3)", lambda x, n, _: math.log(max(n, 2)) * min(x, 3)),
        ("max(log(sum1), 1)", lambda x, n, _: max(math.log(n), 1) if n > 0 else NAN),
        ("sqrt(sum1)/log^2", lambda x, n, _: math.sqrt(n) / x**2 if n >= 0 else NAN),
        (
            'sum1*[score != "a"] + [score IS MISSING]',
            lambda x, n, r: n * (r[2] == "new") + (not r[2]),
        ),
        (
            "[log <= 0] + 2*[log > 9] + 4*[sum1 < 0]",
            lambda x, n, r: (r[0] <= 0) + 2 * (r[0] > 9) + 4 * (r[1] < 0),
        ),
    ],
)
def test_a_formula_reads_the_usual_number_and_a_test_reads_the_cell(formula, right, postgres):
    values = [
        right(row[0] if 0 < row[0] < INF else 2, row[1] if row[1] > -999 else -3, row)
        for row in ROWS
    ]
    near = pytest.approx(values, rel=1e-12, abs=0, nan_ok=True)
    rules, columns = formulas(f"IF TRUE THEN {formula}"), zip(*ROWS, strict=True)
    cells = {c.name: np.array(each) for c, each in zip(INPUTS, columns, strict=True)}
    assert FormulaCells(cells, INPUTS, len(ROWS)).answers(rules).tolist() == near
    for answers in in_every_export(rule_set(rules), ROWS, postgres):
        assert [NAN if each is None else each for each in answers] == near


@pytest.mark.parametrize("operator", [">", ">="])
def test_a_scorecard_breaks_ties_alike_and_adds_each_score_once(operator, postgres):
    scores = [
        '0.1*[score = "a"] + 0.2*[sum1 = 7] - [log IS MISSING]',
        '3*log + 41*[score NOT IN ("a", "b")]*[sum1 > 0]',
        "[log > 9] - [log <= 0] + 2000000000*[sum1 < 0] + 2000000000*[sum1 < 0]",
    ]
    odds = Odds(scores=scores, shifts=[0] * 3, doubling=1, first_wins=operator == ">=")
    rules = odds.rule_list([0, 1, 2])
    columns = {c.name: np.array(x) for c, x in zip(INPUTS, zip(*ROWS, strict=True), strict=True)}
    right, card = rules.predict(columns, len(ROWS)).tolist(), rule_set(rules, answers=[0, 1, 2])
    assert right[ROWS.index((0.1, 7, "a"))] == (1 if operator == ">" else 0)
    assert all(answers == right for answers in in_every_export(card, ROWS, postgres))
    assert card.export("python").count("41 *") == card.export("sql", "postgres").count("41 *") == 1


@settings(max_examples=80)
@given(with_brackets("X0 IS MISSING"))
def test_any_condition_with_brackets(condition):
    for cells, column in (([None, 0, 0.1, -0.3, 3], Column), ([-2, 0, 1, 3], Column.plain)):
        points = list(itertools.product(cells, repeat=2))
        rows = [{n: c and Fraction(str(c)) for n, c in zip(NAMES, p, strict=True)} for p in points]
        right = [int(bool(naive.value(condition, row))) for row in rows]
        rules = one_rule(condition, [column(name=name) for name in NAMES])
        assert in_python(rules, points) == right
        assert in_sqlite(rules.export("sql"), pd.DataFrame(points, columns=NAMES)) == right


def test_a_formula_in_sympy():
    ((_, formula),) = rule_set(formulas("IF TRUE THEN exp(2*log(log) + [sum1 > 1])")).to_sympy()
    at = {sympy.Symbol("log"): 3, sympy.Symbol("sum1"): 2}
    assert formula.subs(at) == 9 * sympy.E
