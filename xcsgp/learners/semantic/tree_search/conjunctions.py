"""Grow one conjunction around a seed row, by adding, dropping and swapping parts.

Each part is taken the way round that holds at the seed, so the conjunction always matches it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.bits import ALL, NONE, Words, bit, count_bits
from xcsgp.jit import entry_point, kernel
from xcsgp.jit.references import by_reference
from xcsgp.learners.semantic.evidence import contrast, lead

MOST_PARTS = 32
NO_PART = -1
# A conjunction is first made informative, then accurate, and then as general as it can be.
INFORM, PURIFY, GENERALIZE = range(3)
CHANCE_GAIN = 4.5  # a swap must gain this many times the root of the rows that it loses
COUNTS_PER_WORK = 40  # so many counts take as long as one node on 64 rows


@by_reference
class Terms(NamedTuple):
    """What one try to grow a conjunction aims at."""

    rate: float  # the share of the rows that are wanted
    price: float  # what a part costs, in bits
    rows_per_part: float  # the try is given up once its parts have fewer wanted rows each
    doubt: float  # the bits of evidence that misses are no noise; with 0, any miss is a fault


@by_reference
class Growth(NamedTuple):
    truths: Words  # [word, part]
    wanted: Words
    unwanted: Words
    chosen: NDArray[np.int64]  # the conjunction's parts
    flips: Words  # [part]: all ones if it is negated
    # A group is the rows that fail one chosen part alone; the last is those that fail none.
    totals: NDArray[np.int64]  # [group, wanted or not]
    counts: NDArray[np.int64]  # [group, wanted or not, part]: of those where the part is true
    work: NDArray[np.int64]


def new_growth(truths: Words, work: NDArray[np.int64]) -> Growth:
    """Make the working space for some parts. The caller then sets `wanted` and `unwanted`."""
    parts, groups = truths.shape[1], MOST_PARTS + 1
    chosen, flips = np.zeros(MOST_PARTS, np.int64), np.zeros(parts, np.uint64)
    totals, counts = np.zeros((groups, 2), np.int64), np.zeros((groups, 2, parts), np.int64)
    return Growth(truths, flips[:0], flips[:0], chosen, flips, totals, counts, work)


@entry_point
def grow(growth: Growth, seed: int, size: int, most: int, terms: Terms) -> int:
    """Improve the first `size` of `chosen`, and return their new number, or -1 on failure."""
    for part in range(len(growth.flips)):
        growth.flips[part] = NONE if growth.truths[seed >> 6, part] & bit(seed) else ALL
    stage, swapping = INFORM, False
    while True:
        _survey(growth, size, swapping, stage != GENERALIZE or swapping)
        hits, misses = growth.totals[size, 0], growth.totals[size, 1]
        if misses == 0 and not terms.doubt:
            stage = GENERALIZE
        elif stage == PURIFY and hits < terms.rows_per_part * size:
            return -1
        out, new = _best_move(growth, size, size < most, swapping, stage, terms)
        if out == new == NO_PART:
            if stage == PURIFY and not terms.doubt:
                return -1
            if stage == GENERALIZE and (swapping or terms.doubt):
                return size
            if stage == PURIFY or swapping:
                stage, swapping = stage + 1, False
            else:
                swapping = True
            continue
        if out != NO_PART:
            size -= 1
            growth.chosen[out] = growth.chosen[size]
        if new != NO_PART:
            growth.chosen[size], size = new, size + 1
        swapping = False


@kernel
def _survey(growth: Growth, size: int, swapping: bool, adding: bool) -> None:
    """Count each group's rows and, as far as the moves need it, each part's rows among them."""
    passes = 0
    for group in range(size + 1):
        for side in range(2):
            growth.totals[group, side] = 0
            for part in range(len(growth.flips) if swapping or group == size else 0):
                growth.counts[group, side, part] = 0
    for word in range(len(growth.wanted)):
        truths = growth.truths[word]
        fail_none, fail_one = growth.wanted[word] | growth.unwanted[word], NONE
        for place in range(size):
            holds = truths[growth.chosen[place]] ^ growth.flips[growth.chosen[place]]
            fail_none, fail_one = fail_none & holds, fail_one & holds | fail_none & ~holds
        for group in range(0 if fail_one else size, size + 1):
            rows = fail_none
            if group < size:
                rows = fail_one & ~(
                    truths[growth.chosen[group]] ^ growth.flips[growth.chosen[group]]
                )
            for side in range(2 if rows else 0):
                mask = rows & (growth.unwanted[word] if side else growth.wanted[word])
                growth.totals[group, side] += count_bits(mask)
                if mask and (swapping or (adding and group == size)):
                    counts, passes = growth.counts[group, side], passes + 1
                    for part in range(len(truths)):
                        counts[part] += count_bits(truths[part] & mask)
    counted = (passes + 20 * (size * swapping + 1)) * (len(growth.flips) + 16)
    growth.work[0] += (counted + 8 * len(growth.wanted) * (size + 1)) // COUNTS_PER_WORK


@kernel
def _best_move(
    growth: Growth, size: int, has_room: bool, swapping: bool, stage: int, terms: Terms
) -> tuple[int, int]:
    """Return the place to empty and the part to add. Either may be NO_PART."""
    hits, misses = growth.totals[size, 0], growth.totals[size, 1]
    best, move = _merit(hits, misses, hits, misses, stage, terms) + 1e-6, (NO_PART, NO_PART)
    for out in range(0 if swapping or stage == PURIFY else size):
        more_hits, more_misses = hits + growth.totals[out, 0], misses + growth.totals[out, 1]
        merit = _merit(more_hits, more_misses, hits, misses, stage, terms) + terms.price
        if merit > best:
            best, move = merit, (out, NO_PART)
    adding = has_room and not swapping and stage != GENERALIZE
    for out in range(0 if swapping else size, size + adding):
        for part in range(len(growth.flips)):
            kept = _holding(growth, size, 0, part)
            new_hits, new_misses = kept, _holding(growth, size, 1, part)
            if out < size:
                new_hits += _holding(growth, out, 0, part)
                new_misses += _holding(growth, out, 1, part)
            merit = _merit(new_hits, new_misses, hits, misses, stage, terms)
            merit -= terms.price * (out == size and stage == INFORM)
            merit -= CHANCE_GAIN * np.sqrt(hits - kept) * (stage == GENERALIZE)
            if merit > best and (stage != PURIFY or new_misses < misses):
                best, move = merit, (out if out < size else NO_PART, part)
    return move


@kernel
def _holding(growth: Growth, group: int, side: int, part: int) -> int:
    count = growth.counts[group, side, part]
    return growth.totals[group, side] - count if growth.flips[part] else count


@kernel
def _merit(
    hits: int, misses: int, old_hits: int, old_misses: int, stage: int, terms: Terms
) -> float:
    """Rate a conjunction for a stage. The old counts are those of the present conjunction."""
    if stage == INFORM:
        return lead(hits, misses, terms.rate)
    if stage == GENERALIZE:
        if not terms.doubt:
            return -1e18 if misses else float(hits)
        is_worse = (
            contrast(old_hits, old_misses, hits - old_hits, misses - old_misses) > terms.doubt
        )
        return -1e18 if is_worse else float(hits)
    if terms.doubt and contrast(hits, misses, old_hits - hits, old_misses - misses) < terms.doubt:
        return 0.0
    return hits * np.log2(hits / (hits + misses) / (old_hits / (old_hits + old_misses)))
