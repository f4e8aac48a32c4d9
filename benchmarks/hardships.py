"""The default learner under noise, imbalance and change. docs/results.md has the results.

uv run python -m benchmarks.hardships [--parts noise bands change] [--runs 10]
"""

import argparse
from collections.abc import Iterator
from statistics import median

import numpy as np

from benchmarks.measuring import print_table
from benchmarks.niches import EIGHT, PRODUCTS, Case, Changes, attempts, holds, middle
from benchmarks.trials import FIRST_SEED
from xcsgp.experiments.experiment import Experiment
from xcsgp.experiments.workers.pool import Workers
from xcsgp.problems.function import as_problem
from xcsgp.settings import Settings

TENTH, MOD = {"noise_swap": 0.1}, {"functions": "mod"}
CASES: list[tuple[Case, Changes]] = [
    (Case("mux20, 20% swapped", "mux20", 60_000, 1, rules=32), {"noise_swap": 0.2}),
    (Case("mux20, 1% swapped", "mux20", 100_000, 1, rules=32), {"noise_swap": 0.01}),
    (Case("mux20, Gaussian 500", "mux20", 100_000, 0.999), {"noise_sigma": 500}),
    (Case("mux20, imbalance 64", "mux20", 200_000, 0.999), {"imbalance": 64}),
    (Case("mux37, clean", "mux37", 120_000, 0.9999, 2000), {}),
    (Case("mux37, 10% swapped", "mux37", 120_000, 0.9999, 2000), TENTH),
    (Case("mux135, 10% swapped", "mux135", 1_500_000, 0.999, 8000, most_runs=3), TENTH),
    (Case("products on 0..9, 10% swapped", PRODUCTS, 100_000, 1, exact=True), TENTH),
    (Case("products, 10% swapped", PRODUCTS, 100_000, 1, domain="0..99", exact=True), TENTH),
    (Case("eight clauses, 10% swapped", EIGHT, 100_000, 1, rules=9, exact=True), TENTH),
    (Case("parity11, with `mod`", "parity11", 50_000, 1, rules=2, exact=True), MOD),
    (Case("7 of 40 bits, with `mod`", "hidden-parity-7-40", 50_000, 1, rules=2, exact=True), MOD),
]
MOVES = [
    ("X0 + X1 > 900", "X0*X1 > 200000"),
    ("X0 > X1", "3*X0 + 7*X1 < 4321"),
    ("X0 + X1 > 900", "X0 + X1 > 937"),
    ("X0*X1 > 200000", "X0 > 637 AND X1 < 281 OR X1 > 777"),
]
CHANGE_AT, LONGEST, GRAIN = 50_000, 100_000, 50


def noise(workers: Workers, seeds: range) -> Iterator[list[str]]:
    for case, changes in CASES:
        runs = attempts(workers, case, seeds, False, changes)
        yield [
            *case.cells,
            f"{sum(holds(case, run) for run in runs)}/{len(runs)}",
            middle([run.problems for run in runs], ",.0f"),
            middle([run.total_seconds for run in runs], ".2g"),
        ]


def band_of(x: int) -> int:
    return x * 40 // 400


def bands(problems: int, seed: int) -> tuple[bool, float]:
    settings = Settings.of({"problem": "custom", "domain": "x=0..399", "problems": problems})
    Experiment.warm_up(settings)
    experiment = Experiment(settings, seed, as_problem(band_of, settings))
    experiment.learn_until(problems)
    return experiment.measure().accuracy == 1, experiment.learn_seconds


def band_rows(workers: Workers, seeds: range) -> Iterator[list[str]]:
    for problems in (50_000, 250_000):
        exact, seconds = zip(*workers.map(bands, [(problems, seed) for seed in seeds]), strict=True)
        yield [f"{problems:,}", f"{sum(exact)}/{len(seeds)}", f"{median(seconds):.2g}"]


def steps_to_learn(target: str, before: str | None, seed: int) -> float:
    """Return the problems until 99.9%, from nothing or from a change of target."""
    start = CHANGE_AT if before else 0
    values = {"target": before, "changes": {start: target}} if before else {"target": target}
    settings = Settings.of(values | {"domain": "0..999", "problems": start + LONGEST})
    experiment, step = Experiment(settings, seed), 0
    while (step := step + max(GRAIN, step // 20)) < LONGEST:
        experiment.learn_until(start + step)
        if experiment.measure().accuracy >= 0.999:
            return step
    return np.inf


def change_rows(workers: Workers, seeds: range) -> Iterator[list[str]]:
    for before, target in MOVES:
        anew, again = (
            list(workers.map(steps_to_learn, [(target, first, seed) for seed in seeds]))
            for first in (None, before)
        )
        quick = sum(steps <= 2 * median(anew) for steps in again)
        figures = (middle(each, ",.0f") for each in (anew, again))
        yield [f"`{before}`", f"`{target}`", *figures, f"{quick}/{len(seeds)}"]


def main() -> None:
    parts = ["noise", "bands", "change"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=FIRST_SEED)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    workers, seeds = Workers(options.jobs), range(options.seed, options.seed + options.runs)
    if "noise" in options.parts:
        header = ["problem", "N", "problems", "holds", "problems to reach it", "CPU seconds a run"]
        print_table(header, noise(workers, seeds))
    if "bands" in options.parts:
        print_table(["problems", "exact", "CPU seconds a run"], band_rows(workers, seeds))
    if "change" in options.parts:
        header = ["before", "after", "from nothing", "from the change", "within twice the former"]
        print_table(header, change_rows(workers, seeds))


if __name__ == "__main__":
    from benchmarks import hardships  # workers must be able to import its functions

    hardships.main()
