"""The search for a policy: climb, tune and prune, in rounds without end. See docs/multi-step.md."""

import math
from collections.abc import Callable, Hashable
from itertools import count

import numpy as np

from xcsgp.language import count_nodes, input_names
from xcsgp.language.schema import Observations
from xcsgp.language.syntax import Truth
from xcsgp.learners.agents.contest.arena import Arena, Playing
from xcsgp.learners.agents.contest.pruning import nearest_shorter
from xcsgp.learners.agents.contest.sketch import Sketch
from xcsgp.learners.agents.contest.spelling import policy_of, sketch_of
from xcsgp.learners.agents.contest.tuning import FIRST_STEP, STEP, Tuning
from xcsgp.learners.agents.contest.variation import FIRST_RULES, Breeder
from xcsgp.learners.lists import Family
from xcsgp.rules.policy import Policy
from xcsgp.rules.rule_list import Rule
from xcsgp.rundir.lineage import COVERING, MUTATION
from xcsgp.rundir.schema import ActionBox

RANDOM, MUTANTS = 48, 96  # sketches in a race
STARTS, CHILDREN = 4, 3  # sketches that are tuned side by side
HEAT, FINAL, LOOK = 3, 24, 8  # generations: in a heat, for its winner, and between two duels
SEEDS, FINAL_SEEDS = 2, 4  # in a generation
DUEL, DUEL_GROWTH, LONGEST_DUEL = 32, 16, 128  # episodes: at first, more in each round, at most
PRUNING_DUEL, MISSES, MOST_CUTS = 24, 5, 60  # episodes; cuts that may fail in a row, and in all
COARSE = 0.05, 0.015  # the tolerances at which rounding is tried
FEW_SENSORS = 4  # up to which a start has products and spare rules
PRODUCTS = 0.3, 0.9
STALLS = 1
SURE_EPISODES, SURE_STEPS = 50, 20_000  # without a flaw, for a policy to count as solved


