"""Rules from seventeen tables, beside four other learners. docs/table-results.md has the results.

uv run --group benchmark python -m benchmarks.rule_lists [--parts sets small ablation command]
"""

import argparse
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

import xcsgp
from benchmarks.measuring import print_table
from benchmarks.public_sets import SPLITS, TUNED, UNTOUCHED, load, split
from xcsgp.experiments.workers.pool import Workers

SETS = TUNED + UNTOUCHED
GROUPS = {"the 8 tuned on": TUNED, "the 9 others": UNTOUCHED, "all 17": SETS}
LEAVES = [2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256, None]
SIZES = 3, 6, 12


class Score(NamedTuple):
    accuracy: float
    auc: float
    log_loss: float
    size: float
    columns: float
    seconds: float


def figs() -> Any:
    from imodels import FIGSClassifier

    return FIGSClassifier(random_state=0)


LEARNERS: dict[str, Callable[[], Any]] = {
    "xcsgp": xcsgp.XCSGPClassifier,
    "CART": lambda: GridSearchCV(
        DecisionTreeClassifier(random_state=0), {"max_leaf_nodes": LEAVES}, cv=3
    ),
    "FIGS": figs,
    "logistic": lambda: make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
    "boosting": lambda: HistGradientBoostingClassifier(random_state=0),
}
ABLATIONS = {"default": {}, "no arithmetic": {"arithmetic": False}}


def warm_up() -> None:
    x = np.random.default_rng(0).normal(size=(100, 4))
    xcsgp.XCSGPClassifier(search_effort=0.1).fit(x, x.sum(axis=1) + np.sin(99 * x[:, 0]) > 0)


def parts_for(model: Any, name: str, seed: int) -> tuple[Any, np.ndarray, Any, np.ndarray]:
    """The other learners get their categories one-hot coded."""
    (x, y), (new_x, new_y) = split(name, seed)
    codes = np.unique(y).searchsorted
    if not isinstance(model, xcsgp.XCSGPClassifier):
        coded = pd.get_dummies(load(name)[0]).astype(float)
        x, new_x = coded.loc[x.index].to_numpy(), coded.loc[new_x.index].to_numpy()
    return x, codes(y), new_x, codes(new_y)


def size_of(model: Any) -> tuple[float, float]:
    if isinstance(model, xcsgp.XCSGPClassifier):
        row = model.front_.query("chosen").iloc[0]
        return row["size"], row["columns"]
    if isinstance(model, GridSearchCV):
        features = model.best_estimator_.tree_.feature
        return (features >= 0).sum(), len(set(features[features >= 0]))
    if trees := getattr(model, "trees_", None):
        # FIGS shows a number at each test, and at each leaf.
        return 2 * model.complexity_ + len(trees), np.nan
    return np.nan, np.nan


def scored(model: Any, name: str, seed: int) -> Score:
    x, y, new_x, new_y = parts_for(model, name, seed)
    if isinstance(model, xcsgp.XCSGPClassifier):
        warm_up()
    # One thread is the other learners' least CPU time.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        started = time.process_time()
        model.fit(x, y)
        seconds = time.process_time() - started
        chances, answers = model.predict_proba(new_x), model.predict(new_x)
    areas = [roc_auc_score(new_y == k, chances[:, k]) for k in range(chances.shape[1])]
    loss = -np.log(chances[np.arange(len(new_y)), new_y].clip(1e-3)).mean()
    return Score(np.mean(answers == new_y), np.mean(areas), loss, *size_of(model), seconds)


def learner_score(learner: str, name: str, seed: int) -> Score:
    return scored(LEARNERS[learner](), name, seed)


def changed_score(changes: dict[str, Any], name: str, seed: int) -> Score:
    return scored(xcsgp.XCSGPClassifier(**changes), name, seed)


def by_set(workers: Workers, function: Callable[..., Any], *first: Any) -> dict[str, np.ndarray]:
    """Return each set's mean over the splits."""
    tasks = [(*first, name, seed) for name in SETS for seed in SPLITS]
    results = np.reshape(list(workers.map(function, tasks)), (len(SETS), len(SPLITS), -1))
    return dict(zip(SETS, results.mean(axis=1), strict=True))


