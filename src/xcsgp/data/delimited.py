"""Split delimited text into rows."""

import csv
import io
import itertools
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from xcsgp.data.records import Expected, Records, check_size, used_width, usual_width
from xcsgp.data.text import read_text
from xcsgp.errors import TableError

NO_SEPARATOR = "\x1f"
# Where two separators fit equally well, the commas are decimal commas.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_PROBED_ROWS = 200
_CHUNK_CELLS = 200_000

Split = tuple[list[pa.Array], NDArray[np.int64], NDArray[np.int64]]  # columns, widths, lines


def read_delimited(path: Path, expected: Expected) -> Records:
    text, encoding = read_text(path)
    separator = _separator(path, text[:1_000_000], expected)
    columns, widths, lines = split_plain(path, text, separator) or split_any(path, text, separator)
    layout = f"separated by {SEPARATORS[separator]}" if len(columns) > 1 else "one column"
    return Records(
        [pd.Series(pd.arrays.ArrowExtensionArray(pc.utf8_trim_whitespace(c))) for c in columns],
        widths,
        lines,
        layout if encoding == "UTF-8" else f"{encoding}, {layout}",
        separator,
    )


def split_plain(path: Path, text: str, separator: str) -> Split | None:
    """Split a file in which every line is a row of one width, or else return None.

    It is a short cut, several times as fast as `split_any`.
    """
    width = len(next(_rows(path, text[:1_000_000], separator, check=False), (0, []))[1])
    spaced_quotes = '"' in text and (f'{separator} "' in text or f"{separator}  " in text)
    if separator == " " or width < 2 or spaced_quotes:
        return None
    content = text.rstrip("\r\n").encode()
    lines = content.count(b"\n") + 1
    if b"\r" in content:
        lines += content.count(b"\r") - content.count(b"\r\n")
    check_size(path, 1, width)
    if content.rpartition(b"\n")[2].count(b'"') % 2 or b'\n "' in content:
        return None
    check_size(path, min(lines, content.count(separator.encode()) // (width - 1)), width)
    names = list(map(str, range(width)))
    with suppress(pa.ArrowInvalid):
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        if len(table) == lines:
            return table.columns, np.full(lines, width), np.arange(1, lines + 1)
    return None


def split_any(path: Path, text: str, separator: str) -> Split:
    chunks, lines, chunk, widest = [], [], [], 0
    for line, cells in _rows(path, text, separator):
        lines.append(line)
        chunk.append(cells)
        widest = max(widest, len(cells))
        if len(chunk) * (widest + 1) > _CHUNK_CELLS:
            check_size(path, len(lines), widest)
            chunks.append(pa.array(chunk, pa.list_(pa.string())))
            chunk = []
    check_size(path, len(lines), widest)
    rows = pa.concat_arrays([*chunks, pa.array(chunk, pa.list_(pa.string()))])
    starts = rows.offsets.to_numpy()
    widths, cells = np.diff(starts), pa.concat_arrays([rows.values, pa.array([""])])
    columns = [
        cells.take(np.where(place < widths, starts[:-1] + place, len(cells) - 1))
        for place in range(widest)
    ]
    return columns, widths.astype(np.int64), np.array(lines, np.int64)


def _rows(
    path: Path, text: str, separator: str, check: bool = True
) -> Iterator[tuple[int, list[str]]]:
    written: list[str] = []  # the lines of the row being read

    def lines() -> Iterator[str]:
        for each in io.StringIO(text, newline=""):
            written.append(each)
            yield each

    line = 1
    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
            if check and (len(written) > 1 or (cells and cells[-1].endswith(("\n", "\r")))):
                _check_quotes(written, separator, len(cells))
            yield line, cells
            line += len(written)
            written.clear()
    except csv.Error as error:
        if check:
            raise TableError(f"{path}, line {line}: a quote is left open ({error})") from None


def _check_quotes(lines: list[str], separator: str, width: int) -> None:
    """Make sure that a cell of several lines is one, and has not swallowed the rows below it."""
    list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    if (len(lines) - 1) * (width - 1) > 1 and all(
        line.count(separator) == width - 1 for line in lines
    ):
        raise csv.Error(f"one cell would hold {len(lines)} rows")


def _separator(path: Path, text: str, expected: Expected) -> str:
    """Choose the separator that gives what is expected, or else that gives most rows one width."""
    heads = {}
    for each in (*SEPARATORS, NO_SEPARATOR):
        rows = (cells for _, cells in _rows(path, text, each, check=False) if any(cells))
        heads[each] = list(itertools.islice(rows, _PROBED_ROWS))

    def fit(separator: str) -> float:
        widths = Counter(map(len, heads[separator]))
        agreeing = max((count for width, count in widths.items() if width > 1), default=0)
        if separator == " ":  # spaces are in many files that they do not separate
            return agreeing / 4 if 2 * agreeing >= widths.total() else 0
        return agreeing

    ranked = sorted(filter(fit, SEPARATORS), key=fit, reverse=True)
    for each in ranked:
        if any(len(cells) > 1 and expected.is_header(cells) for cells in heads[each]):
            return each
    for each in expected.separators:
        widths = usual_width(heads[each]), max(map(used_width, heads[each]), default=0)
        if each in ranked and any(width in expected.widths for width in widths):
            return each
    if any(map(expected.is_header, heads[NO_SEPARATOR])) or (
        1 in expected.widths and not set(ranked) & set(expected.separators)
    ):
        return NO_SEPARATOR
    # A file of empty cells has only its separators to go by.
    return next(iter(ranked or [each for each in "\t;|" if each in text]), ",")
