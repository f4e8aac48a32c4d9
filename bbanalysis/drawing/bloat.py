"""The size and the variety of a run's programs, by generation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bbanalysis.drawing.curves import curve_style
from bbanalysis.drawing.scales import show_frequencies, show_steps
from bbanalysis.drawing.sheet import Entry, Sheet
from xcsgp.figures import PAGE_WIDTH

if TYPE_CHECKING:
    import pandas as pd

_PANELS = {
    ("Bloat", "mean nodes"): {"written_size": "as written", "canonical_size": "in canonical form"},
    ("Variety", "different ones"): {
        "distinct_programs": "programs",
        "distinct_meanings": "meanings",
    },
}


def draw_bloat(generations: pd.DataFrame, ancestors_only: bool, sheet: Sheet) -> None:
    table, keys = generations.set_index("step"), []
    sheet.add_row(2.3)
    for (title, label), curves in _PANELS.items():
        title += ", among the ancestors" * ancestors_only
        axes = sheet.add_axes(PAGE_WIDTH / 2, [title])
        keys.append(
            [
                Entry(name, axes.plot(table[column], label=name, **curve_style(place))[0])
                for place, (column, name) in enumerate(curves.items())
            ]
        )
        show_steps(axes, table.index.to_numpy(), "generations", may_log=False)
        show_frequencies(axes, table[list(curves)].max(axis=None), label)
    sheet.add_row(0)
    for key in keys:
        sheet.add_key(PAGE_WIDTH / 2, key, columns=2)
