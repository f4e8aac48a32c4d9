"""What a list of rules answers, whether they end in classes or in formulas."""

import itertools
import math
import shutil
import subprocess
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from tests import naive
from tests.databases import in_duckdb, in_postgres, in_sqlite
from tests.strategies import NAMES, conditions
from xcsgp.data.column import Column
from xcsgp.errors import ConditionError
from xcsgp.language import matches, parse, parse_formula, parse_rule, to_text
from xcsgp.language.syntax import Truth, comparisons_in
from xcsgp.rules import Figures, Rule, RuleList, RuleSet, Wording

NAN = math.nan
POINTS = list(itertools.product([-3, 0, 1, 4], [-2, 0, 1, 7]))
COLUMNS = dict(zip(NAMES, np.array(POINTS).T, strict=True))
ROWS = [dict(zip(NAMES, map(Fraction, point), strict=True)) for point in POINTS]

TEXTS = [
    'IF site = "north" THEN 0.25*age - 3/dose + 1.5',
    "IF age > 50 THEN max(age, dose^2) % 7",
    "IF dose IS MISSING THEN -2",
    "IF TRUE THEN age*dose/3",
]
FRAME = pd.DataFrame(
    [
        ("north", 40, 2, 0.25 * 40 - 3 / 2 + 1.5),
        ("north", 40, 0, 0.25 * 40 - 1 + 1.5),  # x/0 is 1
        ("north", NAN, 2, NAN),
        ("north", 40, NAN, NAN),
        ("south", 60, 9.5, 9.5**2 % 7),
        ("south", 60, -1, 60 % 7),
        ("south", 60, NAN, NAN),
        (None, NAN, NAN, -2),
        ("south", 20, 0.1, 20 * 0.1 / 3),
        ("south", NAN, 0.1, NAN),
    ],
    columns=["site", "age", "dose", "right"],
).astype({"site": object})
INPUTS = [
    Column(name="site", kind="category"),
    Column(name="age"),
    Column(name="dose", kind="decimal"),
]


def rule_set(texts, inputs=INPUTS):
    rules = RuleList(Rule(*parse_rule(text)) for text in texts)
    return RuleSet(rules, [Figures(1 / len(rules))] * len(rules), inputs)


def in_python(rules, rows):
    namespace = {}
    exec(rules.export("python"), namespace)
    return [namespace["predict"](*row) for row in rows]


def near(numbers):
    return pytest.approx(list(numbers), rel=1e-12, abs=1e-12, nan_ok=True)


def floats(cells):
    return [NAN if cell is None else cell for cell in cells]


@settings(max_examples=40)
@given(st.lists(st.builds(Rule, conditions(), st.integers(0, 2)), max_size=4), st.integers(0, 2))
def test_the_first_rule_that_matches_answers(chosen, otherwise):
    rules = RuleList.closed(chosen, otherwise)
    right = [next((a for c, a in chosen if naive.value(c, row)), otherwise) for row in ROWS]
    assert rules.predict(COLUMNS, len(ROWS)).tolist() == right
    for answer in range(3):
        assert matches(rules.where(answer), COLUMNS).tolist() == [a == answer for a in right]


def test_a_formula_is_missing_only_where_its_own_cells_are():
    columns = {name: FRAME[name].to_numpy() for name in ("age", "dose")}
    columns["site"] = np.array([s if isinstance(s, str) else None for s in FRAME["site"]], object)
    assert rule_set(TEXTS).rule_list.predict(columns, len(FRAME)).tolist() == near(FRAME["right"])


def test_formulas_in_python_and_every_database(postgres):
    rules, frame, right = rule_set(TEXTS), FRAME.iloc[:, :3], near(FRAME["right"])
    assert in_python(rules, frame.to_numpy()) == right
    for dialect in (None, "sqlite"):
        assert floats(in_sqlite(rules.export("sql", dialect), frame)) == right
    for dialect in (None, "duckdb"):
        assert floats(in_duckdb(rules.export("sql", dialect), frame)) == right
    for dialect in (None, "postgres") if postgres else ():
        assert floats(in_postgres(rules.export("sql", dialect), frame, postgres)) == right


@settings(max_examples=60)
@given(conditions(), st.booleans())
def test_any_arithmetic_is_a_formula(condition, is_plain):
    inputs = [Column.plain(name) if is_plain else Column(name=name) for name in NAMES]
    for formula in [part.left for part in comparisons_in(condition)][:2]:
        rules = rule_set([f"IF TRUE THEN {to_text(formula)}"], inputs)
        right = near(float(naive.value(formula, row)) for row in ROWS)
        assert rules.rule_list.predict(COLUMNS, len(ROWS)).tolist() == right
        assert in_python(rules, POINTS) == right
        assert in_sqlite(rules.export("sql"), pd.DataFrame(COLUMNS)) == right


