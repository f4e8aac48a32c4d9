"""Finish, or extend, what a command began."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xcsgp.experiments.execution import execute, prepare
from xcsgp.experiments.plan import HERE, Plan
from xcsgp.experiments.results import Batch, Sweep
from xcsgp.parallel import Workers
from xcsgp.problems import Problem
from xcsgp.problems.function import as_problem
from xcsgp.rundir import Run
from xcsgp.rundir.locks import locked
from xcsgp.rundir.schema import ROWS_FILE, RUN_FILE
from xcsgp.settings import Settings

if TYPE_CHECKING:
    from xcsgp.reproduction import Reproduction


def resume(
    folder: Path | str,
    source: Callable[..., Any] | Problem | None = None,
    *,
    problems: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Batch | Sweep | Reproduction:
    """Finish a folder's runs, to `problems` steps if that is given.

    Code is never saved, so runs on your own function or Problem need it again, as `source`.
    """
    folder, workers = Path(folder), Workers(jobs, scheduler)
    Plan.find(folder)  # a wrong path gets its message before it gets a lock file
    with locked(folder):
        plan = Plan.find(folder)
        plan = plan if problems is None else plan.extended(problems)
        first = plan.batches.get(HERE, Settings())
        problem = None if source is None else as_problem(source, first)
        if HERE in plan.batches and first.target is None and first.problem is None:  # a fit
            from xcsgp.tables.problem import TableProblem
            from xcsgp.tables.storage import load_table

            problem = TableProblem(load_table(folder / ROWS_FILE), first.seed)
        for name in plan.batches:
            for path in (folder / name).glob(f"seed-*/{RUN_FILE}"):
                Run.open(path.parent)  # a newer release's run is refused, not rewritten
        prepare(plan, workers, problem)
        batches = execute(plan, folder, workers, progress, problem)
        if plan.figures:
            from xcsgp.reproduction.runner import draw_figures

            return draw_figures(plan, folder)
    return batches[0] if HERE in plan.batches else Sweep(folder, plan.varied, batches)
