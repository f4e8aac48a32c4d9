"""The results of `plot` and `lineage`, for the terminal and as JSON."""

from pathlib import Path
from typing import Any

import pandas as pd

from bbanalysis.following.ancestry import Ancestor, Ancestry
from bbanalysis.following.frequencies import Neighbour, nearest_of
from bbanalysis.output import wording
from bbanalysis.output.chosen import Lineage, Plot
from bbanalysis.output.summary import records
from bbanalysis.tasks.programs import ANCESTORS_ONLY
from xcsgp.plain_text import one_line, percent, print_table
from xcsgp.rundir import RunInfo


def print_plot(plot: Plot, figure: Path) -> None:
    runs = plot.rows["seed"].nunique()
    final = "final mean" if runs > 1 else "final frequency"
    per, steps = ("generation", 1) if plot.info.population == "programs" else ("1,000", 1000)
    header = ["group", "in runs", "first seen", final, f"slope per {per}"]
    for block in plot.rows["block"].unique():
        _print_several(block, plot.several.get(block, []))
        trends = plot.trends[plot.trends["block"] == block]
        if block in plot.absent:
            print(one_line(f"{block} is absent: no snapshot has it."))
            _print_nearest(plot.absent[block], plot.info)
        elif trends.empty:
            print(one_line(f"{block} is absent from this action, but another has it."))
        else:
            print(one_line(block))
            rows = [
                [
                    wording.group_title(plot.info, row.action, row.payoff),
                    f"{row.runs} of {runs}",
                    f"{row.first_seen:,}",
                    f"{row.final_frequency:,.1f}".removesuffix(".0"),
                    "-" if pd.isna(row.slope) else f"{steps * row.slope:+.3g}",
                ]
                for row in trends.itertuples()
            ]
            print_table(header, rows, left=1)
        print()
    if len(plot.means) and (end := plot.means["step"].max()) < plot.rows["step"].max():
        print(f"The means end with the shortest run, at {end:,}.")
    if plot.info.settings.get("ancestors_only"):
        print(ANCESTORS_ONLY)
    if plot.info.settings.get("assumed"):
        print(one_line(f"The domain was assumed: {plot.info.domain}."))
    print(f"Figure: {figure}\nNumbers: {figure.with_suffix('.csv')}")


def plot_json(plot: Plot, figure: Path) -> dict[str, Any]:
    return {
        "figure": str(figure),
        "rows": records(plot.rows),
        "trends": records(plot.trends),
        "several": plot.several,
        "absent": {text: [each._asdict() for each in near] for text, near in plot.absent.items()},
    }


def print_lineage(lineage: Lineage, figure: Path | None) -> None:
    shown, complete = lineage.shown, all(run.complete for run in lineage.runs)
    _print_several(lineage.block, lineage.several)
    if shown is None or shown.first is None:
        birth = "birth" if complete else "recorded birth"
        print(one_line(f"{lineage.block} is absent: no {birth} has it."))
        _print_nearest(nearest_of([run.nearest for run in lineage.runs]), lineage.info)
    else:
        print(one_line(lineage.block), end="\n\n")
        when = "in generation" if lineage.info.population == "programs" else "arose at"
        print_table(["seed", when, "by", "found independently"], map(_row, lineage.runs))
        print(f"\nIts ancestors in seed {shown.seed}, each with its blocks:\n")
        _print_tree(shown, shown.first, lineage.generations)
        if older := sum(each.generation > lineage.generations for each in shown.ancestors):
            print(f"\n--generations shows more of the {wording.count(older, 'older ancestor')}.")
        print(f"\nFigure: {figure}")
    if lineage.info.settings.get("ancestors_only"):
        print(ANCESTORS_ONLY)
    if not complete:
        print("The record of births is not whole: it may have arisen earlier, and more often.")


def lineage_json(lineage: Lineage, figure: Path | None) -> dict[str, Any]:
    runs = [
        {
            "seed": run.seed,
            **{
                name: run.first and getattr(run.first, name)
                for name in ("born_at", "made_by", "condition", "parents")
            },
            "ancestors": [each._asdict() for each in run.ancestors],
            "found": run.found,
            "complete": run.complete,
            "nearest": [each._asdict() for each in run.nearest],
        }
        for run in lineage.runs
    ]
    return {
        "block": lineage.block,
        "figure": figure and str(figure),
        "several": lineage.several,
        "runs": runs,
    }


def _row(run: Ancestry) -> list[object]:
    if run.first is None:
        return [run.seed, "never" if run.complete else "no record", "-", "-"]
    makers = ", ".join(f"{maker} {number:,}" for maker, number in run.found.items())
    return [run.seed, f"{run.first.born_at:,}", run.first.made_by, makers]


def _print_tree(run: Ancestry, first: Ancestor, generations: int) -> None:
    known, printed = {each.id: each for each in run.ancestors}, set()
    pending = [(first, 0)]
    while pending:
        each, depth = pending.pop()
        again = " (as above)" * (each.id in printed)
        how = "crossover, then " * (each.made_by == "mutation" and len(each.parents) > 1)
        start = f"{'  ' * depth}{'from ' * bool(depth)}{how}{each.made_by} at {each.born_at:,}: "
        print(start + one_line(run.blocks_text(each)) + again)
        if not again and each.generation < generations:
            pending += [(known[parent], depth + 1) for parent in reversed(each.parents)]
        printed.add(each.id)


def _print_several(condition: str, blocks: list[str]) -> None:
    if blocks:
        print(one_line(f"{condition} is {len(blocks)} blocks; name each of: {'; '.join(blocks)}."))
        print("Only a single block that means the same counts here.")


def _print_nearest(nearest: list[Neighbour], info: RunInfo) -> None:
    if nearest:
        is_term = info.may_hold_sums and nearest[0].estimated  # a table's rows are all counted
        shared = "values" if is_term or info.settings.get("arithmetic") else "points"
        print(f"The nearest blocks that did occur, and the share of {shared} in common:")
    for each in nearest:
        print(f"{percent(each.shared, each.estimated):>9}  {one_line(each.block)}")
