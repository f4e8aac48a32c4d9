"""What a reader sees of a regression: its text, its predictions and its report."""

import io
import json
import math
import re

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import xcsgp
from tests.tables.handmade import numbers_and_words, people, regression, report_of
from tests.tables.test_fit_report import A4, CUT_OFF, HOSTILE, LONG, PHONE
from xcsgp.cli.main import app
from xcsgp.fitting.report.dots import bins_of, distinct_rows, neighbours
from xcsgp.fitting.report.effects import effects_of, sums_of_rule
from xcsgp.fitting.report.misses import estimates_of, misses_of
from xcsgp.language import to_text
from xcsgp.rules.written import read_rules

PIECES = (
    (
        'smoker = "yes"',
        'max(30 + 2.5*age - 4*[region IN ("north", "east")]*max(`body mass` - 30, 0), 0)',
    ),
    ("TRUE", "20 + 1.5*min(age, 50)"),
)
PRODUCT = ("TRUE", 'exp(1 + 0.8*log(`body mass`) + 0.01*age + 0.5*[smoker = "yes"])')


def pieces():
    return regression(*PIECES)


def product():
    return regression(PRODUCT, interval=(0.8, 1.25), is_relative=True)


def table_for(model, frame=None, noise=0.01):
    """Label some rows as the model does, with a little noise."""
    frame = people() if frame is None else frame
    labels = xcsgp.predict(model, frame)["prediction"].to_numpy()
    labels = labels * np.random.default_rng(1).normal(1, noise, len(frame))
    return xcsgp.read_table(frame.assign(**{model.label: labels}), regress=True).table


def effects(model, table, rule=0):
    return {each.name: each for each in effects_of(sums_of_rule(model, rule, table), model.columns)}


def test_rules_end_in_formulas_with_a_term_to_a_line():
    text = str(pieces().rule_set())
    assert text.split("\n\n")[0].splitlines() == [
        'IF smoker = "yes" THEN charges = max(',
        "    30",
        "    + 2.5*age",
        '    - 4*[region IN ("north", "east")]*max(`body mass` - 30, 0),',
        "    0)",
        "ELSE charges =",
        "    20",
        "    + 1.5*min(age, 50)",
    ]
    assert re.search(r"1 +50.0% +1.5 +-2 to \+3", text)
    assert "Coverage and mean error are on the training rows." in text
    assert "a missing cell counts as: age = 40, `body mass` = 30." in text


def test_one_formula_is_no_list_of_rules():
    text = str(product().rule_set())
    assert text.startswith("charges = exp(\n    1\n    + 0.8*log(`body mass`)\n")
    assert "0.8 to 1.25 times the prediction" in text and "0 or less in `body mass`" in text
    assert not re.search("rule|IF|ELSE|class|ccuracy", text)


@pytest.mark.parametrize(
    ("rules", "unwritten"),
    [
        (PIECES, -1),
        ([PRODUCT], 0),
        ([("TRUE", "-7")], 0),
        ([("TRUE", "exp(2)")], 0),
        ([("TRUE", "max(40 - 0.5*age, 0)")], 0),
        ([("TRUE", "max(age - 30, 0)")], 1),
        ([("TRUE", "-age + 0*[age > 3] - (2 - 3*age)")], 1),
        ([("TRUE", "5 + 2*max(age - 3*`body mass`, 0) - 3*exp(0.01*age)")], -1),
        (
            [(f"2*age + 3*`body mass` + 4*age^2 > {k}", str(k)) for k in (9, 5)] + [("TRUE", "1")],
            -2,
        ),
    ],
)
def test_the_text_reads_back_and_size_counts_its_numbers(rules, unwritten):
    """A coefficient of 1 counts though it is not written, but no square's 2 or hinge's 0 does."""
    model, table = regression(*rules), table_for(pieces())
    assert model.size == numbers_and_words(model.rule_set().statements) + unwritten
    written = read_rules(str(model.rule_set()), "rules.txt")
    again = regression(*((to_text(r.condition), to_text(r.formula)) for r in written.rules))
    assert (written.label, again.size) == ("charges", model.size)
    assert again.predict(table.cells, 400) == pytest.approx(model.predict(table.cells, 400))


def test_json_has_each_formula_with_its_interval():
    found = pieces().rule_set().as_json()
    assert [(rule["condition"], rule["formula"]) for rule in found["rules"]] == list(PIECES)
    assert found["rules"][0]["interval"] == {"low": -2, "high": 3, "is_relative": False}
    assert found["size"] == 11 and "training rows" in found["checked_on"]


