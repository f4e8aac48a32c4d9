import numpy as np
import pandas as pd
import pytest
import sympy
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from xcsgp import InputError, XCSGPClassifier, XCSGPRegressor


def quick(**changes):
    return XCSGPClassifier(search_effort=0.05, **changes)


@pytest.mark.parametrize("kind", [XCSGPClassifier, XCSGPRegressor])
def test_scikit_learns_checks(kind):
    outcomes = check_estimator(kind(search_effort=0.05), on_skip=None)
    assert sum(outcome["status"] == "passed" for outcome in outcomes) > 45


def test_in_a_pipeline_and_a_grid_search():
    x = np.random.default_rng(0).normal(size=(150, 2))
    search = GridSearchCV(
        make_pipeline(StandardScaler(), quick()), {"xcsgpclassifier__max_nodes": [3, 15]}, cv=2
    )
    search.fit(x, np.where(x[:, 0] * x[:, 1] > 0, "same", "opposite"))
    assert search.best_params_ == {"xcsgpclassifier__max_nodes": 15} and search.best_score_ > 0.9


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    columns = {
        "age": pd.array(rng.integers(20, 60, 200), "Int64"),
        "colour": pd.Categorical(rng.choice(["red", "blue", "green"], 200)),
        "member": rng.random(200) < 0.5,
    }
    x = pd.DataFrame(columns)
    y = ((x["age"] > 40) & (x["colour"] == "red") | x["member"]).to_numpy(int)
    x.loc[0, "age"], x.loc[1, "colour"] = pd.NA, None
    return x, y, XCSGPClassifier(search_effort=0.2).fit(x, y)


def test_data_frames(frame):
    x, y, model = frame
    assert (model.predict(x) == y)[2:].all()
    assert (model.predict(x.iloc[:, ::-1]) == model.predict(x)).all()
    assert (model.classes_[model.predict_proba(x).argmax(axis=1)] == model.predict(x)).all()
    assert "colour" in model.to_text() and 'member = "' in model.to_text()
    assert sympy.Symbol("age") in set().union(
        *(condition.free_symbols for condition, _ in model.to_sympy())
    )
    with pytest.raises(ValueError, match="row 1, column 'age': 'old' is not a number"):
        model.predict(x.assign(age="old"))


def test_a_saved_model_predicts_identically(frame, tmp_path):
    x, _, model = frame
    model.save(tmp_path / "model.json")
    loaded = XCSGPClassifier.load(tmp_path / "model.json")
    assert (loaded.predict_proba(x) == model.predict_proba(x)).all()
    assert loaded.predict(x).tolist() == model.predict(x).tolist()
    assert loaded.get_params() == model.get_params()


def sloped(rows, seed):
    rng = np.random.default_rng(seed)
    x = pd.DataFrame({"a": rng.uniform(0, 10, rows).round(1), "b": rng.choice(["u", "v"], rows)})
    return x, 5 + 3 * x["a"] + 10 * (x["b"] == "u") + rng.normal(size=rows)


def test_a_regressor_gives_intervals_and_is_saved(tmp_path):
    (x, y), (new, truth) = sloped(400, 0), sloped(2000, 1)
    model = XCSGPRegressor(search_effort=0.1, monotonic_cst=np.array([1, 0])).fit(x, y)
    low, high = model.predict_interval(new).T
    assert model.score(new, truth) > 0.98 and 0.85 < np.mean((low < truth) & (truth < high)) < 0.95
    assert model.size_ == 4 == model.front_.query("chosen")["size"].item()
    assert model.explain(new[:5])["prediction"].tolist() == model.predict(new[:5]).tolist()
    model.save(tmp_path / "model.json")
    loaded = XCSGPRegressor.load(tmp_path / "model.json")
    assert (loaded.predict_interval(new) == model.predict_interval(new)).all()
    assert loaded.monotonic_cst == [1, 0] and loaded.choose(1).size_ == 1
    with pytest.raises(InputError, match="predicts a number"):
        XCSGPClassifier.load(tmp_path / "model.json")


def test_a_regressors_figures_are_those_of_its_splitter():
    (x, y), groups = sloped(200, 0), np.arange(200) // 10
    model = XCSGPRegressor(search_effort=0.1, folds=GroupKFold(3)).fit(x, y, groups=groups)
    given = cross_val_predict(
        XCSGPRegressor(search_effort=0.1), x, y, groups=groups, cv=GroupKFold(3)
    )
    assert model.held_out_.split == "groups"
    assert model.held_out_.r2 == pytest.approx(r2_score(y, given), abs=1e-3)


@pytest.mark.parametrize("kind", [XCSGPClassifier, XCSGPRegressor])
@pytest.mark.parametrize("sign", [1, -1])
def test_monotonic_cst_holds_against_the_rows(kind, sign):
    x = np.random.default_rng(0).uniform(-1, 1, (300, 1))
    y, grid = abs(x[:, 0]), np.linspace(-2, 2, 201)[:, None]
    model = kind(search_effort=0.1, monotonic_cst=[sign])
    if kind is XCSGPClassifier:
        given = model.fit(x, y > 0.5).predict_proba(grid)[:, 1]
    else:
        given = model.fit(x, y).predict(grid)
    assert (sign * np.diff(given) >= -1e-12).all() and sign * (given[-1] - given[0]) > 0.2


@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        ([1], "has the shape"),
        ([2, 0], "-1, 0 or 1"),
        ({"A": 1}, "which X lacks"),
        ([0, 1], "no order"),
    ],
)
def test_a_bad_monotonic_cst_is_refused(constraints, message):
    with pytest.raises(ValueError, match=message):
        XCSGPRegressor(monotonic_cst=constraints).fit(*sloped(20, 0))
