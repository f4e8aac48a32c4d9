"""What every problem provides.

A subclass may also have these:

- `draw_points(steps, rng)`: Return a point of the domain for each step, as a row. Steps count from
  1.
- `change_steps`: The steps after which the problem changes: a list, or a range, which may outlast
  the run.
- `self.step`: The latest of those steps, or 0. Any method may read it.
- `after(step)`: Return the `Problem` that follows a change, with the same inputs, actions and
  levels of reward. By default it is a shallow copy with that `step`.

Points are drawn up to 4,096 steps ahead. Take all chance from `rng`, and keep nothing from one call
to the next, so that a resumed run equals an unbroken one. Accuracy is still measured on the whole
domain, even where no point is ever drawn.

The noise settings apply to such a problem too. `imbalance` is refused if it draws its own points,
and `changes` if it has `change_steps`.

A user's function is called for every problem, and the test points are asked again during the run
and at its end. If an answer changes, the run warns that the code is no function of its inputs. Such
a point counts as wrong, so the run is not solved, and no answers are kept. A function that is
random from the start gets the warning too.

If the rewards are noisy and have two levels, the answers are those of `classify`. None are saved if
`classify` is random too, if noisy rewards have more levels, or if a fixed reward is not one of
`payoff_levels`. Blocks are then judged by their classifiers' error.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import SettingsError
from xcsgp.language import Condition, Domain
from xcsgp.language.schema import Schema
from xcsgp.settings import Settings
from xcsgp.settings.model import MAX_REWARD, REWARD

MAX_TABULATED = 16_384
REPEATED = 2048  # points that are asked twice, to notice noise
NOISY_DRAWS = 33  # an odd number, so that a coin gives no ties

Points = NDArray[Any]
Steps = NDArray[np.int64]
Draw = tuple[Points, NDArray[np.int64]]
"""A table of points in the learner's encoding, and the rows of it that were drawn."""


