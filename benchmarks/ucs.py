"""UCS beside XCS, on the 11-multiplexer and on public tables. docs/results.md has the figures.

uv run --group benchmark python -m benchmarks.ucs DATA_FOLDER [--exstracs SET ...]
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measuring import print_table
from benchmarks.tables import SETS, Split, exstracs, splits
from benchmarks.trials import FIRST_SEED
from xcsgp.experiments.experiment import Experiment
from xcsgp.fitting.scores import Predictions
from xcsgp.fitting.trials import fitted
from xcsgp.learners.tables.options import FitOptions
from xcsgp.settings import load_settings
from xcsgp.tasks.table import TableTask, table_settings

RUNS, PROBLEMS, EVERY = 10, 100_000, 500
LEARNERS = "ucs", "xcs"


def multiplexer(learner: str, imbalance: int, seed: int) -> tuple[float, ...]:
    """Return the problems to 99% and to 100%, and the last balanced accuracy and size."""
    experiment = Experiment(load_settings("mux11", learner=learner, imbalance=imbalance), seed)
    rows = []
    for step in range(EVERY, PROBLEMS + 1, EVERY):
        experiment.learn_until(step)
        rows.append(experiment.measure())
    reached = [
        next((row.step for row in rows if row.balanced_accuracy >= goal), np.inf)
        for goal in (0.99, 1)
    ]
    return *reached, rows[-1].balanced_accuracy, rows[-1].macroclassifiers


def multiplexer_rows() -> Iterator[list[object]]:
    for imbalance in (0, 16):
        for learner in LEARNERS:
            runs = np.array([multiplexer(learner, imbalance, FIRST_SEED + k) for k in range(RUNS)])
            nearly, solved, accuracy, size = np.median(runs, axis=0)
            steps = [f"{each:,.0f}" if each < np.inf else "never" for each in (nearly, solved)]
            ends = f"{accuracy:.1%} ({runs[:, 2].min():.1%})", f"{size:.0f}"
            yield [imbalance or "none", learner.upper(), *steps, *ends]


def on_a_split(learner: str, split: Split, seed: int) -> tuple[float, ...]:
    """Return the population's accuracy, its rules' accuracy, their number, and CPU seconds."""
    settings = table_settings({"learner": learner, "seed": seed}, FitOptions())
    (train, test), _ = split.tables(), TableTask.warm_up(settings)
    started = time.process_time()
    model, trial = fitted(train, settings, FitOptions(), test)
    seconds, answers = (
        time.process_time() - started,
        (trial.predictions, Predictions.of(model, test)),
    )
    return *(100 * each.share_right(each.given) for each in answers), len(model.rules), seconds


def table_rows(folder: Path, scratch: Path, with_peer: list[str]) -> Iterator[list[object]]:
    for name in SETS:
        parts = splits(folder, name, scratch)
        for learner in LEARNERS:
            scores = [on_a_split(learner, parts[k % len(parts)], FIRST_SEED + k) for k in range(5)]
            voted, listed, rules, seconds = np.mean(scores, axis=0)
            figures = f"{voted:.1f}", f"{listed:.1f}", f"{rules:.0f}", f"{seconds:.2g}"
            yield [name * (learner == LEARNERS[0]), learner.upper(), *figures]
        if name in with_peer:
            accuracy, _, _, seconds = np.mean(list(map(exstracs, parts)), axis=0)
            yield ["", "ExSTraCS", f"{100 * accuracy:.1f}", "", "", f"{seconds:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--exstracs", nargs="*", default=[], choices=SETS, metavar="SET")
    options = parser.parse_args()
    header = ["imbalance", "learner", "problems to 99%", "to 100%", "at the end (worst run)"]
    print_table([*header, "macroclassifiers"], multiplexer_rows())
    header = ["set", "learner", "population (%)", "its rules (%)", "rules", "CPU seconds"]
    with tempfile.TemporaryDirectory() as scratch:
        print_table(header, table_rows(options.folder, Path(scratch), options.exstracs))


if __name__ == "__main__":
    main()
