"""The frequencies of chosen blocks: in each run, or their mean with its confidence band."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from bbanalysis.drawing.curves import curve_style
from bbanalysis.drawing.labels import labels
from bbanalysis.drawing.scales import fitted_line, show_frequencies, show_steps
from bbanalysis.drawing.sheet import Entry, Sheet, heading, note
from xcsgp.figures import PAGE_WIDTH, mark_changes
from xcsgp.language import is_ternary

if TYPE_CHECKING:
    import pandas as pd

MOST_PANELS = 12
LEAST_SHARE = 0.03  # of a block's count, that a group must have to get a panel


def draw_chosen(
    tables: tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame],
    titles: dict[Any, str],
    axis_titles: tuple[str, str],
    each: bool,
    changes: list[int],
    sheet: Sheet,
) -> None:
    """Draw a plot's rows, means and trends: a panel for each group in `titles`, and a legend."""
    (rows, means, _), (unit, frequency) = tables, axis_titles
    blocks, runs = rows["block"].unique().tolist(), rows["seed"].nunique()
    sheet.figure.set_label(f"The frequency of {', '.join(blocks)}")
    steps, width = np.unique((rows if each else means)["step"]), PAGE_WIDTH / min(len(titles), 2)
    samples = {}
    for number, (group, title) in enumerate(titles.items()):
        if number % 2 == 0:
            sheet.add_row(2.4)
        axes = sheet.add_axes(width, heading(title, width, lines=1))
        log = show_steps(axes, steps, unit)
        mark_changes(axes, changes)
        for place, block in enumerate(blocks):
            mine, mean, trend = (table[_of(table, block, *group)] for table in tables)
            style = curve_style(place) | {"label": block}
            if len(steps) == 1:
                style |= {"marker": "o", "clip_on": False}
            if each:
                for _, run in mine.groupby("seed"):
                    thin = 0.5 if runs > 1 else None
                    (samples[block],) = axes.plot(run["step"], run["frequency"], lw=thin, **style)
            elif len(mean):
                band = (mean[column] for column in ("step", "low", "high"))
                axes.fill_between(*band, color=style["color"], alpha=0.18, linewidth=0)
                (samples[block],) = axes.plot(mean["step"], mean["mean"], **style)
            for fit in trend.dropna(subset="slope").itertuples():
                line = fitted_line(mean["step"].to_numpy(), fit.intercept, fit.slope, log)
                axes.plot(*line, color=_darker(style["color"]), linewidth=1.1 if each else 0.7)
        label = frequency if each or runs == 1 else f"mean {frequency}"
        show_frequencies(axes, axes.dataLim.ymax, label, log)
    key, present = [], set(rows["block"][rows["frequency"] > 0])
    for block, lines in zip(blocks, labels(blocks, 80, 3), strict=True):
        lines[-1] += " (absent)" * (block not in present)
        font = {"family": "monospace"} if is_ternary(block) else {}
        key += [
            Entry(text, None if k else samples.get(block), font) for k, text in enumerate(lines)
        ]
    text = "Thin dark line: the linear regression."
    if runs > 1:
        shown = (
            "A line for each of {} runs"
            if each
            else "The mean of {} runs, in its 95% confidence band"
        )
        text = f"{shown.format(runs)}. Dark line: the linear regression of their mean."
    if len(steps) > 1:
        key += [note(text), *[note("Log scales bend a regression line.")] * log]
    if rows.groupby("step")["seed"].nunique().min() < runs:
        text = "The runs' steps differ: the mean is interpolated, and ends with the shortest run."
        key.append(note(text))
    sheet.add_row(0)
    sheet.add_key(PAGE_WIDTH, key)


def _of(table: pd.DataFrame, block: str, action: int, payoff: str) -> pd.Series:
    return (table["block"] == block) & (table["action"] == action) & (table["payoff"] == payoff)


def _darker(colour: str) -> str:
    return "#" + bytes(round(0.55 * part) for part in bytes.fromhex(colour[1:])).hex()
