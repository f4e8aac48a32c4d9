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
    enough, steps = (1 - ENOUGH) * bits(0 * count), []
    while len(tests) >= FEWEST_TESTS:
        steps.append((bits(count), list(tests), count))
        count = count - tests.pop(min(tests, key=lambda test: bits(count - tests[test])))
    _, counted, count = min(steps, key=lambda step: step[0])
    total = added((1, (Indicator(test),)) for test in counted)
    price = prices.SUM + prices.EQUALITY + math.log2(MOST_VALUES * len(counted))
    return [
        as_quantity(Comparison("=", total, Number(k)), count == k, count < 0, price)
        for k in range(1, len(counted))
        if bits(count == k) < min(enough, bits(count >= k) - price, bits(count <= k) - price)
    ]
