"""The inputs of a task, and how each kind of condition sees them.

An observation has a number for each input. A word counts as its place in the input's words.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.language.columns import Decimals, Typed, Words
from xcsgp.language.domain import Domain, InputRange
from xcsgp.language.syntax import Category, Comparison, Condition, Input, Number, Truth, all_of

Observation = tuple[float, ...]
Observations = NDArray[np.float64]
"""[observation, input]"""


class _NarrowRange(InputRange):
    """Part of an input's range, with the magnitude of the whole, which guards against overflow."""

    magnitude = 0


@dataclass(frozen=True)
class Attribute:
    """One input: its name, and its range or its words."""

    name: str
    low: int | float = 0
    high: int | float = 1
    """The input is real unless both ends are of type int."""
    words: tuple[str, ...] = ()
    places: int | None = None
    """The decimal places that conditions see. None leaves them to the range."""
    usual: tuple[int | float, int | float] | None = None
    """Where values were seen to lie, if the range is far wider. It only sets a scale."""

    @cached_property
    def range(self) -> InputRange:
        return self._between(self.low, self.high)

    @cached_property
    def usual_range(self) -> InputRange:
        """The range to draw constants from. Its magnitude is still that of every value."""
        if self.usual is None:
            return self.range
        narrow = _NarrowRange(*self._between(*self.usual))
        narrow.magnitude = self.range.magnitude
        return narrow

    @property
    def is_real(self) -> bool:
        return isinstance(self.low, float) or isinstance(self.high, float)

    @property
    def width(self) -> int:
        """The number of bits that the input takes in a ternary condition."""
        return len(self.words) - 1 if self.words else max(int(self.high - self.low).bit_length(), 1)

    def bits(self, values: NDArray[Any]) -> NDArray[np.int64]:
        """Three words are 00, 10 and 11, as Wilson (1995) has them. Numbers are in binary."""
        offsets = np.clip(values, self.low, self.high).astype(np.int64)[:, None] - int(self.low)
        if self.words:
            return np.asarray(offsets > np.arange(self.width), np.int64)
        return np.asarray(offsets >> np.arange(self.width)[::-1] & 1)

    def is_(self, word: str, operator: str = "=") -> Comparison:
        return Comparison(operator, Input(self.name), Category(word))

    def _between(self, low: int | float, high: int | float) -> InputRange:
        if self.places is None:
            return InputRange.between(self.name, low, high)
        first, last = (round(Fraction(str(end)) * 10**self.places) for end in (low, high))
        return InputRange(self.name, first, last, self.places)


