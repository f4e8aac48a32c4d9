"""Make a matplotlib figure of a sketch, with real axes, for a PDF or to be changed."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.transforms import Affine2D, Bbox

from bbanalysis.output.figures.sketch import Area, Cells, Line, Panel, Sketch, Text
from xcsgp.figures import figure_style, with_fonts
from xcsgp.plain_text import one_line

_ANCHORS = {"start": "left", "middle": "center", "end": "right"}


@figure_style()
def as_figure(sketch: Sketch) -> Figure:
    figure = Figure(figsize=(sketch.width, sketch.height))
    shares = Affine2D().scale(1 / sketch.width, -1 / sketch.height).translate(0, 1)
    inches = shares + figure.transFigure
    for panel in sketch.panels:
        _add_panel(figure, panel, shares)
    for order, mark in enumerate(sketch.marks, 1):
        if isinstance(mark, Text):
            figure.text(
                *(mark.x, mark.y, one_line(mark.text)),
                transform=inches,
                size=mark.size,
                color=mark.colour,
                weight="bold" if mark.bold else "normal",
                family="monospace" if mark.mono else "sans-serif",
                ha=_ANCHORS[mark.anchor],
                rotation=90 * mark.turned,
                rotation_mode="anchor",
                zorder=order,
            )
        elif isinstance(mark, Cells):
            axes = _axes(figure, mark, shares)
            axes.imshow(mark.colours, aspect="auto", interpolation="none")
            axes.set_axis_off()
        else:
            figure.add_artist(_artist(mark, transform=inches, zorder=order))
    return with_fonts(figure)


def _axes(figure: Figure, box: Panel | Cells, shares: Affine2D) -> Axes:
    corners = [(box.left, box.top + box.height), (box.left + box.width, box.top)]
    return figure.add_axes(Bbox(shares.transform(corners)).bounds)


def _add_panel(figure: Figure, panel: Panel, shares: Affine2D) -> None:
    axes = _axes(figure, panel, shares)
    axes.set_xscale("log" if panel.x.log else "linear")
    if panel.y.log:
        axes.set_yscale("function", functions=(np.log1p, np.expm1))
    axes.minorticks_off()
    for axis, ours, label in zip(
        (axes.xaxis, axes.yaxis), (panel.x, panel.y), panel.labels(), strict=True
    ):
        axis.set_ticks([value for value, _ in ours.ticks], [text for _, text in ours.ticks])
        axis.set_label_text(ours.label, size=label.size, va="baseline")
        axis.set_label_coords(label.x, label.y, shares + figure.transFigure)
    axes.set(xlim=panel.x[:2], ylim=panel.y[:2])
    for order, mark in enumerate(panel.marks):
        artist = _artist(mark, zorder=1 + order / len(panel.marks), clip_on=False)
        (axes.add_line if isinstance(mark, Line) else axes.add_patch)(artist)


def _artist(mark: Line | Area, **style: Any) -> Any:
    if isinstance(mark, Area):
        corners = list(zip(mark.xs, mark.ys, strict=True))
        return Polygon(corners, facecolor=mark.colour, alpha=mark.opacity, linewidth=0, **style)
    style |= {
        "linestyle": mark.dash,
        "color": mark.colour,
        "linewidth": mark.width,
        "solid_capstyle": "butt",
    }
    return Line2D(mark.xs, mark.ys, **style)
