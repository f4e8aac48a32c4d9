"""Where a run's building blocks came from, by its lineage."""

from collections import Counter
from collections.abc import Hashable
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from bbanalysis.counting.births import BirthBlocks
from bbanalysis.counting.blocks import Block, Splitter
from bbanalysis.counting.census import Census
from bbanalysis.counting.of_a_folder import is_by_points
from bbanalysis.counting.pedigree import Pedigree, makers_of
from bbanalysis.counting.spellings import plainest
from xcsgp.rundir import Run

MOST_UNSEEN = 2000  # trees that no snapshot holds, and that are split only for this
UNSEEN_PER_SEEN = 2  # that are allowed beyond that, so that the work stays in step with the count's

COLUMNS = ["block", "born_at", "made_by", "from_parent", "from_mate", "found"]


def origins(
    run: Run, flagged: pd.Index, census: Census, splitter: Splitter, saved: Path
) -> pd.DataFrame:
    """Return a row for each building block with a recorded birth, indexed by one of its series.

    If every birth is split on the way, their blocks are `saved` for the command `lineage`.
    """
    series = {key: row for row, key in census.series["key"][flagged].items()}
    pedigree, makers, rows = Pedigree.of(run), makers_of(run.info), {}
    if pedigree is not None and series:

        @cache
        def held(condition: str) -> frozenset[Hashable]:
            return frozenset([b.key for b in splitter.split(condition) if b.key in series])

        def holds(key: Hashable, condition: str) -> bool:
            return key in held(condition)

        def source(parent: int, offspring: Block) -> str:
            if not (blocks := splitter.split(pedigree.conditions[parent])):
                return splitter.nothing
            if not (block := splitter.source(blocks, offspring)):
                return ""
            own = plainest(block, splitter)
            return min(own, census.spellings.get(block.key, own)).text

        ends = _ends(pedigree, census)
        followed = None if ends is None else pedigree.lines_to(ends, held)
        born = BirthBlocks.of(pedigree, splitter, followed)
        if ends is None and is_by_points(run, splitter):
            born.save(saved, pedigree)
        for key, row in series.items():
            if not (found := pedigree.discoveries(born.holders(key), partial(holds, key))):
                continue
            first, counts = found[0], Counter(each.made_by for each in found)
            blocks = splitter.split(pedigree.conditions[first.row])
            block = next(block for block in blocks if block.key == key)
            parents = [source(parent, block) for parent in pedigree.parents(first.row)]
            rows[row] = (
                *("", pedigree.born_at(first.row), first.made_by, *[*parents, "", ""][:2]),
                *(counts.total(), *(counts[maker] for maker in makers)),
                ends is None and pedigree.is_complete_until(census.steps[-1]),
            )
    columns = [*COLUMNS, *(f"by_{maker}" for maker in makers), "complete"]
    kinds = dict.fromkeys(columns, int) | dict.fromkeys(["block", *COLUMNS[2:5]], str)
    table = pd.DataFrame(list(rows.values()), pd.Index(rows, int), columns)
    return (
        table.astype(kinds | {"complete": bool}).sort_index().sort_values("born_at", kind="stable")
    )


def _ends(pedigree: Pedigree, census: Census) -> list[int] | None:
    """Return the births whose trees a snapshot holds, if the others are too many to look at."""
    if not len(census.seen):
        return None
    hashes = np.fromiter(map(hash, pedigree.conditions), np.int64)
    seen = np.isin(hashes, census.seen)
    most = max(MOST_UNSEEN, UNSEEN_PER_SEEN * len(np.unique(census.seen)))
    return np.flatnonzero(seen).tolist() if len(np.unique(hashes[~seen])) > most else None
