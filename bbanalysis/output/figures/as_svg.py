"""Write a sketch as SVG. Its text stays text, so it can be searched, edited and read aloud."""

import base64
import io
from html import escape

import numpy as np

from bbanalysis.output.figures.sketch import BLACK, DASHES, SMALL, Area, Cells, Line, Sketch, Text
from xcsgp.plain_text import one_line

POINTS = 72  # to the inch
_SANS, _MONO = "DejaVu Sans, Verdana, sans-serif", "DejaVu Sans Mono, monospace"


def as_svg(sketch: Sketch) -> str:
    width, height = (f"{POINTS * side:.1f}" for side in (sketch.width, sketch.height))
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
        f'viewBox="0 0 {width} {height}" role="img" aria-label="{escape(one_line(sketch.title))}" '
        f'font-family="{_SANS}" font-size="{SMALL}" stroke-linejoin="round">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    for mark in sketch.flattened():
        match mark:
            case Line():
                dashes = " ".join(f"{each * mark.width:.3g}" for each in DASHES[mark.dash])
                style = f'fill="none" stroke="{mark.colour}" stroke-width="{mark.width}"'
                style += f' stroke-dasharray="{dashes}"' * bool(dashes)
                lines.append(f'<path d="{_path(mark)}" {style}{_curve(mark)}/>')
            case Area():
                style = f'fill="{mark.colour}"' + f' opacity="{mark.opacity}"' * (mark.opacity < 1)
                lines.append(f'<path d="{_path(mark)}z" {style}/>')
            case Text():
                lines.append(_text(mark))
            case Cells():
                lines.append(_image(mark))
    return "\n".join([*lines, "</svg>\n"])


def _path(mark: Line | Area) -> str:
    numbers = (POINTS * np.array([mark.xs, mark.ys], float).T).ravel().tolist()
    points = "%.1f %.1f " * (len(numbers) // 2) % tuple(numbers)
    return "".join(f"M{part.strip()}" for part in points.split("nan nan ") if part)


def _curve(mark: Line | Text) -> str:
    return f' data-curve="{mark.curve}"' * bool(mark.curve)


def _text(mark: Text) -> str:
    x, y = f"{POINTS * mark.x:.1f}", f"{POINTS * mark.y:.1f}"
    options = {
        f' font-size="{mark.size}"': mark.size != SMALL,
        f' fill="{mark.colour}"': mark.colour != BLACK,
        ' font-weight="bold"': mark.bold,
        f' font-family="{_MONO}"': mark.mono,
        f' text-anchor="{mark.anchor}"': mark.anchor != "start",
        f' transform="rotate(-90 {x} {y})"': mark.turned,
    }
    style = "".join(option for option, wanted in options.items() if wanted)
    return f'<text x="{x}" y="{y}"{style}{_curve(mark)}>{escape(one_line(mark.text))}</text>'


def _image(mark: Cells) -> str:
    from PIL import Image

    # Enlarged, since some programs blur the cells of a small image.
    times = [-(-200 // side) for side in mark.colours.shape[:2]]
    pixels = mark.colours.repeat(times[0], axis=0).repeat(times[1], axis=1)
    Image.fromarray(pixels).save(file := io.BytesIO(), "png")
    x, y, width, height = (f"{POINTS * each:.1f}" for each in mark[:4])
    return (
        f'<image x="{x}" y="{y}" width="{width}" height="{height}" preserveAspectRatio="none" '
        f'style="image-rendering:pixelated" '
        f'href="data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"/>'
    )
