"""Count chosen blocks and parts in a run's snapshots."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bbanalysis.counting.blocks import Block
from bbanalysis.counting.groups import Groups
from bbanalysis.counting.of_a_folder import splitter_of
from bbanalysis.counting.programs import TermSplitter
from bbanalysis.counting.spellings import plainest
from bbanalysis.counting.sums import SumSplitter
from bbanalysis.judging.identity import MOST_NEAR, WantedBlock, WantedTerm
from bbanalysis.judging.parts import WantedPart
from bbanalysis.judging.patterns import WantedPattern, is_pattern
from bbanalysis.judging.proof import Prover
from bbanalysis.judging.sums import WantedInSums
from bbanalysis.spaces.space import ESTIMATED, Group
from bbanalysis.spaces.sums import check_spelling, term_in
from bbanalysis.tasks.choice import task_of
from xcsgp.errors import InputError, RunFolderError
from xcsgp.experiments.workers.collector import without_cycle_collection
from xcsgp.rundir import Run

Wanted = WantedBlock | WantedPart | WantedPattern | WantedInSums


class Neighbour(NamedTuple):
    block: str
    shared: float
    """The points that it and the absent block both match, as a share of those that either does."""
    estimated: bool


class Counted(NamedTuple):
    steps: list[int]
    groups: list[Group]
    frequencies: NDArray[np.int64]
    """[block or part, step, group]"""
    nearest: dict[str, list[Neighbour]]
    """For each block that the run never had."""


def wanted_in(run: Run, blocks: Sequence[str], parts: Sequence[str]) -> list[Wanted]:
    splitter, ternary = splitter_of(run), run.info.has_ternary_blocks
    if isinstance(splitter, TermSplitter):
        terms = [WantedTerm(text, splitter) for text in blocks]
        return [*terms, *(WantedPattern(text, splitter) for text in parts)]
    prover = Prover(splitter.space)
    if isinstance(splitter, SumSplitter):
        for text in (*blocks, *parts):
            check_spelling(text)
        return [
            *(
                WantedTerm(text, splitter)
                if term_in(text)
                else WantedBlock(text, splitter, prover, ternary)
                for text in blocks
            ),
            *(WantedInSums(text, splitter, prover) for text in parts),
        ]
    return [
        *(WantedBlock(text, splitter, prover, ternary) for text in blocks),
        *(
            WantedPattern(text, splitter)
            if is_pattern(text)
            else WantedPart(text, splitter, prover)
            for text in parts
        ),
    ]


@without_cycle_collection()
def count_chosen(run: Run, blocks: Sequence[str], parts: Sequence[str]) -> Counted:
    splitter, groups, steps = splitter_of(run), Groups(task_of(run), "payoff"), run.steps()
    chosen = wanted_in(run, blocks, parts)

    @lru_cache(maxsize=2**16)
    def holds(condition: str) -> list[bool]:
        return [each.is_held_by(condition) for each in chosen]

    frequencies = np.zeros((len(chosen), len(steps), len(groups)), np.int64)
    for place, step in enumerate(steps):
        columns = run.snapshot_arrays(step)
        try:
            held = np.array(list(map(holds, splitter.texts(columns))), bool)
        except InputError as error:
            raise RunFolderError(f"damaged snapshot {run.snapshot_path(step)}: {error}") from None
        copies = held.reshape(-1, len(chosen)) * columns["numerosity"][:, None]
        np.add.at(frequencies[:, place].T, groups.of_rows(columns), copies)
    absent = [place for place in range(len(blocks)) if not frequencies[place].any()]
    texts = (text for step in steps for text in splitter.texts(run.snapshot_arrays(step)))
    seen = splitter.blocks_in(texts) if absent else {}
    nearest = {blocks[place]: neighbours(chosen[place], seen) for place in absent}
    return Counted(steps, list(groups), frequencies, nearest)


def nearest_of(runs: Sequence[list[Neighbour]]) -> list[Neighbour]:
    """Choose among each run's nearest blocks, by shared points and then by their runs."""
    votes = Counter(each for found in runs for each in found)
    return sorted(votes, key=lambda each: (-each.shared, -votes[each]))[:MOST_NEAR]


def neighbours(wanted: Wanted, seen: dict[Hashable, Block]) -> list[Neighbour]:
    """List the other blocks that are nearest to one. None is near to a part, or to no point."""
    splitter = wanted.splitter
    if not isinstance(wanted, WantedBlock) or wanted.is_empty:
        return []
    return [
        Neighbour(
            plainest(block, splitter).text,
            wanted.nearness(block),
            splitter.space.certainty == ESTIMATED or isinstance(wanted, WantedTerm),
        )
        for block in wanted.nearest({key: b for key, b in seen.items() if not wanted.is_(b)})
    ]
