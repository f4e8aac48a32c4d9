"""Draw the pictures of formulas and scorecards."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from xcsgp.figures import COLOURS, DASHES, figure_style, inline_svg, printed_length
from xcsgp.fitting.report.dots import Dots, Floats
from xcsgp.fitting.report.drawing import DOWN, FAINT, GREY, INK, UP, placed_axes
from xcsgp.fitting.report.effects import Effect, Sums
from xcsgp.fitting.report.misses import Misses
from xcsgp.plain_text import one_line, round_multiples, round_numbers
from xcsgp.rules.odds import Odds

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

LEAST_HEIGHT = 0.2  # of the highest curve's range, so that a trifling term does not fill a picture
AXIS_LETTERS, LONGEST = 36, 14  # that fit along an axis, and in the name of a level
WIDTH = 2.9  # inches
BAND = 0.16  # its opacity


@figure_style()
def effect_svgs(effects: list[Effect], sums: Sums, label: str, key: int) -> list[str]:
    ends = [_ends(effect) for effect in effects]
    least = LEAST_HEIGHT * max((high - low for low, high in ends), default=0) or 1
    name = label if printed_length(label) <= LONGEST else "the value"
    unit = f"{'factor on' if sums.is_exponent else 'added to'} {one_line(name)}"
    unit, svgs = "points" if sums.is_points else unit, []
    for number, (effect, (low, high)) in enumerate(zip(effects, ends, strict=True), 1):
        longest = max((printed_length(_short(text)) for _, text in effect.levels), default=0)
        is_slanted = len(effect.levels) * (longest + 1) > AXIS_LETTERS
        figure, axes = _panel(1.75, 0.22 + is_slanted * 0.048 * longest)
        margin = max(0.06 * (high - low), (least - (high - low)) / 2)
        axes.set(ylim=(low - margin, high + margin), ylabel=unit)
        _mark(axes.yaxis, low - margin, high + margin, sums.is_exponent)
        axes.axhline(0, color=GREY, linewidth=0.6, zorder=0)
        for score, curve in effect.curves.items():
            _curve(axes, effect, curve, list(sums.terms).index(score))
        if effect.dots:
            _dots(axes, effect.dots)
        _mark_column(axes, effect, is_slanted)
        svgs.append(_svg(figure, axes, f"term-{key}-{number}"))
    return svgs


@figure_style()
def miss_svgs(misses: Misses, label: str) -> list[str]:
    """Draw true values and residuals against the predictions, and how the residuals spread."""
    from matplotlib.ticker import PercentFormatter

    (predicted, true), (along, *ends), name = misses.dots, misses.band, _short(label, 22)
    residual = "true ÷ predicted" if misses.is_logged else "true \N{MINUS SIGN} predicted"
    is_flat = np.ptp(along) <= 1e-9 * abs(along).max()
    if is_flat:  # a band at one prediction would have no width
        half = np.ptp(true) / 20 or 1
        along, ends = along[0] + np.array([-half, half]), [np.repeat(end[0], 2) for end in ends]
    svgs = []
    for y_label, slope in ((f"true {name}", 1), (residual, 0)):
        figure, axes = _panel(2.15, 0.4)
        base = (1 - slope) * (predicted[0] if is_flat else along)
        axes.fill_between(
            along, ends[0] - base, ends[1] - base, color=DOWN, alpha=BAND, linewidth=0
        )
        axes.plot(along, along * slope, color=DOWN)
        size = 3 if len(true) < 150 else 2
        axes.plot(
            predicted,
            true - (1 - slope) * predicted,
            "o",
            color=INK,
            markersize=size,
            markeredgewidth=0,
            alpha=0.7,
        )
        axes.set(xlabel=f"predicted {name}", ylabel=y_label)
        _mark(axes.xaxis, *axes.get_xlim(), misses.is_logged)
        _mark(axes.yaxis, *axes.get_ylim(), misses.is_logged)
        svgs.append(_svg(figure, axes, f"misses-{slope}"))
    figure, axes = _panel(2.15, 0.4)
    axes.stairs(misses.shares, misses.edges, fill=True, color=GREY)
    axes.axvline(0, color=DOWN)
    axes.set(xlabel=residual, ylabel="share of the rows")
    axes.locator_params("y", nbins=5, steps=[1, 2, 5, 10])
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    _mark(axes.xaxis, *axes.get_xlim(), misses.is_logged)
    return [*svgs, _svg(figure, axes, "residuals")]


@figure_style()
def risk_svg(odds: Odds, dots: Dots, name: str) -> str:
    """Draw the chance along the points or, if several classes have points, along itself."""
    from matplotlib.ticker import PercentFormatter

    figure, axes = placed_axes((4.1, 2.7), (0.155, 0.15, 0.82, 0.82))
    if odds.lone is None:
        axes.plot([0, 1], [0, 1], color=DOWN)
        axes.set(xlabel="chance that a class was given", ylabel="share that had the class")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    else:
        ends = [odds.even - 2 * odds.doubling, odds.even + 2 * odds.doubling, *dots.x]
        points = np.linspace(min(ends) - odds.doubling / 2, max(ends) + odds.doubling / 2, 100)
        axes.plot(points, odds.lone_chances(points), color=DOWN)
        axes.axvline(odds.threshold, color=UP, linewidth=0.9, linestyle="--")
        axes.set(xlabel="points", ylabel=f"chance of {_short(name, 24)}")
        _mark(axes.xaxis, points[0], points[-1], most=9)
    _dots(axes, dots)
    axes.set_ylim(-0.02, 1.02)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", color=FAINT, linewidth=0.6)
    return inline_svg(figure, "risk")


def key_of(place: int) -> str:
    """Return the colour of a score's curves."""
    return COLOURS[place % len(COLOURS)]


