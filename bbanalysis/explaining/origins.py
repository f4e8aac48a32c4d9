"""Where a run's building blocks came from, by its lineage."""

from collections import Counter
from collections.abc import Hashable
from functools import cache

import numpy as np
import pandas as pd

from bbanalysis.counting.blocks import Block, Splitter
from bbanalysis.counting.census import Census
from bbanalysis.counting.pedigree import Pedigree, makers_of
from bbanalysis.counting.spellings import plainest
from xcsgp.rundir import Run

MOST_UNSEEN = 2000  # trees that no snapshot holds, and that are split only for this

COLUMNS = ["block", "born_at", "made_by", "from_parent", "from_mate", "found"]


def origins(run: Run, flagged: pd.Index, census: Census, splitter: Splitter) -> pd.DataFrame:
    """Return a row for each building block with a recorded birth, indexed by one of its series."""
    series = {key: row for row, key in census.series["key"][flagged].items()}
    pedigree, makers, rows = Pedigree.of(run), makers_of(run.info), {}
    if pedigree is not None and series:
        none: frozenset[Hashable] = frozenset()

        @cache
        def held(condition: str) -> frozenset[Hashable]:
            keys = [block.key for block in splitter.split(condition) if block.key in series]
            return frozenset(keys) if keys else none

        def source(parent: int, offspring: Block) -> str:
            if not (blocks := splitter.split(pedigree.conditions[parent])):
                return splitter.nothing
            if not (block := splitter.source(blocks, offspring)):
                return ""
            own = plainest(block, splitter)
            return min(own, census.spellings.get(block.key, own)).text

        ends = _ends(pedigree, census)
        for key, (first, *later) in pedigree.discoveries(held, ends).items():
            blocks = splitter.split(pedigree.conditions[first.row])
            block = next(block for block in blocks if block.key == key)
            parents = [source(parent, block) for parent in pedigree.parents(first.row)]
            counts = Counter(each.made_by for each in (first, *later))
            rows[series[key]] = (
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
    return np.flatnonzero(seen).tolist() if len(np.unique(hashes[~seen])) > MOST_UNSEEN else None
