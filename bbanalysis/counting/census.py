"""Count the blocks of a run, one snapshot at a time (Lanzi et al., section 3)."""

import itertools
from array import array
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TextIO

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bbanalysis.counting.blocks import Block, RuleSplitter, Splitter
from bbanalysis.counting.equality import equal_blocks
from bbanalysis.counting.generations import Generations
from bbanalysis.counting.groups import Groups
from bbanalysis.counting.programs import ProgramSplitter
from bbanalysis.counting.spellings import Spelling, plainest
from bbanalysis.options import Grouping
from bbanalysis.tasks.choice import task_of
from xcsgp.errors import InputError, RunFolderError
from xcsgp.language import Domain
from xcsgp.language.bitsets import first_row
from xcsgp.rundir import Run

# What XCS itself asks of a classifier before it may subsume, unless the run records its own.
DEFAULT_EXPERIENCE = 20
DEFAULT_ERROR = 0.01  # of the range of payoffs
MOST_RESPELT = 100  # of a run's most frequent series, for whose blocks a linear spelling is sought


@dataclass
class Census:
    """What a run's snapshots held. A series is one block in one group."""

    steps: NDArray[np.int64]
    population: NDArray[np.int64]
    """Microclassifiers in each snapshot."""
    series: pd.DataFrame
    """action, payoff, block, key, and of the space's points: matched, right, first_wrong."""
    counts: pd.DataFrame
    """A row for each series in each snapshot that holds it: snapshot, series, frequency, and its
    holders' mean action set size (niche) and numerosity if experienced and if accurate."""
    kept_whole: pd.DataFrame
    """block, reason, first_seen."""
    spellings: dict[Hashable, Spelling]
    """Each key's block, if a block can have many spellings."""
    large_domain: Domain | None
    """The domain on which z3 must show that the blocks of two runs are one, if keys cannot."""
    seen: NDArray[np.int64]
    """The hashes of the trees that the snapshots hold, as this process makes them."""
    since: int = 0
    """The step after which the run's last target holds."""
    generations: pd.DataFrame | None = None
    """Of programs, a row for each snapshot. `counts` then has the sums of their weights too."""


def take_census(
    run: Run,
    splitter: Splitter,
    group_by: Grouping,
    holders: TextIO,
    note: Callable[[dict[str, NDArray]], None] | None = None,
) -> Census:
    """Count a run's blocks. Each row of `counts` adds a line to `holders`: its snapshot rows.

    `note` is shown each snapshot once that is counted, so that none is read twice.
    """
    steps = run.steps()
    large_domain = splitter.large_domain if run.info.representation == "tree" else None
    if large_domain:
        splitter.joined = equal_blocks(run, splitter, large_domain)
    counter = _Counter(run, splitter, group_by)
    counts, population = [], []
    for index, step in enumerate(steps):
        columns = run.snapshot_arrays(step)
        population.append(columns["numerosity"].sum())
        counts.append(counter.count(columns, step, holders))
        counts[-1]["snapshot"] = np.full(len(counts[-1]["series"]), index)
        if note:
            note(columns)
    table = pd.DataFrame({name: np.concatenate([c[name] for c in counts]) for name in counts[0]})
    totals = np.bincount(table["series"], table["frequency"])
    spellings = counter.spellings(np.argsort(-totals, kind="stable")[:MOST_RESPELT].tolist())
    as_written = isinstance(splitter, RuleSplitter)
    varies = as_written or splitter.by_meaning or large_domain or splitter.space.whole_columns
    return Census(
        spellings=spellings if varies and not run.info.has_ternary_blocks else {},
        large_domain=large_domain,
        seen=np.array(counter.seen),
        steps=np.array(steps),
        generations=counter.generations and counter.generations.table(),
        since=run.info.last_change,
        population=np.array(population),
        series=counter.series_table(spellings),
        counts=table,
        kept_whole=pd.DataFrame(
            counter.kept_whole.values(), columns=["block", "reason", "first_seen"]
        ),
    )