def _ends(effect: Effect) -> tuple[float, float]:
    values = [each.ravel() for each in effect.curves.values()]
    shown = np.concatenate([*values, effect.dots.y if effect.dots else [], [0]])
    low, high = shown[np.isfinite(shown)].min(), shown[np.isfinite(shown)].max()
    if effect.dots:  # a very wide interval is cut off
        room = (high - low) / 4
        ends = np.concatenate([effect.dots.low, effect.dots.high, [low, high]])
        low, high = max(ends.min(), low - room), min(ends.max(), high + room)
    return low, high


def _curve(axes: Axes, effect: Effect, curve: Floats, place: int) -> None:
    style: Any = {"color": key_of(place), "linestyle": DASHES[place // len(COLOURS) % len(DASHES)]}
    along = len(effect.x) - len(effect.levels)
    half = 0.35 if not along else np.ptp(effect.x) / 25
    # A level is a short line of its own. NaN parts it from the one before.
    x = np.append(effect.x[:along], effect.x[along:, None] + [np.nan, -half, half])
    mean, low, high = (np.append(each[:along], np.repeat(each[along:], 3)) for each in curve)
    if not np.allclose(low, high, 1e-6, 1e-9 * np.nanmax(abs(curve)), equal_nan=True):
        axes.fill_between(x, low, high, color=style["color"], alpha=BAND, linewidth=0)
    axes.plot(x, mean, linewidth=1.6, **style)


def _dots(axes: Axes, dots: Dots) -> None:
    axes.vlines(dots.x, dots.low, dots.high, color=INK, linewidth=0.6, alpha=0.55, zorder=3)
    axes.plot(dots.x, dots.y, "o", color=INK, markersize=3, markeredgewidth=0, zorder=3)


def _mark_column(axes: Axes, effect: Effect, is_slanted: bool) -> None:
    along = effect.x[: len(effect.x) - len(effect.levels)]
    marks = effect.marks or (_marks(along[0], along[-1], most=6) if len(along) else [])
    if len(along) and effect.levels:
        marks = [(x, text) for x, text in marks if x < along[-1] - np.ptp(along) / 50]
    marks = [*marks, *((x, _short(text)) for x, text in effect.levels)]
    slant: Any = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_slanted else {}
    axes.set_xticks([x for x, _ in marks], [text for _, text in marks], **slant)


def _mark(axis: Axis, low: float, high: float, is_logged: bool = False, most: int = 6) -> None:
    marks = _log_marks(low, high) if is_logged else _marks(low, high, most)
    axis.set_ticks([x for x, _ in marks], [text for _, text in marks])


def _marks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    """Mark round numbers, as many as there is room for."""
    for step in round_numbers((high - low or 1) / most):
        marks = [(x, _number(x, step)) for x in round_multiples(step, low, high)]
        if len(marks) <= 2 or len(marks) * max(len(t) + 2 for _, t in marks) <= 6 * most:
            break
    return marks


def _log_marks(low: float, high: float) -> list[tuple[float, str]]:
    """Mark round numbers at their logarithms."""
    low, high = max(low, -700), min(high, 700)
    if high - low < math.log(6):
        return [(math.log(x), text) for x, text in _marks(math.exp(low), math.exp(high), 6)]
    powers = range(math.floor(low / math.log(10)), math.ceil(high / math.log(10)))
    digits = (1, 2, 5) if high - low < 4 else (1, 3) if high - low < 7 else (1,)
    values = [digit * 10.0**power for power in powers for digit in digits]
    marks = [(math.log(x), _number(x, x)) for x in values if low <= math.log(x) <= high]
    return marks[:: 1 + len(marks) // 8]


def _number(value: float, step: float) -> str:
    """Spell a mark in a few letters. Where marks lie far apart, k, M and G stand for zeros."""
    for unit, size in (("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if value and max(size, 5e3) <= step < 1e12:
            return _number(value / size, 0) + unit
    return f"{value + 0:.12g}".replace("-", "\N{MINUS SIGN}")


def _panel(height: float, below: float) -> tuple[Figure, Axes]:
    """Make a third of a page's width, with so many inches for the axes and for the text below."""
    whole = height + below + 0.06
    return placed_axes((WIDTH, whole), (0.2, below / whole, 0.76, height / whole))


def _svg(figure: Figure, axes: Axes, name: str) -> str:
    """Leave the marks on the left the room that they take."""
    letters = max((len(each.get_text()) for each in axes.get_yticklabels()), default=0)
    left, box = min(0.5, (0.3 + 0.072 * max(letters, 4)) / WIDTH), axes.get_position()
    axes.set_position((left, box.y0, 0.95 - left, box.height))
    return inline_svg(figure, name)


def _short(text: str, most: int = LONGEST) -> str:
    """The page has each name in full, beside its picture."""
    text = one_line(text)
    return text if len(text) <= most else f"{text[: most - 5]}\N{HORIZONTAL ELLIPSIS}{text[-4:]}"
