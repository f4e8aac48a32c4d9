"""Formulas and scorecards beside their peers. docs/table-results.md has the results.

uv run --group benchmark --group gp python -m benchmarks.terms [--parts numbers ...]
"""

import argparse
import re
import time
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import xcsgp
from benchmarks import rule_lists
from benchmarks.business_sets import CLASSES, NUMBERS, split
from benchmarks.measuring import print_table
from benchmarks.planted_formulas import ROWS, is_recovered, noise, planted
from benchmarks.public_sets import SPLITS
from xcsgp.experiments.workers.pool import Workers

PLANTED, NOISE = range(30), range(100)  # tuning used seeds from 1000 up


class Score(NamedTuple):
    quality: float
    size: float
    seconds: float
    coverage: float


def cubist() -> Any:
    from cubist import Cubist

    return Cubist()


def ebm(kind: str) -> Any:
    from interpret import glassbox

    # Its 14 bags are cut to one fourth, since it would otherwise take hours.
    return getattr(glassbox, f"ExplainableBoosting{kind}")(outer_bags=4, n_jobs=1)


def operon() -> Any:
    from pyoperon.sklearn import SymbolicRegressor

    symbols = "add,sub,mul,div,fmin,fmax,square,tanh,constant,variable"
    return SymbolicRegressor(
        allowed_symbols=symbols, optimizer_iterations=5, max_evaluations=200_000, random_state=0
    )


REGRESSORS: dict[str, Callable[[], Any]] = {
    "xcsgp": xcsgp.XCSGPRegressor,
    "Cubist": cubist,
    "EBM": lambda: ebm("Regressor"),
    "linear": lambda: make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 3, 13))),
    "boosting": lambda: HistGradientBoostingRegressor(random_state=0),
}
CLASSIFIERS: dict[str, Callable[[], Any]] = {
    "xcsgp": xcsgp.XCSGPClassifier,
    "EBM": lambda: ebm("Classifier"),
    **{name: rule_lists.LEARNERS[name] for name in ("logistic", "boosting")},
}


def timed_fit(model: Any, x: Any, y: Any) -> float:
    rows = np.random.default_rng(0).normal(size=(100, 3))
    if isinstance(model, xcsgp.XCSGPRegressor):
        xcsgp.XCSGPRegressor().fit(rows, rows[:, 0] * (rows[:, 1] > 0))
    elif isinstance(model, xcsgp.XCSGPClassifier):
        rule_lists.warm_up()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        started = time.process_time()
        model.fit(x, y)
        return time.process_time() - started


def size_of(model: Any) -> float:
    """Cubist's is its conditions and coefficients, so its lists of categories count as one."""
    if isinstance(text := getattr(model, "model_", None), str):
        return len(re.findall(r'^type="|coeff=', text, re.M))
    return getattr(model, "size_", np.nan)


def for_cubist(x: pd.DataFrame, seen: pd.DataFrame) -> pd.DataFrame:
    """Cubist reads only plain names and words, and refuses a category that it has not seen."""
    x = x.copy()
    for name in seen.select_dtypes(exclude="number"):
        codes = {word: f"w{code}" for code, word in enumerate(seen[name].value_counts().index)}
        x[name] = x[name].astype(object).map(codes).fillna("w0").astype(object)
    return x.set_axis([f"c{place}" for place in range(x.shape[1])], axis=1)


def scored(learner: str, name: str, seed: int) -> Score:
    model = (REGRESSORS if name in NUMBERS else CLASSIFIERS)[learner]()
    (x, y), (new_x, new_y) = split(name, seed, learner not in ("xcsgp", "Cubist", "EBM"))
    if learner == "Cubist":
        x, new_x = for_cubist(x, x), for_cubist(new_x, x)
    seconds, coverage = timed_fit(model, x, y), np.nan
    with warnings.catch_warnings(action="ignore"):
        if name in CLASSES:
            quality = roc_auc_score(new_y, model.predict_proba(new_x)[:, 1])
        else:
            quality = r2_score(new_y, model.predict(new_x))
        if isinstance(model, xcsgp.XCSGPRegressor):
            ends = xcsgp.predict(model.model_, new_x)
            coverage = (
                new_y.reset_index(drop=True).between(*ends[["low", "high"]].to_numpy().T).mean()
            )
    return Score(quality, size_of(model), seconds, coverage)


