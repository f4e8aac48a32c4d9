"""Cells that are codes, sentinels or levels, and rules on sets of categories."""

import shutil
from datetime import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy

import bbanalysis
import xcsgp
from tests import naive
from tests.databases import in_duckdb, in_postgres, in_sqlite
from xcsgp.data.codes import sentinels_in
from xcsgp.language import count_nodes, matches, parse, to_text

FAULTS = Path(__file__).parent / "faults"


@pytest.fixture
def fit(workdir):
    def fitted(table, **options):
        table = FAULTS / table if isinstance(table, str) else table
        quick = {"search_effort": 0.2, "folds": 2}
        return xcsgp.fit(table, report=False, jobs=1, **quick | options).model

    return fitted


@pytest.fixture
def answers(postgres):
    """Return `predict`'s answers, after checking that every export gives the same."""

    def of(model, frame):
        expected, rules, namespace = (
            xcsgp.predict(model, frame)["prediction"].tolist(),
            model.rule_set(),
            {},
        )
        exec(rules.export("python"), namespace)
        rows = (
            frame[[column.name for column in model.columns]].astype(object).itertuples(index=False)
        )
        assert [namespace["predict"](*row) for row in rows] == expected
        engines = {"sqlite": in_sqlite, "duckdb": in_duckdb}
        engines |= {"postgres": lambda *given: in_postgres(*given, postgres)} if postgres else {}
        for dialect, run in engines.items():
            assert run(rules.export("sql"), frame) == expected, dialect
            assert run(rules.export("sql", dialect), frame) == expected, dialect
        return expected

    return of


def conditions(model):
    return [rule.condition for rule in model.rules]


def read(text, **options):
    Path("t.csv").write_text(text, "utf-8")
    return xcsgp.read_table("t.csv", **options)


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ('colour in("red","it""s")', 'colour IN ("red", "it""s")'),
        ('`a b` not In ("x", "y", "x") & c > 1', '`a b` NOT IN ("x", "y") AND c > 1'),
        ('NOT colour IN ("red")', 'NOT(colour = "red")'),
        ("k IN (1, -2.5) AND in NOT IN (3, 4)", "(k = 1 OR k = -2.5) AND (in != 3 AND in != 4)"),
    ],
)
def test_a_list_is_read_and_printed(typed, printed):
    assert to_text(parse(typed)) == printed and parse(printed) == parse(typed)


@pytest.mark.parametrize(
    "text",
    [
        "a IN ()",
        'a IN ("x", 1)',
        'a IN "x"',
        'a IN ("x",)',
        'a IN ("x" "y")',
        "a IN (b)",
        "a NOT IN",
        "a NOT",
    ],
)
def test_a_bad_list_is_refused_with_its_place(text):
    with pytest.raises(xcsgp.InputError, match="at column"):
        parse(text)


def test_a_list_means_what_it_does_in_sql():
    cells = np.array(["a", "b", "c", None], object)
    for text in ('w IN ("a", "c")', 'w NOT IN ("a", "c")', 'NOT(w IN ("a", "c"))'):
        expected = [bool(naive.value(parse(text), {"w": cell})) for cell in cells]
        assert matches(parse(text), {"w": cells}).tolist() == expected and not expected[-1]
    assert count_nodes(parse('w IN ("a", "b", "c")')) == 5


def test_the_analyzer_splits_a_list_as_it_does_an_or():
    assert bbanalysis.canon('w IN ("b", "a") AND x > 1').blocks == (
        'w = "a" AND x > 1',
        'w = "b" AND x > 1',
    )
    assert (
        bbanalysis.canon('w NOT IN ("b", "a")').key == bbanalysis.canon('w != "a" AND w != "b"').key
    )
    assert bbanalysis.canon('w IN ("a", "b") AND w NOT IN ("b", "c")').canonical == 'w = "a"'


def test_a_set_of_categories_is_one_test_in_every_export(fit, answers):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"town": rng.choice(list("abcdefghijklmnop"), 1500), "x": rng.integers(100, size=1500)}
    )
    frame["y"] = np.where(frame["town"].isin(list("bcgkno")) & (frame["x"] > 29), "yes", "no")
    model = fit(frame)
    assert conditions(model) == ['town IN ("b", "c", "g", "k", "n", "o") AND x > 29', "TRUE"]
    new = pd.DataFrame({"town": ["b", "a", "z", None], "x": 50})
    assert answers(model, new) == ["yes", "no", "no", "no"]
    assert r"\in \{" in model.rule_set().export("latex")
    (condition, _), _ = xcsgp.XCSGPClassifier.load("runs/fit").to_sympy()
    assert len(condition.atoms(sympy.Eq)) == 6

    opposite = model.rules[0].model_copy(update={"condition": 'town NOT IN ("b", "c")'})
    model = model.model_copy(update={"rules": [opposite, model.rules[1]]})
    assert answers(model, new) == ["no", "yes", "yes", "no"]


