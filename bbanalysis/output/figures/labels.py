"""Fit blocks into figures, so that no two get the same label."""

import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from xcsgp.language import is_ternary

CHARACTER = 0.066  # inches that one takes at most, on average, in small print


def labels(blocks: Sequence[str], width: int, lines: int = 1) -> list[list[str]]:
    """Return each block in so many lines of so many characters.

    >>> same = "X0 > 1 AND X1 > 2 AND X2 > 3 AND "
    >>> labels([same + "X3 = 0", same + "X3 = 1", "X0 > 2.718281828"], 20)
    [['X0 > 1 … AND X3 = 0'], ['X0 > 1 … AND X3 = 1'], ['X0 > 2.718281828']]
    """
    distinct = list(dict.fromkeys(blocks))
    short = [text if len(text) <= width else _abridged(text) for text in distinct]
    short = [a if short.count(a) == 1 else b for a, b in zip(short, distinct, strict=True)]
    found, seen = {}, Counter[str]()
    for block, text in zip(distinct, short, strict=True):
        rows = _wrapped(text, width)
        if len(rows) > lines:
            shared = (_shared_start(text, other) for other in short if other != text)
            rows = _cut(text, max(shared, default=0), width, lines)
        seen[label := "".join(rows)] += 1
        rows[-1] += f" ({seen[label]})" * (seen[label] > 1)
        found[block] = rows
    return [list(found[block]) for block in blocks]


def _shared_start(a: str, b: str) -> int:
    return next(
        (k for k, pair in enumerate(zip(a, b, strict=False)) if len(set(pair)) > 1),
        min(len(a), len(b)),
    )


def _abridged(block: str) -> str:
    """Cut long decimals, count the runs of # in a string, and write neighbouring bits as one.

    >>> _abridged("X0 = 1 AND X1 = 0 AND X2 = 0 AND X7 = 1")
    'X0..X2 = 100 AND X7 = 1'
    """
    if re.fullmatch(r"X[0-9]+ = [01]( AND X[0-9]+ = [01])*", block):
        tests = [(int(number), bit) for number, bit in re.findall(r"X([0-9]+) = (.)", block)]
        runs = [
            [test for _, test in run]
            for _, run in groupby(enumerate(tests), lambda t: t[1][0] - t[0])
        ]
        return " AND ".join(
            f"X{run[0][0]}{f'..X{run[-1][0]}' * (len(run) > 1)} = {''.join(bit for _, bit in run)}"
            for run in runs
        )
    if is_ternary(block):
        return re.sub("#{6,}", lambda run: f"#{{{len(run[0])}}}", block)
    return re.sub(r"(\.[0-9]{2})[0-9]{3,}", r"\1…", block)


def _wrapped(text: str, width: int) -> list[str]:
    """Break a label, before an AND or an OR where that is possible."""
    if len(text) <= width:
        return [text]
    parts = re.split(" (?=AND |OR )", text)
    glued = " ".join(part.replace(" ", "\0") if len(part) <= width else part for part in parts)
    return [row.replace("\0", " ") for row in textwrap.wrap(glued, width, break_on_hyphens=False)]


def _cut(text: str, differs_at: int, width: int, lines: int) -> list[str]:
    """Keep the start, and the place where the text parts from the one most like it."""
    room = width * lines
    if differs_at > room - 4:
        start = min(differs_at - room // 4, len(text) - room // 2)
        start = text.rfind(" ", start - room // 8, start + 1) + 1 or start
        text = f"{text[: room // 3].rstrip()} … {text[start:]}"
    text = text if len(text) <= room else text[: room - 1] + "…"
    return [text[k : k + width] for k in range(0, len(text), width)]
