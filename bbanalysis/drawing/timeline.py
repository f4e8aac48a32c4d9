"""When each block was held, a row each. The curves of a sum's terms would hide one another."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bbanalysis.drawing.curves import Curve
from bbanalysis.drawing.labels import BOLD_CHARACTER, labels
from bbanalysis.drawing.scales import show_steps
from bbanalysis.drawing.sheet import FAINT, GREY, Sheet, curve_id, heading, note
from xcsgp.figures import COLOURS, PAGE_WIDTH, mark_changes

MOST_ROWS = 40
_ROW, _NAMES = 0.17, 3.9  # inches


def draw_timeline(
    sheet: Sheet, title: str, steps: Any, unit: str, curves: Sequence[Curve], changes: Sequence[int]
) -> None:
    """Draw the first few blocks, in the order in which they were first held."""
    shown = sorted(curves[:MOST_ROWS], key=lambda curve: np.argmax(curve.values > 0))
    sheet.add_row(_ROW * len(shown) + 0.8)
    axes = sheet.add_axes(PAGE_WIDTH, heading(title, PAGE_WIDTH, 1), left=0.15, right=_NAMES)
    show_steps(axes, steps, unit, may_log=False)
    axes.set(ylim=(len(shown) - 0.4, -0.6), yticks=[])
    mark_changes(axes, changes)
    texts = [f"{c.remark}: {c.block}" if c.remark else c.block for c in shown]
    names = labels(texts, int(_NAMES / BOLD_CHARACTER) - 2)
    is_mixed = len({curve.bold for curve in shown}) > 1
    for row, (curve, (name,)) in enumerate(zip(shown, names, strict=True)):
        colour = COLOURS[0] if curve.bold else GREY
        axes.plot([0, steps[-1]], [row, row], ":", color=FAINT, linewidth=0.5)
        held, gid = np.where(curve.values > 0, row, np.nan), curve_id(curve.name, "observed")
        axes.plot(steps, held, "o-", color=colour, ms=3, label=curve.block, gid=gid, clip_on=False)
        words = axes.text(1.03, row, name, size=8, va="center_baseline")
        words.set(transform=axes.get_yaxis_transform(), gid=curve_id(curve.name, "name"))
        words.set_fontweight(700 if curve.bold and is_mixed else 400)
    key = "dot: a kept model holds it" + "; bold: building block" * is_mixed
    sheet.add_row(0)
    sheet.add_key(
        PAGE_WIDTH,
        [note(key + f"; {len(curves) - MOST_ROWS} more are not drawn" * (len(curves) > MOST_ROWS))],
    )
