"""Follow blocks and parts of one's own choice through a folder of runs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from bbanalysis.counting.of_a_folder import drop_splitter, runs_with_snapshots
from bbanalysis.following.ancestry import trace
from bbanalysis.following.frequencies import Counted, count_chosen, nearest_of, wanted_in
from bbanalysis.output.chosen import Lineage, Plot
from bbanalysis.output.counted import counted_before
from bbanalysis.tasks.choice import task_of
from xcsgp.errors import InputError, RunFolderError
from xcsgp.experiments.workers.pool import Workers
from xcsgp.interrupts import interruptible
from xcsgp.rundir import Run
from xcsgp.rundir.schema import LINEAGE_FILE

MOST_CHOSEN = 50


@interruptible()
def plot(
    folder: Path | str,
    blocks: str | Sequence[str] = (),
    *,
    parts: str | Sequence[str] = (),
    action: int | str | None = None,
    each: bool = False,
    out: Path | str | None = None,
    jobs: int | None = None,
) -> Plot:
    """Count blocks, by meaning, and parts in every snapshot. With `out`, save figure and numbers.

    The figure has the mean over the runs or, with `each`, a line for every run.
    """
    blocks, parts = ([*dict.fromkeys([t] if isinstance(t, str) else t)] for t in (blocks, parts))
    names = [*blocks, *(f"part: {text}" if text in blocks else text for text in parts)]
    if not 0 < len(names) <= MOST_CHOSEN:
        raise InputError(f"name from 1 to {MOST_CHOSEN} blocks or parts, with --block and --part")
    runs = runs_with_snapshots(folder)
    number = None if action is None else _action_number(runs[0], action)
    wanted = wanted_in(runs[0], blocks, parts)  # a slip is named before any worker starts
    several = {
        name: list(each.several) for name, each in zip(names, wanted, strict=True) if each.several
    }
    workers, tasks = Workers(jobs), [(run, blocks, parts) for run in runs]
    workers.count(len(runs))  # which refuses a bad number of jobs
    counted = counted_before(Path(folder), runs, wanted) or list(workers.map(count_chosen, tasks))
    drop_splitter()
    rows = pd.concat(
        [_rows(names, run.seed, each) for run, each in zip(runs, counted, strict=True)]
    )
    occurring = set(rows["block"][rows["frequency"] > 0])
    absent = {
        name: nearest_of([each.nearest.get(name, []) for each in counted])
        for name in names
        if name not in occurring
    }
    if number is not None:
        rows = rows[rows["action"] == number]
    if rows["payoff"].nunique() > 2:  # of many levels, list those that have anything
        used = rows.groupby(["action", "payoff"])["frequency"].transform("any").to_numpy()
        rows = rows[used] if used.any() else rows
    order = np.argsort(rows["block"].map(names.index).to_numpy(), kind="stable")
    rows, task = rows.iloc[order].reset_index(drop=True), task_of(runs[0])
    result = Plot(task.info, rows, absent, several, each, task.unit)
    if out is not None:
        result.save(out)
    return result


@interruptible()
def lineage(
    folder: Path | str,
    block: str | None = None,
    *,
    part: str | None = None,
    seed: int | None = None,
    generations: int = 3,
    out: Path | str | None = None,
    jobs: int | None = None,
) -> Lineage:
    """Find when a block, or a part, first arose in each run, by which operator, and from what."""
    blocks, parts = ([] if text is None else [text] for text in (block, part))
    if len(named := blocks + parts) != 1:
        raise InputError("name one block or one part, with --block or --part")
    if generations < 1:
        raise InputError(f"generations must be at least 1, not {generations}")
    runs = [run for run in runs_with_snapshots(folder) if seed in (None, run.seed)]
    if not runs:
        raise InputError(f"{folder} has no run with seed {seed}")
    recorded = [run for run in runs if (run.path / LINEAGE_FILE).exists()]
    if not recorded:
        raise RunFolderError(f"{folder} has no record of births: {_why_none(runs[0])}")
    (workers := Workers(jobs)).prepare(len(recorded), trace.__module__)
    several = list(wanted_in(recorded[0], blocks, parts)[0].several)
    traced = list(workers.map(trace, [(run, blocks, parts, generations) for run in recorded]))
    drop_splitter()
    result = Lineage(named[0], traced, generations, several, recorded[0].info, is_part=bool(parts))
    if out is not None and result.shown:
        result.save(out)
    return result


def _why_none(run: Run) -> str:
    if run.info.population == "programs":
        return "its programs came without their parents"
    if run.info.origin:
        return f"it was imported from {run.info.origin}"
    if "lineage" not in run.info.settings:
        return "the release that made it kept none"
    return (
        f"it has no {LINEAGE_FILE}"
        if run.info.settings["lineage"]
        else "its setting lineage is off"
    )


def _action_number(run: Run, action: int | str) -> int:
    """Take a class's or an imported action's name, or else a number."""
    names = [run.info.action_name(number) for number in range(run.info.actions)]
    for spellings in (names, list(map(str.casefold, names)), list(map(str, range(len(names))))):
        for wanted in (str(action), str(action).casefold()):
            if wanted in spellings:
                return spellings.index(wanted)
    raise InputError(f"there is no action '{action}'; the actions are {', '.join(names[:20])}")


def _rows(names: list[str], seed: int, counted: Counted) -> pd.DataFrame:
    name, step, group = np.indices(counted.frequencies.shape).reshape(3, -1)
    actions, payoffs = map(np.array, zip(*counted.groups, strict=True))
    columns = {
        "block": np.array(names, object)[name],
        "seed": seed,
        "step": np.array(counted.steps)[step],
    }
    columns |= {"action": actions[group], "payoff": payoffs[group]}
    return pd.DataFrame(columns | {"frequency": counted.frequencies.ravel()})
