"""Fit again without each fold of the rows: to test the rules, and to see which of them recur."""

from collections.abc import Mapping
from functools import cache
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.table import Table
from xcsgp.experiments.workers.pool import Workers
from xcsgp.fitting.folds import folds_of, is_a_number, split_of
from xcsgp.fitting.recurrence import Recurrence
from xcsgp.fitting.scope import scope_of_folds, scope_of_test
from xcsgp.fitting.trials import fitted, scorer_of
from xcsgp.language import to_text
from xcsgp.language.syntax import comparisons_in
from xcsgp.learners.tables.evidence import sampled, shared_rows
from xcsgp.learners.tables.options import FitOptions
from xcsgp.rules.models import Model
from xcsgp.rundir.fit_record import HeldOut, NumberHeldOut, PopulationHeldOut, Scope
from xcsgp.settings import Settings

COMPARED_ROWS = 4096
_NOTHING_NEW = "Every test row is in the training table too, so the figure is of folds instead."


class Resampled(NamedTuple):
    model: Model
    """With its recurrences, and its front's held-out figures."""
    figures: HeldOut | NumberHeldOut | None = None
    recurring: Mapping[str, int] = MappingProxyType({})
    """For each comparison of the model's rules, the folds whose rules have one like it."""
    recurring_terms: Mapping[str, int] = MappingProxyType({})
    population: PopulationHeldOut | None = None
    estimates: NDArray[np.float64] | None = None
    """For numbers, each held-out row's prediction, its label, and the two ends of its interval."""


def with_resamples(
    model: Model,
    table: Table,
    test: Table | None,
    settings: Settings,
    options: FitOptions,
    workers: Workers,
) -> Resampled:
    """The figures are of the test rows if any are new, and otherwise of the folds.

    The folds may prefer a smaller list of the front. The test rows never have a say in that.
    """
    folds = folds_of(table, options.folds, settings.seed)
    splits = [(table.take(fold.training), table.take(fold.test)) for fold in folds]
    fits = list(workers.map(fitted, [(a, settings, options, b) for a, b in splits]))
    others = [other for other, _ in fits]
    if new := test is not None and _new_rows(test, table, options):
        whole, scope = new
        # The same seed gives the very population that the model was drawn from.
        fits = [fitted(table, settings, options, whole)] if settings.learner else []
    elif folds:
        whole = table.take(np.concatenate([fold.test for fold in folds]))
        split = split_of(table, options.folds, folds)
        scope = scope_of_folds(table, split, is_a_number(options.folds))
        scope.remarks[:0] = [_NOTHING_NEW] * (test is not None)
    else:
        return Resampled(model)
    tested = [(table, whole)] if new else splits
    scorer = scorer_of(whole, scope, options.costs(table), tested, settings.seed)
    numbers, first = range(1, len(model.lists) + 1), model.first_choice or _marked(model)

    @cache
    def peer(number: int, fold: int) -> Model:
        """Return what stands for a list of the front in a fold."""
        return others[fold] if number == first else _no_larger(others[fold], model, number)

    @cache
    def answers(number: int, fold: int) -> Any:
        return scorer.answers(peer(number, fold), splits[fold][1])

    def trial(number: int) -> list[Any]:
        if new:
            return [scorer.answers(model.choose(number), whole)]
        return [answers(number, fold) for fold in range(len(folds))]

    recurrence = Recurrence(table.take(sampled(table.strata, COMPARED_ROWS, settings.seed)))
    front = []
    for number, each in zip(numbers, model.lists, strict=True):
        peers = [peer(number, fold) for fold in range(len(folds))]
        rules = [
            saved.model_copy(update={"recurrence": recurrence.count(saved.rule.condition, peers)})
            for saved in each.rules
        ]
        own = scorer.held_out(trial(number)).of_the_front
        front.append(each.model_copy(update={"rules": rules, **own}))
    losses = np.reshape(
        [[scorer.losses(answers(n, fold)) for n in numbers] for fold in range(len(folds))],
        (len(folds), len(numbers), 2 if table.classes else 4),
    )
    # A population's own list is what was asked for, however it does.
    chosen = first if model.learner else preferred(losses.sum(axis=0), first)
    parts = trial(chosen)
    if chosen != first and not new:
        # Rows that picked a list flatter it. So each fold tests the one that the others would pick.
        picks = (preferred(np.delete(losses, k, 0).sum(axis=0), first) for k in range(len(folds)))
        parts = [answers(number, fold) for fold, number in enumerate(picks)]
    changes = {
        "front": front,
        "resamples": len(folds),
        "first_choice": first * (chosen != first) or None,
    }
    model = model.model_copy(update=changes).choose(chosen)
    peers = [peer(chosen, fold) for fold in range(len(folds))]
    comparisons = (part for each in model.conditions for part in comparisons_in(each))
    recurring = {to_text(part): recurrence.count(part, peers) or 0 for part in comparisons if peers}
    terms = {to_text(term): n for term, n in recurrence.terms(model, peers).items() if peers}
    population = None
    if voted := [votes for _, votes in fits if votes]:
        figures = scorer.held_out([each.predictions for each in voted])
        population = PopulationHeldOut(**dict(figures), unmatched=sum(t.unmatched for t in voted))
    estimates = None if table.classes else np.vstack([np.column_stack(p[:4]) for p in parts])
    return Resampled(model, scorer.held_out(parts), recurring, terms, population, estimates)


def preferred(losses: NDArray[np.float64], first: int) -> int:
    """Keep the search's choice, unless a smaller list is better by all of `losses[list, kind]`."""
    better = np.flatnonzero((losses[: first - 1] < losses[first - 1]).all(axis=1))
    return int(better[losses[better, 1].argmin()]) + 1 if len(better) else first


def _marked(model: Model) -> int:
    return [each.answering for each in model.lists].index(model.chosen.answering) + 1


def _new_rows(test: Table, training: Table, options: FitOptions) -> tuple[Table, Scope] | None:
    """Return the test rows without those taken from the training table, if any are left."""
    test = test.take(np.flatnonzero(test.row_weights))
    shared, is_chance = shared_rows(test, training)
    if not is_chance:
        test = test.take(np.flatnonzero(~shared))
    if not len(test):
        return None
    return test, scope_of_test(test, training, options.test_place, int(shared.sum()), not is_chance)


def _no_larger(model: Model, whole: Model, number: int) -> Model:
    than = whole.lists[number - 1]
    if model.learner:  # its models are the first so many rules of one list
        return model.choose(sum(len(each.rules) <= len(than.rules) for each in model.lists))
    size = than.size * (number > 1)  # `5*x` is no larger than a constant, but cannot stand for one
    return model.choose(max(1, sum(each.size <= size for each in model.lists)))
