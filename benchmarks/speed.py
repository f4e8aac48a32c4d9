"""Speed and memory, side by side with xcsf. docs/results.md has the results.

uv run --group benchmark python -m benchmarks.speed [learning] [waiting] [shares] [--turns K]
"""

import argparse
import math
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import NamedTuple
from unittest.mock import patch

import xcsgp
from benchmarks.measuring import SCRIPTS, measure, print_table
from xcsgp.engine import loop
from xcsgp.engine.register import Register
from xcsgp.experiments.experiment import Experiment
from xcsgp.tasks.single_step import SingleStepTask

XCSGP, BBANALYSIS = SCRIPTS / "xcsgp", SCRIPTS / "bbanalysis"
PEERS, FIRST_SEED, RUNS = Path(__file__).parent / "peers", 1000, 5
TREES, RECTANGLES = "xcsf_sum.py --compaction", "xcsf_sum.py --condition rect"


class Case(NamedTuple):
    source: str
    changes: dict
    peer: str
    has_solution: bool = True
    has_rate: bool = True


SUM = "X0 + X1 > 4"
CASES = {
    "classic trees, beside xcsf's trees": Case("lanzi2007", {}, TREES),
    "intervals, beside its rectangles": Case(SUM, {"representation": "interval"}, RECTANGLES),
    # It has the answer at once, so its rate would be that of a run with nothing to learn.
    "the default learner, beside its rectangles": Case(
        SUM, {"measure_every": 100}, RECTANGLES, has_rate=False
    ),
    "20-multiplexer": Case("mux20", {"problems": 50_000}, "xcsf_mux.py"),
    "37-multiplexer": Case(
        "mux37",
        {"problems": 20_000},
        "xcsf_mux.py --bits 37 --size 5000 --p-hash 0.65 --problems 20000",
        has_solution=False,
    ),
}
PARTS = {
    "the compiled loop": (loop, "learn"),
    "drawing the problem": (SingleStepTask, "draw"),
    "printing the births, for lineage": (Register, "make_room"),
}


class Turn(NamedTuple):
    rate: float
    to_solution: float


def ours(case: Case, seed: int, folder: str) -> Turn:
    """Return the medians of some runs. Each is run again to where it was solved, to time that."""

    def runs(**more: object) -> list:
        options = case.changes | more
        return xcsgp.run(case.source, jobs=1, out=tempfile.mkdtemp(dir=folder), **options).runs

    whole = runs(seed=seed, runs=RUNS)
    assert not any(run.warning for run in whole)  # such as that of the cover-delete cycle
    times = [
        runs(seed=run.seed, runs=1, problems=run.solved_at)[0].learn_seconds
        if run.solved_at
        else math.inf
        for run in whole
    ]
    return Turn(median(run.problems / run.learn_seconds for run in whole), median(times))


def theirs(case: Case, seed: int) -> Turn:
    script, *options = case.peer.split()
    command = sys.executable, PEERS / script, *options, "--seeds", 1, "--first-seed", seed
    (run,) = measure(*command).json["runs"]
    return Turn(run["problems_per_cpu_s"], run["cpu_s_to_100"] or math.inf)


def learning(folder: str, turns: int) -> None:
    """The two programs take turns, so that both meet the same machine."""
    results: dict[str, list[tuple[Turn, Turn]]] = {name: [] for name in CASES}
    for seed in range(FIRST_SEED, FIRST_SEED + RUNS * turns, RUNS):
        for name, case in CASES.items():
            results[name].append((theirs(case, seed), ours(case, seed, folder)))

    def row(name: str, figure: str, form: str) -> list[str]:
        peer, own = (
            [getattr(turn, figure) for turn in side] for side in zip(*results[name], strict=True)
        )
        ratios = [a / b if figure == "rate" else b / a for a, b in zip(own, peer, strict=True)]
        listed = ("; ".join(format(value, form) for value in side) for side in (own, peer))
        span = f"**{median(ratios):.0f}** ({min(ratios):.0f} to {max(ratios):.0f})"
        return [name, *(text.replace("inf", "never") for text in listed), span]

    print_table(
        ["learner", "CPU seconds to a solution", "xcsf", "ratio"],
        (row(name, "to_solution", ".2g") for name, case in CASES.items() if case.has_solution),
    )
    print_table(
        ["learner", "problems per CPU second", "xcsf", "ratio"],
        (row(name, "rate", ",.0f") for name, case in CASES.items() if case.has_rate),
    )


