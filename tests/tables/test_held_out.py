"""The held-out figures of numbers and of scorecards, and the choice that the folds make."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LinearRegression

import xcsgp
from tests.tables import handmade
from xcsgp.experiments.workers.pool import Workers
from xcsgp.fitting import resampling
from xcsgp.fitting.folds import folds_of
from xcsgp.fitting.line import line_predictions
from xcsgp.fitting.number_scores import Estimates, NumberScorer
from xcsgp.fitting.recurrence import Recurrence
from xcsgp.fitting.trials import figures_of
from xcsgp.fitting.verdict import verdict, why_chosen
from xcsgp.language import to_text
from xcsgp.learners.tables.options import FitOptions
from xcsgp.rundir.fit_record import Scope

QUICK = "--set", "search_effort=0.1", "--jobs", 1, "--no-report"


def bills(rows=300, seed=0):
    frame = handmade.people(rows, seed)
    noise = np.random.default_rng(seed + 100).normal(0, 10, rows)
    is_smoker = frame["smoker"] == "yes"
    return frame.assign(charges=(50 + 2 * frame["age"] + 100 * is_smoker + noise).round(2))


def table_of(frame, **reading):
    return xcsgp.read_table(frame, **reading).table


def scored(labels, given, groups=None):
    frame = pd.DataFrame({"x": [0.5, 1.5] * 10, "y": np.arange(20)})
    table = table_of(frame, shuffle=True).take(np.zeros(len(labels), int))
    table = replace(table, labels=labels, groups=groups)
    scorer = NumberScorer(table, Scope(), np.full(len(labels), labels.mean()), None)
    return scorer.held_out([Estimates(given, labels, given, given, table.row_weights)])


def test_the_figures_of_numbers_are_scikit_learns():
    frame = bills().assign(w=np.arange(300) % 4)
    table = table_of(frame, weight="w")
    model = handmade.regression(("TRUE", '50 + 2*age + 90*[smoker = "yes"]'), interval=(-9, 20))
    folds = folds_of(table, 3, 0)
    figures = figures_of([model] * 3, table, folds, Scope())
    y, weights, given = table.labels, table.weights, model.predict(table.cells, 300)
    x, mean, line = pd.get_dummies(frame.drop(columns=["w", "charges"])), y * 0, y * 0
    for a, b in folds:
        mean[b] = np.average(y[a], weights=weights[a])
        line[b] = LinearRegression().fit(x.iloc[a], y[a], weights[a]).predict(x.iloc[b])
    for start, answers, slack in [
        ("", given, 1e-9),
        ("baseline_", mean, 1e-9),
        ("line_", line, 0.01),
    ]:
        for name, twin in [("r2", metrics.r2_score), ("mean_error", metrics.mean_absolute_error)]:
            expected = twin(y, answers, sample_weight=weights)
            assert getattr(figures, start + name) == pytest.approx(expected, rel=slack)
    is_held = (y >= given - 9) & (y <= given + 20)
    assert figures.coverage == pytest.approx(np.average(is_held, weights=weights))
    assert figures.rows == 225 and figures.beats_baseline and figures.loses_to_line


def test_the_line_reads_gaps_dates_and_extreme_numbers():
    rng = np.random.default_rng(0)
    days, huge, gappy = rng.integers(0, 300, 200), rng.normal(size=200), rng.normal(size=200)
    frame = pd.DataFrame(
        {
            "day": pd.Timestamp("2021-01-01") + pd.to_timedelta(days, "D"),
            "huge": huge * 1e200,
            "gappy": np.where(gappy > 1, np.inf, np.where(gappy > 0, np.nan, gappy)),
            "same": 1,
            "y": days / 100 + huge + np.where(gappy > 0, 5, gappy),
        }
    )
    table = table_of(frame)
    given = line_predictions(table.take(np.arange(150)), table.take(np.arange(150, 200)), 0)
    assert given == pytest.approx(table.labels[150:], abs=0.01)


@pytest.mark.parametrize("size", [1, 10])
def test_the_interval_of_r2_holds_the_true_one(size):
    """Rows come in groups of a size, which share their signal and their noise."""
    rng, groups, held = np.random.default_rng(size), np.arange(300, dtype=np.uint64) // size, []
    for _ in range(100):
        signal, noise = rng.normal(size=(2, 300))[:, groups]
        low, high = scored(signal + noise, signal, groups).interval
        held.append(low < 0.5 < high)
    assert 0.88 <= np.mean(held) < 1


def test_only_real_knowledge_beats_the_mean():
    rng = np.random.default_rng(0)
    for _ in range(30):
        signal, other = rng.normal(size=(2, 200))
        skewed = np.exp(2 * signal + 0.3 * rng.normal(size=200))
        assert scored(skewed, np.exp(2 * signal)).beats_baseline
        # The median has a lower mean error than the mean, and knows nothing either.
        assert not scored(skewed, np.median(skewed) + 0.01 * other).beats_baseline
        assert not scored(signal, 0.1 * other).beats_baseline


def test_a_scorecard_is_scored_by_each_rows_own_chances():
    frame = handmade.people()
    is_high = np.random.default_rng(1).random(400) < (frame["age"] - 18) / 47
    table = table_of(frame.assign(risk=np.where(is_high, "high", "low")))
    model = handmade.scorecard({"high": "0.3*age", "low": "12"}, table=table)
    figures, chances = (
        figures_of([model], table, [], Scope()),
        1 / (1 + 2 ** (6 - 0.15 * frame["age"])),
    )
    assert figures.log_loss == pytest.approx(metrics.log_loss(is_high, chances))
    assert figures.auc == pytest.approx(metrics.roc_auc_score(is_high, chances))


def test_a_term_recurs_in_another_spelling():
    model, *others = (
        handmade.regression(("TRUE", formula))
        for formula in [
            'exp(1 + 0.1*`body mass` + [region = "east"] + 0.1*age)',
            '2*log(`body mass`) - [region != "east"] + [age > 62]',
            'max(`body mass` + [region = "north"], 0)',
        ]
    )
    others.append(handmade.regression(('region = "east"', "1"), ("TRUE", "2")))
    counts = Recurrence(table_of(bills())).terms(model, others)
    expected = {"`body mass`": 2, '[region = "east"]': 2, "age": 0}
    assert {to_text(term): count for term, count in counts.items()} == expected


@pytest.fixture
def resampled(monkeypatch):
    """Resample with a search that always gives a constant, a good list and its own poor choice."""

    def run(frame, formulas, test=None, model=None):
        lists = [handmade.regression(("TRUE", formula)) for formula in formulas]
        found = lists[-1].model_copy(update={"front": [each.chosen for each in lists]})
        monkeypatch.setattr(resampling, "fitted", lambda *_: (found, None))
        tables = table_of(frame), None if test is None else table_of(test)
        asked = xcsgp.Settings(), FitOptions(), Workers(1)
        return resampling.with_resamples(model or found, *tables, *asked)

    return run


GOOD = '50 + 2*age + 100*[smoker = "yes"]'
FORMULAS = ["160", GOOD, f'{GOOD} + 30*[region = "east"]']


def test_a_smaller_model_that_wins_on_both_figures_is_chosen(resampled):
    found = resampled(bills(), FORMULAS)
    rows = found.model.front_rows()
    assert [row["chosen"] for row in rows] == [False, True, False] and found.model.first_choice == 3
    assert found.figures.r2 == rows[1]["test_r2"] > rows[2]["test_r2"]
    assert "alone gave model 3" in why_chosen(found.model, found.figures)
    assert resampled(bills(), FORMULAS, model=found.model)[:2] == found[:2]


def test_a_win_that_rests_on_one_fold_does_not_flatter_the_lead_figure(resampled):
    frame = bills().assign(charges=lambda f: 50 + 2 * f["age"] + 100 * (f["smoker"] == "yes"))
    frame["charges"] += 0.6 * (frame["region"] == "east")
    frame.loc[0, ["region", "body mass"]] = "east", 99
    formulas = ["160", GOOD, f'{GOOD} + 0.6*[region = "east"] + 900*[`body mass` > 90]']
    found = resampled(frame, formulas)
    _, smaller, first = (row["test_r2"] for row in found.model.front_rows())
    assert found.model.first_choice == 3 and found.figures.r2 < first < smaller


def test_the_test_rows_have_no_say_in_the_choice(resampled):
    frame = bills()
    frame["charges"] += 30 * (frame["region"] == "east")
    found = resampled(frame, FORMULAS, test=bills(200, 1))
    rows = found.model.front_rows()
    assert rows[2]["chosen"] and found.figures.r2 == rows[2]["test_r2"] < rows[1]["test_r2"]
    assert "did better on the test rows" in why_chosen(found.model, found.figures)


def test_one_better_figure_is_not_enough():
    assert resampling.preferred(np.array([[9, 1], [1, 9], [5, 4], [5, 5]]), 4) == 4
    assert resampling.preferred(np.array([[1, 4], [4, 3], [5, 5], [0, 0]]), 3) == 2


def test_a_number_by_command(workdir, xcsgp_cli):
    bills().to_csv("bills.csv", index=False)
    printed = xcsgp_cli("fit", "bills.csv", *QUICK, "--folds", 3, "--rising", "AGE")
    for text in ["label: charges, a number", "R² on held-out rows: 0.9", "A straight line"]:
        assert text in printed
    assert (
        "90% intervals held" in printed
        and f"Size: {xcsgp.Model.load('runs/bills').size}," in printed
    )
    assert "never falls as age rises" in printed and "do not beat" not in printed
    assert xcsgp_cli("resume", "runs/bills").strip() in printed

    (new := bills(200, 1)).to_csv("new.csv", index=False)
    fit = xcsgp_cli("fit", "bills.csv", *QUICK, "--test", "new.csv", "--json")
    assert fit["size"] in [row["size"] for row in fit["front"] if row["chosen"]]
    assert all("formula" in rule for rule in fit["rules"])
    for row in fit["front"]:
        given = xcsgp_cli("predict", fit["out"], "new.csv", "--model", row["model"], "--json")
        r2 = metrics.r2_score(new["charges"], given["predictions"])
        assert (
            r2 == pytest.approx(row["test_r2"])
            and (row["test_r2"] == fit["test_r2"]) == row["chosen"]
        )


@pytest.fixture
def fit(workdir):
    def fitted(frame, **options):
        result = xcsgp.fit(frame, report=False, jobs=1, search_effort=0.1, folds=3, **options)
        return result, " ".join(verdict(result.model, result.record))

    return fitted


def test_a_random_level_for_each_patient_is_no_formula(fit):
    height, level = np.random.default_rng(0).normal(size=(2, 30)).round(2).repeat(10, axis=1)
    frame = pd.DataFrame({"patient": np.arange(300) // 10, "height": height, "y": level})
    result, said = fit(frame)
    assert result.record.held_out.split == "groups" and result.test_r2 < 0.05
    assert result.size == 1 and "do not beat the mean" in said


def test_numbers_by_time_and_by_counts(fit):
    frame = bills(120).assign(day=np.arange(120), n=2)[["day", "n", "age", "charges"]]
    later = fit(frame, time="day")[0].record.held_out
    counted = fit(frame, counts="n")[0].record.held_out
    assert (later.split, later.rows, counted.split, counted.rows) == ("time", 60, "rows", 240)


def test_a_column_that_gives_the_number_away_is_named(fit):
    frame = bills(150)
    frame.insert(0, "tax", (frame["charges"] / 5).round(2))
    assert "One column, tax, gives the label away" in fit(frame)[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--rising", "ages"], "Did you mean 'age'"),
        (["--rising", "region"], "no order"),
        (["--rising", "age", "--falling", "1"], "both rising and falling"),
        (["--falling", "charges"], "it is the label"),
        (["--falling", "age", "--ignore", "age"], "ignored"),
        (["--rising", "age", "--label", "region"], "has 3 classes"),
        (["--rising", "age", "--label", "smoker", "--set", "learner=ucs"], "cannot be held"),
        (["--class-weight", "balanced"], "no classes to weigh"),
        (["--set", "learner=xcs"], "takes only classes"),
        (["--folds", 41], "from 2 to 40"),
    ],
)
def test_what_does_not_go_together_leaves_no_folder(options, message, workdir, xcsgp_cli):
    bills(40).to_csv("t.csv", index=False)
    assert message in xcsgp_cli("fit", "t.csv", *options, status=2) and not Path("runs").exists()


def test_the_class_that_rises_is_named(fit):
    frame = bills(150)
    frame["charges"] = np.where(frame["charges"] > 150, "high", "low")
    assert "the chance that charges is low never rises as age rises" in fit(frame, falling="age")[1]


def test_figures_that_the_rows_cannot_give_are_not_claimed():
    labels = np.arange(20.0)
    assert scored(labels, labels).interval is None is scored(labels[:4], labels[1:5]).interval
    assert "all the same" in scored(labels * 0, labels).remarks[0]
    wild = scored(labels, np.where(labels > 18, np.inf, labels))
    assert -np.inf < wild.r2 < 0 and not wild.beats_baseline
