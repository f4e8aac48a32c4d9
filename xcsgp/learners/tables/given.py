"""Make a model of rules that a person has written, with their numbers fitted again if asked."""

from xcsgp.data.table import Table
from xcsgp.learners.tables.counting import RuleCounter
from xcsgp.learners.tables.evidence import weighed
from xcsgp.learners.tables.intervals import number_model
from xcsgp.learners.tables.options import FitOptions
from xcsgp.rules import RuleList
from xcsgp.rules.models import Model, Odds


def model_of(
    rules: RuleList, table: Table, options: FitOptions, refit: bool, odds: Odds | None = None
) -> Model:
    if refit:
        raise NotImplementedError
    if not table.classes:
        return number_model([rules], 0, table, table).without_other_values()
    counter = RuleCounter(table, weighed(table), options.costs(table))
    return counter.model(counter.as_given(rules, odds), []).without_other_values()
