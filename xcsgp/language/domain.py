"""Domains: the inputs of a problem and the range of each.

Every number that a learner sees is a whole count of some decimal place: with 2 places, 150 is 1.5.
Runs, tables and imports all use this one encoding.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import DomainError, did_you_mean
from xcsgp.language.columns import Decimals
from xcsgp.language.spelling import name_text, number_text

MAX_MAGNITUDE = 10**18
MAX_INPUTS = 1100  # enough for the 1,034-bit multiplexer
DEFAULT_RANGE = (0, 9)
# More steps would leave 64 bits no room for a product of three real inputs.
REAL_STEPS = 10**5
LEAST_PLACES, MAX_PLACES = 2, 18
MAX_REAL_DIGITS = 15  # that a float keeps

End = int | float | Fraction
Ranges = Mapping[str | None, tuple[End, End]]
"""Ranges by input name. The key None holds the range of every input that is not named.

A range is of real numbers unless both its ends are of type int.
"""

Pair = Sequence[float]
GivenRanges = str | Pair | Iterable[str] | Mapping[str, str | Pair]
"""Ranges as a user gives them: "0..9", (0, 9), ["0..9", "X0=0..20"] or {"X0": (0, 20)}."""

_END = r"([-+]?[0-9]{1,40}(?:\.[0-9]{1,40})?)"
_RANGE = re.compile(rf"(?:(.+)=)?\s*{_END}\s*\.\.\s*{_END}", re.DOTALL)


def from_count(count: int, places: int) -> int | Fraction:
    """Return the number that a count of some decimal place stands for."""
    if places <= 0:
        return count * 10**-places
    value = Fraction(count, 10**places)
    return value.numerator if value.denominator == 1 else value


def places_of(value: int | Fraction) -> int | None:
    """Return the decimal places that it takes to write a number, or None if they never end."""
    text = number_text(value)
    return None if "/" in text else len(text.partition(".")[2])


class InputRange(NamedTuple):
    """An input and its values, both ends included. They are counted in its last decimal place."""

    name: str
    low: int
    high: int
    places: int = 0

    @classmethod
    def between(cls, name: str, low: End, high: End) -> "InputRange":
        """Make a range. One of real numbers gets the places for REAL_STEPS steps, if they fit."""
        if isinstance(low, Integral) and isinstance(high, Integral):
            return cls(name, int(low), int(high))
        first, last = Fraction(str(low)), Fraction(str(high))
        places = max(LEAST_PLACES, places_of(first) or 0, places_of(last) or 0)
        while 0 < (last - first) * 10**places < REAL_STEPS and places < MAX_PLACES:
            if max(-first, last) * 10 ** (places + 1) >= 10**MAX_REAL_DIGITS:
                break
            places += 1
        made = cls(name, math.ceil(first * 10**places), math.floor(last * 10**places), places)
        if made.magnitude >= 10**MAX_REAL_DIGITS or places > MAX_PLACES:
            raise DomainError(
                f"the range {made} needs {places} decimal places, and passes the limit of "
                f"{MAX_PLACES} places or {MAX_REAL_DIGITS} digits; shift or scale the input"
            )
        return made

    @property
    def magnitude(self) -> int:
        return max(-self.low, self.high)

    @property
    def is_bit(self) -> bool:
        return self[1:] == (0, 1, 0)

    @property
    def ends(self) -> tuple[int, int] | tuple[float, float]:
        """The least and the greatest value, as users know them."""
        scale = 10**self.places
        return (self.low / scale, self.high / scale) if self.places else (self.low, self.high)

    def __str__(self) -> str:
        ends = (number_text(from_count(end, self.places)) for end in (self.low, self.high))
        low, high = (end + ".0" * (self.places > 0 and "." not in end) for end in ends)
        return f"{self.name}={low}..{high}"


@dataclass(frozen=True)
class Domain:
    """Every combination of the inputs' values. A set of points is an array with a row per point.

    >>> domain = resolve_domain(["X0", "X1"], parse_ranges(["0..1", "X1=-1..1"]))
    >>> str(domain), domain.size, domain.points()[:2].tolist()
    ('X0=0..1, X1=-1..1', 6, [[0, -1], [0, 0]])
    """

    inputs: tuple[InputRange, ...]

    @classmethod
    def binary(cls, length: int) -> "Domain":
        return cls(tuple(InputRange(f"X{position}", 0, 1) for position in range(length)))

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.inputs]

    @property
    def size(self) -> int:
        return math.prod(each.high - each.low + 1 for each in self.inputs)

    @property
    def is_binary(self) -> bool:
        return all(each.is_bit for each in self.inputs)

    @property
    def integers(self) -> tuple[InputRange, ...]:
        return tuple(each for each in self.inputs if not each.places)

    @property
    def has_reals(self) -> bool:
        return any(each.places for each in self.inputs)

    def has_at_most(self, count: int) -> bool:
        """Tell whether so many points are all that there is. Real numbers never end."""
        return not self.has_reals and self.size <= count

    def points(self, start: int = 0, count: int | None = None) -> NDArray[np.int64]:
        """Enumerate the domain, with the last input changing fastest. Ask `has_at_most` first."""
        end = self.size if count is None else min(self.size, start + count)
        return self.numbered(np.arange(start, end))

    def numbered(self, numbers: NDArray[np.int64]) -> NDArray[np.int64]:
        """Return the points that have these places in the enumeration."""
        rest = numbers
        points = np.empty((len(rest), len(self.inputs)), dtype=np.int64)
        for position, (_, low, high, _) in reversed(list(enumerate(self.inputs))):
            rest, offset = np.divmod(rest, high - low + 1)
            points[:, position] = low + offset
        return points

    def numbers_of(self, points: NDArray[np.int64]) -> NDArray[np.int64]:
        """Return each point's place in the enumeration."""
        numbers = np.zeros(len(points), np.int64)
        for column, (_, low, high, _) in zip(points.T, self.inputs, strict=True):
            numbers = numbers * (high - low + 1) + (column - low)
        return numbers

    def sample(self, count: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """Draw points uniformly, with replacement."""
        shape = (count, len(self.inputs))
        if self.is_binary:  # eight values from each random byte
            noise = np.frombuffer(rng.bytes(-(-math.prod(shape) // 8)), dtype=np.uint8)
            return np.unpackbits(noise, count=math.prod(shape)).reshape(shape).astype(np.int64)
        _, lows, highs, _ = zip(*self.inputs, strict=True)
        return rng.integers(lows, highs, size=shape, endpoint=True)

    def columns(self, points: NDArray[np.int64]) -> dict[str, Decimals]:
        """Arrange points as the named columns that `matches` takes."""
        return {
            each.name: Decimals(column, 10**each.places)
            for each, column in zip(self.inputs, np.ascontiguousarray(points.T), strict=True)
        }

    def values(self, points: NDArray[np.int64]) -> NDArray[Any]:
        """Return points as users know them: as floats, if any input is real."""
        return (
            points / [float(10**each.places) for each in self.inputs] if self.has_reals else points
        )

    def counts(self, values: Any) -> NDArray[np.int64]:
        """Encode rows of values for a learner, each rounded to its input's last decimal place."""
        scales = [10**each.places for each in self.inputs]
        return np.round(np.asarray(values) * scales).astype(np.int64)

    def value(self, point: Sequence[int]) -> list[int | float]:
        """Return one point's values, in which an integer input stays an integer."""
        pairs = zip(point, self.inputs, strict=True)
        return [count / 10**each.places if each.places else count for count, each in pairs]

    def __str__(self) -> str:
        return ", ".join(map(str, self.inputs))


def range_texts(given: Any) -> list[str]:
    """Write each of some `GivenRanges` as text.

    >>> range_texts((0, 9)), range_texts({"X0": (0, 1e-5), "X1": "0..20"})
    (['0..9'], ['X0=0..0.00001', 'X1=0..20'])
    """
    if isinstance(given, Mapping):
        return [f"{name_text(str(name))}={_range_text(ends)}" for name, ends in given.items()]
    parts = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return parts if all(isinstance(part, str) for part in parts) else [_range_text(given)]


def _range_text(given: Any) -> str:
    if isinstance(given, str):
        return given
    ends = list(given) if isinstance(given, Sequence | np.ndarray) else []
    if len(ends) != 2 or not all(isinstance(end, Real) for end in ends):
        raise DomainError(
            f"cannot read the range {given!r:.80}: give two ends, as in (0, 9) for integers "
            'and (0.0, 1.0) for real numbers, or name the inputs, as in {"X0": (0, 20)}'
        )
    return "..".join(
        str(int(end)) if isinstance(end, Integral) else np.format_float_positional(end, trim="0")
        for end in ends
    )


def parse_ranges(specs: GivenRanges) -> Ranges:
    """Read ranges written `LO..HI` or `NAME=LO..HI`. A later one replaces an earlier one."""
    ranges: dict[str | None, tuple[End, End]] = {}
    for spec in range_texts(specs):
        found = _RANGE.fullmatch(spec.strip())
        if not found:
            raise DomainError(
                f"cannot read the range '{spec}': write LO..HI or NAME=LO..HI, "
                "as in 0..9 for integers and 0.0..1.0 for real numbers"
            )
        name, kind = found[1] and found[1].strip(), Fraction if "." in found[2] + found[3] else int
        low, high = Fraction(found[2]), Fraction(found[3])
        if low > high:
            raise DomainError(f"the range '{spec}' is empty: {found[2]} is above {found[3]}")
        if max(-low, high) > MAX_MAGNITUDE:
            raise DomainError(f"the range '{spec}' passes the limit of ±10^18")
        if name and len(name) > 2 and name[0] == name[-1] == "`":
            name = name[1:-1].replace("``", "`")
        ranges[name] = kind(low), kind(high)
    return ranges


def resolve_domain(names: Sequence[str], ranges: Ranges) -> Domain:
    """Give each input its own range, or else the unnamed one, or else 0..9."""
    if len(names) > MAX_INPUTS:
        raise DomainError(f"there are {len(names):,} inputs; the limit is {MAX_INPUTS:,}")
    for name in ranges:
        if name is not None and name not in names:
            raise DomainError(
                f"a range is given for the unknown input '{name}'; "
                f"the inputs are {', '.join(names)}.{did_you_mean(name, names)}"
            )
    default = ranges.get(None, DEFAULT_RANGE)
    domain = Domain(tuple(InputRange.between(name, *ranges.get(name, default)) for name in names))
    for each in domain.inputs:
        if each.places and 0 < each.high - each.low < REAL_STEPS:
            raise DomainError(
                f"the range {each} is too narrow for {REAL_STEPS:,} steps within the limit of "
                f"{MAX_PLACES} decimal places or {MAX_REAL_DIGITS} digits; shift or scale the input"
            )
    for each in domain.integers if domain.has_reals else ():
        if each.magnitude >= 10**MAX_REAL_DIGITS:
            raise DomainError(
                f"beside real inputs, the range {each} passes the limit of {MAX_REAL_DIGITS} digits"
            )
    return domain