def test_predict_gives_intervals_and_tells_what_is_outside_the_training_range(workdir):
    product().save("model.json")
    rows = {
        "age": [30, None, 30, 400],
        "body mass": [20, 20, -1, 20],
        "smoker": "no",
        "low": "mine",
    }
    pd.DataFrame(rows).to_csv("new.csv", index=False)
    result = CliRunner().invoke(app, ["predict", "model.json", "new.csv"])
    frame = pd.read_csv(io.StringIO(result.stdout), keep_default_na=False)
    cells = [(30, 20), (40, 20), (30, 30), (400, 20)]
    values = np.array([math.exp(1 + 0.01 * age) * mass**0.8 for age, mass in cells])
    ends = frame[["prediction", "low", "high"]].to_numpy()
    assert ends == pytest.approx(values[:, None] * [1, 0.8, 1.25], rel=1e-12)
    assert frame["outside"].tolist() == [False, False, True, True]
    assert frame["note"].tolist()[1:] == [
        "",
        "`body mass` is below the training range, 15 to 45; a formula takes 30 for `body mass`",
        "age is above the training range, 10 to 70; "
        "the prediction is above the training range, 0 to 500",
    ]
    assert "in 2 of 4 rows" in result.stderr and set(frame["low_in_file"]) == {"mine"}


def test_zero_is_replaced_only_by_a_model_that_takes_its_logarithm():
    model, row = product(), people(1).assign(**{"body mass": 0})
    line = regression(("TRUE", "5 + `body mass`")).chosen
    smaller = model.model_copy(update={"front": [line, model.chosen]}).choose(1)
    assert xcsgp.predict(smaller, row)["prediction"][0] == 5
    assert "logarithm" not in str(smaller.rule_set()) and smaller.choose(2).columns == model.columns


def test_an_interval_stops_at_the_floor():
    frame = xcsgp.predict(regression(("TRUE", "max(41 - age, 0)")), pd.DataFrame({"age": [40, 30]}))
    assert frame[["low", "high"]].to_numpy().tolist() == [[0, 4], [9, 14]]


def test_a_formula_without_a_value_gives_null_and_a_note(workdir):
    regression(("TRUE", "log(age - 30)")).save("model.json")
    pd.DataFrame({"age": [20, 31]}).to_csv("new.csv", index=False)
    result = CliRunner().invoke(app, ["predict", "model.json", "new.csv", "--json", "--explain"])
    found = json.loads(result.stdout)
    assert found["predictions"] == [None, 0] and found["high"] == [None, 3]
    assert found["low"] == [None, 0]
    assert found["notes"] == ["the formula has no value", ""]


@pytest.mark.parametrize(
    "formula",
    [
        *("age^2", "-age^3", "3*age*M", "age^2 - M^2", "age*M*log(M)", "exp(age)^2", "age/M"),
        *("age^2/M^2", "exp(age^2 - M^2)", "min(5, age^2 - M^2)", "max(5 - age^2, 0)"),
        *("sqrt(age^2)", "log(age^2)", "sin(age^2)", "age^2 % 7", "age^2*[age < 0]"),
    ],
)
def test_the_python_export_overflows_as_predict_does(formula):
    model, namespace = regression(("TRUE", formula.replace("M", "`body mass`"))), {}
    exec(model.rule_set().export("python"), namespace)
    rows = [(a, m) for a in (1e200, -1e200, 1e-200, 3.0) for m in (1e200, 1e-200, 2.0)]
    cells = dict(zip(["age", "body mass"], np.transpose(rows), strict=True))
    predicted = pytest.approx(
        model.predict(cells, len(rows)).tolist(), nan_ok=True, abs=0, rel=1e-12
    )
    assert [namespace["predict"](*row) for row in rows] == predicted


@pytest.mark.parametrize(("make", "join"), [(pieces, sum), (product, math.prod)])
def test_shares_make_up_the_prediction(make, join):
    frame = people(60)
    frame.loc[::7, "age"] = None
    found = xcsgp.predict(make(), frame, explain=True)
    totals = [join(each.values()) for each in found["shares"]]
    assert totals == pytest.approx(found["prediction"].tolist())
    assert "age is missing and counts as 40" in found["explanation"][0]


def test_under_exp_a_share_is_a_factor_on_the_usual_row():
    row = pd.DataFrame({"age": [50], "body mass": [30], "smoker": ["yes"]})
    assert xcsgp.predict(product(), row, explain=True)["explanation"][0] == (
        f'a start of {math.exp(1.4) * 30**0.8:.6g}, times 1.649 for [smoker = "yes"], '
        'times 1.105 for age; here age = 50, `body mass` = 30, smoker = "yes"'
    )


def test_a_column_is_drawn_as_its_terms_and_the_dots_lie_on_a_right_curve():
    model = regression(("TRUE", '90 + 2*max(age - 33, 0) - 9*[age > 50] + 5*[region = "east"]'))
    age, region = effects(model, table_for(model, noise=0.001)).values()
    mean, low, high = age.curves[""]
    assert mean - mean[0] == pytest.approx(2 * np.maximum(age.x - 33, 0) - 9 * (age.x > 50))
    assert {33, 50, 51} <= set(age.x) and low == pytest.approx(high)
    assert age.dots.y == pytest.approx(np.interp(age.dots.x, age.x, mean), abs=0.1)
    assert [text for _, text in region.levels] == ["the rest", "east"]
    assert np.diff(region.dots.y[region.dots.x.argsort()]) == pytest.approx([5], abs=0.1)


