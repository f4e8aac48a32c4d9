"""Keep the population in step with the solutions: it holds their rules, and nothing needless."""

import numpy as np

from xcsgp.engine import intake
from xcsgp.engine.learner import Learner
from xcsgp.engine.population import NO_SLOT, living_slots, note_change, nursery
from xcsgp.learners.semantic.niche import Hypothesis
from xcsgp.learners.semantic.nodes import Nodes, as_nodes, as_tree
from xcsgp.learners.semantic.solution import Solution
from xcsgp.learners.semantic.trees import SemanticTrees
from xcsgp.rundir.lineage import SEARCH


class Roster:
    """Gives each rule and draft a classifier, which it knows again by its action and tag."""

    def __init__(self, learner: Learner[SemanticTrees]) -> None:
        self.learner, self.population = learner, learner.population
        self.classifiers = learner.population.classifiers
        # Covering would never end if deletion could take only what it had just made.
        self.most_kept = learner.parameters.population_size - 2 * len(self.population.advocates)
        conditions = learner.conditions
        self.trees, self.tags, self.kept = conditions.trees.nodes, conditions.tags, conditions.kept

    def adopt(
        self, rule: Hypothesis, solution: Solution, keep: bool, made_by: int, parent: int
    ) -> None:
        """Give a rule a classifier, unless it has one. `keep` is for accurate rules."""
        learner, tag = self.learner, rule.tag
        slots = np.flatnonzero(self.tags == tag)
        there = self.classifiers[slots]
        slots = slots[(there["action"] == rule.action) & (there["numerosity"] > 0)]
        if len(slots):
            slot = int(slots[0])
        else:
            cradle = nursery(self.population)
            self.trees[cradle] = as_tree(rule.nodes, len(self.trees[0]) - 1)
            self.kept[cradle] = True  # so that it enters, though a sample may lack its points
            arrays = learner.conditions, self.population, learner.parameters, learner.rng
            slot = intake.adopt(*arrays, rule.action, made_by, parent, learner.step)
            self.kept[cradle] = False
            learner.register.make_room(learner.conditions)
            if slot == NO_SLOT:
                return
        classifier = self.classifiers[slot]
        if not solution.whole and rule.rows:  # memory knows more than the table of points
            estimates = solution.estimates(rule.rows)
            classifier.prediction, classifier.error, classifier.experience = estimates
        if keep:
            # Its niche may be so rare that it would take long to earn this.
            self.population.totals[0].fitness += 1.0 - classifier.fitness
            classifier.fitness = 1.0
        note_change(self.population, slot)
        self.tags[slot] = tag
        self.kept[slot] |= keep and self.kept[living_slots(self.population)].sum() < self.most_kept
        rule.id = int(self.population.links["id"][slot])

    def update(self, solutions: list[Solution]) -> None:
        """Bring back what deletion took, and remove what the rules make needless."""
        slots = living_slots(self.population)
        actions = self.classifiers["action"][slots]
        places = dict(
            zip(zip(actions.tolist(), self.tags[slots].tolist(), strict=True), slots, strict=True)
        )
        wanted, lost = np.zeros(len(self.kept), np.bool_), []
        self.kept[:] = False
        for solution in solutions:
            drafts = [] if solution.is_complete else solution.drafts
            for rules, keep in ((drafts, False), (solution.rules, True)):
                for rule in rules:
                    if (slot := places.get((rule.action, rule.tag))) is not None:
                        wanted[slot], self.kept[slot] = True, keep
                    elif keep or rule.rows:
                        lost.append((rule, solution, keep))
        matched = self.learner.conditions.trees.matched
        for solution in solutions:
            advocates = slots[actions == solution.action]
            rules, others = advocates[self.kept[advocates]], advocates[~wanted[advocates]]
            if len(rules) and len(others):
                holes = ~np.bitwise_or.reduce(matched[:, rules], axis=1)
                is_needed = (matched[:, others] & holes[:, None]).any(axis=0)
                intake.expel(self.population, others[~is_needed])
        self.kept[np.flatnonzero(self.kept)[self.most_kept :]] = False
        for rule, solution, keep in lost:
            self.adopt(rule, solution, keep, SEARCH, rule.id)

    def renew(self, solution: Solution) -> None:
        """After a change of target, leave an action only its rules, with estimates from memory."""
        slots = living_slots(self.population)
        slots = slots[self.classifiers["action"][slots] == solution.action]
        is_stale = ~np.isin(self.tags[slots], [rule.tag for rule in solution.rules])
        intake.expel(self.population, slots[is_stale])
        for rule in solution.rules:
            self.adopt(rule, solution, True, SEARCH, rule.id)

    @property
    def usual_error(self) -> float:
        """The mean error of the rules' classifiers, by their experience."""
        rules = self.classifiers[np.flatnonzero(self.kept)]
        return float(
            (rules["error"] * rules["experience"]).sum() / max(rules["experience"].sum(), 1)
        )

    def accurate(self, solutions: list[Solution]) -> list[tuple[Nodes, float]]:
        """Return the tree and the numerosity of each accurate classifier."""
        slots = living_slots(self.population)
        classifiers, parameters = self.classifiers[slots], self.learner.parameters
        tested = classifiers["experience"] > parameters.theta_sub
        slots = slots[self.kept[slots] | tested & (classifiers["error"] < parameters.epsilon_0)]
        known = {rule.tag: rule.nodes for each in solutions for rule in each.rules}
        tags, weights = self.tags[slots].tolist(), self.classifiers["numerosity"][slots].tolist()
        return [
            (known.get(tag) or as_nodes(self.trees[slot]), weight)
            for slot, tag, weight in zip(slots, tags, weights, strict=True)
        ]
