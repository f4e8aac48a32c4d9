"""A function beside the fits of a population and of its rules, and their errors."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bbanalysis.drawing.labels import CHARACTER, labels
from bbanalysis.drawing.sheet import NARROW, Entry, Sheet, note
from xcsgp.figures import COLOURS, PAGE_WIDTH
from xcsgp.language.functions import Floats
from xcsgp.language.points import PointSet

MOST_DOTS, MOST_ALONG, CELLS = 1000, 2000, 128


def draw_fit(points: PointSet, values: Floats, fits: Mapping[str, Floats], sheet: Sheet) -> None:
    """`fits` has what the population and the rules give at the points, by their names."""
    draw = {1: _draw_curves, 2: _draw_maps}.get(len(points.domain.inputs), _draw_dots)
    draw(points, values, fits, sheet)


def _draw_curves(
    points: PointSet, values: Floats, fits: Mapping[str, Floats], sheet: Sheet
) -> None:
    along = points.domain.values(points.points)[:, 0]
    rows = np.argsort(along)[:: -(-len(along) // MOST_ALONG)]
    style = {"marker": ".", "markersize": 3} if len(rows) <= 100 else {}
    top, bottom = _two_panels(sheet, "The function and its fits", _names(points)[0])
    (line,) = top.plot(along[rows], values[rows], color="#cccccc", linewidth=5)
    key = [Entry("the function", line)]
    for (name, fit), colour in zip(fits.items(), COLOURS, strict=False):
        look: dict[str, Any] = {"color": colour, "linewidth": 0.9, "zorder": 9 - len(key), **style}
        key.append(Entry(name, top.plot(along[rows], fit[rows], **look)[0]))
        bottom.plot(along[rows], (fit - values)[rows], **look)
    sheet.add_row(0)
    sheet.add_key(NARROW, key)


def _draw_dots(points: PointSet, values: Floats, fits: Mapping[str, Floats], sheet: Sheet) -> None:
    rows = np.random.default_rng(0).permutation(points.size)[:MOST_DOTS]
    top, bottom = _two_panels(sheet, "The fits", "the function's value")
    ends, key = [values.min(), values.max()], list[Entry]()
    top.plot(ends, ends, color="#cccccc", linewidth=1)
    for (name, fit), colour in zip(fits.items(), COLOURS, strict=False):
        look = dict[str, Any](color=colour, marker=".", markersize=3, ls="", zorder=9 - len(key))
        key.append(Entry(name, top.plot(values[rows], fit[rows], **look)[0]))
        bottom.plot(values[rows], (fit - values)[rows], **look)
    sheet.add_row(0)
    sheet.add_key(NARROW, [*key, note(f"Each dot is one of {len(rows):,} points.")])


def _two_panels(sheet: Sheet, title: str, across: str) -> tuple[Any, Any]:
    sheet.add_row(2.6)
    titles = title, "Their errors: the fit less the function"
    first, second = (sheet.add_axes(PAGE_WIDTH / 2, [each], left=0.62) for each in titles)
    second.axhline(0, color="#cccccc", linewidth=1)
    for axes in (first, second):
        axes.set_xlabel(across)
        axes.locator_params(nbins=5)
        # A factor such as 1e6 would otherwise stand above the axis, where the title is.
        axes.yaxis.set_major_formatter("{x:.4g}")
    return first, second


def _draw_maps(points: PointSet, values: Floats, fits: Mapping[str, Floats], sheet: Sheet) -> None:
    """Each cell shows the nearest point, since a user's own function is known only at those."""
    from matplotlib.colors import Normalize
    from scipy.spatial import KDTree

    inputs = points.domain.inputs
    lows, highs = np.array([each[1:3] for each in inputs], float).T
    axis = [np.linspace(0, 1, min(each.high - each.low + 1, CELLS)) for each in inputs]
    shares = (points.points - lows) / np.maximum(highs - lows, 1)
    nearest = KDTree(shares).query(np.stack(np.meshgrid(*axis), axis=-1))[1]
    margins = [0 if each.places else 0.5 for each in inputs]
    extent: Any = [
        e for i, m in zip(inputs, margins, strict=True) for e in (i.ends[0] - m, i.ends[1] + m)
    ]
    errors = {f"Error of {name}": fit - values for name, fit in fits.items()}
    largest = max(float(np.nanquantile(abs(each), 0.99)) for each in errors.values()) or 1.0
    maps = {"The function": values} | {name.capitalize(): fit for name, fit in fits.items()}
    for panels, shades, norm, label in (
        (maps, "viridis", Normalize(values.min(), values.max()), "value"),
        (errors, "RdBu_r", Normalize(-largest, largest), "the fit less the function"),
    ):
        sheet.add_row(PAGE_WIDTH / 3)
        for title, shown in panels.items():
            axes = sheet.add_axes(PAGE_WIDTH / 3, [title], left=0.55, right=0.12)
            look = dict[str, Any](origin="lower", interpolation="nearest", aspect="auto")
            image = axes.imshow(shown[nearest], shades, norm, extent=extent, **look)
            axes.set(xlabel=_names(points)[0], ylabel=_names(points)[1])
            axes.locator_params(nbins=3)
            axes.grid(visible=False)
        sheet.add_row(0.6)
        bar = sheet.add_axes(NARROW, left=0.55, top=0.08, right=0.25, bottom=0.42)
        sheet.figure.colorbar(image, bar, orientation="horizontal", label=label)
        bar.locator_params(axis="x", nbins=5)


def _names(points: PointSet) -> list[str]:
    return [lines[0] for lines in labels(points.domain.names, int(1.6 / CHARACTER), 1)]