def sets(workers: Workers, names: list[str], learners: list[str], quality: str) -> None:
    tasks = [(learner, name, seed) for learner in learners for name in names for seed in SPLITS]
    results = np.reshape(list(workers.map(scored, tasks)), (len(learners), len(names), -1, 4))
    means, half = dict(zip(learners, results.mean(axis=2), strict=True)), len(names) // 2

    def summary(rows: np.ndarray) -> list[str]:
        mean, size = Score(*rows.mean(axis=0)), np.median(rows[:, 1])
        return [f"{mean.quality:.3f}", f"{size:.0f}" * bool(size == size), f"{mean.seconds:.2f}"]

    def cell(score: Score) -> str:
        return f"{score.quality:.3f}" + f" ({score.size:.0f})" * bool(score.size == score.size)

    groups = {"tuned on": slice(half), "the others": slice(half, None), "all": slice(None)}
    header = ["learner", *(f"{quality}, {group}" for group in groups), "size", "CPU seconds"]
    rows = (
        [k, *(summary(means[k][part])[0] for part in groups.values()), *summary(means[k])[1:]]
        for k in learners
    )
    print_table(header, rows)
    held = [f"{100 * each:.0f}%" * bool(each == each) for each in means[learners[0]][:, 3]]
    each_set = (
        [name.split("/")[1], *(cell(Score(*means[k][place])) for k in learners), held[place]]
        for place, name in enumerate(names)
    )
    print_table(["set", *learners, "within the interval"], each_set)


def planted_score(learner: str, seed: int) -> list[float]:
    """Return whether the terms came back, whether the columns did, the R², and the time."""
    truth, model = planted(seed), (REGRESSORS | {"Operon": operon})[learner]()
    x = truth.x.to_numpy() if learner == "Operon" else truth.x
    seconds = timed_fit(model, x[:ROWS], truth.y[:ROWS])
    if learner == "xcsgp":
        named, is_same = (
            {c.name for c in model.model_.used_columns},
            is_recovered(model.model_, truth),
        )
    elif learner == "Cubist":
        named, is_same = set(re.findall(r'att="(x\d+)"', model.model_)), np.nan
    else:
        text = model.get_model_string(model.model_, 3, list(truth.x))
        named, is_same = set(re.findall(r"x\d+", text)), np.nan
    quality = r2_score(truth.y[ROWS:], np.nan_to_num(model.predict(x[ROWS:])))
    return [is_same, named == truth.columns, quality, seconds]


def planted_row(workers: Workers, learner: str) -> list[str]:
    found = np.array(list(workers.map(planted_score, [(learner, seed) for seed in PLANTED])))
    terms, columns = (f"{each:.0f}" * bool(each == each) for each in found[:, :2].sum(axis=0))
    return [learner, terms, columns, f"{np.median(found[:, 2]):.4f}", f"{found[:, 3].mean():.2f}"]


def is_constant(seed: int) -> bool:
    return not xcsgp.XCSGPRegressor().fit(*noise(seed)).model_.used_columns


def main() -> None:
    parts = ["numbers", "classes", "planted", "noise"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--without", nargs="+", default=[], metavar="PEER")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    workers = Workers(options.jobs)

    def wanted(learners: Any) -> list[str]:
        return [each for each in learners if each not in options.without]

    if "numbers" in options.parts:
        sets(workers, list(NUMBERS), wanted(REGRESSORS), "R²")
    if "classes" in options.parts:
        sets(workers, list(CLASSES), wanted(CLASSIFIERS), "AUC")
    if "planted" in options.parts:
        header = ["learner", "just the terms", "just the columns", "median R²", "CPU seconds"]
        print_table(
            header, (planted_row(workers, k) for k in wanted(["xcsgp", "Cubist", "Operon"]))
        )
    if "noise" in options.parts:
        constants = sum(workers.map(is_constant, [(seed,) for seed in NOISE]))
        print_table(["tables of noise", "with a constant"], [[len(NOISE), constants]])


if __name__ == "__main__":
    from benchmarks import terms  # workers must be able to import its functions

    terms.main()
