"""Round numbers and round dates for an axis, so that no mark comes from a single cell."""

from collections.abc import Iterator

import numpy as np

from xcsgp.plain_text import round_multiples, round_numbers

MOST_STEPS = 7

Marks = list[tuple[float, str]]


def number_marks(origin: float, low: float, high: float) -> Iterator[Marks]:
    """Yield ever fewer marks between two distances from `origin`, each with its own distance."""
    for step in round_numbers((high - low) / MOST_STEPS):
        values = round_multiples(step, origin + low, origin + high)
        yield [(value - origin, f"{value:.15g}") for value in values]


def date_marks(origin: np.datetime64, low: float, high: float) -> Iterator[Marks]:
    """Yield ever fewer marks between two distances from `origin`, which are in days."""
    ends = origin + (np.array([low, high]) * 86400).astype("timedelta64[s]")
    for unit in "YMDhms":
        first, last = ends.astype(f"datetime64[{unit}]").astype(np.int64).tolist()
        if last - first >= 2:
            break
    epoch = 1970 if unit == "Y" else 0
    for step in round_numbers(max(1, (last - first) / MOST_STEPS)):
        counts = np.array(round_multiples(step, first + 1 + epoch, last + epoch), np.int64) - epoch
        dates = counts.astype(f"datetime64[{unit}]")
        # An axis of hours or less shows the clock alone, which is shorter.
        texts = [str(date).rpartition("T")[2] + ":00" * (unit == "h") for date in dates]
        yield list(zip((dates - origin) / np.timedelta64(1, "D"), texts, strict=True))
