"""How finished runs are printed."""

from __future__ import annotations

import shlex
import sys
from statistics import fmean
from typing import TYPE_CHECKING

from xcsgp.cli.common import print_json
from xcsgp.plain_text import percent, print_table

if TYPE_CHECKING:
    from xcsgp.experiments.results import Batch, Sweep
    from xcsgp.reproduction import Reproduction
    from xcsgp.settings import Settings


def print_result(result: Batch | Sweep | Reproduction, as_json: bool) -> None:
    from xcsgp.experiments.results import Batch, Sweep

    for batch in [result] if isinstance(result, Batch) else getattr(result, "batches", []):
        print_warnings(batch)
    if as_json:
        print_json(result.as_json())
    elif isinstance(result, Batch):
        print_batch(result)
    elif isinstance(result, Sweep):
        print_sweep(result)
    else:
        print_claims(result)


def print_rules(batch: Batch) -> None:
    """Show the first run's rules, if it has learned something that a few can say."""
    from xcsgp.rules import few_rules_of
    from xcsgp.rundir import Run

    first = batch.runs[0]
    if rule_set := few_rules_of(Run.open(first.path)):
        print(f"\nThe rules of seed {first.seed}:\n\n{rule_set}")
    print(f"\nEvery run's rules, also as code: xcsgp rules {shlex.quote(str(batch.out))}")


def print_claims(result: Reproduction) -> None:
    claims = result.claims
    print(f"Figures, runs and claims.csv are in {result.out}\n")
    shown = claims.assign(
        runs=claims["runs"].map(lambda runs: runs or "-"),
        holds=claims["holds"].map({True: "yes", False: "NO"}),
    )
    print_table(list(shown), shown.to_numpy(), left=4)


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
    print(
        f"{settings.target or settings.problem or 'a table'}: {learner}, "
        f"{first.problems:,} problems\n"
    )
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
    tested = f"all {first.test_inputs:,}" if first.exact else f"a sample of {first.test_inputs:,}"
    print(
        f"\n{solved} of {len(batch.runs)} runs end right on {tested} points. Saved in {batch.out}"
    )
    if settings.target and settings.kind != "ternary" and solved < len(batch.runs):
        print_lacking_functions(settings, settings.target)
    if batch.report:
        print(f"The report is {batch.report}")


def print_lacking_functions(settings: Settings, target: str) -> None:
    from xcsgp.language.parser import parse
    from xcsgp.language.syntax import operators_in

    if lacking := settings.lacking(operators_in(parse(target))):
        print(f"The trees could not use all of the target's operators. Try --set {lacking}")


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
