"""Tables and figures as plain text."""

from collections.abc import Iterable, Sequence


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


def percent(share: float | None) -> str:
    """Print a share, and never round one that is short of 1 up to 100%.

    >>> percent(1), percent(0.99999), percent(0.5)
    ('100%', '99.9%', '50.0%')
    """
    if share is None:
        return "-"
    return "100%" if share == 1 else f"{min(share, 0.999):.1%}"
