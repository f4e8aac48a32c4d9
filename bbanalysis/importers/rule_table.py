"""A table of rules, as any of the CSV layouts has it, or of programs."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from bbanalysis.importers.population_file import PopulationError
from xcsgp.data.cells import digits_of
from xcsgp.data.column import Column, Mark
from xcsgp.data.grid import read_grid
from xcsgp.data.marks import decimal_mark
from xcsgp.data.numbers import read_numbers
from xcsgp.data.records import Expected, loose
from xcsgp.errors import did_you_mean
from xcsgp.rundir import SNAPSHOT_COLUMNS

ANCHOR = "numerosity"  # the one column that every layout has, and so the mark of the header
PROGRAM_COLUMNS = "expression", "program", "individual"


class Cells:
    """A table with a header, whose columns are known by their names in any letter case."""

    expected = Expected()

    def __init__(self, path: Path, decimal: Mark | None, sheet: str | None) -> None:
        self.path, self.decimal = path, decimal
        self.grid = read_grid(path, True, sheet, self.expected)
        self.keys = list(map(_key, self.grid.headings))

    def place(self, name: str) -> int:
        """Find a column. The peers' own columns come after the user's attributes."""
        if name not in self.keys:
            strangers = [each for each in self.grid.names if _key(each) not in SNAPSHOT_COLUMNS]
            raise PopulationError(
                f"{self.path} has no column '{name}'.{did_you_mean(name, strangers)}"
            )
        return len(self.keys) - 1 - self.keys[::-1].index(name)

    def cells(self, place: int) -> list[str]:
        return self.grid.columns[place].shown()

    def texts(self, place: int) -> list[str]:
        texts = self.cells(place)
        if "" in texts:
            raise self.error(texts.index(""), f"the cell under '{self.grid.names[place]}' is empty")
        return texts

    def numbers(
        self, names: Iterable[str], whole: bool = False, gaps: bool = False
    ) -> dict[str, list[float]]:
        """Read some columns, which share a decimal mark. A count such as 1.000 is in doubt too."""
        raws = {name: self.grid.columns[self.place(name)] for name in names}
        mark = self.decimal or decimal_mark(
            raws.values(),
            lambda raw: (
                whole or self.grid.separator == ";" or SNAPSHOT_COLUMNS.get(_key(raw.name)) is int
            ),
        )
        numbers = {}
        for name, raw in raws.items():
            column = Column(name=name, percent=1)
            if not gaps:
                self.texts(self.place(name))
                column = Column(name=name, missing_marks=(), percent=1)
            numbers[name] = read_numbers(raw, column, mark).tolist()
        return numbers

    def error(self, row: int, cause: object) -> PopulationError:
        origin, line = self.grid.origin, self.grid.columns[0].lines[row]
        return PopulationError(f"{self.path}, {origin.unit} {line}: {cause}")


class RuleTable(Cells):
    expected = Expected(optional=[ANCHOR, *PROGRAM_COLUMNS], short_rows=True)

    def __init__(self, path: Path, decimal: Mark | None, sheet: str | None) -> None:
        super().__init__(path, decimal, sheet)
        keys = set(self.keys)
        self.holds_programs = bool(keys & {*PROGRAM_COLUMNS}) and "condition" not in keys
        if ANCHOR not in keys and not self.holds_programs:
            raise PopulationError(
                f"{path} is not a population: no row names a column '{ANCHOR}'. A plain CSV needs "
                "condition, action and numerosity, or else a column 'program'"
            )


def number_in(text: str) -> float | None:
    """Read an action, or an end of an interval, with a decimal point or a decimal comma."""
    digits = digits_of(text.strip(), ".", False) or digits_of(text.strip(), ",", False)
    return None if digits is None or np.isinf(float(digits)) else float(digits)


def _key(name: str) -> str:
    return loose(name).replace(" ", "_")
