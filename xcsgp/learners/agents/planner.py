"""Where observations recur: work out values from remembered transitions, and fit rules to them.

Where observations recur, it counts where each action led, and computes values from the counts. It
tries every action once, and then mixes episodes that seek what it has seldom tried with ones that
follow the best actions. At a pause it searches for a short list, as a fit does, but by the return
that the rules lose:

- If an action has always had the same reward, and always or never ended the episode, the list must
  take a best action everywhere.
- Otherwise each comparison must pay for itself in expected return, by more than chance would give.
  So Blackjack's rare hands get no rules of their own.

Once the best actions stay the same from one pause to the next, a long list on many observations is
searched up to 16 times as long. While nothing new is learned, a list is left as it is once as many
searches in a row have failed to shorten it as it has rules.

Where places look alike, an action after the same observation is not always worth the same. The
learner then tries to draw a map from its first 200,000 steps.

1. A *landmark* is an observation after which the same actions always did the same. The steps since
   the last one tell other places apart, and two such ways lead to one place unless something that
   followed them differs. The map must explain every step.
2. Episodes that do not seek the new go to the actions whose outcomes the map lacks, until it is
   whole.
3. It plans over the places that it may be in. The discount is at least 0.999 here, since a run is
   scored without one.
4. z3 finds the fewest states of memory with which a policy can follow that plan, and the list must
   make one of the choices that keep to it.
"""

import math
import zlib

import numpy as np
from numpy.typing import NDArray

from xcsgp.beliefs import Places
from xcsgp.engine.state import State
from xcsgp.episodes import END
from xcsgp.language.internal import MOST_STATES, InternalMemory
from xcsgp.language.schema import Schema
from xcsgp.learners.agents.controller import Controller, controller_of, place_values
from xcsgp.learners.agents.fitting import fit_policy
from xcsgp.learners.agents.memory import Counts
from xcsgp.learners.agents.strategy import Strategy
from xcsgp.learners.agents.surveying import COMPLETE, Surveyor
from xcsgp.learners.lists import Family
from xcsgp.learners.protocols import World
from xcsgp.rules.policy import Policy
from xcsgp.search.objectives.lost_return import FORBIDDEN
from xcsgp.settings import Settings
from xcsgp.values import TIED, Transitions, are_best

CURIOUS, EPSILON = 0.4, 0.15  # the share of curious episodes; of random actions in the others
CURIOUS_GAMMA = 0.9
GUESSED_LOSS = 0.9
# A unit of size must gain these shares of a return's standard deviation; the first shrinks with
# the root of the episodes, as chance gains do.
PRICE_OF_NOISE, LEAST_PRICE = 0.1, 0.0005
# The rules times the rows that the usual effort suits, and the most times that effort.
USUAL_LOAD, MOST_EFFORT = 2400, 16
P_AFRESH = 0.6  # the chance that such a longer search begins from no rules

Floats = NDArray[np.float64]


