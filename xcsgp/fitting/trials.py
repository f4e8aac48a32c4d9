"""Fit a model in memory, and try it, its population and its rivals on other rows."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from xcsgp.data.table import Table
from xcsgp.errors import SettingsError
from xcsgp.experiments.workers.pool import Workers
from xcsgp.extraction.from_rows import RowSet, Voters
from xcsgp.fitting.folds import Fold
from xcsgp.fitting.line import line_predictions
from xcsgp.fitting.number_scores import NumberScorer
from xcsgp.fitting.scores import BaseScorer, Floats, Predictions, Scorer
from xcsgp.learners.tables.learner import fit_model
from xcsgp.learners.tables.options import FitOptions
from xcsgp.learners.tables.population import TablePopulation
from xcsgp.rules.models import Model
from xcsgp.rundir.fit_record import HeldOut, NumberHeldOut, Scope
from xcsgp.settings import Settings
from xcsgp.tasks.table import table_settings

LEAST_SHARED = 5000  # cells times classes


class Trial(NamedTuple):
    """A population's own answers on rows that it has not seen."""

    predictions: Predictions
    unmatched: int


def settings_for(table: Table, changes: Mapping[str, Any], options: FitOptions) -> Settings:
    """Return the settings of a fit, and refuse what does not go with this table's label."""
    settings = table_settings(changes, options)
    is_number = f"the label '{table.label_name}' is a number"
    if not table.classes and options.class_weight is not None:
        raise SettingsError(f"{is_number}, so it has no classes to weigh; --weight weighs rows")
    if not table.classes and settings.learner:
        raise SettingsError(f"{is_number}, and learner={settings.learner} takes only classes")
    if options.directions and settings.learner:
        raise SettingsError(
            f"the rules of learner={settings.learner} cannot be held to rise or fall"
        )
    return settings


def workers_for(table: Table, settings: Settings, workers: Workers) -> Workers:
    """The folds of a small table are fitted before another process could have started."""
    work = len(table) * len(table.columns) * (len(table.classes) or 2) * settings.search_effort
    is_small = work < LEAST_SHARED and not settings.learner
    return Workers(1) if is_small and workers == Workers() else workers


def fitted(
    table: Table, settings: Settings, options: FitOptions, test: Table | None = None
) -> tuple[Model, Trial | None]:
    if settings.learner is None:
        return fit_model(table, settings, options), None
    # Lineage changes no run, and nothing would read it.
    population = TablePopulation(table, settings.model_copy(update={"lineage": False}), options)
    population.learn_until(settings.problems)
    model = (voters := Voters(population)).model()
    if test is None:
        return model, None
    votes, unmatched = voters.votes(RowSet(test))
    given, majority = population.answers(votes), np.full(len(test), model.majority)
    shares = np.where((votes > 0).any(axis=1, keepdims=True), votes.clip(0), population.priors)
    shares /= shares.sum(axis=1, keepdims=True)
    return model, Trial(
        Predictions(test.labels, test.row_weights, given, shares, majority), unmatched
    )


def scorer_of(
    rows: Table, scope: Scope, costs: Floats, splits: Sequence[tuple[Table, Table]], seed: int
) -> BaseScorer:
    """`splits` has the training rows for each part of the `rows`, if those are known."""
    if rows.classes:
        return Scorer(rows, costs, scope)
    means = [
        np.full(len(test), np.average(training.labels, weights=training.row_weights))
        for training, test in splits or [(rows, rows)]
    ]
    lines = [line_predictions(training, test, seed) for training, test in splits]
    seen = np.concatenate([training.labels for training, _ in splits or [(rows, rows)]])
    line = np.concatenate(lines) if lines else None
    return NumberScorer(rows, scope, np.concatenate(means), line, (seen.min(), seen.max()))


def figures_of(
    models: Sequence[Model], table: Table, folds: Sequence[Fold], scope: Scope
) -> HeldOut | NumberHeldOut:
    """Try each model on its fold's test rows. With no folds, try one model on the whole table."""
    tests = [fold.test for fold in folds] or [np.flatnonzero(table.row_weights)]
    splits = [(table.take(fold.training), table.take(fold.test)) for fold in folds]
    costs = np.array(getattr(models[0], "class_weights", None) or [1.0] * len(table.classes))
    scorer = scorer_of(table.take(np.concatenate(tests)), scope, costs, splits, models[0].seed)
    pairs = zip(models, map(table.take, tests), strict=True)
    return scorer.held_out([scorer.answers(model, rows) for model, rows in pairs])