class Problem(ABC):
    """A single-step problem: each point has one right action.

    `classify` and `payoffs` get a row per point: of integers, or of floats if any input is real.
    A problem that changes lists in `change_steps` the steps after which it does, and its methods
    read the latest of them, or 0, in `self.step`.
    """

    actions = 2
    target: Condition | None = None
    """Where action 1 is right, for the analyzer. No learner reads it."""
    change_steps: Sequence[int] = ()
    step = 0

    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.vocabulary = Schema.of(domain)

    @abstractmethod
    def classify(self, points: Points) -> NDArray[np.int64]:
        """Return the right action for each point."""

    @property
    def payoff_levels(self) -> tuple[float, ...]:
        """Every reward that `payoffs` gives."""
        return 0.0, REWARD

    def payoffs(self, points: Points, rng: np.random.Generator) -> NDArray[np.float64]:
        """Return the reward of each action at each point."""
        return self._rewarding(self.checked_actions(points))

    def draw_points(self, steps: Steps, rng: np.random.Generator) -> Points:
        """Return the point that the learner meets at each of some steps; by default any alike."""
        return self.domain.values(self.domain.sample(len(steps), rng))

    def after(self, step: int) -> "Problem":
        """Return the problem that follows one of `change_steps`: a copy with that `step`."""
        later = copy(self)
        later.step = step
        return later

    def payoffs_at(self, points: Points, rng: np.random.Generator) -> NDArray[np.float64]:
        """Return the payoffs of points in the learner's encoding, once they are checked."""
        return self.checked_payoffs(self.domain.values(points), rng)

    def checked_payoffs(self, points: Points, rng: np.random.Generator) -> NDArray[np.float64]:
        """Call `payoffs`, and refuse what is not a reward for each point and action."""
        payoffs = np.asarray(self.payoffs(points, rng), np.float64)
        if payoffs.shape != (len(points), self.actions):
            raise SettingsError(
                f"payoffs must have a row per point and a column for each of the {self.actions} "
                f"actions, but for {len(points):,} points its shape is {payoffs.shape}"
            )
        if not abs(payoffs).max() <= MAX_REWARD:
            raise SettingsError(f"payoffs must be numbers within ±{MAX_REWARD:g}, and never NaN")
        return np.ascontiguousarray(payoffs)

    def right_at(self, points: Points) -> NDArray[np.bool_]:
        """Return `[point, action]`: whether the action is right, whatever noise its reward has."""
        if self.answers_by == "classify":
            actions = self.checked_actions(self.domain.values(points))
            return np.asarray(actions[:, None] == np.arange(self.actions))
        rng, draws = np.random.default_rng(0), NOISY_DRAWS if self.answers_by is None else 1
        earned: Any = sum(self.payoffs_at(points, rng) for _ in range(draws))
        return np.asarray(earned == earned.max(axis=1, keepdims=True))

    def typical_payoffs(self, points: Points, rng: np.random.Generator) -> NDArray[np.float64]:
        """Return the payoffs of some points, each as the median of several draws if they vary."""
        draws = 1 if self.is_deterministic else NOISY_DRAWS
        return np.asarray(np.median([self.payoffs_at(points, rng) for _ in range(draws)], axis=0))

    @cached_property
    def is_deterministic(self) -> bool:
        """Whether a point's payoffs are known to be the same at every draw."""
        follows_classify = type(self).payoffs is Problem.payoffs
        return self.answers_by == "payoffs" or (self.answers_by == "classify" and follows_classify)

    @cached_property
    def answers_by(self) -> Literal["payoffs", "classify"] | None:
        """What tells the right answers, by giving the same when it is asked again, if any does."""
        if self.target is not None and type(self).payoffs is Problem.payoffs:
            return "classify"
        rng = np.random.default_rng(0)
        points, untouched = self.domain.sample(REPEATED, rng), rng.bit_generator.state
        first, second = (self.payoffs_at(points, rng) for _ in range(2))
        # Noise that is rare would pass the first test.
        if np.array_equal(first, second) and rng.bit_generator.state == untouched:
            return "payoffs"
        try:
            once, again = (self.checked_actions(self.domain.values(points)) for _ in range(2))
        except NotImplementedError:
            return None
        return "classify" if np.array_equal(once, again) else None

    def checked_actions(self, points: Points) -> NDArray[np.int64]:
        """Call `classify`, and refuse what is not an action for each point."""
        given = np.asarray(self.classify(points))
        if given.shape != (len(points),) or given.dtype.kind not in "biuf":
            raise SettingsError(
                f"classify must return a number for each point, but for {len(points):,} points it "
                f"gives {given.dtype.name} in the shape {given.shape}"
            )
        actions = np.clip(
            np.nan_to_num(given) if given.dtype.kind == "f" else given, 0, self.actions - 1
        ).astype(np.int64, copy=False)
        if (wrong := actions != given).any():
            raise SettingsError(
                f"classify gives {given[wrong][0]} at {points[wrong][0].tolist()}, but with "
                f"actions = {self.actions} it must give a whole number from 0 to {self.actions - 1}"
            )
        return actions

    def payoffs_of_rows(
        self, table: Points, rows: NDArray[np.int64], rng: np.random.Generator
    ) -> NDArray[np.float64]:
        """Return the payoffs of the rows that `draw` drew."""
        return self.payoffs_at(table.take(rows, axis=0) if table is self.all_points else table, rng)

    @property
    def all_points(self) -> Points | None:
        """Every point, if there are few enough to evaluate each new tree on them all."""
        return self._enumerated

    @cached_property
    def _enumerated(self) -> Points | None:
        return self.domain.points() if self.domain.has_at_most(MAX_TABULATED) else None

    def draw(self, count: int, rng: np.random.Generator) -> Draw:
        """Draw points uniformly."""
        if self.all_points is None:
            return self.domain.sample(count, rng), np.arange(count)
        return self.all_points, rng.integers(len(self.all_points), size=count)

    @property
    def draws_its_points(self) -> bool:
        return type(self).draw_points is not Problem.draw_points

    def draw_for(self, steps: Steps, rng: np.random.Generator) -> Draw:
        """Draw the points of some learning steps."""
        if not self.draws_its_points:
            return self.draw(len(steps), rng)
        points = self._checked_points(steps, rng)
        if self.all_points is None:
            return points, np.arange(len(steps))
        return self.all_points, self.domain.numbers_of(points)

    def _checked_points(self, steps: Steps, rng: np.random.Generator) -> Points:
        """Call `draw_points`, refuse what is not in the domain, and encode the rest."""
        given, inputs = np.asarray(self.draw_points(steps, rng)), self.domain.inputs
        if given.shape != (len(steps), len(inputs)) or given.dtype.kind not in "biuf":
            raise SettingsError(
                f"draw_points must return numbers, with a row per step and a column for each of "
                f"the {len(inputs)} inputs, but for {len(steps):,} steps it gives "
                f"{given.dtype.name} in the shape {given.shape}"
            )
        lows, highs = np.array([each.ends for each in inputs]).T
        fits = (lows <= given) & (given <= highs)
        if given.dtype.kind == "f":
            fits &= (given == given.round()) | [each.places > 0 for each in inputs]
        if not fits.all():
            row, column = np.argwhere(~fits)[0]
            raise SettingsError(
                f"draw_points gives {given[row, column]} at step {steps[row]:,}, which is no "
                f"{'value' if inputs[column].places else 'whole number'} of {inputs[column]}"
            )
        return np.ascontiguousarray(
            self.domain.counts(given) if self.domain.has_reals else given, np.int64
        )

    def check_fits(self, settings: Settings) -> None:
        if settings.kind == "ternary" and not self.domain.is_binary:
            raise SettingsError(f"ternary conditions need inputs in 0..1, not {self.domain}")
        if settings.population_size < 2 * self.actions:
            raise SettingsError(
                f"population_size must be at least twice the {self.actions} actions"
            )

    optimal_conditions: int | None = None
    """How many conditions [O] has, where that is known. Each makes a rule with every action."""

    def is_optimal(self, bits: Mapping[int, int]) -> bool:
        """Tell whether the conjunction that gives some inputs these bits is in [O]."""
        raise NotImplementedError

    def _rewarding(self, actions: NDArray[np.int64]) -> NDArray[np.float64]:
        return (REWARD * np.eye(self.actions)).take(actions, axis=0)
