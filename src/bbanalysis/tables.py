"""Write an analysis's tables as CSV."""

import csv
import io
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

import pandas as pd

from bbanalysis.frequency import Census
from xcsgp.rundir import atomic_path

FREQUENCY_HEADER = "seed,step,action,payoff,block,frequency,classifiers\n"


def csv_text(table: pd.DataFrame) -> str:
    """Print a table with flags as `true` and `false`, and unknown values as empty cells."""
    columns = []
    for _, column in table.items():
        if pd.api.types.is_bool_dtype(column):
            column = column.map({True: "true", False: "false"})
        columns.append(column.to_numpy(dtype=object, na_value="").tolist())
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([table.columns, *zip(*columns, strict=True)])
    return text.getvalue()


def write_frequencies(seed: int, census: Census, holders: Iterable[str], file: TextIO) -> None:
    """Write one run's part of frequencies.csv. Each line of `holders` ends its row."""
    file.write(FREQUENCY_HEADER)
    series = zip(
        *(census.series[name].tolist() for name in ("action", "payoff", "block")), strict=True
    )
    names = [f"{action},{payoff},{_cell(block)}" for action, payoff, block in series]
    counts = census.counts
    columns = census.steps[counts["snapshot"]], counts["series"], counts["frequency"]
    file.writelines(
        f"{seed},{step},{names[number]},{frequency},{rows}"
        for step, number, frequency, rows in zip(
            *(c.tolist() for c in columns), holders, strict=True
        )
    )


def join_parts(parts: list[Path], path: Path) -> None:
    """Join CSV files that share a header."""
    with atomic_path(path) as partial, partial.open("wb") as whole:
        for number, part in enumerate(parts):
            with part.open("rb") as file:
                if number:
                    file.readline()
                shutil.copyfileobj(file, whole)


def _cell(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if "`" in text or '"' in text else text
