"""How long each command and public call keeps a user waiting. docs/results.md has the results.

Each is timed in a new process, on a small input and on a large one. With --beside, it takes turns
with another checkout, such as a release's. --cold empties the cache of compiled code each time.

uv run --group benchmark python -m benchmarks.waits [WORD]... [--beside DIR] [--cold] [--turns K]
"""

import argparse
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import datasets

from benchmarks.measuring import ENVIRONMENT, measure, print_table

TIMED_CALL = """
import time, numpy as np, pandas as pd, xcsgp, bbanalysis
if __name__ == "__main__":
    {}
    started = time.perf_counter()
    {}
    print(time.perf_counter() - started)
"""
MULTIPLIED = "(X0 + 1) * (X1 - 2) * (X2 + X3) > X4 * X5 OR NOT (X1 < 3 AND (X2 > 4 OR X0 = X3))"
FOLDERS = {  # what the waits start from
    "target": 'xcsgp run "X0 * X1 > 20" --runs 4',
    "classic": "xcsgp run lanzi2007 --runs 4",
    "multiplexer": "xcsgp run mux37 --runs 2",
    "study": "bbanalysis study",
    "maze": "bbanalysis study maze6",
    "flowers": "xcsgp fit iris.csv",
    "floats": "xcsgp fit floats.csv --folds 2",
}
COMMANDS = {
    "help": "xcsgp --help",
    "settings": "xcsgp settings",
    "advise": "xcsgp advise --length 37 --order 6 --out OUT",
    "run, a target": 'xcsgp run "X0 + X1 > 4" --out OUT',
    "run, a large target": 'xcsgp run "X0*X1 + X2*X3 > X4*X5" --domain 0..99 --runs 4 --out OUT',
    "run, the 37-multiplexer": "xcsgp run mux37 --out OUT",
    "run, a maze": "xcsgp run maze6 --out OUT",
    "run, CartPole": "xcsgp run gym:CartPole-v1 --out OUT",
    "sweep": "xcsgp sweep mux11 --vary p_hash=0.3,0.5,0.7 --runs 4 --out OUT",
    "resume": "xcsgp resume copy-of-classic --problems 60000",
    "rules": "xcsgp rules target",
    "rules, large": "xcsgp rules multiplexer",
    "compare": "xcsgp compare target classic --out OUT",
    "baselines": 'xcsgp baselines "X0 + X1 > 9" --runs 3 --out OUT',
    "reproduce, 2004": "xcsgp reproduce 4 --runs 2 --out OUT",
    "fit, iris": "xcsgp fit iris.csv --out OUT",
    "fit, 20 classes": "xcsgp fit classes20.csv --folds 2 --out OUT",
    "fit, 100 classes": "xcsgp fit classes100.csv --folds 2 --out OUT",
    "fit, a regression": "xcsgp fit diabetes.csv --out OUT",
    "fit, 50,000 rows": "xcsgp fit many.csv --folds 2 --out OUT",
    "predict": "xcsgp predict flowers iris.csv",
    "predict, a million rows": "xcsgp predict floats million.csv",
    "score": "xcsgp score rules.txt iris.csv",
    "score, refitting 50,000 rows": "xcsgp score many.txt many.csv --refit",
    "study, 2007": "bbanalysis study --out OUT",
    "study, a maze": "bbanalysis study maze6 --out OUT",
    "analyze": "bbanalysis analyze copy-of-target",
    "analyze, large": "bbanalysis analyze copy-of-multiplexer",
    "plot": 'bbanalysis plot copy-of-study --block "X0 + X1 > 4"',
    "plot, a part": 'bbanalysis plot copy-of-study --part "X0 + X1"',
    "lineage": 'bbanalysis lineage copy-of-study --block "X0 + X1 > 4"',
    "lineage, a maze": "bbanalysis lineage copy-of-maze --block 00##############",
    "canon": 'bbanalysis canon "X1 + X0 > 2 + 2"',
    "canon, large": f'bbanalysis canon "{MULTIPLIED}"',
    "reproduce, 2007": "bbanalysis reproduce --out OUT",
}
ROWS = "rows = pd.read_csv('{}'); x, y = rows.iloc[:, :-1], rows.iloc[:, -1]"
FITTED = ROWS.format("floats.csv") + "; model = xcsgp.XCSGPClassifier().fit(x, y); "
MILLION = "x = pd.DataFrame(np.random.default_rng(1).normal(size=(10**6, 4)), columns=x.columns)"
CALLS = {  # what is done first, and what is timed
    "run()": ("pass", "xcsgp.run('X0 + X1 > 4', out='OUT')"),
    "read_table()": ("pass", "xcsgp.read_table('iris.csv')"),
    "read_table(), 50,000 rows": ("pass", "xcsgp.read_table('many.csv')"),
    "XCSGPClassifier.fit()": (ROWS.format("iris.csv"), "xcsgp.XCSGPClassifier().fit(x, y)"),
    "XCSGPRegressor.fit()": (ROWS.format("diabetes.csv"), "xcsgp.XCSGPRegressor().fit(x, y)"),
    "predict(), a million rows": (FITTED + MILLION, "model.predict(x)"),
    "predict(), with one decimal": (FITTED + MILLION + ".round(1)", "model.predict(x)"),
    "extract_rules()": ("pass", "xcsgp.extract_rules('classic')"),
    "find_runs()": ("pass", "xcsgp.find_runs('study')"),
    "load()": ("pass", "bbanalysis.load('study')"),
    "canon()": ("pass", f"bbanalysis.canon('{MULTIPLIED}')"),
}


