"""On random tables, every way of applying a model gives every row the same answer.

XCSGP_TABLES sets how many are drawn, and XCSGP_FIRST_TABLE the first seed.
"""

import csv
import io
import math
import os
import re
from fractions import Fraction
from itertools import combinations
from unittest.mock import ANY

import numpy as np
import pandas as pd
import polars as pl
import pytest

import xcsgp
from tests import naive
from tests.databases import in_duckdb, in_postgres, in_sqlite
from tests.tables.drawn import drawn_rules
from tests.tables.shapes import RandomTable, drifted, floats, nanoseconds, outliers, p_values, zoned
from xcsgp.data.cells import folded
from xcsgp.fitting.matching import matched
from xcsgp.language import parse
from xcsgp.language.syntax import (
    Arithmetic,
    Call,
    Indicator,
    Input,
    Number,
    Power,
    children,
    with_operands,
)
from xcsgp.learners.tables.given import model_of
from xcsgp.learners.tables.learner import fit_model
from xcsgp.learners.tables.options import FitOptions
from xcsgp.rules.terms import Terms
from xcsgp.rules.written import read_rules
from xcsgp.tasks.table import table_settings

FIRST = int(os.environ.get("XCSGP_FIRST_TABLE", 0))
NEAR_TIES = [669, 775, 1235]  # new rows of these lie a hair from a round bound
SEEDS = sorted({*range(FIRST, FIRST + int(os.environ.get("XCSGP_TABLES", 20))), *NEAR_TIES})


def changes(seed):
    operators = {"division": seed % 3 == 0, "functions": "mod,abs,min,max" * (seed % 4 == 2)}
    return {"seed": seed, "search_effort": 0.05, **operators}


def reading(table, path):
    """Say what a user must say of a file, and nothing that the reader can tell by itself."""
    options = {"keep": table.names}
    for remedy, option in (
        ("--decimal", {"decimal": ".,"[table.commas]}),
        ("--header", {"header": True}),
    ):
        try:
            xcsgp.read_table(path, **options)
        except xcsgp.InputError as error:
            options |= option if remedy in str(error) else {}
    return options


def points_of(table, rows, model):
    """Return the values that the table was made from, with words as the model spells them."""
    words = {c.name: {folded(w): w for w in c.categories} for c in model.columns if c.holds_words}
    stand_ins = {column.name: column.missing for column in model.columns}

    def value(name, cell):
        if cell.value is None:
            return stand_ins.get(name)
        spellings = words.get(name, {})
        swapped = (
            str(cell.value).swapcase()
            if {"y", "n", "t", "f"} & {w.lower() for w in spellings}
            else ""
        )
        return (
            spellings.get(folded(cell.value), spellings.get(swapped, cell.value))
            if spellings
            else cell.value
        )

    return [
        {name: value(name, cell) for name, cell in zip(table.names, row, strict=True)}
        for row in rows
    ]


def by_hand(rules, table, rows, model):
    """Apply the printed rules to those values."""
    conditions = [(parse(rule["condition"]), rule["action"]) for rule in rules]
    points = points_of(table, rows, model)
    return [
        next(action for rule, action in conditions if naive.value(rule, point)) for point in points
    ]


def engines(postgres):
    found = {"sqlite": in_sqlite, "duckdb": in_duckdb}
    return found | ({"postgres": lambda *given: in_postgres(*given, postgres)} if postgres else {})


def assert_agreement(answers, expected, rows, rule_set):
    for way, given in answers.items():
        assert len(given) == len(rows), way
        wrong = [(row, a, b) for row, a, b in zip(rows, given, expected, strict=True) if a != b]
        assert not wrong, f"{way}: {wrong[:2]}\n{rule_set}"


