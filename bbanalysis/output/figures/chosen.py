"""The frequencies of chosen blocks: in each run, or their mean with its confidence band."""

from typing import Any

import numpy as np
import pandas as pd

from bbanalysis.output.figures.axes import fitted_line, frequency_axis, step_axis
from bbanalysis.output.figures.labels import labels
from bbanalysis.output.figures.sketch import (
    GREY,
    LARGE,
    Area,
    Line,
    Panel,
    Sketch,
    Text,
)
from xcsgp.figures import PAGE_WIDTH, line_style
from xcsgp.language import is_ternary

MOST_PANELS = 12
LEAST_SHARE = 0.03  # of a block's count, that a group must have to get a panel

_PANEL, _PLOT = 2.35, 1.65


def draw_chosen(
    rows: pd.DataFrame,
    means: pd.DataFrame,
    trends: pd.DataFrame,
    titles: dict[Any, str],
    each: bool,
) -> Sketch:
    """Draw a panel for each group in `titles`, and below them a key."""
    blocks, runs = rows["block"].unique().tolist(), rows["seed"].nunique()
    columns = min(len(titles), 2)
    sketch = Sketch(f"The frequency of {', '.join(blocks)}", PAGE_WIDTH)
    steps, width = np.unique((rows if each else means)["step"]), PAGE_WIDTH / columns
    for number, (group, title) in enumerate(titles.items()):
        left, top = width * (number % columns), _PANEL * (number // columns)
        (title,) = labels([title], int((width - 0.2) / 0.076))[0]
        sketch.add(Text(left + 0.1, top + 0.18, title, LARGE, bold=True))
        bands: list[Line | Area] = []
        lines: list[Line] = []
        x = step_axis(steps)
        for place, block in enumerate(blocks):
            mine, mean, trend = (t[_of(t, block, *group)] for t in (rows, means, trends))
            colour, dash = line_style(place).values()
            if each:
                lines += [
                    Line(run["step"], run["frequency"], colour, 0.5, dash)
                    for _, run in mine.groupby("seed")
                ]
            elif len(known := mean.dropna()):
                edge = [*known["low"], *known["high"][::-1]]
                bands.append(Area([*known["step"], *known["step"][::-1]], edge, colour, 0.18))
            if len(mean) == 1 and not each:  # a level line stands for a lone snapshot
                lines.append(Line([x.low, x.high], [*mean["mean"]] * 2, colour, 1.5, dash))
            elif not each or runs == 1:
                lines.append(Line(mean["step"], mean["mean"], colour, 1.5, dash))
            for fit in trend.dropna(subset="slope").itertuples():
                xs, ys = fitted_line(x, mean["step"].to_numpy(), fit.intercept, fit.slope)
                lines.append(Line(xs, ys, _darker(colour), 1.1 if each else 0.7))
        marks = [*bands, *lines]
        highest = max([1, *(np.max(mark.ys) for mark in marks)])
        y = frequency_axis(highest, "frequency" if each or runs == 1 else "mean frequency", x.log)
        sketch.panels.append(Panel(left + 0.58, top + 0.28, width - 0.75, _PLOT, x, y, marks))
    y_key = _PANEL * -(-len(titles) // columns) + 0.1
    absent = set(blocks) - set(rows["block"][rows["frequency"] > 0])
    for place, (block, texts) in enumerate(zip(blocks, labels(blocks, 80, 3), strict=True)):
        colour, dash = line_style(place).values()
        sketch.add(Line([0.58, 0.9], [y_key, y_key], colour, 1.5, dash))
        texts[-1] += "  (absent)" * (block in absent)
        for text in texts:
            sketch.add(Text(0.98, y_key + 0.035, text, 8, mono=is_ternary(block)))
            y_key += 0.16
    note = "Thin dark line: the linear regression."
    if runs > 1:
        shown = (
            f"A line for each of {runs} runs"
            if each
            else f"The mean of {runs} runs, in its 95% confidence band"
        )
        note = f"{shown}. Dark line: the linear regression of their mean."
    note += " Log scales bend it." * x.log
    sketch.add(Text(0.58, y_key + 0.06, note, colour=GREY))
    if rows.groupby("step")["seed"].nunique().min() < runs:
        note = "The runs' steps differ: the mean is interpolated, and ends with the shortest run."
        sketch.add(Text(0.58, (y_key := y_key + 0.14) + 0.06, note, colour=GREY))
    sketch.height = y_key + 0.16
    return sketch


def _of(table: pd.DataFrame, block: str, action: int, payoff: str) -> pd.Series:
    return (table["block"] == block) & (table["action"] == action) & (table["payoff"] == payoff)


def _darker(colour: str) -> str:
    return "#" + bytes(round(0.55 * part) for part in bytes.fromhex(colour[1:])).hex()
