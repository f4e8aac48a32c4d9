"""Rules from public tables, beside a tree, a forest and ExSTraCS. docs/tables.md has the results.

uv run --group benchmark python -m benchmarks.tables DATA_FOLDER [--parts accuracy exstracs size]
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

import xcsgp
from benchmarks.measuring import SCRIPTS, measure, print_table
from xcsgp.experiments.experiment import Experiment
from xcsgp.parallel import Workers
from xcsgp.tables.learning import fit_model, table_settings
from xcsgp.tables.table import Table

SETS = {
    "balance-scale": ("balance-scale.data", 1),
    "MONK-1": ("monks-1.train", 1),
    "MONK-2": ("monks-2.train", 1),
    "MONK-3": ("monks-3.train", 1),
    "Wisconsin": ("breast-cancer-wisconsin.data", None),
    "tic-tac-toe": ("tic-tac-toe.data", None),
    "car": ("car.data", None),
}
SEEDS = range(5)  # defaults were tuned on seeds, and splits, from 100 up
Score = tuple[float, int, int, float]  # accuracy, rules, nodes, CPU seconds


def splits(folder: Path, name: str) -> list[tuple[Table, Table]]:
    file, label = SETS[name]
    table = xcsgp.read_table(folder / file, label=label).table
    if file.endswith(".train"):
        return [(table, xcsgp.read_table((folder / file).with_suffix(".test"), label=label).table)]
    folds = StratifiedKFold(5, shuffle=True, random_state=0).split(table.labels, table.labels)
    return [(table.take(train), table.take(test)) for train, test in folds]


def ours(train: Table, test: Table, seed: int) -> Score:
    settings = table_settings(train, {"seed": seed})
    Experiment.warm_up(settings)
    started = time.process_time()
    model = fit_model(train, settings)
    seconds = time.process_time() - started
    return (
        np.mean(model.predict(test.cells) == test.labels),
        len(model.rules),
        model.rule_set().nodes,
        seconds,
    )


def scikit(kind: type, train: Table, test: Table, seed: int) -> Score:
    both = pd.get_dummies(
        pd.concat([pd.DataFrame(train.cells), pd.DataFrame(test.cells)])
    ).to_numpy(float)
    started = time.process_time()
    model = kind(random_state=seed).fit(both[: len(train)], train.labels)
    seconds = time.process_time() - started
    leaves = [tree.get_n_leaves() for tree in getattr(model, "estimators_", [model])]
    # Each of a tree's tests counts as three nodes, as a comparison of ours does.
    return (
        model.score(both[len(train) :], test.labels),
        sum(leaves),
        3 * (sum(leaves) - len(leaves)),
        seconds,
    )


def exstracs(train: Table, test: Table) -> Score:
    from skExSTraCS import ExSTraCS

    frame = pd.concat([pd.DataFrame(train.cells), pd.DataFrame(test.cells)])
    both = np.column_stack(
        [
            column if column.dtype == float else pd.factorize(column)[0]
            for _, column in frame.items()
        ]
    ).astype(float)
    started = time.process_time()
    model = ExSTraCS(random_state=0).fit(both[: len(train)], train.labels)
    seconds, rules = time.process_time() - started, model.population.popSet
    nodes = sum(4 * len(rule.specifiedAttList) - 1 for rule in rules)
    return np.mean(model.predict(both[len(train) :]) == test.labels), len(rules), nodes, seconds


def cells(scores: list[Score]) -> list[str]:
    accuracy, rules, nodes, seconds = np.mean(scores, axis=0)
    by_seed = (
        np.reshape([score[0] for score in scores], (len(SEEDS), -1)).mean(axis=1)
        if len(scores) > 1
        else []
    )
    spread = (
        f" ({100 * min(by_seed):.1f}-{100 * max(by_seed):.1f})" if len(set(by_seed)) > 1 else ""
    )
    return [f"{100 * accuracy:.1f}{spread}", f"{rules:,.1f}", f"{nodes:,.0f}", f"{seconds:.3g}"]


def accuracy_rows(folder: Path, workers: Workers, with_exstracs: bool) -> Iterator[list[str]]:
    parts = {name: splits(folder, name) for name in SETS}
    slow = (
        dict(zip(SETS, workers.map(exstracs, [each[0] for each in parts.values()]), strict=True))
        if with_exstracs
        else {}
    )
    for name in SETS:
        tasks = [(train, test, seed) for seed in SEEDS for train, test in parts[name]]
        scores = list(workers.map(ours, tasks))
        yield [name, "**xcsgp**", *cells(scores)]
        for label, kind in (
            ("decision tree", DecisionTreeClassifier),
            ("random forest", RandomForestClassifier),
        ):
            yield ["", label, *cells([scikit(kind, *task) for task in tasks])]
        if name in slow:
            *figures, seconds = cells([slow[name]])
            yield [
                "",
                "ExSTraCS",
                *figures,
                f"{seconds} ({slow[name][3] / max(score[3] for score in scores):.0f} x our "
                "slowest)",
            ]


def size_rows() -> Iterator[list[str]]:
    """Fit 20 columns of three kinds, with 5% of the labels wrong, by the command."""
    rng, times = np.random.default_rng(0), []
    for rows in (100, 10_000, 100_000):
        frame = pd.DataFrame({f"d{i}": rng.normal(size=rows).round(3) for i in range(8)})
        frame = frame.assign(**{f"n{i}": rng.integers(0, 100, rows) for i in range(7)})
        frame = frame.assign(
            **{f"c{i}": rng.choice(["red", "green", "blue", "grey"], rows) for i in range(5)}
        )
        truth = (frame["d0"] + frame["d1"] > 0.5) & (frame["c0"] != "red") | (
            frame["n0"] > frame["n1"] + 40
        )
        with tempfile.TemporaryDirectory() as folder:
            frame.assign(label=truth ^ (rng.random(rows) < 0.05)).to_csv(
                Path(folder, "table.csv"), index=False
            )
            usage = measure(
                SCRIPTS / "xcsgp", "fit", "table.csv", "--json", cwd=folder, memory=True
            )
        if rows > 100:  # the first only compiles
            times.append(usage.seconds)
            fitted = f"{usage.json['train_accuracy']:.1%}, {len(usage.json['rules'])} rules"
            yield [
                f"{rows:,}",
                f"{usage.seconds:.1f} s",
                f"{times[-1] / times[0]:.1f}",
                f"{usage.mebibytes:.0f} MiB",
                fitted,
            ]


def main() -> None:
    parts = ["accuracy", "exstracs", "size"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds the UCI files, such as car.data")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    if "accuracy" in options.parts:
        rows = accuracy_rows(options.data, Workers(options.jobs), "exstracs" in options.parts)
        print_table(
            ["set", "learner", "test accuracy (%)", "rules", "nodes", "CPU seconds a fit"], rows
        )
    if "size" in options.parts:
        print_table(["rows", "wall time", "ratio", "peak memory", "fit"], size_rows())


if __name__ == "__main__":
    from benchmarks import tables  # workers must be able to import its functions

    tables.main()