@pytest.mark.parametrize("seed", SEEDS)
def test_every_way_gives_one_answer(seed, xcsgp_cli, workdir, postgres):
    table = RandomTable(seed)
    path = table.write(workdir / "train.csv", table.training, table.labels)
    options = reading(table, path)
    arguments = [f"--keep={name}" for name in table.names] + ["--header"] * ("header" in options)
    arguments += [f"--decimal={options['decimal']}"] if "decimal" in options else []
    arguments += [f"--set={key}={value}" for key, value in changes(seed).items()]
    fit = xcsgp_cli(
        "fit",
        path,
        *arguments,
        "--set=snapshot_every=500",
        "--jobs=1",
        "--folds=2",
        "--json",
        *["--no-report"] * (seed % 4 > 0),
    )
    out, model = fit["out"], xcsgp.Model.load(fit["out"])

    rows = table.training + table.new
    expected = by_hand(xcsgp_cli("rules", out, "--json")["runs"][0]["rules"], table, rows, model)
    assert np.mean(np.equal(expected[: len(table.labels)], table.labels)) == fit["train_accuracy"]
    path = table.write(workdir / "rows.csv", rows, encoding="utf-8")
    texts, typed = table.frame(rows, "text"), table.frame(rows, "typed")
    answers = {"predict": xcsgp_cli("predict", out, path, "--json")["predictions"]}
    printed = csv.DictReader(io.StringIO(xcsgp_cli("predict", out, path)))
    answers["predict's CSV"] = [row["prediction"] for row in printed]
    typed.to_parquet("rows.parquet")
    answers["parquet"] = xcsgp_cli("predict", out, "rows.parquet", "--json")["predictions"]

    estimator = xcsgp.XCSGPClassifier.load(out)
    frames = {"text": texts, "typed": typed}
    if nanoseconds not in table.kinds:  # which pandas rounds, if one is missing
        # Nor can it tell the category NA from a blank, unless it is told to keep it.
        both = any(cell.value == "NA" for row in rows for cell in row) and any(
            c.holds_words and c.missing is None for c in model.columns
        )
        frames["read_csv"] = pd.read_csv(
            path, sep=table.separator, decimal=".,"[table.commas], keep_default_na=not both
        )
    namespace = {}
    exec(xcsgp_cli("rules", out, "--format", "python"), namespace)
    inputs = [column.name for column in model.columns]
    for name, frame in frames.items():
        answers[f"estimator on {name}"] = estimator.predict(frame).tolist()
        cells = frame[inputs].astype(object).itertuples(index=False)
        answers[f"Python on {name}"] = [namespace["predict"](*row) for row in cells]
    answers["estimator on polars"] = estimator.predict(pl.from_pandas(typed)).tolist()

    for database, run in engines(postgres).items():
        for dialect in [["--dialect", database], []][: 1 if zoned in table.kinds else 2]:
            query = xcsgp_cli("rules", out, "--format", "sql", *dialect).strip()
            if database == "postgres" and "LOWER(TYPEOF(" in query:
                continue  # thousands points need the dialect, and without it PostgreSQL refuses
            for name, frame in frames.items():
                answers[f"{database} {dialect} on {name}"] = run(query, frame)
            if database == "duckdb":
                imported = run(query, path, sep=table.separator, quotechar='"', comment="")
                answers[f"{database} {dialect} on the file"] = imported

    assert_agreement(answers, expected, rows, model.rule_set())


def formula_by_hand(formula, point, columns):
    """Return a formula's value, to 1e-12 of the size of its terms."""
    filled = dict(point)
    for column in columns:
        if column.usual is not None:
            cell = point[column.name]
            is_gap = (
                cell is None or float(cell) in column.sentinels or (column.is_logged and cell <= 0)
            )
            filled[column.name] = Fraction(repr(column.usual)) if is_gap else cell
    value, size = with_size(formula, point, filled)
    return pytest.approx(float(value), rel=0, abs=float(min(size / 10**12, 10**300)))


def with_size(node, point, filled):
    """Return a value in fractions, and the size of what was added up to give it."""
    if isinstance(node, Indicator | Input | Number):
        value = naive.value(node, point if isinstance(node, Indicator) else filled)
        return value, abs(value)
    values, sizes = zip(*(with_size(each, point, filled) for each in children(node)), strict=True)
    if isinstance(node, Call) and node.name == "exp":
        value = Fraction(math.exp(max(-700, min(values[0], 700))))
        return value, value * (1 + sizes[0] * (abs(values[0]) < 701))
    numbers = map(Number, values)
    value = naive.value(with_operands(node, lambda _: next(numbers)), {})
    match node:
        case Call():
            return value, 1 + abs(value)
        case Power(_, exponent):
            return value, sizes[0] ** exponent
        case Arithmetic("*"):
            return value, math.prod(sizes)
        case Arithmetic("min" | "max") if abs(values[0] - values[1]) > sum(sizes) / 10**12:
            return value, sizes[values.index(value)]
    return value, sum(sizes)


