"""Fit rules that end in polynomials: the function's own pieces, or else as many as it takes."""

import numpy as np

from xcsgp.learners.functions.borders import bordered
from xcsgp.learners.functions.sample import Sample
from xcsgp.rules.rule_list import Rule, RuleList
from xcsgp.search.consensus.polynomials import Fit
from xcsgp.search.consensus.search import WIDTH, consensus
from xcsgp.settings import Settings

SEARCHED_ROWS = 4000
EXPLAINED = 0.9  # the share of the points that the polynomials must fit, to be the function's own
MOST_PIECES = 8
ROUNDS = 4  # of fitting borders and formulas in turn, under noise


def own_pieces(sample: Sample, settings: Settings, rng: np.random.Generator) -> RuleList | None:
    """Return the few polynomials that the values follow, each with where it holds, if there are such."""
    searched = sample.taken(rng.permutation(len(sample))[:SEARCHED_ROWS])
    fits, sigma = consensus(searched.design, rng)
    if not 0 < len(fits) <= MOST_PIECES:
        return None
    design, is_exact = sample.design, sigma <= 2 * searched.design.floor
    for turn in range(ROUNDS):
        distances = abs(np.array(list(map(design.misses, fits)))) / sigma
        if (distances.min(axis=0) <= WIDTH).mean() < EXPLAINED:
            return None
        losses = np.minimum(distances / (WIDTH + 1), 1) ** 2
        rules = bordered(
            sample,
            losses * (distances > WIDTH if is_exact else 1),
            settings,
            rng,
            is_exact or turn == ROUNDS - 1,
        )
        heads = np.array([rule.head for rule in rules])[sample.deciding(rules)]
        if is_exact:
            break
        fits = [_refitted(sample, fit, heads == k, sigma, rng) for k, fit in enumerate(fits)]
    return RuleList(
        Rule(rule.condition, design.formula(fits[rule.head], sample.names)) for rule in rules
    )


def _refitted(sample: Sample, fit: Fit, is_inside, sigma: float, rng: np.random.Generator) -> Fit:
    design = sample.design
    if is_inside.sum() < 20:
        return fit
    for width in (2 * WIDTH, WIDTH + 1):
        rows = np.flatnonzero(is_inside & (abs(design.misses(fit)) < width * sigma))
        fit = design.fitted(rows) if len(rows) >= 20 else fit
    return fit
