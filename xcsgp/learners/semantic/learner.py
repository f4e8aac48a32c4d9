"""The semantic learner: XCS, pausing now and then to search the rewards that it remembers.

At each pause it goes through these steps, in order:

- sentinels look for a change of target: `sentinel.py`, `records.py`
- new rewards enter memory, and refute rules: `memory.py`, `levels.py`, `solution.py`, `niche.py`
- blocks and parts are counted: `tally.py`; `reuse.py` is how kernels use the count
- trees are proposed: `scheduler.py` shares the work out between `grower.py`, `refiner.py` and
  `direct.py`, whose inner loops are in `tree_search/`; `gates.py` gives growth its first start
- each is checked on all of memory: `examiner.py`; `noise.py` judges its misses, with `suspects.py`
  and `repeats.py`, and `rivals.py` its overlaps
- the population is brought in step: `roster.py`

Python holds a tree as a tuple (`nodes.py`), and a set of remembered rows as the bits of an integer.
In the lanes that trees are evaluated on, a yes/no input is one word for 64 rows.
"""

import weakref

import numpy as np
from numpy.typing import NDArray

from xcsgp.engine import intake
from xcsgp.engine.learner import Learner
from xcsgp.engine.state import State
from xcsgp.language.schema import Schema
from xcsgp.learners.semantic.examiner import Examiner
from xcsgp.learners.semantic.findings import findings_of
from xcsgp.learners.semantic.gates import interactions
from xcsgp.learners.semantic.given_blocks import given_blocks
from xcsgp.learners.semantic.goals import goal_for
from xcsgp.learners.semantic.levels import most_levels
from xcsgp.learners.semantic.memory import Forest, Memory
from xcsgp.learners.semantic.nodes import TRUE, complexity
from xcsgp.learners.semantic.pace import Pace
from xcsgp.learners.semantic.roster import Roster
from xcsgp.learners.semantic.saving import (
    forest_state,
    restore_solution,
    saved_forest,
    solution_state,
)
from xcsgp.learners.semantic.scheduler import Scheduler
from xcsgp.learners.semantic.single_tests import SingleTests
from xcsgp.learners.semantic.solution import Solution
from xcsgp.learners.semantic.tally import Tally
from xcsgp.learners.semantic.tree_search.polynomials import PolynomialFitter
from xcsgp.learners.semantic.tree_search.searcher import Searcher
from xcsgp.learners.semantic.trees import SemanticRepresentation, SemanticTrees, wants_pause
from xcsgp.rundir.findings import Findings
from xcsgp.settings import Settings

WORK_PER_PROBLEM = 1000  # at a search_effort of 1
ALLOWANCE = 1.5  # times the rules' usual error
ALARMING, ALARMING_IN_NOISE = 4, 16  # so many gross misses beyond that
EARLIER_ROWS = 1024  # that stay in the table of points, when that is a sample
_NODES = "conditions.trees.nodes"


