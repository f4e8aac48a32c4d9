"""What every importer returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from xcsgp.errors import InputError
from xcsgp.language.points import PointSet
from xcsgp.language.syntax import Number, number

PLAIN = "a CSV file"
MAX_COUNT = 10**12  # for a step, a numerosity or any other whole number


class PopulationError(InputError):
    """A population file that cannot be imported."""


@dataclass
class SeenInput:
    """What a file's rules reveal of an input's range."""

    values: list[float] = field(default_factory=list)
    """Every constant that it is compared with."""
    continuous: bool = False
    bounds: set[int | Fraction] = field(default_factory=set)
    """The same in condition text, whose constants need not lie in the range."""


@dataclass
class PopulationFile:
    """One file: a row per rule, in the file's order."""

    origin: str
    columns: dict[str, list[Any]]
    """Snapshot columns, with `action` still as the file spells it."""
    attributes: dict[str, SeenInput]
    translate: Callable[[PointSet], tuple[list[str], list[str]]] | None = None
    """Gives the conditions and some notes, where they depend on the domain."""
    steps: list[int] = field(default_factory=list)
    runs: list[str] = field(default_factory=list)
    """Each rule's, if the file has columns for them."""
    ignored: list[str] = field(default_factory=list)
    """The columns that are not read."""
    supervised: bool = False
    """Whether the rules have no actions, and predict the answer itself."""
    error: Callable[[int, object], Exception] | None = None
    """Names the place of a row, for a fault that is found later."""


def decimal(value: float) -> Number:
    """Return the shortest decimal that reads back as a double.

    Decimals of up to 15 digits compare with it exactly as their doubles compare with the double.
    """
    return number(Fraction(repr(float(value))))
