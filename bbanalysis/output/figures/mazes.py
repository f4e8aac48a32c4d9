"""A maze with its policy, and with the cells that blocks cover."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bbanalysis.explaining.findings import Findings
from bbanalysis.output.episodic_wording import steps_to_food
from bbanalysis.output.figures.labels import CHARACTER, labels
from bbanalysis.output.figures.sketch import BLACK, GREY, LARGE, Area, Cells, Line, Sketch, Text
from xcsgp.data.maze_file import FOOD
from xcsgp.environments.maze import MOVES, Maze
from xcsgp.errors import InputError
from xcsgp.figures import PAGE_WIDTH
from xcsgp.language import to_text
from xcsgp.language.bitsets import to_flags

MOST_BLOCKS = 12
LARGEST_CELL, SMALLEST_DRAWN = 0.36, 0.045  # inches; below that a cell is only a colour

_OBSTACLE, _FOOD, _FREE, _COVERED = (85, 85, 85), (0, 158, 115), (242, 242, 242), (86, 180, 233)
_WRONG = "#c00000"
_RULES = np.array(
    [
        *[(166, 206, 240), (253, 208, 140), (226, 190, 226), (250, 240, 150), (222, 222, 222)],
        *[(250, 180, 170), (170, 228, 224), (214, 196, 166), (196, 196, 250), (250, 214, 232)],
    ]
)


def maze_of(run: Findings) -> Maze:
    if not run.maze:
        raise InputError(f"{run.run.path} is no run in a maze")
    return Maze(run.run.info.settings["problem"], run.maze, run.run.info.settings["max_steps"])


def draw_policy(run: Findings, width: float = PAGE_WIDTH) -> Sketch:
    """Each cell has an arrow for its move, and the colour of the rule that chose it."""
    maze = maze_of(run)
    if run.policy is None:
        raise InputError(f"{run.run.path} has not ended, so it has no policy")
    policy, (rows, columns) = run.policy.policy, maze.grid.shape
    moves, deciders = policy(maze.observations), policy.deciding_rules(maze.observations)
    side = min(LARGEST_CELL, (width - 0.2) / columns, 5.5 / rows)
    result = run.policy.rules
    title = f"{result.mean_steps:.5g} steps to food; the optimum is {result.optimal_steps:.5g}"
    sketch = Sketch(f"Seed {run.seed}: the move that the rules make in each cell", width)
    sketch.add(Text(0.1, 0.19, title, LARGE, bold=True))
    has_colours = len(policy.rules) < len(_RULES)
    _draw_grid(sketch, maze, _RULES[deciders] if has_colours else _FREE, 0.1, 0.3, side)
    is_best = maze.is_best[np.arange(len(moves)), moves]
    for chosen, colour in ((is_best, BLACK), (~is_best, _WRONG)):
        _draw_arrows(sketch, maze.cells[chosen], moves[chosen], (0.1, 0.3, side), colour)

    is_beside = width - side * columns > 3.2
    left, y = (0.35 + side * columns, 0.42) if is_beside else (0.1, 0.52 + side * rows)
    texts = [*(to_text(rule.condition(maze.sensors)) for rule in policy.rules), "otherwise"]
    actions = [*(rule.action for rule in policy.rules), policy.otherwise]
    room = int((width - left - 1.2) / (1.08 * CHARACTER))
    for place, lines in enumerate(labels(texts, room, 4) if has_colours else []):
        xs, ys = left + 0.14 * np.array([0, 1, 1, 0]), y + 0.02 - 0.12 * np.array([0, 0, 1, 1])
        sketch.add(Area(xs, ys, "#{:02x}{:02x}{:02x}".format(*_RULES[place])))
        sketch.add(
            Text(left + 0.2, y, f"{place + 1}. {maze.action_names[actions[place]]}", bold=True)
        )
        sketch.add(*(Text(left + 1.1, y + 0.125 * k, line) for k, line in enumerate(lines)))
        y += 0.125 * len(lines) + 0.06
    notes = ["The first rule that matches gives the move."] * has_colours + ["Dark green is food."]
    notes += ["A red arrow is on no shortest way."] * (not is_best.all())
    sketch.add(
        *(Text(left, y + 0.04 + 0.14 * k, note, colour=GREY) for k, note in enumerate(notes))
    )
    sketch.height = max(y + 0.14 * len(notes), 0.4 + side * rows)
    return sketch


def leading_blocks(run: Findings) -> list[tuple[str, int | None, str]]:
    """Choose building blocks for best moves: at each distance the widest, and then the next."""
    maze, info = maze_of(run), run.run.info
    found: list[tuple[int, int, str, int]] = []
    for row in run.building_blocks.sort_values(
        "matches", ascending=False, kind="stable"
    ).itertuples():
        if maze.is_best[to_flags(run.matched(row.block), len(maze.cells)), row.action].all():
            steps = steps_to_food(info, row.payoff) or 0
            rank = sum(each[1] == steps for each in found)
            found.append((rank, steps, row.block, row.action))
    chosen = sorted(sorted(found)[:MOST_BLOCKS], key=lambda each: each[1])
    return [
        (block, action, f"{info.action_name(action)}" + f", food in {steps}" * bool(steps))
        for _, steps, block, action in chosen
    ]


def draw_cells(
    run: Findings, blocks: Sequence[tuple[str, int | None, str]], width: float = PAGE_WIDTH
) -> Sketch:
    """Draw a small maze for each block, given with its move, if it has one, and a heading."""
    maze = maze_of(run)
    if not blocks:
        raise InputError(f"{run.run.path} has no building block for a best move; name some blocks")
    rows, columns = maze.grid.shape
    across = (4 if columns <= 16 else 2) // (1 if width == PAGE_WIDTH else 2)
    room = (width - 0.1) / across
    side = min((room - 0.2) / columns, 1.5 * room / rows, 0.2)
    texts = labels([block for block, _, _ in blocks], int((room - 0.1) / (1.05 * CHARACTER)), 4)
    sketch = Sketch(
        f"Seed {run.seed}: the cells that some blocks cover", min(width, 0.1 + room * len(blocks))
    )
    for start in range(0, len(blocks), across):
        top, line = sketch.height + 0.25, slice(start, start + across)
        for place, ((block, move, heading), lines) in enumerate(
            zip(blocks[line], texts[line], strict=True)
        ):
            left, covered = 0.1 + place * room, to_flags(run.matched(block), len(maze.cells))
            sketch.add(Text(left, top - 0.06, heading, bold=True))
            _draw_grid(sketch, maze, np.where(covered[:, None], _COVERED, _FREE), left, top, side)
            if move is not None:
                moves = np.full(covered.sum(), move)
                _draw_arrows(sketch, maze.cells[covered], moves, (left, top, side), BLACK)
            below = top + side * rows + 0.14
            sketch.add(*(Text(left, below + 0.125 * k, text) for k, text in enumerate(lines)))
        sketch.height = top + side * rows + 0.125 * max(map(len, texts[line])) + 0.1
    return sketch


def _draw_grid(sketch: Sketch, maze: Maze, free: Any, left: float, top: float, side: float) -> None:
    colours = np.where(np.isin(maze.grid, list(FOOD))[..., None], _FOOD, _OBSTACLE)
    colours[tuple(maze.cells.T)] = free
    rows, columns = maze.grid.shape
    sketch.add(Cells(left, top, side * columns, side * rows, colours.astype(np.uint8)))
    if side >= SMALLEST_DRAWN:
        gap = np.nan, np.nan
        path = [p for x in range(columns + 1) for p in ((x, 0), (x, rows), gap)]
        path += [p for y in range(rows + 1) for p in ((0, y), (columns, y), gap)]
        xs, ys = side * np.array(path).T
        sketch.add(Line(left + xs, top + ys, "#ffffff", min(0.6, 4 * side)))


def _draw_arrows(
    sketch: Sketch, cells: NDArray[Any], moves: NDArray[Any], box: tuple[float, ...], colour: str
) -> None:
    left, top, side = box
    if not len(cells) or side < SMALLEST_DRAWN:
        return
    turns = np.array([complex(x, y) / abs(complex(x, y)) for y, x in MOVES.values()])[moves]
    shape = np.array([-0.3, 0.3, np.nan, 0.1 + 0.17j, 0.3, 0.1 - 0.17j, np.nan])
    points = ((cells @ np.array([1j, 1]) + 0.5 + 0.5j)[:, None] + turns[:, None] * shape).ravel()
    sketch.add(
        Line(left + side * points.real, top + side * points.imag, colour, min(1.1, 5 * side))
    )
