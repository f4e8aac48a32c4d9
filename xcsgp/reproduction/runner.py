"""Run what some figures need, draw them, and check their claims."""

import sys
from collections.abc import Iterable
from pathlib import Path

from xcsgp.experiments.compiling import compile_engine
from xcsgp.experiments.curves import read_curves
from xcsgp.experiments.execution import execute, prepare
from xcsgp.experiments.experiment import Experiment
from xcsgp.experiments.plan import Plan, new_folder
from xcsgp.experiments.workers.pool import Workers
from xcsgp.figures import figure_style
from xcsgp.reproduction import equations, multiplexers, specificity
from xcsgp.reproduction.results import Reproduction, figure_numbers, file_names
from xcsgp.rundir import Output, find_runs
from xcsgp.settings import Settings, load_settings
from xcsgp.settings.sources import gather_settings

RECIPES = dict(sorted((equations.RECIPES | specificity.RECIPES | multiplexers.RECIPES).items()))
SECONDS_TO_RECORD = 0.05  # one run's files


def reproduce(
    *figures: int | str,
    runs: int | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Reproduction:
    """Reproduce figures by number, or "all", by default with the paper's number of runs."""
    numbers = _numbers(figures)
    arms = {
        name: gather_settings(
            arm.preset,
            {
                **arm.changes,
                "runs": arm.runs if runs is None else runs,
                "seed": seed,
                "snapshot_every": 0,
            },
        )
        for number in numbers
        for name, arm in RECIPES[number].arms.items()
    }
    plan, workers = Plan(batches=arms, figures=numbers), Workers(jobs, scheduler)
    prepare(plan, workers)
    with new_folder(out, "butz2004") as folder:
        Output(folder, "figures").check_free(file_names(numbers))
        if progress and arms:
            total = sum(settings.runs for settings in arms.values())
            cores = 1 if scheduler else workers.count(total)
            duration = _duration(estimate_seconds(arms.values()) / cores)
            print(
                f"{total:,} runs: about {duration} on {cores} of this machine's cores.",
                file=sys.stderr,
            )
        if arms:
            execute(plan, folder, workers, progress)
        return draw_figures(plan, folder)


def draw_figures(plan: Plan, folder: Path) -> Reproduction:
    """Draw a plan's figures from its finished runs, and check their claims."""
    arms, numbers = plan.batches, _numbers(plan.figures)
    curves = {name: read_curves(find_runs(folder / name)) for name in arms}
    drawn, claims, runs = {}, {}, {}
    for number in numbers:
        with figure_style():
            drawn[number], claims[number] = RECIPES[number].make(curves)
        runs[number] = max((arms[name].runs for name in RECIPES[number].arms), default=0)
    return Reproduction.saved(folder, drawn, claims, runs)


def estimate_seconds(arms: Iterable[Settings]) -> float:
    """Time a short run on this machine, and scale it: a step's cost grows about as N does."""
    probe = load_settings("mux20", problems=30_000)
    compile_engine(probe, announce=True)
    experiment = Experiment(probe, seed=0)
    experiment.learn_until(probe.problems)
    unit = experiment.learn_seconds / (probe.problems * probe.population_size)
    return sum(
        arm.runs * (SECONDS_TO_RECORD + unit * arm.problems * arm.population_size) for arm in arms
    )


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, round(seconds / 5) * 5)} seconds"
    return f"{seconds / 60:.0f} minutes"


def _numbers(figures: Iterable[int | str]) -> list[int]:
    return figure_numbers(figures, RECIPES, "1, 2 and 4 to 21, since 3 is a diagram")
