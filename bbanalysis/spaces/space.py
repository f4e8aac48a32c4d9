"""The inputs that blocks are evaluated on, and what is right there.

This is all that the analyzer knows of a problem. Sets of inputs are bitsets over `points`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import ConditionError
from xcsgp.language import Condition, Domain, InputRange, is_ternary, matches, parse, parse_ternary
from xcsgp.language.bitsets import to_bits, to_flags
from xcsgp.language.columns import Columns
from xcsgp.language.spelling import name_text, number_text
from xcsgp.language.syntax import Expression, Input, Number, operate, substitute
from xcsgp.rundir import RunInfo

if TYPE_CHECKING:
    import pandas as pd

MAX_ENUMERATED = 2**17  # every distinct comparison is evaluated on every input
SAMPLE_SIZE = 2**14
REAL_SCALE = 10**6  # a real input is sampled in millionths

PROVED, ESTIMATED = "proved", "estimated"
HIGH, LOW, ALL = "high", "low", "all"

Points = NDArray[np.int64]


class Group(NamedTuple):
    """The classifiers that advocate one action and predict one level of payoff."""

    action: int
    payoff: str


def payoff_names(payoffs: Sequence[float]) -> list[str]:
    """Name each level of payoff, lowest first."""
    return [LOW, HIGH] if len(payoffs) == 2 else [f"{level:g}" for level in payoffs]


class InputSpace:
    """A domain's points, or a sample of them, with the right answers if they are known."""

    is_domain = True
    gappy: Sequence[str] = ()
    """The inputs that are missing at some points."""

    def __init__(
        self,
        domain: Domain,
        *,
        target: Condition | None = None,
        rewards: Callable[[Points], NDArray[np.float64]] | None = None,
        real: Sequence[str] = (),
        points: Points | None = None,
    ) -> None:
        """`rewards` gives each action's payoff where the target alone does not decide it."""
        self.domain, self.target, self.rewards, self.real = domain, target, rewards, tuple(real)
        self.scales = [REAL_SCALE if name in real else 1 for name in domain.names]
        self.grid = Domain(
            tuple(
                InputRange(name, low * scale, high * scale)
                for (name, low, high), scale in zip(domain.inputs, self.scales, strict=True)
            )
        )
        """The domain in the units of `points`."""
        self.exhaustive = points is None and not real and domain.size <= MAX_ENUMERATED
        """Whether the points are the whole domain, so that what holds on them is proved."""
        if self.exhaustive:
            points = domain.points()
        elif points is None:
            points = self.grid.sample(SAMPLE_SIZE, np.random.default_rng(0))
        assert points is not None
        self.points = np.asfortranarray(points)
        self.columns: Columns = dict(zip(domain.names, self.points.T, strict=True))
        self.size = len(points)
        self.everything = (1 << self.size) - 1
        self._expected: dict[Group, int] = {}

    @classmethod
    def of(cls, info: RunInfo) -> InputSpace:
        layered = info.target is not None and len(info.payoffs) > 2 and info.origin is None
        return cls(
            info.domain,
            target=None if info.target is None else parse(info.target),
            rewards=_rewards(info) if layered else None,
            real=info.real_inputs,
        )

    def at(self, points: Points) -> InputSpace:
        """Return the same problem on other points."""
        return InputSpace(
            self.domain, target=self.target, rewards=self.rewards, real=self.real, points=points
        )

    @property
    def certainty(self) -> str:
        """How sure a statement is that holds at every point."""
        return PROVED if self.exhaustive else ESTIMATED

    @property
    def integers(self) -> tuple[InputRange, ...]:
        return tuple(each for each in self.domain.inputs if each.name not in self.real)

    @property
    def knows_answers(self) -> bool:
        return self.target is not None

    def expected(self, group: Group) -> int:
        """Return the inputs on which a group's action earns the group's payoff.

        Without a level of payoff, as in the paper, they are those on which the action is right.
        """
        if group not in self._expected:
            if group.payoff in (HIGH, LOW, ALL):
                right = self._positive if group.action == 1 else self.everything ^ self._positive
                self._expected[group] = self.everything ^ right if group.payoff == LOW else right
            else:
                earned = self._rewards[:, group.action]
                self._expected[group] = to_bits(np.isclose(earned, float(group.payoff)))
        return self._expected[group]

    def answers(self) -> NDArray[np.int64]:
        """Return the right action at every point."""
        return self.flags(self._positive).astype(np.int64)

    def condition(self, text: str) -> Condition:
        return parse_ternary(text, self.domain.names) if is_ternary(text) else parse(text)

    def matched(self, text: str) -> int:
        """Return the inputs that a condition matches, whether it is symbolic or ternary."""
        if not is_ternary(text):
            return self.satisfying(parse(text))
        if len(text) != len(self._bit_planes):
            raise ConditionError(f"expected {len(self._bit_planes)} of 0, 1 and #, found {text!r}")
        bits = self.everything
        for planes, symbol in zip(self._bit_planes, text, strict=True):
            if symbol != "#" and not (bits := bits & planes[symbol]):
                break
        return bits

    def satisfying(self, condition: Condition) -> int:
        if self.real:
            condition = substitute(condition, self._in_units)
        return to_bits(matches(condition, self.columns, self.size))

    def flags(self, bits: int) -> NDArray[np.bool_]:
        return to_flags(bits, self.size)

    def table(self, bits: int) -> pd.DataFrame:
        """List a set of points, with a column per input."""
        import pandas as pd

        table = pd.DataFrame(self.points[self.flags(bits)], columns=self.domain.names)
        return table / self.scales if self.real else table

    def describe(self, row: int) -> str:
        """Spell one point, as a condition that matches only it."""
        values = self.points[row].tolist()
        if len(values) > 4 and self._is_binary:
            return "".join(map(str, values))
        return " AND ".join(
            f"{name_text(name)} = {number_text(value if scale == 1 else Fraction(value, scale))}"
            for name, value, scale in zip(self.columns, values, self.scales, strict=True)
        )

    def _in_units(self, leaf: Input) -> Expression:
        """Divide a real input by its scale, so that integer columns evaluate it exactly."""
        return operate("/", leaf, Number(REAL_SCALE)) if leaf.name in self.real else leaf

    @cached_property
    def _is_binary(self) -> bool:
        return self.grid == Domain.binary(len(self.columns))

    @cached_property
    def _positive(self) -> int:
        assert self.target is not None
        return self.satisfying(self.target)

    @cached_property
    def _rewards(self) -> NDArray[np.float64]:
        assert self.rewards is not None
        return self.rewards(np.ascontiguousarray(self.points))

    @cached_property
    def _bit_planes(self) -> list[dict[str, int]]:
        return [
            {"0": to_bits(column == 0), "1": to_bits(column == scale)}
            for column, scale in zip(self.points.T, self.scales, strict=True)
        ]


def _rewards(info: RunInfo) -> Callable[[Points], NDArray[np.float64]]:
    from xcsgp.problems import build_problem
    from xcsgp.settings import Settings

    problem = build_problem(Settings(**info.settings))
    return lambda points: problem.payoffs(points, np.random.default_rng(0))
