"""Play the episodes that the search asks for, and keep what a run needs to go on later."""

from collections.abc import Mapping

import numpy as np

from xcsgp.engine.state import State
from xcsgp.episodes import Bout, Episode, Outcome, outcome_of, play
from xcsgp.language.schema import Schema
from xcsgp.learners.agents.contest.arena import Playing, Request
from xcsgp.learners.agents.contest.reservoir import Reservoir
from xcsgp.learners.agents.contest.search import CLIMBING_EPISODES, Search
from xcsgp.learners.agents.contest.suggestions import suggested
from xcsgp.learners.agents.contest.variation import Breeder
from xcsgp.learners.agents.strategy import Strategy
from xcsgp.learners.lists import Family
from xcsgp.learners.protocols import Field
from xcsgp.rules.policy import Policy
from xcsgp.rules.rule_list import RuleList
from xcsgp.rules.saved_policy import Standing
from xcsgp.settings import Settings

SHOWN_ROWS, FRONT_EPISODES = 256, 16  # rows of a snapshot's figures; episodes that are telling
SHORT = 5  # steps of an episode
_SEARCHING, _SAMPLING = 5, 6  # streams of random numbers that no task uses


class Contest(Strategy):
    def __init__(
        self,
        settings: Settings,
        schema: Schema,
        actions: int,
        family: Family,
        field: Field,
        seed: int,
    ) -> None:
        super().__init__(settings, schema, actions, family, field.box)
        self.field, self.memory = field, Reservoir(len(schema))
        self._sampling = np.random.default_rng([seed, _SAMPLING])
        rng, spans = np.random.default_rng([seed, _SEARCHING]), field.box.spans if field.box else []
        breeder = Breeder(schema, actions, spans, settings.max_nodes, rng)
        self.search = Search(self.policy, breeder, field.box, family, self._suggestions)
        self._requests = self._run()
        self._request = Request([])
        self._outcomes: list[Outcome] = []
        self._fitted = 0  # the steps that had been watched at the last fit
        self._first, self._inherited = self.policy, self.memory.state()

    def inherit(self, policy: Policy, episodes: list[Episode]) -> None:
        """Begin with what the planner has found and seen."""
        rng = np.random.default_rng(0)
        for episode in episodes:
            self.memory.add(episode, self.settings.gamma, rng)
        self._begin(policy, {name: each.copy() for name, each in self.memory.state().items()})

    @property
    def front(self) -> list[Standing]:
        """The policies that no smaller one is known to beat, up to the champion, smallest first."""
        arena, champion = self.search.arena, self.policy
        if len(arena.returns.get(champion, ())) < FRONT_EPISODES:
            return []
        # A few episodes may flatter a policy, so they count only where none as small had more.
        least = min(each.size for each, own in arena.returns.items() if len(own) >= FRONT_EPISODES)
        standings = [
            Standing(each.rules, each.size, arena.estimate(each, champion), len(own))
            for each, own in arena.returns.items()
            if len(own) >= (FRONT_EPISODES if each.size >= least else 1)
            and (each.size < champion.size or each == champion)
        ]
        return self._unbeaten(standings, champion)

    def front_with(self, shorter: Mapping[RuleList, Policy]) -> list[Standing]:
        """Return the front, if each of its policies gives way to one that acts alike."""
        champion, front = shorter[self.policy.rules], self.front
        cut = [s._replace(policy=(p := shorter[s.policy]).rules, size=p.size) for s in front]
        return self._unbeaten([s for s in cut[:-1] if s.size < champion.size] + cut[-1:], champion)

    def _unbeaten(self, standings: list[Standing], champion: Policy) -> list[Standing]:
        price, front = self.search.arena.price if standings else 0, list[Standing]()
        for each in sorted(standings, key=lambda s: (s.size, -s.mean_return)):
            is_champion = each.policy == champion.rules
            if is_champion or not front or each.mean_return > front[-1].mean_return + price:
                front.append(each)
        return front

    @property
    def kept(self) -> list[Policy]:
        """The champion, and the rest of the front."""
        others = (Policy(each.policy, self.schema) for each in reversed(self.front))
        return list(dict.fromkeys([self.policy, *others]))

    def play_until(self, episodes: int, known: list[Outcome] | None = None) -> int:
        """Return the steps that were taken. `known` has the outcomes of a run that is resumed."""
        steps = 0
        while (left := episodes - self.family.step) > 0:
            request, played = self._request, len(self._outcomes)
            bouts = request.bouts[len(request.outcomes) :][:left]
            if request.is_watched or self._wants_steps:
                found = [self._watch(play(self.field.world, a.act, seed)) for a, seed in bouts[:1]]
            else:
                found = known[played : played + len(bouts)] if known else self._judged(bouts)
            request.outcomes += found
            self._outcomes += found
            self.family.step += len(found)
            steps += sum(length for _, length in found)
            if len(request.outcomes) == len(request.bouts):
                self._request = next(self._requests)
                self.policy = self.search.champion
        self._show()
        return steps

    def _judged(self, bouts: list[Bout]) -> list[Outcome]:
        return self.field.referee(bouts) if bouts else []

    def _watch(self, episode: Episode) -> Outcome:
        self.memory.add(episode, self.settings.gamma, self._sampling)
        self._request.episodes.append(episode)
        return outcome_of(episode)

    @property
    def _wants_steps(self) -> bool:
        """Short episodes say little by their returns, but their steps show what actions gain."""
        arena = self.search.arena
        are_short = arena.steps < SHORT * arena.episodes
        return are_short and not self.field.box and self.memory.offered < Reservoir.MOST_STEPS

    def _run(self) -> Playing[None]:
        seen = self.memory.rows["seen"].copy()
        if not len(seen):
            seen = yield from self.search.arena.watch([self.policy], 2)
        yield from self.search.run(seen)

    def _suggestions(self) -> list[Policy]:
        """Fit lists as the steps of short episodes grow. Others seldom gain, and get one fit."""
        if self._wants_steps:
            is_due = self.memory.offered > 1.5 * self._fitted
        else:
            is_late = self.search.arena.episodes > CLIMBING_EPISODES
            is_due = not self._fitted and bool(is_late or self.settings.blocks)
        if self.field.box or not is_due:
            return []
        self._fitted, facts = self.memory.offered, (self.schema, self.actions, self.settings)
        return suggested(self.memory.rows, *facts, self.family, self.search.rng)

    def _show(self) -> None:
        """Take the rows that a snapshot's figures rest on. An action is worth what it gained."""
        rows = self.memory.rows[:: len(self.memory.rows) // SHOWN_ROWS + 1]
        is_taken = bool(self.field.box) | (rows["action"][:, None] == np.arange(self.actions))
        self.observations = rows["seen"].copy()
        self.values = np.where(is_taken, rows["gain"][:, None], np.nan)

    def _begin(self, policy: Policy, memory: State) -> None:
        self._first = self.policy = self.search.champion = policy
        self._inherited = memory
        self.memory.restore(memory)
        self._show()

    def state(self) -> State:
        """The search is not saved. It is repeated, and told the outcomes that it had before."""
        return self._inherited | {
            "first": self._packed([self._first]),
            "outcomes": np.array(self._outcomes, float).reshape(-1, 2),
        }

    def restore(self, state: State) -> None:
        self._begin(self._unpacked(state["first"])[0], {k: state[k] for k in self._inherited})
        known = [(earned, int(steps)) for earned, steps in state["outcomes"].tolist()]
        self.play_until(self.family.step + len(known), known)
