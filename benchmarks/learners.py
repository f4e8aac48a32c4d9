"""Classic and semantic XCSGP on named and random targets. docs/results.md has the results.

uv run python -m benchmarks.learners [--parts named random ablation transfer] [--seeds 30]
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.stats import binomtest

import bbanalysis
import xcsgp
from benchmarks.measuring import print_table
from benchmarks.random_targets import random_targets
from benchmarks.trials import FIRST_SEED, Trial, trial
from xcsgp.experiments.comparison.per_run import median_with_interval
from xcsgp.experiments.workers.pool import Workers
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
LEARNERS = {"classic": {"mode": "classic"}, "semantic": {}}
ABLATIONS = {
    "no reuse": {"guidance": False},
    "no GA": {"theta_ga": 1e9},
    "no search": {"search_effort": 0},
    "no search, nor reuse": {"search_effort": 0, "guidance": False},
    "no search, with recent estimates": {
        "search_effort": 0,
        "estimates": "recent",
        "epsilon_0": 10,
    },
    "tournament selection": {"selection": "tournament"},
    "subsumption": {"ga_subsumption": True, "action_set_subsumption": True},
}
SMALLER = ["X0*X1 > X2 + 20", "X2*X3 < X1 + X1", "X0 + X3 > 13"]
LARGER = "X0*X1 > X2 + 20 AND X2*X3 < X1 + X1 OR X0 + X3 > 13"
PROBLEMS = 200_000
HEADER = ["solved", "problems to solve", "CPU seconds to solve", "solved with 2 rules"]


def attempt(target: str, changes: dict, seed: int) -> Trial:
    return trial(xcsgp.load_settings(target, problems=PROBLEMS, **changes), seed)


def summary(workers: Workers, tasks: Sequence[tuple[str, dict, int]]) -> list[str]:
    """Give the share solved and two medians, each with its 95% confidence interval."""
    runs = list(workers.map(attempt, tasks))
    solved = [run.accuracy == 1 for run in runs]
    columns = [run.problems for run in runs], [run.seconds for run in runs]
    low, high = binomtest(sum(solved), len(solved)).proportion_ci(method="wilson")
    cells = [f"{sum(solved)}/{len(solved)} ({low:.0%}-{high:.0%})"]
    for column, style in zip(columns, (",.0f", ".2g"), strict=True):
        middle, low, high = (
            format(x, style) if np.isfinite(x) else "never" for x in median_with_interval(column)
        )
        cells.append(middle if low == high else f"{middle} ({low}-{high})")
    return [*cells, str(sum(run.rules == 2 for run in runs))]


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
    from benchmarks import learners  # workers must be able to import `attempt`

    learners.main()
