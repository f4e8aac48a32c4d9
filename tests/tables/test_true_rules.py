"""Rules are found where there are some, and only there."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import xcsgp
from benchmarks.planted import PLANTED, planted, random_labels
from xcsgp import XCSGPClassifier, read_table
from xcsgp.language import parse
from xcsgp.language.sums import addends
from xcsgp.learners.tables.learner import fit_model
from xcsgp.learners.tables.options import FitOptions
from xcsgp.learners.tables.searching import likelihood_of
from xcsgp.search.clock import Clock
from xcsgp.search.formulas import Formulas
from xcsgp.search.sums import SumFitter
from xcsgp.tasks.table import table_settings


def texts(model):
    return [rule.text for rule in model.rules_.rules]


def quick(**changes):
    return XCSGPClassifier(search_effort=0.3, **changes)


def test_random_labels_give_true_alone():
    fits = (XCSGPClassifier(search_effort=0.1).fit(*random_labels(seed)) for seed in range(20))
    assert sum(texts(model) == ["TRUE"] for model in fits) >= 19


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_rule_is_found_among_a_hundred_columns(name):
    (x, y), names = planted(name, 0)
    model = quick().fit(x, y)
    assert {column.name for column in model.model_.used_columns} == set(names)
    assert model.score(x, PLANTED[name][2](*(x[each].to_numpy() for each in names)) * 1) > 0.95


def test_a_risk_is_told_apart_although_no_answer_changes():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.integers(0, 100, (2000, 3)), columns=list("abc"))
    y = rng.random(2000) < np.where(x["a"] > 89, 0.35, 0.005)
    model = quick().fit(x, y)
    assert texts(model) == ["a > 89", "TRUE"] and not model.predict(x).any()
    assert model.rules_.rules[0].probabilities[True] == pytest.approx(0.35, abs=0.06)
    assert (quick(class_weight={True: 10}).fit(x, y).predict(x) == (x["a"] > 89)).all()


def test_bands_of_one_column_are_its_thresholds_in_order():
    x = pd.DataFrame(np.random.default_rng(0).integers(0, 100, (600, 2)), columns=["a", "b"])
    found = texts(quick().fit(x, x["a"] // 5))
    assert found[:-1] in (
        [f"a <= {k}" for k in range(4, 95, 5)],
        [f"a > {k}" for k in range(94, 0, -5)],
    )


def test_a_multiplexer_is_conjunctions_of_bits():
    x = np.random.default_rng(0).integers(0, 2, (1500, 11))
    y = x[np.arange(1500), 3 + x[:, :3] @ [4, 2, 1]]
    model = quick().fit(x, y)
    assert model.score(x, y) == 1
    assert all(
        re.fullmatch(r"X\d+ = [01]", part)
        for rule in texts(model)[:-1]
        for part in rule.split(" AND ")
    )


def test_a_constant_is_round_and_a_measurement_is_never_tested_for_equality():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(
        {"ratio": rng.uniform(0.5, 1.2, 900).round(4), "age": rng.integers(20, 70, 900)}
    )
    assert texts(quick().fit(x, x["ratio"] > 0.95)) == ["ratio > 0.95", "TRUE"]
    model = quick().fit(x, x["age"] == 50)
    assert model.score(x, x["age"] == 50) == 1 and not re.search(" !?= ", " ".join(texts(model)))


def test_a_smooth_risk_is_a_short_sum_with_calibrated_chances():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(21_000, 8)).round(2), columns=list("abcdefgh"))
    odds = 1.5 * (x["a"] + x["b"] - 2 * x["c"])
    y = (odds + rng.logistic(size=len(x)) > 0).to_numpy()
    model = quick().fit(x[:1000], y[:1000])
    (rule,) = texts(model)[:-1]
    points = {factors[0].name: value for value, factors in addends(parse(rule).left)}
    assert points == {"a": 1, "b": 1, "c": -2}
    chances = model.predict_proba(x[1000:])[:, 1]
    assert roc_auc_score(y[1000:], chances) > roc_auc_score(y, odds) - 0.015
    assert abs(expit(odds[1000:]) - chances).mean() < 0.03
    plain = quick(arithmetic=False).fit(x[:1000], y[:1000])
    assert all(
        re.fullmatch(r"\w [<>]=? \S+", part) for r in texts(plain)[:-1] for part in r.split(" AND ")
    )


def test_many_weak_effects_of_categories_are_not_lost():
    areas = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        x = pd.DataFrame(rng.choice(["no", "yes"], (10_500, 6))).add_prefix("w")
        y = (0.9 * ((x == "yes").sum(axis=1) - 3) + rng.logistic(size=len(x)) > 0).to_numpy()
        chances = quick().fit(x[:500], y[:500]).predict_proba(x[500:])[:, 1]
        areas.append(roc_auc_score(y[500:], chances))
    assert np.mean(areas) > 0.72  # a search on the labels alone has 0.66, and the true odds 0.75


def test_a_majority_of_yes_no_columns_is_their_sum():
    x = np.array(list(itertools.product((0, 1), repeat=9)))
    model = quick().fit(x, x[:, :7].sum(axis=1) > 3)
    assert texts(model) == ["X0 + X1 + X2 + X3 + X4 + X5 + X6 > 3.5", "TRUE"]
    assert re.search(r"\npoints +3 +4\n", model.to_text())


@pytest.mark.parametrize(
    ("rule", "changes"),
    [
        (lambda a, b, c: a * b * c > 1500, {}),
        (lambda a, b, c: a == b, {}),
        (lambda a, b, c: (a + b) % 3 == 0, {"functions": "mod"}),
        (lambda a, b, c: abs(a - b) < 5, {"functions": "abs"}),
        (lambda a, b, c: (a - c) % 5 == 2, {"functions": "mod"}),
        (lambda a, b, c: np.maximum(a, b) - np.minimum(b, c) > 9, {"functions": "min,max"}),
        (lambda a, b, c: a / b + c > 14, {"division": True}),
    ],
)
def test_a_formula_says_what_no_sum_can(rule, changes):
    x = np.random.default_rng(0).integers(1, 25, (800, 3))
    model = XCSGPClassifier(**changes).fit(x, rule(*x.T))
    assert (
        model.score(x, rule(*x.T)) == 1 and model.front_.query("chosen")["comparisons"].item() == 1
    )


@pytest.mark.parametrize(
    ("rule", "high", "changes"),
    [
        (lambda x: x.a % 100 < 30, 5000, {"functions": "mod"}),
        (lambda x: (x.a + x.b + x.c) % 2 == 0, 50, {"functions": "mod"}),
        (lambda x: x.a % 3 == x.b % 4, 100, {"functions": "mod"}),
        (lambda x: x.a % x.b == 0, 13, {"functions": "mod"}),
        (lambda x: x.a * x.b * x.c > 80_000, 100, {}),
        (lambda x: abs(x.a - x.b) + x.c > 80, 100, {"functions": "abs,min,max,mod"}),
    ],
)
@pytest.mark.parametrize("seed", [0, 3])
def test_a_formula_is_found_among_idle_columns(rule, high, changes, seed):
    rng = np.random.default_rng(5)
    x, new = (pd.DataFrame(rng.integers(1, high, (600, 8)), columns=[*"hgcfbeda"]) for _ in "12")
    model = XCSGPClassifier(random_state=seed, **changes).fit(x, rule(x))
    assert model.score(x, rule(x)) == 1 and model.score(new, rule(new)) > 0.99


def test_a_remainder_of_decimals_is_searched_as_it_is_applied():
    tenths = np.random.default_rng(0).integers(1, 500, (600, 2))
    x, y = pd.DataFrame(tenths / 10, columns=[*"ab"]), tenths[:, 0] % 3 == 0
    fit = xcsgp.fit(x.assign(y=y), folds=2, blocks=["a % 0.3 > 0.15"], functions="mod")
    assert fit.test_accuracy == 1


def test_a_block_keeps_its_columns_in_a_table_that_is_screened():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.integers(0, 100, (200, 2500))).add_prefix("c")
    table = read_table(x.assign(y=(x.c7 + x.c2400) % 2 == 0)).table
    settings = table_settings(
        {"blocks": ["(c7 + c2400) % 2 = 0"], "search_effort": 0}, FitOptions()
    )
    assert {each.name for each in fit_model(table, settings, FitOptions()).used_columns} == {
        "c7",
        "c2400",
    }


def test_one_clean_cut_is_not_blurred_into_steps():
    x = np.random.default_rng(1).integers(0, 100, (600, 2))
    assert len(texts(XCSGPClassifier().fit(x, x[:, 0] < 30))) == 2


def test_a_suggested_sum_can_be_made_round():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.integers(0, 1000, (600, 3)), columns=list("abc"))
    table = read_table(x.assign(y=x["a"] + x["b"] > 900)).table
    fitter = SumFitter(table, Clock(), likelihood_of(table, np.ones(2), 3))
    (hint,) = Formulas(table, fitter, []).read([parse("331*a + 338*b > 5"), parse("c*c > 3")])
    assert {("a",): 1, ("b",): 1} in [each.terms for each in fitter.simpler(hint)]


def test_neither_copies_nor_large_weights_are_evidence():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(150, 5)), rng.random(150) < 0.5
    assert texts(quick().fit(x, y, sample_weight=rng.integers(1, 50, 150) * 1000)) == ["TRUE"]
    copied = quick(folds=3).fit(np.tile(x, (4, 1)), np.tile(y, 4))
    low, high = copied.held_out_.interval
    assert texts(copied) == ["TRUE"] and high - low > 0.15
