"""Fit a model in memory. If it is drawn from a population, try that on other rows as well."""

from typing import NamedTuple

import numpy as np

from xcsgp.data.table import Table
from xcsgp.extraction.from_rows import RowSet, Voters
from xcsgp.fitting.scores import Predictions
from xcsgp.learners.tables.learner import fit_model
from xcsgp.learners.tables.options import FitOptions
from xcsgp.learners.tables.population import TablePopulation
from xcsgp.rules.models import ClassModel
from xcsgp.settings import Settings


class Trial(NamedTuple):
    """A population's own answers on rows that it has not seen."""

    predictions: Predictions
    unmatched: int


def fitted(
    table: Table, settings: Settings, options: FitOptions, test: Table | None = None
) -> tuple[ClassModel, Trial | None]:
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
