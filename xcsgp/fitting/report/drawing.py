"""Draw the report's pictures. The page itself holds their captions, so that long names can wrap."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from xcsgp.figures import COLOURS, figure_style, inline_svg
from xcsgp.fitting.report.pictures import Picture

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

DOWN, UP = COLOURS[:2]
INK, GREY, FAINT = "#1c2229", "#8a949e", "#dde2e7"
PALE = 0.3  # the opacity of bars whose rows the rule does not take
HEIGHT = 1.45  # of each half of a picture, in tallest bars; the rest is room for the counts


@figure_style()
def comparison_svgs(pictures: list[list[Picture]]) -> list[list[str]]:
    """Draw them all on one pair of axes, since making axes takes longer than drawing on them."""
    figure, axes = placed_axes((2.9, 1.5), (0.04, 0.13, 0.92, 0.87))
    axes.yaxis.set_visible(False)
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.set_ylim(-HEIGHT, HEIGHT)
    axes.axhline(0, color=GREY, linewidth=0.6, clip_on=False)

    def svg(picture: Picture, name: str) -> str:
        axes.set_xticks([x for x, _ in picture.marks], [text for _, text in picture.marks])
        axes.tick_params(bottom=picture.bound is not None)
        axes.set_xlim(picture.limits)
        artists = [each for half in (0, 1) for each in _half(axes, picture, half)]
        if picture.bound is not None:
            artists.append(axes.axvline(picture.bound, color=INK, linewidth=0.9, clip_on=False))
        text = inline_svg(figure, name)
        for artist in artists:
            artist.remove()
        return text

    return [
        [svg(picture, f"picture-{rule}-{k}") for k, picture in enumerate(of_a_rule, 1)]
        for rule, of_a_rule in enumerate(pictures, 1)
    ]


def _half(axes: Axes, picture: Picture, half: int) -> list[Artist]:
    """Draw the upward or the downward bars, with their counts."""
    from matplotlib.collections import PolyCollection
    from matplotlib.colors import to_rgba

    sign, colour = ((1, UP), (-1, DOWN))[half]
    heights, gap = picture.heights[half], 0.2 if picture.bound is None else 0.05
    shown = np.flatnonzero(heights)
    corners = [
        [(x + gap, 0), (x + gap, y), (x + 1 - gap, y), (x + 1 - gap, 0)]
        for x, y in zip(shown, sign * heights[shown], strict=True)
    ]
    fills = [to_rgba(colour, 1 if holds else PALE) for holds in picture.holds[shown]]
    bars = PolyCollection(corners, facecolors=fills, linewidths=0, clip_on=False)
    artists: list[Artist] = [axes.add_collection(bars, autolim=False)]
    for side, total in enumerate(picture.totals[half]):
        if picture.bound is None:
            x, y, align = side + 0.5, heights[side] + 0.2, "center"
        else:  # beside the threshold, on the side that it counts
            x, y, align = (
                picture.bound + (side - 0.5) * np.ptp(picture.limits) / 30,
                1.22,
                ("right", "left")[side],
            )
        artists.append(
            axes.text(x, sign * y, total, color=colour, size=8, ha=align, va="center_baseline")
        )
    return artists


@figure_style()
def front_svg(rows: list[dict[str, Any]]) -> str:
    """Draw each model's accuracy or R² against its size, on a scale that spreads small sizes."""
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    figure, axes = placed_axes((4.1, 2.7), (0.155, 0.15, 0.83, 0.74))
    places = np.sqrt([row["size"] for row in rows])
    chosen = [row["chosen"] for row in rows].index(True)
    name = "r2" if "train_r2" in rows[0] else "accuracy"
    for key, label, colour, dashes in (
        (f"train_{name}", "training", GREY, "--"),
        (f"test_{name}", "held out", DOWN, "-"),
    ):
        if None not in (shares := [row[key] for row in rows]):
            axes.plot(places, shares, dashes, marker="o", markersize=3.5, color=colour, label=label)
    axes.axvline(places[chosen], color="#ffe7a3", linewidth=9, zorder=0, label="the marked model")
    marked = [chosen]
    for k, place in enumerate(places):
        if abs(places[marked] - place).min() > 0.06 * places.max():
            marked.append(k)
    axes.set_xticks(places[marked], [str(rows[k]["size"]) for k in marked])
    low, high = axes.dataLim.intervaly
    low = max(low, min(high - 1, -0.5))  # R² has no lower end
    margin = max(0.06 * (high - low), 0.015)  # else a trifling difference would fill the chart
    ticks = np.asarray(MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low - margin, high + margin))
    axes.set_yticks(ticks[(ticks < 1.001) & ((ticks > -0.001) | (name == "r2"))])
    axes.set_ylim(low - margin, high + margin)
    if name == "accuracy":
        decimals = int(ticks[1] - ticks[0] < 0.009)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=decimals))
    axes.grid(axis="y", color=FAINT, linewidth=0.6)
    axes.set(xlabel="size", ylabel="R²" if name == "r2" else name)
    axes.legend(loc="lower left", bbox_to_anchor=(-0.05, 1), ncols=3, borderaxespad=0.3)
    return inline_svg(figure, "front")


def placed_axes(
    inches: tuple[float, float], place: tuple[float, float, float, float]
) -> tuple[Figure, Axes]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=inches)
    return figure, figure.add_axes(place)
