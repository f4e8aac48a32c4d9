"""One offline page that leads with the answer. Users' text is escaped by the template engine.

The search box reads a condition in any case, and a category needs no quotes: `4 < x1`, `north IN
(food, free)`. If it cannot read one, it says why, and searches for the text.

What it finds depends on the problem:

- a maze, or a domain of up to 20,000 points: the blocks that match the same points. A block's
  containers are sought among: all the blocks of its group.
- any other: the blocks with the same comparisons, in any order. A block's containers are sought
  among: the leading blocks of its group.

Below these, the search lists the blocks that have the same comparisons and more.

The page holds up to 100,000 blocks with a million counts, the most frequent first, and says if it
leaves any out. A table has up to 5,000 rows, and sorts only if that is all of them. In print a
table has up to 100 rows, and each run starts a new page. Chrome and Edge put the run's seed at the
top of each.
"""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from markupsafe import Markup

from bbanalysis.counting.pedigree import makers_of
from bbanalysis.explaining.population import population_of
from bbanalysis.output import wording
from bbanalysis.output.analysis import Analysis, RunAnalysis
from bbanalysis.output.drawings import Drawings
from bbanalysis.output.figures.trends import trend_rows
from bbanalysis.output.plurals import count
from bbanalysis.output.report.facts import facts
from xcsgp.pages import render_page

MOST_ROWS = 5000  # of any table; the CSV files have the rest


def render_report(analysis: Analysis, drawings: Drawings, catalogues: Sequence[str]) -> str:
    task = analysis.runs[0].task
    return render_page(
        __name__,
        {"whole": _whole, "count": count, "rows": _rows, "known": pd.notna},
        wording=wording,
        most_rows=MOST_ROWS,
        drawings=drawings,
        analysis=analysis,
        task=task,
        population=population_of(task.info, analysis.has_sums),
        info=task.info,
        facts=facts(analysis),
        trend_rows=trend_rows,
        places=_places(analysis.runs),
        operators=_operators(analysis.lineage, makers_of(task.info)),
        language=task.language(analysis.runs)._asdict(),
        catalogues=Markup(",".join(catalogues)),
    )


def _whole(value: Any) -> str:
    return "" if pd.isna(value) else f"{value:,.0f}"


def _rows(table: pd.DataFrame, most: int | None = None) -> list[Any]:
    return list(table[: most or MOST_ROWS].itertuples())


def _places(runs: list[RunAnalysis]) -> dict[Any, str]:
    """Name a building block's first row in each run, and its first run in each group."""
    places: dict[Any, str] = {}
    for run in reversed(runs):
        for row in run.building_blocks[::-1].itertuples():
            place = f"{run.seed}-{row.Index}"
            places[run.seed, row.block] = places[row.block, row.action, row.payoff] = place
    return places


def _operators(lineage: pd.DataFrame, makers: Sequence[str]) -> list[tuple[str, int, int]]:
    """List each operator with the building blocks that it made first, and all its finds."""
    return [
        (maker, int((lineage["made_by"] == maker).sum()), int(found))
        for maker in makers
        if (found := lineage[f"by_{maker}"].sum())
    ]
