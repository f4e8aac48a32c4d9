"""Distil a population into a short ordered list of rules.

The list with the least description length is sought: its nodes, and the rows that it gets wrong,
both cost bits. Rules start as the population's trees, and are refined in their place in the list.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.bits import Words
from xcsgp.engine.population import living_slots
from xcsgp.language.bitsets import to_bits
from xcsgp.semantic.learner import SemanticLearner
from xcsgp.semantic.memory import tabulated
from xcsgp.semantic.nodes import TRUE, Nodes, as_nodes, negation
from xcsgp.semantic.refiner import most_promising
from xcsgp.semantic.search.workspace import Goal

BITS_PER_NODE = 1.1  # well under what a node takes to write, since many trees say the same
NODES_PER_RULE = 2  # for its class, and for its end
# Some wrong labels are always expected, or the last few rows would each be worth a rule.
LEAST_NOISE = 0.06
PATIENCE = 3
FRUITLESS_RESTARTS = 300
MAX_RULES = 200
WORK = 6.5e7  # about two seconds
WORK_PER_CALL = 3000  # what the Python around one refinement takes


class Entry(NamedTuple):
    tree: Nodes
    action: int
    matched: int  # a bit per row
    nodes: int


class RuleList(NamedTuple):
    entries: tuple[Entry, ...]
    default: int
    mistakes: int
    bits: float


class Distiller:
    def __init__(
        self, learner: SemanticLearner, labels: NDArray[np.int64], rng: np.random.Generator
    ) -> None:
        trees, slots = learner.conditions.trees, living_slots(learner.population)
        self.searcher, self.rng, self.lanes = learner.searcher, rng, trees.lanes
        self.trees = [as_nodes(tree) for tree in trees.nodes[slots]]
        self.sizes = np.array(list(map(len, self.trees)))
        self.matched = tabulated(self.searcher.workspace.stack, self.trees, self.lanes)
        self.classes = [
            to_bits(labels == action) for action in range(len(learner.population.advocates))
        ]
        self.everything, self.rows = (1 << len(labels)) - 1, len(labels)
        effort = max(learner.settings.search_effort, 0.05)
        self.deadline, self.restarts = (
            self.searcher.work + WORK * effort,
            FRUITLESS_RESTARTS * effort,
        )

    def distil(self) -> RuleList:
        """Improve the list until it sticks; then drop some rules, retry, and keep the best."""
        best = current = self.improved(self.scored(()))
        fruitless = 0
        while (
            fruitless < self.restarts * (1 if best.mistakes else 0.2)
            and self.searcher.work < self.deadline
        ):
            share = self.rng.choice([0.15, 0.3, 1.0], p=[0.5, 0.35, 0.15])
            count = len(current.entries)
            dropped = self.rng.permutation(count)[: math.ceil(share * count)]
            trial = self.improved(
                self.scored(tuple(e for i, e in enumerate(current.entries) if i not in dropped))
            )
            fruitless = 0 if trial.bits < best.bits else fruitless + 1
            best = min(best, trial, key=lambda rules: rules.bits)
            if trial.bits <= current.bits * 1.02:
                current = trial
            elif current.bits > best.bits * 1.05:
                current = best
        return best

    def improved(self, rules: RuleList) -> RuleList:
        while self.searcher.work < self.deadline:
            before = rules.bits
            for action in self.rng.permutation(len(self.classes)).tolist():
                if len(rules.entries) < MAX_RULES:
                    rules = _better(rules, self.with_new_rule(rules, action))
            for index in reversed(range(len(rules.entries))):
                rules = _better(rules, self.with_revised_rule(rules, index))
            if rules.bits >= before:
                break
        return rules

    def with_new_rule(self, rules: RuleList, action: int) -> RuleList:
        count = len(rules.entries)
        index = int(self.rng.choice([0, count, int(self.rng.integers(count + 1))]))
        default = rules.default
        if (
            action == default
        ):  # a rule for the default class is of use before others, or with a new default
            index, default = (
                (0, default)
                if self.rng.random() < 0.5
                else (len(rules.entries), self.runner_up(rules))
            )
        goal = self.goal(rules._replace(default=default), index, action)
        if not goal.wanted.any():
            return rules
        # A first search that weighs the two sides equally keeps a rare class from being given up.
        wanted, unwanted = (np.bitwise_count(words).sum() for words in (goal.wanted, goal.unwanted))
        eager = goal._replace(
            unwanted_cost=float(np.clip(wanted / max(unwanted, 1), 0.02, 1.0)) ** self.rng.random()
        )
        tree = self.promising_tree(eager) if self.rng.random() < 0.5 else TRUE
        tree, _ = self.searcher.refined(tree, eager, PATIENCE, self.searcher.max_nodes)
        return self.inserted(rules.entries, index, self.refined(tree, action, goal))

    def promising_tree(self, goal: Goal) -> Nodes:
        row, negated = most_promising(goal, self.sizes, self.matched, self.rng)
        opposite = negation(tree := self.trees[row])
        return opposite if negated and len(opposite) <= self.searcher.max_nodes else tree

    def with_revised_rule(self, rules: RuleList, index: int) -> RuleList:
        """Refine one rule in its place or in another, or do without it."""
        entry, others = rules.entries[index], rules.entries[:index] + rules.entries[index + 1 :]
        if self.rng.random() < 0.2:
            index = int(self.rng.integers(len(others) + 1))
        goal = self.goal(rules._replace(entries=others), index, entry.action)
        revised = self.inserted(others, index, self.refined(entry.tree, entry.action, goal))
        return _better(revised, self.scored(others))

    def refined(self, tree: Nodes, action: int, goal: Goal) -> Entry:
        tree, score = self.searcher.refined(tree, goal, PATIENCE, self.searcher.max_nodes)
        self.deadline -= WORK_PER_CALL
        words = tabulated(self.searcher.workspace.stack, [tree], self.lanes)
        return Entry(tree, action, int.from_bytes(words.tobytes(), "little"), score.nodes)

    def inserted(self, entries: tuple[Entry, ...], index: int, entry: Entry) -> RuleList:
        return self.scored((*entries[:index], entry, *entries[index:]))

    def goal(self, rules: RuleList, index: int, action: int) -> Goal:
        """Describe the rows that a rule at `index` would put right, and those it would spoil."""
        reaching, right_below = self.everything, self.classes[rules.default]
        for entry in rules.entries[:index]:
            reaching = reaching & ~entry.matched
        for entry in reversed(rules.entries[index:]):
            right_below = entry.matched & self.classes[entry.action] | ~entry.matched & right_below
        own = self.classes[action]
        bits_per_mistake = self.mistake_bits(rules.mistakes // 2 + 1) - self.mistake_bits(
            rules.mistakes // 2
        )
        return Goal(
            self.lanes,
            self.words(reaching & own & ~right_below),
            self.words(reaching & ~own & right_below),
            1.0,
            BITS_PER_NODE / max(bits_per_mistake, 1.0),
            0.0,
        )

    def scored(self, entries: tuple[Entry, ...]) -> RuleList:
        left, right = self.everything, 0
        for entry in entries:
            right += (left & entry.matched & self.classes[entry.action]).bit_count()
            left = left & ~entry.matched
        counts = [(left & rows).bit_count() for rows in self.classes]
        mistakes = self.rows - right - max(counts)
        nodes = sum(entry.nodes + NODES_PER_RULE for entry in entries)
        return RuleList(
            entries,
            counts.index(max(counts)),
            mistakes,
            BITS_PER_NODE * nodes + self.mistake_bits(mistakes),
        )

    def runner_up(self, rules: RuleList) -> int:
        left = self.everything & ~self.classes[rules.default]
        for entry in rules.entries:
            left = left & ~entry.matched
        return max(
            range(len(self.classes)), key=lambda action: (left & self.classes[action]).bit_count()
        )

    def words(self, bits: int) -> Words:
        return np.frombuffer(bytearray(bits.to_bytes(8 * len(self.lanes), "little")), np.uint64)

    def mistake_bits(self, mistakes: int) -> float:
        """Return the bits that say which rows are wrong, and what their classes are.

        A mistake costs at least a bit, or a list at chance would gain nothing from one fewer.
        """
        floor = LEAST_NOISE * self.rows
        rare = min(mistakes + floor, self.rows / 3)
        choices = -math.lgamma(rare + 1) - math.lgamma(self.rows - rare + 1)
        choices += math.lgamma(floor + 1) + math.lgamma(self.rows - floor + 1)
        classes = math.log2(max(len(self.classes) - 1, 1))
        return choices / math.log(2) + (mistakes + floor - rare) + mistakes * classes


def _better(old: RuleList, new: RuleList) -> RuleList:
    return new if new.bits <= old.bits else old
