"""The mean curves, over the runs, of the building blocks that recur."""

from collections.abc import Sequence

import pandas as pd

from bbanalysis.counting.trends import side_by_side
from bbanalysis.drawing.curves import Curve, draw_curves
from bbanalysis.drawing.labels import labels
from bbanalysis.drawing.scales import show_frequencies
from bbanalysis.drawing.sheet import NothingToDraw, Sheet
from bbanalysis.drawing.timeline import draw_timeline
from bbanalysis.explaining.findings import Findings
from bbanalysis.explaining.population import population_of
from bbanalysis.output.wording import group_title
from bbanalysis.spaces.space import LOW
from bbanalysis.spaces.sums import are_terms
from xcsgp.figures import PAGE_WIDTH, mark_changes

SERIES = ["action", "payoff", "block"]


def recurring_blocks(recurrence: pd.DataFrame) -> pd.DataFrame:
    """Choose the building blocks of two runs or more or, if there are none, those of one.

    A block is taken in one group: where it recurs most, and rather where its action is right.
    """
    table = recurrence[recurrence["runs"] >= min(2, recurrence["runs"].max())]
    table = table.assign(is_right=table["payoff"] != LOW)
    table = table.sort_values(["runs", "is_right"], ascending=False, kind="stable")
    return table.drop_duplicates("block").reset_index(drop=True)


def mean_curves(
    runs: Sequence[Findings], blocks: pd.DataFrame, counts: pd.DataFrame
) -> pd.DataFrame:
    """Average some blocks over all the runs. A run without a block counts as 0.

    `counts` has rows as in frequencies.csv. The columns are the index of `blocks`.
    """
    counts, curves = counts.merge(blocks[SERIES].reset_index(names="column")), {}
    for run in runs:
        own = counts[counts["seed"] == run.seed].groupby(["step", "column"])["frequency"].sum()
        curves[run.seed] = own.unstack().reindex(run.curves.index, columns=blocks.index).fillna(0)
    return side_by_side(curves).T.groupby(level=1).mean().T


def draw_recurring(
    findings: Sequence[Findings], blocks: pd.DataFrame, means: pd.DataFrame, sheet: Sheet
) -> None:
    if len(means) < 2 or blocks.empty:
        raise NothingToDraw("this figure needs a building block, and two steps that all runs span")
    task, runs = findings[0].task, len(findings)
    several, steps = runs > 1, means.index.to_numpy()
    has_sums = task.info.may_hold_sums and bool(are_terms(blocks["block"]).any())
    names_groups = not task.holds_programs and (not has_sums or blocks["action"].nunique() > 1)

    def group(action: int, payoff: str) -> str:
        ((title,),) = labels([group_title(task.info, action, payoff)], 34)
        return title[0].lower() + title[1:]

    curves = [
        Curve(
            row.block,
            means[row.Index].to_numpy(),
            f"recurring{row.Index}",
            mark="~" * findings[0].is_unproved(row),
            remark="; ".join(
                [group(row.action, row.payoff)] * names_groups
                + [f"{row.runs} of {runs} runs"] * several
            ),
        )
        for row in blocks.itertuples()
    ]
    title = "Building blocks" + " that recur" * int(blocks["runs"].max() > 1)
    title += f": {'any' if has_sums else 'the mean'} of {runs} runs" * several
    sheet.figure.set_label(title)
    if has_sums:
        draw_timeline(sheet, title, steps, task.unit, curves, task.info.changes)
        return
    sheet.add_row(2.7)
    axes = sheet.add_axes(3.6, [title])
    _, key = draw_curves(axes, steps, task.unit, curves, 40, dots=task.keeps_lists)
    mark_changes(axes, task.info.changes)
    label = "mean " * several + population_of(task.info).frequency
    show_frequencies(axes, axes.dataLim.ymax, label, axes.get_xscale() == "log")
    sheet.add_key(PAGE_WIDTH - 3.6, key)
