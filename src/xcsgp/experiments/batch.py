"""Batches: the same settings with several seeds, on all cores."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from xcsgp.experiments.experiment import Experiment
from xcsgp.experiments.progress import progress_bar
from xcsgp.experiments.recording import record_run
from xcsgp.experiments.results import Batch
from xcsgp.jit import on_compile
from xcsgp.parallel import count_workers, in_parallel
from xcsgp.problems import build_problem
from xcsgp.rundir import claim_folder
from xcsgp.settings import DEFAULT_PRESET, Settings, load_settings, source_name


def run(
    source: str | Path = DEFAULT_PRESET,
    *,
    out: str | Path | None = None,
    jobs: int | None = None,
    progress: bool = False,
    **settings: Any,
) -> Batch:
    """Run a preset, a TOML file or a target, as `xcsgp run` does. Other keywords are settings."""
    return run_batch(load_settings(source, **settings), source_name(source), out, jobs, progress)


def run_batch(
    settings: Settings, name: str, out: str | Path | None, jobs: int | None, progress: bool
) -> Batch:
    check(settings, jobs)
    return run_batches({claim_folder(out, name): settings}, jobs, progress)[0]


def check(settings: Settings, jobs: int | None) -> None:
    """Raise any error that the runs would, so that bad input leaves no folder behind."""
    count_workers(jobs, settings.runs)
    build_problem(settings)


def run_batches(plan: Mapping[Path, Settings], jobs: int | None, progress: bool) -> list[Batch]:
    """Run each settings' seeds into its folder, all through one pool of workers."""
    for settings in {settings.kind: settings for settings in plan.values()}.values():
        compile_engine(settings, progress)
    tasks = [
        (settings, seed, out.absolute())
        for out, settings in plan.items()
        for seed in settings.seeds
    ]
    with progress_bar([settings.problems for settings, _, _ in tasks], progress) as counters:
        arguments = [(*task, counter) for task, counter in zip(tasks, counters, strict=True)]
        results = iter(list(in_parallel(record_run, arguments, jobs)))
    return [
        Batch(
            out,
            settings,
            [
                replace(run, path=out / run.path.name)
                for _, run in zip(settings.seeds, results, strict=False)
            ],
        )
        for out, settings in plan.items()
    ]


def compile_engine(settings: Settings, announce: bool = False) -> None:
    """Compile once, here, so that workers only load the result and no run's clock includes it."""

    def notify() -> None:
        if announce:
            print("Compiling the engine; this happens once, in under a minute.", file=sys.stderr)

    with on_compile(notify):
        Experiment.warm_up(settings)
