"""The populations of Lanzi's xcslib, and the maze that they may have learned.

A line has an id, a condition, an action in binary, the prediction, error, fitness, action set size,
experience and numerosity. Older files, with `condition : action`, are read too. The file's name
gives its run and its step. One without a step is put last.

`--target` takes a condition, the name of a maze, or a `.maze` file. In a maze each rule is judged
against the true values of its move. A sensor's bits are `00` for a free cell, `10` for an obstacle
and `11` for food, and sensors and moves go clockwise from north. P. L. Lanzi's smallest population
for Maze4 has 100 rules, and each is correct in our Maze4.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bbanalysis.importers.population_file import PopulationError, PopulationFile, SeenInput
from bbanalysis.importers.rule_table import RuleTable, number_in
from xcsgp.data.maze_file import is_maze_file
from xcsgp.language import is_ternary
from xcsgp.problems.environments import build_maze
from xcsgp.rundir.observed import Observed
from xcsgp.settings.defaults import MAZES
from xcsgp.settings.sources import load_settings

XCSLIB = "xcslib"
GAMMA = 0.7  # of Lanzi's experiments in mazes

_NUMBERS = "prediction", "error", "fitness", "action_set_size", "experience", "numerosity"
_NAME = re.compile(r"population\..+?-([0-9]{4})(?:-([0-9]+))?(?:\.\w+)*").fullmatch


def is_xcslib(text: str) -> bool:
    return _rule(re.split("[\r\n]", text.lstrip()[:100_000], maxsplit=1)[0]) is not None


def _rule(line: str) -> list[Any] | None:
    """Read an id, a condition, an action and six numbers, and return all but the id."""
    between = "\t" if "\t" in line else None
    cells = re.sub(r"\s*:\s*", between or " ", line.strip(), count=1).split(between)[:9]
    cells = [cell.strip(' "') for cell in cells]
    if len(cells) < 9 or not (is_ternary(cells[1]) and (cells[0] + cells[2]).isdecimal()):
        return None
    numbers = list(map(number_in, cells[3:]))
    return None if None in numbers else [*cells[1:3], *numbers]


def read_xcslib(path: Path, text: str) -> PopulationFile:
    columns: dict[str, list[Any]] = {name: [] for name in ("condition", "action", *_NUMBERS)}
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip():
            continue
        if (rule := _rule(line)) is None:
            raise PopulationError(
                f"{path}, line {number}: expected xcslib's id, condition, action and six numbers"
            )
        for cells, value in zip(columns.values(), rule, strict=True):
            cells.append(value)
        if len(rule[0]) != len(columns["condition"][0]):
            raise PopulationError(f"{path}, line {number}: the conditions differ in length")
    bits = {f"X{position}": SeenInput([0, 1]) for position in range(len(columns["condition"][0]))}
    return as_xcslib(PopulationFile(XCSLIB, columns, bits))


def has_xcslib_header(table: RuleTable) -> bool:
    return "as_time_stamp" in table.keys or bool(_NAME(table.path.name))


def as_xcslib(population: PopulationFile) -> PopulationFile:
    """Read the actions, which are in binary unless one has another digit."""
    actions = population.columns["action"]
    if all(re.fullmatch("[01]+", each) for each in actions):
        actions[:] = [str(int(each, 2)) for each in actions]
    population.origin = XCSLIB
    return population


def places_from_names(paths: Sequence[Path]) -> tuple[list[int], list[int], list[str]] | None:
    """Read runs and steps from population.NAME-RUN[-STEP].gz. A run's last file has no step."""
    found = [each for path in paths if (each := _NAME(path.name))]
    if len(found) < len(paths):
        return None
    saved = sorted({0, *(int(each[2]) for each in found if each[2])})
    end = 2 * saved[-1] - saved[-2] if len(saved) > 1 else 0
    notes = [f"A file without a step is put last, at {end:,} (assumed; --steps changes it)."]
    steps = [int(each[2] or end) for each in found]
    return [int(each[1]) for each in found], steps, notes * (0 < end in steps)


def is_maze(target: str | None) -> bool:
    return target is not None and (target.casefold() in MAZES or is_maze_file(target))


def in_maze(
    target: str, gamma: float | None, populations: Sequence[PopulationFile]
) -> tuple[dict[str, Any], Observed]:
    """Describe a maze for run.json. Its sensors' bits and its moves are in xcslib's order."""
    name = target if is_maze_file(target) else target.casefold()
    settings = load_settings(name, gamma=GAMMA if gamma is None else gamma)
    maze = build_maze(settings)
    observed, bits = maze.observed(settings.gamma), maze.sensors.binary.inputs
    for each in populations:
        if not all(is_ternary(str(c)) and len(c) == len(bits) for c in each.columns["condition"]):
            raise PopulationError(
                f"in {target} a condition is a string of {len(bits)} of 0, 1 and #"
            )
        if max(each.columns["action"]) >= len(maze.action_names):
            raise PopulationError(f"in {target} the actions are the moves 0 to 7")
    kept = settings.model_dump(include={"problem", "gamma", "max_steps"}) | {"search_effort": 0}
    fields = {
        "inputs": bits,
        "actions": len(maze.action_names),
        "action_names": maze.action_names,
        "payoffs": tuple(np.unique(np.asarray(observed.levels)).tolist()),
        "environment": maze.info,
        "settings": kept,
    }
    return fields, observed
