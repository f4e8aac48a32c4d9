"""Slow, obvious twins of the fast paths, written from the paper and the docs."""

import math
import operator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from numbers import Real

import numpy as np

from xcsgp.language import is_ternary, parse, syntax

OPERATORS = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul},
    "/": lambda a, b: a / b if b else Fraction(1),
    "%": lambda a, b: a % b if b else a,
    **{"abs": abs, "min": min, "max": max},
    **{"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    **{"=": operator.eq, "!=": operator.ne},
}


def value(node, point):
    """Evaluate a tree at one point, in fractions. None is a missing cell, and an unknown truth."""
    match node:
        case syntax.Number(number):
            return Fraction(number)
        case syntax.Category(cell) | syntax.Date(cell):
            return cell
        case syntax.Input(name):
            return Fraction(point[name]) if isinstance(point[name], Real) else point[name]
        case syntax.Comparison(sign, syntax.Input(name), syntax.Missing()):
            return (point[name] is None) == (sign == "=")
        case syntax.Comparison(sign, syntax.Input(name), syntax.Categories(words)):
            return None if point[name] is None else (point[name] in words) == (sign == "=")
        case syntax.Junction(word, operands):
            truths, decisive = [value(each, point) for each in operands], word == "OR"
            return decisive if decisive in truths else None if None in truths else not decisive
        case syntax.Indicator(condition):
            return Fraction(bool(value(condition, point)))
        case syntax.Call(name, operand):
            return Fraction(getattr(math, name)(value(operand, point)))
        case syntax.Truth():
            return node.value
    parts = [value(child, point) for child in syntax.children(node)]
    if None in parts:
        return None
    match node:
        case syntax.Minus():
            return -parts[0]
        case syntax.Power(_, exponent):
            return parts[0] ** exponent
        case syntax.Not():
            return not parts[0]
    return OPERATORS[node.operator](*parts)


_parsed = lru_cache(4096)(parse)


def matches(text, inputs):
    if is_ternary(text):
        return all(symbol in ("#", str(bit)) for symbol, bit in zip(text, inputs, strict=True))
    if isinstance(inputs, dict):
        return value(_parsed(text), inputs)
    return value(_parsed(text), {f"X{i}": Fraction(str(x)) for i, x in enumerate(inputs)})


def prunings(node):
    """Yield a condition without each operand of each of its ANDs and ORs."""
    if isinstance(node, syntax.Not):
        yield from map(syntax.Not, prunings(node.operand))
    if isinstance(node, syntax.Junction):
        join = syntax.all_of if node.operator == "AND" else syntax.any_of
        for place, operand in enumerate(node.operands):
            before, after = node.operands[:place], node.operands[place + 1 :]
            yield join(before + after)
            yield from (join((*before, each, *after)) for each in prunings(operand))


def greedy_cover(wanted, forbidden, pieces):
    """Choose among (points, nodes) the one that covers most, again and again. Return their places.

    Then drop, from the longest on, those that the others make needless.
    """
    usable = [place for place, (points, _) in enumerate(pieces) if not points & forbidden]
    chosen, left = [], set(wanted)
    while left:
        chosen.append(min(usable, key=lambda k: (-len(pieces[k][0] & left), pieces[k][1])))
        left -= pieces[chosen[-1]][0]
    for place in sorted(chosen, key=lambda k: -pieces[k][1]):
        if wanted <= set().union(*(pieces[k][0] for k in chosen if k != place)):
            chosen.remove(place)
    return chosen


@dataclass
class Classifier:
    condition: str
    action: int
    prediction: float
    error: float
    fitness: float
    numerosity: int
    experience: int
    action_set_size: float
    time_stamp: int