def waiting(folder: str, turns: int) -> Iterator[list[str]]:
    def seconds(*command: object) -> float:
        return measure(*command, cwd=folder).seconds

    def row(name: str, beside: str, pairs: list[tuple[float, float]]) -> list[str]:
        own, other = (
            "; ".join(f"{value:.3g}" for value in side) for side in zip(*pairs, strict=True)
        )
        return [name, own, f"{beside}: {other}", f"{median(a / b for a, b in pairs):.2f}"]

    seconds(BBANALYSIS, "study", "--problems", 2000)  # compiles, and caches bytecode
    peer = sys.executable, PEERS / "xcsf_sum.py", "--compaction", "--seeds", 1, "--first-seed"
    pairs = [(seconds(BBANALYSIS, "study"), seconds(*peer, FIRST_SEED + k)) for k in range(turns)]
    yield row("`bbanalysis study`", "one xcsf run", pairs)
    for command in (XCSGP, BBANALYSIS):
        bare = sys.executable, "-c", "import typer"
        pairs = [(seconds(command, "--help"), seconds(*bare)) for _ in range(turns)]
        yield row(f"`{command.name} --help`", "Python with typer", pairs)
    for command in ((BBANALYSIS, "study"), (XCSGP, "run", "mux70", "--problems", "500000")):
        usage = measure(*command, cwd=folder, memory=True)
        name = " ".join([command[0].name, *command[1:]])
        yield [
            f"`{name}`",
            f"{usage.seconds:.3g}, with a peak of {usage.mebibytes:.0f} MiB",
            "",
            "",
        ]


def shares_of(source: str) -> list[float]:
    """Return the share of the learning time that each of the PARTS takes, and then the rest."""
    settings, spent = xcsgp.load_settings(source, problems=50_000), dict.fromkeys(PARTS, 0.0)
    Experiment.warm_up(settings)

    def timed(part: str, function: Callable) -> Callable:
        def call(*arguments: object) -> object:
            started = time.thread_time()
            result = function(*arguments)
            spent[part] += time.thread_time() - started
            return result

        return call

    experiments = [Experiment(settings, seed) for seed in range(FIRST_SEED, FIRST_SEED + 10)]
    with ExitStack() as patches:
        for part, (owner, name) in PARTS.items():
            patches.enter_context(patch.object(owner, name, timed(part, getattr(owner, name))))
        for experiment in experiments:
            experiment.learn_until(settings.problems)
    whole = sum(experiment.learn_seconds for experiment in experiments)
    return [seconds / whole for seconds in (*spent.values(), whole - sum(spent.values()))]


def shares() -> Iterator[list[str]]:
    columns = map(shares_of, ("lanzi2007", "mux20"))
    for part, *row in zip([*PARTS, "Python between the calls"], *columns, strict=True):
        yield [part, *(f"{share:.0%}" for share in row)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["learning", "waiting", "shares"])
    parser.add_argument("--turns", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if "learning" in options.parts:
            learning(folder, options.turns)
        if "waiting" in options.parts:
            print_table(
                ["command", "wall seconds", "beside", "ratio"], waiting(folder, options.turns)
            )
    if "shares" in options.parts:
        print_table(["part of a problem's time", "classic trees", "20-multiplexer"], shares())


if __name__ == "__main__":
    main()
