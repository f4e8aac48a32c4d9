"""Finish, or extend, what a command began."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from xcsgp.errors import RunFolderError
from xcsgp.experiments.components import with_code_again
from xcsgp.experiments.execution import Origins, execute, prepare
from xcsgp.experiments.plan import HERE, Plan
from xcsgp.experiments.releases import (
    is_finished,
    run_of_another_release,
)
from xcsgp.experiments.results import Batch, Sweep
from xcsgp.experiments.workers.pool import Workers
from xcsgp.problems.environments.registry import import_named
from xcsgp.rundir.locks import locked
from xcsgp.rundir.schema import ROWS_FILE, seed_folder_name
from xcsgp.settings.values import problem_name

if TYPE_CHECKING:
    from xcsgp.reproduction import Reproduction
    from xcsgp.reproduction.baselines import Baselines


def resume(
    folder: Path | str,
    source: object = None,
    *,
    problems: int | None = None,
    max_seconds: float | None = None,
    total_steps: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Batch | Sweep | Reproduction | Baselines:
    """Finish a folder's runs, to any new totals: `problems`, `max_seconds` or `total_steps`.

    Code is never saved, so runs with your own function, Problem, environment or component need it
    again as `source`: the object or its name, or a list if there are several.
    """
    folder, workers = Path(folder), Workers(jobs, scheduler)
    Plan.find(folder)  # a wrong path gets its message before it gets a lock file
    with locked(folder):
        plan = Plan.find(folder).extended(folder, problems, max_seconds, total_steps)
        given = source if isinstance(source, list) else [] if source is None else [source]
        plan, given = with_code_again(plan, folder, given)
        _import_modules(folder, plan, [each for each in given if isinstance(each, str)])
        own, *others = [each for each in given if not isinstance(each, str)] or [None]
        if others:
            raise RunFolderError(f"the runs in {folder} were not made from all of these")
        fit = None
        if (folder / ROWS_FILE).exists():
            from xcsgp.fitting.saved import SavedFit

            fit = SavedFit(plan, folder)
            own = fit.problem
        origins = prepare(plan, workers, own, folder, progress)
        _check_other_releases(plan, folder, workers, origins)
        batches = execute(plan, folder, workers, progress, origins)
        if fit:
            fit.finish(workers)
        if plan.figures:
            from xcsgp.reproduction.runner import draw_figures

            return draw_figures(plan, folder)
        if plan.baselines:
            from xcsgp.reproduction.baselines import tabulate

            return tabulate(plan, folder, batches, workers)
    if HERE not in plan.batches:
        return Sweep(folder, plan.varied, batches)
    return replace(batches[0], report=plan.follow(folder, workers))


def _import_modules(folder: Path, plan: Plan, named: list[str]) -> None:
    for name in map(problem_name, named):
        if all(settings.problem != name for settings in plan.batches.values()):
            raise RunFolderError(f"the runs in {folder} were not made from {name}")
        import_named(name, Path.cwd())


def _check_other_releases(plan: Plan, folder: Path, workers: Workers, origins: Origins) -> None:
    """Refuse, before anything is written, unless this engine can go on from where theirs ended."""
    unfinished = [
        (run, settings, origins[name])
        for name, settings in plan.batches.items()
        for seed in settings.seeds
        if (run := run_of_another_release((folder / name / seed_folder_name(seed)).absolute()))
        and not is_finished(run, settings)
    ]
    if unfinished:
        from xcsgp.experiments.recording import check_replay

        list(workers.map(check_replay, unfinished))
