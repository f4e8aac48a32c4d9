"""Carry out a plan: all its runs through one pool of workers."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from xcsgp.errors import OUT_OF_MEMORY, InputError, Interrupted, RunsFailedError, WorkerDiedError
from xcsgp.experiments.compiling import compile_engine
from xcsgp.experiments.plan import Plan
from xcsgp.experiments.progress import progress_bar
from xcsgp.experiments.releases import first_run
from xcsgp.experiments.results import Batch
from xcsgp.experiments.workers.pool import Workers
from xcsgp.interrupts import interruptible
from xcsgp.plain_text import quoted_argument
from xcsgp.rundir.schema import PLAN_FILE
from xcsgp.tasks import TASKS
from xcsgp.tasks.results import RunResult

MAX_RUNS = 1_000_000


Origins = dict[str, object]
"""By batch: what its task needs in a worker, beside the settings."""


def prepare(
    plan: Plan,
    workers: Workers,
    own: object = None,
    folder: Path | None = None,
    progress: bool = False,
) -> Origins:
    """Raise any error that the runs would, so that bad input leaves no folder behind.

    `own` is the user's code or table. `folder` holds the plan's runs, if they have begun.
    """
    runs = sum(settings.runs for settings in plan.batches.values())
    if runs > MAX_RUNS:
        raise InputError(f"that is {runs:,} runs; the limit is {MAX_RUNS:,}")
    origins = _origins(plan, own, folder)
    for name, settings in plan.batches.items():
        with TASKS[settings.task].opened(settings, origins[name]) as task:
            task.check()
    workers.prepare(runs, "xcsgp.experiments.recording")
    for name in {s.build: name for name, s in plan.batches.items() if s.components}.values():
        workers.call_once(runs, compile_engine, plan.batches[name], progress, origins[name])
    return origins


def _origins(plan: Plan, own: object, folder: Path | None) -> Origins:
    """A batch goes on with the map and the names with which it, or another like it, was begun."""
    likes = {
        name: (each.problem, each.maze, each.inputs, each.domain, each.action_names)
        for name, each in plan.batches.items()
    }
    begun = {like: r for name, like in likes.items() if folder and (r := first_run(folder / name))}
    return {
        name: TASKS[settings.task].origin(settings, own, begun.get(likes[name]))
        for name, settings in plan.batches.items()
    }


def execute(
    plan: Plan, folder: Path, workers: Workers, progress: bool, origins: Origins | None = None
) -> list[Batch]:
    """Make or finish a plan's runs, in a folder that the caller holds."""
    origins = origins or _origins(plan, None, folder)
    workers.check_folder(folder)
    if not (folder / PLAN_FILE).exists() or plan != Plan.find(folder):
        plan.save(folder)
    runs = [
        (name, settings, seed) for name, settings in plan.batches.items() for seed in settings.seeds
    ]
    with resumable(folder, workers, plan.to_name_again) as command:
        if workers.scheduler is None:
            builds = {each.build: each for each in plan.batches.values() if not each.components}
            for settings in builds.values():
                workers.call_once(len(runs), compile_engine, settings, progress, None, workers.jobs)
        results: dict[int, RunResult] = {}
        errors: dict[int, BaseException] = {}
        steps = [settings.problems for _, settings, _ in runs]
        with progress_bar(steps, progress) as counters:
            remote = workers.scheduler is not None
            reports = [each._replace(path=None) if remote else each for each in counters]
            cores = 1 if remote else workers.count(sys.maxsize) // workers.count(len(runs))
            arguments = [
                (settings, seed, (folder / name).absolute(), origins[name], report, cores)
                for (name, settings, seed), report in zip(runs, reports, strict=True)
            ]
            for k, result, error in workers.attempt(_record_run, arguments):
                if error is None:
                    results[k] = replace(result, path=folder / runs[k][0] / result.path.name)
                    counters[k](steps[k])
                else:
                    errors[k] = error
    if errors:
        k, first = min(errors.items())
        place = f"seed {runs[k][2]} in {folder / runs[k][0]}"
        raise RunsFailedError(
            f"{len(errors)} of {len(runs)} runs failed, the first being {place}: {_cause(first)}\n"
            f"What was finished is kept. To go on: {command}"
        ) from first
    ordered = (results[k] for k in range(len(runs)))
    return [
        Batch(folder / name, settings, [next(ordered) for _ in settings.seeds])
        for name, settings in plan.batches.items()
    ]


def _cause(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    return str(error) if isinstance(error, OSError | InputError | WorkerDiedError) else repr(error)


def _record_run(*arguments: Any) -> RunResult:
    """Import the engine only here: a process that just hands out runs needs no numba."""
    from xcsgp.experiments.recording import record_run

    return record_run(*arguments)


@contextmanager
def resumable(folder: Path, workers: Workers, named: Sequence[str] = ()) -> Iterator[str]:
    """Give the command that goes on with a folder, and name it if Ctrl-C is pressed."""
    command = " ".join(["xcsgp resume", *map(quoted_argument, [folder, *named])])
    if workers.scheduler is not None:
        command += f" --scheduler {quoted_argument(workers.scheduler)}"
    try:
        with interruptible():
            yield command
    except KeyboardInterrupt:
        raise Interrupted(f"Interrupted. To go on: {command}") from None
