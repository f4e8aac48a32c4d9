"""The search for sums of terms: its fast paths beside slow twins, and what it must find."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.planted_formulas import ROWS, is_recovered, noise, planted
from xcsgp import XCSGPClassifier, XCSGPRegressor, predict
from xcsgp.language import to_text
from xcsgp.language.sums import addends
from xcsgp.search.terms.fitting import fit_sum
from xcsgp.search.terms.responses import Chances
from xcsgp.search.terms.rounding import rounded
from xcsgp.search.terms.stepwise import WORTH, Offers, Stepwise


def terms(model):
    (formula,) = model.model_.rule_list.formulas
    return {"*".join(map(to_text, factors)): float(c) for c, factors in addends(formula)}


@pytest.mark.parametrize("seed", range(8))
def test_a_stepwise_search_ends_where_no_refitted_move_saves_bits(seed):
    rng, rows, count = np.random.default_rng(seed), 80, 9
    x = rng.normal(size=(rows, count)) @ (np.eye(count) + 0.3 * rng.normal(size=(count, count)))
    x /= np.linalg.norm(x, axis=0)
    y = x[:, :4] @ rng.normal(0, 8, 4) + rng.normal(size=rows)
    y *= math.sqrt(rows / (y @ y))
    reads, naming = np.eye(4)[rng.integers(4, size=count)], np.arange(9.0)
    own, none = rng.uniform(1, 5, count), np.zeros(count)
    offers = Offers(own, reads, naming, none, none, none + 1, 5, 0.5, none + 1e-3)

    def bits(chosen):
        some = x[:, sorted(chosen)]
        left = y - some @ np.linalg.lstsq(some, y, rcond=None)[0]
        price = own[list(chosen)].sum() + reads[list(chosen)].any(axis=0).sum()
        overlap = -math.log2(np.linalg.det(some.T @ some))
        return rows / 2 * math.log2(left @ left / rows) + price + 0.5 * overlap

    both = np.column_stack([x, y])
    search = Stepwise(both.T @ both, 0, offers, rows)
    search.descend(1.0)
    chosen = set(search.chosen.tolist())
    assert 0 < len(chosen) <= 5 and search.bits(1.0) == pytest.approx(bits(chosen))
    near = [chosen ^ {k} for k in range(count)]
    near += [chosen ^ {a, b} for a in chosen for b in set(range(count)) - chosen]
    assert min(bits(each) for each in near if len(each) <= 5) > bits(chosen) - WORTH


@pytest.mark.parametrize("seed", range(4))
def test_the_fit_of_odds_is_a_ridge_logistic_regression(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal([0, 1000, -5], [1, 50, 0.01], (300, 3))
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    y, weights = rng.random(300) < expit(z @ [2, -1, 0]), rng.uniform(0.5, 2, 300)
    response = Chances(1.0 * y, weights, np.zeros(300), 3.0)
    found = fit_sum(x.T, response, np.zeros(300), [False] * 3, 3.0)
    slow = LogisticRegression(C=1 / 3, tol=1e-9).fit(z, y, weights).decision_function(z)
    assert found.scores == pytest.approx(slow, abs=0.02)
    assert x @ found.beta[:-1] + found.beta[-1] == pytest.approx(found.scores)


@pytest.mark.parametrize("seed", range(6))
def test_rounding_knows_what_it_costs(seed):
    rng = np.random.default_rng(seed)
    root = rng.normal(size=(5, 8)) * 10.0 ** rng.integers(-3, 1, (5, 1))
    beta, covariance, whole = rng.normal(0, 9, 5), root @ root.T, np.arange(5) < 2
    values, bits = rounded(beta, covariance, 0.5, np.zeros(5), whole)
    moved = np.array(values, float) - beta
    assert bits == pytest.approx(moved @ np.linalg.solve(covariance, moved) / (2 * math.log(2)))
    assert all(each.denominator == 1 for each in values[:2])


@pytest.mark.parametrize("seed", range(1000, 1003))
def test_a_planted_formula_comes_back_with_just_its_terms(seed):
    truth = planted(seed)
    assert is_recovered(XCSGPRegressor().fit(truth.x[:ROWS], truth.y[:ROWS]).model_, truth)


def test_a_random_label_gives_a_constant():
    fits = (XCSGPRegressor().fit(*noise(seed)) for seed in range(2000, 2020))
    assert sum(not each.model_.used_columns for each in fits) >= 19


def test_a_law_has_its_own_round_coefficients():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.uniform(1, 50, (500, 4)).round(1), columns=[*"abcd"])
    x["site"] = rng.choice(["north", "south", "east"], 500)
    y = 7 + 2.5 * x.a - 3 * np.maximum(x.b - 20, 0) + 12 * (x.site == "east")
    found = terms(XCSGPRegressor().fit(x, y))
    assert found == {"": 7, "a": 2.5, "max(b - 20, 0)": -3, '[site = "east"]': 12}


def sizes(low, high, seed=0):
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(rng.uniform(low, high, (300, 4)).round(1), columns=[*"abcd"])
    return x.assign(gain=rng.normal(0, high, 300).round(1), is_rush=rng.random(300) < 0.4)


@pytest.mark.parametrize("low", [1, 15], ids=["wide", "narrow"])
@pytest.mark.parametrize(
    "law",
    [
        *("a*b", "a*b*c", "a*b*c*d", "a^2", "a/b", "a*b/c", "703*(a/b^2)", "4.19*a^3"),
        *("100*(1/a)", "gain/b", "c + a/b", "exp(1.5*log(a))", "exp(2 + 0.1*a)"),
    ],
)
def test_a_law_comes_back_as_it_is_written_and_holds_far_beyond_the_rows(law, low):
    x, far = sizes(low, 20), sizes(0.5, 200, seed=1)
    model = XCSGPRegressor().fit(x, x.eval(law.replace("^", "**")))
    assert model.model_.rules[0].formula == law
    assert model.predict(far) == pytest.approx(far.eval(law.replace("^", "**")), rel=1e-9)


@pytest.mark.parametrize("low", [1, 15], ids=["wide", "narrow"])
@pytest.mark.parametrize("law", ["a*b", "a*b/c", "a*b*(1 + 0.2*is_rush)", "a**0.73*b"])
def test_a_law_under_noise_is_not_capped(law, low):
    x, far = sizes(low, 20), sizes(10, 60, seed=1)
    y = x.eval(law) * np.random.default_rng(2).normal(1, 0.01, 300)
    assert XCSGPRegressor().fit(x, y).predict(far) == pytest.approx(far.eval(law), rel=0.1)


def test_a_divisor_of_zero_counts_as_missing_and_is_noted():
    x = sizes(1, 20)
    model = XCSGPRegressor().fit(x, x.a / x.b).model_
    found = predict(model, x[:2].assign(a=6, b=[0, None]))
    assert found["prediction"].tolist() == [6 / model.columns[1].usual] * 2
    assert "a formula takes" in found["note"][0]


def test_a_mistyped_cell_cannot_blow_up_a_loose_exponential():
    x = sizes(1, 9)
    y = np.exp(0.4 * x.a + np.random.default_rng(2).normal(0, 0.3, 300))
    assert XCSGPRegressor().fit(x, y).predict(x.assign(a=90)).max() < 1.3 * y.max()


@pytest.mark.parametrize("offset", [0, 1e12])
def test_a_large_offset_hides_no_slope(offset):
    x = pd.DataFrame(np.random.default_rng(0).integers(0, 100, (200, 2)), columns=[*"ab"])
    model = XCSGPRegressor().fit(x, offset + 2 * x.a)
    assert model.predict(x) - offset == pytest.approx(2 * x.a, abs=0.01)


def test_each_category_has_one_term_at_most():
    rng = np.random.default_rng(0)
    effects = dict(zip("abcdefgh", [0, 0, 1, 1, 2, 3, 3, -1], strict=True))
    x = pd.DataFrame({"grade": rng.choice([*effects], 3000), "mass": rng.normal(size=3000)})
    model = XCSGPRegressor().fit(x, x.grade.map(effects) + x.mass + rng.normal(0, 0.5, 3000))
    named = "".join(terms(model))
    assert max(named.count(f'"{word}"') for word in effects) == 1
    each = pd.DataFrame({"grade": [*effects], "mass": 0.0})
    assert model.predict(each) == pytest.approx([*effects.values()], abs=0.15)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", [XCSGPRegressor, XCSGPClassifier])
def test_a_direction_holds_far_from_the_rows_and_against_them(kind, seed):
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(rng.uniform(1, 9, (600, 3)).round(1), columns=[*"abc"])
    y = 3 * np.sin(x.a) + x.a * (x.c - 3) - (x.b - 6) ** 2 * (x.c > 5) + rng.normal(size=600)
    model = kind(monotonic_cst={"a": 1, "b": -1}).fit(x, y if kind is XCSGPRegressor else y > 5)
    new = pd.DataFrame(rng.uniform(-30, 40, (2000, 3)), columns=x.columns)

    def given(rows):
        return model.predict(rows) if kind is XCSGPRegressor else model.predict_proba(rows)[:, 1]

    rises = given(new.assign(a=new.a + rng.exponential(5, 2000))) - given(new)
    falls = given(new.assign(b=new.b + rng.exponential(5, 2000))) - given(new)
    assert rises.min() > -1e-9 and rises.max() > 0 and falls.max() < 1e-9


def test_an_interval_holds_nine_new_rows_in_ten():
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.uniform(1, 9, (6000, 3)), columns=[*"abc"])
    y = np.exp(0.4 * x.a + rng.normal(0, 0.3, 6000))
    low, high = XCSGPRegressor().fit(x[:1000], y[:1000]).predict_interval(x[1000:]).T
    held, is_large = y[1000:].between(low, high), x.a[1000:] > 5
    assert 0.86 < held[is_large].mean() < 0.94 and 0.86 < held[~is_large].mean() < 0.94


def test_exactly_two_of_six_is_a_count():
    x = pd.DataFrame(itertools.product(*[range(1, k) for k in (4, 4, 3, 4, 5, 3)]))
    y, some = (x == 1).sum(axis=1) == 2, np.random.default_rng(0).permutation(432)[:170]
    model = XCSGPClassifier().fit(x.iloc[some], y[some])
    assert model.score(x, y) == 1 and model.size_ == 13


def test_many_weak_columns_are_kept_and_idle_ones_are_not():
    areas, idle = [], []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(5300, 12))
        dense, sparse = (rng.random(5300) < expit(z) for z in (0.4 * x.sum(axis=1), 2 * x[:, 0]))
        chances = XCSGPClassifier().fit(x[:300], dense[:300]).predict_proba(x[300:])[:, 1]
        peer = LogisticRegression().fit(x[:300], dense[:300]).decision_function(x[300:])
        areas.append(roc_auc_score(dense[300:], chances) - roc_auc_score(dense[300:], peer))
        idle.append(len(XCSGPClassifier().fit(x[:300], sparse[:300]).model_.used_columns) - 1)
    # The peer has the true form. The five strongest columns alone are about 0.08 behind it.
    assert np.mean(areas) > -0.025 and sum(idle) <= 1


def test_an_interval_keeps_its_ends_in_order_below_zero():
    rng = np.random.default_rng(0)
    x = pd.DataFrame({"a": rng.uniform(1, 9, 2000)})
    model = XCSGPRegressor().fit(x, (100 - 10 * x.a) * rng.uniform(0.9, 1.1, 2000))
    far = pd.DataFrame({"a": [50.0]})
    ((low, high),) = model.predict_interval(far)
    assert model.model_.rules[0].is_relative and low < model.predict(far)[0] < high < 0
