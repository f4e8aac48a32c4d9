"""A file's rows as lists of text, from delimited text or xlsx."""

import csv
import io
import itertools
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from xcsgp.errors import TableError, did_you_mean

MAX_BYTES = 500_000_000
MAX_CELLS = 20_000_000
# Where two separators fit equally well, the commas are decimal commas.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_PROBED_ROWS = 200


class Record(NamedTuple):
    line: int
    cells: list[str]


class Records(NamedTuple):
    rows: list[Record]  # but for the blank ones
    layout: str


def read_records(path: Path, sheet: str | None = None) -> Records:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise TableError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            return _read_workbook(path, sheet)
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise TableError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise TableError(f"{path} is not UTF-8 text; save it as CSV UTF-8, or as xlsx") from None
    if "\0" in text:
        raise TableError(f"{path} is not UTF-8 text; save it as CSV UTF-8, or as xlsx")
    separator = _separator(path, text[:1_000_000])
    return Records(
        _kept(path, split(path, text, separator)), f"separated by {SEPARATORS[separator]}"
    )


def split(path: Path, text: str, separator: str, strict: bool = False) -> Iterator[Record]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            yield Record(line, [_plain(cell) for cell in cells])
            line = reader.line_num + 1
    except csv.Error as error:
        raise TableError(f"{path}, line {line}: {error}; is a quote left open?") from None


def _separator(path: Path, text: str) -> str:
    """Choose the separator that gives the most rows one width, of two or more cells."""

    def fit(separator: str) -> float:
        rows = (row.cells for row in split(path, text, separator) if any(row.cells))
        try:
            widths = Counter(map(len, itertools.islice(rows, _PROBED_ROWS)))
        except TableError:
            return 0
        agreeing = max((count for width, count in widths.items() if width > 1), default=0)
        return agreeing if 2 * agreeing >= widths.total() or separator != " " else 0

    fits = {separator: fit(separator) for separator in SEPARATORS}
    fits[" "] /= 4  # spaces are in many files that they do not separate
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] else ","


def _kept(path: Path, records: Iterable[Record]) -> list[Record]:
    rows, cells = [], 0
    for record in records:
        cells += len(record.cells) or 1
        if cells > MAX_CELLS:
            raise TableError(f"{path} has more than the limit of {MAX_CELLS:,} cells")
        if any(record.cells):
            rows.append(record)
    if not rows:
        raise TableError(f"{path} is empty")
    return rows


def _read_workbook(path: Path, name: str | None) -> Records:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > 2 * MAX_BYTES:
                raise TableError(
                    f"{path} unpacks to more than the limit of {2 * MAX_BYTES:,} bytes"
                )
        workbook = load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in workbook.worksheets}
        if name is not None and name not in sheets:
            raise TableError(f"{path} has no sheet '{name}'.{did_you_mean(name, sheets)}")
        sheet = sheets[name] if name else workbook.worksheets[0]
        sheet.reset_dimensions()  # the size that a file declares is often wrong
        rows = _kept(
            path, (Record(line, list(map(_text, row))) for line, row in enumerate(sheet.values, 1))
        )
    except (zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise TableError(f"{path} is not an xlsx workbook: {error}") from None
    width = max(len(row.cells) for row in rows)
    rows = [Record(line, cells + [""] * (width - len(cells))) for line, cells in rows]
    return Records(
        rows,
        f"sheet '{sheet.title}'" + f" of {len(sheets)} (--sheet picks another)" * (len(sheets) > 1),
    )


def _plain(cell: str) -> str:
    return cell.replace("\N{NO-BREAK SPACE}", " ").strip()


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # the digits that a spreadsheet shows
    return (
        ""
        if value is None
        else str(value).upper()
        if isinstance(value, bool)
        else _plain(str(value))
    )
