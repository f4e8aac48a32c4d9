"""Which classifiers hold which comparisons. An analysis saves that, so `plot` can find a part."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bbanalysis.canonical import TooLarge
from bbanalysis.canonical.printed import PrintedArithmetic, Value
from bbanalysis.canonical.skeleton import split_text
from bbanalysis.counting.blocks import Splitter, key_text
from bbanalysis.counting.groups import Groups
from bbanalysis.counting.of_a_folder import is_by_points
from bbanalysis.tasks.choice import task_of
from xcsgp.rundir import Run
from xcsgp.rundir.archives import load_arrays, save_arrays
from xcsgp.rundir.lineage import join_texts, split_texts

# The notes of a larger run would take too much memory, and `plot` reads its snapshots instead.
MOST_ROWS, MOST_COMPARISONS = 1_000_000, 100_000

Terms = Mapping[tuple[int, ...], int]
"""A polynomial: the coefficient of each product, by the exponents of the inputs."""


class Comparisons(NamedTuple):
    """Conditions, comparisons and polynomials are each known by a number."""

    meanings: NDArray[np.uint8]
    """The joined texts of the keys of the points that each comparison matches."""
    rows: NDArray[np.int64]
    """The snapshot, group, numerosity and condition of each classifier."""
    members: NDArray[np.int64]
    """Pairs of a condition and one of its comparisons."""
    calculations: NDArray[np.int64]
    """A comparison, and the polynomial and the constant of something that it calculates."""
    terms: NDArray[np.int64]
    """A polynomial, and the coefficient and the exponents of one of its terms."""

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**load_arrays(path))

    def meaning(self, key: Hashable) -> NDArray[np.intp]:
        """List the comparisons that match the points of a key."""
        return np.flatnonzero(np.array(split_texts(self.meanings), object) == key_text(key))

    def calculating(self, is_wanted: Callable[[Terms], bool], constants: bool) -> NDArray[np.int64]:
        """List the comparisons that calculate a wanted polynomial, with its constant or without."""
        polynomials: dict[int, dict[tuple[int, ...], int]] = {}
        numbers, coefficients, *exponents = self.terms.T.tolist()
        products = zip(*exponents, strict=True)
        for number, c, powers in zip(numbers, coefficients, products, strict=True):
            polynomials.setdefault(number, {})[powers] = c
        owners, numbers, added = self.calculations.T
        if not constants:
            return owners[np.isin(numbers, [k for k, p in polynomials.items() if is_wanted(p)])]
        values, one = (
            list(zip(numbers.tolist(), added.tolist(), strict=True)),
            (0,) * len(exponents),
        )
        wanted = {(k, c) for k, c in set(values) if c and is_wanted(polynomials[k] | {one: c})}
        return owners[np.fromiter(map(wanted.__contains__, values), bool)]

    def frequencies(self, comparisons: NDArray, shape: tuple[int, int]) -> NDArray[np.int64]:
        """Count the classifiers that hold any of some comparisons, by snapshot and group."""
        conditions = self.members[np.isin(self.members[:, 1], comparisons), 0]
        snapshots, groups, copies, _ = self.rows[np.isin(self.rows[:, 3], conditions)].T
        np.add.at(counts := np.zeros(shape, np.int64), (snapshots, groups), copies)
        return counts


class _Declined(Exception):
    """A condition is not one that the short cuts for printed text can read."""


class ComparisonNotes:
    """Takes note of a run's snapshots while the splitter's memos still hold their comparisons."""

    def __init__(self, run: Run, splitter: Splitter) -> None:
        self._splitter, self._groups = splitter, Groups(task_of(run), "payoff")
        self._is_whole = is_by_points(run, splitter) and run.info.representation == "tree"
        self._rows: list[NDArray] = []
        self._room = MOST_ROWS
        self._conditions: dict[str, int] = {}
        self._comparisons: dict[tuple[str, bool], int] = {}
        self._members: list[list[int]] = []
        self._meanings: list[str] = []
        self._calculations: list[set[Value]] = []

    @cached_property
    def _printed(self) -> PrintedArithmetic:
        """Its numbers must outlast the splitter's memos."""
        return self._splitter.canonicalizer.printed

    def add(self, snapshot: Mapping[str, NDArray]) -> None:
        self._room -= len(snapshot["numerosity"])
        self._is_whole &= self._room >= 0 and len(self._comparisons) <= MOST_COMPARISONS
        if not self._is_whole:
            return
        known, texts = self._conditions, snapshot["condition"].tolist()
        try:
            conditions = [known[text] if text in known else self._condition(text) for text in texts]
        except (_Declined, TooLarge):
            self._is_whole = False
            return
        columns = len(self._rows), self._groups.of_rows(snapshot), snapshot["numerosity"]
        self._rows.append(np.column_stack(np.broadcast_arrays(*columns, np.array(conditions, int))))

    def save(self, path: Path) -> None:
        """Save nothing unless all was read, and every number fits."""
        numbers = {k for values in self._calculations for k, _ in values if k}
        if not self._is_whole or not numbers:
            return
        # The memo's numbers depend on the runs that came before, and a file must not.
        polynomials = sorted((sorted(self._printed.polynomial((k, 0)).items()), k) for k in numbers)
        places = {k: place for place, (_, k) in enumerate(polynomials)}
        terms = [(places[k], int(c), *powers) for own, k in polynomials for powers, c in own]
        calculations = [
            (comparison, places[k], c)
            for comparison, values in enumerate(self._calculations)
            for k, c in values
            if k
        ]
        members = [(condition, k) for condition, own in enumerate(self._members) for k in own]
        with suppress(OverflowError):
            tables = _table(members), _table(calculations), _table(terms)
            saved = Comparisons(join_texts(self._meanings), np.concatenate(self._rows), *tables)
            save_arrays(path, saved._asdict())

    def _condition(self, text: str) -> int:
        if not (split := split_text(text)):
            raise _Declined
        known, tests = self._comparisons, zip(split[1], split[0].negated, strict=True)
        self._members.append([known[t] if t in known else self._comparison(*t) for t in tests])
        return self._conditions.setdefault(text, len(self._conditions))

    def _comparison(self, text: str, is_negated: bool) -> int:
        values = set() if text in ("TRUE", "FALSE") else self._printed.calculations(text)
        if values is None or not (atom := self._splitter.canonicalizer.atom(text)):
            raise _Declined
        self._calculations.append(values)
        self._meanings.append(key_text(self._splitter.key_of_terms(atom[is_negated])))
        return self._comparisons.setdefault((text, is_negated), len(self._comparisons))


def _table(rows: Sequence[tuple[int, ...]]) -> NDArray[np.int64]:
    """Sort some rows, and lay them out by column, in which they pack better."""
    table = np.fromiter(chain.from_iterable(rows), np.int64).reshape(len(rows), -1)
    return np.asfortranarray(table[np.lexsort(table.T[::-1])])
