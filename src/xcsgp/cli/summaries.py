"""How finished runs are printed."""

from __future__ import annotations

import shlex
import sys
from statistics import fmean
from typing import TYPE_CHECKING

from xcsgp.cli.tables import percent, print_table

if TYPE_CHECKING:
    from xcsgp.experiments.results import Batch, Sweep


def print_warnings(batch: Batch) -> None:
    if warned := [run for run in batch.runs if run.warning]:
        print(
            f"warning: {len(warned)} of {len(batch.runs)} runs in {batch.out}: {warned[0].warning}",
            file=sys.stderr,
        )


def print_batch(batch: Batch) -> None:
    settings, first = batch.settings, batch.runs[0]
    reward = "" if settings.reward == "plain" else f", {settings.reward} reward"
    learner = f"{settings.kind}{reward}, N = {settings.population_size:,}"
    print(f"{settings.target or settings.problem}: {learner}, {first.problems:,} problems\n")
    print_table(
        ["seed", "accuracy", "solved at", "macroclassifiers"],
        (
            [
                run.seed,
                percent(run.accuracy),
                f"{run.solved_at:,}" if run.solved_at else "-",
                f"{run.macroclassifiers:,}",
            ]
            for run in batch.runs
        ),
    )
    solved = sum(run.accuracy == 1 for run in batch.runs)
    inputs = f"all {first.test_inputs:,}" if first.exact else f"a sample of {first.test_inputs:,}"
    print(
        f"\n{solved} of {len(batch.runs)} runs end right on {inputs} inputs. Saved in {batch.out}"
    )


def print_sweep(sweep: Sweep) -> None:
    print_table(
        [*sweep.varied, "solved", "mean accuracy", "mean macroclassifiers"],
        (
            [
                *sweep.point(batch).values(),
                f"{sum(run.solved_at is not None for run in batch.runs)}/{len(batch.runs)}",
                percent(fmean(run.accuracy for run in batch.runs)),
                f"{fmean(run.macroclassifiers for run in batch.runs):,.0f}",
            ]
            for batch in sweep.batches
        ),
        left=len(sweep.varied),
    )
    print(f"\nFor curves and tests: xcsgp compare {shlex.quote(str(sweep.out))}")
