"""Fit a model to a table, and show how the lists that the search kept arose."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.table import Table
from xcsgp.language import input_names
from xcsgp.language.syntax import Truth, calculated_inputs
from xcsgp.learners.lists import Evidence, ListLearner
from xcsgp.learners.tables.counting import RuleCounter
from xcsgp.learners.tables.empty_rows import rule_for_empty_rows, with_points
from xcsgp.learners.tables.evidence import empty_rows, sampled, weighed
from xcsgp.learners.tables.intervals import calculating_columns, number_model
from xcsgp.learners.tables.options import FitOptions
from xcsgp.learners.tables.screening import screened
from xcsgp.learners.tables.searching import Searched, likelihood_of, search_classes, search_numbers
from xcsgp.learners.tables.stand_ins import stand_ins, with_idle_gaps
from xcsgp.rules.formulas import FormulaCells
from xcsgp.rules.models import ClassList, Model
from xcsgp.rules.rule_list import RuleList
from xcsgp.rules.scores import printed_size
from xcsgp.search.classes.chances import borderline_rows
from xcsgp.search.classes.front import Answer
from xcsgp.search.drafts import Draft
from xcsgp.search.history import History
from xcsgp.search.material import read_blocks
from xcsgp.search.numbers.regimes import Regimes
from xcsgp.search.objectives.likelihood import Likelihood
from xcsgp.settings import Settings
from xcsgp.settings.model import REWARD

MOST_ROWS = 16_384  # that the search sees
T = TypeVar("T")


class TableLearner(ListLearner):
    """The search is made in one go. A step then shows it after one more share of its work."""

    history: History[Answer] | History[Regimes]
    may_hold_sums = True

    def __init__(self, table: Table, settings: Settings, options: FitOptions) -> None:
        super().__init__()
        self.whole, self.settings, self.options = table, settings, options
        self.weighed = weighed(table)
        filled = np.flatnonzero(~empty_rows(self.weighed) | (not table.classes))
        rows = filled[sampled(self.weighed.strata[filled], MOST_ROWS, settings.seed)]
        self._named = {name for block in read_blocks(settings) for name in input_names(block)}
        self.table = screened(self.weighed.take(rows), self._named)
        """The rows and columns that the search sees."""
        self._kept = list[RuleList]()
        self._front: dict[Answer | Regimes, RuleList] = {}
        """The chosen list comes first."""

    @cached_property
    def model(self) -> Model:
        model = self._of_classes() if self.whole.classes else self._of_numbers()
        return model.without_other_values()

    @property
    def kept(self) -> list[RuleList]:
        return self._kept

    @cached_property
    def evidence(self) -> Evidence:
        assert self.model
        table = self.whole
        if table.classes:
            return Evidence.of(table.exact, REWARD * np.eye(len(table.classes))[table.labels])
        held = [each for _, entry in self.history.entries for each in entry]
        lists = [*self._front.values(), *map(self._spelt, held)]
        cells = FormulaCells(table.cells, calculating_columns(lists, table, self.table), len(table))
        return Evidence(cells.holds, table.labels[:, None], cells.values)

    def learn_until(self, step: int) -> None:
        assert self.model
        shown: Sequence[Answer | Regimes] = ()
        while self.family.step < step:
            self.family.step += 1
            held: Sequence[Answer | Regimes] = self.history.at(
                self.family.step / self.settings.problems
            )
            is_last = self.family.step == self.settings.problems
            if is_last or held is not shown:
                lists = dict(self._front) if is_last else {}
                lists |= {each: self._spelt(each) for each in held if each not in lists}
                drafts = (
                    (each if isinstance(each, Draft) else None, lists[each]) for each in lists
                )
                self._kept, shown = self.family.take(drafts), held

    def _spelt(self, held: Answer | Regimes) -> RuleList:
        if isinstance(held, Draft):
            return self._speller.rule_list(held)
        return held.rule_list

    def _of_numbers(self) -> Model:
        table, settings = self.whole, self.settings
        (chosen, front), self.history, *_ = search_numbers(
            self.table, len(table.columns), settings, self.options
        )
        front[1:] = _rising({each: printed_size(each.rule_list) for each in front[1:]}, chosen)
        self._front = {each: each.rule_list for each in (chosen, *front)}
        lists = [each.rule_list for each in front]
        return number_model(lists, front.index(chosen), table, self.table, settings.seed)

    def _searched_for_classes(self, costs: NDArray[np.float64]) -> Searched[Answer]:
        """Gaps are filled only for a scorecard that calculates with them. A list can test them."""
        whole = self.whole

        def searched(numbers: dict[str, float]) -> tuple[Searched[Answer], set[str]]:
            facts = costs, len(whole.columns), self.settings, self.options
            chosen = (result := search_classes(self.table.filled(numbers), *facts)).found.chosen
            sums = [] if isinstance(chosen, Draft) else chosen.odds.sums
            return result, {name for each in sums for name in calculated_inputs(each)}

        gappy, idle = set(whole.gappy), set[str]()
        if gappy and self.options.arithmetic:
            everything = likelihood_of(self.weighed, costs, len(whole.columns))
            idle = with_idle_gaps(self.weighed, everything) - self._named
            idle &= {each.name for each in self.table.columns}
        result, calculated = searched(stand_ins(whole, idle))
        if idle and not idle & calculated:
            (result, calculated), idle = searched({}), set()
        numbers = stand_ins(whole, idle | (calculated - gappy - self._named))
        self.whole, self.weighed = whole.filled(numbers), self.weighed.filled(numbers)
        return result

    def _of_classes(self) -> Model:
        costs, columns = self.options.costs(self.whole), len(self.whole.columns)
        (chosen, front), self.history, stock, *_ = self._searched_for_classes(costs)
        counter, likelihood = RuleCounter(self.whole, self.weighed, costs), stock.objective
        assert isinstance(likelihood, Likelihood)
        # The chosen list comes first, since a rule keeps its first spelling in the population.
        self._speller, everything = stock.speller, likelihood_of(self.weighed, costs, columns)
        rules = self._spelt(chosen)
        first = rule_for_empty_rows(self.weighed, everything, rules)

        def saved(answer: Answer) -> ClassList:
            if not isinstance(answer, Draft):
                odds = (
                    answer.odds if first is None else with_points(answer.odds, first, self.weighed)
                )
                return counter.as_given(odds.rule_list(answer.order), odds)
            conditions = stock.speller.conditions(answer)
            borrowed = borderline_rows(answer, likelihood)
            if first is not None and len(conditions) < (self.options.max_rules or math.inf):
                conditions, borrowed = [first, *conditions], np.pad(borrowed, ((1, 0), (0, 0)))
            inflation = max(map(likelihood.inflation, answer.quantities), default=1.0)
            return counter.saved(conditions, borrowed, inflation)

        lists = {each: saved(each) for each in dict.fromkeys([chosen, *front])}
        self._front = {each: own.rule_list for each, own in lists.items()}
        front = _rising({each: lists[each].size for each in front}, chosen)
        alone = [counter.saved([Truth.TRUE], np.zeros((1, len(costs))), 1.0)]
        sized = alone * bool(lists[front[0]].size) + [lists[each] for each in front]
        return counter.model(lists[chosen], sized, self.settings.seed)


def fit_model(table: Table, settings: Settings, options: FitOptions) -> Model:
    """Fit in memory, and record nothing."""
    return TableLearner(table, settings, options).model


def _rising(sizes: dict[T, int], chosen: T) -> list[T]:
    """Keep the front in order of size, which spelling a list may have changed."""
    front: list[T] = []
    for each in sizes:
        kept = [other for other in front if sizes[other] < sizes[each]]
        if chosen in kept or chosen not in front:
            front = [*kept, each]
    return front