class Planner(Strategy):
    def __init__(self, settings: Settings, schema: Schema, actions: int, family: Family) -> None:
        super().__init__(settings, schema, actions, family)
        self.gamma, self.memory, self._kept = settings.gamma, Counts(actions), [self.policy]
        self.sensors = schema
        self._mapped = 0  # the steps of the trail when the map was last drawn
        self._surveyor: Surveyor | None = None
        self._solved: tuple[bytes, Controller | None] = b"", None
        self._searched = 0  # a checksum of the losses that were last searched
        self._failures = 0  # the searches of them in a row that found nothing shorter
        self.best: list[int] = []  # [state]
        self.novelty: list[list[float]] = []  # [state][action]: of what lies beyond

    @property
    def kept(self) -> list[Policy]:
        """The best list of each size that the last search came by."""
        return self._kept

    def play(self, world: World, rng: np.random.Generator) -> int:
        memory, is_curious = self.memory, rng.random() < CURIOUS
        state = memory.start(world.reset(int(rng.integers(2**31))))
        length, cut = 0, False
        is_open = self._surveyor and self._surveyor.known < 1 and self._mapped < memory.MOST_STEPS
        if surveyor := self._surveyor if is_open and not is_curious else None:
            surveyor.start()
        while state != END and not cut:
            if surveyor:
                action = surveyor.choose(state, rng.random())
            else:
                action = self._choose(state, is_curious, rng)
            seen, reward, ended, cut = world.step(action)
            after = END if ended else memory.state_of(seen)
            memory.add(state, action, after, reward)
            state, length = after, length + 1
        return length

    def _choose(self, state: int, is_curious: bool, rng: np.random.Generator) -> int:
        tries = self.memory.tries[state]
        if state >= len(self.best) or not min(tries):
            scores = [-float(count) for count in tries]
        elif is_curious:
            pairs = zip(tries, self.novelty[state], strict=True)
            scores = [1 / math.sqrt(1 + count) + beyond for count, beyond in pairs]
        elif (luck := rng.random()) < EPSILON:
            return int(luck / EPSILON * len(tries))
        else:
            return self.best[state]
        # A plan can be out of date, and lead in a circle.
        if (luck := rng.random()) < EPSILON and min(tries):
            return int(luck / EPSILON * len(tries))
        most = max(scores)
        ties = [action for action, score in enumerate(scores) if score == most]
        return ties[int(rng.random() * len(ties))]

    def reflect(self, rng: np.random.Generator) -> None:
        observations, (known, variances) = self.memory.observations, self.memory.transitions()
        values, tried = known.action_values(self.gamma), known.tries > 0
        rows = np.flatnonzero(tried.any(axis=1))
        # An action that was never tried is taken to be as good as the others are on average.
        guessed = np.where(tried, values, values[tried].mean())
        places = self._places(known, variances, values)
        by_place = place_values(places, self.gamma) if places else values
        if places and (controller := self._controller(places, by_place)):
            values = guessed = _by_sight(by_place, places.sights, guessed)
            rows, held, losses = controller.sights, controller.held, self._forbidden(controller)
        else:
            is_exact, held = _is_exact(known, variances), 0 * rows
            losses = (
                _sure_losses(guessed, tried)
                if is_exact
                else self._losses(known, variances, guessed)
            )[rows]
        before = self.best
        self.best, self.novelty = values.argmax(axis=1).tolist(), _novelty(known).tolist()
        self.observations = self.internal.beside(observations[rows], held)
        self.values = np.tile(guessed[rows], len(self.internal.writes))
        self._search(losses, self.best == before, rng)

    def _search(self, losses: Floats, is_settled: bool, rng: np.random.Generator) -> None:
        before, checksum = self.policy, zlib.crc32(self.observations.tobytes() + losses.tobytes())
        is_same, rules = checksum == self._searched, len(before.rules)
        if is_same and self._failures >= rules:
            return
        # While the best actions still change, a long search would soon be out of date.
        effort = _settled_effort(rules, len(losses)) if is_settled else 1
        # A long list seldom leaves the plan that its first rules have set.
        afresh = effort > 1 and rng.random() < P_AFRESH
        facts = self.schema, self.observations, losses, self.settings
        found = fit_policy(*facts, rng, self.policy, effort=effort, afresh=afresh)
        self._kept = [Policy(rules, self.schema) for rules in self.family.take(found)]
        self.policy, self._searched = self._kept[0], checksum
        has_failed = is_same and self.policy.length >= before.length
        self._failures = self._failures + 1 if has_failed else 0

    def _places(self, known: Transitions, variances: Floats, values: Floats) -> Places | None:
        """Draw a map, if the same action is not always worth the same after the same sight."""
        worth = values.max(axis=1).clip(min=values[known.tries > 0].min())
        gains = known.rewards + self.gamma * known.ahead(worth)
        varies = abs(gains - known.expected(gains).ravel()[known.pairs]) > TIED * abs(gains)
        if not (varies.any() or variances.any()):
            self._mapped, self._surveyor = 0, None
        elif self._mapped < len(trail := self.memory.trail):
            self._mapped = len(trail)
            self._surveyor = Surveyor.of(trail, self.actions, self._surveyor)
        surveyor = self._surveyor
        is_whole = surveyor and surveyor.places.sights.max() + 1 == known.shape[0]
        return surveyor.places if surveyor and is_whole and surveyor.known >= COMPLETE else None

    def _controller(self, places: Places, values: Floats) -> Controller | None:
        """A map that stays as it was need not be solved again."""
        if (key := b"".join(each.tobytes() for each in places)) != self._solved[0]:
            most = MOST_STATES if self.settings.memory is None else max(self.settings.memory, 1)
            self._solved = key, controller_of(places, values, self.gamma, most)
        return self._solved[1]

    def _forbidden(self, controller: Controller) -> Floats:
        """Return the losses of a controller's rows, and add any memory that it needs."""
        if controller.states > len(self.internal.states):
            self._remember(controller.states)
        rows, allowed = np.arange(len(controller.held)), controller.allowed
        by_write = [allowed[rows, controller.held], *allowed.transpose(1, 0, 2)]
        return FORBIDDEN * ~np.hstack(by_write if controller.states > 1 else by_write[:1])

    def _remember(self, states: int) -> None:
        self.internal = InternalMemory.of_states(states, self.sensors.names)
        self.schema = Schema((*self.sensors, *self.internal))

    def _losses(self, known: Transitions, variances: Floats, values: Floats) -> Floats:
        """Weigh what each action loses by how often the best policy is there."""
        best, starts = are_best(values), np.array(self.memory.starts, float)
        choices = (1 - EPSILON) * best / best.sum(axis=1, keepdims=True) + EPSILON / best.shape[1]
        visits = known.visits(starts / starts.sum(), choices, self.gamma)
        worth = values.max(axis=1)
        surprises = known.rewards + self.gamma * known.ahead(worth) - values.ravel()[known.pairs]
        spread = math.sqrt(
            visits @ (choices * known.expected(surprises**2 + variances)).sum(axis=1)
        )
        price = spread * max(PRICE_OF_NOISE / math.sqrt(starts.sum()), LEAST_PRICE)
        return np.asarray(visits[:, None] * (worth[:, None] - values) / (price or 1))

    def state(self) -> State:
        plan = {"best": np.array(self.best), "novelty": np.array(self.novelty)}
        plan |= {"states": np.array(len(self.internal.states)), "mapped": np.array(self._mapped)}
        plan["searches"] = np.array([self._searched, self._failures])
        if self._surveyor:
            plan |= {f"map.{k}": each for k, each in self._surveyor.places._asdict().items()}
        return super().state() | self.memory.state() | plan | {"kept": self._packed(self._kept)}

    def restore(self, state: State) -> None:
        super().restore(state)
        self.memory.restore(state)
        self._remember(int(state["states"]))
        self._mapped = int(state["mapped"])
        self._searched, self._failures = map(int, state.get("searches", (0, 0)))
        if "map.leads" in state:
            self._surveyor = Surveyor(Places(*(state[f"map.{name}"] for name in Places._fields)))
        self.best, self.novelty = state["best"].tolist(), state["novelty"].tolist()
        self._kept = self._unpacked(state["kept"])
        self.policy = self._kept[0]