class Search:
    def __init__(
        self,
        first: Policy,
        breeder: Breeder,
        box: ActionBox | None,
        family: Family,
        suggest: Callable[[], list[Policy]],
    ) -> None:
        """`suggest` gives any new lists that the steps seen so far speak for."""
        self.champion, self.breeder, self.box, self.family = first, breeder, box, family
        self.arena, self.rng, self._suggest = Arena(breeder.rng), breeder.rng, suggest
        self._duel, self._is_small = DUEL, len(first.schema) <= FEW_SENSORS
        self._seen: Observations = np.zeros((0, len(first.schema)))
        """What random sketches see."""
        self._shortest: Policy | None = None
        self._sure: Policy | None = None

    @property
    def is_solved(self) -> bool:
        """Whether the champion has had the highest return for long, and cannot be cut."""
        return self._sure == self.champion and self._is_flawless

    def run(self, seen: Observations) -> Playing[None]:
        """`seen` has some observations, which give the first sketches their scale."""
        self._seen = seen
        for _ in range(2):
            sketches = [self.breeder.random(self._seen) for _ in range(8)]
            self._seen = yield from self.arena.watch(sketches, 1)
        line, stalls = (yield from self._started()), 0
        for rounds in count(1):
            yield from self._kept_while_flawless()
            self._duel = min(DUEL + DUEL_GROWTH * rounds, LONGEST_DUEL)
            grown = yield from self._grown(line)
            if grown == self.champion != line or (yield from self._beats(grown, line, 16)):
                line, stalls = grown, 0
            elif (stalls := stalls + 1) >= STALLS:
                # A line that has stalled gives way to the champion's, and that to a new one.
                is_best = line == self.champion
                line, stalls = (yield from self._started()) if is_best else self.champion, 0

    def _started(self) -> Playing[Policy]:
        """Begin a new line, from the best of many random sketches."""
        sketches = [self.breeder.random(self._seen) for _ in range(RANDOM)]
        order, _ = yield from self.arena.race(sketches, self._seeds(4), STARTS)
        yield from self._entered(sketches[order[0]], self._seen, None, 4)
        yield from self._climbed()
        tunings, rules = [], FIRST_RULES if self._is_small else 2
        rules = 2 if self.box else max(rules, min(self.breeder.actions, FIRST_RULES + 2))
        for sketch in (sketches[k] for k in order[:STARTS]):
            seen = yield from self.arena.watch([sketch], 2)
            wide = self._widened(self.breeder.filled(sketch, seen, rules))
            tunings.append(self._tuning(wide, np.vstack([seen, self._seen[:100]]), FIRST_STEP))
        return (yield from self._tuned(tunings, None))

    def _climbed(self) -> Playing[None]:
        """While changes at random keep paying, they are a quicker way than tuning."""
        before = None
        while before != self.champion and self.arena.has_luck and self.arena.episodes < 500:
            yield from self._kept_while_flawless()
            sketch = sketch_of(before := self.champion)
            seen = yield from self.arena.watch([before], 2)
            change = self.breeder.tweaked if sketch.uses else self.breeder.mutated
            mutants = [change(sketch, seen) for _ in range(RANDOM // 2)]
            order, _ = yield from self.arena.race(mutants, self._seeds(4), 3)
            yield from self._entered(mutants[order[0]], seen, before, 4)

    def _grown(self, line: Policy) -> Playing[Policy]:
        """Tune a policy beside its most promising mutants, and cut the winner down if it pays."""
        sketch, seen = sketch_of(line), (yield from self.arena.watch([line]))
        mutants = [self.breeder.mutated(sketch, seen) for _ in range(MUTANTS)]
        order, _ = yield from self.arena.race(mutants, self._seeds(16), CHILDREN - 1)
        sketches = [sketch, *(mutants[k] for k in order[: CHILDREN - 1])]
        tunings = [self._tuning(self._widened(each), seen, STEP) for each in sketches]
        tuned = yield from self._tuned(tunings, line)
        if not (yield from self._beats(tuned, line, 16, is_priced=False)):
            return tuned
        pruned = yield from self._pruned(tuned)
        yield from self._challenge(pruned, 16)
        return pruned if (yield from self._beats(pruned, tuned, 16)) else tuned

    def _tuned(self, tunings: list[Tuning], parent: Policy | None) -> Playing[Policy]:
        """After each heat the worse half of the tunings ends. The last one goes on for longer."""
        while len(tunings) > 1:
            for _ in range(HEAT):
                seeds = self._seeds(SEEDS)
                for tuning in tunings:
                    yield from tuning.advance(self.arena, seeds)
                    yield from self._heard()
            tunings = sorted(tunings, key=lambda each: -each.score)[: math.ceil(len(tunings) / 2)]
        (tuning,), best = tunings, None
        for _ in range(FINAL // LOOK):
            for _ in range(LOOK):
                yield from tuning.advance(self.arena, self._seeds(FINAL_SEEDS))
                yield from self._heard()
            seen = yield from self.arena.watch([sketch := tuning.result], 2)
            parent = yield from self._entered(sketch, seen, parent, 16)
            if best is None or not (yield from self._beats(best, parent, 16)):
                best = parent
            yield from self._kept_while_flawless()
        assert best is not None
        return best

    def _pruned(self, policy: Policy) -> Playing[Policy]:
        """Cut rules, tests and terms while that pays, and then round the constants."""
        seen, tried, misses = (yield from self.arena.watch([policy])), set[Hashable](), 0
        episodes = PRUNING_DUEL * self.arena.stretch
        for _ in range(MOST_CUTS):
            cut = nearest_shorter(sketch_of(policy), seen, self.box, tried)
            if cut is None or misses == MISSES:
                break
            shorter = self._born(policy_of(cut[1], seen), policy)
            if (yield from self.arena.beats(shorter, policy, 4, episodes)):
                policy, misses = shorter, 0
            else:
                tried.add(cut[0])
                misses += 1
        for tolerance in COARSE:
            rounder = self._born(policy_of(sketch_of(policy), seen, tolerance), policy)
            if (yield from self.arena.beats(rounder, policy, 4, episodes, favour=2)):
                return rounder
        return policy

    def _kept_while_flawless(self) -> Playing[None]:
        """Nothing can earn more than a flawless champion, so it is only cut, and tried further."""
        while self._is_flawless:
            if self._shortest != (champion := self.champion):
                yield from self._challenge((yield from self._pruned(champion)), 4)
                self._shortest = self.champion
                continue
            played, steps = len(self.arena.returns[champion]), self.arena.steps
            yield from self.arena.first_returns(champion, played + 8)
            if played >= max(SURE_EPISODES, 8 * SURE_STEPS / (self.arena.steps - steps)):
                self._sure = champion

    @property
    def _is_flawless(self) -> bool:
        # A policy that reads nothing may only be doing nothing, which is often safe.
        return bool(self.champion.rules.read) and self.arena.is_flawless(self.champion)

    def _heard(self) -> Playing[None]:
        for policy in self._suggest():
            yield from self._challenge(policy, 4)

    def _entered(
        self, sketch: Sketch, seen: Observations, parent: Policy | None, least: int
    ) -> Playing[Policy]:
        yield from self._heard()
        policy = self._born(policy_of(sketch, seen), parent)
        yield from self._challenge(policy, least)
        return policy

    def _challenge(self, policy: Policy, least: int) -> Playing[None]:
        if (yield from self._beats(policy, self.champion, least)):
            self.champion = policy

    def _beats(
        self, challenger: Policy, holder: Policy, least: int, is_priced: bool = True
    ) -> Playing[bool]:
        arena = self.arena
        episodes = min(self._duel, 4 + arena.episodes // 8) * arena.stretch
        episodes = max(episodes, len(arena.returns.get(holder, ())))
        favour = 0 if is_priced else challenger.length - holder.length
        return (yield from arena.beats(challenger, holder, least * arena.stretch, episodes, favour))

    def _born(self, policy: Policy, parent: Policy | None) -> Policy:
        """Record a policy's new rules. One that breaks `max_nodes` gives way to the champion."""
        if any(count_nodes(rule.condition) > self.breeder.max_nodes for rule in policy.rules):
            return self.champion
        lost = [rule for rule in parent.rules if rule not in policy.rules] if parent else []
        for rule in policy.rules:
            source = max(lost, key=lambda each: _likeness(rule, each), default=None)
            self.family.bear(rule, source, MUTATION if source else COVERING)
        return policy

    def _widened(self, sketch: Sketch) -> Sketch:
        return self.breeder.widened(sketch, self.rng.random() < PRODUCTS[self._is_small])

    def _tuning(self, sketch: Sketch, seen: Observations, step: float) -> Tuning:
        reaches = [reach for _, reach in self.breeder.spans]
        return Tuning(sketch, seen, reaches, step, self.rng)

    def _seeds(self, count: int) -> list[int]:
        return self.arena.new_seeds(count * self.arena.stretch)


def _likeness(rule: Rule, other: Rule) -> tuple[bool, bool, int]:
    shared = set(input_names(rule.condition)) & set(input_names(other.condition))
    are_last = (rule.condition is Truth.TRUE) == (other.condition is Truth.TRUE)
    return are_last, rule.head == other.head, len(shared)
