"""A block's ancestors in the order of their births, a row each."""

from bbanalysis.following.ancestry import Ancestor, Ancestry
from bbanalysis.output.figures.labels import CHARACTER, labels
from bbanalysis.output.figures.sketch import (
    FAINT,
    GREY,
    LARGE,
    Line,
    Sketch,
    Text,
    dot,
)
from xcsgp.figures import COLOURS, PAGE_WIDTH
from xcsgp.language import is_ternary
from xcsgp.rundir.lineage import MAKERS

MOST_ROWS = 40

_ROW = 0.21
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
    gap = min(0.17, 2.2 / len(shown))
    places = {each.id: (0.2 + gap * row, 0.65 + _ROW * row) for row, each in enumerate(shown)}
    right = 0.3 + gap * len(shown)
    sketch.add(Text(right + 0.6, 0.45, "born at", colour=GREY, anchor="end"))
    sketch.add(Text(right + 0.72, 0.45, "blocks", colour=GREY))
    for each in shown:
        x, y = places[each.id]
        sketch.add(Line([x, right], [y, y], FAINT, 0.5, ":"))
    for each in shown:
        x, y = places[each.id]
        for px, py in filter(None, map(places.get, each.parents)):
            # A cut corner tells a turn from a crossing.
            sketch.add(Line([px, px, px + 0.06, x], [py, y - 0.06, y, y], GREY, 0.8))
    room = int((PAGE_WIDTH - right - 0.8) / CHARACTER)
    for each, (text,) in zip(shown, labels(list(map(blocks_text, shown)), room), strict=True):
        (x, y), mono = places[each.id], is_ternary(each.condition)
        sketch.add(*dot(x, y, *_MARKERS[each.made_by]))
        sketch.add(Text(right + 0.62, y + 0.035, f"{each.born_at:,}", colour=GREY, anchor="end"))
        sketch.add(Text(right + 0.72, y + 0.035, text, bold=each is first, mono=mono))
    bottom, left = 0.55 + _ROW * len(shown), 0.2
    for maker in filter({each.made_by for each in shown}.__contains__, MAKERS):
        sketch.add(*dot(left, bottom + 0.11, *_MARKERS[maker]))
        sketch.add(Text(left + 0.09, bottom + 0.15, maker, colour=GREY))
        left += 0.3 + 0.055 * len(maker)
    note = "A line leads down from a parent, and turns to its offspring. Two parents were crossed."
    sketch.add(Text(0.15, bottom + 0.33, note, colour=GREY))
    sketch.height = bottom + 0.45
    return sketch


def blocks_text(ancestor: Ancestor) -> str:
    return " OR ".join(ancestor.blocks) or "FALSE"
