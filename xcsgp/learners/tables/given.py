"""Make a model of rules that a person has written, with their numbers fitted again if asked.

What `--refit` fits:

- formulas: each coefficient, rounded as `fit` rounds it, and in turn the thresholds between the
  formulas. What stays as written: every term, `exp` and `max(..., 0)`. A formula without a constant
  gets none.
- a scorecard: the points, whole for a test, and the threshold or each class's constant. What stays
  as written: every term, and the points that double the odds, which are 10 if you give none. More
  of them make the points finer.
- a list of classes: each threshold, and the weights of a sum that is set against one. No change may
  add mistakes. What stays as written: the answers, and the order of the rules.

A number inside `[...]` or inside a term's function, such as the 40 of `max(age - 40, 0)`, stays
too. So does one in an equality, under `OR` or `NOT`, or in a comparison with columns on both sides,
and the output names those. A term that does not vary on its rows keeps its coefficient, and a
formula with hardly more rows than terms keeps all of them. `exp(...)` needs labels above 0. Like
`fit`, refitting sees at most 16,384 rows. It does not hold a formula to `--rising` or `--falling`.

The numbers are fitted again in each of five folds, and the figures are of the rows held out. Every
fold starts from the rules as written. If you or `fit` made those on this table, the figures are
still too good.
"""

import math
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from xcsgp.data.table import Table
from xcsgp.language import Condition
from xcsgp.language.functions import Floats
from xcsgp.language.syntax import Number, operands_of, walk
from xcsgp.learners.tables.coefficients import refitted_formula, refitted_odds
from xcsgp.learners.tables.counting import RuleCounter
from xcsgp.learners.tables.evidence import effective, sampled, weighed
from xcsgp.learners.tables.intervals import calculating_columns, number_model
from xcsgp.learners.tables.learner import MOST_ROWS
from xcsgp.learners.tables.options import FitOptions
from xcsgp.learners.tables.thresholds import MOST_PASSES, Loss, Tuner, as_threshold
from xcsgp.rules import Rule, RuleList
from xcsgp.rules.formulas import FormulaCells
from xcsgp.rules.models import Model, Odds
from xcsgp.search.objectives.base import Places
from xcsgp.search.objectives.least_loss import LeastLoss
from xcsgp.search.objectives.likelihood import Likelihood
from xcsgp.search.terms.responses import Numbers
from xcsgp.search.terms.stock import FEWEST_ROWS

WORST = 1e6  # bits, for a row on which another rule's formula is wild or has no value


def model_of(
    rules: RuleList, table: Table, options: FitOptions, refit: bool, odds: Odds | None = None
) -> Model:
    costs = options.costs(table)
    if not table.classes:
        table = replace(table, columns=calculating_columns([rules], table, table))
    evidence = weighed(table)
    if refit:
        seen = evidence.take(sampled(evidence.strata, MOST_ROWS, 0))
        seen = replace(seen, weights=effective(seen.row_weights))
        with threadpool_limits(1):  # since threads could change the rounding
            if odds is not None:
                rules, odds = _of_points(rules, odds, seen, costs)
            elif table.classes:
                rules = _of_classes(rules, seen, costs)
            else:
                rules = _of_numbers(rules, seen)
    if not table.classes:
        return number_model([rules], 0, table, table).without_other_values()
    counter = RuleCounter(table, evidence, costs)
    return counter.model(counter.as_given(rules, odds), []).without_other_values()


def never_refitted(rules: RuleList, odds: Odds | None) -> list[Condition]:
    """List the parts of conditions whose numbers stay as they are written."""
    given = rules[: -len(odds.scores)] if odds else rules
    parts = dict.fromkeys(part for rule in given for part in operands_of(rule.condition, "AND"))
    return [p for p in parts if (odds or not as_threshold(p)) and Number in map(type, walk(p))]


def _of_points(rules: RuleList, odds: Odds, table: Table, costs: Floats) -> tuple[RuleList, Odds]:
    """Any rules that come before the points stay, and their rows are not fitted."""
    start = len(rules) - len(odds.scores)
    rows = np.flatnonzero(rules.deciding(table.exact, len(table)) >= start)
    odds, own = refitted_odds(odds, table.take(rows), costs), RuleList(rules[start:])
    order = own.heads_at(np.arange(len(own))).tolist()
    return odds.rule_list(order, rules[:start]), odds


def _of_classes(rules: RuleList, table: Table, costs: Floats) -> RuleList:
    """Fit the likelihood, as the search does, but never at the price of more mistakes."""
    likelihood = Likelihood(table.labels, table.row_weights, costs, len(table.columns))
    answers = rules.heads_at(np.arange(len(rules)))
    stakes = likelihood.weights * costs[table.labels]

    def loss(deciding: Places) -> Loss:
        _, bits = likelihood.tally(likelihood.cells(deciding), len(rules))
        return Loss(float(bits.sum()), float(stakes @ (answers[deciding] != table.labels)))

    tuner = Tuner(table, likelihood, loss)
    return tuner.with_refitted_sums(tuner.tuned(rules))


def _of_numbers(rules: RuleList, table: Table) -> RuleList:
    """Fit the formulas and the thresholds between them in turn."""
    cells = FormulaCells(table.cells, table.columns, len(table))
    rules = _with_refitted_formulas(rules, cells, table)
    for _ in range(MOST_PASSES * (len(rules) > 1)):
        if (moved := _with_moved_thresholds(rules, cells, table)) == rules:
            break
        rules = _with_refitted_formulas(moved, cells, table)
    return rules


def _with_refitted_formulas(rules: RuleList, cells: FormulaCells, table: Table) -> RuleList:
    deciding, refitted = rules.deciding_by(cells.holds), []
    for place, formula in enumerate(rules.formulas):
        rows = deciding == place
        labels, weights = table.labels[rows], table.row_weights[rows]
        head = refitted_formula(formula, cells.at(rows).values, labels, weights)
        refitted.append(Rule(rules[place].condition, head))
    return RuleList(refitted)


@np.errstate(over="ignore")
def _with_moved_thresholds(rules: RuleList, cells: FormulaCells, table: Table) -> RuleList:
    weights, rows = table.row_weights, np.arange(len(table))
    variance = Numbers.of(table.labels, weights).variance(cells.answers(rules))
    errors = np.column_stack([table.labels - cells.values(each) for each in rules.formulas])
    bits = weights[:, None] * np.fmin(errors**2 / (2 * math.log(2) * variance), WORST)

    def loss(deciding: Places) -> Loss:
        """No rule may starve, or get a row on which its formula has no value."""
        lacking = (FEWEST_ROWS - np.bincount(deciding, minlength=len(rules))).clip(0).sum()
        empty = np.count_nonzero(~np.isfinite(errors[rows, deciding]))
        return Loss(float(bits[rows, deciding].sum()), float(lacking + len(rows) * empty))

    return Tuner(table, LeastLoss(bits, len(table.columns)), loss).tuned(rules)
