"""Run what some figures need, draw them, and check their claims."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from xcsgp.data.csv_writer import frame_text
from xcsgp.errors import SettingsError
from xcsgp.experiments.curves import read_curves
from xcsgp.experiments.execution import compile_engine, execute, prepare
from xcsgp.experiments.experiment import Experiment
from xcsgp.experiments.plan import Plan, new_folder
from xcsgp.experiments.workers.pool import Workers
from xcsgp.figures import figure_style, save_figure
from xcsgp.reproduction import equations, multiplexers, specificity
from xcsgp.rundir import Output, find_runs
from xcsgp.settings import Settings, load_settings

RECIPES = dict(sorted((equations.RECIPES | specificity.RECIPES | multiplexers.RECIPES).items()))
SECONDS_TO_RECORD = 0.05  # one run's files


@dataclass(frozen=True)
class Reproduction:
    """Figures of the 2004 paper, by number, and a row for each claim that it makes of them."""

    out: Path
    figures: dict[int, Figure]
    claims: pd.DataFrame
    """A row per claim: figure, claim, paper, ours, runs, holds."""

    def as_json(self) -> dict[str, Any]:
        return {"out": str(self.out), "claims": self.claims.to_dict("records")}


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
        name: load_settings(
            arm.preset,
            **arm.changes,
            runs=arm.runs if runs is None else runs,
            seed=seed,
            snapshot_every=0,
        )
        for number in numbers
        for name, arm in RECIPES[number].arms.items()
    }
    plan, workers = Plan(batches=arms, figures=numbers), Workers(jobs, scheduler)
    prepare(plan, workers)
    with new_folder(out, "butz2004") as folder:
        Output(folder, "figures").check_free(_file_names(numbers))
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
    drawn, rows = {}, []
    for number in numbers:
        with figure_style():
            drawn[number], claims = RECIPES[number].make(curves)
        count = max((arms[name].runs for name in RECIPES[number].arms), default=0)
        rows += [(number, *claim[:3], count, bool(claim.holds)) for claim in claims]
    table = pd.DataFrame(rows, columns=["figure", "claim", "paper", "ours", "runs", "holds"])
    output = Output(folder, "figures")
    if plan.format_version == 1:
        output.adopt(path for name in _file_names(numbers) for path in folder.glob(name))
    with output.drafting() as drafts:
        for number, figure in drawn.items():
            save_figure(figure, drafts / f"figure-{number:02d}")
        (drafts / "claims.csv").write_bytes(frame_text(table).encode())
    return Reproduction(folder, drawn, table)


def _file_names(numbers: list[int]) -> list[str]:
    return ["claims.csv", *(f"figure-{n:02d}.{kind}" for n in numbers for kind in ("svg", "png"))]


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
    return (
        f"{max(5, round(seconds / 5) * 5)} seconds"
        if seconds < 90
        else f"{seconds / 60:.0f} minutes"
    )


def _numbers(figures: Iterable[int | str]) -> list[int]:
    numbers: set[int] = set()
    for figure in figures or ["all"]:
        name = str(figure).lower().removeprefix("figure").removeprefix("fig").lstrip(" -.0")
        if name != "all" and name not in map(str, RECIPES):
            cause = "figure 3 is a diagram" if name == "3" else f"unknown figure '{figure}'"
            raise SettingsError(f"{cause}; choose from 1, 2, 4 to 21, and all")
        numbers.update(RECIPES if name == "all" else [int(name)])
    return sorted(numbers)
