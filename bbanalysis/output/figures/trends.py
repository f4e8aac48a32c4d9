"""The paper's figures: the frequencies of the leading blocks, and their regression lines."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from bbanalysis.drawing.curves import Curve, draw_curves
from bbanalysis.drawing.scales import fitted_line, show_frequencies, show_steps
from bbanalysis.drawing.sheet import LINE, NothingToDraw, Sheet, curve_id, heading, note
from bbanalysis.drawing.timeline import draw_timeline
from bbanalysis.explaining.findings import MOST_FREQUENT, Findings
from bbanalysis.explaining.population import population_of
from bbanalysis.output.wording import group_heading, group_title
from bbanalysis.spaces.space import ALL
from xcsgp.figures import PAGE_WIDTH, mark_changes

_HEIGHT = 2.3

Rows = dict[str, list[Any]]
"""The blocks of each row of panels, by their payoff, or by "" where a row has every payoff."""


def trend_rows(run: Findings, action: int) -> Rows:
    """Choose an action's building blocks and then the others among its most frequent.

    A snapshot counts for the steps since the one before, so a crowd of early ones decides nothing.
    """
    totals = dict(zip(run.curves, np.diff(run.curves.index, prepend=-1) @ run.curves, strict=True))
    blocks = [block for block in run.leaders.values() if block.action == action]
    payoffs = list(dict.fromkeys(block.payoff for block in blocks))
    rows: Rows = defaultdict(list, {payoff: [] for payoff in payoffs if len(payoffs) <= 2})
    for block in sorted(blocks, key=lambda block: -totals[block.Index]):
        rows[block.payoff if len(payoffs) <= 2 else ""].append(block)
    for payoff, ranked in rows.items():
        building = [block for block in ranked if block.building_block]
        # A sum's own terms would take all of the first places.
        first = ranked[: MOST_FREQUENT + run.has_sums * (len(building) + MOST_FREQUENT)]
        rows[payoff] = building + [block for block in first if not block.building_block]
    return dict(rows)


def draw_trends(run: Findings, sheet: Sheet, action: int) -> None:
    rows, info, steps = trend_rows(run, action), run.run.info, run.curves.index.to_numpy()
    if not rows or len(steps) < 2:
        raise NothingToDraw(f"{run.run.path} needs two snapshots and a block of action {action}")
    groups = " and ".join(group_title(info, action, payoff or ALL) for payoff in rows)
    sheet.figure.set_label(f"Seed {run.seed}, {groups}: frequencies of the leading blocks")
    if run.has_sums:
        curves = [curve_of(run, block, with_payoff=False) for block in rows[ALL]]
        draw_timeline(sheet, groups, steps, run.task.unit, curves, info.changes)
        return
    # With short names, a phone has room for the regression and the legend side by side.
    is_short = all(len(b.block) <= 24 for row in rows.values() for b in row if b.building_block)
    first, last, columns = (3.2, 2.3, 26) if is_short else (2.8, 2.65, 29)
    if lists := run.task.keeps_lists:  # a rule is chosen whatever its slope, so none is drawn
        first, last, columns = 3.6, PAGE_WIDTH - 3.6, 40
    for payoff, blocks in rows.items():
        every = f"{group_title(info, action, ALL)}: every level of payoff"
        title = heading(group_heading(run.task, action, payoff) if payoff else every)
        top = LINE * (len(title) + 1)
        sheet.add_row(_HEIGHT)
        observed = sheet.add_axes(first, title, top=top, right=0.15)
        curves = [curve_of(run, block, with_payoff=not payoff) for block in blocks]
        styles, key = draw_curves(observed, steps, run.task.unit, curves, columns, dots=lists)
        mark_changes(observed, info.changes)
        highest = max(curve.values.max() for curve in curves[: len(styles)])
        if not lists:
            fitted = sheet.add_axes(PAGE_WIDTH - first - last, top=top, left=0.33)
            for block, curve, style in zip(blocks, curves, styles, strict=False):
                xs, ys = fitted_line(steps, block.intercept, block.slope)
                fitted.plot(xs, ys, gid=curve_id(curve.name, "fitted"), **style)
                highest = max(highest, ys.max())
            show_steps(fitted, steps[[0, -1]], "regression", most=3)
            show_frequencies(fitted, highest, "")
        is_log = observed.get_xscale() == "log"
        show_frequencies(observed, highest, population_of(info).frequency, is_log)
        key += [note("bold: building block")] * blocks[0].building_block
        sheet.add_key(last, key)


def curve_of(run: Findings, block: Any, with_payoff: bool) -> Curve:
    is_wrong = pd.notna(block.correct) and not block.correct and not run.task.keeps_lists
    return Curve(
        block.block,
        run.curves[block.Index].to_numpy(),
        f"{run.seed}-{block.Index}",
        block.building_block,
        "✗" * is_wrong + "~" * run.is_unproved(block),
        f"payoff {block.payoff}" * with_payoff,
    )
