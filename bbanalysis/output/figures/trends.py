"""The paper's figures: the frequencies of the most frequent blocks, and their regression lines."""

from typing import Any

import pandas as pd

from bbanalysis.explaining.findings import Findings
from bbanalysis.output.figures.axes import fitted_line, frequency_axis, linear_axis, step_axis
from bbanalysis.output.figures.labels import CHARACTER, labels
from bbanalysis.output.figures.sketch import FAINT, GREY, LARGE, Line, Panel, Sketch, Text
from bbanalysis.output.wording import group_meaning, group_title
from bbanalysis.spaces.space import ALL, PROVED
from xcsgp.errors import InputError
from xcsgp.figures import PAGE_WIDTH, line_style
from xcsgp.language import is_ternary

SHOWN = 6
MOST_FAINT = 40

_PLOT_HEIGHT, _KEY_COLUMNS, _KEY_LINE = 1.6, 27, 0.125
_FOR_WORDS = 13  # more columns, since a maze's blocks are long

Rows = dict[str, list[Any]]
"""The blocks of each row of panels, by their payoff, or by "" where a row has every payoff."""


def trend_rows(run: Findings, action: int) -> Rows:
    """Choose an action's most frequent blocks, and then its other building blocks."""
    rows: Rows = {}
    for block in run.leaders.values():
        if block.action == action:
            rows.setdefault(block.payoff, []).append(block)
    if len(rows) > 2:
        every = [block for blocks in rows.values() for block in blocks]
        rows = {"": sorted(every, key=lambda block: -block.mean_frequency)}
    if step_axis(run.curves.index.to_numpy()).log:  # the small early populations count as much
        shares = run.curves.div(run.population.clip(lower=1), axis="index").mean().to_dict()
        rows = {
            payoff: sorted(each, key=lambda b: -shares[b.Index]) for payoff, each in rows.items()
        }
    return {
        payoff: blocks[:SHOWN] + [block for block in blocks[SHOWN:] if block.building_block]
        for payoff, blocks in rows.items()
    }


def draw_trends(
    run: Findings, action: int, rows: Rows | None = None, width: float = PAGE_WIDTH
) -> Sketch:
    rows, info = trend_rows(run, action) if rows is None else rows, run.run.info
    if not rows or len(run.curves) < 2:
        raise InputError(f"{run.run.path} needs two snapshots and a block of action {action}")
    groups = " and ".join(group_title(info, action, payoff or ALL) for payoff in rows)
    sketch = Sketch(f"Seed {run.seed}, {groups}: frequencies of the leading blocks", width)
    wide, shown = width == PAGE_WIDTH, [b for blocks in rows.values() for b in blocks[:SHOWN]]
    columns = (
        _KEY_COLUMNS + _FOR_WORDS * bool(run.maze)
        if wide
        else int((width - 0.6) / (1.08 * CHARACTER))
    )
    texts = labels([block.block for block in shown], columns, 2)
    longest = max(len(line) for lines in texts for line in lines) + 2
    right = width - (0.45 + 1.08 * CHARACTER * max(longest, 12) if wide else 0.1)
    keys = dict(zip([block.Index for block in shown], texts, strict=True))
    for number, (payoff, blocks) in enumerate(rows.items(), 1):
        title = group_title(info, action, payoff or ALL)
        meaning = group_meaning(info, action, payoff) if payoff else "every level of payoff"
        for line in labels([f"{title}: {meaning}"], int(width / 0.08), 2)[0]:
            sketch.height += 0.16
            sketch.add(Text(0.55 if wide else 0.05, sketch.height + 0.03, line, LARGE, bold=True))
        top, last = sketch.height + 0.14, number == len(rows) or not wide
        _draw_panels(sketch, top, right, run, blocks, last)
        sketch.height = top + _PLOT_HEIGHT + (0.4 if last else 0.15)
        y = top + 0.07 if wide else sketch.height + 0.12
        for place, block in enumerate(blocks[:SHOWN]):
            _draw_key(
                sketch, right + 0.12 if wide else 0.1, y, _line(run, block, place), block, keys
            )
            y += 0.28 if wide else _KEY_LINE * len(keys[block.Index]) + 0.04
        sketch.height = sketch.height if wide else y - 0.05
    note = "bold" + " or grey" * any(len(blocks) > SHOWN for blocks in rows.values())
    note += ": building block; ✗: wrong" + "; ~: not proved" * any(_mark(b) == " ~" for b in shown)
    sketch.height += 0.16
    sketch.add(Text(width - 0.05, sketch.height - 0.06, note, colour=GREY, anchor="end"))
    return sketch


def _draw_panels(
    sketch: Sketch, top: float, right: float, run: Findings, blocks: list[Any], labelled: bool
) -> None:
    steps, third = run.curves.index.to_numpy(), (right - 0.8) / 3
    blocks = blocks[: SHOWN + MOST_FAINT]
    curves = run.curves.to_numpy()[:, run.curves.columns.get_indexer([b.Index for b in blocks])].T
    ends = linear_axis(step_axis(steps[[0, -1]]).low, steps[-1], "regression", 2 + (third > 1))
    fits = [fitted_line(ends, steps, block.intercept, block.slope) for block in blocks]
    unit = "episodes" if run.run.info.environment else "learning problems"
    x, highest = step_axis(steps, unit), max(1, curves.max(), *(ys.max() for _, ys in fits))
    y, plain = frequency_axis(highest, "frequency", x.log), frequency_axis(highest, "", False)
    x, ends = (x, ends) if labelled else (x.unlabelled(), ends.unlabelled())
    gap = 0.25 + 0.15 * y.log
    observed = Panel(0.55, top, 2 * third + 0.25 - gap, _PLOT_HEIGHT, x, y)
    fitted = Panel(
        0.8 + 2 * third, top, third, _PLOT_HEIGHT, ends, plain if y.log else plain.unlabelled()
    )
    for place, block in reversed(list(enumerate(blocks))):
        line = _line(run, block, place)
        observed.marks.append(line._replace(xs=steps, ys=curves[place]))
        fitted.marks.append(line._replace(xs=fits[place][0], ys=fits[place][1]))
    sketch.panels += [observed, fitted]


def _line(run: Findings, block: Any, place: int) -> Line:
    name = f"{run.seed}-{block.Index}"
    if place >= SHOWN:
        return Line((), (), FAINT, 0.7, curve=name)
    colour, dash = line_style(place).values()
    return Line((), (), colour, 1.5 if block.building_block else 0.9, dash, name)


def _draw_key(
    sketch: Sketch, left: float, top: float, line: Line, block: Any, keys: dict[int, list[str]]
) -> None:
    sketch.add(line._replace(xs=[left, left + 0.26], ys=[top, top]))
    *lines, last = keys[block.Index]
    style = {"bold": block.building_block, "mono": is_ternary(block.block), "curve": line.curve}
    for number, text in enumerate([*lines, last + _mark(block)]):
        sketch.add(Text(left + 0.32, top + 0.035 + _KEY_LINE * number, text, **style))


def _mark(block: Any) -> str:
    if pd.notna(block.correct) and not block.correct:
        return " ✗" + "~" * (block.certainty != PROVED)
    return " ~" * (block.certainty != PROVED)
