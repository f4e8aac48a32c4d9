"""Fit a list of rules to what each action loses in some observations."""

import math

import numpy as np

from xcsgp.data.column import Column
from xcsgp.data.table import Table
from xcsgp.language.schema import Observations, Schema
from xcsgp.language.syntax import Comparison, Condition, Input, Number, all_of, operands_of
from xcsgp.rules.policy import Policy
from xcsgp.rules.rule_list import RuleList
from xcsgp.search.columns import as_quantity
from xcsgp.search.drafts import Draft
from xcsgp.search.judge import Judge
from xcsgp.search.material import Material
from xcsgp.search.objectives.lost_return import LostReturn
from xcsgp.search.ordering import peeled
from xcsgp.search.quantities import Floats, Quantity
from xcsgp.search.search import ListSearch
from xcsgp.search.spelling import Speller
from xcsgp.settings import Settings

MOST_RULES, MOST_CUTS = 1000, 16
MOST_STATES = 64  # values of a whole number, up to which each may be tested for
WORK = 3e6  # for restarts, at an effort of 1, times the root of the observations
RESTARTS, COPYING_EFFORT = 3, 2  # times the usual number; times the usual effort


class _StateSpeller(Speller):
    """A whole number may name a state, so `k > 6 AND k <= 7` is written `k = 7`."""

    def _rule(self, draft: Draft, place: int, earlier: list[Condition]) -> Condition:
        parts = list(operands_of(super()._rule(draft, place, earlier), "AND"))
        for part in list(parts):
            match part:
                case Comparison(">", Input(name), Number(low)) if name in self.integers:
                    upper = Comparison("<=", part.left, Number(low + 1))
                    if upper in parts:
                        parts[parts.index(upper)] = upper._replace(operator="=")
                        parts.remove(part)
        return all_of(parts)


def fit_policy(
    schema: Schema,
    observations: Observations,
    losses: Floats,
    settings: Settings,
    rng: np.random.Generator,
    start: Policy | None = None,
    most_rules: int = MOST_RULES,
    effort: float = 1.0,
    afresh: bool = False,
) -> list[tuple[Draft, RuleList]]:
    """Return the lists that the search keeps, the best first, each also as it is spelt.

    `losses[observation, action]` are in units of what one more comparison is worth.
    `most_rules` counts the final TRUE, and `effort` multiplies that of the settings.
    `afresh` spends the effort on a list that owes nothing to `start`, and keeps the better one.
    """
    table, earlier = as_table(schema, observations), start.rules[:-1] if start else ()
    objective, conditions = LostReturn(losses, schema), [rule.condition for rule in earlier]
    material = Material(table, objective, settings, rng, earlier=conditions, more=_states(table))
    judge = Judge(rules=most_rules - 1, cuts=MOST_CUTS, nodes=settings.max_nodes)
    effort *= settings.search_effort
    search = ListSearch(material.proposer, judge, RESTARTS * effort)
    rules = tuple(filter(None, map(material.as_before, earlier)))[: judge.rules]
    best = search.seeded(Draft(objective, rules), material.blocks)
    if material.proposer.quantities:
        # Whatever the effort, the list is made complete.
        search.clock.allow(math.inf)
        best = search.improved(best, judge)
        search.clock.allow(WORK * effort * math.sqrt(len(observations)))
        best = judge.best(search.restarted(search.nothing if afresh else best, judge), best)
    best, speller = judge.best(peeled(best), best), _StateSpeller(table)
    drafts = [best, *(each for each in search.kept if judge.bits(each) > judge.bits(best))]
    return [(each, speller.rule_list(each)) for each in drafts]


def copy_policy(
    schema: Schema,
    observations: Observations,
    losses: Floats,
    settings: Settings,
    rng: np.random.Generator,
    start: Policy | None = None,
    most_rules: int = MOST_RULES,
) -> Policy:
    """Fit rules to the choices of another policy. Of the settings, only the functions count."""
    usual = Settings.of(settings.model_dump(include={"functions", "division"}))
    found = fit_policy(schema, observations, losses, usual, rng, start, most_rules, COPYING_EFFORT)
    return Policy(found[0][1], schema)


def as_table(schema: Schema, observations: Observations) -> Table:
    """Arrange observations as the search reads them. It reads no labels."""
    columns, cells = [], {}
    for attribute, values in zip(schema, observations.T, strict=True):
        column = Column.of(attribute)
        if attribute.words:
            values = np.array(attribute.words, object)[values.astype(int)]
            column = column.model_copy(update={"categories": sorted(set(values))})
        columns.append(column)
        cells[column.name] = values
    return Table(columns, cells, np.zeros(len(observations), np.int64), [], "")


def _states(table: Table) -> list[Quantity]:
    """Test for each value of a whole number, which may well be the name of a state."""
    tests = []
    for name in (column.name for column in table.columns if column.kind == "integer"):
        cells = table.cells[name]
        values = np.unique(cells).tolist()
        for value in values[1:-1] if len(values) <= MOST_STATES else ():
            test = Comparison("=", Input(name), Number(int(value)))
            tests.append(as_quantity(test, cells == value, cells != cells, math.log2(len(values))))
    return tests
