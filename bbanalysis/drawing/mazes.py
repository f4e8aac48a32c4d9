"""A maze with its policy, and with the cells that blocks cover."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bbanalysis.drawing.labels import CHARACTER, labels
from bbanalysis.drawing.sheet import LINE, NARROW, Entry, Sheet, note
from xcsgp.data.maze_file import FOOD
from xcsgp.figures import PAGE_WIDTH
from xcsgp.problems.environments.maze import MOVES, Maze
from xcsgp.rundir.performance import Performance

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LARGEST_CELL, SMALLEST_DRAWN = 0.36, 0.045  # inches; below that a cell is only a colour
SMALLEST_NUMBERED = 0.2

_OBSTACLE, _FOOD, _FREE, _COVERED = (85, 85, 85), (0, 158, 115), (242, 242, 242), (86, 180, 233)
UNMET = -1  # in place of a rule, where a policy never comes in some state of memory
_WRONG = "#c00000"
_RULES = np.array(
    [
        *[(166, 206, 240), (253, 208, 140), (226, 190, 226), (250, 240, 150), (222, 222, 222)],
        *[(250, 180, 170), (170, 228, 224), (214, 196, 166), (196, 196, 250), (250, 214, 232)],
    ]
)

Cells = NDArray[np.bool_]


class DrawnRule(NamedTuple):
    condition: str
    action: int
    title: str


class Move(NamedTuple):
    """A block, with the free cells that it matches."""

    condition: str
    cells: Cells
    action: int | None = None
    title: str = ""


def draw_policy(
    maze: Maze,
    rules: Sequence[DrawnRule],
    maps: Mapping[str, NDArray[np.intp]],
    result: Performance,
    sheet: Sheet,
) -> None:
    """Each cell has an arrow for its move, and the colour of the rule that chose it.

    `maps` has the deciding rule in each cell, for each state of memory by its title.
    """
    rows, columns = maze.grid.shape
    title = f"{result.mean_steps:.5g} steps to food; the optimum is {result.optimum_text}"
    across = min(
        len(maps), 4 if columns <= 9 else 3 if columns <= 14 else 2 if columns <= 24 else 1
    )
    room = PAGE_WIDTH / across if len(maps) > 1 or columns > 24 else NARROW
    side = min(LARGEST_CELL, (room - 0.2) / columns, 5.5 / rows)
    width = room if len(maps) > 1 else max(side * columns + 0.2, 3.3)
    has_colours, are_best = len(rules) <= len(_RULES), True
    for number, (state, deciders) in enumerate(maps.items()):
        if number % across == 0:
            sheet.add_row(side * rows + 0.35)
        axes = sheet.add_picture(width, state or title)
        met = np.flatnonzero(deciders != UNMET)
        moves = np.array([rule.action for rule in rules])[deciders[met]]
        colours = np.full((len(deciders), 3), _FREE)
        colours[met] = _RULES[deciders[met] % len(_RULES)] if has_colours or state else _FREE
        _draw_grid(axes, maze, colours, side)
        is_best = maze.is_best[met, moves]
        _draw_arrows(axes, maze.cells[met], moves, np.where(is_best, "black", _WRONG), side)
        if state and side >= SMALLEST_NUMBERED:
            for (row, column), rule in zip(maze.cells[met], deciders[met], strict=True):
                axes.text(column - 0.45, row - 0.45, str(rule + 1), size=5, va="top")
        are_best &= bool(is_best.all())
    remarks = ["The first rule that matches gives the move."] * has_colours
    remarks += ["A red arrow is on no shortest way."] * (not are_best)
    if len(maps) > 1:
        remarks += [f"It takes {title}.", "Each episode begins in the first map."]
        remarks += ["A cell without an arrow is never met in that state."]
        remarks += ["A number is that of the rule."] * (side >= SMALLEST_NUMBERED)
    if width > NARROW + 0.01 or len(maps) > 1:
        sheet.add_row(0)
    key = _policy_key(rules if has_colours else []) + list(map(note, remarks))
    sheet.add_key(PAGE_WIDTH if len(maps) > 1 else 3.4, key, columns=1 + (len(maps) > 1))


def _policy_key(rules: Sequence[DrawnRule]) -> list[Entry]:
    from matplotlib.patches import Patch

    texts, key = [*(rule.condition for rule in rules[:-1]), "otherwise"], []
    for place, (rule, lines) in enumerate(zip(rules, labels(texts, 44, 4), strict=False)):
        patch = Patch(color=tuple(_RULES[place] / 255))
        key += [Entry(f"{place + 1}. {rule.title}", patch, {"weight": "bold"}), *map(Entry, lines)]
    return [*key, Entry("food", Patch(color=tuple(np.divide(_FOOD, 255))))]


def draw_cells(maze: Maze, blocks: Sequence[Move], sheet: Sheet) -> None:
    """Draw a small maze for each block, with an arrow in each of its cells if it has an action."""
    rows, columns = maze.grid.shape
    across = 4 if columns <= 16 else 2
    width = PAGE_WIDTH / across
    side = min((width - 0.16) / columns, 1.5 * width / rows, 0.2)
    texts = labels([block.condition for block in blocks], int(width / CHARACTER), 4)
    for number, ((_, covered, move, title), lines) in enumerate(zip(blocks, texts, strict=True)):
        if number % across == 0:
            below = LINE * max(map(len, texts[number : number + across])) + 0.08
            sheet.add_row(0.3 + side * rows + below)
        axes = sheet.add_picture(width, title, bottom=below)
        _draw_grid(axes, maze, np.where(covered[:, None], _COVERED, _FREE), side)
        if move is not None:
            _draw_arrows(axes, maze.cells[covered], np.full(covered.sum(), move), "black", side)
        for line, text in enumerate(lines, 1):
            axes.text(0, -LINE * line / (side * rows), text, transform=axes.transAxes, size=7.5)


def _draw_grid(axes: Axes, maze: Maze, free: Any, side: float) -> None:
    colours = np.where(np.isin(maze.grid, list(FOOD))[..., None], _FOOD, _OBSTACLE)
    colours[tuple(maze.cells.T)] = free
    axes.imshow(colours.astype(np.uint8), interpolation="nearest")
    axes.set(anchor="NW", autoscale_on=False)
    if side >= SMALLEST_DRAWN:
        rows, columns = (np.arange(count + 1) - 0.5 for count in maze.grid.shape)
        axes.hlines(rows, -0.5, columns[-1], "white", linewidth=min(0.6, 4 * side))
        axes.vlines(columns, -0.5, rows[-1], "white", linewidth=min(0.6, 4 * side))


def _draw_arrows(axes: Axes, cells: Any, moves: Any, colours: Any, side: float) -> None:
    if len(cells) and side >= SMALLEST_DRAWN:
        down, right = np.array(list(MOVES.values()))[moves].T
        length = np.hypot(down, right) / 0.7  # an arrow is 0.7 of a cell long
        shape = dict[str, Any](units="xy", scale=1, width=0.06, headwidth=4.5, pivot="middle")
        axes.quiver(*cells.T[::-1], right / length, -down / length, color=colours, **shape)
