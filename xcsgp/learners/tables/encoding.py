"""Turn a table's rows into the points of an XCS, and its conditions back into the table's words.

- Numbers, dates and ordered words are cut at round thresholds, into levels with about as many rows
  each: up to 32 for intervals, and up to 8 for ternary strings, which have a bit for each
  threshold.
- Other words get a yes/no input for each of the 32 commonest.
- A missing cell gets a middling level, and one more input that says so.
- Trees, and a user's representation, see numbers to 6 digits of the largest, and a yes/no input for
  each word. They refuse dates and missing cells.

A tree's training accuracy, in `metrics.csv` and `score.json`, is on those rounded values. The
levels come from a fit's own training rows, and the inputs are limited to 1,100. Conditions are
printed in the table's words, as in `(age > 40 OR age IS MISSING)`, and held-out rows are matched
against what is printed.
"""

import math
from functools import cache
from typing import Any, Generic

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.interface import C, Representation
from xcsgp.data.column import Column
from xcsgp.data.table import Table, missing_in
from xcsgp.errors import TableError
from xcsgp.language import Condition, input_names, matches, parse, to_text
from xcsgp.language.bitsets import to_bits
from xcsgp.language.domain import MAX_INPUTS
from xcsgp.language.schema import Attribute, Schema
from xcsgp.language.syntax import Truth, all_of, operands_of
from xcsgp.learners.tables.levels import levels_of
from xcsgp.rundir.lineage import join_texts
from xcsgp.settings import Settings

DIGITS = 6  # of a column's largest number, that a tree sees
LARGEST, MOST_PLACES = 1e12, 12
MOST_MERGED = 0.1  # of a column's different values, that may be rounded to one
_INSTEAD = "Leave it out, or use representation=interval"


class ByValue:
    """Trees calculate, so they see the cells themselves. So does a representation of the user's."""

    def __init__(self, table: Table) -> None:
        attributes, values = zip(
            *(_seen(c, table.cells[c.name]) for c in table.columns), strict=True
        )
        self.schema = Schema(attributes)
        _check_width(len(self.schema.tree_inputs.inputs))
        self.points = self.schema.as_points(np.column_stack(values))

    def condition(self, text: str) -> Condition:
        return parse(text)

    def text(self, text: str) -> str:
        return text


class ByLevel:
    """Intervals and ternary strings see the level of each cell."""

    def __init__(self, table: Table, as_bits: bool) -> None:
        self.columns, self.as_bits = [levels_of(c, table, as_bits) for c in table.columns], as_bits
        inputs = [(k, codes) for k, each in enumerate(self.columns) for codes in each.inputs]
        _check_width(len(inputs))
        inputs = inputs or [(0, np.zeros(self.columns[0].count + 1, np.int64))]
        self.inputs = {f"X{place}": each for place, each in enumerate(inputs)}
        self.schema = Schema(
            Attribute(name, 0, max(int(codes.max()), 1)) for name, (_, codes) in self.inputs.items()
        )
        self.points = np.column_stack([codes[self.columns[k].of_rows] for k, codes in inputs])
        self._levels_at = cache(self._find_levels)
        self._part = cache(self._spell)

    def condition(self, text: str) -> Condition:
        return all_of(each for part, _ in self._parts(text) for each in operands_of(part, "AND"))

    def text(self, text: str) -> str:
        return " AND ".join([spelt for _, spelt in self._parts(text)]) or "TRUE"

    def _parts(self, text: str) -> list[tuple[Condition, str]]:
        """Gather what a condition of the learner's asks of each column."""
        if self.as_bits:
            tests = [f"X{place} = {bit}" for place, bit in enumerate(text) if bit != "#"]
        else:
            tests = text.split(" AND ") if text != "TRUE" else []
        chosen: dict[int, int] = {}
        for column, levels in map(self._levels_at, tests):
            chosen[column] = chosen.get(column, levels) & levels
        return list(filter(None, map(self._part, chosen, chosen.values())))

    def _find_levels(self, text: str) -> tuple[int, int]:
        (name,) = input_names(test := parse(text))
        column, codes = self.inputs[name]
        return column, to_bits(matches(test, {name: codes}))

    def _spell(self, column: int, levels: int) -> tuple[Condition, str] | None:
        part = self.columns[column].condition(levels)
        spelt = f"({to_text(part)})" if len(operands_of(part, "OR")) > 1 else to_text(part)
        return None if part is Truth.TRUE else (part, spelt)


class InWords(Generic[C]):
    """Stands for a representation in all but printing, which it does in a table's words."""

    def __init__(self, inner: Representation[C], encoding: ByLevel | ByValue) -> None:
        self.inner, self.encoding = inner, encoding

    def __getattr__(self, name: str) -> Any:
        return getattr(self.inner, name)

    def texts(self, conditions: C, slots: NDArray[np.intp]) -> list[str]:
        return list(map(self.encoding.text, self.inner.texts(conditions, slots)))

    def joined_texts(self, conditions: C, slots: NDArray[np.intp]) -> NDArray[np.uint8]:
        return join_texts(self.texts(conditions, slots))


def encoding_of(table: Table, settings: Settings) -> ByLevel | ByValue:
    if settings.kind in ("interval", "ternary"):
        return ByLevel(table, settings.kind == "ternary")
    return ByValue(table)


def _seen(column: Column, cells: NDArray[Any]) -> tuple[Attribute, NDArray[np.float64]]:
    name = column.name
    if column.kind == "date" or missing_in(cells).any():
        what = "dates" if column.kind == "date" else "missing cells"
        raise TableError(f"'{name}' has {what}, which this representation cannot read. {_INSTEAD}")
    if column.holds_words:
        words, places = np.unique(cells, return_inverse=True)
        return Attribute(name, 0, len(words) - 1, tuple(words)), places.astype(float)
    values = cells.astype(float)
    if (size := abs(values).max()) >= LARGEST:
        raise TableError(f"'{name}' has numbers too large for this representation. {_INSTEAD}")
    most = min(max(DIGITS - 1 - math.floor(math.log10(size or 1)), 0), MOST_PLACES)
    digits = next((k for k in range(most) if (values.round(k) == values).all()), most)
    merged = np.unique(np.unique(values).round(digits), return_counts=True)[1]
    if merged.max() > max(MOST_MERGED * merged.sum(), 2):
        cause = f"'{name}' has numbers that {DIGITS} digits of the largest cannot tell apart"
        raise TableError(f"{cause}. {_INSTEAD}")
    low, high = (round(float(end), digits or None) for end in (values.min(), values.max()))
    return Attribute(name, low, high, places=digits), values


def _check_width(inputs: int) -> None:
    if inputs > MAX_INPUTS:
        raise TableError(
            f"a population would need {inputs:,} inputs for this table's numbers and categories, "
            f"and the limit is {MAX_INPUTS:,}. Leave some columns out"
        )
