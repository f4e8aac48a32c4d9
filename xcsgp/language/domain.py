"""Domains: the inputs of a problem and the integer range of each."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import DomainError, did_you_mean

MAX_MAGNITUDE = 10**18
MAX_INPUTS = 1000
DEFAULT_RANGE = (0, 9)

Ranges = Mapping[str | None, tuple[int, int]]
"""Ranges by input name. The key None holds the range of every input that is not named."""

_RANGE = re.compile(r"(?:(.+)=)?\s*([-+]?[0-9]{1,40})\s*\.\.\s*([-+]?[0-9]{1,40})", re.DOTALL)


class InputRange(NamedTuple):
    """An input and its values, both ends included."""

    name: str
    low: int
    high: int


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
        return [name for name, _, _ in self.inputs]

    @property
    def size(self) -> int:
        return math.prod(high - low + 1 for _, low, high in self.inputs)

    @property
    def is_binary(self) -> bool:
        return all((low, high) == (0, 1) for _, low, high in self.inputs)

    def points(self) -> NDArray[np.int64]:
        """Enumerate the domain, with the last input changing fastest. Check `size` first."""
        points = np.empty((self.size, len(self.inputs)), dtype=np.int64)
        rest = np.arange(self.size)
        for position, (_, low, high) in reversed(list(enumerate(self.inputs))):
            rest, offset = np.divmod(rest, high - low + 1)
            points[:, position] = low + offset
        return points

    def sample(self, count: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """Draw points uniformly, with replacement."""
        shape = (count, len(self.inputs))
        if self.is_binary:  # eight values from each random byte
            noise = np.frombuffer(rng.bytes(-(-math.prod(shape) // 8)), dtype=np.uint8)
            return np.unpackbits(noise, count=math.prod(shape)).reshape(shape).astype(np.int64)
        _, lows, highs = zip(*self.inputs, strict=True)
        return rng.integers(lows, highs, size=shape, endpoint=True)

    def columns(self, points: NDArray[np.int64]) -> dict[str, NDArray[np.int64]]:
        """Arrange points as the named columns that `matches` takes."""
        return dict(zip(self.names, np.ascontiguousarray(points.T), strict=True))

    def __str__(self) -> str:
        return ", ".join(f"{name}={low}..{high}" for name, low, high in self.inputs)


def parse_ranges(specs: Iterable[str]) -> Ranges:
    """Read ranges written `LO..HI` or `NAME=LO..HI`. A later one replaces an earlier one."""
    ranges = {}
    for spec in specs:
        found = _RANGE.fullmatch(spec.strip())
        if not found:
            raise DomainError(
                f"cannot read the range '{spec}': write LO..HI or NAME=LO..HI, in integers"
            )
        name, low, high = found[1] and found[1].strip(), int(found[2]), int(found[3])
        if low > high:
            raise DomainError(f"the range '{spec}' is empty: {low} is above {high}")
        if max(-low, high) > MAX_MAGNITUDE:
            raise DomainError(f"the range '{spec}' passes the limit of ±10^18")
        if name and len(name) > 2 and name[0] == name[-1] == "`":
            name = name[1:-1].replace("``", "`")
        ranges[name] = (low, high)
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
    return Domain(tuple(InputRange(name, *ranges.get(name, default)) for name in names))
