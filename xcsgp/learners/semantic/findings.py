"""Sum up what the solutions say about the noise, and about changes of the target."""

import numpy as np

from xcsgp.learners.semantic.evidence import contrast
from xcsgp.learners.semantic.levels import depends_on_inputs
from xcsgp.learners.semantic.niche import CHANCE
from xcsgp.learners.semantic.solution import Solution
from xcsgp.rundir.findings import Findings
from xcsgp.search.consensus.polynomials import spread_of

GROSS = 3.5  # standard deviations


def findings_of(solutions: list[Solution], step: int) -> Findings:
    niches = [niche for solution in solutions for niche in solution.niches]
    hits, misses = np.sum([(0, 0), *(niche.counts(niche.covered) for niche in niches)], axis=0)
    counts = np.array([niche.counts(r.rows) for niche in niches for r in niche.rules if r.rows])
    return Findings(
        step=step,
        noise=misses / max(hits + misses, 1),
        noise_range=_noise_range(counts) if misses else None,
        noise_sigma=_sigma(solutions),
        changes_found=max((solution.changes for solution in solutions), key=len),
    )


def _noise_range(counts: np.ndarray) -> tuple[float, float] | None:
    """Part the rules where their shares of misses differ most, if that is more than chance does.

    `counts` has each rule's hits and misses. Rules that were sorted by chance alone differ by
    about half a bit each.
    """
    ordered = counts[np.argsort(counts[:, 1] / counts.sum(axis=1).clip(1), kind="stable")]
    quieter = ordered.cumsum(axis=0)[:-1]
    noisier = ordered.sum(axis=0) - quieter
    bits = contrast(*quieter.T, *noisier.T)
    if not len(bits) or bits.max() < len(counts) + CHANCE:
        return None
    low, high = (side[bits.argmax()] for side in (quieter, noisier))
    return low[1] / low.sum(), high[1] / high.sum()


def _sigma(solutions: list[Solution]) -> float | None:
    """Leave out gross misses, which are swaps. A spread that follows an input is no noise."""
    misses = [np.zeros(0)]
    for solution in (each for each in solutions if each.levels.errors.any()):
        own = np.full(solution.seen, np.nan)
        for niche in solution.niches:
            rewards = solution.memory.rewards[rows := solution.listed(niche.covered)]
            own[rows] = rewards - np.median([*rewards[~np.isnan(rewards)]] or [0])
        rows, points = solution.sample()
        known = ~np.isnan(own[rows])
        levels = np.zeros(known.sum(), np.intp)
        is_tested = known.any() and not solution.noise
        if is_tested and depends_on_inputs(own[rows[known]], levels, points[known]):
            return None
        misses.append(own[~np.isnan(own)])
    if not len(every := np.concatenate(misses)):
        return 0.0
    return float(every[abs(every) <= GROSS * (spread_of(every) or np.inf)].std())
