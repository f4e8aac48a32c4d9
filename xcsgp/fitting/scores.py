"""Score answers on rows that the rules did not see."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.table import Table
from xcsgp.fitting.evidence import effective
from xcsgp.rules.model import Model
from xcsgp.rundir.fit_record import HeldOut

Floats = NDArray[np.float64]

TWO_SIDED, ONE_SIDED = 1.96, 1.645  # standard deviations, at 95%
LEAST_CHANCE = 1e-3  # in the log loss


class Answers(NamedTuple):
    """A model's answers on some rows. A label that training never had is negative."""

    labels: NDArray[np.int64]
    weights: Floats
    given: NDArray[np.int64]
    probabilities: Floats
    majority: NDArray[np.int64]

    @classmethod
    def of(cls, model: Model, table: Table) -> "Answers":
        rules = model.deciding_rules(table.cells, len(table))
        given = np.array([rule.action for rule in model.rules])[rules]
        majority = np.full(len(table), model.majority)
        return cls(
            table.labels, table.row_weights, given, model.rule_probabilities[rules], majority
        )

    def share_right(self, answers: NDArray[np.int64]) -> float:
        return float(np.average(answers == self.labels, weights=self.weights))


def held_out(parts: list[Answers], costs: Floats, originals: NDArray[np.intp]) -> HeldOut:
    """`originals` tells which of all the parts' rows are copies of one row."""
    whole = Answers(*map(np.concatenate, zip(*parts, strict=True)))
    labels, weights, given, probabilities, majority = whole
    known, accuracy = labels >= 0, whole.share_right(given)
    confusion = np.zeros((len(costs), len(costs)))
    np.add.at(confusion, (labels[known], given[known]), weights[known])
    of_label = np.where(known, probabilities[np.arange(len(labels)), labels], 0)
    at_stake = weights / weights.sum() * np.where(known, costs[labels], costs.mean())
    lost, lost_without = at_stake * (given != labels), at_stake * (majority != labels)
    saved = np.bincount(originals, lost_without - lost)
    return HeldOut(
        rows=len(labels),
        is_weighted=bool((weights != 1).any()),
        accuracy=accuracy,
        baseline=whole.share_right(majority),
        accuracies=[each.share_right(each.given) for each in parts],
        baselines=[each.share_right(each.majority) for each in parts],
        interval=wilson(accuracy, effective(np.bincount(originals, weights)).sum()),
        cost=lost.sum(),
        baseline_cost=lost_without.sum(),
        beats_baseline=bool(saved.sum() > ONE_SIDED * math.sqrt((saved**2).sum())),
        auc=_mean_auc(parts),
        log_loss=np.average(-np.log(of_label.clip(LEAST_CHANCE)), weights=weights),
        confusion=confusion.tolist(),
    )


def wilson(share: float, rows: float) -> tuple[float, float]:
    pull = TWO_SIDED**2 / rows
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = ((share + pull / 2 + side) / (1 + pull) for side in (-half, half))
    return low if share > 0 else 0.0, high if share < 1 else 1.0


def _mean_auc(parts: list[Answers]) -> float | None:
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
