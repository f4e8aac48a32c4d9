"""Go from an accuracy on a sample to what can be known of the whole domain."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.language import Domain
from xcsgp.language.boundary import boundary_points
from xcsgp.language.points import MAX_ENUMERATED, Points, PointSet
from xcsgp.language.solver import Search
from xcsgp.problems.examination import Examination, Right
from xcsgp.rundir.score import Score
from xcsgp.values import chosen_mean

MAX_COUNTED = 2**21  # points, where a target is nearly learned
NEARLY = 0.99
CHUNK = 2**14


class Candidate(NamedTuple):
    """A population, or a list of rules, beside the right answers."""

    domain: Domain
    step: int
    predict: Callable[[Points], NDArray[np.float64]]
    """Gives `[point, action]`; the highest is the answer."""
    right_at: Callable[[Points], Right] | None
    """None if the answers are known only for the examination."""
    find_wrong: Callable[[], Search] | None = None
    """Asks the solver, where there is a target."""


def score_on(candidate: Candidate, examination: Examination, basis: str) -> Score:
    credit = chosen_mean(candidate.predict(examination.points), examination.right)
    accuracy, balanced = examination.accuracies(credit)
    wrong = None if basis == "rows" else _first_wrong(candidate.domain, examination.points, credit)
    figures = {"accuracy": accuracy, "balanced_accuracy": balanced, "counterexample": wrong}
    return Score(step=candidate.step, points=len(credit), basis=basis, **figures)


def settled(candidate: Candidate, sample: Examination) -> Score:
    """Enumerate a small domain. On a large one, try to refute a perfect sample, or prove it."""
    domain, right_at = candidate.domain, candidate.right_at
    if right_at and domain.has_at_most(MAX_ENUMERATED):
        return _enumerated(candidate, right_at)
    score = score_on(candidate, sample, "sample")
    if right_at is None:
        return score
    if score.counterexample is None:
        points = boundary_points(domain, lambda p: right_at(p).argmax(axis=1), sample.points)
        wrong = _first_wrong(
            domain, points, chosen_mean(candidate.predict(points), right_at(points))
        )
        search = candidate.find_wrong() if candidate.find_wrong and not wrong else Search()
        if search.impossible:
            return score.model_copy(update={"basis": "proof"})
        if wrong := search.point.describe(0) if search.point else wrong:
            # It counts as one more point of the sample, so that no known fault scores 1.
            share = score.points / (score.points + 1)
            figures = {"accuracy": share, "balanced_accuracy": share, "points": score.points + 1}
            score = score.model_copy(update=figures | {"counterexample": wrong})
    if candidate.find_wrong and score.accuracy >= NEARLY and domain.has_at_most(MAX_COUNTED):
        return _enumerated(candidate, right_at)
    return score


def _enumerated(candidate: Candidate, right_at: Callable[[Points], Right]) -> Score:
    domain, credits, rights, wrong = candidate.domain, [], [], None
    for start in range(0, domain.size, CHUNK):
        points = domain.points(start, CHUNK)
        rights.append(right_at(points))
        credits.append(chosen_mean(candidate.predict(points), rights[-1]))
        wrong = wrong or _first_wrong(domain, points, credits[-1])
    whole = Examination(points, np.concatenate(rights))
    accuracy, balanced = whole.accuracies(np.concatenate(credits))
    figures = {"accuracy": accuracy, "balanced_accuracy": balanced, "counterexample": wrong}
    return Score(step=candidate.step, points=domain.size, basis="enumeration", **figures)


def _first_wrong(domain: Domain, points: Points, credit: NDArray[np.float64]) -> str | None:
    wrong = points[credit < 1][:1]
    return PointSet(domain, wrong).describe(0) if len(wrong) else None