class Schema(tuple[Attribute, ...]):
    """All that a learner is told of its inputs."""

    @classmethod
    def of(cls, domain: Domain) -> "Schema":
        return cls(Attribute(i.name, i.ends[0], i.ends[1], places=i.places) for i in domain.inputs)

    @property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self]

    @property
    def size(self) -> float:
        """The number of observations that the inputs' ranges allow."""
        return math.prod(math.inf if s.is_real else s.high - s.low + 1.0 for s in self)

    @cached_property
    def binary(self) -> Domain:
        """The inputs of ternary conditions."""
        return Domain(
            tuple(
                InputRange(attribute.name + f"_bit{bit}" * (attribute.width > 1), 0, 1)
                for attribute in self
                for bit in reversed(range(attribute.width))
            )
        )

    @cached_property
    def numbers(self) -> Domain:
        """The inputs that have no words, over their whole ranges."""
        return Domain(tuple(attribute.range for attribute in self if not attribute.words))

    @cached_property
    def tree_inputs(self) -> Domain:
        """The inputs of trees: the numbers, and then a yes/no input for each word."""
        numbers = [attribute.usual_range for attribute in self if not attribute.words]
        words = [InputRange(f"word{place}", 0, 1) for place in range(len(self.word_tests))]
        return Domain((*numbers, *words))

    @cached_property
    def word_tests(self) -> dict[int, Comparison]:
        """The test, such as `north = "food"`, of each word, by its place in `tree_inputs`."""
        tests = [attribute.is_(word) for attribute in self for word in attribute.words]
        return dict(enumerate(tests, len(self.numbers.inputs)))

    def bit_test(self, place: int, bit: int) -> Comparison:
        """Spell the test that a yes/no input, at some place in `tree_inputs`, is 0 or 1."""
        if place in self.word_tests:
            return self.word_tests[place]._replace(operator="=" if bit else "!=")
        return Comparison("=", Input(self.tree_inputs.inputs[place].name), Number(bit))

    def as_bits(self, observations: Observations) -> NDArray[np.int64]:
        """Encode observations as points of `binary`."""
        return np.hstack([s.bits(column) for s, column in zip(self, observations.T, strict=True)])

    def as_counts(self, observations: Observations) -> NDArray[np.int64]:
        """Encode observations for intervals: each value is rounded, and clipped to its range."""
        lows, highs = [attribute.low for attribute in self], [attribute.high for attribute in self]
        domain = Domain(tuple(attribute.range for attribute in self))
        return domain.counts(np.clip(observations, lows, highs))

    def as_numbers(self, observations: Observations) -> NDArray[np.int64]:
        """Encode observations as points of `numbers`."""
        return self.as_counts(observations)[:, [not attribute.words for attribute in self]]

    def as_points(self, observations: Observations) -> NDArray[np.int64]:
        """Encode observations as points of `tree_inputs`."""
        flags = [
            observations[:, [place]] == np.arange(len(attribute.words))
            for place, attribute in enumerate(self)
            if attribute.words
        ]
        return np.hstack([self.as_numbers(observations), *flags])

    def decoded(self, points: NDArray[np.int64], notation: str) -> Observations:
        """Undo `as_bits`, `as_counts` or `as_points`, for ternary strings, intervals or trees."""
        columns, at, flag = [], 0, len(self.numbers.inputs)
        for attribute in self:
            words, width = len(attribute.words), attribute.width
            if notation == "ternary":
                worths = np.ones(width) if words else 2.0 ** np.arange(width)[::-1]
                columns.append(attribute.low + points[:, at : (at := at + width)] @ worths)
            elif notation == "tree" and words:
                columns.append(points[:, flag : (flag := flag + words)].argmax(axis=1))
            else:
                columns.append(points[:, at] / 10**attribute.range.places)
                at += 1
        return np.column_stack(columns).astype(np.float64)

    def columns(self, observations: Observations) -> dict[str, Typed]:
        """Arrange observations, unrounded, as the named columns that `matches` takes."""
        return {
            attribute.name: Words(np.array(attribute.words, object)[column.astype(int)])
            if attribute.words
            else Decimals.of(column)
            for attribute, column in zip(self, observations.T, strict=True)
        }

    def in_words(self, ternary: str) -> Condition:
        """Say a ternary string with the inputs' words, and with the bits of those without any.

        >>> from xcsgp.language import to_text
        >>> schema = Schema(Attribute(name, 0, 2, ("free", "rock", "food")) for name in "ne")
        >>> to_text(schema.in_words("#11#"))
        'n = "food" AND e != "free"'
        """
        symbols = iter(zip(self.binary.names, ternary, strict=True))
        tests: list[Condition] = []
        for attribute in self:
            own = [next(symbols) for _ in range(attribute.width)]
            if attribute.words:
                tests += _word_tests(attribute, "".join(symbol for _, symbol in own))
            else:
                # A lone bit has its input's name, and so stands for its value.
                low = int(attribute.low) if attribute.width == 1 else 0
                tests += [
                    Comparison("=", Input(n), Number(low + int(s))) for n, s in own if s != "#"
                ]
        return all_of(tests)


@lru_cache(2**12)
def _word_tests(attribute: Attribute, symbols: str) -> list[Condition]:
    codes = attribute.bits(np.arange(len(attribute.words))).tolist()
    matching = [
        word
        for word, code in zip(attribute.words, codes, strict=True)
        if all(symbol in ("#", str(bit)) for symbol, bit in zip(symbols, code, strict=True))
    ]
    if len(matching) < 2:
        return [attribute.is_(matching[0]) if matching else Truth.FALSE]
    return [attribute.is_(word, "!=") for word in attribute.words if word not in matching]
