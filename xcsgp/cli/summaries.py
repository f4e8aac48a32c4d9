"""How finished runs are printed."""

from __future__ import annotations

import math
import operator
import sys
from typing import TYPE_CHECKING, Any

from xcsgp.cli.common import print_json
from xcsgp.plain_text import one_line, percent, print_table, quoted_argument

if TYPE_CHECKING:
    from xcsgp.experiments.results import Batch, Sweep
    from xcsgp.reproduction import Reproduction
    from xcsgp.reproduction.baselines import Baselines


def print_result(result: Batch | Sweep | Reproduction | Baselines, as_json: bool) -> None:
    from xcsgp.experiments.results import Batch, Sweep

    batches = [result] if isinstance(result, Batch) else getattr(result, "batches", [])
    for batch in batches:
        print_warnings(batch)
    if as_json:
        print_json(result.as_json())
    elif isinstance(result, Batch):
        print_batch(result)
    elif isinstance(result, Sweep):
        print_sweep(result)
    else:
        from xcsgp.reproduction.baselines import Baselines

        if isinstance(result, Baselines):
            print_baselines(result)
        else:
            print_claims(result)
    if not as_json:
        print_stops(batches)


def print_baselines(result: Baselines) -> None:
    summary = result.summary()
    figures = ["accuracy", "balanced", "reach 95%", "problems", "rules", "nodes", "CPU s"]
    print_table(
        ["target", "learner", *figures],
        (
            [
                *(row.target, row.learner, percent(row.accuracy, row.estimated)),
                percent(row.balanced_accuracy, row.estimated),
                f"{row.reached}/{row.runs}",
                f"{row.problems:,.0f}" if math.isfinite(row.problems) else "-",
                *(f"{row.rules:,.0f}", f"{row.nodes:,.0f}", f"{row.seconds:.3f}"),
            ]
            for row in summary.itertuples()
        ),
        left=2,
    )
    print("\nEach figure is a median. The problems are those until balanced accuracy reached 95%.")
    if every := result.batches[0].settings.measure_every:
        print(f"That is measured every {every:,} problems, on the population and not its rules.")
    print("The rules are those of `xcsgp rules`. A node is an input, number or operator in them.")
    if summary["estimated"].any():
        print("A figure with ~ is estimated from a sample, as are the problems beside it.")
    print(f"Every run is in {result.out / 'baselines.csv'}")


def print_stops(batches: list[Batch]) -> None:
    runs = [run for batch in batches for run in batch.runs]
    early = [run for each in batches for run in each.runs if run.problems < each.settings.problems]
    whys = {"solved": "solved, and with rules no shorter", "time": "out of time"}
    for cause, why in whys.items():
        if ends := sorted(run.problems for run in early if run.stopped == cause):
            span = " to ".join(f"{end:,}" for end in dict.fromkeys([ends[0], ends[-1]]))
            unit = f"{batches[0].summary.unit}s"
            print(f"{len(ends)} of {len(runs)} runs ended early, {why}, after {span} {unit}.")
    if any(run.stopped == "time" for run in early):
        print("`xcsgp resume` gives them more with --max-seconds.")
    if spent := sum(run.stopped == "steps" for run in early):
        print(
            f"{spent} of {len(runs)} runs have no steps left for another episode. "
            "`xcsgp resume` gives them more with --total-steps."
        )


def print_rules(batch: Batch) -> None:
    """Show the first run's rules, if it has learned something that a few can say."""
    from xcsgp.rundir import Run
    from xcsgp.tasks import few_rules_of

    first = batch.runs[0]
    if rule_set := few_rules_of(Run.open(first.path)):
        print(f"\nThe rules of seed {first.seed}:\n\n{rule_set}")
    print(f"\nEvery run's rules, also as code: xcsgp rules {quoted_argument(batch.out)}")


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
    summary, runs = batch.summary, batch.runs
    print(f"{one_line(batch.name)}: {summary.learner(batch.settings)}, {batch.length}\n")
    _print_rows([{"seed": run.seed} | summary.figures(run) for run in runs])
    advice = summary.advice(batch.settings, runs)
    print("", *summary.verdict(runs), f"Saved in {batch.out}", *advice, sep="\n")
    if batch.report:
        print(f"The report is {batch.report}")


def print_sweep(sweep: Sweep) -> None:
    summaries = [batch.summary.means(batch.runs) for batch in sweep.batches]
    points = map(sweep.point, sweep.batches)
    _print_rows(list(map(operator.or_, points, summaries)), left=len(sweep.varied))
    if any(run.basis == "sample" for batch in sweep.batches for run in batch.runs):
        print("\nA figure with ~ is estimated from a sample.")
    print(f"\nFor curves and tests: xcsgp compare {quoted_argument(sweep.out)}")


def _print_rows(rows: list[dict[str, Any]], **layout: int) -> None:
    print_table(list(rows[0]), (list(row.values()) for row in rows), **layout)
