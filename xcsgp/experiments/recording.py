"""Carry out one run, or what is left of it, and record it in its folder."""

import platform
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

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
from xcsgp.problems.optimal import optimal_share
from xcsgp.rules.saved_scores import score_of
from xcsgp.rundir import Run, RunInfo, RunWriter
from xcsgp.rundir.answers import Answers
from xcsgp.rundir.locks import locked
from xcsgp.rundir.schema import CHECKPOINT_FILE, seed_folder_name
from xcsgp.rundir.score import Score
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
        experiment.learn_seconds = recorded_seconds(path)
        curve = earlier.metrics()[["step", "accuracy"]].itertuples(index=False)
        score = score_of(earlier) or _from_metrics(earlier, experiment)
        return _result(
            experiment, path, curve, score, earlier.snapshot_arrays(settings.problems), None
        )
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
        writer.write_score(score := experiment.score())
        if conclude:
            conclude(experiment, writer.path)
    warning = cycle.warning or warning or experiment.learner.warning
    curve = [(row.step, row.accuracy) for row in metrics]
    return _result(experiment, path, curve, score, experiment.learner.snapshot(), warning)


def check_replay(run: Run, settings: Settings, problem: Problem | None) -> None:
    """Raise an error unless this engine repeats every snapshot of another release's run."""
    experiment = Experiment(settings, run.seed, problem)
    for step in saved_steps(run.path):
        experiment.learn_until(step)
        ours = snapshot_text(run.info.snapshot_columns, experiment.learner.snapshot())
        if saved_snapshot(run.snapshot_path(step)) not in (None, ours):
            raise cannot_continue(run.path, run.info.versions.get("xcsgp"))


def _from_metrics(run: Run, experiment: Experiment) -> Score:
    """Take another release's word, where its folder has no right answers to check it by."""
    last = run.metrics().iloc[-1]
    return Score(
        step=last["step"],
        accuracy=last["accuracy"],
        balanced_accuracy=last.get("balanced_accuracy"),
        points=len(experiment.test_points),
        basis="rows" if run.info.table else "sample",
    )


def _result(
    experiment: Experiment,
    path: Path,
    curve: Iterable[tuple[int, float]],
    score: Score,
    snapshot: Mapping[str, Any],
    warning: str | None,
) -> RunResult:
    perfect = (step for step, accuracy in curve if accuracy == 1)
    return RunResult(
        seed=experiment.seed,
        path=path,
        problems=experiment.settings.problems,
        accuracy=score.accuracy,
        balanced_accuracy=score.balanced_accuracy,
        solved_at=next(perfect, None) if score.accuracy == 1 else None,
        solved_at_estimated=experiment.problem.all_points is None or score.basis == "sample",
        macroclassifiers=len(snapshot["action"]),
        learn_seconds=experiment.learn_seconds,
        test_inputs=score.points,
        exact=score.exact,
        basis=score.basis,
        counterexample=score.counterexample,
        warning=warning,
        optimal_share=optimal_share(experiment.problem, snapshot),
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
    for step in _pauses(start, settings, every, BATCH):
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
    return settings.snapshot_after(step - 1) == step


def _has_its_snapshots(experiment: Experiment, writer: RunWriter) -> bool:
    step = 0
    while (step := experiment.settings.snapshot_after(step)) <= experiment.learner.step:
        if not writer.has_snapshot(step):
            return False
    return True


def _pauses(step: int, settings: Settings, *periods: int) -> Iterator[int]:
    """Yield, in order, the later snapshots' steps, the multiples of the periods, and the end."""
    while step < settings.problems:
        multiples = (step - step % period + period for period in periods)
        step = min(settings.problems, settings.snapshot_after(step), *multiples)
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
