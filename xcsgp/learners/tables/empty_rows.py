"""Rows with no inputs at all take no part in the search. They may get a first rule of their own."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.table import Table
from xcsgp.language import Condition, matches, to_text
from xcsgp.language.sums import added, addends
from xcsgp.language.syntax import Comparison, Indicator, all_of, is_missing
from xcsgp.learners.tables.evidence import empty_rows
from xcsgp.rules import RuleList
from xcsgp.rules.odds import Odds
from xcsgp.search import prices
from xcsgp.search.columns import sentinel_tests
from xcsgp.search.judge import MOST_CUTS
from xcsgp.search.objectives.likelihood import Likelihood
from xcsgp.search.quantities import Quantity
from xcsgp.search.terms.rounding import round_within


def rule_for_empty_rows(table: Table, likelihood: Likelihood, rules: RuleList) -> Condition | None:
    """Return a condition that picks out those rows, if the `rules` give them the wrong chances."""
    if not (empty := empty_rows(table)).any() or not (tests := _isolating(table, empty)):
        return None
    condition = all_of(tests)

    def bits(deciding: NDArray[np.intp]) -> float:
        _, costs = likelihood.tally(likelihood.cells(deciding.astype(np.int32)), len(rules) + 1)
        return float(costs.sum())

    deciding = 1 + rules.deciding(table.exact, len(table))
    saved = bits(deciding) - bits(deciding * ~matches(condition, table.exact, len(table)))
    inflation = likelihood.inflation(Quantity(condition, empty.astype(float), is_test=True))
    price = likelihood.naming[1] + prices.RULE + prices.COMPARISON * len(tests)
    return condition if saved > inflation * price else None


def with_points(odds: Odds, condition: Condition, table: Table) -> Odds:
    """Give a scorecard the points with which the rows of a condition get their own chances."""
    rows = matches(condition, table.exact, len(table))
    totals = np.bincount(table.labels[rows], table.row_weights[rows], len(table.classes)) + 0.5
    present = odds.points(table.exact, len(table))[rows].mean(axis=0)
    if np.isnan(present).any():  # rows without points have their own chances already
        return odds
    needed = odds.doubling * np.log2(totals) + odds.shifts - present
    needed -= needed.min() if odds.lone is None else needed[1 - odds.lone]
    more = [
        (round_within(each, odds.doubling / 4), (Indicator(condition),)) for each in needed.tolist()
    ]
    scores = [to_text(added([*addends(s), m])) for s, m in zip(odds.sums, more, strict=True)]
    return odds.model_copy(update={"scores": scores})


def _isolating(table: Table, empty: NDArray[np.bool_]) -> list[Comparison]:
    """Pick a few tests that hold for all the empty rows, and together for few others."""
    columns = table.exact
    tests = (test for c in table.columns for test in (is_missing(c.name), *sentinel_tests(c)))
    holding = {
        test: rows for test in tests if (rows := matches(test, columns, len(table)))[empty].all()
    }
    chosen: list[Comparison] = []
    others = ~empty
    while holding and others.any() and len(chosen) < MOST_CUTS:
        chosen.append(min(holding, key=lambda test: np.count_nonzero(holding[test] & others)))
        others &= holding.pop(chosen[-1])
    return chosen
