"""Checkpoints. One only saves time: without it, a run is replayed from its seed."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from xcsgp import __version__
from xcsgp.errors import RunFolderError
from xcsgp.experiments.experiment import Experiment
from xcsgp.experiments.stopping import StopWatch
from xcsgp.rundir.archives import load_arrays, save_arrays
from xcsgp.rundir.atomic import put_in_place
from xcsgp.rundir.lineage import Births
from xcsgp.rundir.schema import CHECKPOINT_FILE, LINEAGE_FILE
from xcsgp.tasks.base import Row

# Lineage is saved under this name first, so that a kill always leaves one to fit the checkpoint.
NEXT_LINEAGE = ".next-lineage.npz"


def save_checkpoint(
    folder: Path, experiment: Experiment, watch: StopWatch, metrics: list[Row]
) -> None:
    arrays = experiment.task.state() | {
        "problems": np.array(experiment.learner.problems),
        "identity": np.array(_identity(experiment)),
        "watch": watch.state(),
        "learn_seconds": np.array(experiment.learn_seconds),
        "metrics": np.array(metrics, float),
    }
    if experiment.settings.lineage:
        experiment.learner.births().save(folder / NEXT_LINEAGE)
    save_arrays(folder / CHECKPOINT_FILE, arrays)
    if experiment.settings.lineage:
        put_in_place(folder / NEXT_LINEAGE, folder / LINEAGE_FILE)


def load_checkpoint(
    folder: Path, experiment: Experiment, watch: StopWatch, columns: Mapping[str, type]
) -> list[Row] | None:
    """Put a new experiment where the checkpoint is, and return the measurements so far.

    Return None, and leave the experiment as it was, if there is no checkpoint that fits.
    """
    try:
        state = load_arrays(folder / CHECKPOINT_FILE)
    except RunFolderError:
        return None
    wanted = {"identity", "learn_seconds", "metrics", "problems", "watch"}
    if not wanted <= set(state) or state["identity"] != _identity(experiment):
        return None
    if state["problems"] > experiment.settings.problems:
        return None
    births = _births_at(folder, int(state["problems"]))
    if experiment.settings.lineage and births is None:
        return None
    experiment.task.restore(state, births)
    watch.restore(state["watch"])
    experiment.learn_seconds = float(state["learn_seconds"])
    kinds, rows = columns.values(), state["metrics"].tolist()
    return [tuple(kind(cell) for kind, cell in zip(kinds, row, strict=True)) for row in rows]


def recorded_seconds(folder: Path) -> float:
    """Return the time that a run spent learning, whichever release wrote it, or 0 if unknown."""
    try:
        return float(load_arrays(folder / CHECKPOINT_FILE).get("learn_seconds", 0))
    except RunFolderError:
        return 0.0


def _births_at(folder: Path, step: int) -> Births | None:
    for path in (folder / NEXT_LINEAGE, folder / LINEAGE_FILE):
        with suppress(RunFolderError):
            if (births := Births.load(path)).until == step:
                if path.name == NEXT_LINEAGE:
                    put_in_place(path, folder / LINEAGE_FILE)
                return births
    return None


def _identity(experiment: Experiment) -> str:
    lengths = {"problems", "total_steps", "patience", "max_seconds", "runs", "seed"}
    settings = experiment.settings.model_dump_json(exclude=lengths)
    return f"{__version__} {experiment.seed} {settings}"