def test_a_scale_is_written_by_its_words_or_in_its_order(fit, answers, xcsgp_cli):
    assert not any("AND" in each or "NOT IN" in each for each in conditions(fit("likert.csv")))
    order = "fair pay=strongly disagree, Disagree,Neutral,Agree,Strongly agree"
    file, quick = (
        shutil.copy(FAULTS / "likert.csv", "t.csv"),
        ("--no-report", "--jobs", 1, "--json"),
    )
    result = xcsgp_cli("fit", file, "--order", order, "--folds", 2, *quick)
    assert all(" <" in r["condition"] or " >" in r["condition"] for r in result["rules"][:-1])
    new = pd.DataFrame({"fair pay": ["STRONGLY DISAGREE", "Disagree", "Agree", "Strongly agree"]})
    assert answers(xcsgp.Model.load(result["out"]), new) == ["no", "no", "yes", "yes"]
    for text, message in (
        ("fair pay=Disagree,Agree", "line 4, column 'fair pay': 'Strongly agree' has no place"),
        ("fair pay=Agree,agree", "each once"),
        ("fair pay", "--order is like"),
    ):
        assert message in xcsgp_cli("fit", file, "--order", text, status=2)


def test_a_leading_zero_marks_a_code(fit):
    model = fit("zip-codes.csv")
    assert conditions(model)[0] == 'zip IN ("02139", "07030", "60637")'
    given = xcsgp.predict(model, FAULTS / "zip-new.csv")
    assert given["prediction"].tolist() == ["yes", "no", "no"]
    assert "2 rows have a category that no rule names" in given.attrs["notes"][0]
    assert xcsgp.predict(model, pd.read_csv(FAULTS / "zip-new.csv"))["prediction"][0] == "yes"
    assert (
        xcsgp.read_table(FAULTS / "zip-codes.csv", number="zip").table.columns[0].kind == "integer"
    )


def test_account_numbers_are_left_out_and_large_amounts_are_not():
    frame, rng = pd.read_csv(FAULTS / "loan-number.csv"), np.random.default_rng(0)
    frame.insert(0, "ref", frame["LoanNr_Chk"])
    frame.insert(0, "revenue", rng.integers(1e9, 9e9, len(frame)))
    frame.insert(0, "seen", rng.integers(1e7, 9e7, len(frame)))
    frame.insert(0, "turnover", rng.lognormal(20, 2, len(frame)).round())
    frame.insert(0, "timestamp", rng.integers(1.6e9, 1.7e9, len(frame)))
    assert set(xcsgp.read_table(frame).left_out) == {"LoanNr_Chk", "ref"}


@pytest.mark.parametrize(
    ("odd", "found"),
    [
        ([-999] * 5, (-999,)),
        ([-999] * 2 + [998, 999] * 2, (-999, 998, 999)),
        ([9999], ()),
        ([150] * 9, ()),
        ([500, 1000] * 9, ()),
        ([10**6] * 2, (10**6,)),
    ],
)
def test_a_sentinel_repeats_far_from_the_rest(odd, found):
    assert sentinels_in(np.array([*range(20, 90), *odd, np.nan, np.inf])) == found


def test_a_sentinel_can_be_tested_and_enters_no_arithmetic(fit, answers):
    assert "no rule calculates with -999" in xcsgp.read_table(FAULTS / "sentinel.csv").notes[0]
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(20, 120, (800, 2)), columns=["income", "debt"])
    frame["y"] = np.where(frame["debt"] > frame["income"], "yes", "no")
    frame.loc[::8, ["debt", "y"]] = -999, "unknown"
    assert conditions(fit(frame))[0] == "debt = -999"
    frame.loc[::8, "y"] = "yes"
    model, unknown = fit(frame), pd.DataFrame({"income": [20, 119, -2000], "debt": -999})
    assert model.train_accuracy == 1 and answers(model, unknown) == ["yes"] * 3
    assert "-999" in conditions(model)[0] and len(model.rules) <= 3


def test_declared_codes_are_missing_in_every_export(fit, answers):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "x": rng.choice([-9, *range(10)], 600),
            "word": rng.choice(["a", "b", "Refused"], 600),
            "day": rng.choice(["1900-01-01", "2021-05-01", "2021-06-01"], 600),
        }
    )
    gaps = [frame["x"] == -9, frame["word"] == "Refused", frame["day"] < "2000"]
    frame["y"] = np.select(gaps, ["x", "word", "day"], "none")
    model = fit(frame, missing=[-9, "refused", "day=1900-01-01"], search_effort=1.0)
    assert "IS MISSING" in " ".join(conditions(model)) and "-9" not in " ".join(conditions(model))
    assert answers(model, frame) == frame["y"].tolist()
    typed = frame.assign(x=frame["x"] * 1.0, day=pd.to_datetime(frame["day"]))
    assert answers(model, typed) == answers(model, frame.assign(x=frame["x"].map("{}.00".format)))
    assert answers(model, typed) == frame["y"].tolist()


