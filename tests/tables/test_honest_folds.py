"""The figure that `fit` leads with holds on new subjects and later days."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit, cross_val_score

import xcsgp
from benchmarks import dependent_tables as tables
from xcsgp import XCSGPClassifier
from xcsgp.data.correlation import Correlation, agreement, indicators
from xcsgp.fitting.folds import folds_of
from xcsgp.fitting.verdict import verdict
from xcsgp.learners.tables.evidence import originals

FAULTS = Path(__file__).parent / "faults"
QUICK = {"search_effort": 0.1}


@pytest.fixture
def fit(workdir):
    def fitted(table, **options):
        table = FAULTS / table if isinstance(table, str) else table
        return xcsgp.fit(table, report=False, jobs=1, **QUICK | options)

    return fitted


def conditions(result):
    return [rule.condition for rule in result.model.rules]


def said(result):
    return " ".join(verdict(result.model, result.record))


def test_a_coin_toss_for_each_patient_is_no_rule(fit):
    result = fit("repeated-subjects.csv")
    figures = result.record.held_out
    assert conditions(result) == ["TRUE"] and figures.split == "groups"
    assert 0.4 < figures.accuracy < 0.6 and np.ptp(figures.interval) > 0.25
    assert verdict(result.model, result.record)[0].startswith("Within its limits")
    assert "a new patient_id" in said(result) and "share their labels" in said(result)
    shuffled = fit("repeated-subjects.csv", shuffle=True)
    assert shuffled.record.held_out.split == "rows" and shuffled.test_accuracy > 0.9


def test_ids_that_are_ignored_still_show_the_subjects():
    table = xcsgp.read_table(FAULTS / "repeated-subjects.csv", ignore="patient_id").table
    assert table.dependence.group == "patient_id" and len(set(table.groups)) == 40


def test_spells_of_a_label_are_no_rules(fit):
    result = fit("time-order.csv")
    figures, later = result.record.held_out, pd.read_csv(FAULTS / "time-order-later.csv")
    assert conditions(result) == ["TRUE"] and figures.split == "time" and not figures.beats_baseline
    right = (xcsgp.predict(result.model, later)["prediction"] == later["busy"]).mean()
    assert figures.interval[0] < right == 0.5 < figures.interval[1]


@pytest.mark.parametrize("wrong", [0, 0.15])
def test_one_clean_change_is_still_found(wrong, fit):
    rng = np.random.default_rng(0)
    frame = tables.sensors(rng, 600).assign(day=pd.date_range("2021-01-01", periods=600))
    result = fit(frame.assign(y=(frame["day"] >= "2021-07-01") ^ (rng.random(600) < wrong)))
    assert len(conditions(result)) == 2 and 'day < DATE "2021-07' in conditions(result)[0]
    assert result.record.held_out.split == "time" and result.test_accuracy > 0.95 - 1.5 * wrong


def test_what_varies_within_a_subject_keeps_its_evidence(fit):
    """Ten wards are little evidence on wards, and their 2,000 patients are plenty on doses."""
    rng = np.random.default_rng(0)
    ward, dose = np.repeat(np.arange(10), 200), rng.integers(100, size=2000)
    odds = rng.normal(size=10)[ward] + 1.2 * (dose > 49)
    frame = pd.DataFrame({"ward": ward, "beds": rng.permutation(90)[ward], "dose": dose})
    result = fit(frame.assign(y=odds + rng.logistic(size=2000) > 0.6), group="ward")
    assert [column.name for column in result.model.used_columns] == ["dose"]


@pytest.mark.parametrize("family", tables.NOTHING_TO_LEARN)
def test_nothing_is_claimed_of_tables_with_nothing_to_learn(family, fit):
    for seed in range(3):
        frame = tables.NOTHING_TO_LEARN[family](np.random.default_rng(seed))
        result = fit(frame, weight="w" if "w" in frame else None)
        assert conditions(result) == ["TRUE"] and not result.record.held_out.beats_baseline


@pytest.mark.parametrize("kind", range(5))
def test_ids_and_dates_of_independent_rows_are_no_sign(kind):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        frame = tables.independent(rng, 500, seed)
        frame = pd.concat([tables.needless_column(rng, 500, kind), frame], axis=1)
        assert xcsgp.read_table(frame).table.dependence[:2] == (None, None)


def test_a_column_that_predicts_the_label_is_no_id():
    rng = np.random.default_rng(0)
    age, product = rng.integers(20, 80, 900), rng.integers(30, size=900)
    frame = pd.DataFrame({"age": age, "product": [f"p{k}" for k in product]})
    born = pd.Timestamp("2020-01-01") - pd.to_timedelta(365 * age, "D")
    for table in (
        frame.assign(y=age > 50),
        frame.assign(y=age > 50).sort_values("age"),
        frame.assign(y=product % 3 == 0),
        frame.assign(born=born, y=age > 50),
        frame.assign(months=12 * age, y=age > 50),
        frame.assign(pay=age + rng.normal(0, 3, 900), y=age > 50).sort_values("age"),
        frame.assign(born=born, y=(age > 30) & (age < 60)).sort_values("born"),
        frame[["age"]].assign(category_id=product, y=product % 3 == 0),
        frame[product < 20].assign(
            price=lambda rows: rows["product"].str[1:].astype(int) * 7 % 20,
            y=lambda rows: rows["price"] % 2,
        ),
        frame.assign(age=np.where(product == 0, -999, age), months=12 * age, y=age > 50),
    ):
        assert xcsgp.read_table(table).table.dependence[:2] == (None, None)


@pytest.mark.parametrize("levels", [8, 20, 100])
def test_the_first_factor_of_a_grid_is_no_id_if_a_number_follows_it(levels):
    first, second = 1 + np.indices((levels, 12)).reshape(2, -1)
    grid = pd.DataFrame({"dose": first, "hours": second})
    for y in 20 * first + second, first**2 + second / 9:
        assert xcsgp.read_table(grid.assign(y=y)).table.dependence.group is None
    own = np.random.default_rng(0).permutation(levels)[first - 1]
    assert xcsgp.read_table(grid.assign(y=20 * own + second)).table.dependence.group == "dose"


@pytest.mark.parametrize(("days", "each"), [(12, 20), (40, 6), (240, 1)])
def test_days_that_count_up_are_times_and_other_such_numbers_are_ids(days, each, fit):
    rng, day = np.random.default_rng(0), np.arange(1, days + 1).repeat(each)
    frame = pd.DataFrame({"day": day, "x": rng.normal(size=240), "y": day > days // 3})
    result = fit(frame)
    assert [column.name for column in result.model.used_columns] == ["day"]
    assert result.model.chosen.train_accuracy == 1 and result.record.held_out.split == "time"
    for name in ("chick", "day_id"):
        assert name in xcsgp.read_table(frame.rename(columns={"day": name})).left_out
    by_luck = fit(frame.assign(y=rng.integers(2, size=days)[day - 1]))
    assert not by_luck.record.held_out.beats_baseline


@pytest.mark.parametrize(("levels", "each"), [(8, 30), (240, 1)])
def test_a_count_that_is_named_as_a_quantity_is_an_input(levels, each):
    count = np.arange(1, levels + 1).repeat(each)
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(size=240), "y": count > levels // 3})
    for name in ("dose", "Age (years)", "chick", "dose_id", "size_code"):
        table = xcsgp.read_table(frame.assign(**{name: count}), label="y").table
        assert (name in table.cells) == (name in ("dose", "Age (years)"))


def test_a_number_may_follow_a_count_of_the_weeks(fit):
    frame = pd.DataFrame({"week": range(1, 101), "x": np.random.default_rng(0).normal(size=100)})
    assert fit(frame.assign(y=50 + 3 * frame["week"])).model.rules[0].formula == "50 + 3*week"


def test_subjects_are_found_however_they_are_numbered():
    rng, who = np.random.default_rng(0), np.repeat(np.arange(30), 12)
    frame = pd.DataFrame({"x": rng.normal(size=360), "y": rng.permutation(30)[who] % 2})
    visits = (frame["y"] + (rng.random(180) < 0.08).repeat(2)) % 2
    for name, table in {
        "chick": frame.assign(chick=who + 1, y=who > 19),
        "patient": frame.assign(patient=who / 10 + 1),
        "subject": frame.assign(subject=[f"{k}{'a' * (k == 7)}" for k in who.tolist()]),
        "cage": frame.assign(cage=[f"M{k}" for k in who]),
        "patient_id": frame.assign(visit_id=np.arange(360) // 2, patient_id=who, y=visits),
    }.items():
        read = xcsgp.read_table(table, label="y").table
        assert read.dependence.group == name and list(read.cells) == ["x"]
        assert xcsgp.read_table(table, label="y", keep=name).table.dependence.group != name


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("when", lambda days: days.strftime("%Y-%m")),
        ("day", lambda days: days.strftime("%Y%m%d").astype(int)),
        ("timestamp", lambda days: (days - pd.Timestamp(0)).total_seconds()),
    ],
)
def test_times_are_found_however_they_are_written(name, spell):
    frame = pd.read_csv(FAULTS / "time-order.csv").drop(columns="time")
    frame.insert(0, name, spell(pd.date_range("1980-01-01", periods=400, freq="MS")))
    assert xcsgp.read_table(frame).table.dependence.time == name


def test_copies_are_found_beside_groups_and_the_days_they_were_loaded():
    frame, rng = pd.read_csv(FAULTS / "repeated-noise.csv"), np.random.default_rng(0)
    frame.insert(
        0, "loaded", pd.Timestamp("2024") + pd.to_timedelta(rng.integers(9, size=720), "D")
    )
    for options in ({}, {"time": "loaded"}, {"group": "loaded"}):
        assert len(set(originals(xcsgp.read_table(frame, **options).table))) == 120


def test_a_test_file_keeps_the_rows_that_recur_by_their_nature(fit):
    rng = np.random.default_rng(0)
    city, job = rng.integers(12, size=2000), rng.integers(6, size=2000)
    frame = pd.DataFrame({"city": city, "state": city // 3, "job": job, "code": 10 * job})
    frame["y"] = (job > 2) ^ (rng.random(2000) < 0.05)
    result = fit(frame[:1400], test=frame[1400:])
    assert result.record.held_out.rows == 600 and result.test_accuracy > 0.92
    assert len(set(originals(xcsgp.read_table(frame).table))) == 2000


def test_rows_sorted_by_label_within_each_day_are_no_sign():
    rng = np.random.default_rng(0)
    days = pd.date_range("2021-01-01", periods=20).repeat(50)
    frame = pd.DataFrame({"day": days, "x": rng.random(1000), "y": rng.random(1000) < 0.5})
    assert xcsgp.read_table(frame.sort_values(["day", "y"])).table.times is None


@pytest.mark.parametrize("seed", range(8))
def test_no_fold_is_tested_on_its_subjects_or_on_its_past(seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(40, 300)
    frame = pd.DataFrame({"who": rng.integers(12, size=rows), "when": rng.integers(25, size=rows)})
    frame = frame.assign(x=rng.random(rows), y=rng.random(rows) < 0.4)
    for options in ({"group": "who"}, {"time": "when"}, {"group": "who", "time": "when"}):
        folds = folds_of(xcsgp.read_table(frame, **options).table, None, seed)
        assert len(folds) >= 4
        for training, test in ((frame.iloc[a], frame.iloc[b]) for a, b in folds):
            assert "group" not in options or not set(training["who"]) & set(test["who"])
            assert "time" not in options or training["when"].max() < test["when"].min()


@pytest.mark.parametrize("seed", range(4))
def test_the_design_effect_is_that_of_the_whole_matrix(seed):
    rng = np.random.default_rng(seed)
    groups, times, x = rng.integers(15, size=200), rng.permutation(200) * 1.0, rng.normal(size=200)
    of_groups = (rng.normal(size=15)[groups] + rng.normal(size=200))[:, None]
    share, same = agreement(of_groups, groups).share, groups[:, None] == groups
    x = x + rng.normal(size=15)[groups]
    matrix = np.where(np.eye(200), 1, share * same)
    assert Correlation(of_groups, groups, None).inflation(x) == pytest.approx(
        x @ matrix @ x / (x @ x)
    )

    series, x = tables.wandering(rng, 200, 10), tables.wandering(rng, 200, 10)
    found, series = (
        Correlation(series[times.astype(int), None], None, times),
        series - series.mean(),
    )
    lags = [series[k:] @ series[: 200 - k] / (series @ series) for k in range(len(found._lags) + 1)]
    matrix = np.append(lags, np.zeros(200))[abs(np.arange(200)[:, None] - np.arange(200))]
    assert len(lags) > 3
    assert found.inflation(x[times.astype(int)]) == pytest.approx(x @ matrix @ x / (x @ x))


def test_agreement_is_the_analysis_of_variance():
    from scipy.stats import f_oneway

    rng = np.random.default_rng(0)
    groups = rng.integers(9, size=120)
    labels = rng.random(120) < rng.uniform(0.2, 0.8, 9)[groups]
    expected = f_oneway(*(labels[groups == k] * 1.0 for k in range(9))).pvalue
    assert agreement(indicators(labels), groups).chance == pytest.approx(expected)


@pytest.mark.parametrize("scale", [1, 20, 1e200, 1e-200])
def test_weights_are_never_counts_and_their_scale_changes_nothing(scale, fit):
    survey = pd.read_csv(FAULTS / "survey.csv")
    result = fit(survey.assign(w=survey["w"] * float(scale)), weight="w")
    figures = result.record.held_out
    assert conditions(result) == ["TRUE"] and figures.auc == 0.5
    assert figures.accuracy == pytest.approx(0.476, abs=0.001)
    assert figures.interval == pytest.approx((0.368, 0.587), abs=0.001)
    x, weights = survey[list("ABCD")], np.full(90, float(scale))
    assert len(XCSGPClassifier(**QUICK).fit(x, survey["y"], weights).rules_.rules) == 1


def test_a_table_of_counts_is_its_rows(fit):
    cases = pd.DataFrame({"sex": list("ffmm") * 2, "deck": list("aaaabbbb")})
    cases = cases.assign(n=[90, 10, 20, 80, 45, 5, 10, 40], y=["lived", "died"] * 4)
    counted, rows = (
        fit(cases, counts="n"),
        fit(cases.loc[cases.index.repeat(cases["n"])].drop(columns="n")),
    )
    assert counted.model.rules == rows.model.rules and counted.record == rows.record
    assert conditions(counted) == ['sex = "f"', "TRUE"] and conditions(fit(cases, weight="n")) == [
        "TRUE"
    ]
    assert fit(cases, counts="n", test=cases.assign(n=2)).record.held_out.rows == 16
    with pytest.raises(xcsgp.InputError, match="row 1, column 'n': a count is a whole number"):
        fit(cases.assign(n=0.5), counts="n")


def test_counts_that_are_scaled_down_keep_the_chance_of_a_rare_class():
    cases = pd.DataFrame({"zone": np.arange(10_000) // 2 % 50, "y": ["claim", "none"] * 5000})
    claims = np.where(cases["zone"] % 2, 10, 2)
    frame = cases.assign(n=np.where(cases["y"] == "claim", claims, 2000 - claims))
    table = xcsgp.read_table(frame, counts="n", shuffle=True).table
    is_claim, is_odd = table.labels == 0, table.cells["zone"] % 2 == 1
    assert len(table) == 200_000 and is_claim.mean() == pytest.approx(0.003, abs=1e-5)
    assert is_claim[is_odd].mean() == pytest.approx(0.005, rel=0.1)


def test_scaling_counts_down_loses_no_class():
    frame = pd.DataFrame({"zone": [1, 2, 3], "y": ["no", "yes", "maybe"], "n": [1e9, 1e9, 2000]})
    reading = xcsgp.read_table(frame, counts="n", shuffle=True)
    assert np.bincount(reading.table.labels).tolist() == [1, 100_000, 100_000]
    assert "under 10,000 of them may get no rule" in " ".join(reading.notes)


def test_copies_count_once_and_the_fit_says_so(fit):
    result = fit("repeated-noise.csv")
    assert conditions(result) == ["TRUE"] and "600 of the rows repeat another" in said(result)
    assert fit("repeated-noise.csv", shuffle=True).test_accuracy > result.test_accuracy + 0.05


def test_rows_that_recur_by_their_nature_are_no_copies():
    rng = np.random.default_rng(0)
    bits, grade = pd.DataFrame(rng.integers(2, size=(900, 6))), rng.integers(10, size=900)
    varied = pd.DataFrame(rng.random((900, 5)) * (np.arange(900) < 450)[:, None])
    for frame in (
        bits.assign(y=bits[0] & bits[1]),
        pd.DataFrame({"grade": grade, "points": 3 * grade, "pay": grade**2, "y": grade > 5}),
        varied.assign(y=varied[0] > 0.5),
    ):
        table = xcsgp.read_table(frame.rename(columns=str)).table
        assert len(set(originals(table))) == 900


@pytest.mark.parametrize("filler", [None, -999])
def test_empty_rows_leave_the_others_their_rules(filler, fit):
    frame = pd.read_csv(FAULTS / "no-record-control.csv")
    empty = pd.DataFrame(filler, range(120), frame.columns).assign(risk=["bad", "good"] * 60)
    both = pd.concat([empty, frame]).infer_objects()
    cards = fit(frame).model, fit(both).model
    assert cards[1].odds and xcsgp.predict(cards[0], frame).equals(xcsgp.predict(cards[1], frame))
    assert fit(both).test_accuracy > 0.72
    chances = cards[1].probabilities(xcsgp.read_table(both).table.take(np.arange(120)).cells, 120)
    assert chances == pytest.approx(0.5, abs=0.05)
    frame["risk"] = np.where((frame["rating"] > 30) & (frame["history"] > 40), "good", "bad")
    alone, beside = fit(frame), fit(pd.concat([empty, frame]).infer_objects())
    assert conditions(beside)[0] == ("rating = -999" if filler else "rating IS MISSING")
    assert beside.model.rules[0].counts == [60, 60]
    given = [xcsgp.predict(each.model, frame)["prediction"] for each in (alone, beside)]
    assert given[0].tolist() == given[1].tolist()
    assert [r.counts for r in beside.model.rules[1:]] == [r.counts for r in alone.model.rules]


def test_rows_that_both_files_share_are_not_held_out(fit):
    same = fit("weighted.csv", weight="w", test=FAULTS / "weighted.csv")
    assert same.record.held_out.split == "rows" and "Every test row is in the training" in said(
        same
    )
    frame = pd.read_csv(FAULTS / "weighted.csv")
    partly = fit(frame[:500], weight="w", test=frame[300:])
    assert partly.record.held_out.split == "test" and 290 < partly.record.held_out.rows <= 300
    assert "are left out: 2" in said(partly)


def test_a_test_file_of_known_subjects_does_not_speak_for_new_ones(fit):
    frame = pd.read_csv(FAULTS / "repeated-subjects.csv")
    result = fit(frame[frame["visit"] < 8], test=frame[frame["visit"] >= 8])
    assert "does not speak for a new patient_id" in said(result)


def test_a_column_that_gives_the_label_away_is_named(fit):
    assert "leave it out with --ignore closed_as" in said(fit("leak.csv"))
    assert "gives the label away" not in said(fit("private.csv"))


def test_the_estimator_takes_any_splitter():
    frame = pd.read_csv(FAULTS / "repeated-subjects.csv")
    x, y, groups = frame[["age", "height", "pulse"]], frame["status"], frame["patient_id"]
    for folds, given, split, rows in (
        (GroupKFold(3), groups, "groups", 400),
        (4, groups.to_numpy(), "groups", 400),
        (KFold(2, shuffle=True, random_state=0), groups, "rows", 400),
        (TimeSeriesSplit(3), None, "time", 300),
        ([(np.arange(300), np.arange(300, 400))], groups, "groups", 100),
    ):
        model = XCSGPClassifier(folds=folds, **QUICK).fit(x, y, groups=given)
        assert (model.held_out_.split, model.held_out_.rows) == (split, rows)
        assert len(model.rules_.rules) == 1
    with pytest.raises(xcsgp.InputError, match="groups"):
        XCSGPClassifier(folds=GroupKFold(3), **QUICK).fit(x, y)


def test_a_class_weight_may_name_a_class_that_a_fold_lacks():
    x, y = np.arange(60.0)[:, None], np.repeat(["rare", "low", "high"], [2, 28, 30])
    model = XCSGPClassifier(class_weight={"rare": 5, "low": 1}, **QUICK)
    assert cross_val_score(model, x, y, cv=KFold(4), error_score="raise")[-1] == 1
    with pytest.raises(xcsgp.InputError, match="Did you mean 'high'"):
        XCSGPClassifier(class_weight={"hihg": 5}).fit(x, y)


def test_a_refit_that_fails_leaves_the_old_model_whole():
    x = np.arange(60.0).reshape(30, 2)
    model = XCSGPClassifier(**QUICK).fit(x, np.where(x[:, 0] > 20, "hi", "lo"))
    before = model.predict(x).tolist()
    with pytest.raises(xcsgp.InputError, match="folds"):
        model.set_params(folds=99).fit(np.tile(x, 2), np.arange(30) % 3)
    assert model.predict(x).tolist() == before and model.n_features_in_ == 2


def test_the_command_takes_groups_and_times_and_resumes_with_them(workdir, xcsgp_cli):
    quick = "--set", "search_effort=0.1", "--jobs", 1, "--no-report"
    file = shutil.copy(FAULTS / "repeated-subjects.csv", "t.csv")
    result = xcsgp_cli("fit", file, "--time", "visit", "--json", *quick)
    assert result["held_out"]["split"] == "time" and result["label"] == "status"
    printed = xcsgp_cli("fit", file, "--group", "patient_id", "--out", "grouped", *quick)
    assert printed.count("holds a copy of the table") == 1
    before = Path("grouped/fit.json").read_text()
    Path("grouped/fit.json").unlink()
    xcsgp_cli("resume", "grouped", "--jobs", 1)
    assert Path("grouped/fit.json").read_text() == before
    for options, message in (
        (["--group", "patient_id", "--shuffle"], "goes with no --group"),
        (["--time", "patient_id"], "must be dates or numbers"),
        (["--number", "patient_id"], "holds words"),
        (["--group", "visit", "--folds", 11], "from 2 to 10"),
        (["--weight", "age", "--counts", "visit"], "not both"),
    ):
        assert message in xcsgp_cli("fit", file, *options, *quick, status=2)


def test_degenerate_groups_times_and_counts(workdir, xcsgp_cli):
    frame = pd.DataFrame({"g": "one", "t": [1, 2, 3, *[np.inf] * 7], "x": range(10), "n": 1})
    frame.assign(n=[*[2] * 9, 0], y=[*"abababab", "a", "c"]).to_csv("t.csv", index=False)
    quick = "fit", "t.csv", "--set", "search_effort=0.1", "--jobs", 1, "--no-report"
    assert "needs two values or more" in xcsgp_cli(*quick, "--group", "g", status=2)
    assert xcsgp_cli(*quick, "--time", "t", "--json")["held_out"]["rows"] == 3
    assert "c (0)" in xcsgp_cli(*quick, "--counts", "n")


def test_new_mice_and_a_later_week(data, fit):
    room = fit(data / "tables/occupancy.csv.gz", search_effort=1.0)
    later = pd.read_csv(data / "tables/occupancy-later.csv.gz")
    right = np.mean(
        xcsgp.predict(room.model, later)["prediction"].astype(int) == later["Occupancy"]
    )
    assert (
        right > 0.99 and room.record.held_out.interval[0] < right < room.record.held_out.interval[1]
    )
    assert room.record.held_out.beats_baseline
    mice = fit(data / "tables/mice.csv.gz").record.held_out
    assert mice.split == "groups" and mice.beats_baseline and 0.25 < mice.accuracy < 0.6
