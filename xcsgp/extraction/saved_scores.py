"""Score a saved population against what its folder knows of the right answers."""

from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from xcsgp.extraction.predictions import default_prediction, has_predictions, prediction_array
from xcsgp.extraction.scoring import Candidate, score_on, settled
from xcsgp.extraction.voting import find_wrong_answer
from xcsgp.language import Condition, Domain, parse
from xcsgp.language.points import Points, PointSet
from xcsgp.problems.examination import Examination, Right, with_rare_classes
from xcsgp.rundir import Run
from xcsgp.rundir.score import Score


def score_of(run: Run) -> Score | None:
    """Return the score that the run saved, or else work it out."""
    info = run.info
    if not run.has_answers or not has_predictions(info):
        return None
    if saved := run.score():
        return saved
    step, default = run.steps()[-1], default_prediction(info)
    snapshot, read = run.snapshot_arrays(step), cache(PointSet(info.domain).condition)

    def predict(points: Points) -> NDArray[np.float64]:
        there = PointSet(info.domain, points, remember=True)
        rest = (info.actions, there.size), default, there.columns, info.ends_in_formulas
        return prediction_array(snapshot, lambda t: there.satisfying(read(t)), *rest).T

    candidate = Candidate(info.domain, step, predict, None)
    if info.target is not None:
        find_wrong = partial(find_wrong_answer, snapshot, default, info.domain, parse(info.target))
        candidate = candidate._replace(find_wrong=find_wrong)
    return score_against(run, candidate)


def score_against(run: Run, candidate: Candidate) -> Score:
    """Score any answers against a run's target, or else against its saved answers."""
    domain, saved = run.info.domain, run.saved_answers()
    points = PointSet(domain, saved and saved.sample)
    if saved is not None:
        basis = "enumeration" if points.exhaustive else "sample"
        return score_on(candidate, Examination(points.points, saved.right.T), basis)
    target = parse(run.info.target or "")
    right_at, rng = partial(_right_at, domain, target), np.random.default_rng(1)
    sample = with_rare_classes(domain, points.points, right_at, target, rng)
    return settled(candidate._replace(right_at=right_at), sample)


def _right_at(domain: Domain, target: Condition, points: Points) -> Right:
    holds = PointSet(domain, points).holds(target)
    return np.stack([~holds, holds], axis=1)
