"""Save a sketch. matplotlib is imported only as far as the formats need it."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from bbanalysis.output.figures.as_svg import as_svg
from bbanalysis.output.figures.sketch import Sketch
from xcsgp.figures import save_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def figure_of(sketch: Sketch) -> Figure:
    from bbanalysis.output.figures.as_figure import as_figure

    return as_figure(sketch)


def save_sketch(sketch: Sketch, stem: Path, formats: Iterable[str]) -> None:
    stem.parent.mkdir(parents=True, exist_ok=True)
    for suffix in formats:
        path = stem.with_name(f"{stem.name}.{suffix}")
        if suffix == "svg":
            path.write_bytes(as_svg(sketch).encode())
            continue
        from bbanalysis.output.figures.as_png import can_write, save_png

        if suffix == "png" and can_write(sketch):
            save_png(sketch, path)
        else:
            save_figure(figure_of(sketch), stem, [suffix])