def test_a_declared_word_may_stand_among_numbers_and_labels(workdir):
    rows = [f"{k},{k % 2}" for k in range(30)] + ["unknown,1", "7,unknown"]
    table = read("\n".join(["x,y", *rows]), missing="Unknown", keep="x").table
    assert len(table) == 31 and np.isnan(table.cells["x"][-1]) and table.classes == ["0", "1"]


def test_infinity_is_beyond_every_threshold_and_enters_no_arithmetic(fit, answers):
    x = {"x": np.array([-np.inf, 1, np.inf, np.nan])}
    for text, expected in {
        "x > 1e300": [0, 0, 1, 0],
        "5 >= x": [1, 1, 0, 0],
        "x != 1": [1, 0, 1, 0],
        "x + 1 > 0": [0, 1, 0, 0],
        "NOT(x + 1 > 0)": [0, 0, 0, 0],
        "x IS MISSING": [0, 0, 0, 1],
    }.items():
        assert matches(parse(text), x).tolist() == expected, text
    model = fit("infinity.csv")
    words = pd.DataFrame({"ratio": ["inf", "-Infinity", "\N{INFINITY}", "1"]})
    assert answers(model, words) == ["hi", "lo", "hi", "lo"]

    frame = pd.DataFrame(
        np.random.default_rng(0).integers(50, size=(500, 2)) * 1.0, columns=["a", "b"]
    )
    frame.loc[::10, "a"], frame.loc[5::50, "a"] = np.inf, -np.inf
    frame["y"] = np.select(
        [frame["a"] == np.inf, frame["a"] + frame["b"] > 50], ["top", "hi"], "lo"
    )
    model = fit(frame)
    assert answers(model, frame) == frame["y"].tolist() and "a + b" in " ".join(conditions(model))


def test_infinity_may_be_declared_missing(fit, answers):
    model = fit("infinity.csv", missing="inf")
    assert (
        answers(model, pd.DataFrame({"ratio": ["inf", "", "1"]}))[0]
        == answers(model, pd.DataFrame({"ratio": ["", "1"]}))[0]
    )


def test_a_formula_that_failed_is_a_missing_cell(workdir):
    reading = read("x,y\n1.5,a\n#DIV/0!,b\n2,a\n#WERT!,b\n3,a\n")
    assert np.isnan(reading.table.cells["x"]).tolist() == [0, 1, 0, 1, 0]
    assert "#DIV/0! counts as missing: 2 cells" in reading.notes[0]


@pytest.mark.parametrize("most", [0.98, 1.02, 98])
def test_a_percent_sign_that_training_never_had_is_in_doubt(most, fit):
    share = np.linspace(0, most, 50)
    model, namespace = fit(pd.DataFrame({"share": share, "y": share > most / 2})), {}
    with pytest.raises(xcsgp.InputError, match=r"row 1, column 'share'.*could be 1 or 100"):
        xcsgp.predict(model, pd.DataFrame({"share": ["55%"]}))
    exec(model.rule_set().export("python"), namespace)
    with pytest.raises(ValueError, match="could be 1 or 100"):
        namespace["predict"]("55%")
    assert in_sqlite(model.rule_set().export("sql"), pd.DataFrame({"share": ["55%"]})) == [None]


def test_durations_and_bytes_are_read_alike_by_the_python_export(fit):
    minutes = np.arange(0, 600, 5)
    frame = pd.DataFrame({"took": pd.to_timedelta(minutes, "min"), "kind": [b"red", b"blue"] * 60})
    model, namespace = fit(frame.assign(y=(minutes > 240) & (frame["kind"] == b"red"))), {}
    exec(model.rule_set().export("python"), namespace)
    for took, late in (("1:30", False), ("26:05:00", True), (time(9, 15), True)):
        new = pd.DataFrame({"took": [took], "kind": [b"red"]})
        assert (
            xcsgp.predict(model, new)["prediction"][0] == namespace["predict"](took, b"red") == late
        )


def test_one_gene_is_found_among_thousands():
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(72, 2500)).round(2)).add_prefix("g")
    model = xcsgp.XCSGPClassifier(search_effort=0.1).fit(x, x["g2345"] > 0.3)
    assert [column.name for column in model.model_.used_columns] == ["g2345"]


@pytest.mark.parametrize("order", [None, {"gene": ["aa", "Aa", "AA"]}])
def test_genotypes_keep_their_case_in_every_export(order, fit, answers):
    frame = pd.DataFrame({"gene": ["AA", "Aa", "aa"] * 20, "child": ["BB", "Bb", "bb"] * 20})
    frame.to_csv("genes.csv", index=False)
    assert answers(fit(Path("genes.csv"), order=order), frame) == frame["child"].tolist()


def test_other_pairs_of_letters_lose_their_case(workdir):
    pd.DataFrame({"paid": ["CC", "CC", "cc", "cash"], "y": [*"aabb"]}).to_csv("t.csv", index=False)
    assert xcsgp.read_table("t.csv").table.columns[0].categories == ["CC", "cash"]
