"""A learner: the arrays of one XCS, and the calls into its compiled kernels."""

from functools import partial
from numbers import Integral
from typing import Any, Generic

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xcsgp.conditions.interface import C, Representation
from xcsgp.conditions.rng import Rng, new_rng
from xcsgp.engine import births, episode, guidance, intake, loop, supervised, voting
from xcsgp.engine.components import parameters_of
from xcsgp.engine.parameters import Parameters
from xcsgp.engine.population import (
    ALL_CHANGED,
    Population,
    Records,
    Sets,
    living_slots,
    new_population,
)
from xcsgp.engine.prediction import ConstantPredictor, Predictor
from xcsgp.engine.register import Register
from xcsgp.engine.state import State, named_arrays
from xcsgp.engine.step import Decision
from xcsgp.episodes import END
from xcsgp.errors import DomainError, SettingsError
from xcsgp.jit.variants import variant_of
from xcsgp.rundir.findings import Findings
from xcsgp.rundir.lineage import Births
from xcsgp.settings import Settings
from xcsgp.settings.model import checked_reward


class Learner(Generic[C]):
    """One XCS or UCS. It is given points and payoffs, and never sees where they come from."""

    def __init__(
        self,
        settings: Settings,
        representation: Representation[C],
        actions: int,
        seed: int,
        predictor: Predictor[Any] | None = None,
    ) -> None:
        """Without a `predictor`, each classifier predicts a constant."""
        if settings.population_size < actions:  # covering would never end
            raise SettingsError(f"with {actions} actions, population_size must be at least that")
        if settings.computes and predictor is None:
            raise SettingsError(
                f"prediction={settings.prediction} needs a learners.xcsf.ComputedPredictor"
            )
        self.settings, self.representation = settings, representation
        self.predictor: Predictor[Any] = predictor or ConstantPredictor()
        self.parameters = parameters_of(settings, settings.debug)
        log_size = representation.logged_births + 16 * actions if settings.lineage else 0
        allocate = partial(self.predictor.allocate, parameters=self.parameters)
        self.population, self.sets = new_population(
            settings.population_size, actions, log_size, allocate
        )
        conditions = representation.allocate(births.log_slot(self.population, 2 * log_size))
        self.conditions: C = variant_of(type(conditions), settings.debug)._make(conditions)
        self.register = Register(self.population, representation)
        self.rng = new_rng(seed)
        self.step = 0
        self.points: NDArray[np.int64] | None = None
        self._decision: Decision | None = None
        if self.parameters.guided:  # so that a representation without parts is refused at once
            representation.find_parts(self.conditions, np.zeros(0, np.intp), np.zeros(0))

    def observe(self, points: NDArray[np.int64]) -> None:
        """Make `points` the table whose rows are the situations."""
        self._check_no_step_is_open()
        points = self._checked(points)
        self.conditions, self.population = self._observing(points)
        self.points = points
        if "deletion" in self.settings.components:
            # A user's vote may read a tree's specificity, which is measured on the table.
            self.population.totals[0].changes = ALL_CHANGED

    def fill(self) -> None:
        """Start from N random classifiers that cover rows of the table."""
        assert self.points is not None
        while not self.is_full:
            rows = len(self.points)
            intake.fill(self.conditions, self.population, self.parameters, self.rng, rows)
            self.register.make_room(self.conditions)

    def learn(self, situations: NDArray[np.int64], payoffs: NDArray[np.float64]) -> None:
        """Take one explore step per situation, with the reward `payoffs[step, action]`."""
        self._check_no_step_is_open()
        learn = supervised.learn if self.settings.is_supervised else loop.learn
        while len(situations):
            part = slice(self._steps_to_pause)
            taken, is_full = learn(*self._arrays, situations[part], payoffs[part], self.step)
            situations, payoffs, self.step = situations[taken:], payoffs[taken:], self.step + taken
            if is_full:
                self.register.make_room(self.conditions)
            self._pause_if_due()

    def follow(self, path: Records, row: int = 0) -> None:
        """Learn from rows of `episodes.STEP`, from `row` on, and fill in their open actions."""
        self._check_no_step_is_open()
        while row < len(path):
            stop, before = None, self.step
            if (left := self._steps_to_pause) is not None:
                steps = np.cumsum(path["action"][row : row + 2 * left] != END)
                stop = row + int(np.searchsorted(steps, left)) + 1
            row, self.step = episode.follow(*self._arrays, path[:stop], row, self.step)
            self.register.make_room(self.conditions)
            if self.step > before:
                self._pause_if_due()

    def decide(self, situation: int) -> int:
        """Begin an explore step at a row of the table, and return the action to take there."""
        self._check_no_step_is_open()
        if self.settings.is_supervised:
            raise SettingsError("UCS takes no action; give `learn` the payoffs of every class")
        rows = 0 if self.points is None else len(self.points)
        if not isinstance(situation, Integral) or not 0 <= situation < rows:
            raise IndexError(f"{situation} is no row of the points that were last observed")
        self._decision = loop.decide_once(*self._arrays, int(situation), self.step + 1)
        return self._decision[1]

    def update(self, reward: float) -> None:
        """End the step that `decide` began, with the reward that its action earned."""
        if self._decision is None:
            raise RuntimeError("no decision waits for a reward; call decide")
        loop.update_once(*self._arrays, self._decision, checked_reward(reward), self.step + 1)
        self._decision = None
        self.step += 1
        self.register.make_room(self.conditions)
        self._pause_if_due()

    def go_on_as_python(self) -> None:
        """Do from now on as the setting `debug` does."""
        self.parameters = type(parameters_of(self.settings, True))._make(self.parameters)
        self.conditions = variant_of(type(self.conditions), True)._make(self.conditions)

    def warm_up(self) -> None:
        """Compile the kernels that a first step does not call. The learner may be spoilt by it."""

    def predict(self, points: NDArray[np.int64]) -> NDArray[np.float64]:
        """Return the prediction array of each point, and change nothing.

        An action with no advocate gets the prediction that covering would have given it.
        UCS gives each class its vote instead, which is 0 without an advocate.
        """
        points = self._checked(points)
        shape = len(points), len(self.population.advocates)
        votes = np.full(shape, self.parameters.initial_prediction)
        predict = supervised.predict if self.settings.is_supervised else voting.predict
        predict(*self._observing(points), self.sets.match_set, votes)
        return votes

    @property
    def warning(self) -> str | None:
        return None

    @property
    def findings(self) -> Findings | None:
        """What it has inferred about its rewards, if it infers anything."""
        return None

    @property
    def problems(self) -> int:
        """The steps so far or, in a multi-step problem, the episodes."""
        return int(self.population.totals[0].episode) or self.step

    @property
    def macroclassifiers(self) -> int:
        return int(np.bitwise_count(self.population.alive).sum())

    @property
    def specificity(self) -> float:
        return voting.mean_specificity(self.conditions, self.population)

    @property
    def text_length(self) -> int:
        """The length of all the population's conditions together, as they are printed."""
        return len(self.representation.joined_texts(self.conditions, living_slots(self.population)))

    @property
    def is_full(self) -> bool:
        return bool(self.population.totals[0].numerosity == self.parameters.population_size)

    @property
    def covered_steps(self) -> int:
        """The number of steps so far that needed covering."""
        return int(self.population.totals[0].covered_steps)

    def snapshot(self) -> dict[str, list[Any]]:
        """Return the population as columns, most numerous first."""
        slots = living_slots(self.population)
        slots = slots[np.argsort(-self.population.classifiers["numerosity"][slots], kind="stable")]
        classifiers = self.population.classifiers[slots]
        columns = {name: classifiers[name].tolist() for name in classifiers.dtype.names or ()}
        columns |= self.predictor.columns(self.population.predictions, slots)
        return {"condition": self.representation.texts(self.conditions, slots), **columns}

    def births(self) -> Births:
        """Return how the classifiers so far were born."""
        return self.register.births(self.conditions, self.problems)

    def state(self) -> State:
        """Return the arrays from which `restore` carries on. They are not copies."""
        parts = {"population": self.population, "conditions": self.conditions, "rng": self.rng}
        arrays = {name: array for part in parts.items() for name, array in named_arrays(*part)}
        return arrays | {"step": np.array(self.step)}

    def restore(self, state: State, points: NDArray[np.int64]) -> None:
        """Take on a saved state, in which `points` was the table."""
        for name, array in Learner.state(self).items():
            # What is not as it was allocated follows from the table, and `observe` makes it anew.
            if array.shape == state[name].shape and array is not self.points:
                array[...] = state[name]
        self.step, self.points = int(state["step"]), None
        Learner.observe(self, points)

    @property
    def _arrays(self) -> tuple[C, Population, Sets, Parameters, Rng]:
        return self.conditions, self.population, self.sets, self.parameters, self.rng

    @property
    def _steps_to_pause(self) -> int | None:
        """The steps until the next pause, if any, in which guidance counts the parts."""
        size = self.parameters.population_size
        return guidance.steps_to_count(size, self.step) if self.parameters.guided else None

    def _pause_if_due(self) -> None:
        if self.parameters.guided and guidance.is_due(self.parameters.population_size, self.step):
            guidance.count_parts(self.representation, self.conditions, self.population)

    def _check_no_step_is_open(self) -> None:
        if self._decision is not None:
            raise RuntimeError("the last decision still waits for its reward; call update")

    def _checked(self, points: ArrayLike) -> NDArray[np.int64]:
        if self.points is not None and points is self.points:
            return self.points
        points = np.asarray(points)
        if points.ndim != 2 or not len(points) or points.dtype.kind not in "biu":
            raise DomainError(
                "a learner takes a table of integers, with a row per point; "
                "`domain.counts(values)` makes one of real numbers"
            )
        points = np.ascontiguousarray(points, np.int64)
        self.representation.check(points)
        return points

    def _observing(self, points: NDArray[np.int64]) -> tuple[C, Population]:
        if points is self.points:
            return self.conditions, self.population
        conditions = self.representation.observing(self.conditions, points, self.population.alive)
        predictions = self.predictor.observing(self.population.predictions, points)
        # A user's representation may return its own type, in place of the variant.
        conditions = type(self.conditions)._make(conditions)
        return conditions, self.population._replace(predictions=predictions)