def summary(scores: dict[str, np.ndarray], names: list[str]) -> list[str]:
    rows = np.array([scores[name] for name in names])
    mean, middle = Score(*rows.mean(axis=0)), Score(*np.median(rows, axis=0))
    sizes = (f"{x:.0f}" if x == x else "" for x in (middle.size, middle.columns))
    return [
        f"{100 * mean.accuracy:.1f}",
        f"{mean.auc:.3f}",
        f"{mean.log_loss:.3f}",
        *sizes,
        f"{mean.seconds:.2f}",
    ]


FIGURES = ["accuracy (%)", "AUC", "log loss", "size", "columns", "CPU seconds"]


def sets(workers: Workers) -> None:
    scores = {learner: by_set(workers, learner_score, learner) for learner in LEARNERS}

    def cell(learner: str, name: str) -> str:
        score = Score(*scores[learner][name])
        size = f" ({score.size:.0f})" * (learner in ("xcsgp", "CART"))
        return f"{100 * score.accuracy:.1f}{size}"

    groups = (
        [group * (learner == "xcsgp"), learner, *summary(scores[learner], names)]
        for group, names in GROUPS.items()
        for learner in LEARNERS
    )
    print_table(["sets", "learner", *FIGURES], groups)
    each = (
        [name, *(cell(k, name) for k in LEARNERS), f"{scores['xcsgp'][name][4]:.0f}"]
        for name in SETS
    )
    print_table(["set", *LEARNERS, "columns named"], each)


def small_scores(name: str, seed: int) -> list[float]:
    """Take from one fit the largest model within each size, and grow a tree of that size."""
    model, found = xcsgp.XCSGPClassifier(arithmetic=False), []
    x, y, new_x, new_y = parts_for(model, name, seed)
    front = model.fit(x, y).front_
    for size in SIZES:
        tree = DecisionTreeClassifier(max_leaf_nodes=size + 1, random_state=0)
        coded, _, new_coded, _ = parts_for(tree, name, seed)
        model.choose(int((front["size"] <= size).sum()))
        found += [model.score(new_x, new_y), tree.fit(coded, y).score(new_coded, new_y)]
    return found


def small(workers: Workers) -> Iterator[list[str]]:
    scores = by_set(workers, small_scores)
    for group, names in GROUPS.items():
        means = np.mean([scores[name] for name in names], axis=0).reshape(-1, 2)
        yield [group, *(f"{100 * ours:.1f}; CART {100 * theirs:.1f}" for ours, theirs in means)]


def command_score(name: str, seed: int) -> list[float]:
    """Run all of `fit`, and then do without the rules that recur in fewer than half the folds."""
    (x, y), (new_x, new_y) = split(name, seed)
    warm_up()
    with tempfile.TemporaryDirectory() as out:
        started = time.process_time()
        table = xcsgp.read_table(x.assign(label=y), keep=list(x), category=["label"])
        fit = xcsgp.fit(table, out=out, jobs=1)
        seconds = time.process_time() - started
    steady = [
        r for r in fit.model.rules if r.recurrence is None or 2 * r.recurrence > fit.model.resamples
    ]
    pruned = fit.model.model_copy(update={"rules": steady})
    deciding = xcsgp.predict(pruned, x)["rule"].to_numpy()
    answers = y.groupby(deciding).agg(lambda labels: labels.mode()[0])
    without = xcsgp.predict(pruned, new_x)["rule"].map(answers).to_numpy() == new_y.to_numpy()
    right = np.mean(
        xcsgp.predict(fit.model, new_x)["prediction"].astype(str).to_numpy() == new_y.astype(str)
    )
    return [100 * fit.test_accuracy, 100 * right, 100 * without.mean(), seconds]


def main() -> None:
    parts = ["sets", "small", "ablation", "command"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    workers = Workers(options.jobs)
    if "sets" in options.parts:
        sets(workers)
    if "small" in options.parts:
        print_table(["sets", *(f"size {size}" for size in SIZES)], small(workers))
    if "ablation" in options.parts:
        rows = (
            [name, *summary(by_set(workers, changed_score, c), SETS)]
            for name, c in ABLATIONS.items()
        )
        print_table(["all 17", *FIGURES], rows)
    if "command" in options.parts:
        means = np.mean(list(by_set(workers, command_score).values()), axis=0)
        header = [
            "its own estimate (%)",
            "on the test rows",
            "without rules that seldom recur",
            "CPU seconds",
        ]
        print_table(header, [[f"{mean:.1f}" for mean in means]])


if __name__ == "__main__":
    from benchmarks import rule_lists  # workers must be able to import its functions

    rule_lists.main()
