"""The default learner on problems with many niches. docs/results.md has the results.

uv run python -m benchmarks.niches [--parts problems large ablation ternary giants] [--runs 10]
"""

import argparse
import re
import tempfile
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

import xcsgp
from benchmarks.measuring import SCRIPTS, measure, print_table
from benchmarks.random_targets import large_targets
from benchmarks.trials import FIRST_SEED, Trial, trial
from xcsgp.experiments.workers.pool import Workers
from xcsgp.problems import Problem, build_problem
from xcsgp.problems.target import Target
from xcsgp.settings import Settings


class Case(NamedTuple):
    name: str
    source: str
    problems: int
    goal: float  # the least accuracy at the end
    population_size: int = 1000
    domain: str | None = None
    noise: float = 0
    rules: int | None = None  # that `xcsgp rules` must give
    exact: bool = False  # whether those must be right on the whole domain
    most_wrong: float = np.inf
    most_runs: int = 1000

    @property
    def cells(self) -> list[str]:
        """The first three cells of its row in a table."""
        return [self.name, f"{self.population_size:,}", f"{self.problems:,}"]


EIGHT = " OR ".join(f"X{k} > 6 AND X{(k + 1) % 8} < 3" for k in range(8))
FOUR = "X0+X1>14 AND X2<5 OR X2*X3>50 AND X4>3 OR X4+X5<4 AND X0>2 OR X1*X5>60 AND X3<7"
LINE, PRODUCTS = "37*X0 - 91*X1 > 1234", "X0*X1 > X2*X3"
CASES = [
    Case("mux20", "mux20", 20_000, 1, rules=32),
    Case("mux37", "mux37", 40_000, 1, 2000, rules=64),
    Case("mux70", "mux70", 100_000, 0.9999, 4000),
    Case("mux135", "mux135", 200_000, 0.999, 8000),
    Case("mux264", "mux264", 1_000_000, 0.999, 8000, most_runs=3),
    Case("hierarchical-mux18", "hierarchical-mux18", 200_000, 0.999, 4000),
    Case("carry12", "carry12", 100_000, 1),
    Case("majority11", "majority11", 100_000, 1),
    Case("count-ones-7-20", "count-ones-7-20", 100_000, 1),
    Case("eight clauses", EIGHT, 50_000, 1, rules=9, exact=True),
    Case("four clauses", FOUR, 100_000, 1, exact=True),
    Case("a line", LINE, 200_000, 1 - 10.1 / 1001**2, domain="0..1000", most_wrong=10),
    Case("products", PRODUCTS, 50_000, 0.999, domain="0..99"),
    Case("products, with noise", PRODUCTS, 50_000, 0.999, domain="0..99", noise=10),
]
GIANTS = [
    Case("mux521", "mux521", 300_000, 0.999, 16_000),
    Case("mux1034", "mux1034", 500_000, 0.999, 32_000, most_runs=3),
]
ABLATED = "mux20", "mux70", "mux135", "hierarchical-mux18", "eight clauses", "four clauses"
ABLATIONS = {
    "default": {},
    "no reuse": {"guidance": False},
    "no GA": {"theta_ga": 1e9},
    "no search": {"search_effort": 0},
}

Changes = dict[str, object]


class Disguised(Problem):
    """A Boolean problem with its inputs shuffled, and half of them flipped."""

    def __init__(self, plain: Problem, order: np.ndarray, flips: np.ndarray) -> None:
        super().__init__(plain.domain)
        self.plain, self.order, self.flips = plain, order, flips

    def classify(self, points: np.ndarray) -> np.ndarray:
        return self.plain.classify(np.ascontiguousarray(points[:, self.order] ^ self.flips))


