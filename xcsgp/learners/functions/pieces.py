"""Find a function's own pieces: a few polynomials, and where each of them holds."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.language.syntax import Expression
from xcsgp.learners.functions.borders import bordered
from xcsgp.learners.functions.sample import Sample
from xcsgp.rules.rule_list import Rule, RuleList
from xcsgp.search.consensus.mixture import Mixer
from xcsgp.search.consensus.polynomials import Design, Fit, Rows, formula_of
from xcsgp.search.consensus.search import WIDTH, consensus
from xcsgp.settings import Settings

SEARCHED_ROWS = 4000
EXPLAINED = 0.9  # the share of the points that the polynomials must fit, to be the function's own
MOST_PIECES = 8
STRAYS = 0.02  # the share of the rows that noise may put on the wrong side of a border
ROUNDS = 3  # of fitting borders and formulas in turn, under noise
FEWEST_ROWS = 20  # that a formula is fitted to again


def own_pieces(sample: Sample, settings: Settings, rng: np.random.Generator) -> RuleList | None:
    """Return rules that end in the polynomials which the values follow, if there are a few such."""
    searched = sample.taken(rng.permutation(len(sample))[:SEARCHED_ROWS]).design
    fits, sigma = consensus(searched, rng)
    if 0 < len(fits) <= MOST_PIECES:
        fits, sigma, *_ = Mixer(searched, rng).improved(fits, sigma, MOST_PIECES)
    if not 0 < len(fits) <= MOST_PIECES:
        return None
    design, is_exact = sample.design, sigma <= 2 * searched.floor
    if is_exact:
        fits += _rare_pieces(sample, fits, sigma, rng)
    for turns_left in reversed(range(1 if is_exact else ROUNDS)):
        distances = abs(np.array(list(map(design.misses, fits)))) / sigma
        if (distances.min(axis=0) <= WIDTH).mean() < EXPLAINED:
            return None
        gross = distances > WIDTH
        losses = np.where(is_exact, gross, np.minimum(distances / (WIDTH + 1), 1) ** 2)
        allowance = 0 if is_exact else np.inf if turns_left else STRAYS * len(sample)
        rules = bordered(sample, losses, settings, rng, allowance)
        if not is_exact:
            heads = sample.heads(rules)
            fits = [_refitted(design, fit, heads == k, sigma) for k, fit in enumerate(fits)]
    formulas: dict[object, Expression] = {}
    for place, fit in enumerate(fits):
        if is_exact:
            alone = ~gross[place] & (gross.sum(axis=0) == len(fits) - 1)
            rows = np.flatnonzero(alone)[:SEARCHED_ROWS]
            polynomial = design.exact(fit, rows) if len(rows) else design.rounded(fit)
        else:
            rows = _near(design, fit, heads == place, (WIDTH + 1) * sigma)
            is_enough = len(rows) >= FEWEST_ROWS
            polynomial = design.plainest(fit, rows) if is_enough else design.rounded(fit)
        formulas[place] = formula_of(polynomial, sample.names)
    return RuleList(Rule(condition, formulas[head]) for condition, head in rules)


def _rare_pieces(
    sample: Sample, fits: list[Fit], sigma: float, rng: np.random.Generator
) -> list[Fit]:
    """Look again among the few points that no polynomial fits, which a sample may well miss."""
    left = np.flatnonzero(np.all([abs(sample.design.misses(f)) > WIDTH * sigma for f in fits], 0))
    if not 0 < len(left) <= (1 - EXPLAINED) * len(sample):
        return []
    more, spread = consensus(design := sample.taken(left[:SEARCHED_ROWS]).design, rng)
    return more[: MOST_PIECES - len(fits)] if spread <= 2 * design.floor else []


def _refitted(design: Design, fit: Fit, is_inside: NDArray[np.bool_], sigma: float) -> Fit:
    """Fit a piece's rows, but not those so far off that they must belong to another."""
    for width in (2 * WIDTH, WIDTH + 1):
        rows = _near(design, fit, is_inside, width * sigma)
        fit = design.fitted(rows) if len(rows) >= FEWEST_ROWS else fit
    return fit


def _near(design: Design, fit: Fit, is_inside: NDArray[np.bool_], width: float) -> Rows:
    return np.flatnonzero(is_inside & (abs(design.misses(fit)) < width))