class _Counter:
    def __init__(self, run: Run, splitter: Splitter, group_by: Grouping) -> None:
        self.run, self.splitter = run, splitter
        info = run.info
        self.groups = Groups(task_of(run), group_by)
        spread = max(info.payoffs, default=1) - min(info.payoffs, default=0)
        self.epsilon_0 = info.settings.get("epsilon_0", DEFAULT_ERROR * spread)
        self.theta_sub = info.settings.get("theta_sub", DEFAULT_EXPERIENCE)
        self.series: dict[tuple[int, Hashable], int] = {}
        self.seen = array("q")
        self.evidence: list[tuple[int, int, int]] = []
        self.blocks: dict[Hashable, Block] = {}
        self.kept_whole: dict[str, tuple[str, str, int]] = {}
        # Most classifiers were also in the snapshot before; older ones seldom come back.
        self.previous: dict[tuple[str, int], list[int]] = {}
        self.generations = None
        if isinstance(splitter, ProgramSplitter):
            self.generations = Generations(splitter, info.settings.get("best"))

    def count(self, columns: dict[str, NDArray], step: int, holders: TextIO) -> dict[str, NDArray]:
        held = self._series_of_rows(
            self.splitter.texts(columns), self.groups.of_rows(columns).tolist(), step
        )
        pairs = np.fromiter(itertools.chain.from_iterable(held), dtype=np.int64)
        rows = np.repeat(np.arange(len(held)), np.fromiter(map(len, held), dtype=np.int64))
        order = np.argsort(pairs, kind="stable")
        pairs, rows = pairs[order], rows[order]
        starts = np.flatnonzero(np.diff(pairs, prepend=-1))

        names = list(map(str, rows.tolist()))
        ends = itertools.pairwise([*starts.tolist(), len(rows)])
        holders.writelines([" ".join(names[start:stop]) + "\n" for start, stop in ends])

        def total(weights: NDArray | float) -> NDArray:
            return np.add.reduceat((columns["numerosity"] * weights)[rows], starts)

        unknown = np.full(len(held), np.nan)
        error = columns.get("error", unknown)
        experienced = (columns.get("experience", np.inf) >= self.theta_sub) & ~np.isnan(error)
        frequency = total(1)
        weights = self.generations.weigh(columns, step) if self.generations else {}
        return {
            **{name: np.add.reduceat(each[rows], starts) for name, each in weights.items()},
            "series": pairs[starts],
            "frequency": frequency,
            "niche": total(columns.get("action_set_size", unknown)) / frequency,
            "experienced": total(experienced),
            "accurate": total(experienced & (error < self.epsilon_0)),
        }

    def _series_of_rows(self, texts: list[str], groups: list[int], step: int) -> list[list[int]]:
        classifiers = list(zip(texts, groups, strict=True))
        held: list[Any] = list(map(self.previous.get, classifiers))
        new = [row for row, series in enumerate(held) if series is None]
        if self.run.info.representation != "ternary":
            self.seen.extend([hash(texts[row]) for row in new])
        for row in new:
            try:
                blocks = self.splitter.split(texts[row])
                held[row] = [self._enrol(block, groups[row], step) for block in blocks]
            except InputError as error:
                path = self.run.snapshot_path(step)
                raise RunFolderError(f"damaged snapshot {path}, row {row + 1}: {error}") from None
        self.previous = dict(zip(classifiers, held, strict=True))
        return held

    def _enrol(self, block: Block, group: int, step: int) -> int:
        block.enter(self.blocks)
        if block.kept_whole:
            self.kept_whole.setdefault(block.text, (block.text, block.kept_whole, step))
        number = self.series.setdefault((group, block.key), len(self.series))
        if number == len(self.evidence):
            space = self.splitter.space
            bits = self.splitter.matched(block)
            right = bits & space.expected(self.groups[group]) if space.knows_answers else bits
            self.evidence.append((bits.bit_count(), right.bit_count(), first_row(bits ^ right)))
        return number

    def spellings(self, leading: list[int]) -> dict[Hashable, Spelling]:
        series = list(self.series)
        searched = {series[number][1] for number in leading}
        return {key: plainest(b, self.splitter, key in searched) for key, b in self.blocks.items()}

    def series_table(self, spellings: dict[Hashable, Spelling]) -> pd.DataFrame:
        rows = [
            (*self.groups[group], spellings[key].text, key, *evidence)
            for (group, key), evidence in zip(self.series, self.evidence, strict=True)
        ]
        columns: dict[str, type] = {"action": int, "payoff": str, "block": str, "key": object}
        columns |= dict.fromkeys(["matched", "right", "first_wrong"], int)
        return pd.DataFrame(rows, columns=list(columns), dtype=object).astype(columns)
