"""The commands that start runs."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xcsgp.cli import common
from xcsgp.cli.tables import percent, print_table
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


def print_warnings(batch: Batch) -> None:
    if warned := [run for run in batch.runs if run.warning]:
        print(
            f"warning: {len(warned)} of {len(batch.runs)} runs in {batch.out}: {warned[0].warning}",
            file=sys.stderr,
        )


def print_batch(batch: Batch) -> None:
    settings, first = batch.settings, batch.runs[0]
    reward = "" if settings.reward == "plain" else f", {settings.reward} reward"
    print(
        f"{settings.target or settings.problem}: {settings.kind}{reward}, N = {settings.population_size:,}, {first.problems:,} problems\n"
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
    inputs = f"all {first.test_inputs:,}" if first.exact else f"a sample of {first.test_inputs:,}"
    print(
        f"\n{solved} of {len(batch.runs)} runs end right on {inputs} inputs. Saved in {batch.out}"
    )
