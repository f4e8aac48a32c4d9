"""Tests such as `colour IN ("red", "blue")`, chosen for what some rows need."""

import math
from collections import defaultdict
from functools import lru_cache
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xcsgp.data.table import Table, missing_in
from xcsgp.language.syntax import Comparison, is_among, words_of
from xcsgp.search import prices
from xcsgp.search.quantities import Floats, Quantity

FEWEST_CATEGORIES = 4  # with fewer, every subset or its opposite is a single category
PRIOR_ROWS = 1.0  # that draw a rare category toward the middle


class Subsets:
    """The subsets of one column's categories."""

    def __init__(self, name: str, words: list[str], cells: NDArray[np.generic]) -> None:
        self.name, self.words, self.missing = name, words, missing_in(cells)
        self.codes = pd.Index(words, dtype=object).get_indexer(cells) % (len(words) + 1)
        """Each row's category. One past the last stands for those that no rule can name."""
        self.bits = np.array([_bits(len(words), size) for size in range(len(words) + 1)])
        self._test = lru_cache(maxsize=256)(self._new_test)

    def best(self, rows: NDArray[np.intp], residuals: Floats, spreads: Floats) -> Quantity | None:
        """Return the subset that best parts some rows, if it has two categories or more.

        `residuals[row, class]` are the labels less their present chances, and `spreads` their
        variances. As in CART, the best subset is one end of the categories in order of their means.
        """
        codes, count = self.codes[rows], len(self.words) + 1
        sums, sizes = (
            np.array([np.bincount(codes, each, count) for each in values.T])
            for values in (residuals, spreads)
        )
        sums -= sizes * (sums.sum(axis=1) / sizes.sum(axis=1))[:, None]
        label = int((sums**2 / (sizes + PRIOR_ROWS)).sum(axis=1).argmax())
        pulls, weights = sums[label], sizes[label]
        present = np.flatnonzero(weights[:-1])
        if len(present) < FEWEST_CATEGORIES:
            return None
        order = present[np.argsort(pulls[present] / (weights[present] + PRIOR_ROWS), kind="stable")]
        ends = np.stack([order, order[::-1]])[:, : len(order) // 2]
        inside = weights[ends].cumsum(axis=1)
        chi_square = pulls[ends].cumsum(axis=1) ** 2 / (inside * (1 - inside / weights.sum()))
        saved = chi_square / (2 * math.log(2)) - self.bits[1 : ends.shape[1] + 1]
        end, last = np.unravel_index(saved.argmax(), saved.shape)
        is_worth = last > 0 and saved[end, last] > 0
        return self._test(tuple(sorted(ends[end, : last + 1].tolist()))) if is_worth else None

    def near(self, test: Quantity, gains: Floats) -> list[Quantity]:
        """Return a test with one more category, and one fewer, by what each row gains within it."""
        assert isinstance(test.subject, Comparison)
        is_inside = np.isin(self.words, words_of(test.subject.right))
        sums = np.bincount(self.codes, gains, len(self.words) + 1)[:-1]
        changes = (
            np.where(is_inside, -np.inf, sums).argmax(),
            np.where(is_inside, sums, np.inf).argmin(),
        )
        choices = (np.flatnonzero(is_inside ^ (np.arange(len(sums)) == k)) for k in changes)
        tests = (self._test(tuple(each.tolist())) for each in choices if 0 < len(each) < len(sums))
        return [each for each in tests if each.cuts]

    def apart(self, tests: list[Quantity]) -> list[Quantity]:
        """Return tests that say the same as some others, and that name each category once."""
        listed = [words_of(cast(Comparison, each.subject).right) for each in tests]
        groups = defaultdict[tuple[bool, ...], list[int]](list)
        for code, word in enumerate(self.words):
            groups[tuple(word in each for each in listed)].append(code)
        if max(map(sum, groups)) < 2:
            return tests
        return [self._test(tuple(codes)) for member, codes in groups.items() if any(member)]

    def _new_test(self, chosen: tuple[int, ...]) -> Quantity:
        test = is_among(self.name, (self.words[code] for code in chosen))
        values = np.where(self.missing, np.nan, np.isin(self.codes, chosen))
        return Quantity(test, values, float(self.bits[len(chosen)]), is_test=True)


def subsets_of(table: Table) -> list[Subsets]:
    return [
        Subsets(column.name, column.categories, table.cells[column.name])
        for column in table.columns
        if len(column.categories) >= FEWEST_CATEGORIES and not column.ordered
    ]


def _bits(count: int, size: int) -> float:
    return math.log2(math.comb(count, size)) + prices.MEMBER * size
