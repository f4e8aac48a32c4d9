"""Each block's life story: when it appeared, took off and peaked, and how it stands at the end.

docs/verdicts.md gives the reasons for these constants, and their measured error rates.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bbanalysis.frequency import Census
from bbanalysis.trends import curves, total_by_series

POPULATION_SHARE = 0.02
NICHE_SHARE = 1 / 3
LEAST_COPIES = 8
CLOSING_SHARE = 0.2  # of the run's steps
PERSISTENCE = 0.8  # of the closing snapshots
LEAST_T = 2.5

ESTABLISHED, RISING, DISPLACED, GONE, MINOR = "established", "rising", "displaced", "gone", "minor"


def closing(steps: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Mark the snapshots in the last fifth of a run."""
    return (steps > (1 - CLOSING_SHARE) * steps[-1]) | (steps == steps[-1])


def holds_a_place(census: Census) -> NDArray[np.bool_]:
    """Mark the counts in which a block has a real share of the population or of its own niche.

    The second test serves problems with so many niches that none has 2% of the population.
    """
    counts = census.counts
    frequency = counts["frequency"].to_numpy()
    of_population = POPULATION_SHARE * census.population[counts["snapshot"]]
    of_niche = np.maximum(NICHE_SHARE * counts["niche"].to_numpy(), LEAST_COPIES)
    return frequency >= np.fmin(of_population, of_niche)


def tell_stories(census: Census) -> pd.DataFrame:
    """Return first_seen, took_off, peak_step, peak_frequency, last_seen and status per series."""
    counts, steps = census.counts, census.steps
    at = counts["snapshot"].to_numpy()
    held, late, last = holds_a_place(census), closing(steps), at == len(steps) - 1
    timed = counts.assign(step=steps[at])
    by_series = timed.groupby("series")
    peaks = timed.loc[by_series["frequency"].idxmax()].set_index("series")

    present = total_by_series(census, last) > 0
    persistence = total_by_series(census, held & late[at]) / late.sum()
    established = present & (persistence >= PERSISTENCE)
    rising = np.zeros_like(established)
    newcomers = np.flatnonzero((total_by_series(census, held & last) > 0) & ~established)
    shares = curves(census, newcomers).to_numpy().T / np.maximum(census.population, 1)
    rising[newcomers] = [_is_rising(share, int(np.argmax(late))) for share in shares]

    return pd.DataFrame(
        {
            "first_seen": by_series["step"].min(),
            "took_off": timed[held].groupby("series")["step"].min().astype("Int64"),
            "peak_step": peaks["step"],
            "peak_frequency": peaks["frequency"],
            "last_seen": by_series["step"].max(),
            "status": np.select([established, rising, present], [ESTABLISHED, RISING, MINOR], GONE),
        },
        index=census.series.index,
    )


def _is_rising(share: NDArray[np.float64], closing_from: int) -> bool:
    """Test the increments of arcsin √share, which under drift are independent and of one size.

    They are taken over the closing snapshots, or since the block was last absent if that is later.
    """
    start = max(closing_from - 1, 0, *np.flatnonzero(share == 0))
    gains = np.diff(np.arcsin(np.sqrt(share[start:])))
    if len(gains) < 3:
        return False
    return bool(gains.mean() * np.sqrt(len(gains)) > LEAST_T * gains.std(ddof=1))
