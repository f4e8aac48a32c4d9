"""One offline page that leads with the answer. Users' text is escaped by the template engine."""

from typing import Any

import pandas as pd
from markupsafe import Markup

from bbanalysis.output import wording
from bbanalysis.output.analysis import Analysis, RunAnalysis
from bbanalysis.output.drawings import Drawings
from bbanalysis.output.figures.trends import trend_rows
from bbanalysis.output.report.facts import facts
from xcsgp import __version__
from xcsgp.pages import templates_of
from xcsgp.rules.exports.as_text import remarks
from xcsgp.rundir.lineage import MAKERS

MOST_ROWS = 100  # of any table; the CSV files have the rest
MOST_SEARCHED_POINTS = 20_000  # on which the page compares blocks by meaning


def render_report(analysis: Analysis, drawings: Drawings, catalogues: list[str]) -> str:
    environment = templates_of(__name__)
    environment.filters |= {
        "whole": _whole,
        "count": wording.count,
        "rows": _rows,
    }
    environment.tests["known"] = pd.notna
    environment.globals |= {"wording": wording, "remarks": remarks, "most_rows": MOST_ROWS}
    environment.globals |= {"drawings": drawings, "formats": analysis.options.formats}
    info = analysis.runs[0].run.info
    small = not (info.table or info.environment) and info.domain.has_at_most(MOST_SEARCHED_POINTS)
    small &= all(run.run.info.inputs == info.inputs for run in analysis.runs)
    return environment.get_template("report.html").render(
        analysis=analysis,
        info=info,
        facts=facts(analysis),
        trend_rows=trend_rows,
        places=_places(analysis.runs),
        operators=_operators(analysis.lineage),
        domain=[[name, str(low), high - low + 1] for name, low, high, _ in info.inputs]
        if small
        else None,
        maze=analysis.runs[0].maze,
        catalogues=Markup(",".join(catalogues)),
        version=__version__,
    )


def _whole(value: Any) -> str:
    return "" if pd.isna(value) else f"{value:,.0f}"


def _rows(table: pd.DataFrame, most: int = MOST_ROWS) -> list[Any]:
    return list(table[:most].itertuples())


def _places(runs: list[RunAnalysis]) -> dict[Any, str]:
    """Name the first run and row in which a block, or a block in a group, is a building block."""
    places = {}
    for run in reversed(runs):
        for row in reversed(run.leaders.values()):
            if row.building_block:
                places[row.block] = places[row.block, row.action, row.payoff] = (
                    f"{run.seed}-{row.Index}"
                )
    return places


def _operators(lineage: pd.DataFrame) -> list[tuple[str, int, int]]:
    """List each operator with the building blocks that it made first, and all its finds."""
    return [
        (maker, int((lineage["made_by"] == maker).sum()), int(found))
        for maker in MAKERS
        if (found := lineage[f"by_{maker}"].sum())
    ]
