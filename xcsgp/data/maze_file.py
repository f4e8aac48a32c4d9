"""Read a maze as people type it.

Write a row on each line: `.` for a free cell, `O` for an obstacle and `F` for food. `Q` and `G` are
second kinds of obstacle and of food, and `#`, `T` and `0` are obstacles too. Letter case does not
matter. Spaces, commas and quotes between cells are skipped, as are empty lines, a title above or
below the map, and words after `# ` or `//`. Each edge joins the opposite one, so put a wall around
a map that should not wrap. The run warns if a cell on an edge is free. The limit is 40,000 cells.

A ragged map, an unknown sign, a space in place of a cell, and a free cell from which no food can be
reached are errors that name the place.
"""

import re
from itertools import pairwise
from pathlib import Path

from xcsgp.data.text import read_text
from xcsgp.errors import SettingsError

FREE, OBSTACLES, FOOD = ".", "OQ", "FG"
MAX_CELLS = 40_000
MAX_BYTES = 1_000_000

# Word processors turn three full stops into one sign.
_LETTERS = {letter: letter.upper() for letter in ".oqfgOQFG"} | {"#": "O", "0": "O", "T": "O"}
_LETTERS |= {"t": "O", "\N{HORIZONTAL ELLIPSIS}": "...", "\N{MIDDLE DOT}": "."}
_BETWEEN_CELLS = re.compile(r"""[\s,;|"'\[\]]""")


def is_maze_file(name: str) -> bool:
    return name.lower().endswith(".maze")


def read_maze(path: Path) -> tuple[str, ...]:
    """Return the rows of a map, in the letters . O Q F G."""
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise SettingsError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes for a maze")
    every = [_without_comment(line) for line in read_text(path).splitlines()]
    lines = [(number, line) for number, line in enumerate(every, 1) if _signs(line)]
    plain = [len(_cells(line)) for _, line in lines if not _foreign(line)]
    for end in (0, -1):
        while lines and _is_title(lines[end][1], plain):
            lines.pop(end)
    if not lines:
        raise SettingsError(f"{path} holds no map. {_KEY}")
    rows = {number: _row(line, f"{path}, line {number}") for number, line in lines}
    widths = [len(row) for row in rows.values()]
    width = max(dict.fromkeys(widths), key=widths.count)
    for number, row in rows.items():
        if len(row) != width:
            raise SettingsError(
                f"{path}, line {number} has {len(row)} cells, but line "
                f"{list(rows)[widths.index(width)]} has {width}: the map is ragged. {_KEY}"
            )
    for (above, first), (below, second) in pairwise(rows.items()):
        if below > above + 1 and not (first + second).strip(OBSTACLES) and _is_a_break(rows):
            raise SettingsError(
                f"{path}, line {below} seems to start a second map; a file holds one"
            )
    return tuple(rows.values())


_KEY = "Write . for a free cell, O for an obstacle and F for food; a space is no cell."


def _signs(line: str) -> str:
    return _BETWEEN_CELLS.sub("", line)


def _foreign(line: str) -> list[str]:
    return [sign for sign in _signs(line) if sign not in _LETTERS]


def _cells(line: str) -> str:
    return "".join(_LETTERS.get(sign, sign) for sign in _signs(line))


def _has_words(text: str) -> bool:
    return any(_foreign(word) for word in re.findall(r"[^\W\d_]{3,}", text) if not word.isupper())


def _without_comment(line: str) -> str:
    """A # is an obstacle, unless a space and then words follow it."""
    for mark in re.finditer(r"(?<!\S)(#+\s+|//\s*)(?=[^\s#.])", line):
        if _has_words(line[mark.end() :]):
            return line[: mark.start()]
    return line


def _is_title(line: str, widths: list[int]) -> bool:
    """A row with slips in it is still about as long as the others, and must not be lost."""
    if not any(sign.isalnum() for sign in _foreign(line)):
        return False
    is_mostly_foreign = 2 * len(_foreign(line)) >= len(_signs(line))
    is_as_long = any(abs(len(_cells(line)) - width) <= (not is_mostly_foreign) for width in widths)
    return not is_as_long or (is_mostly_foreign and _has_words(line))


def _is_a_break(rows: dict[int, str]) -> bool:
    """Tell whether an empty line stands out, as it does not where every row has one."""
    return any(number + 1 in rows for number in rows)


def _row(line: str, place: str) -> str:
    if foreign := _foreign(line):
        column = line.index(foreign[0]) + 1
        raise SettingsError(f"{place}, column {column}: {foreign[0]!r} is no kind of cell. {_KEY}")
    lengths = [len(part) for part in _BETWEEN_CELLS.split(line) if part]
    if len(lengths) > 1 and max(lengths) > 1:
        raise SettingsError(f"{place} has a gap between some of its cells. {_KEY}")
    return _cells(line)
