"""A figure as a list of marks, in inches from its top left corner.

A study has dozens of figures, and matplotlib's axes would take a third of its time. So a sketch is
written straight to SVG or PNG, and becomes a matplotlib figure only when that is asked for.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bbanalysis.output.figures.axes import Axis

BLACK, GREY, FAINT = "#000000", "#666666", "#bbbbbb"
SMALL, MEDIUM, LARGE = 7.5, 8.0, 8.5  # points
NARROW = 3.6  # inches, which a phone shows at full size
TICK = 0.035
DASHES = {"-": (), "--": (3.7, 1.6), "-.": (6.4, 1.6, 1, 1.6), ":": (1, 1.65)}  # in line widths


class Line(NamedTuple):
    xs: Any  # NaN breaks it
    ys: Any
    colour: str = BLACK
    width: float = 0.8
    dash: str = "-"
    curve: str = ""
    """Marks with the same name light up together in the report."""


class Area(NamedTuple):
    xs: Any
    ys: Any
    colour: str
    opacity: float = 1


class Text(NamedTuple):
    x: float
    y: float  # of its baseline
    text: str
    size: float = SMALL
    colour: str = BLACK
    bold: bool = False
    mono: bool = False
    anchor: str = "start"  # or middle, or end
    turned: bool = False
    curve: str = ""


class Cells(NamedTuple):
    """A grid of colours that fills a box: `[row from the top, column, RGB]`."""

    left: float
    top: float
    width: float
    height: float
    colours: NDArray[np.uint8]


Mark = Line | Area | Text | Cells


@dataclass
class Panel:
    """Two axes, and marks in their units."""

    left: float
    top: float
    width: float
    height: float
    x: Axis
    y: Axis
    marks: list[Line | Area] = field(default_factory=list)

    def flattened(self) -> Iterator[Mark]:
        left, bottom = self.left, self.top + self.height
        for mark in self.marks:
            xs, ys = self.x.place(mark.xs), self.y.place(mark.ys)
            yield mark._replace(xs=left + self.width * xs, ys=bottom - self.height * ys)
        yield Line([left, left, left + self.width], [self.top, bottom, bottom])
        for value, label in self.x.ticks:
            x = left + self.width * float(self.x.place(value))
            yield Line([x, x], [bottom, bottom + TICK])
            yield Text(x, bottom + 0.15, label, MEDIUM, anchor="middle")
        for value, label in self.y.ticks:
            y = bottom - self.height * float(self.y.place(value))
            yield Line([left - TICK, left], [y, y])
            yield Text(left - 0.065, y + 0.04, label, MEDIUM, anchor="end")
        yield from self.labels()

    def labels(self) -> tuple[Text, Text]:
        middle = self.left + self.width / 2, self.top + self.height / 2
        return (
            Text(middle[0], self.top + self.height + 0.33, self.x.label, LARGE, anchor="middle"),
            Text(self.left - 0.38, middle[1], self.y.label, LARGE, anchor="middle", turned=True),
        )


@dataclass
class Sketch:
    title: str
    """What it shows, for those who cannot see it."""
    width: float
    height: float = 0
    marks: list[Mark] = field(default_factory=list)
    panels: list[Panel] = field(default_factory=list)

    def add(self, *marks: Mark) -> None:
        self.marks += marks

    def flattened(self) -> list[Mark]:
        marks = [mark for panel in self.panels for mark in panel.flattened()] + self.marks
        return [mark for mark in marks if not isinstance(mark, Text) or mark.text]


def dot(x: float, y: float, colour: str, corners: int = 16, hollow: bool = False) -> list[Area]:
    """Return a marker: round, or with fewer corners a diamond or a triangle."""
    angles = 2 * np.pi * np.arange(corners) / corners
    rings = [(0.04 + 0.012 * (corners < 5), colour), (0.025, "#ffffff")][: 1 + hollow]
    return [Area(x + r * np.sin(angles), y - r * np.cos(angles), fill) for r, fill in rings]