def is_a_near_tie(odds, point):
    """Tell whether two scores differ, but by less than the floats of a database can show."""
    scores = [score for each in odds.sums if (score := naive.value(each, point)) is not None]
    return any(0 < abs(a - b) < 1e-14 for a, b in combinations(scores, 2))


def with_terms(table, training):
    """Return a model of formulas or of points, which is fitted or else drawn at random."""
    if table.seed % 7 < 2:
        return fit_model(training, table_settings(changes(table.seed), FitOptions()), FitOptions())
    rules, odds = drawn_rules(table.rng, training)
    # Under `exp` a refit takes the labels' logarithms.
    has_exp = any(Terms.of(each).is_exponent for each in rules.formulas)
    refit = table.seed % 7 < 4 and not (has_exp and training.labels.min() <= 0)
    return model_of(rules, training, FitOptions(), refit, odds)


@pytest.mark.parametrize("seed", range(FIRST, FIRST + int(os.environ.get("XCSGP_TABLES", 16))))
def test_formulas_and_points_give_one_answer(seed, xcsgp_cli, workdir, postgres):
    table = RandomTable(seed)
    regress = table.rng.random() < 0.6
    labels = table.amounts() if regress else table.labels
    path = table.write(workdir / "train.csv", table.training, labels)
    options = reading(table, path) | {"regress": regress}
    model = with_terms(table, xcsgp.read_table(path, **options).table)
    model.save(workdir / "model.json")
    rule_set, rows = xcsgp.Model.load("model.json").rule_set(), table.training[:30] + table.new

    rules, odds, again = matched(read_rules(str(rule_set), "printed"), path, options)
    assert odds is None or (odds.shifts, odds.doubling) == (model.odds.shifts, model.odds.doubling)
    points, rules = points_of(table, rows, model), rules.first_match
    columns, classes = again.table.columns, again.table.classes
    heads = [next(head for test, head in rules if naive.value(test, point)) for point in points]
    pairs = zip(heads, points, strict=True)
    expected = [formula_by_hand(h, point, columns) if regress else classes[h] for h, point in pairs]

    path = table.write(workdir / "rows.csv", rows, encoding="utf-8")
    answers = {"predict": xcsgp_cli("predict", "model.json", path, "--json")["predictions"]}
    frame, namespace = table.frame(rows, table.rng.choice(["text", "typed"])), {}
    exec(rule_set.export("python"), namespace)
    cells = frame[[column.name for column in model.columns]].astype(object)
    answers["Python"] = [namespace["predict"](*row) for row in cells.itertuples(index=False)]
    assert_agreement(answers, expected, rows, rule_set)
    pairs, answers = zip(expected, points, strict=True), {}
    expected = [ANY if odds and is_a_near_tie(odds, point) else each for each, point in pairs]
    for database, run in engines(postgres).items():
        is_named = zoned in table.kinds or table.commas or table.rng.random() < 0.5
        answers[database] = run(rule_set.export("sql", database if is_named else None), frame)
    assert_agreement(answers, expected, rows, rule_set)


def test_arithmetic_on_drifted_numbers_has_a_bound_between_the_round_values():
    tenths = np.random.default_rng(0).integers(0, 10, (300, 2))
    x, y = pd.DataFrame(tenths * 0.1, columns=["a", "b"]), tenths.sum(axis=1) <= 8
    rules = xcsgp.XCSGPClassifier(search_effort=0.2).fit(x, y).rules_
    assert re.fullmatch(r"a \+ b [<>]=? 0\.8\d", rules.rules[0].text)
    assert in_sqlite(rules.export("sql"), x) == y.tolist()


@pytest.mark.parametrize("kind", [floats, drifted, p_values, outliers, nanoseconds])
@pytest.mark.parametrize("seed", range(6))
def test_a_threshold_is_found_whatever_the_range(kind, seed):
    table = RandomTable(seed)
    make, other = kind(table.rng), floats(table.rng)
    cells = [make() for _ in range(table.rng.choice([100, 3000]))]
    values = sorted({cell.value for cell in cells})
    bound = values[int(len(values) * table.rng.uniform(0.1, 0.9))]
    x = pd.DataFrame({"x": [cell.typed for cell in cells], "z": [other().typed for _ in cells]})
    y = [cell.value >= bound for cell in cells]
    model = xcsgp.XCSGPClassifier(search_effort=0.05, random_state=seed).fit(x, y)
    assert model.score(x, y) == 1 and model.rules_.nodes == 4, model.to_text()