def test_a_logarithm_is_not_drawn_where_it_has_no_value():
    frame = people().assign(**{"body mass": np.resize([1, 2, 50, 300], 400)})
    mass = effects(product(), table_for(product(), frame))["body mass"]
    assert mass.x[0] == 1 and (np.diff(mass.curves[""][0]) > 0).all()


def test_the_dots_show_a_bend_that_the_formula_misses():
    table = table_for(regression(("TRUE", "90 + 2*max(age - 40, 0)")))
    dots = effects(regression(("TRUE", "60 + age")), table)["age"].dots
    assert np.ptp(dots.y[dots.x < 38]) < 1.5 and np.ptp(dots.y[dots.x > 38]) > 30


def test_a_column_that_acts_through_others_has_a_band():
    mass = effects(pieces(), table_for(pieces()))["body mass"]
    slopes = np.diff(mass.curves[""][1:, -2:]).ravel() / np.diff(mass.x[-2:])
    assert slopes == pytest.approx([-4, 0])


def test_a_formula_is_drawn_only_over_the_rows_of_its_rule():
    model = regression(("age <= 30", "90 + 9*age"), ("TRUE", "300 + age"))
    young, old = (effects(model, table_for(model), rule)["age"] for rule in (0, 1))
    assert young.x.max() == 30 < old.x.min()


@pytest.mark.parametrize("rows", [20, 53, 999])
def test_no_dot_and_no_bar_has_fewer_than_five_rows(rows):
    points = np.random.default_rng(rows).lognormal(size=(rows, 2)).round(1)
    parts = neighbours(points, 5)
    assert sorted(np.concatenate(parts)) == list(range(rows))
    assert {len(each) for each in parts} <= set(range(5, 10))
    assert min(map(len, bins_of(points[:, 0], np.array([0.1, 9])))) >= 5
    shares = misses_of(points[:, [0, 1, 0, 0]], False).shares
    assert (shares[shares > 0] * rows).round().min() >= 5


def test_copies_of_a_row_do_not_make_a_dot():
    frame = pd.concat([people(60)] * 6).assign(charges=np.tile(np.arange(60) * 1.37, 6))
    assert len(distinct_rows(xcsgp.read_table(frame, regress=True).table)) == 60


def test_a_report_on_numbers_says_nothing_of_classes_and_names_its_rows(visit, tmp_path):
    model = pieces()
    page = visit(report_of(model, table := table_for(model), tmp_path))
    text = page.inner_text("body")
    assert not re.search("class|chance of|log loss|recall|precision|majority", text)
    assert "residuals, on training rows" in text and "Rule 1: if smoker is “yes”" in text
    assert page.locator(".effects figure").count() == 4
    assert page.locator(".misses svg").count() == 3
    assert (
        "\N{MULTIPLICATION SIGN} max(`body mass` - 30, 0), if region is one of “north”, “east”"
        in text
    )
    page = visit(report_of(model, table, tmp_path, estimates_of(model, table)))
    assert "residuals, on held-out rows" in page.inner_text("body")


def test_odd_columns_are_drawn_and_their_text_stays_text(visit, tmp_path):
    rng, rows = np.random.default_rng(0), 300
    words = [HOSTILE, *(f"word{k}" for k in range(15))]
    frame = pd.DataFrame(
        {
            LONG: np.where(rng.random(rows) < 0.1, np.nan, rng.normal(0, 1e-7, rows)),
            "day": pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(900, size=rows), "D"),
            "site": rng.choice([*words, "unnamed-place", None], rows),
            "flag": rng.integers(2, size=rows),
            HOSTILE: rng.normal(1e9, 1e6, rows),
        }
    )
    table = xcsgp.read_table(frame, shuffle=True).table
    named = ", ".join('"' + word.replace('"', '""') + '"' for word in words)
    formula = f"1e9 + 1e12*{LONG} + 9e5*[site IN ({named})] - 1e6*[flag = 1]"
    model = regression(("TRUE", "1"))
    rule = model.rules[0].model_copy(update={"formula": formula + '*[day > DATE "2022-01-01"]'})
    columns = [table.columns[0].model_copy(update={"usual": 0}), *table.columns[1:]]
    model = model.model_copy(update={"rules": [rule], "columns": columns, "label": HOSTILE})
    page = visit(report_of(model, table, tmp_path))
    assert page.inner_text("h1") == f"A formula for {HOSTILE}" and not page.locator("#x").count()
    assert page.locator(".effects figure").count() == 4 and "unnamed-place" not in page.content()
    marks = page.locator(".effects svg text").all_text_contents()
    assert marks.count("missing") == 2 and {"the rest", "2022"} <= set(marks)
    for width, media in ((A4, "print"), (PHONE, "screen")):
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(media=media)
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert media == "screen" or page.evaluate(CUT_OFF) == []


@pytest.mark.parametrize(("rows", "figures"), [(12, 0), (40, 3)])
def test_a_constant_has_a_report(rows, figures, tmp_path):
    table = table_for(model := regression(("TRUE", "5")), people(rows))
    page = report_of(model, table, tmp_path).read_text("utf-8")
    assert page.count("<figure>") == figures and "The answer without a rule" in page
