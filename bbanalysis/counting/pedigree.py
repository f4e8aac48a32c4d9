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
snapshots. If there are more than 2,000 of those, and twice as many as the snapshots hold, the
report follows only the births that a snapshot holds, and the lines that passed the block down to
them. It then says "at least", and the command may find an earlier birth that died out.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Set
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from xcsgp.errors import InputError, RunFolderError
from xcsgp.rundir import Run, RunInfo
from xcsgp.rundir.lineage import CROSSOVER, MAKERS, NOBODY, Births, split_texts
from xcsgp.rundir.schema import LINEAGE_FILE

Edge = tuple[int, int]
T = TypeVar("T")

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
        self.run, self.births, records = run, births, births.records
        self.path = run.path / LINEAGE_FILE
        self.makers, self._is_partial = makers_of(run.info), run.info.settings.get("ancestors_only")
        try:
            self._texts = split_texts(births.text)
        except UnicodeDecodeError as error:
            raise RunFolderError(f"damaged {self.path}: {error}") from None
        self._places = births.places()[:-1].tolist()
        self.conditions = [self._texts[place] for place in self._places]
        ids = np.stack([records["parent"], records["mate"]], axis=1)
        rows = births.rows(ids)
        self._parents, self._known = rows, ((rows != NOBODY) | (ids == NOBODY)).all(axis=1)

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
        return [each for each in dict.fromkeys(self._parents[row].tolist()) if each != NOBODY]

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

    def holdings(
        self, held: Callable[[str], T], rows: Iterable[int] | None = None
    ) -> Iterator[tuple[int, T]]:
        """Yield some births, or all of them, each with what `held` says of its condition."""
        try:
            for row in range(len(self.conditions)) if rows is None else rows:
                yield row, held(self.conditions[row])
        except InputError as error:
            raise RunFolderError(f"damaged {self.path}: {error}") from None

    def lines_to(self, ends: Iterable[int], held: Callable[[str], Set[Hashable]]) -> list[int]:
        """List some births, and those that passed a block down to them."""

        def givers(row: int) -> Iterable[int]:
            if row == NOBODY:  # the search starts here, and goes on from every end
                return ends
            ((_, blocks),) = self.holdings(held, [row])
            parents = self.holdings(held, self.parents(row) if blocks else ())
            return [parent for parent, own in parents if own & blocks]

        return sorted(row for _, row in self._search(NOBODY, givers))

    def discoveries(self, holders: ArrayLike, holds: Callable[[str], bool]) -> list[Discovery]:
        """Find where a block arose, given the rows that hold it, in order.

        `holds` is asked only about conditions as they were between crossover and mutation.
        """
        records, rows, found = self.births.records, np.asarray(holders, int), list[Discovery]()
        rows = rows[~np.isin(self._parents[rows], rows).any(axis=1)]
        flags = records["joined"][rows], records["both"][rows], self._known[rows]
        for row, joined, both, known in zip(*(a.tolist() for a in (rows, *flags)), strict=True):
            # A spelling that joined another never stood in the population, and so is not the first.
            # If a parent's record was thinned out, the block may have been inherited.
            if known if found else not joined:
                crossed = both and holds(self._texts[self._places[row] + 1])
                found.append(Discovery(row, MAKERS[CROSSOVER] if crossed else self.made_by(row)))
        return found
