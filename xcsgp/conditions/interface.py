"""All that the engine knows about conditions.

A representation keeps a population's conditions in one NamedTuple of arrays, indexed by slot, and
implements the operations below for that tuple's type. The tuple also holds a table of points; a
*situation* is a row of that table. An operation's body is its default, where it has one.
"""

from abc import ABC, abstractmethod
from typing import Generic, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.bits import Words
from xcsgp.conditions.parts import Holdings
from xcsgp.conditions.rng import Rng
from xcsgp.errors import SettingsError
from xcsgp.jit import operation
from xcsgp.rundir.lineage import join_texts

Conditions: TypeAlias = NamedTuple
C = TypeVar("C", bound=Conditions)


class Classifier(Protocol):
    """A record of the population's array, which kernels read and write in place."""

    action: int
    prediction: float
    error: float
    fitness: float
    numerosity: int
    experience: int
    action_set_size: float
    time_stamp: int


class Representation(ABC, Generic[C]):
    """The part of a representation that runs in Python."""

    kind = "own"
    """The built-in kind that it is or extends, whose defaults and notation it has."""
    logged_births = 1024
    """The births that lineage prints at once. Their conditions should fit the CPU's cache."""

    def check(self, points: NDArray[np.int64]) -> None:
        """Refuse a table that the kernels, which test no index, could not read."""

    @abstractmethod
    def allocate(self, slots: int) -> C:
        """Make room for some conditions, with an empty table of points."""

    @abstractmethod
    def observing(self, conditions: C, points: NDArray[np.int64], alive: Words) -> C:
        """Return the same conditions with another table of points. The original stays usable."""

    @abstractmethod
    def texts(self, conditions: C, slots: NDArray[np.intp]) -> list[str]:
        """Print some conditions."""

    def joined_texts(self, conditions: C, slots: NDArray[np.intp]) -> NDArray[np.uint8]:
        """Print some conditions into one array, as lineage keeps them."""
        return join_texts(self.texts(conditions, slots))

    def find_parts(
        self, conditions: C, slots: NDArray[np.intp], weights: NDArray[np.float64]
    ) -> Holdings:
        """Tell which parts some conditions have. Guidance needs this, and `follow_guide`.

        Where there are too many parts to keep, those of the weightiest conditions are kept.
        """
        raise SettingsError(
            f"guidance does not apply to {type(self).__name__}, which has no method find_parts"
        )


@operation
def match(conditions: Conditions, situation: int, alive: Words, match_set: Words) -> None:
    """Set the bit of each living slot whose condition matches, and clear the others."""
    raise NotImplementedError


@operation
def cover(conditions: Conditions, slot: int, situation: int, rng: Rng) -> None:
    """Make a random condition that matches."""
    raise NotImplementedError


@operation
def copy(conditions: Conditions, source: int, slot: int) -> None:
    """Copy a condition."""
    raise NotImplementedError


@operation
def crossover(conditions: Conditions, first: int, second: int, rng: Rng) -> None:
    """Exchange parts of two conditions."""


@operation
def mutate(conditions: Conditions, slot: int, situation: int, rng: Rng) -> None:
    """Mutate a condition."""
    raise NotImplementedError


@operation
def cover_by_reuse(conditions: Conditions, slot: int, situation: int, rng: Rng) -> bool:
    """Perhaps make a condition that matches out of building blocks. Tell whether it did."""
    return False


@operation
def vary_by_reuse(conditions: Conditions, slot: int, situation: int, rng: Rng) -> bool:
    """Perhaps join a building block to an offspring. Tell whether it did."""
    return False


@operation
def follow_guide(
    conditions: Conditions, slot: int, situation: int, is_accurate: bool, room: float, rng: Rng
) -> bool:
    """Let a new condition lose and gain parts by their chances. Tell whether it changed.

    One that matched must still match. `is_accurate` tells whether it has an accurate parent, and
    `room` is N over the number of actions.
    """
    return False


@operation
def edits_parent(conditions: Conditions, rng: Rng) -> bool:
    """Draw whether `follow_guide` gets a copy of an accurate parent, not the usual offspring."""
    return False


@operation
def is_kept(conditions: Conditions, slot: int) -> bool:
    """Tell whether a classifier is a rule of the solution: it breeds true, and is not lost."""
    return False


@operation
def fingerprint(conditions: Conditions, slot: int) -> np.uint64:
    """Hash a condition. Conditions that are the `same` have equal fingerprints."""
    raise NotImplementedError


@operation
def same(conditions: Conditions, first: int, second: int) -> bool:
    """Tell whether two conditions belong in one macroclassifier."""
    raise NotImplementedError


@operation
def identical(conditions: Conditions, first: int, second: int) -> bool:
    """Tell whether two conditions print alike. Lineage asks this."""
    return same(conditions, first, second)


@operation
def settle(conditions: Conditions, source: int, slot: int) -> None:
    """Copy a new condition into the population, where `match` will find it."""
    raise NotImplementedError


@operation
def specificity(conditions: Conditions, slot: int) -> float:
    """Measure a condition from 0 (it matches everything) to 1."""
    return 0.0


@operation
def includes(conditions: Conditions, general: int, specific: int) -> bool:
    """Tell whether one condition is known to match all that another does. Subsumption asks this."""
    return False


@operation
def untried(conditions: Conditions, situation: int, action: int) -> int:
    """Return the action to explore with in place of a random one, whose reward may be known."""
    return action


@operation
def remember(conditions: Conditions, situation: int, action: int, reward: float) -> None:
    """Take note of the reward that an action has just earned."""


@operation
def notice(conditions: Conditions, miss: float) -> None:
    """Take note of how far that reward was from what one classifier of the action set expected."""


@operation
def wants_pause(conditions: Conditions) -> bool:
    """Tell whether the learner's Python side must be called before the next step."""
    return False


@operation
def appraise(conditions: Conditions, slot: int, classifier: Classifier) -> bool:
    """Examine a new classifier, and perhaps set its estimates. Tell whether it is worth having."""
    return True


@operation
def merge(conditions: Conditions, slot: int, newcomer: int) -> bool:
    """Keep in `slot` the better of two that are the `same`. Tell whether that is the newcomer."""
    return False
