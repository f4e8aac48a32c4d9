"""The commands that start runs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from xcsgp.cli import common
from xcsgp.cli.summaries import print_batch, print_sweep, print_warnings
from xcsgp.errors import SettingsError

if TYPE_CHECKING:
    from xcsgp.experiments.results import Batch


def run(
    source: common.Source = "lanzi2007",
    domain: common.DomainOption = None,
    runs: common.RunsOption = None,
    problems: common.ProblemsOption = None,
    seed: common.SeedOption = None,
    assignments: common.SetOption = None,
    jobs: common.JobsOption = None,
    out: common.OutOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Run XCS, and save its populations as it learns."""
    batch = run_from_options(source, domain, runs, problems, seed, assignments, jobs, out)
    if as_json:
        common.print_json(batch.as_json())
    else:
        print_batch(batch)


def sweep(
    vary: Annotated[list[str], typer.Option(metavar="KEY=V1,V2,...", help="One axis of the grid.")],
    source: common.Source = "lanzi2007",
    domain: common.DomainOption = None,
    runs: common.RunsOption = None,
    problems: common.ProblemsOption = None,
    seed: common.SeedOption = None,
    assignments: common.SetOption = None,
    jobs: common.JobsOption = None,
    out: common.OutOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Run every combination of some settings, each with the same seeds."""
    from xcsgp.experiments.sweep import run_sweep
    from xcsgp.settings import parse_assignments

    axes = {
        key: [value.strip() for value in values.split(",")]
        for key, values in parse_assignments(vary).items()
    }
    if len(axes) < len(vary):
        raise SettingsError("a setting is varied twice; list all its values in one --vary")
    fixed = changes_from_options(source, domain, runs, problems, seed, assignments)
    result = run_sweep(source, axes, fixed, out, jobs, progress=True)
    for batch in result.batches:
        print_warnings(batch)
    if as_json:
        common.print_json(result.as_json())
    else:
        print_sweep(result)


def run_from_options(
    source: str,
    domain: list[str] | None,
    runs: int | None,
    problems: int | None,
    seed: int | None,
    assignments: list[str] | None,
    jobs: int | None,
    out: Path | None,
) -> Batch:
    from xcsgp.settings import load_settings, source_name

    settings = load_settings(
        source, **changes_from_options(source, domain, runs, problems, seed, assignments)
    )
    from xcsgp.experiments.batch import run_batch

    batch = run_batch(settings, source_name(source), out, jobs, progress=True)
    print_warnings(batch)
    return batch


def changes_from_options(
    source: str,
    domain: list[str] | None,
    runs: int | None,
    problems: int | None,
    seed: int | None,
    assignments: list[str] | None,
) -> dict[str, Any]:
    from xcsgp.settings import parse_assignments

    if source.startswith("--"):
        raise SettingsError(f"unknown option {source}; see --help")
    options = {"domain": domain or None, "runs": runs, "problems": problems, "seed": seed}
    given = {key: value for key, value in options.items() if value is not None}
    return parse_assignments(assignments or []) | given
