"""The commands that start runs, or go on with them."""

from pathlib import Path
from typing import Annotated, Any

import typer

from xcsgp.cli import common
from xcsgp.cli.summaries import print_result, print_rules
from xcsgp.errors import SettingsError
from xcsgp.experiments.workers.pool import Workers


def run(
    source: common.Source = "lanzi2007",
    domain: common.DomainOption = None,
    runs: common.RunsOption = None,
    problems: common.ProblemsOption = None,
    seed: common.SeedOption = None,
    assignments: common.SetOption = None,
    blocks: common.BlocksOption = None,
    jobs: common.JobsOption = None,
    scheduler: common.SchedulerOption = None,
    out: common.OutOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Run XCS, and save its populations as it learns."""
    from xcsgp.experiments.batch import run_batch

    changes = changes_from_options(source, domain, runs, problems, seed, assignments, blocks)
    batch = run_batch(source, changes, out, Workers(jobs, scheduler), progress=True)
    print_result(batch, as_json)
    if not as_json:
        print_rules(batch)


def sweep(
    vary: Annotated[list[str], typer.Option(metavar="KEY=V1,V2,...", help="One axis of the grid.")],
    source: common.Source = "lanzi2007",
    domain: common.DomainOption = None,
    runs: common.RunsOption = None,
    problems: common.ProblemsOption = None,
    seed: common.SeedOption = None,
    assignments: common.SetOption = None,
    blocks: common.BlocksOption = None,
    jobs: common.JobsOption = None,
    scheduler: common.SchedulerOption = None,
    out: common.OutOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Run every combination of some settings, each with the same seeds."""
    from xcsgp.experiments.sweeping import run_sweep
    from xcsgp.settings import parse_assignments
    from xcsgp.settings.values import split_list

    axes = {key: split_list(values) for key, values in parse_assignments(vary).items()}
    if len(axes) < len(vary):
        raise SettingsError("a setting is varied twice; list all its values in one --vary")
    fixed = changes_from_options(source, domain, runs, problems, seed, assignments, blocks)
    print_result(
        run_sweep(source, axes, fixed, out, Workers(jobs, scheduler), progress=True), as_json
    )


def resume(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    named: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[MODULE:NAME | gym:MODULE:NAME]...",
            help="The runs' own components and environment, which are imported only if named here.",
        ),
    ] = None,
    problems: Annotated[
        int | None, typer.Option(metavar="T", help="End each run at this total.")
    ] = None,
    max_seconds: Annotated[
        float | None, typer.Option(metavar="S", help="Raise each run's time to this; 0 lifts it.")
    ] = None,
    total_steps: Annotated[
        int | None,
        typer.Option(metavar="N", help="Raise each run's steps in an environment; 0 lifts them."),
    ] = None,
    jobs: common.JobsOption = None,
    scheduler: common.SchedulerOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Finish interrupted runs, or make finished ones longer."""
    from xcsgp import resuming
    from xcsgp.rundir.schema import FIT_FILE

    result = resuming.resume(
        folder,
        named,
        problems=problems,
        max_seconds=max_seconds,
        total_steps=total_steps,
        jobs=jobs,
        scheduler=scheduler,
        progress=True,
    )
    if not as_json and (folder / FIT_FILE).exists():
        from xcsgp.cli.fit_summaries import describe_fit
        from xcsgp.fitting.fit import Fit

        if fit := Fit.find(folder):
            print(describe_fit(fit))
            return
    print_result(result, as_json)


def changes_from_options(
    source: str,
    domain: list[str] | None,
    runs: int | None,
    problems: int | None,
    seed: int | None,
    assignments: list[str] | None,
    blocks: Path | None,
) -> dict[str, Any]:
    from xcsgp.settings import parse_assignments

    if source.startswith("--"):
        raise SettingsError(f"unknown option {source}; see --help")
    options = {
        "domain": domain or None,
        "runs": runs,
        "problems": problems,
        "seed": seed,
        "blocks": blocks,
    }
    given = {key: value for key, value in options.items() if value is not None}
    return parse_assignments(assignments or []) | given
