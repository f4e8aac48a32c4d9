"""Count chosen blocks and parts in the snapshots of a folder of runs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from bbanalysis.choosing.jobs import workers_of
from bbanalysis.counting.of_a_folder import drop_splitter, runs_with_snapshots
from bbanalysis.following.frequencies import Counted, count_chosen, nearest_of, wanted_in
from bbanalysis.output.chosen import Plot
from bbanalysis.output.contents import comparisons_path
from bbanalysis.output.counted import counted_before
from bbanalysis.tasks.choice import task_of
from xcsgp.errors import InputError
from xcsgp.interrupts import interruptible
from xcsgp.rundir import Run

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
    workers, tasks = workers_of(jobs), [(run, blocks, parts) for run in runs]
    if parts and not comparisons_path(Path(folder) / "analysis", runs[0]).exists():
        workers.prepare(len(runs), count_chosen.__module__)
    wanted = wanted_in(runs[0], blocks, parts)  # a slip is named before any run is counted
    several = {
        name: list(each.several) for name, each in zip(names, wanted, strict=True) if each.several
    }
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
