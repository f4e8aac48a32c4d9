"""Trace a chosen block or part back through a run's births."""

from collections import Counter
from functools import cache
from typing import NamedTuple

from bbanalysis.counting.blocks import RuleSplitter
from bbanalysis.counting.pedigree import Pedigree
from bbanalysis.counting.spellings import plainest
from bbanalysis.following.frequencies import Neighbour, neighbours, wanted_in
from bbanalysis.judging.identity import WantedBlock
from xcsgp.experiments.workers.collector import without_cycle_collection
from xcsgp.rundir import Run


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
    splitter, births = wanted.splitter, pedigree.births
    complete = pedigree.is_complete_until(run.steps()[-1])
    as_written, distinct = isinstance(splitter, RuleSplitter), dict.fromkeys(pedigree.conditions)
    held = cache(lambda condition: {wanted} if wanted.is_held_by(condition) else set())
    if not (found := pedigree.discoveries(held).get(wanted)):
        nearest = neighbours(wanted, splitter.blocks_in(distinct))
        return Ancestry(run.seed, complete, None, [], {}, nearest)
    family = [(found[0].row, 0), *pedigree.ancestors(found[0].row)]
    shown = splitter.blocks_in(pedigree.conditions[row] for row, g in family if g <= generations)
    seen = splitter.blocks_in(each for each in distinct if splitter.may_hold(each, shown))
    ids = births.records["id"].tolist()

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
