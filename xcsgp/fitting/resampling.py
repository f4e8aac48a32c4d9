"""Fit again without each fold of the rows: to test the rules, and to see which of them recur."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.table import Table
from xcsgp.experiments.workers.pool import Workers
from xcsgp.fitting.folds import folds_of, is_a_number, split_of
from xcsgp.fitting.scope import scope_of_folds, scope_of_test
from xcsgp.fitting.scores import Predictions, Scorer
from xcsgp.fitting.trials import fitted
from xcsgp.language import Condition, input_names, matches, to_text
from xcsgp.language.syntax import Not, Truth, comparisons_in, operands_of
from xcsgp.learners.tables.evidence import sampled, shared_rows
from xcsgp.learners.tables.options import FitOptions
from xcsgp.rules.models import ClassList, ClassModel
from xcsgp.rundir.fit_record import HeldOut, PopulationHeldOut, Scope
from xcsgp.settings import Settings

COMPARED_ROWS = 4096
ALIKE = 0.75  # the correlation, over the rows, at which two comparisons are much the same
_NOTHING_NEW = "Every test row is in the training table too, so the figure is of folds instead."


class Resampled(NamedTuple):
    model: ClassModel
    """With its recurrences, and its front's accuracies."""
    figures: HeldOut | None
    recurring: dict[str, int]
    """For each comparison of the model's rules, the folds whose rules have one like it."""
    population: PopulationHeldOut | None = None


def with_resamples(
    model: ClassModel,
    table: Table,
    test: Table | None,
    settings: Settings,
    options: FitOptions,
    workers: Workers,
) -> Resampled:
    """The figures are of the test rows if any are new, and otherwise of the folds."""
    folds = folds_of(table, options.folds, settings.seed)
    calls = [(table.take(f.training), settings, options, table.take(f.test)) for f in folds]
    fits = list(workers.map(fitted, calls))
    others = [other for other, _ in fits]
    if test is not None and (new := _new_rows(test, table, options)):
        whole, scope = new
        trials = [(model, whole)]
        # The same seed gives the very population that the model was drawn from.
        fits = [fitted(table, settings, options, whole)] if settings.learner else []
    elif folds:
        whole = table.take(np.concatenate([fold.test for fold in folds]))
        trials = [(other, table.take(f.test)) for other, f in zip(others, folds, strict=True)]
        split = split_of(table, options.folds, folds)
        scope = scope_of_folds(table, split, is_a_number(options.folds))
        scope.remarks[:0] = [_NOTHING_NEW] * (test is not None)
    else:
        return Resampled(model, None, {})
    scorer = Scorer(whole, options.costs(table), scope)
    figures = scorer.held_out([Predictions.of(*each) for each in trials])
    population = None
    if voted := [trial for _, trial in fits if trial]:
        votes = scorer.held_out([trial.predictions for trial in voted])
        population = PopulationHeldOut(**dict(votes), unmatched=sum(t.unmatched for t in voted))
    recurrence = Recurrence(table.take(sampled(table.labels, COMPARED_ROWS, settings.seed)))
    chosen, front = [each.rules for each in model.front].index(model.rules) + 1, []
    for number, each in enumerate(model.front, 1):
        peers, own = others, figures
        if number != chosen:
            peers = [_no_larger(other, each) for other in others]
            answers = [Predictions.of(_no_larger(other, each), rows) for other, rows in trials]
            own = scorer.held_out(answers)
        rules = [
            rule.model_copy(update={"recurrence": recurrence.count(condition, peers)})
            for rule, condition in zip(each.rules, model.choose(number).conditions, strict=True)
        ]
        tested = {"test_accuracy": own.accuracy, "test_cost": own.cost}
        front.append(ClassList(rules=rules, test_log_loss=own.log_loss, **tested))
    model = model.model_copy(update={"front": front, "resamples": len(others)})
    parts = (part for condition in model.conditions for part in comparisons_in(condition))
    recurring = {to_text(part): recurrence.count(part, others) or 0 for part in parts if others}
    return Resampled(model.choose(chosen), figures, recurring, population)


def _new_rows(test: Table, training: Table, options: FitOptions) -> tuple[Table, Scope] | None:
    """Return the test rows without those taken from the training table, if any are left."""
    test = test.take(np.flatnonzero(test.row_weights))
    shared, is_chance = shared_rows(test, training)
    if not is_chance:
        test = test.take(np.flatnonzero(~shared))
    if not len(test):
        return None
    return test, scope_of_test(test, training, options.test_place, int(shared.sum()), not is_chance)


def _no_larger(model: ClassModel, than: ClassList) -> ClassModel:
    if model.learner:  # its models are the first so many rules of one list
        return model.choose(sum(len(each.rules) <= len(than.rules) for each in model.front))
    return model.choose(sum(each.size <= than.size for each in model.front))


class Recurrence:
    def __init__(self, table: Table) -> None:
        self._columns, self._rows = table.exact, len(table)
        self._described = cache(self._describe)
        self._are_alike = cache(self._compare)
        self._parts: dict[tuple[str, ...], dict[str, dict[Condition, None]]] = {}

    def count(self, condition: Condition, models: list[ClassModel]) -> int | None:
        """Count the models that have, for each comparison, one that parts the rows alike."""
        if condition is Truth.TRUE or not models:
            return None
        return sum(
            all(self._has(theirs, part) for part in operands_of(condition, "AND"))
            for theirs in map(self._parts_by_column, models)
        )

    def _parts_by_column(self, model: ClassModel) -> dict[str, dict[Condition, None]]:
        if (texts := tuple(rule.condition for rule in model.rules)) not in self._parts:
            found = self._parts[texts] = {}
            for part in (p for rule in model.conditions[:-1] for p in operands_of(rule, "AND")):
                for name in input_names(part):
                    found.setdefault(name, {})[part] = None
        return self._parts[texts]

    def _has(self, theirs: dict[str, dict[Condition, None]], part: Condition) -> bool:
        near = (each for name in input_names(part) for each in theirs.get(name, ()))
        return any(self._are_alike(part, each) for each in near)

    def _compare(self, one: Condition, other: Condition) -> bool:
        ours, theirs = self._described(one), self._described(other)
        cells = np.bincount(3 * ours + theirs, minlength=9).reshape(3, 3)[:2, :2].astype(float)
        spread = np.sqrt(cells.sum(axis=0).prod() * cells.sum(axis=1).prod())
        return bool(abs(np.linalg.det(cells)) >= ALIKE * spread > 0)

    def _describe(self, part: Condition) -> NDArray[np.uint8]:
        """Mark each row 1 where a comparison holds, 0 where its opposite does, and otherwise 2."""
        holds, fails = (matches(each, self._columns, self._rows) for each in (part, Not(part)))
        return np.select([holds, fails], [1, 0], 2).astype(np.uint8)
