"""How finished multi-step runs are printed."""

from __future__ import annotations

from statistics import fmean
from typing import TYPE_CHECKING, Any

from xcsgp.plain_text import one_line, print_table
from xcsgp.settings.defaults import MAZE

if TYPE_CHECKING:
    from xcsgp.experiments.results import Batch, Sweep
    from xcsgp.settings import Settings

_SAMPLED = "A figure with ~ is estimated from a sample of episodes."


def _learner(settings: Settings) -> str:
    plain = f"{settings.kind} XCS{' with the gradient' * settings.gradient}"
    return "the default learner" if settings.search_effort else plain


def print_batch(batch: Batch) -> None:
    settings = batch.settings
    runs: list[Any] = batch.runs
    print(
        f"{one_line(settings.problem)}: {_learner(settings)}, "
        f"N = {settings.population_size:,}, {batch.length} episodes\n"
    )
    if settings.sort == MAZE:
        header = ["steps to food", "optimal at"]
        figures = [
            [f"{run.mean_steps:.5g}", f"{run.solved_at:,}" if run.solved_at else "-"]
            for run in runs
        ]
        lines = [
            f"{sum(run.accuracy == 1 for run in runs)} of {len(runs)} runs end optimal. "
            f"The optimum is {runs[0].optimal_steps:.5g} steps, "
            f"as the mean over all {runs[0].test_inputs:,} free cells."
        ]
        if lost := [run for run in runs if run.lost]:
            lines.append(
                f"In {len(lost)}, food is never reached from some cells, "
                "which count as max_steps or more."
            )
    else:
        header = ["mean return", "median", "test episodes"]
        figures = [
            [
                f"~{run.mean_return:.4g}"
                + f" ± {run.return_margin or 0:.2g}" * (run.test_inputs > 1),
                f"~{run.median_return:.4g}",
                f"{run.test_inputs:,}",
            ]
            for run in runs
        ]
        lines = [f"{_SAMPLED} The margin is that of a 95% confidence interval."]
    print_table(
        ["seed", *header, "rules", "macroclassifiers"],
        (
            [run.seed, *own, f"{run.rules:,}", f"{run.macroclassifiers:,}"]
            for run, own in zip(runs, figures, strict=True)
        ),
    )
    print("", *lines, f"Saved in {batch.out}", sep="\n")
    if batch.report:
        print(f"The report is {batch.report}")


def print_sweep(sweep: Sweep) -> None:
    is_maze = sweep.batches[0].settings.sort == MAZE

    def row(batch: Batch) -> list[object]:
        runs: list[Any] = batch.runs
        if is_maze:
            figures = [
                f"{sum(run.accuracy == 1 for run in runs)}/{len(runs)}",
                f"{fmean(run.mean_steps for run in runs):.5g}",
                f"{runs[0].optimal_steps:.5g}",
            ]
        else:
            figures = [f"~{fmean(run.mean_return for run in runs):.4g}"]
        sizes = fmean(run.rules for run in runs), fmean(run.macroclassifiers for run in runs)
        return [*sweep.point(batch).values(), *figures, f"{sizes[0]:,.1f}", f"{sizes[1]:,.0f}"]

    header = ["optimal", "mean steps", "optimum"] if is_maze else ["mean return"]
    header = [*sweep.varied, *header, "mean rules", "mean macroclassifiers"]
    print(" or ".join(dict.fromkeys(_learner(batch.settings) for batch in sweep.batches)) + ":\n")
    print_table(header, map(row, sweep.batches), left=len(sweep.varied))
    if not is_maze:
        print(f"\n{_SAMPLED}")
