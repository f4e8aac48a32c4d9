"""When each block appeared, took off and peaked, and how it stands at the end.

The closing snapshots are those in the last fifth of the run's steps. A block holds a place in a
snapshot if its frequency is at least 2% of the population, or at least 8 and a third of its
holders' action set size. The second test serves problems such as the 20-multiplexer, whose 64
optimal classifiers cannot each have 2%. `took_off` is the first step at which it holds a place.

A status is the first of these that applies:

- `established`: It is in the last snapshot, and holds a place in 80% of the closing ones.
- `rising`: It holds a place in the last three snapshots. Its mean share there is at least 1.5 times
  that over all earlier ones, and above that over the closing ones.
- `established`: It is correct and steady, and it matches a point that no stronger block does.
- `displaced`: It took off and has fallen to half its peak. Meanwhile a block of its group that
  contains it, and is not known to be wrong, gained at least a quarter of what it lost.
- `minor`: It is in the last snapshot.
- `gone`: It is not.

The third case is for a niche that many similar blocks share, so that none of them holds a place,
and for problems with so many niches that each has few classifiers. The stronger blocks are those of
the first two cases, and the more frequent ones of the third. In a multi-step run only those of the
same action count. A block is steady in either of two cases:

- It is in every closing snapshot. Its mean frequency there is at least 0.5% of the population, 5
  copies, and half its peak.
- It has half of its niche, and an experienced classifier, in 80% of the closing snapshots and in at
  least three.

Drift can give a correct block a large share in one run, but seldom gives it to the same block in
most runs. So a block keeps the status `established` only if it thrives, in the same group, in more
than half of the folder's runs. For a building block, only the runs that judge it correct count.
Otherwise its `status` is `minor`. The column `status_in_run` has the status by the cases above.

Recurrence decides that word alone. A block that thrives in one run of ten is still a building block
of that run, and counts toward its coverage. With real inputs, two runs seldom find the same
threshold, so few blocks are established; `parts.csv` shows the arithmetic that they share.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bbanalysis.counting.census import Census
from bbanalysis.counting.trends import total_by_series

POPULATION_SHARE = 0.02
NICHE_SHARE = 1 / 3
LEAST_COPIES = 8
CLOSING_SHARE = 0.2  # of the run's steps
PERSISTENCE = 0.8  # of the closing snapshots
RECENT = 3  # snapshots
GROWTH = 1.5
STEADY_SHARE, STEADY_COPIES = 0.005, 5
OWN_NICHE = 0.5
FALLEN_TO = 0.5  # of its peak

ESTABLISHED, RISING, DISPLACED, GONE, MINOR = "established", "rising", "displaced", "gone", "minor"
LEADING = "leading"  # which is said of a rare block of the best program
THRIVING = ESTABLISHED, RISING, LEADING
DELIVERED, KEPT = "delivered", "kept"  # which, with GONE, are said of the rules of lists


def closing(steps: NDArray[np.int64], since: int = 0) -> NDArray[np.bool_]:
    """Mark the snapshots in the last fifth of a run, or of what follows its last change."""
    return (steps - since > (1 - CLOSING_SHARE) * (steps[-1] - since)) | (steps == steps[-1])


def holds_a_place(census: Census) -> NDArray[np.bool_]:
    """Mark the counts in which a block has a real share of the population or of its own niche.

    The second test serves problems with so many niches that none has 2% of the population.
    """
    counts = census.counts
    frequency = counts["frequency"].to_numpy()
    of_population = POPULATION_SHARE * census.population[counts["snapshot"]]
    of_niche = np.maximum(NICHE_SHARE * counts["niche"].to_numpy(), LEAST_COPIES)
    return frequency >= np.fmin(of_population, of_niche)


def follow_series(census: Census) -> pd.DataFrame:
    """Return each series' first_seen, took_off, peak_step, peak_frequency, last_seen and status.

    `steady` marks those that keep a smaller share through every closing snapshot.
    """
    counts, steps = census.counts, census.steps
    at = counts["snapshot"].to_numpy()
    held, late, last = holds_a_place(census), closing(steps, census.since), at == len(steps) - 1
    timed = counts.assign(step=steps[at])
    by_series = timed.groupby("series")
    peaks = timed.loc[by_series["frequency"].idxmax()].set_index("series")

    present = total_by_series(census, last) > 0
    persistence = total_by_series(census, held & late[at]) / late.sum()
    established = present & (persistence >= PERSISTENCE)
    share = counts["frequency"].to_numpy() / census.population[at]
    recent = at >= len(steps) - RECENT
    recent_mean = total_by_series(census, share * recent) / RECENT
    earlier_mean = total_by_series(census, share * ~recent) / max(len(steps) - RECENT, 1)
    closing_mean = total_by_series(census, share * late[at]) / late.sum()
    rising = total_by_series(census, held & recent) == RECENT
    rising &= (recent_mean >= GROWTH * earlier_mean) & (recent_mean > closing_mean)

    closing_frequency = total_by_series(census, counts["frequency"] * late[at]) / late.sum()
    steady = (total_by_series(census, late[at]) == late.sum()) & (closing_mean >= STEADY_SHARE)
    steady &= closing_frequency >= np.maximum(
        STEADY_COPIES, FALLEN_TO * peaks["frequency"].to_numpy()
    )
    # With hundreds of niches, a block may have its own almost to itself and yet have few copies.
    owns = (counts["frequency"] >= OWN_NICHE * counts["niche"]) & (counts["experienced"] > 0)
    steady |= total_by_series(census, owns & late[at]) >= max(PERSISTENCE * late.sum(), RECENT)
    steady &= present

    return pd.DataFrame(
        {
            "first_seen": by_series["step"].min(),
            "took_off": timed[held].groupby("series")["step"].min().astype("Int64"),
            "peak_step": peaks["step"],
            "peak_frequency": peaks["frequency"],
            "last_seen": by_series["step"].max(),
            "status": np.select([established, rising, present], [ESTABLISHED, RISING, MINOR], GONE),
            "steady": steady,
            "closing_frequency": closing_frequency,
        },
        index=census.series.index,
    )


def kept_since(census: Census) -> pd.Series:
    """Return, for each series in the last snapshot, the step from which every snapshot has it."""
    counts = census.counts
    later = counts.groupby("series").cumcount(ascending=False)
    unbroken = counts[counts["snapshot"] + later == len(census.steps) - 1]
    first = unbroken.groupby("series")["snapshot"].min()
    return pd.Series(census.steps[first], first.index, "Int64")


def unconfirmed(runs: Sequence[pd.DataFrame]) -> list[pd.Index]:
    """List each run's established blocks that thrive in no more than half of the runs.

    Drift can establish a block in one run, but seldom the same block in most of them.
    A run that judged a block wrong lends no support to one that judged it correct.
    """
    thriving = [blocks[blocks["status"].isin(THRIVING)] for blocks in runs]
    names = ["action", "payoff", "block", "building_block"]
    keys = [list(blocks[names].itertuples(index=False, name=None)) for blocks in thriving]
    times = Counter(key for own in keys for key in set(own))
    recurring = {key for key, count in times.items() if count > len(runs) / 2}
    return [
        blocks.index[
            (blocks["status"] == ESTABLISHED) & np.array([k not in recurring for k in own], bool)
        ]
        for blocks, own in zip(thriving, keys, strict=True)
    ]
