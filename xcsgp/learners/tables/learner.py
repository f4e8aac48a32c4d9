"""Fit a model to a table, and show how the lists that the search kept arose."""

import math
from bisect import bisect_right
from functools import cached_property
from operator import itemgetter

import numpy as np

from xcsgp.data.table import Table
from xcsgp.language import Condition, input_names
from xcsgp.learners.lists import Evidence, ListLearner
from xcsgp.learners.tables.counting import RuleCounter
from xcsgp.learners.tables.empty_rows import rule_for_empty_rows
from xcsgp.learners.tables.evidence import empty_rows, sampled, weighed
from xcsgp.learners.tables.options import FitOptions
from xcsgp.learners.tables.screening import screened
from xcsgp.learners.tables.searching import likelihood_of, search
from xcsgp.rules.models import ClassList, ClassModel
from xcsgp.rules.rule_list import RuleList
from xcsgp.search.classes.chances import borderline_rows
from xcsgp.search.drafts import Draft
from xcsgp.search.material import read_blocks
from xcsgp.search.spelling import Speller
from xcsgp.settings import Settings
from xcsgp.settings.model import REWARD

MOST_ROWS = 16_384  # that the search sees


class TableLearner(ListLearner):
    """The search is made in one go. A step then shows it after one more share of its work."""

    def __init__(self, table: Table, settings: Settings, options: FitOptions) -> None:
        super().__init__()
        self.whole, self.settings, self.options = table, settings, options
        self.weighed, self.costs = weighed(table), options.costs(table)
        filled = np.flatnonzero(~empty_rows(self.weighed))
        rows = filled[sampled(self.weighed.labels[filled], MOST_ROWS, settings.seed)]
        named = {name for block in read_blocks(settings) for name in input_names(block)}
        self.table = screened(self.weighed.take(rows), named)
        """The rows and columns that the search sees."""
        self.speller, self._kept = Speller(self.table), list[RuleList]()

    @cached_property
    def model(self) -> ClassModel:
        table, costs, columns = self.whole, self.costs, len(self.whole.columns)
        self.search, found = search(self.table, costs, columns, self.settings, self.options)
        counter, likelihood = RuleCounter(table, self.weighed, costs), self.search.likelihood
        # The chosen list comes first, since a rule keeps its first spelling in the population.
        spelt = {d: self.speller.conditions(d) for d in dict.fromkeys([found.chosen, *found.front])}
        everything = likelihood_of(self.weighed, costs, columns)
        first = rule_for_empty_rows(self.weighed, everything, spelt[found.chosen])

        def saved(draft: Draft, first: Condition | None) -> ClassList:
            conditions, borrowed = spelt[draft], borderline_rows(draft, likelihood)
            if first is not None and len(conditions) < (self.options.max_rules or math.inf):
                conditions, borrowed = [first, *conditions], np.pad(borrowed, ((1, 0), (0, 0)))
            inflation = max(map(likelihood.inflation, draft.quantities), default=1.0)
            return counter.saved(conditions, borrowed, inflation)

        self.front = {each: saved(each, first) for each in spelt}
        lists = [saved(found.front[0], None), *map(self.front.__getitem__, found.front)]
        return ClassModel(
            seed=self.settings.seed,
            label=table.label_name,
            classes=table.classes,
            class_weights=None if (costs == 1).all() else costs.tolist(),
            columns=table.columns,
            rules=self.front[found.chosen].rules,
            front=_rising(lists, self.front[found.chosen]),
            source=table.source,
        ).without_other_values()

    @property
    def kept(self) -> list[RuleList]:
        return self._kept

    @cached_property
    def evidence(self) -> Evidence:
        columns = self.whole.exact
        return Evidence.of(columns, REWARD * np.eye(len(self.whole.classes))[self.whole.labels])

    def learn_until(self, step: int) -> None:
        assert self.model
        history, shown = self.search.history, -1
        while self.family.step < step:
            self.family.step += 1
            work = self.search.clock.work * self.family.step / self.settings.problems
            if self.family.step == self.settings.problems:
                lists = [(draft, each.rule_list) for draft, each in self.front.items()]
                drafts = self.search.kept
            elif (latest := bisect_right(history, work, key=itemgetter(0)) - 1) != shown:
                lists, drafts, shown = [], history[latest][1], latest
            else:
                continue
            lists += [(each, self.speller.rule_list(each)) for each in drafts]
            self._kept = self.family.take(lists)


def fit_model(table: Table, settings: Settings, options: FitOptions) -> ClassModel:
    """Fit in memory, and record nothing."""
    return TableLearner(table, settings, options).model


def _rising(lists: list[ClassList], chosen: ClassList) -> list[ClassList]:
    """Keep the front in order of size, which spelling a list may have changed."""

    def is_smaller(one: ClassList, other: ClassList) -> bool:
        return one.size < other.size

    front: list[ClassList] = []
    for each in lists:
        kept = [other for other in front if is_smaller(other, each)]
        if chosen in kept or chosen not in front:
            front = [*kept, each]
    return front
