"""Watch a policy: the rule that decides each step, each rule's region, and the front."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bbanalysis.drawing.labels import CHARACTER, labels
from bbanalysis.drawing.scales import round_ticks
from bbanalysis.drawing.sheet import FAINT, NARROW, Entry, Sheet, note
from xcsgp.figures import COLOURS, PAGE_WIDTH
from xcsgp.language.schema import Attribute, Observations
from xcsgp.rules.policy import Policy
from xcsgp.rules.saved_policy import Standing
from xcsgp.rundir import RunInfo
from xcsgp.rundir.schema import ActionBox

if TYPE_CHECKING:
    from matplotlib.axis import Axis

MOST_ROWS, MOST_CONTROLS, MOST_DOTS, CELLS = 12, 4, 1500, 120
_ROW, _LEFT, _NAMES = 0.17, 0.75, 1.7  # inches


class Watched:
    """A policy, with what its figures show of it."""

    def __init__(
        self, policy: Policy, info: RunInfo, box: ActionBox | None, seen: Observations
    ) -> None:
        self.policy, self.box, self.seen = policy, box, seen
        self.controls = list(info.action_names) if self.box else []
        self.actions = [info.action_name(h) if isinstance(h, int) else "" for _, h in policy.rules]
        """What each rule does. Formulas are too long for a figure."""
        self.inputs = self._leading_inputs()

    def taken(self, observations: Observations) -> NDArray[Any]:
        actions = self.policy(observations)
        return np.clip(actions, *self.box.ends) if self.box else actions

    def _leading_inputs(self) -> list[int]:
        """Return the two inputs whose shuffling changes the actions most."""
        order, actions = np.random.default_rng(0).permutation(len(self.seen)), self.taken(self.seen)
        schema, read = self.policy.schema, self.policy.rules.read
        changed = np.full(len(schema), -1.0)
        for place in (k for k, name in enumerate(schema.names) if name in read):
            shuffled = self.seen.copy()
            shuffled[:, place] = self.seen[order, place]
            others = self.taken(shuffled)
            changed[place] = (
                self.box.gap(others, actions) if self.box else np.mean(others != actions)
            )
        return list(np.argsort(-changed, kind="stable")[:2].tolist())


def draw_episode(watched: Watched, episode: Observations, sheet: Sheet) -> None:
    policy, actions = watched.policy, watched.actions
    deciding, steps = policy.deciding(episode), np.arange(1, len(episode) + 1)
    counts = np.bincount(deciding)
    shown = sorted(
        np.argsort(-counts, kind="stable")[: min(MOST_ROWS, (counts > 0).sum())].tolist()
    )
    colours = _colours(policy, deciding)
    sheet.add_row(_ROW * len(shown) + 0.4)
    title = ["The rule that decides each step of one test episode"]
    right = 0.15 if watched.controls else _NAMES
    strip = sheet.add_axes(PAGE_WIDTH, title, left=_LEFT, right=right, bottom=0.08)
    names = labels([actions[rule] for rule in shown], int(_NAMES / CHARACTER) - 2)
    for row, (rule, (name,)) in enumerate(zip(shown, names, strict=True)):
        ends = np.flatnonzero(np.diff(np.pad(deciding == rule, 1))).reshape(-1, 2)
        bars = [(start + 0.5, stop - start) for start, stop in ends.tolist()]
        strip.broken_barh(bars, (row - 0.4, 0.8), color=colours[rule], linewidth=0)
        strip.text(1.02, row, name, size=8, va="center", transform=strip.get_yaxis_transform())
    strip.set_yticks(range(len(shown)), [f"rule {rule + 1}" for rule in shown])
    strip.set(xlim=(0.5, len(steps) + 0.5), ylim=(len(shown) - 0.5, -0.5), xticks=[])
    strip.grid(visible=False)
    curves = [(policy.schema[place], episode[:, place]) for place in watched.inputs]
    if watched.controls:
        controls = (Attribute(f"{name} (the action)", 0.0, 1.0) for name in watched.controls)
        curves += list(zip(controls, watched.taken(episode).T, strict=True))[:MOST_CONTROLS]
    for attribute, values in curves:
        sheet.add_row(1.45)
        title = labels([attribute.name], 60)[0]
        axes = sheet.add_axes(PAGE_WIDTH, title, left=_LEFT, right=right)
        axes.plot(steps, values, color=FAINT, linewidth=0.8)
        size = 14 if len(steps) < 100 else 4
        axes.scatter(steps, values, size, [colours[k] for k in deciding], zorder=3, lw=0)
        axes.set(xlim=strip.get_xlim(), xlabel="step")
        round_ticks(axes.xaxis)
        _show(axes.yaxis, attribute)
    if left_out := (counts > 0).sum() - len(shown):
        sheet.add_row(0)
        sheet.add_key(NARROW, [note(f"Rules that decide fewer steps, and have no row: {left_out}")])


def draw_regions(watched: Watched, sheet: Sheet) -> None:
    """Colour a plane by the deciding rule, with any other input at its median."""
    from matplotlib.colors import to_rgb
    from matplotlib.patches import Patch

    policy, actions, seen, inputs = watched.policy, watched.actions, watched.seen, watched.inputs
    sensors, deciding = [policy.schema[place] for place in inputs], policy.deciding(seen)
    lines = [_line(sensor, seen[:, place]) for sensor, place in zip(sensors, inputs, strict=True)]
    plane = np.tile(np.quantile(seen, 0.5, axis=0, method="lower"), (*map(len, lines[::-1]), 1))
    plane[..., inputs] = np.stack(np.meshgrid(*lines), axis=-1)
    regions = policy.deciding(plane.reshape(-1, seen.shape[1])).reshape(plane.shape[:2])
    has_dots = any(sensor.is_real for sensor in sensors)
    colours = _colours(policy, np.append(regions, deciding[: len(deciding) * has_dots]))
    sheet.add_row(3.2)
    axes = sheet.add_axes(NARROW, ["Each rule's region"], left=0.72)
    pale = 1 - (0.3 if has_dots else 1) * (1 - np.array(list(map(to_rgb, colours))))
    halves = [(line[1] - line[0]) / 2 if len(line) > 1 else 0.5 for line in lines]
    extent: Any = [
        e for x, half in zip(lines, halves, strict=True) for e in (x[0] - half, x[-1] + half)
    ]
    axes.imshow(
        pale[regions], extent=extent, origin="lower", aspect="auto", interpolation="nearest"
    )
    is_slice = bool(policy.rules.read - {sensor.name for sensor in sensors})
    dots = np.random.default_rng(0).permutation(len(seen))[:MOST_DOTS]
    if has_dots:
        across, up = seen[dots][:, inputs].T
        axes.scatter(across, up, 3, [colours[k] for k in deciding[dots]], lw=0)
    for axis, sensor in zip((axes.xaxis, axes.yaxis), sensors, strict=True):
        axis.set_label_text(labels([sensor.name], 36)[0][0])
        _show(axis, sensor)
    axes.grid(visible=False)
    drawn = sorted({*regions.ravel().tolist(), *deciding[dots].tolist() * has_dots})
    named = [rule for rule in drawn if colours[rule] != FAINT]
    texts = labels([f"rule {rule + 1}: {actions[rule]}".removesuffix(": ") for rule in named], 40)
    key = [Entry(text, Patch(color=colours[k])) for k, (text,) in zip(named, texts, strict=True)]
    key += [Entry("other rules", Patch(color=FAINT))] * (len(named) < len(drawn))
    key += [note("Dots: observations in tests and random play.")] * has_dots
    key += [note("Shaded with other inputs at their medians.")] * is_slice
    sheet.add_key(PAGE_WIDTH - NARROW, key)


def draw_front(front: Sequence[Standing], sheet: Sheet) -> None:
    sizes, returns = [each.size for each in front], [each.mean_return for each in front]
    sheet.add_row(2.4)
    axes = sheet.add_axes(NARROW, ["Return in the search, by size"], left=0.72)
    axes.step(sizes, returns, where="post", color=FAINT, linewidth=0.8)
    axes.scatter(sizes, returns, 20, [FAINT] * (len(front) - 1) + [COLOURS[0]], zorder=3, lw=0)
    for number, point in enumerate(zip(sizes, returns, strict=True), 1):
        axes.annotate(str(number), point, (0, 4), textcoords="offset points", size=7, ha="center")
    axes.margins(0.06, 0.14)
    axes.set(xlabel="size: the numbers in its rules", ylabel="mean return")
    round_ticks(axes.xaxis, whole=True)
    round_ticks(axes.yaxis)
    notes = ["Each dot has its model's number.", "The last is the run's policy."]
    notes += ["These episodes also chose the policies,", "so the returns may flatter them."]
    sheet.add_key(PAGE_WIDTH - NARROW, list(map(note, notes)))


def _colours(policy: Policy, deciding: NDArray[np.intp]) -> list[str]:
    """Each rule has its own colour, or else the few that decide most do."""
    if len(policy.rules) <= len(COLOURS):
        return list(COLOURS[: len(policy.rules)])
    widest = np.argsort(-np.bincount(deciding, minlength=len(policy.rules)), kind="stable")
    own = dict(zip(sorted(widest[: len(COLOURS)].tolist()), COLOURS, strict=True))
    return [own.get(rule, FAINT) for rule in range(len(policy.rules))]


def _line(sensor: Attribute, values: NDArray[np.float64]) -> NDArray[np.float64]:
    low, high = values.min(), values.max()
    if not sensor.is_real and high - low < CELLS:
        return np.arange(low, high + 1)
    return np.linspace(low, high, CELLS if high > low else 1)


def _show(axis: Axis, sensor: Attribute) -> None:
    if sensor.words:
        axis.set_ticks(range(len(sensor.words)), sensor.words)
    else:
        round_ticks(axis, whole=not sensor.is_real)
