"""One offline page that leads with the answer. Users' text is escaped by the template engine."""

import base64
import re
from functools import partial
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bbanalysis.output import wording
from bbanalysis.output.analysis import Analysis, RunAnalysis
from bbanalysis.output.drawings import Drawings
from xcsgp import __version__
from xcsgp.plain_text import percent
from xcsgp.rules.exports.as_text import remarks

MOST_ROWS = 100  # of any table; the CSV files have the rest
MOST_OTHERS = 6  # blocks of a group that are listed although they are no building blocks


def render_report(analysis: Analysis, drawings: Drawings) -> str:
    environment = Environment(
        loader=PackageLoader(__name__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": _shown(percent), "whole": _shown("{:,.0f}".format)}
    environment.filters |= {"count": wording.count, "rows": _rows}
    environment.tests["known"] = pd.notna
    return environment.get_template("report.html").render(
        analysis=analysis,
        info=analysis.runs[0].run.info,
        wording=wording,
        remarks=remarks,
        listed_blocks=_listed_blocks,
        picture=partial(_picture, drawings),
        most_rows=MOST_ROWS,
        version=__version__,
    )


def _shown(format_value: Any) -> Any:
    return lambda value: "" if pd.isna(value) else format_value(value)


def _rows(table: pd.DataFrame, most: int = MOST_ROWS) -> list[Any]:
    return list(table[:most].itertuples())


def _listed_blocks(run: RunAnalysis) -> pd.DataFrame:
    """Choose the building blocks, and then the other blocks that the figures show."""
    leaders = run.blocks.loc[run.curves.columns]
    frequent = leaders.groupby(["action", "payoff"]).cumcount() < MOST_OTHERS
    listed = leaders[leaders["building_block"] | frequent]
    return listed.sort_values("building_block", ascending=False, kind="stable")


def _picture(drawings: Drawings, name: str) -> Markup:
    """Put a figure into the page: as SVG, whose curves can light up, or else as PNG."""
    files = {path.suffix: path for path in drawings.get(name, ())}
    if ".svg" in files:
        svg = files[".svg"].read_text(encoding="utf-8")
        svg = re.sub(r"<(metadata|style)\b.*?</\1>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
        svg = re.sub(r'<g id="curve-([^"]+)-\w+"', r'<g data-curve="\1"', svg)
        svg = re.sub(r'<g id="[^"]*"', "<g", svg)
        # Figures share the ids of their markers, and a hidden figure's would not be drawn.
        return Markup(re.sub(r'(<\w+ id="|xlink:href="#|url\(#)', rf"\1{name}-", svg))
    if ".png" in files:
        data = base64.b64encode(files[".png"].read_bytes()).decode()
        return Markup('<img alt="{}" src="data:image/png;base64,{}">').format(name, data)
    return Markup()
