"""A block's ancestors on a time line: a row each, at the step of its birth."""

from bbanalysis.following.ancestry import Ancestor, Ancestry
from bbanalysis.output.figures.axes import linear_axis
from bbanalysis.output.figures.labels import CHARACTER, labels
from bbanalysis.output.figures.sketch import (
    FAINT,
    GREY,
    LARGE,
    MEDIUM,
    TICK,
    Line,
    Sketch,
    Text,
    dot,
)
from xcsgp.figures import COLOURS, PAGE_WIDTH
from xcsgp.language import is_ternary
from xcsgp.rundir.lineage import MAKERS

MOST_ROWS = 40

_ROW, _LEFT, _RIGHT = 0.22, 0.3, 2.7
_MARKERS = dict(
    zip(
        MAKERS,
        [
            (COLOURS[0], 16, True),
            (COLOURS[1], 4, False),
            (COLOURS[2], 3, False),
            (COLOURS[3], 16, False),
            (COLOURS[4], 4, True),
        ],
        strict=True,
    )
)


def draw_pedigree(ancestry: Ancestry, generations: int) -> Sketch:
    first = ancestry.first
    assert first is not None
    shown = [first, *(each for each in ancestry.ancestors if each.generation <= generations)]
    shown = sorted(shown[:MOST_ROWS], key=lambda each: each.id)
    (name,) = labels(first.blocks[:1], 48)[0]
    sketch = Sketch(f"How {name} arose in seed {ancestry.seed}", PAGE_WIDTH)
    sketch.add(Text(0.1, 0.2, sketch.title, LARGE, bold=True))
    axis = linear_axis(0, 1.02 * max(first.born_at, 1))
    places = {
        each.id: (_LEFT + (_RIGHT - _LEFT) * float(axis.place(each.born_at)), 0.48 + _ROW * row)
        for row, each in enumerate(shown)
    }
    for each in shown:
        x, y = places[each.id]
        sketch.add(Line([x, _RIGHT + 0.1], [y, y], FAINT, 0.4, ":"))
        for px, py in filter(None, map(places.get, each.parents)):
            sketch.add(Line([px, x], [py, y], GREY, 0.8))
    room = int((PAGE_WIDTH - _RIGHT - 0.8) / CHARACTER)
    for each, (text,) in zip(shown, labels(list(map(blocks_text, shown)), room), strict=True):
        (x, y), mono = places[each.id], is_ternary(each.condition)
        sketch.add(*dot(x, y, *_MARKERS[each.made_by]))
        sketch.add(Text(_RIGHT + 0.62, y + 0.035, f"{each.born_at:,}", colour=GREY, anchor="end"))
        sketch.add(Text(_RIGHT + 0.72, y + 0.035, text, bold=each is first, mono=mono))
    bottom = 0.42 + _ROW * len(shown)
    sketch.add(Line([_LEFT, _RIGHT], [bottom, bottom]))
    for value, label in axis.ticks:
        x = _LEFT + (_RIGHT - _LEFT) * float(axis.place(value))
        sketch.add(Line([x, x], [bottom, bottom + TICK]))
        sketch.add(Text(x, bottom + 0.15, label, MEDIUM, anchor="middle"))
    sketch.add(Text((_LEFT + _RIGHT) / 2, bottom + 0.32, "step of birth", LARGE, anchor="middle"))
    left = _RIGHT + 0.4
    for maker in filter({each.made_by for each in shown}.__contains__, MAKERS):
        sketch.add(*dot(left, bottom + 0.11, *_MARKERS[maker]))
        sketch.add(Text(left + 0.09, bottom + 0.15, maker, colour=GREY))
        left += 0.3 + 0.055 * len(maker)
    note = "Lines lead from parents down to their offspring."
    sketch.add(Text(_RIGHT + 0.35, bottom + 0.32, note, colour=GREY))
    sketch.height = bottom + 0.45
    return sketch


def blocks_text(ancestor: Ancestor) -> str:
    return " OR ".join(ancestor.blocks) or "FALSE"
