"""A maze: the agent sees its eight neighbours, moves to one, and is paid for reaching food."""

import random
from collections import defaultdict
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.beliefs import Places, beliefs_of
from xcsgp.data.maze_file import FOOD, FREE, MAX_CELLS, OBSTACLES
from xcsgp.episodes import END, STEP, Chooser, Trial, Walks
from xcsgp.errors import SettingsError
from xcsgp.language.internal import NO_MEMORY, InternalMemory
from xcsgp.language.schema import Attribute, Observation, Schema
from xcsgp.problems.environments.base import Environment
from xcsgp.problems.environments.chains import Chain, shortest_ways
from xcsgp.rundir.observed import Observed
from xcsgp.rundir.performance import Performance
from xcsgp.rundir.schema import EnvironmentInfo
from xcsgp.settings.defaults import OWN_MAZE
from xcsgp.values import Transitions, are_best, as_levels

MOVES = {
    "north": (-1, 0),
    "northeast": (-1, 1),
    "east": (0, 1),
    "southeast": (1, 1),
    "south": (1, 0),
    "southwest": (1, -1),
    "west": (0, -1),
    "northwest": (-1, -1),
}
WORDS = "free", "obstacle", "food"
VARIANTS, VARIANT = "QG", "_variant"  # the second kinds of obstacle and of food, as in Woods2
FOOD_REWARD = 1000.0
SMALLEST_VALUE = 1e-90  # well above the estimates that the engine rounds to 0

TURNS = np.array([0, -1, 1])  # of a move that holds, and of one that slips
SAME = 1e-8  # the relative difference up to which two means of steps are equal

Cells = NDArray[np.intp]


class Optimum(NamedTuple):
    steps: NDArray[np.float64]
    """From each cell, as the mean over those that look like it."""
    is_bound: bool
    """Whether these are the steps of an agent that is told its cell, which may be too few."""