def write_tables(folder: Path) -> None:
    rng, iris = np.random.default_rng(1000), datasets.load_iris(as_frame=True)
    names = ["sepal_length", "sepal_width", "petal_length", "petal_width"]
    tables = {
        "iris": iris.data.set_axis(names, axis=1).assign(species=iris.target_names[iris.target]),
        "diabetes": datasets.load_diabetes(as_frame=True, scaled=False).frame,
        "million": pd.DataFrame(rng.normal(size=(10**6, 4)), columns=list("abcd")),
    }
    for name, rows, places in ("floats", 1000, 20), ("many", 50_000, 2):
        x = pd.DataFrame(rng.normal(size=(rows, 4)), columns=list("abcd")).round(places)
        is_high = (x.a + 2 * x.b + 0.2 * rng.normal(size=rows) > 0.5) | (x.c > 1.2)
        tables[name] = x.assign(label=np.where(is_high, "high", "low"))
    for classes in 20, 100:
        x, y = datasets.make_blobs(2000, 8, centers=classes, cluster_std=2.5, random_state=1000)
        labels = [f"class{k}" for k in y]
        tables[f"classes{classes}"] = pd.DataFrame(x.round(2)).add_prefix("x").assign(label=labels)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    (folder / "rules.txt").write_text("IF petal_length < 2.5 THEN setosa\nELSE virginica\n")
    (folder / "many.txt").write_text("IF a + b > 0 THEN high\nIF c > 1 THEN high\nELSE low\n")


class Checkout(NamedTuple):
    source: Path
    folder: Path
    """Its tables, its run folders, and its compiled code."""

    def times(self, name: str, is_cold: bool) -> tuple[float, float]:
        """Return the wall seconds of a wait, and the CPU seconds of all its processes."""
        words = COMMANDS[name].split()[2:] if name in COMMANDS else CALLS[name][1].split("'")
        for word in words:
            if (made := word.removeprefix("copy-of-")) in FOLDERS:
                self._provide(made, word)
        for old in "OUT", "cold":
            shutil.rmtree(self.folder / old, ignore_errors=True)
        cache = "cold" if is_cold else "warm"
        if name in COMMANDS:
            return self._run(cache, "-m", *shlex.split(COMMANDS[name]))[:2]
        return (
            seconds := float(self._run(cache, "-c", TIMED_CALL.format(*CALLS[name]))[2])
        ), seconds

    def _provide(self, made: str, name: str) -> None:
        """A command that writes into a folder gets a copy, so that no turn profits from another."""
        if not (self.folder / made).exists():
            self._run("warm", "-m", *shlex.split(FOLDERS[made]), "--out", made)
        if name != made:
            shutil.rmtree(self.folder / name, ignore_errors=True)
            shutil.copytree(self.folder / made, self.folder / name)

    def _run(self, cache: str, *arguments: str) -> tuple[float, float, str]:
        places = {"PYTHONPATH": str(self.source), "NUMBA_CACHE_DIR": str(self.folder / cache)}
        usage = measure(sys.executable, *arguments, cwd=self.folder, env=ENVIRONMENT | places)
        return usage.seconds, usage.cpu_seconds, usage.output


def rows(names: list[str], sides: list[Checkout], is_cold: bool, turns: int) -> Iterator[list[str]]:
    for name in names:
        try:
            for side in () if is_cold else sides:
                side.times(name, is_cold)
            found = np.array([[side.times(name, is_cold) for side in sides] for _ in range(turns)])
        except RuntimeError as error:
            yield [name, f"fails: {str(error).strip().splitlines()[-1]}"]
            continue
        cells = [", ".join(f"{each:.3g}" for each in side) for side in found.T.reshape(-1, turns)]
        ratios = (found[:, 0] / found[:, 1]).T if len(sides) > 1 else []
        yield [name, *cells, *(f"{median(each):.2f}" for each in ratios)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the waits whose names hold one of these")
    parser.add_argument("--beside", type=Path, help="another checkout")
    parser.add_argument("--cold", action="store_true")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="where to keep what the waits start from")
    options = parser.parse_args()
    names = [name for name in COMMANDS | CALLS if any(w in name for w in options.words or [""])]
    header = ["wait", "seconds", "CPU seconds"]
    if options.beside:
        header = ["wait", "seconds", "beside", "CPU seconds", "beside", "ratio", "CPU ratio"]
    with tempfile.TemporaryDirectory() as scratch:
        sides = []
        for source in filter(None, (Path(__file__).parents[1], options.beside)):
            folder = (options.folder or Path(scratch)).absolute() / str(len(sides))
            if not folder.exists():
                folder.mkdir(parents=True)
                write_tables(folder)
            sides.append(Checkout(source.absolute(), folder))
        print_table(header, rows(names, sides, options.cold, options.turns))


if __name__ == "__main__":
    main()
