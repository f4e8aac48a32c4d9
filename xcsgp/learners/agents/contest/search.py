"""The search for a policy: climb, tune and prune, in rounds without end. See docs/multi-step.md."""

import math
from collections.abc import Callable

import numpy as np

from xcsgp.language import count_nodes, input_names
from xcsgp.language.schema import Observations
from xcsgp.language.syntax import Truth
from xcsgp.learners.agents.contest.arena import Arena, Playing
from xcsgp.learners.agents.contest.pruning import pruned
from xcsgp.learners.agents.contest.sketch import Sketch
from xcsgp.learners.agents.contest.spelling import policy_of, sketch_of
from xcsgp.learners.agents.contest.tuning import Tuning
from xcsgp.learners.agents.contest.variation import Breeder
from xcsgp.learners.lists import Family
from xcsgp.rules.policy import Policy
from xcsgp.rules.rule_list import Rule
from xcsgp.rundir.lineage import COVERING, MUTATION
from xcsgp.rundir.schema import ActionBox

RANDOM, TWEAKS, MUTANTS = 24, 24, 96  # sketches in a race
STARTS, CHILDREN = 8, 4  # sketches that are tuned side by side
HEAT, LAP = 6, 12  # generations: of each of those, and then of their winner between two duels
IDLE_LAPS, MOST_LAPS = 2, 16
SEEDS = 2  # in a generation of a heat. A lap has one more, and more again as its steps shrink.
OPENING_EPISODES, OPENING_STEPS = 8000, 900_000  # within which lines are begun before one grows
STEP, COOLING = 0.4, 0.6  # the spread of the candidates, and the factor by which it shrinks
POLISH, FINEST = 2, 6  # how often that factor applies in a first polish, and in the last
DUEL, LONGEST_DUEL = 32, 256  # episodes
DUEL_SHARE = 0.02  # of the steps so far, that each side of a duel takes
FEW_SENSORS = 4  # up to which a start has spare rules, and a widened sum seldom lacks products
SPARE_RULES, MOST_FIRST_RULES = 5, 6  # of such a start; of one with a rule for each action
PRODUCTS = 0.1, 0.9  # the chance of products, with many sensors and with few
CLIMBING_EPISODES = 1000  # after which changes at random are no longer tried by themselves
SHARED_ROWS = 60  # of what random sketches see, that are added to each sample
RIVALS = 3  # flawless policies, that are tried again when a champion shows a flaw
SURE_EPISODES, SURE_STEPS = 80, 20_000  # without a flaw, for a policy to count as solved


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
        self._is_small = len(first.schema) <= FEW_SENSORS
        self._seen: Observations = np.zeros((0, len(first.schema)))
        """What random sketches see."""
        self._cut: set[Policy] = set()
        """The flawless policies that have been pruned."""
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
            yield from self._heard()
        line, polished, depth = (yield from self._opened()), None, 0
        while True:
            is_leading, grown = line == self.champion, (yield from self._grown(line))
            has_grown = grown == self.champion != line or (yield from self._beats(grown, line, 16))
            # A champion is polished more finely in each round that it lasts.
            depth = depth + POLISH if self.champion == polished else POLISH
            if depth <= FINEST:
                is_ours = grown == self.champion
                yield from self._lapped(self._sketch(self.champion), self.champion, depth)
                # A champion that did not grow just now has not been pruned.
                if not is_ours and depth == POLISH:
                    yield from self._trimmed(self.champion)
                grown, polished = self.champion if is_ours else grown, self.champion
            # A line that has stalled gives way to the champion's, and that to a new one.
            if has_grown:
                line = grown
            else:
                line = (yield from self._started()) if is_leading else self.champion

    def _opened(self) -> Playing[Policy]:
        """Begin several lines, since a poor order of actions is seldom mended. Return the best."""
        line, arena = (yield from self._started()), self.arena
        while not self.box and arena.episodes < OPENING_EPISODES and arena.steps < OPENING_STEPS:
            rival = yield from self._started()
            line = rival if (yield from self._beats(rival, line, 16, is_priced=False)) else line
        return line

    def _started(self) -> Playing[Policy]:
        """Begin a new line, from the best of many random sketches."""
        starts: list[Sketch] = []
        for _ in range(STARTS // 2):  # several small races give a short run an answer sooner
            sketches = [self.breeder.random(self._seen) for _ in range(RANDOM)]
            order, _ = yield from self.arena.race(sketches, self._seeds(4), 4)
            starts += (sketches[k] for k in order[:2])
            before = self.champion
            yield from self._entered(starts[-2], self._seen, None, 4)
            yield from self._climbed(before)
        tunings, least = [], SPARE_RULES if self._is_small else 2
        rules = 2 if self.box else max(least, min(self.breeder.actions, MOST_FIRST_RULES))
        for sketch in starts:
            seen = yield from self.arena.watch([sketch], 2)
            wide = self._widened(self.breeder.filled(sketch, seen, rules), seen)
            tunings.append(self._tuning(wide, seen))
        tuned = yield from self._tuned(tunings, None)
        if tuned == self.champion:  # the line itself keeps its spare parts, which may yet pay
            yield from self._trimmed(tuned)
        return tuned

    def _climbed(self, before: Policy) -> Playing[None]:
        """While changes at random keep paying, they are a quicker way than tuning."""
        while before != self.champion and self.arena.episodes < CLIMBING_EPISODES:
            sketch = self._sketch(before := self.champion)
            seen = yield from self.arena.watch([before], 2)
            change = self.breeder.tweaked if sketch.uses else self.breeder.mutated
            mutants = [change(sketch, seen) for _ in range(TWEAKS)]
            order, _ = yield from self.arena.race(mutants, self._seeds(4), 4)
            yield from self._entered(mutants[order[0]], seen, before, 4)

    def _grown(self, line: Policy) -> Playing[Policy]:
        """Tune a policy beside its most promising mutants, and cut the winner down if it pays."""
        sketch, seen = self._sketch(line), (yield from self.arena.watch([line]))
        mutants = [self.breeder.mutated(sketch, seen) for _ in range(MUTANTS)]
        order, _ = yield from self.arena.race(mutants, self._seeds(16), CHILDREN - 1)
        sketches = [sketch, *(mutants[k] for k in order[: CHILDREN - 1])]
        tunings = [self._tuning(self._widened(each, seen), seen) for each in sketches]
        tuned = yield from self._tuned(tunings, line)
        if not (yield from self._beats(tuned, line, 16, is_priced=False)):
            return tuned
        return (yield from self._trimmed(tuned))

    def _trimmed(self, tuned: Policy) -> Playing[Policy]:
        short = yield from self._pruned(tuned)
        yield from self._challenge(short, 16)
        return short if (yield from self._beats(short, tuned, 16)) else tuned

    def _tuned(self, tunings: list[Tuning], parent: Policy | None) -> Playing[Policy]:
        """After each heat the worse half of the tunings ends. The last one goes on in laps."""
        while len(tunings) > 1:
            for _ in range(HEAT):
                seeds = self._seeds(SEEDS)
                for tuning in tunings:
                    yield from self._advanced(tuning, seeds, parent)
            tunings = sorted(tunings, key=lambda each: -each.score)[: math.ceil(len(tunings) / 2)]
        return (yield from self._lapped(tunings[0].centre, parent))

    def _lapped(self, sketch: Sketch, parent: Policy | None, coolings: int = 0) -> Playing[Policy]:
        """Tune a sketch until that stops paying. After each idle lap the steps are finer."""
        best, idle, seen = None, 0, (yield from self.arena.watch([sketch]))
        for _ in range(MOST_LAPS):
            # What the policy sees changes as it learns, and the scales must follow.
            tuning = self._tuning(sketch, seen, coolings + idle)
            for _ in range(LAP):
                yield from self._advanced(
                    tuning, self._seeds(SEEDS + 1 + min(coolings + idle, 3)), parent
                )
            sketch, seen = tuning.centre, (yield from self.arena.watch([tuning.result]))
            parent = yield from self._entered(tuning.result, seen, parent, 16)
            if best is None or not (yield from self._beats(best, parent, 16, is_priced=False)):
                best, idle = parent, 0
            elif (idle := idle + 1) == IDLE_LAPS:
                break
        assert best is not None
        return best

    def _advanced(self, tuning: Tuning, seeds: list[int], parent: Policy | None) -> Playing[None]:
        """Play a generation. A candidate that may be flawless duels at once."""
        (best, earned), arena = (yield from tuning.advance(self.arena, seeds)), self.arena
        yield from self._heard()
        if arena.has_luck and earned == arena.highest and arena.stretch == 1:
            yield from self._entered(best, tuning.seen, parent, 4)

    def _pruned(self, policy: Policy) -> Playing[Policy]:
        return pruned(policy, self.arena, self.box, self._born)

    def _kept_while_flawless(self) -> Playing[None]:
        """Cut a flawless champion, and try it further, before anything else is searched."""
        arena = self.arena
        while self._is_flawless and not self.is_solved:
            if (champion := self.champion) not in self._cut:
                short = yield from self._pruned(champion)
                self._cut |= {champion, short}
                yield from self._challenge(short, 4)
                continue
            played = len(arena.returns[champion])
            yield from arena.first_returns(champion, played + 8)
            if played >= max(SURE_EPISODES, arena.episodes_in(SURE_STEPS, champion)):
                self._sure = champion
            if not self._is_flawless:  # it may have been cut too far
                rivals = sorted(filter(arena.is_flawless, arena.returns), key=lambda p: p.length)
                for rival in rivals[:RIVALS]:
                    yield from self._challenge(rival, 4)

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
        yield from self._kept_while_flawless()
        return policy

    def _challenge(self, policy: Policy, least: int) -> Playing[None]:
        # A champion that was chosen on a few seeds may have been lucky in them.
        yield from self.arena.first_returns(self.champion, self._duel_length(self.champion))
        if (yield from self._beats(policy, self.champion, least)):
            self.champion = policy

    def _beats(
        self, challenger: Policy, holder: Policy, least: int, is_priced: bool = True
    ) -> Playing[bool]:
        least, most = least * self.arena.stretch, self._duel_length(holder)
        favour = 0 if is_priced else challenger.length - holder.length
        return (yield from self.arena.beats(challenger, holder, least, most, favour))

    def _duel_length(self, holder: Policy) -> int:
        arena = self.arena
        least = min(DUEL, 4 + arena.episodes // 8) * arena.stretch
        usual = min(arena.episodes_in(DUEL_SHARE * arena.steps, holder), LONGEST_DUEL)
        return max(least, usual, len(arena.returns.get(holder, ())))

    def _born(self, policy: Policy, parent: Policy | None) -> Policy:
        """Record a policy's new rules. One that breaks `max_nodes` gives way to the champion."""
        if any(count_nodes(rule.condition) > self.breeder.max_nodes for rule in policy.rules):
            return self.champion
        lost = [rule for rule in parent.rules if rule not in policy.rules] if parent else []
        for rule in policy.rules:
            source = max(lost, key=lambda each: _likeness(rule, each), default=None)
            self.family.bear(rule, source, MUTATION if source else COVERING)
        return policy

    def _sketch(self, policy: Policy) -> Sketch:
        return sketch_of(policy, self.breeder.spans)

    def _widened(self, sketch: Sketch, seen: Observations) -> Sketch:
        return self.breeder.widened(sketch, seen, self.rng.random() < PRODUCTS[self._is_small])

    def _tuning(self, sketch: Sketch, seen: Observations, coolings: int = 0) -> Tuning:
        # A good policy keeps some sensors nearly still, so others' observations help set the scale.
        seen = np.vstack([seen, self._seen[:SHARED_ROWS]])
        return Tuning(sketch, seen, STEP * COOLING**coolings, self.rng)

    def _seeds(self, count: int) -> list[int]:
        return self.arena.new_seeds(count * self.arena.stretch)


def _likeness(rule: Rule, other: Rule) -> tuple[bool, bool, int]:
    shared = set(input_names(rule.condition)) & set(input_names(other.condition))
    are_last = (rule.condition is Truth.TRUE) == (other.condition is Truth.TRUE)
    return are_last, rule.head == other.head, len(shared)
