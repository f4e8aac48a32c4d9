"""Read the frequencies of chosen blocks and parts from what a folder's analysis has saved."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from bbanalysis.counting.comparisons import Comparisons
from bbanalysis.counting.groups import Groups
from bbanalysis.counting.of_a_folder import is_by_points
from bbanalysis.following.frequencies import Counted, Wanted
from bbanalysis.judging.identity import WantedBlock
from bbanalysis.judging.parts import WantedPart
from bbanalysis.output.contents import comparisons_path, is_current
from bbanalysis.spaces.space import Group
from bbanalysis.tasks.choice import task_of
from xcsgp.rundir import Run

_KEYS = ["seed", "action", "payoff", "block"]


def counted_before(folder: Path, runs: list[Run], wanted: Sequence[Wanted]) -> list[Counted] | None:
    """Return what `count_chosen` would for each run, or None if the analysis cannot tell.

    It can where blocks are known by their points, and all the wanted ones have occurred.
    """
    blocks, out = [each for each in wanted if type(each) is WantedBlock], folder / "analysis"
    parts = [each for each in wanted if type(each) is WantedPart]
    if [*blocks, *parts] != list(wanted) or not is_by_points(runs[0], wanted[0].splitter):
        return None
    names = ["blocks.csv", "frequencies.csv"] * bool(blocks)
    names += [comparisons_path(Path(), run).as_posix() for run in runs if parts]
    if not is_current(out, runs, names):
        return None
    counted = []
    for run in runs:
        steps, groups = run.steps(), list(Groups(task_of(run), "payoff"))
        frequencies = np.zeros((len(wanted), len(steps), len(groups)), np.int64)
        counted.append(Counted(steps, groups, frequencies, {}))
    if blocks and not _count_blocks(out, runs, blocks, counted):
        return None
    for run, each in zip(runs, counted, strict=True) if parts else ():
        saved = Comparisons.load(comparisons_path(out, run))
        for counts, part in zip(each.frequencies[len(blocks) :], parts, strict=True):
            if (comparisons := part.among(saved)) is None:
                return None
            counts += saved.frequencies(comparisons, counts.shape)
    return counted


def _count_blocks(
    out: Path, runs: list[Run], blocks: list[WantedBlock], counted: list[Counted]
) -> bool:
    """Fill in the first frequencies of each run, or return False if some block never occurred."""
    known = _read(out / "blocks.csv", ["block", "matches"]).drop_duplicates()
    places = {
        text: own
        for text in known["block"][known["matches"].isin([b.bits.bit_count() for b in blocks])]
        # The apostrophe keeps a spreadsheet from running a block as a formula.
        if (bits := blocks[0].splitter.space.matched(text.removeprefix("'")))
        and (own := [place for place, each in enumerate(blocks) if each.bits == bits])
    }
    if len({place for own in places.values() for place in own}) < len(blocks):
        return False
    rows = _read(out / "frequencies.csv", [*_KEYS, "step", "frequency"])
    rows = rows[rows["block"].isin(list(places))]
    for run, (steps, groups, frequencies, _) in zip(runs, counted, strict=True):
        for (_, action, payoff, text), own in rows[rows["seed"] == run.seed].groupby(_KEYS):
            times, group = np.searchsorted(steps, own["step"]), groups.index(Group(action, payoff))
            for place in places[text]:
                frequencies[place, times, group] += own["frequency"].to_numpy()
    return True


def _read(path: Path, names: list[str]) -> pd.DataFrame:
    from pyarrow import csv

    types = dict.fromkeys(["block", "payoff"], "string")
    options = csv.ConvertOptions(include_columns=names, column_types=types)
    lines = csv.ParseOptions(newlines_in_values=True)
    return csv.read_csv(path, parse_options=lines, convert_options=options).to_pandas()