class Noisy(Target):
    sigma = 0.0

    def payoffs(self, points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return super().payoffs(points, rng) + rng.normal(0, self.sigma, (len(points), 2))


def attempt(case: Case, seed: int, disguised: bool, changes: Changes) -> Trial:
    kind = "target" if ">" in case.source or "<" in case.source else "problem"
    values = {kind: case.source, "problems": case.problems, "population_size": case.population_size}
    settings = Settings.of(values | ({"domain": case.domain} if case.domain else {}) | changes)
    problem, rng = build_problem(settings), np.random.default_rng(seed)
    inputs = problem.domain.inputs
    order, flips = rng.permutation(len(inputs)), rng.integers(2, size=len(inputs))
    if kind == "target":
        names = [f"({inputs[k].high} - X{k})" if flips[k] else f"X{k}" for k in order]
        text = re.sub(r"X(\d+)", lambda x: names[int(x[1])] if disguised else x[0], case.source)
        problem = (Noisy if case.noise else Target)(text, (), settings.domain)
        vars(problem).update(sigma=case.noise)
    elif disguised:
        problem = Disguised(problem, order, flips)
    return trial(settings, seed, case.goal, problem, with_rules=bool(case.rules or case.exact))


def holds(case: Case, run: Trial) -> bool:
    as_asked = case.rules in (None, run.rules) and (not case.exact or bool(run.proved))
    return run.accuracy >= case.goal and run.wrong <= case.most_wrong and as_asked


def middle(values: Sequence[float], style: str) -> str:
    return format(value, style) if np.isfinite(value := median(values)) else "never"


def attempts(
    workers: Workers, case: Case, seeds: range, disguised: bool, changes: Changes
) -> list[Trial]:
    tasks = [(case, seed, disguised, changes) for seed in seeds[: case.most_runs]]
    return list(workers.map(attempt, tasks))


def problems(workers: Workers, seeds: range) -> Iterator[list[str]]:
    for case in CASES:
        both = [attempts(workers, case, seeds, disguised, {}) for disguised in (False, True)]
        runs = both[0] + both[1]
        yield [
            *case.cells,
            *(f"{sum(holds(case, run) for run in each)}/{len(each)}" for each in both),
            f"{max(run.wrong for run in runs):,g}",
            middle([run.problems for run in runs], ",.0f"),
            middle([run.seconds for run in runs], ".2g"),
            middle([run.total_seconds for run in runs], ".2g"),
        ]


def giants(workers: Workers, seeds: range) -> Iterator[list[str]]:
    for case in GIANTS:
        runs = attempts(workers, case, seeds, True, {})
        yield [
            *case.cells,
            f"{sum(holds(case, run) for run in runs)}/{len(runs)}",
            middle([run.problems for run in runs], ",.0f"),
            middle([run.seconds for run in runs], ".2g"),
        ]


def large_runs(workers: Workers, count: int, first: int, changes: Changes) -> dict[str, Trial]:
    targets = large_targets(count, first)
    tasks = [
        (Case("", t, 200_000, 0.999), first + k, False, changes) for k, t in enumerate(targets)
    ]
    return dict(zip(targets, workers.map(attempt, tasks), strict=True))


def large(workers: Workers, count: int, first: int) -> None:
    runs = large_runs(workers, count, first, {})
    reached = [sum(run.accuracy >= goal for run in runs.values()) for goal in (0.99, 0.999, 1)]
    seconds = middle([run.total_seconds for run in runs.values()], ".2g")
    print_table(
        ["targets", "99%", "99.9%", "100%", "CPU seconds a run"], [[count, *reached, seconds]]
    )
    failed = ([f"`{t}`", f"{run.accuracy:.2%}"] for t, run in runs.items() if run.accuracy < 0.999)
    print_table(["target that fails", "accuracy"], failed)


def ablation(workers: Workers, seeds: range) -> Iterator[list[str]]:
    def cell(case: Case, runs: Sequence[Trial]) -> str:
        solved = f"{sum(run.accuracy >= case.goal for run in runs)}/{len(runs)}"
        if np.isfinite(median(run.seconds for run in runs)):
            return f"{solved}, in {middle([run.seconds for run in runs], '.2g')} s"
        accuracy, seconds = (
            median(each)
            for each in zip(*((r.accuracy, r.total_seconds) for r in runs), strict=True)
        )
        return f"{solved}; {accuracy:.1%} after {seconds:.2g} s"

    for case in (case._replace(rules=None, exact=False) for case in CASES if case.name in ABLATED):
        runs = (attempts(workers, case, seeds, False, changes) for changes in ABLATIONS.values())
        yield [case.name, *(cell(case, each) for each in runs)]
    case = next(case for case in CASES if case.name == "mux264")._replace(most_runs=2)
    runs = (
        attempts(workers, case, seeds, False, ABLATIONS[name]) for name in ("default", "no reuse")
    )
    yield [case.name, *(cell(case, each) for each in runs), "", ""]
    runs = (
        large_runs(workers, 4 * len(seeds), seeds[0], changes) for changes in ABLATIONS.values()
    )
    yield ["large random targets", *(cell(Case("", "", 0, 0.999), list(r.values())) for r in runs)]


def beside_ternary(workers: Workers, seed: int) -> Iterator[list[str]]:
    tasks = [
        (xcsgp.load_settings(source, snapshot_every=0), seed, goal, None, False)
        for source, goal in (("mux135-reuse", 0.999), ("mux70", 0.99))
    ]
    for (settings, _, goal, *_), run in zip(tasks, workers.map(trial, tasks), strict=True):
        reached = [middle([run.problems], ",.0f"), middle([run.seconds], ".3g")]
        ended = f"{run.accuracy:.2%} after {run.total_seconds:.3g} s"
        yield [f"{settings.problem}, {settings.kind}", f"{goal:.1%}", *reached, ended]


def commands(seed: int) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        for command in (
            ["xcsgp", "run", "mux135-reuse", "--seed", str(seed), "--out", "run"],
            ["bbanalysis", "analyze", "run"],
        ):
            used = measure(SCRIPTS / command[0], *command[1:], cwd=folder, memory=True)
            yield [
                f"`{' '.join(command[:3])}`",
                f"{used.seconds:.1f} s",
                f"{used.mebibytes:,.0f} MiB",
            ]


def main() -> None:
    parts = ["problems", "large", "ablation", "ternary", "giants"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=FIRST_SEED)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    workers, seeds = Workers(options.jobs), range(options.seed, options.seed + options.runs)
    reaching = ["problems to reach it", "CPU seconds to reach it"]
    if "problems" in options.parts:
        header = ["problem", "N", "problems", "holds", "disguised", "most points wrong", *reaching]
        print_table([*header, "CPU seconds a run"], problems(workers, seeds))
    if "large" in options.parts:
        large(workers, 10 * options.runs, options.seed)
    if "ablation" in options.parts:
        print_table(["problem", *ABLATIONS], ablation(workers, seeds[: (options.runs + 1) // 2]))
    if "ternary" in options.parts:
        print_table(["learner", "goal", *reaching, "end"], beside_ternary(workers, options.seed))
        print_table(["command", "wall time", "peak memory"], commands(options.seed))
    if "giants" in options.parts:
        header = ["problem", "N", "problems", "holds", *reaching]
        print_table(header, giants(workers, seeds))


if __name__ == "__main__":
    from benchmarks import niches  # workers must be able to import `attempt`

    niches.main()
