"""Runs that another release wrote. Its engine may have learned something else from each seed."""

from pathlib import Path

from xcsgp import __version__
from xcsgp.errors import RunFolderError
from xcsgp.rundir import Run
from xcsgp.rundir.schema import METRICS_FILE, RUN_FILE
from xcsgp.rundir.stop import Stop
from xcsgp.settings import Settings
from xcsgp.tasks import TASKS


def run_of_another_release(path: Path) -> Run | None:
    """Open a seed's folder, if another release wrote it. A newer format is an error."""
    run = begun_run(path)
    return run if run and run.is_of_another_release else None


def begun_run(path: Path) -> Run | None:
    """Open a seed's folder, if its run has begun."""
    if not (path / RUN_FILE).exists() or not (path / RUN_FILE).stat().st_size:
        return None  # an empty one, as a power cut may leave, is written again from the plan
    return Run.open(path)


def first_run(batch: Path) -> Run | None:
    return next(filter(None, map(begun_run, sorted(batch.glob("seed-*")))), None)


def stands(stop: Stop, settings: Settings) -> bool:
    return stop.stands_with(settings.patience, settings.max_seconds, settings.total_steps)


def is_finished(run: Run, settings: Settings) -> bool:
    stop = Stop.find(run.path)
    end = stop.step if stop and stands(stop, settings) else settings.problems
    last_files = [run.snapshot_path(end), run.path / METRICS_FILE]
    last_files += [run.path / name for name in TASKS[run.info.task].last_files]
    return all(path.exists() and path.stat().st_size for path in last_files) and (
        run.metrics()["step"].max() == end
    )


def cannot_continue(path: Path, release: str | None) -> RunFolderError:
    return RunFolderError(
        f"{path} was written by another release, xcsgp {release}, and this one ({__version__}) "
        "would not learn the same from its seed. Nothing was changed, and its results still open. "
        "Resume it with that release, or start a new run"
    )
