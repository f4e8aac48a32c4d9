"""Which inputs the building blocks read: over time, and at the end."""

import numpy as np

from bbanalysis.explaining.findings import Findings
from bbanalysis.output.figures.axes import Axis, linear_axis, step_axis
from bbanalysis.output.figures.labels import CHARACTER, labels
from bbanalysis.output.figures.sketch import FAINT, GREY, LARGE, Area, Line, Panel, Sketch, Text
from xcsgp.errors import InputError
from xcsgp.figures import PAGE_WIDTH, line_style

FEWEST_INPUTS = 10  # below which the blocks themselves are as quick to read
SHOWN, MOST_FAINT = 4, 300
STANDS_OUT = 1.5  # times the median input's frequency
_HEIGHT, _TICKS = 1.6, 5


def draw_inputs(run: Findings, width: float = PAGE_WIDTH) -> Sketch:
    if run.run.info.table or len(run.curves) < 2 or not len(run.building_blocks):
        raise InputError(f"{run.run.path} needs a domain, two snapshots and a building block")
    shares = 100 * run.input_frequencies.div(run.population.clip(lower=1), axis="index")
    final, steps, wide = shares.iloc[-1], shares.index.to_numpy(), width == PAGE_WIDTH
    # Inputs that always come together share a line.
    groups: dict[bytes, list[str]] = {}
    for name in (
        final[final > STANDS_OUT * final.median()].sort_values(ascending=False, kind="stable").index
    ):
        groups.setdefault(shares[name].to_numpy().tobytes(), []).append(name)
    leading = list(groups.values())[:SHOWN]
    colours = {name: line_style(k)["color"] for k, names in enumerate(leading) for name in names}

    sketch = Sketch(f"Seed {run.seed}: the inputs that the building blocks read", width)
    sketch.add(
        Text(0.55 if wide else 0.05, 0.19, "Inputs that the building blocks read", LARGE, bold=True)
    )
    y = linear_axis(0, 1.04 * max(shares.max(axis=None), 1), "% of the population", 5)
    plot = width / 2 - 0.6 if wide else width - 0.75
    over_time = Panel(0.55, 0.33, plot, _HEIGHT, step_axis(steps), y)
    others = [name for name in final.sort_values(ascending=False).index if name not in colours]
    over_time.marks += [
        Line(steps, shares[name].to_numpy(), FAINT, 0.6) for name in others[:MOST_FAINT]
    ]
    lines = [
        Line(steps, shares[names[0]].to_numpy(), colours[names[0]], 1.5, line_style(k)["linestyle"])
        for k, names in enumerate(leading)
    ]
    over_time.marks += lines

    places = np.unique(np.linspace(0, len(final) - 1, _TICKS).round().astype(int)).tolist()
    ticks = zip(places, labels([final.index[k] for k in places], 8), strict=True)
    x = Axis(-1, len(final), [(k, text) for k, (text,) in ticks], "input, at the end")
    corner = (width / 2 + 0.35, 0.33) if wide else (0.55, 0.88 + _HEIGHT)
    at_the_end = Panel(*corner, plot, _HEIGHT, x, y.unlabelled() if wide else y)
    for place, (name, share) in enumerate(final.items()):
        xs = place + 0.4 * np.array([-1, -1, 1, 1])
        at_the_end.marks.append(Area(xs, [0, share, share, 0], colours.get(name, GREY)))
    sketch.panels += [over_time, at_the_end]

    sketch.height = corner[1] + _HEIGHT + 0.42
    keys = [", ".join(names) for names in leading]
    keys.append(f"each of the {len(others):,} {'other ' * bool(leading)}inputs")
    for line, (text,) in zip(
        [*lines, Line((), (), FAINT)], labels(keys, int((width - 1) / CHARACTER)), strict=True
    ):
        sketch.height += 0.14
        sketch.add(line._replace(xs=[0.55, 0.81], ys=[sketch.height - 0.035] * 2))
        sketch.add(Text(0.87, sketch.height, text))
    sketch.height += 0.08
    return sketch
