"""Tables with a slip, a trend or a long tail, and what `fit` says of them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error, r2_score

import xcsgp
from tests.tables.handmade import people, regression
from xcsgp.fitting.report.effects import effects_of, sums_of_rule
from xcsgp.fitting.report.misses import estimates_of, misses_of
from xcsgp.fitting.trials import figures_of
from xcsgp.rundir.fit_record import Scope

PEOPLE = people(200)
AGE, NOISE = PEOPLE["age"].to_numpy(), np.random.default_rng(1).normal(size=200).round(2)
IS_SLIP = np.arange(200) == 7
LINE = regression(("TRUE", "2*age"))


@pytest.fixture
def fit(xcsgp_cli, workdir):
    def run(frame, *options):
        frame.to_csv("table.csv", index=False)
        quick = "--jobs=1", "--no-report", "--set=search_effort=0.1", "--out=run"
        return xcsgp_cli("fit", "table.csv", *quick, *options)

    return run


def table_of(labels):
    return xcsgp.read_table(PEOPLE.assign(charges=labels), regress=True).table


def remarks_on(labels):
    return figures_of([LINE], table_of(labels), [], Scope()).remarks


def test_one_mistyped_input_does_not_leave_a_constant(fit):
    text = fit(PEOPLE.assign(age=np.where(IS_SLIP, 9000, AGE), y=2 * AGE + NOISE))
    assert xcsgp.predict("run", PEOPLE)["prediction"].to_numpy() == pytest.approx(2 * AGE, abs=2)
    assert "look for a mistyped cell" in text and "test rows" not in text


def test_the_figures_are_also_given_without_the_rows_that_swamp_them():
    labels = np.where(IS_SLIP, 99999, 2 * AGE + 5 * NOISE)
    kept = np.argsort(abs(labels - 2 * AGE))[:-2]
    r2, error = (f(labels[kept], 2 * AGE[kept]) for f in (r2_score, mean_absolute_error))
    (remark,) = remarks_on(labels)
    assert (
        "2 worst rows" in remark and f"would be {r2:.3f} and the mean error {error:.3g}" in remark
    )
    assert remarks_on(2 * AGE + 5 * NOISE) == []


def test_predictions_that_lean_to_one_side_are_pointed_out():
    (remark,) = remarks_on(2.4 * AGE)
    assert f"average {2 * AGE.mean():.3g} and the labels {2.4 * AGE.mean():.3g}" in remark
    assert remark.endswith("too low.")


def test_no_picture_gives_a_lone_outlier_away():
    table = table_of(np.where(IS_SLIP, 99999, 2 * AGE + NOISE))
    predicted, true = misses_of(estimates_of(LINE, table), False).dots
    assert true == pytest.approx(predicted, abs=3)
    (age,) = effects_of(sums_of_rule(LINE, 0, table), LINE.columns)
    assert age.dots.y == pytest.approx(2 * (age.dots.x - AGE.mean()), abs=2)


@pytest.mark.parametrize(("shift", "stops"), [(0, True), (-1, False)])
def test_an_interval_stops_at_zero_if_the_labels_do(shift, stops):
    counts = np.random.default_rng(0).poisson((AGE - 17) / 4) + shift
    model = xcsgp.XCSGPRegressor(search_effort=0.1).fit(PEOPLE, counts)
    lowest = model.predict_interval(PEOPLE)[model.predict(PEOPLE) >= 0].min()
    assert (lowest == 0, lowest < 0) == (stops, not stops)
    assert ("an interval stops there" in model.to_text()) == stops


def test_rows_of_no_weight_do_not_widen_the_training_range():
    frame = PEOPLE.assign(age=np.where(IS_SLIP, 900, AGE), w=1 - IS_SLIP)
    rows = frame.drop(columns="w")
    model = xcsgp.XCSGPRegressor(search_effort=0.1).fit(rows, 2 * rows["age"] + NOISE, frame["w"])
    notes = model.explain(rows.assign(age=500)[:1])["note"][0]
    assert "age is above" in notes and "the prediction is above" in notes


def test_a_trend_in_dates_is_explained(fit):
    days = pd.date_range("2021-01-01", periods=200)
    text = fit(PEOPLE.assign(day=days, y=np.arange(200) + NOISE))
    assert "add a column that counts the days of day" in text and "level moves over time" in text


def test_counts_of_a_number_are_not_taken_for_weights_in_silence(fit):
    text = fit(PEOPLE.assign(n=2, y=2 * AGE + NOISE), "--counts=n")
    assert "if that is their mean, give --weight" in text


def test_with_class_weights_a_smaller_model_is_advised_only_for_its_cost(fit):
    text = fit(PEOPLE.assign(y=AGE + 10 * NOISE > 62), "--class-weight=True=5", "--max-rules=2")
    alone, *_, marked = xcsgp.Model.load("run").front_rows()
    assert marked["chosen"] and alone["test_accuracy"] > marked["test_accuracy"]
    assert "is smaller" not in text


def test_an_explanation_does_not_start_as_a_spreadsheet_formula():
    found = xcsgp.predict(LINE, pd.DataFrame({"age": [30]}), explain=True)
    assert found["explanation"][0] == "a start of 0, +60 for age; here age = 30"
