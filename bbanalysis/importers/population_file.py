"""What every importer returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from bbanalysis.spaces.space import ProblemSpace
from xcsgp.errors import InputError
from xcsgp.language.syntax import Number


class PopulationError(InputError):
    """A population file that cannot be imported."""


@dataclass
class Attribute:
    """What a file's rules reveal of an input's range."""

    values: list[float] = field(default_factory=list)
    """Every constant that it is compared with."""
    continuous: bool = False


@dataclass
class PopulationFile:
    """One file: a row per rule, in the file's order."""

    origin: str
    columns: dict[str, list[Any]]
    """Snapshot columns, with `action` still as the file spells it."""
    attributes: dict[str, Attribute]
    translate: Callable[[ProblemSpace], tuple[list[str], list[str]]] | None = None
    """Gives the conditions and some notes, where they depend on the domain."""


def decimal(value: float) -> Number:
    """Return the shortest decimal that reads back as a double.

    Decimals of up to 15 digits compare with it exactly as their doubles compare with the double.
    """
    exact = Fraction(repr(float(value)))
    return Number(exact.numerator if exact.denominator == 1 else exact)
