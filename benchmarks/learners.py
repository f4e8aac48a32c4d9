"""Classic and semantic XCSGP on named and random targets. docs/semantic.md has the results.

uv run python -m benchmarks.learners [--parts named random ablation transfer] [--seeds 30]
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest

import bbanalysis
import xcsgp
from benchmarks.measuring import print_table
from benchmarks.random_targets import random_targets
from xcsgp.experiments.comparison.per_run import median_with_interval
from xcsgp.experiments.experiment import Experiment
from xcsgp.experiments.recording import describe_run
from xcsgp.experiments.workers.pool import Workers
from xcsgp.rules import rules_of
from xcsgp.rundir import Run, RunWriter
from xcsgp.settings.blocks_file import read_blocks

TARGETS = [
    "X0 + X1 > 4",
    "X0 * X1 > 20",
    "(X0 - 4)^2 + (X1 - 5)^2 < 10",
    "4 < X0 + X1 < 12",
    "X0 + X1 + X2 > 13",
    "X0 + X1 > 11 AND X2 < 5 OR X0 * X2 > 40",
    "X0 + X1 > X2 + X3",
    "X0 * X1 > X2 * X3",
]
LEARNERS = {
    "classic": {"mode": "classic"},
    "semantic": {"guidance": False},
    "with guidance": {"guidance": True},
}
ABLATIONS = {
    "roulette selection": {"selection": "roulette"},
    "recent estimates": {"estimates": "recent", "epsilon_0": 10},
    "no subsumption": {"ga_subsumption": False, "action_set_subsumption": False},
    "no search": {"search_effort": 0, "guidance": False, "theta_ga": 25},
    "no search, with guidance": {"search_effort": 0, "guidance": True, "theta_ga": 25},
}
SMALLER = ["X0*X1 > X2 + 20", "X2*X3 < X1 + X1", "X0 + X3 > 13"]
LARGER = "X0*X1 > X2 + 20 AND X2*X3 < X1 + X1 OR X0 + X3 > 13"
PROBLEMS = 200_000
FIRST_SEED = 5000  # defaults were tuned on seeds 1000 to 1099
HEADER = ["solved", "problems to solve", "CPU seconds to solve", "rules", "runs with 2 rules"]


class Trial(NamedTuple):
    solved: bool  # right on the whole domain at the end
    problems: float
    seconds: float
    rules: int


def trial(target: str, changes: dict, seed: int) -> Trial:
    """Run in memory, measuring after each 10% more steps until the first 100%."""
    settings = xcsgp.load_settings(target, problems=PROBLEMS, **changes)
    Experiment.warm_up(settings)
    experiment, step, first = Experiment(settings, seed), 0, (np.inf, np.inf)
    while step < PROBLEMS:
        step = PROBLEMS if first[0] < np.inf else min(PROBLEMS, step + max(100, step // 1000 * 100))
        experiment.learn_until(step)
        solved = experiment.measure().accuracy == 1
        first = min(first, (step, experiment.learn_seconds)) if solved else first
    with tempfile.TemporaryDirectory() as folder:
        writer = RunWriter(Path(folder), describe_run(experiment))
        writer.write_snapshot(step, experiment.learner.snapshot())
        return Trial(solved, *first, len(rules_of(Run.open(writer.path)).rules))


def summary(workers: Workers, tasks: Sequence[tuple[str, dict, int]]) -> list[str]:
    """Give the share solved and three medians, each with its 95% confidence interval."""
    solved, *columns = zip(*workers.map(trial, tasks), strict=True)
    low, high = binomtest(sum(solved), len(solved)).proportion_ci(method="wilson")
    cells = [f"{sum(solved)}/{len(solved)} ({low:.0%}-{high:.0%})"]
    for column, style in zip(columns, (",.0f", ".2g", "g"), strict=True):
        middle, low, high = (
            format(x, style) if np.isfinite(x) else "never" for x in median_with_interval(column)
        )
        cells.append(middle if low == high else f"{middle} ({low}-{high})")
    return [*cells, str(columns[-1].count(2))]


def named(workers: Workers, seeds: range) -> Iterator[list[str]]:
    for target in TARGETS:
        for name, changes in LEARNERS.items():
            yield [
                f"`{target}`" * (name == "classic"),
                name,
                *summary(workers, [(target, changes, seed) for seed in seeds]),
            ]


def on_random_targets(
    workers: Workers, learners: dict[str, dict], count: int
) -> Iterator[list[str]]:
    targets = random_targets(count, FIRST_SEED)
    for name, changes in learners.items():
        yield [
            name,
            *summary(
                workers, [(target, changes, FIRST_SEED + i) for i, target in enumerate(targets)]
            ),
        ]


def transfer(workers: Workers, seeds: range) -> Iterator[list[str]]:
    blocks = []
    for target in SMALLER:
        with tempfile.TemporaryDirectory() as folder:
            xcsgp.run(target, out=folder, seed=FIRST_SEED, problems=20_000)
            blocks += read_blocks(bbanalysis.analyze(folder, formats=()).out)
    for name, changes in {
        "from nothing": {},
        "from the smaller tasks' blocks": {"blocks": blocks},
    }.items():
        yield [name, *summary(workers, [(LARGER, changes, seed) for seed in seeds])]


def main() -> None:
    parts = ["named", "random", "ablation", "transfer"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    workers, seeds = Workers(options.jobs), range(FIRST_SEED, FIRST_SEED + options.seeds)
    if "named" in options.parts:
        print_table(["target", "learner", *HEADER], named(workers, seeds))
    if "random" in options.parts:
        print_table(
            ["random targets", *HEADER], on_random_targets(workers, LEARNERS, 2 * options.seeds)
        )
    if "ablation" in options.parts:
        print_table(
            ["random targets", *HEADER], on_random_targets(workers, ABLATIONS, 2 * options.seeds)
        )
    if "transfer" in options.parts:
        print_table([f"`{LARGER}`", *HEADER], transfer(workers, seeds))


if __name__ == "__main__":
    from benchmarks import learners  # workers must be able to import `trial`

    learners.main()