def test_long_decimals_of_integer_inputs_do_not_overflow(postgres):
    formula = "0.123457*X0 + 0.000003*X1 - 0.77777777777777777777777*X0*X1/7 + 70000*70000"
    rules = rule_set([f"IF TRUE THEN {formula}"], list(map(Column.plain, NAMES)))
    a, b = 2_000_000_000, -1_999_999_999
    right = near([0.123457 * a + 0.000003 * b - a * b / 9 + 70000**2])
    frame = pd.DataFrame({"X0": [a], "X1": [b]})
    assert rules.rule_list.predict(dict(frame.items()), 1).tolist() == right
    query = rules.export("sql")
    assert in_sqlite(query, frame) == right and in_duckdb(query, frame) == right
    assert postgres is None or in_postgres(query, frame, postgres) == right


def test_a_value_that_no_float_holds_spoils_no_other_row():
    rules = rule_set(["IF x < 0 THEN x^3", "IF x > 100 THEN 1", "IF TRUE THEN x^2/4"]).rule_list
    assert rules.predict({"x": np.array([3, 1e200, -1e200])}, 3).tolist() == [2.25, 1, -math.inf]


def test_formulas_are_printed_and_saved_as_they_parse():
    rules = rule_set(TEXTS)
    lines = str(rules).split("\n")
    assert lines[0].split() == ["rule", "coverage"]
    assert [line.split(maxsplit=2)[2] for line in lines[1:5]] == TEXTS
    assert "Division is exact, and x/0 is 1." in lines
    saved = rules.as_json()["rules"]
    assert [Rule(parse(r["condition"]), parse_formula(r["formula"])) for r in saved] == [
        *rules.rule_list
    ]
    assert list(rules.table()) == ["condition", "formula", "coverage", "accuracy"]
    adapter = TypeAdapter(RuleSet)
    assert adapter.validate_json(adapter.dump_json(rules)) == rules


def test_formulas_in_sympy_and_latex(tmp_path):
    rules, (age, dose) = (
        rule_set(["IF age > 50 THEN 0.5*age^2", TEXTS[-1]]),
        sympy.symbols("age dose"),
    )
    (first, square), (last, product) = rules.to_sympy()
    assert (first, square, last) == (age > 50, age**2 / 2, sympy.true)
    assert product == age * dose / 3
    table = rules.export("latex")
    assert r"$\textit{age} > 50$ & $0.5 \cdot \textit{age}^{2}$ & 50.0\%" in table
    if shutil.which("pdflatex"):
        page = f"\\documentclass{{article}}\\begin{{document}}\n{table}\n\\end{{document}}"
        (tmp_path / "rules.tex").write_text(page, "utf-8")
        subprocess.run(["pdflatex", "-halt-on-error", "rules.tex"], cwd=tmp_path, check=True)


def test_inputs_may_be_called_if_then_and_float():
    text = "IF THEN > IF AND IF < 9 THEN THEN*float"
    rules = rule_set(
        [text, "if true then 2then"], list(map(Column.plain, ["IF", "THEN", "float", "then"]))
    )
    assert rules.rule_list[1] == (Truth.TRUE, parse_formula("2*then"))
    assert text in str(rules)
    assert in_python(rules, [(1, 2, 3, 4), (2, 1, 3, 4)]) == [6, 8]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x > 1 THEN 2", "expected IF but found 'x' at column 1"),
        ("IF x > 1", "expected THEN but found the end"),
        ("IF x THEN 2", "expected a comparison such as '> 0' at column 6"),
        ("IF x > 1 THEN", "expected a number"),
        (
            "IF x > 1 THEN y < 2",
            r"found a condition \(in \[...\] it counts as 1 or 0\) at column 15",
        ),
        ("IF x > 1 THEN y z", "expected an operator"),
    ],
)
def test_a_faulty_rule_is_refused_at_its_place(text, cause):
    with pytest.raises(ConditionError, match=cause):
        parse_rule(text)


def test_a_task_brings_its_own_words_and_columns():
    rules = RuleSet(
        RuleList.closed([Rule(parse("X0 > 1"), 1)], 0),
        [Figures(0.25, extras={"cost": "7"}), Figures(0.75, extras={"cost": "12"})],
        [Column.plain("X0")],
        ["wait", "buy"],
        wording=Wording(["It pays."], ["Cost is in coins."], "move", False, python=["UNIT = 1"]),
    )
    assert str(rules).split("\n") == [
        "rule  move  coverage  cost  condition",
        "   1   buy     25.0%     7  X0 > 1",
        "   2  wait     75.0%    12  TRUE",
        "",
        "Cost is in coins.",
        "The first rule that matches gives the answer.",
        "It pays.",
    ]
    assert "-- It pays." in rules.export("sql") and "\nUNIT = 1\n" in rules.export("python")
