"""Carry out one run, and record it in its folder."""

import platform
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numba
import numpy as np

from xcsgp import __version__
from xcsgp.experiments.cycle import CycleWatch
from xcsgp.experiments.experiment import BATCH, Experiment, Measurement
from xcsgp.experiments.results import RunResult
from xcsgp.language import to_text
from xcsgp.rundir import RunInfo, RunWriter
from xcsgp.settings import Settings

METRICS_SECONDS = 2.0  # between rewrites of metrics.csv while a run is going


def record_run(
    settings: Settings, seed: int, parent: Path, report: Callable[[int, bool], None]
) -> RunResult:
    """Run one seed into a new folder under `parent`, and report the step at each pause."""
    Experiment.warm_up(settings)
    experiment = Experiment(settings, seed)
    writer = RunWriter(parent, _describe(experiment))
    metrics: list[Measurement] = []
    cycle, written = CycleWatch(experiment), -METRICS_SECONDS
    for step in _pauses(
        settings.problems, experiment.measure_every, settings.snapshot_every, BATCH
    ):
        experiment.learn_until(step)
        last = step == settings.problems
        if last or step % experiment.measure_every == 0:
            metrics.append(experiment.measure())
        if last or time.monotonic() - written > METRICS_SECONDS:
            writer.write_metrics(metrics)
            written = time.monotonic()
        if last or (settings.snapshot_every and step % settings.snapshot_every == 0):
            writer.write_snapshot(step, experiment.learner.snapshot())
        cycle.update()
        report(step, cycle.caught)
    return RunResult(
        seed=seed,
        path=writer.path,
        problems=settings.problems,
        accuracy=metrics[-1].accuracy,
        solved_at=next((row.step for row in metrics if row.accuracy == 1), None),
        macroclassifiers=metrics[-1].macroclassifiers,
        learn_seconds=experiment.learn_seconds,
        test_inputs=len(experiment.test_points),
        exact=experiment.test_points is experiment.problem.all_points,
        warning=cycle.warning,
    )


def _pauses(last: int, *periods: int) -> Iterator[int]:
    """Yield, in order, the multiples of any of the periods, and the last step."""
    step = 0
    while step < last:
        step = min(last, *(step - step % period + period for period in periods if period))
        yield step


def _describe(experiment: Experiment) -> RunInfo:
    problem, settings = experiment.problem, experiment.settings
    return RunInfo(
        seed=experiment.seed,
        representation=settings.representation,
        inputs=problem.domain.inputs,
        target=None if problem.target is None else to_text(problem.target),
        actions=problem.actions,
        payoffs=problem.payoff_levels,
        settings=settings.model_dump(mode="json"),
        versions={
            "xcsgp": __version__,
            "python": platform.python_version(),
            "numpy": np.__version__,
            "numba": numba.__version__,
        },
    )
