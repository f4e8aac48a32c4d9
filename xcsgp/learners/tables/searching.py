"""Set up the search for a table's rules, with prices that suit how its rows hang together."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from xcsgp.data.correlation import Correlation, less_group_means
from xcsgp.data.table import Table
from xcsgp.learners.tables.evidence import effective
from xcsgp.learners.tables.options import FitOptions
from xcsgp.search.classes.choosing import find_lists
from xcsgp.search.classes.counts import counts
from xcsgp.search.classes.front import Answer
from xcsgp.search.classes.judge import ClassJudge
from xcsgp.search.classes.search import ClassSearch
from xcsgp.search.classes.subsets import SubsetSource
from xcsgp.search.drafts import Draft
from xcsgp.search.history import Found, Held, History
from xcsgp.search.judge import MOST_RULES, Judge
from xcsgp.search.material import Material
from xcsgp.search.numbers.choosing import NumberSearch, high_or_low
from xcsgp.search.numbers.regimes import Regimes
from xcsgp.search.objectives.base import Objective
from xcsgp.search.objectives.likelihood import Likelihood
from xcsgp.search.quantities import Quantity
from xcsgp.search.terms.stock import Stock
from xcsgp.settings import Settings

Floats = NDArray[np.float64]

MOST_SEARCHES = 3
WORTH_ANOTHER = 0.7  # the share that prices must fall to, for the search to be made again

_thread_pools = cache(ThreadpoolController)  # finding them scans every loaded library


class Searched(NamedTuple, Generic[Held]):
    found: Found[Held]
    history: History[Held]
    stock: Stock
    quantities: list[Quantity]
    """Those that the chosen answer reads."""
    unexplained: Floats
    """`[row, signal]`: what it leaves of the labels."""


def search_classes(
    table: Table, costs: Floats, columns: int, settings: Settings, options: FitOptions
) -> Searched[Answer]:
    """`columns` is how many the whole table has."""

    def once(correlation: Correlation | None) -> Searched[Answer]:
        likelihood = Likelihood(
            table.labels, effective(table.row_weights), costs, columns, correlation
        )
        more = counts(table, likelihood) if options.arithmetic else []
        material, stock = _material(table, likelihood, settings, options, more)
        open_columns = [each for each in table.columns if each.name not in options.directions]
        source = SubsetSource(table.with_inputs(open_columns), likelihood, material.proposer)
        material.proposer.sources.append(source)
        judge = ClassJudge(rules=_rules(options), nodes=settings.max_nodes, likelihood=likelihood)
        search = ClassSearch(material.proposer, judge, settings.search_effort)
        found = find_lists(search, material.blocks, stock)
        if isinstance(chosen := found.chosen, Draft):
            left = less_group_means(table.signals, chosen.deciding)
        else:
            left = np.eye(len(costs))[table.labels] - chosen.chances
        return Searched(found, search.history, stock, list(chosen.quantities), left)

    return _at_fair_prices(table, once)


def search_numbers(
    table: Table, columns: int, settings: Settings, options: FitOptions
) -> Searched[Regimes]:
    def once(correlation: Correlation | None) -> Searched[Regimes]:
        objective = high_or_low(table.labels, effective(table.row_weights), columns, correlation)
        material, stock = _material(table, objective, settings, options)
        judge = Judge(rules=_rules(options), nodes=settings.max_nodes)
        search = NumberSearch(stock, table.labels, material.proposer, judge, settings.search_effort)
        chosen, _ = found = search.found()
        response = chosen.scale.response
        left = (
            response.tamed(response.errors(chosen.scores)) / response.variance(chosen.scores) ** 0.5
        )
        return Searched(found, search.history, stock, chosen.quantities, left[:, None])

    return _at_fair_prices(table, once)


def likelihood_of(table: Table, costs: Floats, columns: int) -> Likelihood:
    correlation = _correlation(table, table.signals)
    return Likelihood(table.labels, effective(table.row_weights), costs, columns, correlation)


def _at_fair_prices(
    table: Table, once: Callable[[Correlation | None], Searched[Held]]
) -> Searched[Held]:
    """Search at cautious prices first.

    Rules that explain why neighbours share labels leave mistakes that hang together less. Then the
    prices fall to what those mistakes call for, as in the method of Cochrane and Orcutt (1949).
    """
    correlation = _correlation(table, table.signals)
    for _ in range(MOST_SEARCHES):
        # The matrices are small, and threads could change their rounding.
        with _thread_pools().limit(limits=1):
            searched = once(correlation)
        if correlation is None or not searched.quantities:
            break
        before, correlation = correlation, _correlation(table, searched.unexplained)
        assert correlation
        ranks = [each.ranks * table.row_weights for each in searched.quantities]
        was, now = (sum(map(each.inflation, ranks)) for each in (before, correlation))
        if now > WORTH_ANOTHER * was:
            break
    return searched


def _correlation(table: Table, signals: Floats) -> Correlation | None:
    if table.groups is None and table.times is None:
        return None
    return Correlation(signals, table.groups, table.times, one_change=True)


def _material(
    table: Table,
    objective: Objective,
    settings: Settings,
    options: FitOptions,
    more: Iterable[Quantity] = (),
) -> tuple[Material, Stock]:
    rng, directions = np.random.default_rng(settings.seed), options.directions
    material = Material(table, objective, settings, rng, options.arithmetic, (), more, directions)
    return material, Stock(material, directions, options.arithmetic, not table.classes)


def _rules(options: FitOptions) -> int:
    return min(MOST_RULES, (options.max_rules or 10**9) - 1)
