"""The multiplexers. Addresses have their high bit first."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from xcsgp.language import Condition, Domain, InputRange
from xcsgp.language.syntax import Comparison, Input, Number, all_of, any_of, operate
from xcsgp.problems.base import Points, Problem
from xcsgp.problems.sums import bit_is, total_of

HALF = Fraction(1, 2)
GROUP = 3  # inputs to a bit of the hierarchical multiplexer

BitTest = Callable[[int, int], Condition]
"""Gives the condition under which the bit at some place has some value."""


class Multiplexer(Problem):
    """The first k bits are the address of the bit that holds the answer."""

    def __init__(self, address_bits: int) -> None:
        super().__init__(Domain.binary(address_bits + 2**address_bits))
        self.address_bits = address_bits
        self.target = _addressed_bit_is_one(address_bits, bit_is)
        self.optimal_conditions = 2 ** (address_bits + 1)

    def is_optimal(self, bits: Mapping[int, int]) -> bool:
        address = reduce(lambda total, k: 2 * total + bits.get(k, 0), range(self.address_bits), 0)
        return set(bits) == {*range(self.address_bits), self.address_bits + address}

    def classify(self, points: Points) -> NDArray[np.int64]:
        return _read(points, self.address_bits + self.addresses(points))

    def addresses(self, points: Points) -> NDArray[np.int64]:
        return _number(points[:, : self.address_bits])


class LayeredMultiplexer(Multiplexer):
    """The reward is 100 (address + addressed bit), and 300 more if right (section VI-C)."""

    @property
    def payoff_levels(self) -> tuple[float, ...]:
        layers = range(2**self.address_bits + 1)
        return tuple(sorted({100.0 * layer + bonus for layer in layers for bonus in (0, 300)}))

    def payoffs(self, points: Points, rng: np.random.Generator) -> NDArray[np.float64]:
        answers = self.classify(points)
        bonus = (300.0 * np.eye(2)).take(answers, axis=0)
        return 100.0 * (self.addresses(points) + answers)[:, None] + bonus

    def earning(self, action: int, payoff: float) -> Condition:
        """Return the condition under which an action earns a payoff."""
        return any_of(
            all_of(
                [*_spells(0, self.address_bits, address), bit_is(self.address_bits + address, bit)]
            )
            for address in range(2**self.address_bits)
            for bit in (0, 1)
            if 100 * (address + bit) + 300 * (action == bit) == payoff
        )


class RealMultiplexer(Problem):
    """Each input is a real number from 0 to 1, and counts as a 1 from 0.5 up (Wilson 2000)."""

    def __init__(self, address_bits: int) -> None:
        self.of_bits = Multiplexer(address_bits)
        names = self.of_bits.domain.names
        super().__init__(Domain(tuple(InputRange.between(name, 0.0, 1.0) for name in names)))
        self.target = _addressed_bit_is_one(
            address_bits,
            lambda place, bit: Comparison(">=" if bit else "<", Input(names[place]), Number(HALF)),
        )

    def classify(self, points: Points) -> NDArray[np.int64]:
        return self.of_bits.classify((points >= float(HALF)).astype(np.int64))


class BiasedMultiplexer(Problem):
    """The xy-biased multiplexer (section VI-D).

    The first x bits choose a part, which has y address bits and one data bit too few. In the first
    half of the parts the lowest address always gives 0; in the rest the highest always gives 1.
    """

    def __init__(self, x: int, y: int) -> None:
        self.x, self.y, self.part_length = x, y, y + 2**y - 1
        super().__init__(Domain.binary(x + 2**x * self.part_length))
        terms = []
        for part in range(2**x):
            start, zero_biased = x + part * self.part_length, part < 2 ** (x - 1)
            for address in range(zero_biased, 2**y):
                place = address - zero_biased
                data = [bit_is(start + y + place, 1)] if place < 2**y - 1 else []
                terms.append(all_of([*_spells(0, x, part), *_spells(start, y, address), *data]))
        self.target = any_of(terms)

    def classify(self, points: Points) -> NDArray[np.int64]:
        part = _number(points[:, : self.x])
        start, zero_biased = self.x + part * self.part_length, part < 2 ** (self.x - 1)
        address = _number(np.stack([_read(points, start + i) for i in range(self.y)], axis=1))
        place = address - zero_biased
        exists = (place >= 0) & (place < 2**self.y - 1)
        return np.where(exists, _read(points, start + self.y + place * exists), ~zero_biased)


class HierarchicalMultiplexer(Problem):
    """Each bit of a multiplexer is the parity of three inputs in a row."""

    def __init__(self, address_bits: int) -> None:
        self.top = Multiplexer(address_bits)
        super().__init__(Domain.binary(GROUP * len(self.top.domain.inputs)))
        parities = [
            operate("%", total_of(range(start, start + GROUP)), Number(2))
            for start in range(0, len(self.domain.inputs), GROUP)
        ]
        self.target = _addressed_bit_is_one(
            address_bits, lambda place, bit: Comparison("=", parities[place], Number(bit))
        )
        self.optimal_conditions = 2 ** (GROUP * (address_bits + 1))

    def classify(self, points: Points) -> NDArray[np.int64]:
        return self.top.classify(points.reshape(len(points), -1, GROUP).sum(axis=2) % 2)

    def is_optimal(self, bits: Mapping[int, int]) -> bool:
        parities: dict[int, int] = {}
        for position, bit in bits.items():
            parities[position // GROUP] = parities.get(position // GROUP, 0) ^ bit
        return len(bits) == GROUP * len(parities) and self.top.is_optimal(parities)


def _number(bits: Points) -> NDArray[np.int64]:
    return reduce(lambda number, bit: 2 * number + bit, bits.T)


def _read(points: Points, positions: NDArray[np.int64]) -> NDArray[np.int64]:
    return points.ravel().take(np.arange(len(points)) * points.shape[1] + positions)


def _addressed_bit_is_one(address_bits: int, test: BitTest) -> Condition:
    return any_of(
        all_of([*_spells(0, address_bits, address, test), test(address_bits + address, 1)])
        for address in range(2**address_bits)
    )


def _spells(start: int, width: int, number: int, test: BitTest = bit_is) -> list[Condition]:
    return [test(start + i, int(digit)) for i, digit in enumerate(f"{number:0{width}b}")]