def _by_sight(values: Floats, sights: NDArray[np.intp], guessed: Floats) -> Floats:
    """Average the values of the places that look alike, as far as they are known."""
    sums, counts, is_known = 0 * guessed, 0 * guessed, np.isfinite(values)
    np.add.at(sums, sights, np.where(is_known, values, 0))
    np.add.at(counts, sights, is_known)
    return np.where(counts > 0, sums / counts.clip(1), guessed)


def _settled_effort(rules: int, rows: int) -> float:
    """At the usual effort, the search for a long list on many rows could finish no restart."""
    return min(max(rules * rows / USUAL_LOAD, 1) ** 2, MOST_EFFORT)


def _sure_losses(values: Floats, tried: NDArray[np.bool_]) -> Floats:
    """Forbid what is known to be worse. What is only guessed to be is worth no rule of its own."""
    is_worse = ~are_best(values)
    return np.where(tried.all(axis=1, keepdims=True), FORBIDDEN, GUESSED_LOSS) * is_worse


def _is_exact(known: Transitions, variances: Floats) -> bool:
    """Tell whether each action has always earned the same, and always or never ended an episode."""
    first = np.zeros(known.tries.size, np.intp)
    first[known.pairs] = np.arange(len(known.pairs))
    peers, ends = first[known.pairs], known.nexts == END
    alike = (known.rewards == known.rewards[peers]) & (ends == ends[peers])
    return bool(alike.all() and not variances.any())


def _novelty(known: Transitions) -> Floats:
    """Return the worth of where each action leads, if the reward were for what is seldom tried."""
    bonus, beyond = 1 / np.sqrt(1 + known.tries), np.zeros(known.shape)
    for _ in range(50):
        beyond = CURIOUS_GAMMA * known.expected(known.ahead((bonus + beyond).max(axis=1)))
    return beyond
