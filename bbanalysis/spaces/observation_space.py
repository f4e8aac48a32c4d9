"""An environment's observations as the points to judge blocks on."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, reduce
from operator import and_, getitem
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bbanalysis.spaces.space import ESTIMATED, PROVED, Space, payoff_names
from xcsgp.errors import ConditionError, did_you_mean
from xcsgp.language import Condition, Domain, is_ternary, parse, to_text
from xcsgp.language.bitsets import to_bits
from xcsgp.language.spelling import name_text, number_text
from xcsgp.language.syntax import Input, comparisons_in, words_of
from xcsgp.rundir import RunInfo
from xcsgp.rundir.observed import Observed
from xcsgp.values import are_best

if TYPE_CHECKING:
    import pandas as pd


class ObservationSpace(Space):
    """With the true values come all the observations that there are. Otherwise they are a sample.

    A ternary string is read in the words of the sensors.
    """

    correct_by, has_independent_actions = "values", True

    def __init__(self, info: RunInfo, observed: Observed) -> None:
        sensors, observations = info.sensors, observed.observations
        inputs, points = sensors.numbers.inputs, sensors.as_numbers(observations)
        if info.representation == "ternary":
            numbers = [sensor for sensor in sensors for _ in range(sensor.width)]
            bits = [k for k, sensor in enumerate(numbers) if sensor.width > 1 and not sensor.words]
            inputs += tuple(sensors.binary.inputs[k] for k in bits)
            points = np.hstack([points, sensors.as_bits(observations)[:, bits]])
        numeric = Domain(inputs)
        super().__init__(sensors.columns(observations) | dict(numeric.columns(points)), len(points))
        self.sensors, self.observed, self.certainty = sensors, observed, ESTIMATED
        self.ranges, self.counts = inputs, dict(zip(numeric.names, points.T, strict=True))
        if observed.levels is not None:
            self.levels = np.searchsorted(info.payoffs, observed.levels.T)
            self.level_names, self.certainty = payoff_names(info.payoffs), PROVED
        if info.computes:  # a formula may be right across several levels
            self.levels = None
        tests = [
            s.is_(word, sign)
            for s in sorted(sensors, key=lambda s: s.name)
            for word in s.words
            for sign in ("=", "!=")
        ]
        passed = [(to_text(test), self.satisfying(test)) for test in tests]
        self.word_tests = [each for each in passed if 0 != each[1] != self.everything]

    def in_words(self, ternary: str) -> str:
        if len(ternary) != (length := len(self.sensors.binary.inputs)):
            raise ConditionError(f"expected {length} of 0, 1 and #, found {ternary!r}")
        return to_text(self.sensors.in_words(ternary))

    def matched_by_code(self, ternary: str) -> int | None:
        if len(ternary) != len(self._by_symbol):
            return None
        return reduce(and_, map(getitem, self._by_symbol, ternary), self.everything)

    @cached_property
    def _by_symbol(self) -> list[dict[str, int]]:
        """For each position of a string, the points that each symbol allows."""
        ones = map(to_bits, self.sensors.as_bits(self.observed.observations).T == 1)
        return [{"0": self.everything ^ each, "1": each, "#": self.everything} for each in ones]

    def condition(self, text: str) -> Condition:
        condition = parse(self.in_words(text) if is_ternary(text) else text)
        words = {sensor.name: sensor.words for sensor in self.sensors if sensor.words}
        for test in comparisons_in(condition):
            name = test.left.name if isinstance(test.left, Input) else ""
            for word in words_of(test.right):
                if word not in words.get(name, [word]):
                    hint = did_you_mean(word, words[name])
                    raise ConditionError(f"{name} is one of {', '.join(words[name])}.{hint}")
        return condition

    @cached_property
    def right(self) -> NDArray[np.bool_]:
        return are_best(np.asarray(self.observed.values)).T

    def earned(self, payoffs: Sequence[float]) -> NDArray[np.float64]:
        return np.asarray(self.observed.values).T

    def table(self, bits: int) -> pd.DataFrame:
        import pandas as pd

        columns = {
            s.name: np.array(s.words)[own.astype(int)]
            if s.words
            else own
            if s.is_real
            else own.astype(int)
            for s, own in zip(self.sensors, self.observed.observations.T, strict=True)
        }
        return pd.DataFrame(columns)[self.flags(bits)].reset_index(drop=True)

    def describe(self, row: int) -> str:
        values = self.observed.observations[row].tolist()
        pairs = zip(self.sensors.names, map(Fraction, map(str, values)), strict=True)
        return " AND ".join(f"{name_text(name)} = {number_text(value)}" for name, value in pairs)
