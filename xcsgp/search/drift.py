"""Columns such as 0.1, 0.2, 0.30000000000000004, whose values have drifted off a round grid.

Arithmetic on them ends a hair from a round constant, on a side that a database cannot tell.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.data.table import ExactColumns
from xcsgp.language import input_names, matches
from xcsgp.language.operators import OPERATORS, Units
from xcsgp.language.syntax import (
    Arithmetic,
    Comparison,
    Indicator,
    Input,
    Minus,
    Node,
    Number,
    Power,
    children,
    operate,
    walk,
)

_MOST_PLACES = 8


class RoundGrid(NamedTuple):
    places: int
    drifted: bool
    """Whether some cell is a hair off it."""


def round_grid(cells: NDArray[Any]) -> RoundGrid | None:
    """Find the decimal places that a column's values keep to, if they do."""
    given = cells[abs(cells.astype(float)) < 1e6].astype(float)
    for places in range(_MOST_PLACES + 1):
        rounded = np.round(given, places)
        if np.allclose(given, rounded, rtol=1e-14, atol=0):
            return RoundGrid(places, bool((given != rounded).any()))
    return None


def off_the_grid(
    condition: Comparison, columns: ExactColumns, grid_of: Callable[[str], RoundGrid | None]
) -> Comparison:
    """Move a constant that drifted arithmetic could tie with, if no row's answer changes."""
    grids = {name: grid_of(name) for name in input_names(condition)}
    places = {name: grid.places for name, grid in grids.items() if grid}
    if len(places) < len(grids) or not any(grid and grid.drifted for grid in grids.values()):
        return condition
    spacing = Fraction(1, 10 ** _places(condition, places))
    if any(node.value % spacing for node in walk(condition) if isinstance(node, Number)):
        return condition
    before, step = matches(condition, columns), spacing / 2
    for shift in (step, -step):
        moved = condition._replace(right=operate("+", condition.right, Number(shift)))
        if (matches(moved, columns) == before).all():
            return moved
    return condition


def _places(node: Node, of_inputs: dict[str, int]) -> int:
    if isinstance(node, Indicator):
        return 0
    if isinstance(node, Input):
        return of_inputs[node.name]
    parts = [_places(child, of_inputs) for child in children(node)]
    if isinstance(node, Power):
        return parts[0] * node.exponent
    same = isinstance(node, Comparison | Minus | Number) or (
        isinstance(node, Arithmetic) and OPERATORS[node.operator].units is Units.SAME
    )
    return max(parts, default=0) if same else sum(parts)
