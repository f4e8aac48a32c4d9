"""Carry out one run, or what is left of it, and record it in its folder."""

import platform
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numba
import numpy as np

from xcsgp import __version__
from xcsgp.experiments.checkpoint import load_checkpoint, recorded_seconds, save_checkpoint
from xcsgp.experiments.cycle import CycleWatch
from xcsgp.experiments.experiment import BATCH, Experiment, Measurement
from xcsgp.experiments.releases import cannot_continue, is_finished, run_of_another_release
from xcsgp.experiments.results import RunResult
from xcsgp.language import to_text
from xcsgp.problems import Problem
from xcsgp.rundir import Run, RunInfo, RunWriter
from xcsgp.rundir.answers import Answers
from xcsgp.rundir.locks import locked
from xcsgp.rundir.schema import CHECKPOINT_FILE, seed_folder_name
from xcsgp.rundir.writer import saved_snapshot, saved_steps, snapshot_text
from xcsgp.settings import Settings

METRICS_SECONDS = 2.0
CHECKPOINT_SECONDS = 10.0
SPACING = 10
LOCK_SECONDS = 30.0  # for the worker of a killed command to notice, and end


def record_run(
    settings: Settings,
    seed: int,
    parent: Path,
    problem: Problem | None,
    answers: Answers | None,
    conclude: Callable[[Experiment, Path], None] | None,
    report: Callable[[int, bool], None],
) -> RunResult:
    """Bring one seed's folder up to date, reporting progress. It is safe to repeat."""
    Experiment.warm_up(settings)
    experiment = Experiment(settings, seed, problem)
    path = parent / seed_folder_name(seed)
    if (earlier := run_of_another_release(path)) and is_finished(earlier, settings):
        rows = earlier.metrics()[list(Measurement._fields)].to_dict("records")
        experiment.learn_seconds = recorded_seconds(path)
        return _result(experiment, path, [Measurement(**row) for row in rows], None)
    writer = RunWriter(parent, describe_run(experiment), reopen=True, answers=answers)
    with locked(writer.path, LOCK_SECONDS):
        metrics: list[Measurement] = []
        warning = None
        if not writer.is_new:
            # Another release's checkpoint is no use, and must not be taken for a damaged one.
            if earlier:
                (path / CHECKPOINT_FILE).unlink(missing_ok=True)
            writer.take_over()
            restored = load_checkpoint(writer.path, experiment)
            if restored is not None and _has_its_snapshots(experiment, writer):
                metrics = restored
            elif (writer.path / CHECKPOINT_FILE).exists():
                experiment = Experiment(settings, seed, problem)
                warning = (
                    "a checkpoint or snapshot was damaged, so the run was replayed from its seed"
                )
        cycle = _continue(experiment, writer, metrics, report)
        if conclude:
            conclude(experiment, writer.path)
    return _result(
        experiment, path, metrics, cycle.warning or warning or experiment.learner.warning
    )


def check_replay(run: Run, settings: Settings, problem: Problem | None) -> None:
    """Raise an error unless this engine repeats every snapshot of another release's run."""
    experiment = Experiment(settings, run.seed, problem)
    for step in saved_steps(run.path):
        experiment.learn_until(step)
        ours = snapshot_text(run.info.snapshot_columns, experiment.learner.snapshot())
        if saved_snapshot(run.snapshot_path(step)) not in (None, ours):
            raise cannot_continue(run.path, run.info.versions.get("xcsgp"))


def _result(
    experiment: Experiment, path: Path, metrics: list[Measurement], warning: str | None
) -> RunResult:
    return RunResult(
        seed=experiment.seed,
        path=path,
        problems=experiment.settings.problems,
        accuracy=metrics[-1].accuracy,
        solved_at=next((row.step for row in metrics if row.accuracy == 1), None),
        macroclassifiers=metrics[-1].macroclassifiers,
        learn_seconds=experiment.learn_seconds,
        test_inputs=len(experiment.test_points),
        exact=experiment.test_points is experiment.problem.all_points,
        warning=warning,
    )


def _continue(
    experiment: Experiment,
    writer: RunWriter,
    metrics: list[Measurement],
    report: Callable[[int, bool], None],
) -> CycleWatch:
    settings, cycle = experiment.settings, CycleWatch(experiment)
    start, end, every = experiment.learner.step, settings.problems, experiment.measure_every
    metrics[:] = [row for row in metrics if row.step % every == 0 or row.step == end]
    recorded = max(writer.steps(), default=0)  # a replay leaves metrics.csv alone until here
    metrics_due, checkpoint_due = 0.0, time.monotonic() + CHECKPOINT_SECONDS
    for step in _pauses(start, end, every, settings.snapshot_every, BATCH):
        experiment.learn_until(step)
        last, now = step == end, time.monotonic()
        if last or step % every == 0:
            metrics.append(experiment.measure())
        if last or (now > metrics_due and step >= recorded):
            writer.write_metrics(metrics)
            metrics_due = _next_time(now, METRICS_SECONDS)
        if last or _is_snapshot_step(step, settings):
            writer.write_snapshot(step, experiment.learner.snapshot())
        if last or now > checkpoint_due:
            save_checkpoint(writer.path, experiment, metrics)
            checkpoint_due = _next_time(now, CHECKPOINT_SECONDS)
        cycle.update()
        report(step, cycle.caught)
    if start == end:
        writer.write_metrics(metrics)
        writer.write_snapshot(end, experiment.learner.snapshot())
    for step in writer.steps():
        if step < end and not _is_snapshot_step(step, settings):
            writer.set_aside(step)
    return cycle


def _next_time(started: float, seconds: float) -> float:
    """Space out a write that grows with the run, so that it never takes much of the time."""
    now = time.monotonic()
    return now + max(seconds, SPACING * (now - started))


def _is_snapshot_step(step: int, settings: Settings) -> bool:
    return settings.snapshot_every > 0 and step % settings.snapshot_every == 0


def _has_its_snapshots(experiment: Experiment, writer: RunWriter) -> bool:
    every = experiment.settings.snapshot_every
    return not every or all(
        map(writer.has_snapshot, range(every, experiment.learner.step + 1, every))
    )


def _pauses(step: int, last: int, *periods: int) -> Iterator[int]:
    """Yield, in order, the later multiples of any of the periods, and the last step."""
    while step < last:
        step = min(last, *(step - step % period + period for period in periods if period))
        yield step


def describe_run(experiment: Experiment) -> RunInfo:
    problem, settings = experiment.problem, experiment.settings
    return RunInfo(
        seed=experiment.seed,
        representation=settings.representation,
        target=None if problem.target is None else to_text(problem.target),
        actions=problem.actions,
        payoffs=tuple(sorted(set(problem.payoff_levels))),
        settings=settings.model_dump(mode="json"),
        versions={
            "xcsgp": __version__,
            "python": platform.python_version(),
            "numpy": np.__version__,
            "numba": numba.__version__,
        },
        **{"inputs": problem.domain.inputs, **problem.description},
    )
