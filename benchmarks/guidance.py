"""XCS with guidance, beside XCS without. docs/results.md has the results.

uv run python -m benchmarks.guidance [--parts multiplexers targets catalogue] [--runs 10]
"""

import argparse
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

import xcsgp
from benchmarks.learners import PROBLEMS
from benchmarks.measuring import print_table
from benchmarks.niches import middle
from benchmarks.random_targets import random_targets
from benchmarks.trials import FIRST_SEED
from xcsgp.experiments.experiment import Experiment
from xcsgp.experiments.workers.pool import Workers

LEARNERS: dict[str, dict] = {
    "ternary": {"representation": "ternary"},
    "intervals": {"representation": "interval"},
    "classic trees": {"representation": "tree", "mode": "classic"},
    "semantic trees": {"representation": "tree", "mode": "semantic", "search_effort": 0},
}
TERNARY, INTERVALS, CLASSIC, SEMANTIC = LEARNERS
GROWTH, FINEST = 1.05, 500  # a run is measured after each 5% more problems, and its limit over this


class Case(NamedTuple):
    learner: str
    name: str
    goal: float
    limit: int
    preset: str = ""  # if the name is not one
    changes: dict = {}  # noqa: RUF012 (it is never written to)
    most_runs: int = 1000


class Outcome(NamedTuple):
    problems: float
    seconds: float


MULTIPLEXERS = [
    Case(TERNARY, "mux37", 0.99, 1_000_000),
    Case(TERNARY, "mux70", 0.99, 5_000_000, most_runs=4),
    Case(CLASSIC, "mux11", 1, 200_000),
    Case(CLASSIC, "mux20", 0.99, 100_000),
    Case(SEMANTIC, "mux11", 1, 200_000),
    Case(SEMANTIC, "mux20", 0.99, 100_000),
]
# Without action set subsumption, which loses these problems' overlapping rules.
_OVERLAPPING = {"action_set_subsumption": False}
CATALOGUE = [
    Case(TERNARY, "mux6", 1, 20_000),
    Case(TERNARY, "mux11", 1, 30_000),
    Case(TERNARY, "mux20", 0.99, 100_000),
    Case(TERNARY, "mux37-layered", 0.99, 200_000),
    Case(TERNARY, "mux11", 0.99, 100_000, changes={"noise_swap": 0.1}),
    Case(TERNARY, "biased-mux-1-3", 0.99, 100_000, "mux20"),
    Case(TERNARY, "hierarchical-mux18", 0.9, 200_000, "mux37", _OVERLAPPING | {"p_hash": 0.5}, 3),
    Case(TERNARY, "hidden-parity-5-20", 0.99, 200_000),
    Case(TERNARY, "parity5", 1, 50_000, "mux11", _OVERLAPPING | {"p_hash": 0.1}),
    Case(TERNARY, "majority11", 0.92, 60_000, "mux20", _OVERLAPPING),
    Case(TERNARY, "count-ones-7-20", 0.98, 60_000, "mux20", _OVERLAPPING),
    Case(TERNARY, "carry12", 0.97, 60_000, "mux20", _OVERLAPPING),
    Case(TERNARY, "woods1", 1, 2000),
    Case(TERNARY, "woods2", 1, 2000),
    Case(TERNARY, "maze4", 1, 3000),
    Case(TERNARY, "maze5", 1, 5000),
    Case(TERNARY, "maze6", 1, 5000),
    Case(INTERVALS, "real-mux6", 0.98, 60_000),
    Case(INTERVALS, "real-mux11", 0.97, 150_000),
    Case(INTERVALS, "checkerboard4", 0.97, 60_000),
    Case(INTERVALS, "X0 + X1 + X2 > 13", 0.93, 50_000),
    Case(INTERVALS, "maze4", 1, 4000),
]
_WITH_TREES = [
    Case(CLASSIC, "lanzi2007", 1, 50_000),
    Case(CLASSIC, "lanzi2007", 1, 50_000, changes={"noise_sigma": 100}),
    Case(CLASSIC, "X0 * X1 > X2 * X3", 0.98, 60_000),
    Case(CLASSIC, "parity5", 1, 60_000, "mux11"),
    Case(CLASSIC, "majority11", 0.92, 60_000, "mux11"),
    Case(CLASSIC, "carry12", 0.95, 60_000, "mux11"),
    Case(CLASSIC, "real-mux6", 0.75, 60_000),
    Case(CLASSIC, "checkerboard4", 0.9, 60_000),
    Case(CLASSIC, "woods1", 1, 2000),
    Case(CLASSIC, "maze4", 1, 4000),
]
CATALOGUE += [case._replace(most_runs=5) for case in _WITH_TREES]


