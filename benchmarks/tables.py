"""Rules from public tables, beside a tree, a forest and ExSTraCS. docs/table-results.md has them.

uv run --group benchmark python -m benchmarks.tables DATA_FOLDER [--parts accuracy ...]
"""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier
from typer.testing import CliRunner

import xcsgp
from benchmarks.measuring import SCRIPTS, measure, print_table
from xcsgp.cli.main import app
from xcsgp.data.new_rows import read_test_table
from xcsgp.data.table import Table
from xcsgp.experiments.experiment import Experiment
from xcsgp.experiments.workers.pool import Workers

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
TIMED = """
import json, re, time, pandas, xcsgp.data.reader
started = time.perf_counter()
{}
seconds = time.perf_counter() - started
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(json.dumps(dict(seconds=seconds, mebibytes=int(peak) / 1024)))
"""
Score = tuple[float, int, int, float]  # accuracy, rules, nodes, CPU seconds


class Split(NamedTuple):
    """Training rows and test rows, each in a file laid out as the set's own is."""

    train: Path
    test: Path
    label: int | None

    def tables(self) -> tuple[Table, Table]:
        train = xcsgp.read_table(self.train, label=self.label).table
        return train, read_test_table(self.test, train, [])


def splits(folder: Path, name: str, scratch: Path) -> list[Split]:
    file, label = SETS[name]
    if file.endswith(".train"):
        return [Split(folder / file, (folder / file).with_suffix(".test"), label)]
    labels = xcsgp.read_table(folder / file, label=label).table.labels
    lines, made = np.array((folder / file).read_text().split()), []
    for fold, parts in enumerate(
        StratifiedKFold(5, shuffle=True, random_state=0).split(labels, labels)
    ):
        made.append(Split(scratch / f"{name}-{fold}.train", scratch / f"{name}-{fold}.test", label))
        for path, rows in zip(made[-1], parts, strict=False):
            path.write_text("\n".join(lines[rows]) + "\n")
    return made


def ours(split: Split, seed: int) -> Score:
    """Run the command itself, in this process so that starting Python is not timed."""
    Experiment.warm_up(xcsgp.Settings())
    with tempfile.TemporaryDirectory() as out:
        arguments = ["fit", split.train, "--test", split.test, "--seed", seed, "--out", out]
        arguments += ["--jobs=1", "--json", "--no-report"] + [f"--label={split.label}"] * bool(
            split.label
        )
        started = time.process_time()
        printed = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        seconds = time.process_time() - started
    fit = json.loads(printed.stdout)
    return fit["test_accuracy"], len(fit["rules"]), fit["nodes"], seconds


def scikit(kind: type, split: Split, seed: int) -> Score:
    train, test = split.tables()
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


def exstracs(split: Split) -> Score:
    from skExSTraCS import ExSTraCS

    train, test = split.tables()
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


def accuracy_rows(
    folder: Path, scratch: Path, workers: Workers, with_exstracs: bool
) -> Iterator[list[str]]:
    parts = {name: splits(folder, name, scratch) for name in SETS}
    slow = (
        dict(zip(SETS, workers.map(exstracs, [each[:1] for each in parts.values()]), strict=True))
        if with_exstracs
        else {}
    )
    for name in SETS:
        tasks = [(split, seed) for seed in SEEDS for split in parts[name]]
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


def large_files() -> Iterator[tuple[str, pd.DataFrame, dict[str, str]]]:
    """Make tables of 500,000 rows by 20 columns, each with how it is written."""
    rng, rows = np.random.default_rng(0), 500_000
    label = {"label": rng.choice(["a", "b"], rows)}
    integers = {f"n{i}": rng.integers(0, 100, rows) for i in range(19)}
    yield "integers", pd.DataFrame(integers | label), {}
    yield (
        "17-digit floats",
        pd.DataFrame({f"d{i}": rng.normal(size=rows) for i in range(19)} | label),
        {},
    )
    mixed = pd.DataFrame(
        {f"d{i}": rng.normal(size=rows).round(3) for i in range(7)}
        | dict(list(integers.items())[:5])
        | {f"c{i}": rng.choice(["red", "green", "dark blue"], rows) for i in range(5)}
        | {"day": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(0, 10**8, rows), "s")}
        | {"id": [f"P{row}" for row in range(rows)]}
        | label
    )
    mixed.loc[::20, "d0"] = None
    yield "numbers, gaps, words, times and ids", mixed, {}
    german = {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y %H:%M", "na_rep": "NA"}
    yield "the same, as saved in Germany", mixed, german


def reading_rows(scratch: Path) -> Iterator[list[str]]:
    """Time both readers in turn, three times, each in a new process."""
    for name, frame, written in large_files():
        frame.to_csv(scratch / "large.csv", index=False, **written)
        options = {key: written[key] for key in ("sep", "decimal") if key in written}
        calls = f"pandas.read_csv('large.csv', **{options})", "xcsgp.read_table('large.csv')"
        pairs = [
            [measure(sys.executable, "-c", TIMED.format(call), cwd=scratch).json for call in calls]
            for _ in range(3)
        ]
        yield [
            name,
            ", ".join(f"{theirs['seconds']:.2f}" for theirs, _ in pairs),
            ", ".join(f"{ours['seconds'] / theirs['seconds']:.1f}" for theirs, ours in pairs),
            f"{max(ours['mebibytes'] for _, ours in pairs):,.0f} MiB",
        ]


def main() -> None:
    parts = ["accuracy", "exstracs", "size", "reading"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds the UCI files, such as car.data")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if "accuracy" in options.parts:
            workers, slow = Workers(options.jobs), "exstracs" in options.parts
            header = ["set", "learner", "test accuracy (%)", "rules", "nodes", "CPU seconds a fit"]
            print_table(
                header, accuracy_rows(options.data.absolute(), Path(scratch), workers, slow)
            )
        if "reading" in options.parts:
            header = ["cells", "pandas, seconds", "our time over pandas'", "our peak memory"]
            print_table(header, reading_rows(Path(scratch)))
    if "size" in options.parts:
        print_table(["rows", "wall time", "ratio", "peak memory", "fit"], size_rows())


if __name__ == "__main__":
    from benchmarks import tables  # workers must be able to import its functions

    tables.main()
