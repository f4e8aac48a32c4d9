"""Open a folder's runs for counting, with one splitter in each process."""

import hashlib
import zlib
from pathlib import Path

from bbanalysis.counting.blocks import RuleSplitter, Splitter
from bbanalysis.counting.programs import ProgramSplitter, TermSplitter
from bbanalysis.counting.sums import SumSplitter
from bbanalysis.options import Identity
from bbanalysis.spaces.sums import SumSpace
from bbanalysis.spaces.term_space import TermSpace
from bbanalysis.tasks.choice import task_of
from bbanalysis.tasks.task import TaskView
from xcsgp import __version__
from xcsgp.rundir import Run, find_runs
from xcsgp.rundir.schema import METRICS_FILE, PLAN_FILE, SNAPSHOT_FOLDER

_last_splitter: dict[str, Splitter] = {}


def runs_with_snapshots(folder: Path | str) -> list[Run]:
    """Open a folder's runs. While its plan is being carried out, some may have no snapshot yet."""
    runs = find_runs(folder)
    if (Path(folder) / PLAN_FILE).exists():
        runs = [run for run in runs if not _is_just_starting(run)] or runs
    for run in runs:
        run.steps()
    return [Run(run.path.resolve(), run.info) for run in runs]


def splitter_of(run: Run, identity: Identity = "meaning") -> Splitter:
    """The runs of a study share many of their atoms, and so a splitter."""
    info, task = run.info, task_of(run)
    problem = info.model_copy(update={"seed": 0, "settings": info.settings | {"seed": 0}})
    key = identity + str(run.path.parent) + problem.model_dump_json()
    # run.json does not tell two functions apart, nor two tables.
    if task.space_file and task.space_file.exists():
        key += hashlib.sha256(task.space_file.read_bytes()).hexdigest()
    if key not in _last_splitter:
        drop_splitter()
        _last_splitter[key] = _new_splitter(task, identity)
    _last_splitter[key].make_room(3 / 4)  # better between runs than within one
    _last_splitter[key].joined = {}
    return _last_splitter[key]


def is_by_points(run: Run, splitter: Splitter) -> bool:
    """Tell whether a block's points alone identify it, so that it can be looked up unsplit."""
    return type(splitter) is Splitter and splitter.by_meaning and not run.info.has_ternary_blocks


def problem_checksum(run: Run) -> int:
    """Sum up all that decides the blocks of a condition. Another release may find others."""
    checksum = zlib.crc32((__version__ + run.info.model_dump_json()).encode())
    path = task_of(run).space_file
    return zlib.crc32(path.read_bytes(), checksum) if path and path.exists() else checksum


def _new_splitter(task: TaskView, identity: Identity) -> Splitter:
    if isinstance(task.space, TermSpace):
        return TermSplitter(task.space, identity)
    if isinstance(task.space, SumSpace) and task.keeps_lists:
        return SumSplitter(task.space, identity)
    if task.holds_programs:
        return ProgramSplitter(task.space, identity)
    return (RuleSplitter if task.keeps_lists else Splitter)(task.space, identity)


def drop_splitter() -> None:
    while _last_splitter:
        _last_splitter.popitem()[1].forget()


def _is_just_starting(run: Run) -> bool:
    if any(run.path.glob(f"{SNAPSHOT_FOLDER}/[0-9]*")):
        return False
    first = run.info.settings["snapshot_every"] or run.info.settings["problems"]
    return not (run.path / METRICS_FILE).exists() or bool(run.metrics()["step"].max() <= first)
