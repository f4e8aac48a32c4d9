"""A run's births as a family tree, and the births in it at which a block arose.

A tree that the search finds may enter for several actions, and negated. Each of those has the one
before it as its parent.

Crossover and then mutation may both change one offspring. The record keeps the condition between
the two, so a block is put down to the operator that really brought it. An ancestor is labelled with
the last one.

An offspring is not recorded if a parent subsumes it, or if it is only one more copy of a parent.
One that merges into another classifier counts as a later find, but never as the first.

In a fit, and with the default learner in a maze or an environment, a rule is born when it first
stands in a kept list or plays in the contest. It is born only once, so the report does not say how
often it was found.

- `search`: came from the search for a list. Its parent: its latest earlier version that was in a
  kept list, if any.
- `mutation`: is a random change to a policy in the contest. Its parent: the rule that it replaced.
- `covering`: was made at random for the contest. Its parent: none.

A delivered rule is often new as a whole, though its comparisons are old. `--part` shows when each
of those arose.

The parent of a formula or a scorecard's rule is the rule in its place in the leading such model
before it. So a term that returns, or that a rival model has too, counts as found again. In the
report, a term comes from the parent's term that is most correlated with it, if any shares a column.

The report and `lineage.csv` sum this up for each run's building blocks: which operator made each,
from which blocks, and how many times it was found. Half of a classic run's trees die between two
snapshots. If there are more than 2,000 of those, the report follows only the births that a snapshot
holds, and the lines that passed the block down to them. It then says "at least", and the command
may find an earlier birth that died out.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Set
from itertools import islice
from typing import NamedTuple

import numpy as np

from xcsgp.errors import InputError, RunFolderError
from xcsgp.rundir import Run, RunInfo
from xcsgp.rundir.lineage import CROSSOVER, MAKERS, NOBODY, Births, split_texts
from xcsgp.rundir.schema import LINEAGE_FILE

Edge = tuple[int, int]

PROGRAM_MAKERS = "initialization", *MAKERS[1:3]


def makers_of(info: RunInfo) -> tuple[str, ...]:
    """Name the operators by their numbers. A program without parents was not made by covering."""
    return PROGRAM_MAKERS if info.population == "programs" else MAKERS


class Discovery(NamedTuple):
    """A birth that holds a block which neither parent does."""

    row: int
    made_by: str


class Pedigree:
    def __init__(self, run: Run, births: Births) -> None:
        self.path, self.births, records = run.path / LINEAGE_FILE, births, births.records
        self.makers, self._is_partial = makers_of(run.info), run.info.settings.get("ancestors_only")
        try:
            self._texts = split_texts(births.text)
        except UnicodeDecodeError as error:
            raise RunFolderError(f"damaged {self.path}: {error}") from None
        self._places = births.places()[:-1].tolist()
        self.conditions = [self._texts[place] for place in self._places]
        ids = np.stack([records["parent"], records["mate"]], axis=1)
        rows = births.rows(ids)
        self._parents, self._known = rows.tolist(), ((rows != NOBODY) | (ids == NOBODY)).all(axis=1)

    @classmethod
    def of(cls, run: Run) -> "Pedigree | None":
        births = run.births()
        return None if births is None else cls(run, births)

    def is_complete_until(self, step: int) -> bool:
        return self.births.is_complete and self.births.until >= step and not self._is_partial

    def born_at(self, row: int) -> int:
        return int(self.births.records["step"][row])

    def made_by(self, row: int) -> str:
        """Name the operator that changed a condition last."""
        return self.makers[self.births.records["made_by"][row]]

    def parents(self, row: int) -> list[int]:
        return [each for each in dict.fromkeys(self._parents[row]) if each != NOBODY]

    def ancestors(self, row: int) -> Iterator[tuple[int, int]]:
        """Yield each recorded ancestor once, with its generation: 1 for a parent."""
        import networkx as nx

        family = nx.empty_graph([row], nx.DiGraph)
        family.add_edges_from(self._search(row, self.parents))
        return islice(nx.single_source_shortest_path_length(family, row).items(), 1, None)

    def _search(self, row: int, parents: Callable[[int], Iterable[int]]) -> Iterable[Edge]:
        """Yield the step to each birth that one leads back to. A graph of all would be huge."""
        import networkx as nx

        yield from nx.generic_bfs_edges(nx.DiGraph(), row, parents, len(self.conditions))

    def discoveries(
        self, held: Callable[[str], Set[Hashable]], ends: Iterable[int] | None = None
    ) -> dict[Hashable, list[Discovery]]:
        """Find where some blocks arose. `held` tells which of them a condition holds.

        With `ends`, look only at those rows, and at the lines that passed a block down to them.
        """

        def givers(row: int) -> Iterable[int]:
            if row == NOBODY:  # the search starts here, and goes on from every end
                return ends or ()
            blocks = held(self.conditions[row])
            return [p for p in self.parents(row) if blocks and held(self.conditions[p]) & blocks]

        try:
            reached = (row for _, row in self._search(NOBODY, givers))
            rows = range(len(self.conditions)) if ends is None else reached
            holding = {row: held(self.conditions[row]) for row in rows}
        except InputError as error:
            raise RunFolderError(f"damaged {self.path}: {error}") from None
        joined, both = (self.births.records[name].tolist() for name in ("joined", "both"))
        found: dict[Hashable, list[Discovery]] = {}
        for row in sorted(row for row, blocks in holding.items() if blocks):
            inherited = (holding.get(parent, ()) for parent in self._parents[row])
            for block in set(holding[row]).difference(*inherited):
                # A spelling that joined another never stood in the population.
                if joined[row] and block not in found:
                    continue
                crossed = both[row] and block in held(self._texts[self._places[row] + 1])
                made_by = MAKERS[CROSSOVER] if crossed else self.made_by(row)
                # If a parent's record was thinned out, the block may have been inherited.
                if self._known[row] or block not in found:
                    found.setdefault(block, []).append(Discovery(row, made_by))
        return found
