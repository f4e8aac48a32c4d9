"""Write a sketch as PNG: its lines with matplotlib's renderer, and its text with Pillow."""

import struct
import zlib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from isal import isal_zlib
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path as Outline
from matplotlib.transforms import Affine2D
from PIL import Image, ImageDraw, ImageFont

from bbanalysis.output.figures.sketch import DASHES, Area, Cells, Line, Sketch, Text
from xcsgp.figures import DPI
from xcsgp.plain_text import one_line

_ANCHORS = {"start": "ls", "middle": "ms", "end": "rs"}


def can_write(sketch: Sketch) -> bool:
    """Tell whether one font has all the letters. matplotlib can turn to others."""
    texts = "".join(mark.text for mark in sketch.flattened() if isinstance(mark, Text))
    return all(letter.isascii() or letter in "…✗" for letter in set(texts))


def save_png(sketch: Sketch, path: Path) -> None:
    size = round(DPI * sketch.width), round(DPI * sketch.height)
    renderer, marks = RendererAgg(*size, DPI), sketch.flattened()
    pixels = np.asarray(renderer.buffer_rgba())
    pixels.fill(255)
    transform = Affine2D().scale(DPI, -DPI).translate(0, size[1])
    for mark in marks:
        if isinstance(mark, Cells):
            left, top, width, height = (round(DPI * each) for each in mark[:4])
            cells = Image.fromarray(mark.colours).resize((width, height), Image.Resampling.NEAREST)
            pixels[top : top + height, left : left + width, :3] = cells
        elif isinstance(mark, Line | Area):
            _draw(renderer, mark, transform)
    image = Image.frombytes("RGB", size, pixels.data, "raw", "RGBX")
    for mark in marks:
        if isinstance(mark, Text):
            _write(image, mark)
    path.write_bytes(_encoded(image))


def _encoded(image: Image.Image) -> bytes:
    """Pillow would try five filters on each row, which takes longer than all the drawing."""
    rows = np.asarray(image).reshape(image.height, -1)
    chunks = {
        b"IHDR": struct.pack(">2I5B", *image.size, 8, 2, 0, 0, 0),  # 8 bits of red, green and blue
        b"pHYs": struct.pack(">2IB", *[round(DPI / 0.0254)] * 2, 1),
        b"IDAT": isal_zlib.compress(np.pad(rows, ((0, 0), (1, 0))).data, 2),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks.items()
    )


def _draw(renderer: RendererAgg, mark: Line | Area, transform: Affine2D) -> None:
    pen, outline = renderer.new_gc(), Outline(np.array([mark.xs, mark.ys], float).T)
    if isinstance(mark, Area):
        pen.set_linewidth(0)
        renderer.draw_path(pen, outline, transform, to_rgba(mark.colour, mark.opacity))
        return
    pen.set_foreground(mark.colour)
    pen.set_linewidth(mark.width)
    pen.set_dashes(0, [each * mark.width for each in DASHES[mark.dash]] or None)
    renderer.draw_path(pen, outline, transform)


def _write(image: Image.Image, mark: Text) -> None:
    mask, left, top = _lettering(mark._replace(x=0, y=0, colour="", curve=""))
    image.paste(mark.colour, (round(DPI * mark.x) + left, round(DPI * mark.y) + top), mask)


@lru_cache(maxsize=1024)  # figures share their ticks, titles and many of their labels
def _lettering(mark: Text) -> tuple[Image.Image, int, int]:
    text, font = one_line(mark.text), _font(mark.mono, mark.bold, mark.size)
    left, top, right, bottom = font.getbbox(text, anchor=_ANCHORS[mark.anchor])
    mask = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(mask).text((-left, -top), text, 255, font, _ANCHORS[mark.anchor])
    return (mask.rotate(90, expand=True), top, -right) if mark.turned else (mask, left, top)


@cache
def _font(mono: bool, bold: bool, size: float) -> Any:
    name = f"DejaVuSans{'Mono' * mono}{'-Bold' * bold}.ttf"
    path = Path(matplotlib.get_data_path(), "fonts", "ttf", name)
    return ImageFont.truetype(str(path), size * DPI / 72, layout_engine=ImageFont.Layout.BASIC)
