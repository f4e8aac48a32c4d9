"""Find the table among a file's rows: its title, its header and its body."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from xcsgp.errors import TableError, did_you_mean
from xcsgp.tables.numbers import MISSING, is_number
from xcsgp.tables.records import Record, read_records

MAX_COLUMNS = 2000
_PROBED_ROWS = 5000


@dataclass(frozen=True)
class Grid:
    path: Path
    names: list[str]
    columns: list[tuple[str, ...]]
    lines: list[int]  # of each row in the file
    has_header: bool
    layout: str
    notes: list[str]  # on every row that is neither blank nor data

    def place(self, column: str | int) -> int:
        """Find a column by its name, however cased or spaced, or by its position from 1."""
        column = str(column).strip()
        found = self.find(column)
        if found is not None:
            return found
        if column.isdecimal() and 1 <= int(column[:9]) <= len(self.names):
            return int(column) - 1
        raise TableError(
            f"{self.path} has no column '{column}'; "
            f"it has {len(self.names)}.{did_you_mean(column, self.names)}"
        )

    def find(self, name: str) -> int | None:
        if name in self.names:
            return self.names.index(name)
        alike = [place for place, each in enumerate(self.names) if _loose(each) == _loose(name)]
        return alike[0] if len(alike) == 1 else None

    def error(self, place: int, cell: str, cause: str) -> TableError:
        line = self.lines[self.columns[place].index(cell)]
        return TableError(f"{self.path}, line {line}, column '{self.names[place]}': {cause}")


def read_grid(
    path: Path | str,
    header: bool | None = None,
    sheet: str | None = None,
    expected: Sequence[str] = (),
    unsure: bool | None = None,
) -> Grid:
    """Read a table. With `header=None`, its first row and the `expected` names decide.

    Where they cannot, `unsure` does, or else it is an error.
    """
    path = Path(path)
    rows, layout = read_records(path, sheet)
    width = _usual_width(rows)
    if width > MAX_COLUMNS:
        raise TableError(f"{path} has {width:,} columns; the limit is {MAX_COLUMNS:,}")
    start = next((i for i, row in enumerate(rows) if not _could_be_title(row, width)), 0)
    first, body = rows[start], rows[start + 1 :]
    if header is None:
        names = set(map(_loose, first.cells))
        named = bool(expected) and all(_loose(name) in names for name in expected)
        seems = _is_header(first, body) if body or any(map(is_number, first.cells)) else True
        header = named or (unsure if seems is None else seems)
    if header is None:
        raise TableError(
            f"{path}, line {first.line} could be a header or a row of data; say which, "
            "with --header or --no-header"
        )
    # Above data, as opposed to a header, a short row of several cells or a number is data too.
    titles = rows[:start]
    if not header:
        start = next(
            (i for i, row in enumerate(titles) if _filled(row) > 1 or is_number(max(row.cells))),
            start,
        )
        titles, body = rows[:start], rows[start:]
    notes = [f"line {row.line} is a title, and is skipped" for row in titles]
    if header and (repeats := [row.line for row in body if row.cells == first.cells]):
        notes.append(
            f"the header is repeated, and skipped, on line {', '.join(map(str, repeats[:10]))}"
        )
        body = [row for row in body if row.cells != first.cells]
    if not body:
        raise TableError(f"{path} has a header but no rows")

    width = _used_width(first) if header else 0
    width = max(width, min(_usual_width(body), max(map(_used_width, body))))
    for row in [first] * header + body:
        if len(row.cells) < width or _used_width(row) > width:
            raise TableError(
                f"{path}, line {row.line}: a ragged row, "
                f"with {len(row.cells)} cells where the table has {width}"
            )
    columns = list(zip(*(row.cells[:width] for row in body), strict=True))
    given = [" ".join(cell.split()) for cell in first.cells[:width]] if header else [""] * width
    used = [place for place in range(width) if given[place] or not header or any(columns[place])]
    chosen = [given[place] or f"column{number}" for number, place in enumerate(used, 1)]
    if twice := [name for name, count in Counter(chosen).items() if count > 1]:
        raise TableError(f"{path}, line {first.line}: duplicate column name '{twice[0]}'")
    return Grid(
        path,
        chosen,
        [columns[place] for place in used],
        [row.line for row in body],
        header,
        layout,
        notes,
    )


def _loose(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())


def _usual_width(rows: list[Record]) -> int:
    widths = Counter(len(row.cells) for row in rows[:_PROBED_ROWS])
    return max(widths, key=lambda width: (widths[width], width))


def _used_width(row: Record) -> int:
    width = len(row.cells)
    while not row.cells[width - 1]:
        width -= 1
    return width


def _filled(row: Record) -> int:
    return sum(map(bool, row.cells))


def _could_be_title(row: Record, width: int) -> bool:
    if len(row.cells) < width:  # a header that is one name short is ragged instead
        return len(row.cells) == 1 or len(row.cells) < width - 1
    return width > 1 and _used_width(row) == 1


def _is_header(first: Record, body: list[Record]) -> bool | None:
    """A header has a word above numbers, or words that do not recur below them."""
    recurs = []
    for place, cell in enumerate(first.cells):
        below = [
            row.cells[place]
            for row in body[:_PROBED_ROWS]
            if place < len(row.cells) and row.cells != first.cells
        ]
        values = Counter(each.casefold() for each in below if each.lower() not in MISSING)
        if cell.lower() in MISSING or not values:
            continue
        if 2 * sum(count for value, count in values.items() if is_number(value)) > values.total():
            if not is_number(cell) and cell.casefold() not in values:
                return True
        elif 2 * len(values) <= values.total():  # a column of ids tells nothing
            recurs.append(cell.casefold() in values)
    counted = [[str(n) for n in range(low, low + len(first.cells))] for low in (0, 1)]
    if recurs and all(recurs):
        return False
    if not recurs and (len(first.cells) < 3 or first.cells not in counted):
        return False if any(map(is_number, first.cells)) else None
    if recurs and not any(recurs) and (len(recurs) > 1 or not any(map(is_number, first.cells))):
        return True
    return None
