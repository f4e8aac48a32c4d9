"""Tables, figures and commands as plain text."""

import math
import platform
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from itertools import count


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]], left: int = 0) -> str:
    """Align columns: the first `left` flush left, and the others flush right."""
    cells = [[one_line(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if i < left else cell.rjust(width)
            for i, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    )


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], left: int = 0) -> None:
    print(format_table(header, rows, left))


def one_line(value: object) -> str:
    """Escape whatever could end a line, or a comment, or steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))


def quoted_argument(value: object) -> str:
    """Quote a word of a printed command, so that it can be pasted into this platform's shell."""
    text = str(value)
    if platform.system() != "Windows":
        return shlex.quote(text)
    if re.fullmatch(r"[\w.:/\\-]+", text):
        return text
    # Both cmd and PowerShell take double quotes. A backslash before one would escape it.
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", text).replace('"', '""') + '"'


def percent(share: float | None, estimated: bool = False) -> str:
    """Print a share, with the digits that it takes to tell it from 0 and 1. `~` marks an estimate.

    >>> percent(1), percent(0.999925), percent(0.5), percent(1e-5), percent(1, estimated=True)
    ('100%', '99.99%', '50.0%', '0.001%', '~100%')
    >>> percent(1 - 1e-12), percent(1e-12)
    ('>99.9999%', '<0.0001%')
    """
    if share is None or share != share:
        return "-"
    mark = "~" * estimated
    if share in (0, 1):
        return f"{mark}{share:.0%}"
    for places in range(1, 5):
        if float((text := f"{share:.{places}%}")[:-1]) not in (0, 100):
            return mark + text
    return mark + (">99.9999%" if share > 0.5 else "<0.0001%")


def amount(value: float, digits: int = 3) -> str:
    """Print a measured number with a few digits, and without an exponent unless it is extreme.

    >>> amount(12345.6), amount(2.0), amount(-0.012345), amount(999.7), amount(3e20)
    ('12,346', '2', '-0.0123', '1,000', '3e+20')
    """
    is_large = 10 ** (digits - 1) <= abs(value) < 1e15
    return f"{value:,.0f}" if is_large else f"{value + 0:.{digits}g}"


def round_numbers(least: float) -> Iterator[float]:
    """Yield 1, 2 and 5 times the powers of ten, from `least` upward."""
    for power in count(math.floor(math.log10(least))):
        yield from (each for digit in (1, 2, 5) if (each := float(f"{digit}e{power}")) >= least)


def round_multiples(step: float, low: float, high: float) -> list[float]:
    return [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]
