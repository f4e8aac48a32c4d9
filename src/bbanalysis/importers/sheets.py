"""Read a table of rules as a spreadsheet saves it: any usual separator, a title, empty rows."""

import csv
import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bbanalysis.importers.population import PopulationError
from xcsgp.errors import did_you_mean
from xcsgp.rundir import SNAPSHOT_COLUMNS

SEPARATORS = ",;\t|"
ANCHOR = "numerosity"  # the one column that every layout has, and so the mark of the header


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    """Where each row ends in the file."""

    @property
    def keys(self) -> list[str]:
        return list(map(_key, self.header))

    def place(self, name: str) -> int:
        """Find a column. The peers' own columns come after the user's attributes."""
        if name not in self.keys:
            strangers = [each for each in self.header if _key(each) not in SNAPSHOT_COLUMNS]
            raise PopulationError(
                f"{self.path} has no column '{name}'.{did_you_mean(name, strangers)}"
            )
        return len(self.keys) - 1 - self.keys[::-1].index(name)

    def texts(self, place: int) -> list[str]:
        for row, cells in enumerate(self.rows):
            if not cells[place]:
                raise self.error(row, f"the cell under '{self.header[place]}' is empty")
        return [cells[place] for cells in self.rows]

    def numbers(self, name: str, whole: bool = False) -> list[float]:
        place = self.place(name)
        doubtful = ".," if whole else "." if self._has_decimal_commas else ","
        values = []
        for row, cell in enumerate(self.texts(place)):
            if re.fullmatch(f"[-+]?[1-9][0-9]{{0,2}}[{doubtful}][0-9]{{3}}", cell):
                raise self.error(
                    row, f"the {name} '{cell}' could be thousands or decimals; write it plainly"
                )
            if (value := read_number(cell)) is None:
                raise self.error(row, f"the {name} '{cell}' is not a number")
            values.append(value)
        return values

    @cached_property
    def _has_decimal_commas(self) -> bool:
        """Tell whether some number has a comma that cannot be a separator of thousands."""
        is_sure = re.compile(r"[-+]?(0,[0-9]+|[0-9]+,([0-9]{1,2}|[0-9]{4,}))").fullmatch
        return any(is_sure(cell) for row in self.rows for cell in row)

    def error(self, row: int, cause: object) -> PopulationError:
        return PopulationError(f"{self.path}, line {self.lines[row]}: {cause}")


def read_number(cell: str) -> float | None:
    """Read a finite number, with a decimal point or a decimal comma."""
    try:
        value = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def read_sheet(path: Path, text: str) -> Sheet:
    for separator in SEPARATORS:
        records = _records(path, text, separator)
        header = next((cells for _, cells in records if _is_header(cells)), None)
        if header is not None:
            break
    else:
        raise PopulationError(
            f"{path} is not a population: no row names a column '{ANCHOR}'. A plain CSV needs "
            "condition, action and numerosity"
        )
    rows, lines = [], []
    for line, cells in records:
        if any(cells) and cells != header:
            if any(cells[len(header) :]):
                raise PopulationError(
                    f"{path}, line {line}: the row has more cells than the header"
                )
            rows.append(cells + [""] * (len(header) - len(cells)))
            lines.append(line)
    if not rows:
        raise PopulationError(f"{path} has a header but no rules")
    named = [place for place, name in enumerate(header) if name]
    return Sheet(path, [header[p] for p in named], [[row[p] for p in named] for row in rows], lines)


def _records(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise PopulationError(f"{path}, line {reader.line_num}: {error}") from None


def _is_header(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 1 and ANCHOR in map(_key, cells)


def _key(name: str) -> str:
    return "_".join(name.lower().split())
