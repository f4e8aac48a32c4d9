import warnings
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFilter

from bbanalysis.output.figures.as_svg import as_svg
from bbanalysis.output.figures.graph import draw_containment
from bbanalysis.output.figures.labels import labels
from bbanalysis.output.figures.maps import draw_maps
from bbanalysis.output.figures.saving import figure_of, save_sketch
from bbanalysis.output.figures.sketch import Text
from bbanalysis.output.figures.trends import draw_trends
from xcsgp.figures import save_figure

SNAPSHOTS = [[("X0 > 4 OR X1 > 7", 10 * k), ("X1 > 3", 40 - 9 * k)] for k in (1, 3, 4)]


@pytest.mark.parametrize(
    "draw", [lambda run: draw_trends(run, 1), draw_containment, lambda run: draw_maps([run])]
)
def test_the_quick_png_is_the_picture_that_matplotlib_draws(draw, analyzed, tmp_path):
    sketch = draw(analyzed(SNAPSHOTS).runs[0])
    save_sketch(sketch, tmp_path / "quick", ["png", "svg"])
    save_figure(figure_of(sketch), tmp_path / "plain", ["png"])
    quick, plain = (
        Image.open(tmp_path / f"{name}.png").convert("L") for name in ("quick", "plain")
    )
    box = 0, 0, *map(min, quick.size, plain.size)
    quick, plain = (
        np.array(each.crop(box).filter(ImageFilter.GaussianBlur(8)), int) for each in (quick, plain)
    )
    assert abs(quick - plain).max() < 35 and (quick < 200).any()
    assert ElementTree.parse(tmp_path / "quick.svg").getroot().get("aria-label") == sketch.title


ATOMS = st.sampled_from(["X0 > 1", "X0 > 2", "X1*X2 < 7", "X3 > 0.123456", "X3 > 0.123457"])


@given(
    st.lists(st.lists(ATOMS, min_size=1, max_size=12).map(" AND ".join), max_size=8),
    st.integers(1, 2),
)
def test_labels_tell_blocks_apart_and_fit(blocks, lines):
    found = labels(blocks, 27, lines)
    assert len(set(map("".join, found))) == len(set(blocks))
    assert all(len(rows) <= lines and max(map(len, rows)) <= 27 + len(" (2)") for rows in found)


def test_only_containment_is_indented(analyzed):
    rules = ["X0 + X1 > 4", "X0 > 4", "X1 > 4", "X0 > 6 AND X1 > 6", "X0 = 2 AND X1 < 4", "X0 > 7"]
    (run,) = analyzed([[(rule, 50) for rule in rules]]).runs
    rows = [mark for mark in draw_containment(run).marks if isinstance(mark, Text) and mark.curve]
    points = [set(map(tuple, run.inputs(row.text).values.tolist())) for row in rows]
    nested = 0
    for place, row in enumerate(rows):
        if above := [k for k in range(place) if rows[k].x < row.x]:
            assert points[place] < points[above[-1]]
            nested += 1
    assert (len(rows), nested) == (6, 4)


def test_letters_that_the_font_lacks_are_never_boxes(analyzed, tmp_path):
    snapshots = [[("年齢 > 4", k)] for k in (1, 2)]
    (run,) = analyzed(snapshots, names=("年齢", "X1"), target="年齢 > 4").runs
    with warnings.catch_warnings(action="error"):  # matplotlib warns of each box
        save_sketch(draw_trends(run, 1), tmp_path / "figure", ["png", "pdf"])
    assert "年齢" in as_svg(draw_trends(run, 1))