def started(case: Case, seed: int, guidance: bool) -> Experiment:
    changes = LEARNERS[case.learner] | case.changes | {"guidance": guidance, "lineage": False}
    changes |= {"problem": case.name} if case.preset else {}
    settings = xcsgp.load_settings(case.preset or case.name, **changes)
    Experiment.warm_up(settings)
    return Experiment(settings, seed)


def accuracy(experiment: Experiment) -> float:
    """In a maze, this is the share of the cells from which the way is a shortest one."""
    return experiment.measure()[3 if experiment.settings.task == "maze" else 1]


def reach(case: Case, seed: int, guidance: bool) -> Outcome:
    """Run until a measurement first reaches the goal."""
    experiment, step = started(case, seed, guidance), 0
    while step < case.limit:
        step = min(case.limit, max(int(GROWTH * step), step + case.limit // FINEST))
        experiment.learn_until(step)
        if accuracy(experiment) >= case.goal:
            return Outcome(step, experiment.learn_seconds)
    return Outcome(np.inf, np.inf)


def ends_solved(case: Case, seed: int, guidance: bool) -> bool:
    experiment = started(case, seed, guidance)
    experiment.learn_until(case.limit)
    return accuracy(experiment) >= case.goal


def side_by_side(workers: Workers, cases: Sequence[Case], seeds: range) -> Iterator[list[str]]:
    for case in cases:
        plain, guided = (
            list(workers.map(reach, [(case, seed, guidance) for seed in seeds[: case.most_runs]]))
            for guidance in (False, True)
        )
        before, after = ([run.problems for run in runs] for runs in (plain, guided))
        noise = "".join(f", {key}={value}" for key, value in case.changes.items() if "noise" in key)
        yield [
            case.learner,
            f"`{case.name}`{noise}",
            f"{case.goal:.0%}",
            *(
                middle(each, ",.0f").replace("never", f"over {case.limit:,}")
                for each in (before, after)
            ),
            f"{median(after) / median(before):.2f}" if median(before) < np.inf else "",
            ", ".join(f"{np.isfinite(each).sum()}/{len(each)}" for each in (before, after)),
            ", ".join(middle([run.seconds for run in runs], ".2g") for runs in (plain, guided)),
        ]


def on_targets(workers: Workers, first_seed: int, count: int) -> Iterator[list[str]]:
    """The targets are those of benchmarks/learners.py."""
    targets = random_targets(count, FIRST_SEED)
    for learner in (SEMANTIC, CLASSIC):
        runs = [(Case(learner, t, 1, PROBLEMS), first_seed + k % 10) for k, t in enumerate(targets)]
        solved = (workers.map(ends_solved, [(*run, on) for run in runs]) for on in (False, True))
        yield [learner, *(f"{sum(each)}/{count}" for each in solved)]


def main() -> None:
    parts = ["multiplexers", "targets", "catalogue"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0, help="guidance was tuned on 100 and up")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    workers, seeds = Workers(options.jobs), range(options.seed, options.seed + options.runs)
    header = ["learner", "problem", "goal", "plain", "guided", "ratio", "reached", "CPU seconds"]
    if "multiplexers" in options.parts:
        print_table(header, side_by_side(workers, MULTIPLEXERS, seeds))
    if "targets" in options.parts:
        rows = on_targets(workers, options.seed, 6 * options.runs)
        print_table(["learner", "plain", "guided"], rows)
    if "catalogue" in options.parts:
        print_table(header, side_by_side(workers, CATALOGUE, seeds))


if __name__ == "__main__":
    from benchmarks import guidance  # workers must be able to import `reach`

    guidance.main()
