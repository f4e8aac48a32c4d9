"""The result of `plot`, for the terminal and as JSON."""

from pathlib import Path
from typing import Any

import pandas as pd

from bbanalysis.output import wording
from bbanalysis.output.chosen import Plot
from bbanalysis.output.chosen_summary import print_nearest, print_several
from bbanalysis.output.records import records
from bbanalysis.tasks.programs import ANCESTORS_ONLY
from xcsgp.plain_text import one_line, print_table


def print_plot(plot: Plot, figure: Path) -> None:
    runs = plot.rows["seed"].nunique()
    final = "final mean" if runs > 1 else "final frequency"
    per, steps = ("generation", 1) if plot.info.population == "programs" else ("1,000", 1000)
    header = ["group", "in runs", "first seen", final, f"slope per {per}"]
    for block in plot.rows["block"].unique():
        print_several(block, plot.several.get(block, []))
        trends = plot.trends[plot.trends["block"] == block]
        if block in plot.absent:
            print(one_line(f"{block} is absent: no snapshot has it."))
            print_nearest(plot.absent[block], plot.info)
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
