"""Write each run's files, and its part of the tables that are too large to hold whole."""

import shutil
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import TextIO

from bbanalysis.counting.census import Census
from bbanalysis.explaining.findings import NODE_COLUMNS, Findings
from xcsgp.data.csv_writer import csv_cells
from xcsgp.plain_text import one_line

_GRAPHML = "http://graphml.graphdrawing.org/xmlns"
FREQUENCY_HEADER = "seed,step,action,payoff,block,frequency,classifiers\n"


def write_frequencies(seed: int, census: Census, holders: Iterable[str], file: TextIO) -> None:
    """Write one run's part of frequencies.csv. Each line of `holders` ends its row."""
    file.write(FREQUENCY_HEADER)
    series = (csv_cells(census.series[name].tolist()) for name in ("action", "payoff", "block"))
    names = list(map(",".join, zip(*series, strict=True)))
    counts = census.counts
    columns = census.steps[counts["snapshot"]], counts["series"], counts["frequency"]
    file.writelines(
        f"{seed},{step},{names[number]},{frequency},{rows}"
        for step, number, frequency, rows in zip(
            *(c.tolist() for c in columns), holders, strict=True
        )
    )


def graphml(run: Findings) -> str:
    """Print the containment graph. Importing networkx would take longer than finding it."""
    kinds = {
        "action": "long",
        "correct": "boolean",
        "building_block": "boolean",
        "mean_frequency": "double",
    }
    lines = ['<?xml version="1.0" encoding="utf-8"?>', f'<graphml xmlns="{_GRAPHML}">']
    for name in [*NODE_COLUMNS, "certainty"]:
        owner, kind = "edge" if name == "certainty" else "node", kinds.get(name, "string")
        lines.append(f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>')
    lines.append('<graph edgedefault="directed">')
    for node, values in run.graph_nodes().items():
        texts = {k: str(v).lower() if isinstance(v, bool) else str(v) for k, v in values.items()}
        data = "".join(f'<data key="{k}">{escape(one_line(v))}</data>' for k, v in texts.items())
        lines.append(f'<node id="{node}">{data}</node>')
    for outer, inner, certainty in run.inclusions.itertuples(index=False):
        data = f'<data key="certainty">{certainty}</data>'
        lines.append(f'<edge source="{outer}" target="{inner}">{data}</edge>')
    return "\n".join([*lines, "</graph>", "</graphml>", ""])


def join_parts(parts: list[Path], path: Path) -> None:
    """Join CSV files that share a header."""
    with path.open("wb") as whole:
        for number, part in enumerate(parts):
            with part.open("rb") as file:
                if number:
                    file.readline()
                shutil.copyfileobj(file, whole)
