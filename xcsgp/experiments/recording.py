"""Carry out one run, or what is left of it, and record it in its folder."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from xcsgp.experiments.checkpoint import load_checkpoint, recorded_seconds, save_checkpoint
from xcsgp.experiments.cycle import CycleWatch
from xcsgp.experiments.experiment import Experiment
from xcsgp.experiments.releases import cannot_continue, is_finished, run_of_another_release, stands
from xcsgp.experiments.stopping import StopWatch
from xcsgp.experiments.workers.pool import Workers
from xcsgp.rundir import Run, RunWriter
from xcsgp.rundir.locks import locked
from xcsgp.rundir.schema import CHECKPOINT_FILE, STOP_FILE, seed_folder_name
from xcsgp.rundir.stop import Stop
from xcsgp.rundir.writer import saved_snapshot, saved_steps, snapshot_text
from xcsgp.settings import Settings
from xcsgp.tasks import TASKS
from xcsgp.tasks.base import Row, Task
from xcsgp.tasks.results import RunResult

METRICS_SECONDS = 2.0
CHECKPOINT_SECONDS = 10.0
SPACING = 10
LOCK_SECONDS = 30.0  # for the worker of a killed command to notice, and end

Report = Callable[[int, bool], None]
"""Is told the step, and whether the run is caught in the cover-delete cycle."""


def record_run(
    settings: Settings, seed: int, parent: Path, origin: object, report: Report, cores: int = 1
) -> RunResult:
    """Bring one seed's folder up to date, reporting progress. It is safe to repeat."""
    Experiment.warm_up(settings, origin)
    with TASKS[settings.task].opened(settings, origin) as task:
        task.use(Workers(cores))
        return _record(task, seed, parent, report)


def _record(task: Task, seed: int, parent: Path, report: Report) -> RunResult:
    experiment, path = Experiment(task.settings, seed, task), parent / seed_folder_name(seed)
    if (earlier := run_of_another_release(path)) and is_finished(earlier, task.settings):
        return _with_stop(task.result(earlier, recorded_seconds(path)))
    writer = RunWriter(parent, experiment.info, reopen=True, answers=task.oracle)
    with locked(writer.path, LOCK_SECONDS):
        metrics: list[Row] = []
        warning, watch = None, StopWatch()
        if not writer.is_new:
            # Another release's checkpoint is no use, and must not be taken for a damaged one.
            if earlier:
                (path / CHECKPOINT_FILE).unlink(missing_ok=True)
            writer.take_over()
            restored = load_checkpoint(writer.path, experiment, watch, writer.info.metric_columns)
            if restored is not None and _has_its_snapshots(experiment, writer):
                metrics = restored
            elif (writer.path / CHECKPOINT_FILE).exists():
                experiment, watch = Experiment(task.settings, seed, task), StopWatch()
                warning = (
                    "a checkpoint or snapshot was damaged, so the run was replayed from its seed"
                )
        cycle = _continue(experiment, watch, writer, metrics, report)
        task.conclude(writer)
        result = task.result(Run(writer.path, writer.info), experiment.learn_seconds)
    warnings = result.warning, cycle.warning or warning or experiment.learner.warning
    return _with_stop(replace(result, warning=" Also, ".join(filter(None, warnings)) or None))


def _with_stop(result: RunResult) -> RunResult:
    stop = Stop.find(result.path)
    return replace(result, problems=stop.step, stopped=stop.cause) if stop else result


def check_replay(run: Run, settings: Settings, origin: object) -> None:
    """Raise an error unless this engine repeats every snapshot of another release's run."""
    with TASKS[settings.task].opened(settings, origin) as task:
        experiment = Experiment(settings, run.seed, task)
        for step in saved_steps(run.path):
            experiment.learn_until(step)
            ours = snapshot_text(run.info.snapshot_columns, experiment.learner.snapshot())
            if saved_snapshot(run.snapshot_path(step)) not in (None, ours):
                raise cannot_continue(run.path, run.info.versions.get("xcsgp"))


def _continue(
    experiment: Experiment,
    watch: StopWatch,
    writer: RunWriter,
    metrics: list[Row],
    report: Report,
) -> CycleWatch:
    settings, cycle = experiment.settings, CycleWatch(experiment)
    start, every = experiment.learner.problems, experiment.task.measure_every
    if (stop := Stop.find(writer.path)) and not stands(stop, settings):
        (writer.path / STOP_FILE).unlink()
        stop = None
    end = stop.step if stop else settings.problems
    metrics[:] = [row for row in metrics if row[0] % every == 0 or row[0] == end]
    recorded = max(writer.steps(), default=0)  # a replay leaves metrics.csv alone until here
    metrics_due, checkpoint_due = 0.0, time.monotonic() + CHECKPOINT_SECONDS
    for pause in _pauses(start, end, settings, every, experiment.task.pause_every):
        experiment.learn_until(pause)
        step = experiment.learner.problems  # which is less if an environment's steps are spent
        row = experiment.measure() if step % every == 0 else None
        # A replay must not time out before it has caught up with what is saved.
        if not stop and (stop := watch.verdict(experiment, row, recorded <= step < end)):
            stop.save(writer.path)
            end = step
        last, now = step == end, time.monotonic()
        if last or row is not None:
            metrics.append(row or experiment.measure())
        if last or (now > metrics_due and step >= recorded):
            writer.write_metrics(metrics)
            metrics_due = _next_time(now, METRICS_SECONDS)
        if last or _is_snapshot_step(step, settings):
            _write_snapshot(writer, step, experiment)
        if last or now > checkpoint_due:
            save_checkpoint(writer.path, experiment, watch, metrics)
            checkpoint_due = _next_time(now, CHECKPOINT_SECONDS)
        cycle.update()
        report(max(step, int(experiment.task.spent * end)), cycle.caught)
        if last:
            break
    if start == end:
        writer.write_metrics(metrics)
        _write_snapshot(writer, end, experiment)
    for step in writer.steps():
        if step < end and not _is_snapshot_step(step, settings):
            writer.set_aside(step)
    return cycle


def _write_snapshot(writer: RunWriter, step: int, experiment: Experiment) -> None:
    if fields := experiment.task.amendments(writer.info):
        writer.amend(fields)
    writer.write_snapshot(step, experiment.learner.snapshot())


def _next_time(started: float, seconds: float) -> float:
    """Space out a write that grows with the run, so that it never takes much of the time."""
    now = time.monotonic()
    return now + max(seconds, SPACING * (now - started))


def _is_snapshot_step(step: int, settings: Settings) -> bool:
    return settings.snapshot_after(step - 1) == step


def _has_its_snapshots(experiment: Experiment, writer: RunWriter) -> bool:
    step = 0
    while (step := experiment.settings.snapshot_after(step)) <= experiment.learner.problems:
        if not writer.has_snapshot(step):
            return False
    return True


def _pauses(step: int, end: int, settings: Settings, *periods: int) -> Iterator[int]:
    """Yield, in order, the later snapshots' steps, the multiples of the periods, and the end."""
    while step < end:
        multiples = (step - step % period + period for period in periods)
        step = min(end, settings.snapshot_after(step), *multiples)
        yield step
