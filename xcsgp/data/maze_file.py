"""Read a maze as people type it. docs/multi-step.md describes the file."""

import re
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
    lines = [
        (number, line)
        for number, line in enumerate(read_text(path).splitlines(), 1)
        if _BETWEEN_CELLS.sub("", line)
    ]
    # A line of words before or after the map is a title or a remark.
    while lines and _is_remark(lines[0][1]):
        lines.pop(0)
    while lines and _is_remark(lines[-1][1]):
        lines.pop()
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
    return tuple(rows.values())


_KEY = "Write . for a free cell, O for an obstacle and F for food; a space is no cell."


def _is_remark(line: str) -> bool:
    """A row with a slip in it is still mostly a row, and must not be lost as a title."""
    signs = _BETWEEN_CELLS.sub("", line)
    foreign = sum(sign not in _LETTERS for sign in signs)
    words = re.findall(r"[^\W\d_]{3,}", line)
    return 2 * foreign >= len(signs) and any(len(set(word.lower())) > 2 for word in words)


def _row(line: str, place: str) -> str:
    signs = _BETWEEN_CELLS.sub("", line)
    if foreign := [sign for sign in signs if sign not in _LETTERS]:
        raise SettingsError(
            f"{place}, column {line.index(foreign[0]) + 1}: {foreign[0]!r} is no kind of cell. "
            + _KEY
        )
    return "".join(_LETTERS[sign] for sign in signs)