class XCS:
    """Section II of Butz et al. (2004), on a list of classifiers."""

    def __init__(self, snapshot, settings):
        self.settings = settings
        rows = zip(*snapshot.values(), strict=True)
        self.population = [Classifier(**dict(zip(snapshot, row, strict=True))) for row in rows]

    def match_set(self, inputs):
        return [cl for cl in self.population if matches(cl.condition, inputs)]

    def expected(self, cl):
        return cl.prediction

    def learn(self, cl, reward):
        pass

    def prediction_array(self, inputs, actions=2):
        match_set, predictions = self.match_set(inputs), []
        for action in range(actions):
            advocates = [cl for cl in match_set if cl.action == action]
            fitness = sum(cl.fitness for cl in advocates)
            weighted = sum(self.expected(cl) * cl.fitness for cl in advocates)
            predictions.append(
                weighted / fitness if advocates else self.settings.initial_prediction
            )
        return predictions

    def reinforce(self, action_set, reward):
        s = self.settings
        size = sum(cl.numerosity for cl in action_set)
        fitness = sum(cl.fitness for cl in action_set)
        for cl in action_set:
            cl.experience += 1
            rate = 1 / cl.experience if cl.experience < 1 / s.beta else s.beta
            cl.action_set_size += rate * (size - cl.action_set_size)
            if s.estimates == "lifetime":
                rate = 1 / cl.experience
            if s.update_order == "error_first":
                cl.error += rate * (abs(reward - self.expected(cl)) - cl.error)
            self.learn(cl, reward)
            share = cl.fitness / fitness if s.gradient else 1
            cl.prediction += rate * (reward - cl.prediction) * share
            if s.update_order == "prediction_first":
                cl.error += rate * (abs(reward - self.expected(cl)) - cl.error)
        kappas = [
            cl.numerosity
            * (1 if cl.error < s.epsilon_0 else s.alpha * (cl.error / s.epsilon_0) ** -s.nu)
            for cl in action_set
        ]
        for cl, kappa in zip(action_set, kappas, strict=True):
            cl.fitness += s.beta * (kappa / sum(kappas) - cl.fitness)

    def could_subsume(self, cl):
        return cl.experience > self.settings.theta_sub and cl.error < self.settings.epsilon_0

    def subsumers(self, action_set):
        """Return the most general accurate ternary classifiers; any of them may be the subsumer."""
        able = [cl for cl in action_set if self.could_subsume(cl)]
        return [
            cl
            for cl in able
            if all(cl.condition.count("#") >= other.condition.count("#") for other in able)
        ]

    def subsume(self, subsumer, action_set):
        for cl in list(action_set):
            if cl is not subsumer and includes(subsumer.condition, cl.condition):
                subsumer.numerosity += cl.numerosity
                action_set.remove(cl)
                self.population.remove(cl)

    def ga_is_due(self, action_set, step):
        stamps = sum(Fraction(cl.time_stamp * cl.numerosity) for cl in action_set)
        return step - stamps / sum(cl.numerosity for cl in action_set) >= self.settings.theta_ga

    def offspring(self, parent, mate, step):
        s = self.settings
        return replace(
            parent,
            prediction=(parent.prediction + mate.prediction) / 2,
            error=s.offspring_error * (parent.error + mate.error) / 2,
            fitness=s.offspring_fitness
            * (parent.fitness / parent.numerosity + mate.fitness / mate.numerosity)
            / 2,
            numerosity=1,
            experience=s.offspring_experience,
            time_stamp=step,
        )

    def deletion_votes(self):
        s, population = self.settings, self.population
        if s.deletion == "random":
            return [cl.numerosity for cl in population]
        mean = sum(cl.fitness for cl in population) / sum(cl.numerosity for cl in population)
        votes = []
        for cl in population:
            fitness = cl.fitness / cl.numerosity
            weak = cl.experience > s.theta_del and fitness < s.delta * mean
            votes.append(cl.action_set_size * cl.numerosity * (mean / fitness if weak else 1))
        return votes


class XCSF(XCS):
    """Wilson (2002), with matrices. `x` is 1 and then the scaled inputs of the present point."""

    def __init__(self, snapshot, settings, lines):
        """`lines` has the weights and the matrix of each classifier, by condition and action."""
        super().__init__({k: v for k, v in snapshot.items() if k != "formula"}, settings)
        self.lines, self.x = lines, None

    def expected(self, cl):
        return self.lines[cl.condition, cl.action][0] @ self.x

    def learn(self, cl, reward):
        (weights, matrix), s, x = self.lines[cl.condition, cl.action], self.settings, self.x
        miss = reward - weights @ x
        if s.prediction == "nlms":
            weights = weights + s.eta * miss * x / (x @ x)
        else:  # in the form that adds information, and takes away some of what is known along x
            doubt = x @ matrix @ x
            weights = weights + miss * matrix @ x / (1 + doubt)
            gained = s.rls_lambda - (1 - s.rls_lambda) / doubt
            matrix = np.linalg.inv(np.linalg.inv(matrix) + gained * np.outer(x, x))
        self.lines[cl.condition, cl.action] = weights, matrix

    def new_line(self, weights):
        is_rls = self.settings.prediction == "rls"
        return weights, self.settings.rls_delta * np.eye(len(weights)) if is_rls else np.zeros(0)


class UCS(XCS):
    """Bernadó-Mansilla and Garrell (2003), with fitness sharing."""

    def prediction_array(self, inputs, actions=2):
        match_set, votes = self.match_set(inputs), [0] * actions
        for cl in match_set:
            votes[cl.action] += cl.prediction * cl.fitness / sum(m.fitness for m in match_set)
        return votes

    def supervise(self, match_set, label):
        s, correct_set = self.settings, [cl for cl in match_set if cl.action == label]
        size, kappas = sum(cl.numerosity for cl in correct_set), []
        for cl in match_set:
            is_right, before = cl.action == label, cl.prediction / 1000
            accuracy = (before * cl.experience + is_right) / (cl.experience + 1)
            cl.experience += 1
            rate = max(1 / cl.experience, s.beta)
            if s.estimates == "recent":
                accuracy = before + rate * (is_right - before)
            cl.prediction, cl.error = 1000 * accuracy, 1000 * (1 - accuracy)
            if is_right:
                cl.action_set_size += rate * (size - cl.action_set_size)
            enough = 1 - s.epsilon_0 / 1000
            kappa = 1 if accuracy > enough else s.alpha * (accuracy / enough) ** s.nu
            kappas.append(cl.numerosity * kappa * is_right)
        for cl, kappa in zip(match_set, kappas, strict=True):
            cl.fitness += s.beta * (kappa / sum(kappas) - cl.fitness)

    def offspring(self, parent, mate, step):
        child = super().offspring(parent, mate, step)
        return replace(child, error=1000 - child.prediction)


def includes(general, specific):
    return all(a in ("#", b) for a, b in zip(general, specific, strict=True))
