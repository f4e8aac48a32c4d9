"""The columns in which a prediction may only rise, or only fall."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from xcsgp.data.reader import Place, several
from xcsgp.data.records import loose
from xcsgp.data.table import Table
from xcsgp.errors import SettingsError, did_you_mean


def directions_of(
    table: Table, rising: Sequence[Place], falling: Sequence[Place]
) -> dict[str, int]:
    """Return 1 or -1 by the name of each column. It is given by name, or by position from 1."""
    directions: dict[str, int] = {}
    for sign, places in ((1, rising), (-1, falling)):
        for name in (_input_at(place, table) for place in several(places)):
            if directions.setdefault(name, sign) != sign:
                raise SettingsError(f"'{name}' cannot be both rising and falling")
    return _checked(directions, table)


def directions_from_constraints(table: Table, constraints: Any) -> dict[str, int]:
    """Read scikit-learn's `monotonic_cst`: 1, 0 or -1 for each column, in order or by name."""
    names = [column.name for column in table.columns]
    if constraints is None:
        return {}
    if not isinstance(constraints, Mapping):
        if np.shape(constraints) != (len(names),):
            raise SettingsError(
                f"monotonic_cst has the shape {np.shape(constraints)}, "
                f"and X has {len(names):,} features"
            )
        constraints = dict(zip(names, constraints, strict=True))
    for name, sign in constraints.items():
        if name not in names:
            hint = did_you_mean(str(name), names)
            raise SettingsError(f"monotonic_cst names '{name}', which X lacks.{hint}")
        if np.ndim(sign) or sign not in (-1, 0, 1):
            raise SettingsError(f"monotonic_cst must be -1, 0 or 1, and is {sign} for '{name}'")
    return _checked({name: int(sign) for name, sign in constraints.items() if sign}, table)


def _input_at(place: Place, table: Table) -> str:
    text, names = str(place).strip(), table.source.names or list(table.cells)
    alike = [name for name in names if loose(name) == loose(text)]
    if not alike and text.isdecimal() and 1 <= int(text[:9]) <= len(names):
        alike = [names[int(text) - 1]]
    if not alike:
        hint = did_you_mean(text, names)
        raise SettingsError(f"the table has no column '{text}' to rise or fall with.{hint}")
    if (name := text if text in alike else alike[0]) not in table.cells:
        why = table.left_out.get(name, "it is the label")
        raise SettingsError(f"nothing can rise or fall with '{name}', which is no input ({why})")
    return name


def _checked(directions: dict[str, int], table: Table) -> dict[str, int]:
    if directions and len(table.classes) > 2:
        raise SettingsError(
            f"only a number, or the chance of one of two classes, can rise or fall; "
            f"'{table.label_name}' has {len(table.classes)} classes"
        )
    for column in table.columns:
        if column.name in directions and column.kind == "category" and not column.ordered:
            raise SettingsError(
                f"nothing can rise or fall with '{column.name}', since its categories have no "
                "order; give one with --order, or with an ordered categorical"
            )
    return directions
