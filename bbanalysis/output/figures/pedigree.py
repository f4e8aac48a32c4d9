"""A block's ancestors in the order of their births, a row each."""

from typing import Any

from bbanalysis.counting.pedigree import PROGRAM_MAKERS
from bbanalysis.drawing.labels import CHARACTER, labels
from bbanalysis.drawing.sheet import FAINT, GREY, Entry, Sheet, note
from bbanalysis.following.ancestry import Ancestry
from xcsgp.figures import COLOURS, PAGE_WIDTH
from xcsgp.language import is_ternary
from xcsgp.rundir.lineage import MAKERS

MOST_ROWS = 40

_ROW = 0.21
_MARKERS = dict(zip(MAKERS, zip("sD^oP", COLOURS, strict=False), strict=True))
_MARKERS = {PROGRAM_MAKERS[0]: _MARKERS[MAKERS[0]]} | _MARKERS


def draw_pedigree(ancestry: Ancestry, generations: int, part: str | None, sheet: Sheet) -> None:
    import networkx as nx

    first = ancestry.first
    assert first is not None
    near = [first, *(each for each in ancestry.ancestors if each.generation <= generations)]
    by_id = {each.id: each for each in near[:MOST_ROWS]}
    family = (
        nx.DiGraph({key: each.parents for key, each in by_id.items()}).subgraph(by_id).reverse()
    )
    shown = [by_id[key] for key in nx.lexicographical_topological_sort(family)]
    (name,) = labels([part] if part else first.blocks[:1], 60)[0]
    sheet.figure.set_label(title := f"How {name} arose in seed {ancestry.seed}")
    sheet.add_row(_ROW * (len(shown) + 1) + 0.35)
    axes = sheet.add_picture(PAGE_WIDTH, title)
    axes.set(xlim=(0, PAGE_WIDTH - 0.16), ylim=(len(shown) + 0.5, -0.5))  # inches by rows
    gap = min(0.17, 2.2 / len(shown))
    places = {each.id: (0.1 + gap * row, row + 1) for row, each in enumerate(shown)}
    right, font = 0.2 + gap * len(shown), dict[str, Any](size=8, va="center_baseline")
    axes.text(right + 0.62, 0, "born at", color=GREY, ha="right", **font)
    axes.text(right + 0.72, 0, "blocks", color=GREY, **font)
    for parent, child in family.edges:
        (px, py), (x, y) = places[parent], places[child]
        # A cut corner tells a turn from a crossing.
        axes.plot([px, px, px + 0.06, x], [py, y - 0.3, y, y], color=GREY, linewidth=0.8)
    samples, room = {}, int((PAGE_WIDTH - right - 0.8) / CHARACTER)
    for each, (text,) in zip(
        shown, labels(list(map(ancestry.blocks_text, shown)), room), strict=True
    ):
        (x, y), (marker, colour) = places[each.id], _MARKERS[each.made_by]
        axes.plot([x, right], [y, y], ":", color=FAINT, linewidth=0.5, zorder=1)
        (samples[each.made_by],) = axes.plot(x, y, marker, color=colour, markersize=5.5)
        axes.text(right + 0.62, y, f"{each.born_at:,}", color=GREY, ha="right", **font)
        words = axes.text(right + 0.72, y, text, weight=700 if each is first else 400, **font)
        words.set_fontfamily("monospace" if is_ternary(each.condition) else "sans-serif")
    sheet.add_row(0)
    sheet.add_key(3, [Entry(maker, samples[maker]) for maker in _MARKERS if maker in samples], 3)
    notes = ["A line leads down from a parent, and turns to its offspring."] * bool(family.edges)
    notes += ["Two parents were crossed."] * any(count > 1 for _, count in family.in_degree)
    if notes:
        sheet.add_key(PAGE_WIDTH - 3, list(map(note, notes)))