class Maze(Environment):
    """Its free cells are numbered row by row. Each edge of the map joins the opposite one."""

    action_names, batch, is_whole = tuple(MOVES), 256, True

    def __init__(self, name: str, rows: tuple[str, ...], max_steps: int, slip: float = 0) -> None:
        """`slip` is the chance that a move goes one direction to the left or right instead."""
        self.slip = slip
        self.name, self.rows, self.max_steps, self.grid = name, rows, max_steps, _grid(rows)
        self.cells = np.argwhere(self.grid == FREE)
        around = (self.cells[:, None] + np.array(list(MOVES.values()))) % np.array(self.grid.shape)
        seen = self.grid[around[..., 0], around[..., 1]]
        numbers = np.cumsum(self.grid == FREE).reshape(self.grid.shape) - 1
        stays = np.arange(len(self.cells))[:, None]
        self.leads = np.where(seen == FREE, numbers[around[..., 0], around[..., 1]], stays)
        self.leads[np.isin(seen, list(FOOD))] = END
        self.distances = shortest_ways(self.leads)
        if np.isinf(self.distances).any():
            stuck = np.flatnonzero(np.isinf(self.distances))
            raise SettingsError(
                f"no food can be reached from {len(stuck):,} of the maze's free cells, "
                f"such as the one in {self.place(stuck[0])}"
            )

        things = np.isin(seen, list(OBSTACLES)) + 2 * np.isin(seen, list(FOOD))
        self.observations, self.has_variants = (
            things * 1.0,
            np.isin(self.grid, list(VARIANTS)).any(),
        )
        if self.has_variants:
            both = np.stack([things, np.isin(seen, list(VARIANTS))], axis=2)
            self.observations = both.reshape(len(seen), -1) * 1.0
        self.table, self.situations = np.unique(self.observations, axis=0, return_inverse=True)
        self.situations = self.situations.ravel()
        self._cell = self._length = 0
        self._luck = random.Random()

    @cached_property
    def sensors(self) -> Schema:
        sensors = [Attribute(move, 0, 2, WORDS) for move in MOVES]
        if self.has_variants:
            sensors = [each for s in sensors for each in (s, Attribute(s.name + VARIANT))]
        return Schema(sensors)

    @cached_property
    def info(self) -> EnvironmentInfo:
        return EnvironmentInfo(name=self.name, sensors=self.sensors, maze=self.rows)

    @cached_property
    def warning(self) -> str | None:
        return self._wrap_warning() if self.name == OWN_MAZE else None  # the woods are meant to

    def place(self, cell: int) -> str:
        row, column = self.cells[cell] + 1
        return f"row {row}, column {column}"

    @cached_property
    def steps(self) -> Transitions:
        """Where each move may lead from each cell."""
        cells, moves, turns = np.indices((*self.leads.shape, len(TURNS))).reshape(3, -1)
        chances = np.array([1 - self.slip, self.slip / 2, self.slip / 2])[turns]
        nexts = self.leads[cells, (moves + TURNS[turns]) % len(MOVES)]
        rows = np.array([cells, moves, nexts, FOOD_REWARD * (nexts == END), chances])
        return Transitions(self.leads.shape, *rows[:, chances > 0])

    @cached_property
    def moves_to_food(self) -> NDArray[np.float64]:
        """[cell, move]: the mean steps, at best, of an agent that knows its cell and moves so."""
        return self.steps.fewest_steps(self.distances)

    @cached_property
    def is_best(self) -> NDArray[np.bool_]:
        return are_best(-self.moves_to_food, SAME)

    @cached_property
    def optimum(self) -> Optimum:
        """The fewest steps of an agent that sees only its neighbours, but remembers everything."""
        knowing = self.moves_to_food.min(axis=1)
        if not self.look_alikes or self.slip:
            return Optimum(self._by_sight(knowing), is_bound=bool(self.look_alikes))
        starts = np.ones(len(self.cells), np.int64)
        beliefs = beliefs_of(Places(self.situations, self.leads, 0.0 * self.leads, starts))
        if beliefs is None:
            return Optimum(self._by_sight(knowing), is_bound=True)
        least = np.array([knowing[[cell for cell, _ in each]].min() for each in beliefs.members])
        steps = np.zeros(len(self.table))
        first = slice(beliefs.starts)
        steps[beliefs.sights[first]] = beliefs.steps.fewest_steps(least).min(axis=1)[first]
        return Optimum(steps[self.situations], is_bound=False)

    @cached_property
    def look_alikes(self) -> list[list[int]]:
        """The groups of cells that look alike, and for which no one move is best."""
        groups = defaultdict(list)
        for cell, situation in enumerate(self.situations.tolist()):
            groups[situation].append(cell)
        return [cells for cells in groups.values() if not self.is_best[cells].all(axis=0).any()]

    def reset(self, seed: int) -> Observation:
        self._cell, self._length = seed % len(self.cells), 0
        if self.slip:
            self._luck.seed(seed)
        return self._lists[0][self._cell]

    def step(self, action: int) -> tuple[Observation, float, bool, bool]:
        observations, leads = self._lists
        if self.slip:
            action = int(self._slipped(action, self._luck.random()))
        self._cell, self._length = leads[self._cell][action], self._length + 1
        if self._cell == END:
            return (), FOOD_REWARD, True, False
        return observations[self._cell], 0.0, False, self._length == self.max_steps

    def wander(self, rng: np.random.Generator) -> Walks:
        walkers, cells = np.arange(self.batch), rng.integers(len(self.cells), size=self.batch)
        parts: list[NDArray[Any]] = []
        owners = []
        while len(walkers):
            goes_on = (cells != END) & (len(parts) < self.max_steps)
            rows = np.zeros(len(cells), STEP)
            rows["situation"] = np.where(cells == END, END, self.situations[cells])
            rows["action"] = np.where(goes_on, rng.integers(len(MOVES), size=len(cells)), END)
            moves = rows["action"][goes_on]
            moves = self._slipped(moves, rng.random(len(moves))) if self.slip else moves
            cells = self.leads[cells[goes_on], moves]
            rows["reward"][goes_on] = FOOD_REWARD * (cells == END)
            parts.append(rows)
            owners.append(walkers)
            walkers = walkers[goes_on]
        order = np.argsort(np.concatenate(owners), kind="stable")
        return Walks(self.table, np.concatenate(parts)[order].view(STEP))

    def test(
        self,
        choose: Chooser,
        rng: np.random.Generator,
        brief: bool = False,
        memory: InternalMemory = NO_MEMORY,
    ) -> Trial:
        """A cell from which food may never be reached counts as a long way from it."""
        count, actions = len(self.cells), self.choices(choose, memory)
        chain = self.chain(actions, memory)
        steps, optimum = chain.mean_steps()[:count], self.optimum
        arrives = np.isfinite(steps)
        steps[~arrives] = max(self.max_steps, 2 * optimum.steps.max(), *steps[arrives])
        is_right = self.is_best[np.arange(count), actions[:count] % len(MOVES)]
        visited = chain.reached(count)
        if self.look_alikes or visited[count:].any():  # a first move then says too little
            is_right = self._by_sight(steps) <= optimum.steps * (1 + SAME)
        performance = Performance(
            episodes=len(steps),
            mean_return=FOOD_REWARD * arrives.mean(),
            median_return=np.median(FOOD_REWARD * arrives),
            mean_steps=steps.mean(),
            # Two sums of the same steps may round apart.
            optimal_steps=steps.mean() if is_right.all() else optimum.steps.mean(),
            optimum_is_bound=optimum.is_bound and not is_right.all(),
            accuracy=is_right.mean(),
            lost=int((~arrives).sum()),
        )
        return Trial(performance, memory.in_each_state(self.observations)[visited])

    def choices(self, choose: Chooser, memory: InternalMemory) -> Cells:
        """Return a policy's action in every cell, in one state of memory after another."""
        actions = choose(memory.in_each_state(self.table)).reshape(-1, len(self.table))
        return actions[:, self.situations].ravel()

    def chain(self, actions: Cells, memory: InternalMemory) -> Chain:
        """Return where some `choices` lead, from each pair of a state and a cell."""
        states, cells = np.divmod(np.arange(len(actions)), len(self.cells))
        writes, moves = np.divmod(actions, len(MOVES))
        turns = TURNS if self.slip else TURNS[:1]
        nexts = self.leads[cells[:, None], (moves[:, None] + turns) % len(MOVES)]
        onward = nexts + len(self.cells) * memory.after[writes, states][:, None]
        chances = np.where(turns, self.slip / 2, 1 - self.slip)
        return Chain(np.where(nexts == END, END, onward), chances)

    def observed(self, gamma: float) -> Observed:
        values = FOOD_REWARD * gamma ** (self.moves_to_food - 1)
        if values.min() < SMALLEST_VALUE:
            raise SettingsError(
                f"food is up to {self.distances.max():,.0f} steps away, and with gamma = {gamma:g} "
                "nothing is left of its reward there; raise gamma"
            )
        values = self.steps.action_values(gamma) if self.slip else values
        return Observed(self.observations, values, as_levels(values, exact=not self.slip))

    @cached_property
    def _lists(self) -> tuple[list[Observation], list[list[int]]]:
        """A step at a time, lists are quicker than arrays."""
        return list(map(tuple, self.observations.tolist())), self.leads.tolist()

    def _slipped(self, moves: Any, luck: Any) -> Any:
        return (moves + 2 * (luck < self.slip / 2) - (luck < self.slip)) % len(MOVES)

    def _by_sight(self, steps: NDArray[np.float64]) -> NDArray[np.float64]:
        """Give each cell the mean of those that look like it."""
        means = np.bincount(self.situations, steps) / np.bincount(self.situations)
        return np.asarray(means[self.situations])

    def _wrap_warning(self) -> str | None:
        on_an_edge = ((self.cells == 0) | (self.cells + 1 == self.grid.shape)).any(axis=1)
        if not on_an_edge.any():
            return None
        return (
            f"the maze wraps around: the cell in {self.place(int(on_an_edge.argmax()))} is free "
            "and on an edge, and each edge joins the opposite one. "
            "Put a wall around a map that should not wrap."
        )

    @property
    def look_alike_warning(self) -> str | None:
        if not self.look_alikes:
            return None
        first, *others = self.look_alikes[0]
        places, moves = [self.place(first)], self.is_best[first]
        for cell in others:  # name only as many as it takes to leave no move
            if (moves & ~self.is_best[cell]).any():
                places.append(self.place(cell))
                moves = moves & self.is_best[cell]
        groups = len(self.look_alikes)
        return (
            f"the cells in {' and in '.join(places)} look alike but need different moves"
            f"{f', and so do {groups - 1:,} more groups of cells' * (groups > 1)}, "
            "so a policy may need memory in this maze."
        ).replace("do 1 more groups", "does 1 more group")


def _grid(rows: tuple[str, ...]) -> NDArray[np.str_]:
    letters = set("".join(rows))
    if len(set(map(len, rows))) > 1 or letters - set(FREE + OBSTACLES + FOOD):
        raise SettingsError("a maze's rows must be equally long, and of the letters . O Q F G")
    if (size := len(rows) * len(rows[0])) > MAX_CELLS:
        raise SettingsError(f"the maze has {size:,} cells; the limit is {MAX_CELLS:,}")
    if not letters & set(FOOD):
        raise SettingsError("the maze has no food; write F for it")
    if FREE not in letters:
        raise SettingsError("the maze has no free cell; write . for one")
    return np.array([list(row) for row in rows])
