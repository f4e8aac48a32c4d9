"""The scale and the ticks of an axis."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

UNEVEN = 8  # times the first gap between snapshots that the widest is


class Axis(NamedTuple):
    low: float
    high: float
    ticks: Sequence[tuple[float, str]] = ()
    label: str = ""
    log: bool = False
    shift: float = 0  # which lets a logarithmic axis show 0

    def place(self, values: Any) -> Any:
        """Map values to 0..1."""
        scaled = np.log if self.log else np.float64
        low, high = scaled(self.low + self.shift), scaled(self.high + self.shift)
        return (scaled(np.asarray(values, float) + self.shift) - low) / (high - low)

    def unlabelled(self) -> "Axis":
        return self._replace(ticks=[(value, "") for value, _ in self.ticks], label="")


def linear_axis(low: float, high: float, label: str = "", most: int = 4, least: float = 1) -> Axis:
    """Put ticks at round values, at least `least` apart."""
    high = high if high > low else low + 1
    rough = max((high - low) / most, least)
    unit = 10 ** math.floor(math.log10(rough))
    gap = next(unit * each for each in (1, 2, 5, 10) if unit * each >= rough)
    values = [gap * k for k in range(math.ceil(low / gap), math.floor(high / gap) + 1)]
    return Axis(low, high, [(value, short_number(value)) for value in values], label)


def frequency_axis(highest: float, label: str, log: bool) -> Axis:
    """Early snapshots have a few copies of a block, which only a logarithmic axis shows."""
    if not log or highest < 20:
        return linear_axis(0, 1.04 * highest, label, most=5, least=1 if highest > 2 else 0.1)
    ticks = [0, *(10**power for power in range(math.floor(math.log10(highest)) + 1))]
    return Axis(
        0, 1.2 * highest, [(t, short_number(t)) for t in ticks], f"{label} (log scale)", True, 1
    )


def step_axis(steps: Any, label: str = "learning problems", most: int = 4) -> Axis:
    """Show steps from 0 unless they start late, and by their logarithm if they start densely."""
    first, last, gaps = float(steps[0]), float(steps[-1]), np.diff(steps)
    if len(steps) > 3 and first > 0 and gaps.max() >= UNEVEN * gaps[0] and last > 10 * first:
        powers = range(math.ceil(math.log10(first)), math.floor(math.log10(last)) + 1)
        ticks = [(10.0**power, short_number(10**power)) for power in powers]
        return Axis(first, last, ticks, label and f"{label} (log scale)", log=True)
    return linear_axis(0 if first < last / 2 or first == last else first, last, label, most)


def short_number(value: float) -> str:
    """Print a tick.

    >>> short_number(500), short_number(25_000), short_number(1_500_000)
    ('500', '25k', '1.5M')
    """
    scale, suffix = (1e6, "M") if value >= 1e6 else (1e3, "k") if value >= 1e3 else (1, "")
    return f"{value / scale:g}{suffix}"


def fitted_line(axis: Axis, steps: Any, intercept: float, slope: float) -> tuple[Any, Any]:
    """Return the part of a regression line that is not below 0."""
    first, last = float(steps[0]), float(steps[-1])
    if slope:
        zero = min(max(-intercept / slope, first), last)
        first, last = (zero, last) if slope > 0 else (first, zero)
    xs = np.geomspace(first, last, 40) if axis.log else np.array([first, last])
    return xs, np.maximum(intercept + slope * xs, 0)
