"""The paper's figures: the frequencies of the most frequent blocks, and their regression lines."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bbanalysis.explaining.findings import Findings
from bbanalysis.output.figures.canvas import (
    FAINT,
    GREY,
    SMALL,
    Canvas,
    label,
    label_font,
    step_axis,
    wrapped,
)
from bbanalysis.output.wording import group_meaning, group_title
from bbanalysis.spaces.space import ALL
from xcsgp.errors import InputError
from xcsgp.figures import PAGE_WIDTH, figure_style, line_style

SHOWN = 6
MOST_FAINT = 40
_WRONG = " ✗"

_ROW, _PLOT_HEIGHT = 2.08, 1.6
_KEY_COLUMNS, _CHARACTER = 27, 0.071  # a bold character's width in inches


@figure_style()
def draw_trends(run: Findings, action: int, used: dict[int, Canvas] | None = None) -> Figure:
    """Draw a row of panels for each payoff, or one for them all if there are more than two.

    With `used`, an earlier figure is wiped and drawn over, so save each before asking for the next.
    """
    blocks = run.blocks.loc[run.curves.columns]
    blocks = blocks[blocks["action"] == action]
    if blocks.empty or len(run.curves) < 2:
        raise InputError(f"{run.run.path} needs two snapshots and a block of action {action}")
    rows = dict(list(blocks.groupby("payoff")))
    if len(rows) > 2:
        rows = {"": blocks.sort_values("mean_frequency", ascending=False, kind="stable")}
    used = {} if used is None else used
    if len(rows) not in used:
        used[len(rows)] = Canvas(_ROW * len(rows) + 0.42)
    canvas = used[len(rows)].wipe()
    longest = max(
        len(label(text)) for members in rows.values() for text in members["block"][:SHOWN]
    )
    key = PAGE_WIDTH - 0.36 - _CHARACTER * min(max(longest + len(_WRONG), 12), _KEY_COLUMNS)
    for number, (payoff, members) in enumerate(rows.items()):
        info, top = run.run.info, _ROW * number
        title = group_title(info, action, payoff or ALL)
        meaning = group_meaning(info, action, payoff) if payoff else "every level of payoff"
        canvas.text(0.58, top + 0.19, f"{title}: {meaning}", weight="bold", size=8.5)
        _draw_row(canvas, top + 0.3, key, run, members, last=number == len(rows) - 1)
    return canvas.figure


def _draw_row(
    canvas: Canvas, top: float, key: float, run: Findings, blocks: pd.DataFrame, last: bool
) -> None:
    """Draw the two panels, and their key from `key` inches on."""
    third = (key - 1.05) / 3
    observed = canvas.axes(0.58, top, 2 * third, _PLOT_HEIGHT)
    fitted = canvas.axes(0.88 + 2 * third, top, third, _PLOT_HEIGHT)
    steps = run.curves.index.to_numpy()
    ends = steps[[0, -1]]
    others = blocks[SHOWN:]
    others = others[others["building_block"]][:MOST_FAINT]
    highest = 1.0
    for place, block in enumerate([*blocks[:SHOWN].itertuples(), *others.itertuples()]):
        style: dict[str, Any] = {"color": FAINT, "linewidth": 0.7, "zorder": 1}
        name = f"curve-{run.seed}-{block.Index}"
        if place < SHOWN:
            style = line_style(place) | {"linewidth": 1.5 if block.building_block else 0.9}
            _draw_key(canvas, key, top + 0.07 + 0.28 * place, block, style, name)
        frequency, line = run.curves[block.Index].to_numpy(), block.intercept + block.slope * ends
        observed.plot(steps, frequency, gid=f"{name}-observed", scalex=False, scaley=False, **style)
        fitted.plot(ends, line, gid=f"{name}-fitted", scalex=False, scaley=False, **style)
        highest = max(highest, np.max(frequency), *line)
    for axes in (observed, fitted):
        axes.set_ylim(0, 1.04 * highest)
        step_axis(axes, *ends)
        axes.tick_params(labelbottom=last)
    observed.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], integer=True))
    observed.set_ylabel("frequency")
    fitted.yaxis.set_visible(False)
    if last:
        fitted.set_xlabel("linear regression")
        observed.set_xlabel("learning problems")
        note = "bold" + " or grey" * bool(len(others)) + ": building block; ✗: incorrect"
        canvas.text(
            PAGE_WIDTH - 0.05, top + _PLOT_HEIGHT + 0.53, note, size=SMALL, color=GREY, ha="right"
        )


def _draw_key(
    canvas: Canvas, left: float, top: float, block: Any, style: dict[str, Any], name: str
) -> None:
    canvas.line([left, left + 0.26], [top, top], gid=f"{name}-key", **style)
    wrong = pd.notna(block.correct) and not block.correct
    lines = wrapped(label(block.block), _KEY_COLUMNS, 2)
    lines[-1] += _WRONG * wrong
    for number, line in enumerate(lines):
        canvas.text(
            left + 0.32,
            top + 0.035 + 0.12 * number,
            line,
            **label_font(block.block),
            weight="bold" if block.building_block else "normal",
            gid=f"{name}-label{number}",
        )
