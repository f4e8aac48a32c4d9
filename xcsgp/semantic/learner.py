"""The semantic learner: XCS, pausing now and then to refine a tree on the rewards it remembers."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.bits import as_rows
from xcsgp.conditions.tree.classic import TreeRepresentation
from xcsgp.conditions.tree.genome import NODE, Tree
from xcsgp.engine import intake
from xcsgp.engine.learner import Learner
from xcsgp.engine.population import living_slots, nursery
from xcsgp.engine.state import State
from xcsgp.language.vocabulary import Vocabulary
from xcsgp.semantic.blocks import LEARNED_BLOCKS, learn_blocks
from xcsgp.semantic.given_blocks import given_blocks
from xcsgp.semantic.memory import Memory
from xcsgp.semantic.niches import Niche, find_niches
from xcsgp.semantic.refiner import Members, Refiner
from xcsgp.semantic.search.searcher import Searcher
from xcsgp.semantic.trees import SemanticRepresentation
from xcsgp.settings import Settings

FIRST_PAUSE = 200
SHORTEST_WAIT = 20
WAIT_WITHOUT_SEARCH = 1000
WORK_PER_PROBLEM = 500  # at a search_effort of 1
LONGEST_REST = 256


class SemanticLearner(Learner):
    def __init__(
        self, settings: Settings, vocabulary: Vocabulary, whole: bool, actions: int, seed: int
    ) -> None:
        """`whole` tells whether the table of points will hold every point, or a changing sample."""
        trees = TreeRepresentation(settings, vocabulary)
        blocks, warning = given_blocks(settings, vocabulary)
        super().__init__(settings, SemanticRepresentation(trees, blocks, whole), actions, seed)
        self.warning = warning
        if not whole:
            self._take_for_a_sample()
        self.settings, self.seed = settings, seed
        self.memory = Memory(vocabulary.width, actions)
        self.refiner = Refiner(Searcher(self.conditions.trees, self.conditions.blocks, self.rng))
        self.next_pause = FIRST_PAUSE
        self.rest = 1  # stretches the wait between searches, while every niche is settled

    def observe(self, points: NDArray[np.int64]) -> None:
        if points is self.points:
            return
        self._check_no_step_is_open()
        points = self._checked(points)
        if self.conditions.whole and self.points is not None:
            if np.array_equal(points, self.points):
                return
            self._take_for_a_sample()  # a table that changes was not every point after all
        self.memory.renew(points)
        super().observe(points if self.conditions.whole else self.memory.points)
        self.conditions = self.conditions._replace(rewards=self.memory.rewards)
        intake.rehash(self.conditions, self.population)

    def learn(self, situations: NDArray[np.int64], payoffs: NDArray[np.float64]) -> None:
        while len(situations):
            count = self.next_pause - self.step
            super().learn(situations[:count], payoffs[:count])
            situations, payoffs = situations[count:], payoffs[count:]
            self._pause_if_due()

    def update(self, reward: float) -> None:
        super().update(reward)
        self._pause_if_due()

    def state(self) -> State:
        drafts, memory = self.refiner.drafts, self.memory
        return super().state() | {
            "schedule": np.array([self.next_pause, self.rest]),
            "draft_niches": np.array(list(drafts)),
            "draft_ids": np.array([self.refiner.draft_ids[niche] for niche in drafts], np.int64),
            "drafts": np.array(list(drafts.values()), NODE),
            "memory.points": memory.points[:0] if self.conditions.whole else memory.points,
            "memory.rewards": memory.rewards,
            "memory.surprising": memory.surprising,
        }

    def restore(self, state: State, points: NDArray[np.int64]) -> None:
        memory = self.memory
        memory.points = points if self.conditions.whole else state["memory.points"]
        memory.rewards, memory.surprising = state["memory.rewards"], state["memory.surprising"]
        super().restore(state, memory.points)
        self.conditions = self.conditions._replace(rewards=memory.rewards)
        self.next_pause, self.rest = state["schedule"].tolist()
        niches = [(int(action), reward) for action, reward in state["draft_niches"].tolist()]
        self.refiner.drafts = dict(zip(niches, state["drafts"].astype(NODE), strict=True))
        self.refiner.draft_ids = dict(zip(niches, state["draft_ids"].tolist(), strict=True))

    def warm_up(self) -> None:
        self.settings = self.settings.model_copy(update={"guidance": True, "search_effort": 1})
        self._pause()
        self.refiner.searcher.matched(self.refiner.searcher.blank(), self.conditions.trees.lanes)

    def _take_for_a_sample(self) -> None:
        """Inclusion on a sample may be chance, so it never removes an established classifier."""
        self.conditions = self.conditions._replace(whole=False)
        self.parameters = self.parameters._replace(action_set_subsumption=False)

    def _pause_if_due(self) -> None:
        if self.step == self.next_pause:
            self.next_pause += self._pause()

    def _pause(self) -> int:
        """Renew the blocks, and search. Return the number of steps until the next pause."""
        rng = np.random.default_rng([self.seed, self.step])
        slots = living_slots(self.population)
        if self.settings.guidance:
            self._learn_blocks(slots, rng)
        if not self.settings.search_effort:
            return WAIT_WITHOUT_SEARCH
        work = self.refiner.searcher.work
        self._search(slots, rng)
        work = self.refiner.searcher.work - work
        return max(
            SHORTEST_WAIT, int(self.rest * work / (WORK_PER_PROBLEM * self.settings.search_effort))
        )

    def _learn_blocks(self, slots: NDArray[np.intp], rng: np.random.Generator) -> None:
        """Draw blocks from accurate classifiers, each as often as it occurs among them."""
        classifiers = self.population.classifiers[slots]
        accurate = (classifiers["error"] < self.settings.epsilon_0) & (
            classifiers["experience"] > 0
        )
        weights = classifiers["numerosity"] * accurate
        if weights.any():
            donors = rng.choice(slots, LEARNED_BLOCKS, p=weights / weights.sum())
            learn_blocks(self.conditions.blocks, self.conditions.trees.nodes, donors, self.rng)

    def _search(self, slots: NDArray[np.intp], rng: np.random.Generator) -> None:
        trees = self.conditions.trees
        matched = trees.matched[:, slots].T
        niches = find_niches(
            self.memory.rewards, self.population.classifiers["action"][slots], matched
        )
        unsettled = [niche for niche in niches if not niche.settled]
        self.rest = 1 if unsettled else min(2 * self.rest, LONGEST_REST)
        choices = unsettled or niches  # a settled niche may still have a shorter tree
        niche = choices[rng.integers(len(choices))]
        if not self.conditions.whole:
            self._note_surprises(niche, matched)

        def adopt(tree: Tree, parent: int) -> int:
            trees.nodes[nursery(self.population)] = tree
            arrays = self.conditions, self.population, self.parameters, self.rng
            born = intake.adopt(*arrays, niche.action, parent, self.step)
            self.register.make_room(self.conditions)
            return born

        members = Members(trees.nodes[slots], matched, self.population.links["id"][slots])
        self.refiner.propose(niche, trees.lanes, members, adopt, rng)

    def _note_surprises(self, niche: Niche, matched: NDArray[np.uint64]) -> None:
        """Keep the few rows that a niche's best classifier gets wrong; new ones may not."""
        wrong = niche.wanted & ~matched | niche.unwanted & matched
        fewest = wrong[np.bitwise_count(wrong).sum(axis=1).argmin()]
        rows = as_rows(fewest, len(self.memory.points))
        if rows.mean() < 0.01:
            self.memory.surprising |= rows
