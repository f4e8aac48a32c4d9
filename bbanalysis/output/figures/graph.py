"""The containment graph, drawn as an outline: a block is indented under one that contains it."""

from collections import defaultdict
from typing import Any

import pandas as pd

from bbanalysis.explaining.findings import Findings
from bbanalysis.output.figures.labels import CHARACTER, labels
from bbanalysis.output.figures.sketch import GREY, LARGE, Line, Sketch, Text, dot
from bbanalysis.output.wording import group_title
from bbanalysis.spaces.space import PROVED
from xcsgp.figures import COLOURS, PAGE_WIDTH
from xcsgp.language import is_ternary

MOST_NODES = 8  # of a group
MOST_GROUPS = 8

_LINE, _INDENT = 0.16, 0.14
_KINDS: dict[str, tuple[str, int, bool]] = {
    "building block": (COLOURS[0], 16, False),
    "correct": (COLOURS[0], 16, True),
    "wrong": (COLOURS[1], 3, False),
    "unknown": (GREY, 4, True),
}

Containers = dict[int, dict[int, bool]]
"""For each block, those that contain it, and whether that is proved."""


def draw_containment(run: Findings, width: float = PAGE_WIDTH) -> Sketch:
    """Draw the leading blocks of each group. The GraphML file has the rest."""
    groups = defaultdict(list)
    for block in sorted(
        run.leaders.values(), key=lambda b: (not b.building_block, -b.mean_frequency)
    ):
        groups[block.action, block.payoff].append(block)
    shown = {key: groups[key][:MOST_NODES] for key in sorted(groups)[:MOST_GROUPS]}
    columns, containers = 1 + (width == PAGE_WIDTH), containers_of(run)
    panel = _LINE * max(map(len, shown.values()), default=0) + 0.36
    sketch = Sketch(f"Seed {run.seed}: which of the leading blocks contain which", width)
    for number, (group, blocks) in enumerate(shown.items()):
        left, top = 0.08 + width / columns * (number % columns), 0.2 + panel * (number // columns)
        title = labels([group_title(run.run.info, *group)], int(width / columns / 0.08))[0][0]
        sketch.add(Text(left, top, title, LARGE, bold=True))
        _draw_outline(sketch, run.seed, blocks, containers, (left, top), width / columns - 0.15)
    left, y = 0.13, 0.1 + panel * -(-len(shown) // columns)
    kinds = {_kind(block) for blocks in shown.values() for block in blocks}
    for kind in filter(kinds.__contains__, _KINDS):
        sketch.add(*dot(left, y, *_KINDS[kind]), Text(left + 0.09, y + 0.035, kind, colour=GREY))
        left += 0.27 + 0.055 * len(kind)
    notes = ["An indented block lies inside the one that it hangs from."]
    if any(block.certainty != PROVED for blocks in shown.values() for block in blocks) or (
        (run.inclusions["certainty"] != PROVED).any()
    ):
        basis = "holds on the training rows" if run.run.info.table else "is not proved"
        notes.append(f"~ or a dashed line: {basis}.")
    for note in notes:
        sketch.add(Text(0.08, y := y + 0.17, note, colour=GREY))
    sketch.height = y + 0.1
    return sketch


def containers_of(run: Findings) -> Containers:
    direct = defaultdict(list)
    for outer, inner, certainty in run.inclusions.itertuples(index=False):
        direct[inner].append((outer, certainty == PROVED))
    found: Containers = {}

    def visit(block: int) -> dict[int, bool]:
        if block not in found:
            above = found[block] = {}
            for outer, proved in direct[block]:
                for each, sure in [(outer, True), *visit(outer).items()]:
                    above[each] = above.get(each, False) or (proved and sure)
        return found[block]

    return {block: visit(block) for block in run.leaders}


def _draw_outline(
    sketch: Sketch,
    seed: int,
    blocks: list[Any],
    every: Containers,
    at: tuple[float, float],
    width: float,
) -> None:
    """Hang each block from one of its nearest containers, and name the others by their numbers."""
    rows = {block.Index: block for block in blocks}
    above = {row: [outer for outer in rows if outer in every[row]] for row in rows}
    nearest = {
        row: [a for a in outers if not any(a in above[b] for b in outers)]
        for row, outers in above.items()
    }
    depths: dict[int, int] = {}

    def visit(parent: list[int], depth: int) -> None:
        for row in rows:
            if nearest[row][:1] == parent:
                depths[row] = depth
                visit([row], depth + 1)

    visit([], 0)
    numbers = {row: number for number, row in enumerate(depths, 1)}
    also = {row: ", ".join(map(str, sorted(numbers[a] for a in nearest[row][1:]))) for row in rows}
    spare = max(
        _INDENT * depths[r] + CHARACTER * (bool(also[r]) * (len(also[r]) + 9) + 2) for r in rows
    )
    texts = labels([rows[row].block for row in depths], int((width - 0.3 - spare) / CHARACTER))
    places = {
        row: (at[0] + 0.2 + _INDENT * depths[row], at[1] + _LINE * numbers[row]) for row in rows
    }
    for row, (text,) in zip(depths, texts, strict=True):
        block, (x, y) = rows[row], places[row]
        for parent in nearest[row][:1]:
            (px, py), dash = places[parent], "-" if every[row][parent] else "--"
            sketch.add(Line([px, px, x], [py + 0.04, y, y], GREY, 0.6, dash))
        text += " ~" * (block.certainty not in (PROVED, ""))
        sketch.add(Text(at[0] + 0.08, y + 0.035, str(numbers[row]), colour=GREY, anchor="end"))
        sketch.add(*dot(x, y, *_KINDS[_kind(block)]))
        sketch.add(
            Text(x + 0.09, y + 0.035, text, mono=is_ternary(block.block), curve=f"{seed}-{row}")
        )
        if also[row]:
            note = f"also in {also[row]}" + "~" * (not all(every[row][a] for a in nearest[row][1:]))
            sketch.add(Text(at[0] + width - 0.05, y + 0.035, note, colour=GREY, anchor="end"))


def _kind(block: Any) -> str:
    if block.building_block:
        return "building block"
    return "unknown" if pd.isna(block.correct) else "correct" if block.correct else "wrong"
