"""Score answers on rows that the rules did not see.

- The accuracy is of all held-out rows together. Its interval is Wilson's, for as many independent
  rows as those are worth. It counts the luck of the rows and not that of the fits, so it is a
  little narrow. With few groups or days it is wide even at 100%, since the next may be wholly
  wrong.
- The rules "beat the majority class" if they gain by more than chance, at the 5% level, on both the
  training rows' majority and that of the rows held out.
- The AUC is that of each class against the rest, averaged. The log loss is how surprised the
  probabilities were, so lower is better. It takes no probability below 0.001. Both use each row's
  own probabilities, which under a scorecard follow from its points.
"""

import math
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.correlation import Correlation
from xcsgp.data.table import Table
from xcsgp.learners.tables.evidence import effective, originals
from xcsgp.rules.models import ClassModel
from xcsgp.rundir.fit_record import HeldOut, NumberHeldOut, Scope

Floats = NDArray[np.float64]

TWO_SIDED, ONE_SIDED = 1.96, 1.645  # standard deviations, at 95%
LEAST_CHANCE = 1e-3  # in the log loss


class Predictions(NamedTuple):
    """A model's answers on some rows. A label that training never had is negative."""

    labels: NDArray[np.int64]
    weights: Floats
    given: NDArray[np.int64]
    probabilities: Floats
    majority: NDArray[np.int64]

    @classmethod
    def of(cls, model: ClassModel, table: Table) -> "Predictions":
        given = model.predict(table.cells, len(table))
        chances = model.probabilities(table.cells, len(table))
        majority = np.full(len(table), model.majority)
        return cls(table.labels, table.row_weights, given, chances, majority)

    @property
    def surprises(self) -> Floats:
        """Each row's log loss."""
        chances = self.probabilities[np.arange(len(self.labels)), self.labels] * (self.labels >= 0)
        return -np.log(chances.clip(LEAST_CHANCE))

    def share_right(self, answers: NDArray[np.int64]) -> float:
        return float(np.average(answers == self.labels, weights=self.weights))


class BaseScorer(ABC):
    """Scores answers on the rows that were held out, which may hang together as any others."""

    def __init__(self, rows: Table, scope: Scope) -> None:
        self.rows, self.scope = rows, scope
        self.shares = rows.row_weights / rows.row_weights.sum()
        self.hangs_together = rows.groups is not None or rows.times is not None
        firsts = np.arange(len(rows)) if self.hangs_together else originals(rows)
        self.units = (
            firsts if rows.groups is None else np.unique(rows.groups, return_inverse=True)[1]
        )
        """Each row's subject, or the row that it is a copy of."""
        self.worth = effective(np.bincount(firsts, self.shares)).sum()
        """How many rows of equal weight, and without copies, would tell as much."""
        self.labels_worth = self.worth / self._inflation(rows.signals)

    @abstractmethod
    def answers(self, model: Any, rows: Table) -> Any:
        """Return what a model says of some rows, as the other methods take it."""

    @abstractmethod
    def losses(self, part: Any) -> tuple[float, ...]:
        """Return the totals that the lists of a front are compared by."""

    @abstractmethod
    def held_out(self, parts: list[Any]) -> HeldOut | NumberHeldOut:
        """The parts together have the scorer's rows, in their order."""

    def _interval(self, accuracy: float, is_right: NDArray[np.bool_]) -> tuple[float, float]:
        low, high = wilson(accuracy, self.worth / self._inflation(is_right[:, None].astype(float)))
        # Few mistakes cannot show how they cluster. The next subject or day may be wholly wrong.
        unseen = wilson(0, self.labels_worth)[1]
        return min(low, 1 - unseen), max(high, unseen)

    def _beats(self, lost: Floats, lost_by_rival: Floats, deviations: float = ONE_SIDED) -> bool:
        saved, rows = lost_by_rival - lost, self.rows
        variance = (np.bincount(self.units, saved) ** 2).sum()
        if rows.times is not None:  # given the labels, luck lies in how the mistakes come in spells
            variance = max(variance, lost @ lost * self._inflation(lost[:, None]))
        return bool(saved.sum() > deviations * math.sqrt(variance))

    def _inflation(self, signals: Floats) -> float:
        rows = self.rows
        return Correlation(signals, rows.groups, rows.times).inflation(self.shares)


class Scorer(BaseScorer):
    def __init__(self, rows: Table, costs: Floats, scope: Scope) -> None:
        super().__init__(rows, scope)
        self.costs = costs

    def answers(self, model: Any, rows: Table) -> Predictions:
        return Predictions.of(model, rows)

    def losses(self, part: Predictions) -> tuple[float, float]:
        missed = part.weights * self._costs_of(part.labels) * (part.given != part.labels)
        return missed.sum(), float(part.weights @ part.surprises)

    def held_out(self, parts: list[Predictions]) -> HeldOut:
        whole, costs = Predictions(*map(np.concatenate, zip(*parts, strict=True))), self.costs
        labels, weights, given, _, majority = whole
        known, accuracy = labels >= 0, whole.share_right(given)
        confusion = np.zeros((len(costs), len(costs)))
        np.add.at(confusion, (labels[known], given[known]), weights[known])
        at_stake = self.shares * self._costs_of(labels)
        # Where classes differ between folds, the training rows' majority is too easy a rival.
        hindsight = np.full(len(labels), np.bincount(labels[known], at_stake[known], 1).argmax())
        lost, *rivals = (at_stake * (each != labels) for each in (given, majority, hindsight))
        lost_without = rivals[0]
        if self.hangs_together and rivals[1].sum() < lost_without.sum():
            majority, lost_without = hindsight, rivals[1]
        return HeldOut(
            **self.scope.model_dump(),
            rows=len(labels),
            is_weighted=bool((weights != 1).any()),
            accuracy=accuracy,
            baseline=whole.share_right(majority),
            accuracies=[each.share_right(each.given) for each in parts],
            baselines=[each.share_right(each.majority) for each in parts],
            interval=self._interval(accuracy, given == labels),
            cost=lost.sum(),
            baseline_cost=lost_without.sum(),
            beats_baseline=all(self._beats(lost, rival) for rival in rivals),
            auc=_mean_auc(parts),
            log_loss=np.average(whole.surprises, weights=weights),
            confusion=confusion.tolist(),
        )

    def _costs_of(self, labels: NDArray[np.int64]) -> Floats:
        return np.where(labels >= 0, self.costs[labels], self.costs.mean())


def wilson(share: float, rows: float) -> tuple[float, float]:
    pull = TWO_SIDED**2 / rows
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = ((share + pull / 2 + side) / (1 + pull) for side in (-half, half))
    return low if share > 0 else 0.0, high if share < 1 else 1.0


def _mean_auc(parts: list[Predictions]) -> float | None:
    """Each class against the rest, and within each part, since each has its own model."""
    areas = [
        auc(each.probabilities[:, label], each.weights * inside, each.weights * ~inside)
        for each in parts
        for label in range(each.probabilities.shape[1])
        if 0 < np.count_nonzero(inside := each.labels == label) < len(inside)
    ]
    return float(np.mean(areas)) if areas else None


def auc(scores: Floats, positive: Floats, negative: Floats) -> float:
    """Return the chance that a positive row scores above a negative one. A tie counts half."""
    ranks = np.unique(scores, return_inverse=True)[1]
    above, below = np.bincount(ranks, positive), np.bincount(ranks, negative)
    return float(above @ (below.cumsum() - below / 2) / (above.sum() * below.sum()))
