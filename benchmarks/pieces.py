"""The default learner on functions, beside Operon and Cubist. docs/functions.md has the results.

uv run --group benchmark --group gp python -m benchmarks.pieces [--parts exact noisy smooth]
"""

import argparse
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

import numpy as np
import pandas as pd

import xcsgp
from benchmarks.measuring import print_table
from benchmarks.piecewise_targets import piecewise
from benchmarks.terms import cubist, operon, timed_fit
from benchmarks.trials import FIRST_SEED, NEW_POINTS
from xcsgp.experiments.experiment import Experiment
from xcsgp.experiments.workers.pool import Workers
from xcsgp.settings import Settings
from xcsgp.tasks.function import FunctionTask
from xcsgp.tasks.single_step import BATCH

# Each learner, with the problems that it sees. Operon would take hours on the larger number.
ENTRANTS = [
    ("xcsgp", 50_000),
    ("Cubist", 50_000),
    ("xcsgp", 5000),
    ("Cubist", 5000),
    ("Operon", 5000),
]
NOISES = {"exact": 0, "noisy": 0.01}  # as shares of the function's range
PEERS = {"Operon": operon, "Cubist": cubist}
NEAR = 1e-6  # of that range, within which a value counts as exact


class Outcome(NamedTuple):
    wrong: float  # the share of new points at which it is not exact
    error: float  # the mean, as a share of the range
    seconds: float


def outcome(learner: str, problems: int, seed: int, noise: float) -> Outcome:
    """A peer gets the points and the values that our run with the same seed sees."""
    target = piecewise(seed)
    values = {"target": target.text, "inputs": target.inputs, "domain": target.domain}
    problem = Experiment(Settings.of(values), seed).problem
    domain = problem.domain
    truth = problem.values(points := domain.sample(NEW_POINTS, np.random.default_rng(seed)))
    settings = Settings.of(values | {"noise_sigma": noise * np.ptp(truth), "problems": problems})
    experiment = Experiment(FunctionTask.completed(settings, None), seed)
    if learner in PEERS:
        batches = [experiment.task.draw(number) for number in range(1 + problems // BATCH)]
        seen = np.vstack([table[rows] for table, rows, _ in batches])[:problems]
        earned = np.vstack([payoffs for *_, payoffs in batches])[:problems, 0]
        x, new_x = (
            pd.DataFrame(domain.values(each), columns=domain.names, dtype=float)
            for each in (seen, points)
        )
        if learner == "Operon":
            x, new_x = (each.to_numpy(copy=True) for each in (x, new_x))
        seconds = timed_fit(model := PEERS[learner](), x, earned)
        given = np.nan_to_num(model.predict(new_x))
    else:
        Experiment.warm_up(settings)
        experiment.learn_until(problems)
        given, seconds = experiment.learner.predict(points)[:, 0], experiment.learn_seconds
    misses = abs(given - truth) / np.ptp(truth)
    return Outcome(float(np.mean(misses > NEAR)), float(misses.mean()), seconds)


def compare(workers: Workers, seeds: range, noise: float, entrants: list[tuple[str, int]]) -> None:
    found = {
        each: list(workers.map(outcome, [(*each, seed, noise) for seed in seeds]))
        for each in entrants
    }
    rows = (
        [
            learner,
            f"{problems:,}",
            f"{sum(not run.wrong for run in runs)}/{len(runs)}",
            f"{median(run.error for run in runs):.2g}",
            f"{median(run.seconds for run in runs):.2g}",
        ]
        for (learner, problems), runs in found.items()
    )
    print_table(["learner", "points", "exact", "median error", "CPU seconds"], rows)
    failed = (
        [f"`{text}`", seed, domain, f"{run.wrong:.2%}", f"{run.error:.2g}"]
        for seed, run in zip(seeds, found[entrants[0]], strict=True)
        for text, _, domain, _ in [piecewise(seed)]
        if run.wrong
    )
    print_table(["function that fails", "seed", "domain", "points not exact", "error"], failed)


def smooth_run(name: str, seed: int) -> tuple[float, int, float]:
    settings = xcsgp.load_settings(name, representation="tree", mode="semantic", problems=20_000)
    Experiment.warm_up(settings)
    experiment = Experiment(settings, seed)
    experiment.learn_until(settings.problems)
    return *experiment.measure()[1:3], experiment.learn_seconds


def smooth(workers: Workers, seeds: range) -> Iterator[list[str]]:
    for name in ("sine", "oblique-sine", "crossed-ridge"):
        errors, rules, seconds = zip(
            *workers.map(smooth_run, [(name, s) for s in seeds]), strict=True
        )
        yield [
            f"`{name}`",
            f"{median(errors):.4f} ({min(errors):.4f} to {max(errors):.4f})",
            f"{median(rules):.0f} ({min(rules)} to {max(rules)})",
            f"{median(seconds):.2g}",
        ]


def main() -> None:
    parts = [*NOISES, "smooth"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--without", nargs="+", default=[], metavar="LEARNER")
    parser.add_argument("--runs", type=int, default=10, help="and five times as many functions")
    parser.add_argument("--seed", type=int, default=FIRST_SEED)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    workers = Workers(options.jobs)
    entrants = [each for each in ENTRANTS if each[0] not in options.without]
    for part in (part for part in NOISES if part in options.parts):
        seeds = range(options.seed, options.seed + 5 * options.runs)
        compare(workers, seeds, NOISES[part], entrants)
    if "smooth" in options.parts:
        seeds = range(options.seed, options.seed + options.runs)
        print_table(["function", "mean error", "rules", "CPU seconds"], smooth(workers, seeds))


if __name__ == "__main__":
    from benchmarks import pieces  # workers must be able to import its functions

    pieces.main()
