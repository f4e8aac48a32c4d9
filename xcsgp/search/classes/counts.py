"""Find how many of some columns have one value, where that says much and no column does alone."""

import math
from collections import defaultdict

import numpy as np

from xcsgp.data.table import Table
from xcsgp.language.sums import added
from xcsgp.language.syntax import Category, Comparison, Indicator, Input, Number
from xcsgp.search import prices
from xcsgp.search.columns import as_quantity, codes_of
from xcsgp.search.objectives.likelihood import Likelihood
from xcsgp.search.quantities import Flags, Quantity

FEWEST_TESTS, MOST_TESTS = 3, 24
MOST_VALUES = 8  # the most widely shared, that are tried
ENOUGH = 0.5  # of the labels' bits, that a count must save


def counts(table: Table, likelihood: Likelihood) -> list[Quantity]:
    """Return tests such as `[a = 1] + [b = 1] + [c = 1] = 2`. A scorecard covers `>`."""
    sharing = defaultdict[Number | Category, dict[Comparison, Flags]](dict)
    for column in table.columns:
        for value in column.categories or codes_of(column, table):
            cell = Category(value) if isinstance(value, str) else Number(value)
            test = Comparison("=", Input(column.name), cell)
            sharing[cell][test] = table.cells[column.name] == value
    shared = [each for each in sharing.values() if FEWEST_TESTS <= len(each) <= MOST_TESTS]
    shared.sort(key=len, reverse=True)
    return [each for tests in shared[:MOST_VALUES] for each in _best_count(tests, likelihood)]


def _best_count(tests: dict[Comparison, Flags], likelihood: Likelihood) -> list[Quantity]:
    """Drop the tests one by one, and keep the count whose values part the classes best."""

    def bits(count: np.ndarray) -> float:
        cells = likelihood.cells(count.astype(np.int32))
        return float(likelihood.tally(cells, MOST_TESTS + 1)[1].sum())

    count, tests = np.sum(list(tests.values()), axis=0), dict(tests)
    least, best = (1 - ENOUGH) * bits(0 * count), None
    while len(tests) >= FEWEST_TESTS:
        if (cost := bits(count)) < least:
            least, best = cost, (list(tests), count)
        count = count - tests.pop(min(tests, key=lambda test: bits(count - tests[test])))
    if best is None or _is_monotone(best[1], likelihood):
        return []
    total = added((1, (Indicator(test),)) for test in best[0])
    price = prices.SUM + prices.EQUALITY + math.log2(MOST_VALUES * len(best[0]))
    return [
        as_quantity(Comparison("=", total, Number(k)), best[1] == k, best[1] < 0, price)
        for k in range(1, len(best[0]))
    ]


def _is_monotone(count: np.ndarray, likelihood: Likelihood) -> bool:
    """Tell whether each class is the answer in one stretch of the counts."""
    totals, _ = likelihood.tally(likelihood.cells(count.astype(np.int32)), MOST_TESTS + 1)
    answers = likelihood.heads(totals)[totals.any(axis=1)]
    return np.count_nonzero(np.diff(answers)) < len(set(answers.tolist()))
