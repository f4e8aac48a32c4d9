"""Trace a chosen block or part back through a run's births."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from numpy.typing import ArrayLike

from bbanalysis.counting.births import BirthBlocks
from bbanalysis.counting.blocks import Block, RuleSplitter
from bbanalysis.counting.pedigree import Pedigree
from bbanalysis.counting.spellings import plainest
from bbanalysis.following.frequencies import Neighbour, Wanted, neighbours, wanted_in
from bbanalysis.judging.identity import WantedBlock
from xcsgp.experiments.workers.collector import without_cycle_collection
from xcsgp.rundir import Run

Keys = Collection[Hashable] | None


class Ancestor(NamedTuple):
    id: int
    generation: int
    """1 for a parent, and 0 for the classifier that first had the block."""
    condition: str
    born_at: int
    made_by: str
    parents: list[int]
    blocks: list[str]
    """In the generations that are shown: its blocks, the nearest to the wanted one first."""


class Ancestry(NamedTuple):
    seed: int
    complete: bool
    """False if the record was thinned, or ends before the run does."""
    first: Ancestor | None
    """The classifier that first had the block; `made_by` is the operator that gave it the block."""
    ancestors: list[Ancestor]
    found: dict[str, int]
    """The births with the block, of parents without it, by operator."""
    nearest: list[Neighbour]
    joiner: str = " OR "
    nothing: str = "FALSE"

    def blocks_text(self, ancestor: Ancestor) -> str:
        return self.joiner.join(ancestor.blocks) or self.nothing


@without_cycle_collection()
def trace(run: Run, blocks: list[str], parts: list[str], generations: int) -> Ancestry:
    """Trace the one block or the one part that is given."""
    (wanted,), pedigree = wanted_in(run, blocks, parts), Pedigree.of(run)
    assert pedigree is not None
    splitter, distinct = wanted.splitter, dict.fromkeys(pedigree.conditions)

    def spelt(keys: Keys) -> dict[Hashable, Block]:
        return splitter.blocks_in(c for c in distinct if keys is None or splitter.may_hold(c, keys))

    holders = [row for row, held in pedigree.holdings(cache(wanted.is_held_by)) if held]
    return _ancestry(pedigree, wanted, holders, spelt, generations)


@without_cycle_collection()
def traced_before(saved: Path, run: Run, block: str, generations: int) -> Ancestry | None:
    """Return what `trace` would, or None if no analysis has saved the blocks of these births."""
    if not saved.exists() or not (pedigree := Pedigree.of(run)):
        return None
    if not (born := BirthBlocks.find(saved, pedigree)):
        return None
    (wanted,) = wanted_in(run, [block], [])
    assert isinstance(wanted, WantedBlock)

    def spelt(keys: Keys) -> dict[Hashable, Block]:
        keys = born.numbers if keys is None else keys
        seen = wanted.splitter.blocks_in(pedigree.conditions[row] for row in born.spelt_in(keys))
        return {key: seen[key] for key in keys}

    return _ancestry(pedigree, wanted, born.holders(wanted.key), spelt, generations)


def _ancestry(
    pedigree: Pedigree,
    wanted: Wanted,
    holders: ArrayLike,
    spelt: Callable[[Keys], dict[Hashable, Block]],
    generations: int,
) -> Ancestry:
    """`spelt` gives some blocks, or all of them, as any birth spells them most plainly."""
    run, splitter = pedigree.run, wanted.splitter
    complete = pedigree.is_complete_until(run.steps()[-1])
    if not (found := pedigree.discoveries(holders, wanted.is_held_by)):
        return Ancestry(run.seed, complete, None, [], {}, neighbours(wanted, spelt(None)))
    family = [(found[0].row, 0), *pedigree.ancestors(found[0].row)]
    shown = splitter.blocks_in(pedigree.conditions[row] for row, g in family if g <= generations)
    as_written, seen = isinstance(splitter, RuleSplitter), spelt(shown)
    ids = pedigree.births.records["id"].tolist()

    def ancestor(row: int, generation: int) -> Ancestor:
        condition = pedigree.conditions[row]
        own = splitter.split(condition) if generation <= generations else []
        if isinstance(wanted, WantedBlock):
            own = sorted(own, key=lambda each: (not wanted.is_(each), -wanted.nearness(each)))
        return Ancestor(
            *(ids[row], generation, condition, pedigree.born_at(row), pedigree.made_by(row)),
            [ids[parent] for parent in pedigree.parents(row)],
            [plainest(each if as_written else seen[each.key], splitter).text for each in own],
        )

    return Ancestry(
        run.seed,
        complete,
        ancestor(found[0].row, 0)._replace(made_by=found[0].made_by),
        [ancestor(*each) for each in family[1:]],
        dict(Counter(each.made_by for each in found)),
        [],
        splitter.joiner,
        splitter.nothing,
    )