class SemanticLearner(Learner[SemanticTrees]):
    """The default learner, which docs/method.md describes."""

    def __init__(
        self, settings: Settings, schema: Schema, whole: bool, actions: int, seed: int
    ) -> None:
        """`whole` tells whether the table of points will hold every point, or a changing sample."""
        self.given, self._blocks_warning = given_blocks(settings, schema)
        super().__init__(settings, SemanticRepresentation(settings, schema), actions, seed)
        self.conditions = self.conditions._replace(whole=whole)
        self.settings, self.seed = settings, seed
        self.searcher = Searcher(self.conditions.trees, self.conditions.blocks, self.rng)
        self.roster = Roster(weakref.proxy(self))
        self.solutions: list[Solution] = []
        self._start_solutions()
        tests = SingleTests(schema.tree_inputs.inputs)
        self.examiner = Examiner(self.solutions, self.roster, self.searcher, tests)
        self.scheduler = Scheduler(self.examiner, schema, self.given, settings.guidance)
        self.pace = Pace()
        self._count_blocks()

    def observe(self, points: NDArray[np.int64]) -> None:
        if points is self.points:
            return
        self._check_no_step_is_open()
        points = self._checked(points)
        rewards = np.full((len(self.solutions), len(points)), np.nan)
        if self.points is not None:
            if self.conditions.whole and np.array_equal(points, self.points):
                return
            if self.conditions.whole:  # a table that changes was not every point after all
                self.conditions = self.conditions._replace(whole=False)
                self._start_solutions()
                self.conditions.logged[0] = 0
                intake.rehash(self.conditions, self.population)
            self._store()
            points = np.concatenate([points, self.points[:EARLIER_ROWS]])
            rewards = np.hstack([rewards, self.conditions.rewards[:, :EARLIER_ROWS]])
        super().observe(points)
        self._take_rewards(rewards)

    @property
    def warning(self) -> str | None:
        if self.examiner.is_full and not self.scheduler.is_complete:
            return (
                "the rules fill the population, and some points are still not covered. "
                "Raise population_size."
            )
        return self._blocks_warning

    @property
    def findings(self) -> Findings | None:
        return findings_of(self.solutions, self.step) if self.settings.search_effort else None

    def state(self) -> State:
        nodes = self.conditions.trees.nodes
        state = super().state() | {
            _NODES: nodes[:, : nodes["value"][:, 0].max()],
            "clocks": np.array([getattr(owner, name) for owner, name in self._clocks]),
            "work": self.searcher.workspace.work,
            "table.points": np.asarray(
                () if self.conditions.whole or self.points is None else self.points
            ),
            "table.rewards": self.conditions.rewards,
        }
        state |= forest_state("former", Forest.of(list(self.examiner.former)))
        state |= forest_state("gates", Forest.of(self.scheduler.gates))
        for solution in self.solutions:
            state |= solution_state(solution)
        return state

    def restore(self, state: State, points: NDArray[np.int64]) -> None:
        nodes = self.conditions.trees.nodes
        nodes[:, : state[_NODES].shape[1]] = state[_NODES]
        table = points if self.conditions.whole else state["table.points"]
        super().restore(state | {_NODES: nodes}, table)
        self._take_rewards(state["table.rewards"])
        for (owner, name), value in zip(self._clocks, state["clocks"].tolist(), strict=True):
            setattr(owner, name, value)
        self.searcher.workspace.work[:] = state["work"]
        self.examiner.keep_former(saved_forest("former", state).trees)
        self.scheduler.gates = saved_forest("gates", state).trees
        for solution in self.solutions:
            restore_solution(solution, state)

    def warm_up(self) -> None:
        self._review()
        rng, solution = np.random.default_rng(0), next(s for s in self.solutions if s.niches)
        self.scheduler.grower.fill_holes(solution, Tally(), 1, rng)
        self.searcher.refined(TRUE, goal_for(solution.niches, self.solutions, rng), 1)
        points, places = np.array([[0], [1]]), np.zeros(1, np.int64)
        PolynomialFitter(points, places, np.array([False, True]), []).fit([(0,)], 1, 0.0)
        solution.memory.take(np.arange(1))
        interactions(np.zeros((0, 1), np.uint64), solution.niches[0], solution)
        complexity(TRUE)
        intake.expel(self.population, np.zeros(0, np.intp))

    @property
    def _clocks(self) -> list[tuple[object, str]]:
        theirs = "growth_work", "fitting_work", "next_round", "next_gating"
        return [*((self.pace, x) for x in vars(self.pace)), *((self.scheduler, x) for x in theirs)]

    def _take_rewards(self, rewards: NDArray[np.float64]) -> None:
        self.conditions = self.conditions._replace(rewards=rewards)
        for solution, earned in zip(self.solutions, rewards, strict=True):
            if solution.whole:
                solution.memory = Memory(self.conditions.trees.lanes, earned, solution.memory.stack)

    def _start_solutions(self) -> None:
        lanes, stack = self.conditions.trees.lanes[:0], self.searcher.workspace.stack
        levels = most_levels(self.searcher.only_bits)
        self.solutions[:] = [
            Solution(
                action,
                Memory(lanes, np.zeros(0), stack),
                self.conditions.whole,
                levels,
                self.searcher.inputs,
            )
            for action in range(len(self.population.advocates))
        ]
        if not self.conditions.whole:  # inclusion on a sample may be chance
            self.parameters = self.parameters._replace(action_set_subsumption=False)

    def _store(self) -> None:
        """Move the log's rewards to memory."""
        conditions = self.conditions
        log, conditions.logged[0] = conditions.log[: conditions.logged[0]], 0
        for solution in self.solutions if self.settings.search_effort and len(log) else ():
            own = log[log["action"] == solution.action]
            solution.remember(conditions.trees.lanes, own["row"].copy(), own["reward"])

    @property
    def _steps_to_pause(self) -> int | None:
        if not self.settings.search_effort:
            return super()._steps_to_pause
        return self.pace.next_pause - self.step

    def _pause_if_due(self) -> None:
        super()._pause_if_due()
        if wants_pause(self.conditions):
            self._store()
        is_due = self.step == self.pace.next_pause or wants_pause(self.conditions)
        if not (is_due and self.settings.search_effort):
            return
        if wants_pause(self.conditions):  # with the log emptied, that can only be the alarm
            self.pace.last_alarm = self.step
        self._review()
        if self.step >= self.pace.next_search:
            self._search()
        self.roster.update(self.solutions)
        self.pace.note_pause(self.step, self.solutions[0].memory.limit(actions=1) // 8)
        self._set_alarm()

    def _set_alarm(self) -> None:
        """Have the engine pause early, if rules that leave no hole begin to fail."""
        means = [mean for each in self.solutions for mean in each.levels.means.tolist()]
        misses = ALARMING_IN_NOISE if self.roster.usual_error else ALARMING
        # The misses of classifiers that are no rules would ring it again and again.
        is_pure = self.macroclassifiers <= sum(len(each.rules) for each in self.solutions)
        is_armed = self.scheduler.is_complete and (is_pure or self.scheduler.is_noisy)
        limit = misses * (max(means) - min(means)) if is_armed else np.inf
        self.conditions.alarm[0] = 0, ALLOWANCE * self.roster.usual_error, limit or np.inf

    def _review(self) -> None:
        self._store()
        for solution in self.solutions:
            self._follow_change(solution, solution.guard.watch(solution.history))
        forget = self.pace.may_forget(self.step)
        for solution in self.solutions:
            if solution.review(forget):
                self.pace.note_surprise(self.step)
            if not solution.whole:
                solution.make_room(solution.memory.limit(len(self.solutions)))
        if any(solution.is_contradicted for solution in self.solutions):
            self._leave_table()
        for solution in self.solutions:
            guard = solution.guard
            if guard.is_relief_due:
                if not solution.whole:
                    self._follow_change(solution, guard.look_back(solution.niches, solution.seen))
                guard.relieve(solution.niches, solution.levels)

    def _leave_table(self) -> None:
        """Remember every reward from now on, since a point's last one no longer speaks for it."""
        for solution in self.solutions:
            if solution.whole:
                solution.keep_latest(solution.history.count)

    def _follow_change(self, solution: Solution, rows: int | None) -> None:
        """Forget an action's rewards, all but the latest `rows`. With None, nothing has changed."""
        if rows is None:
            return
        self.examiner.keep_former(solution.guard.stand_down())
        self._leave_table()
        solution.keep_latest(rows)
        self.conditions.rewards[solution.action] = np.nan
        self.roster.renew(solution)
        self.scheduler.start_again()
        self.pace.note_change(self.step, rows * len(self.solutions))
        solution.changes.append(max(self.step - rows * len(self.solutions), 0))

    def _search(self) -> None:
        scheduler, pace = self.scheduler, self.pace
        rng, tally = np.random.default_rng([self.seed, self.step]), self._count_blocks()
        # Rules of bits wait for evidence, and not for effort.
        zeal = 1 if scheduler.is_complete or scheduler.only_bits else pace.zeal(self.step)
        rate = WORK_PER_PROBLEM * self.settings.search_effort * zeal
        rules = [solution.rules for solution in self.solutions]
        work = scheduler.search(
            pace.age(self.step), tally, rate * pace.shortest_wait(self.step), rng
        )
        if scheduler.is_noisy and rules != [solution.rules for solution in self.solutions]:
            pace.last_surprise = self.step
        pace.note_search(self.step, work / rate, scheduler.longest_rest(pace.is_calm(self.step)))

    def _count_blocks(self) -> Tally:
        is_counted = self.settings.guidance and not self.settings.guides_the_ga
        accurate = self.roster.accurate(self.solutions) if is_counted else []
        former = self.examiner.former if is_counted else {}
        blocks = [(nodes, 1.0) for nodes in self.given] + [(x, 1 / len(former)) for x in former]
        tally = Tally(blocks + accurate)
        tally.fill(self.conditions.blocks)
        return tally
