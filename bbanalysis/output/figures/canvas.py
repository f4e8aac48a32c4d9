"""A figure laid out by hand, in inches from its top left corner.

matplotlib's layout engines and legends draw everything twice, which a study cannot afford.
"""

import re
import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from xcsgp.figures import PAGE_WIDTH
from xcsgp.language import is_ternary

GREY = "#666666"
FAINT = "#bbbbbb"
SMALL = 7.5  # points


class Canvas:
    def __init__(self, height: float, width: float = PAGE_WIDTH) -> None:
        self.width, self.height = width, height
        self.figure = Figure(figsize=(width, height))
        FigureCanvasAgg(self.figure)
        self._spare: list[Axes] = []

    def wipe(self) -> "Canvas":
        """Erase the lines and text, and keep the axes for a figure of the same kind.

        Making axes and their ticks costs as much as drawing them.
        """
        self._spare = list(self.figure.axes)
        lines = [line for axes in self._spare for line in axes.lines]
        for artist in [*lines, *self.figure.texts, *self.figure.artists]:
            artist.remove()
        return self

    def axes(self, left: float, top: float, width: float, height: float) -> Axes:
        place = (*self._place(left, top + height), width / self.width, height / self.height)
        axes = self._spare.pop(0) if self._spare else self.figure.add_axes(place)
        axes.set_position(place)
        # With a fixed place, a label or title does not make its axis measure every tick.
        axes.xaxis.set_label_coords(0.5, -0.27 / height)
        axes.yaxis.set_label_coords(-0.4 / width, 0.5)
        axes.set_title("", y=1)
        return axes

    def text(self, left: float, top: float, text: str, **style: Any) -> None:
        """Write one line, whose baseline is at `top`."""
        self.figure.text(*self._place(left, top), text, **style)

    def line(self, lefts: list[float], tops: list[float], **style: Any) -> None:
        xs, ys = zip(*map(self._place, lefts, tops), strict=True)
        self.figure.add_artist(Line2D(xs, ys, **style))

    def _place(self, left: float, top: float) -> tuple[float, float]:
        return left / self.width, 1 - top / self.height


def step_axis(axes: Axes, first: float, last: float) -> None:
    """Mark the horizontal axis in learning problems, from 0 unless the snapshots start late."""
    axes.set_xlim(0 if first < last / 2 or first == last else first, max(last, 1))
    axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 2.5, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda step, _: short_number(step)))


def short_number(value: float) -> str:
    """Print a tick.

    >>> short_number(500), short_number(25_000), short_number(1_500_000)
    ('500', '25k', '1.5M')
    """
    scale, suffix = (1e6, "M") if value >= 1e6 else (1e3, "k") if value >= 1e3 else (1, "")
    return f"{value / scale:g}{suffix}"


def label(block: str) -> str:
    """Abridge a block for a figure: cut long decimals, and count the runs of # in a long string.

    >>> label("X0 > 2.718281828"), label("01" + "#" * 30 + "1##")
    ('X0 > 2.71…', '01#{30}1##')
    """
    if is_ternary(block) and len(block) > 24:
        return re.sub("#{6,}", lambda run: f"#{{{len(run[0])}}}", block)
    return re.sub(r"(\.[0-9]{2})[0-9]{3,}", r"\1…", block)


def label_font(block: str) -> dict[str, Any]:
    """Set ternary strings in columns, so that they can be compared."""
    return {"size": SMALL} | ({"family": "monospace"} if is_ternary(block) else {})


def wrapped(text: str, width: int, lines: int) -> list[str]:
    """Break a label, before an AND where that is possible."""
    parts = text.replace(" AND ", "\nAND ").split("\n")
    glued = " ".join(part.replace(" ", "\0") if len(part) <= width else part for part in parts)
    rows = [row.replace("\0", " ") for row in textwrap.wrap(glued, width, break_on_hyphens=False)]
    return rows if len(rows) <= lines else [*rows[: lines - 1], rows[lines - 1][: width - 2] + " …"]
