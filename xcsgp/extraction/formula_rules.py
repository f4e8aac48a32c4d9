"""Find a few rules `IF condition THEN formula` that follow a population's fit of a function.

They are fitted to what the population predicts. The function's own values only measure them.

1. It takes the inputs, and the 12 quantities that the fittest classifiers compare most.
2. It cuts the domain at the round bound on one of those that most improves a line on each side, and
   goes on with the piece that gains most.
3. It stops when the lines are, on average, within half of `epsilon_0` of the population, or half of
   the population's own estimate of its error if that is larger.
4. It gives each coefficient as few digits as will do.
"""

from collections import Counter
from functools import cache

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import ConditionError, DomainError, RunFolderError
from xcsgp.extraction.formula_figures import measured
from xcsgp.extraction.predictions import default_prediction, prediction_array
from xcsgp.extraction.rewards import reward_lists
from xcsgp.language import (
    count_nodes,
    input_names,
    parse_formula,
    parse_function,
)
from xcsgp.language.algebra import expression_of, normalize
from xcsgp.language.evaluator import approximate
from xcsgp.language.functions import Floats, is_exact
from xcsgp.language.points import MAX_ENUMERATED, SAMPLE_SIZE, PointSet
from xcsgp.language.polynomials import TooLarge, sum_text
from xcsgp.language.spelling import name_text
from xcsgp.language.syntax import (
    Comparison,
    Expression,
    Input,
    comparisons_in,
    operators_in,
)
from xcsgp.learners.formulas import weighted_sum_text
from xcsgp.rules import Rule, RuleList, RuleSet
from xcsgp.rundir import Run
from xcsgp.search.pieces import Cutter, Piece, Quantity, condition_of

MOST_RULES, FEW_RULES = 1024, 40
MOST_QUANTITIES, MOST_READ = 12, 300  # beside the inputs, from so many of the fittest classifiers
NODE_PRICE = 1.02
TOLERANCE = 0.5  # of epsilon_0: the mean distance from the population at which cutting stops
ROUNDING = 0.1  # of that distance, which round coefficients may add


def rules_of(run: Run, limit: int | None = None) -> RuleSet:
    if run.info.ends_in_formulas:
        (rules,) = reward_lists(run)
        notes = ["These rules cannot be cut short. A run with a higher epsilon_0 has fewer."]
        return measured(run, rules, notes=notes * (len(rules) > (limit or MOST_RULES)))
    extraction = _Extraction(run)
    rules = extraction.rules(limit or MOST_RULES)
    notes = ["More rules would follow the population more closely: `xcsgp rules --limit`."]
    notes *= extraction.is_cut_short
    if gaps := np.mean(~extraction.is_matched):
        notes.append(
            f"No classifier matches {gaps:.2%} of the points. There the population predicts "
            f"{default_prediction(run.info):g}, and the rules go on from nearby."
        )
    theirs = run.metric_arrays()["mean_error"][-1]
    return measured(
        run, rules, [f"The population's mean error was last measured as {theirs:.3g}."], notes
    )


def few_rules_of(run: Run) -> RuleSet:
    """Return rules that are few enough to show unasked, however much that costs in error."""
    return rules_of(run, None if run.info.ends_in_formulas else FEW_RULES)


def exactness(run: Run) -> tuple[bool, str | None]:
    """Tell whether a few rules give the function's value everywhere, and where a proof failed."""
    function, is_small = run.info.function, run.info.domain.has_at_most(MAX_ENUMERATED)
    could_be = is_exact(parse_function(function)) if function else is_small
    rules = few_rules_of(run) if could_be else None
    return (rules.is_exact, rules.counterexample) if rules else (False, None)


def population_values(run: Run, points: PointSet) -> Floats:
    """Return what the last population predicts, or NaN where no classifier matches."""
    step = run.steps()[-1]
    try:
        rest = (1, points.size), np.nan, points.columns
        return np.asarray(prediction_array(run.snapshot_arrays(step), points.matched, *rest)[0])
    except (ConditionError, DomainError) as error:
        raise RunFolderError(f"damaged snapshot {run.snapshot_path(step)}: {error}") from None


class _Extraction:
    def __init__(self, run: Run) -> None:
        self.run, self.domain = run, run.info.domain
        self.snapshot = run.snapshot_arrays(run.steps()[-1])
        self.integers = {each.name for each in self.domain.integers}
        points = PointSet(self.domain, remember=True)
        if not points.exhaustive:  # rules fitted to one sample are measured on another
            sample = self.domain.sample(SAMPLE_SIZE, np.random.default_rng(1))
            points = PointSet(self.domain, sample, remember=True)
        values = population_values(run, points)
        self.is_matched = matched = ~np.isnan(values)
        if not matched.any():
            raise RunFolderError(f"{run.path}: the population matches no point, so it has no rules")
        self.points, self.quantities = points, self._quantities(points)
        errors = self._own_errors(points)[matched]
        self.epsilon_0 = float(run.info.settings["epsilon_0"])
        # Where the population knows that it errs, there is little to gain from following it.
        self.tolerance = TOLERANCE * max(self.epsilon_0, float(np.median(errors)))
        weights = 1 / np.maximum(errors / (2 * self.tolerance), 1) ** 2
        quantities = [
            Quantity(approximate(each, points.columns, points.size)[matched], *self._terms(each))
            for each in self.quantities
        ]
        inputs = self.domain.values(points.points)[matched].astype(np.float64)
        self.cutter = Cutter(inputs, values[matched], weights, quantities)

    def rules(self, limit: int) -> RuleList:
        least = 1 if self.points.exhaustive else 4 * (1 + len(self.domain.inputs))
        leaves = list(self.cutter.pieces(limit, self.tolerance, least).leaves())
        self.is_cut_short = len(leaves) == limit
        return RuleList.shortened(
            Rule(condition_of(cuts, self.quantities, self.domain), self._formula(piece))
            for piece, cuts in leaves
        )

    def _own_errors(self, points: PointSet) -> Floats:
        """Return the error that the matching classifiers expect of themselves, by their fitness."""
        snapshot = {name: self.snapshot[name] for name in ("condition", "action", "fitness")}
        snapshot["prediction"] = self.snapshot["error"]
        return np.asarray(prediction_array(snapshot, points.matched, (1, points.size), 0)[0])

    def _quantities(self, points: PointSet) -> list[Expression]:
        """List the inputs, and what the fittest classifiers compare most."""
        weights: Counter[Expression] = Counter()
        whole = tuple(map(name_text, self.integers))
        quantity_of = cache(lambda comparison: _quantity(comparison, whole))
        for row in np.argsort(-self.snapshot["fitness"], kind="stable")[:MOST_READ]:
            for comparison in comparisons_in(points.condition(self.snapshot["condition"][row])):
                if (quantity := quantity_of(comparison)) is not None:
                    weights[quantity] += self.snapshot["fitness"][row]
        more = [quantity for quantity, _ in weights.most_common(MOST_QUANTITIES)]
        return [*map(Input, self.domain.names), *more]

    def _terms(self, quantity: Expression) -> tuple[int, float]:
        is_whole = self.integers.issuperset(input_names(quantity))
        places = 0 if is_whole and "/" not in operators_in(quantity) else 18
        return places, NODE_PRICE ** count_nodes(quantity)

    def _formula(self, piece: Piece) -> Expression:
        """Give each number as few digits as will do, and fit those that are left again."""
        cutter, rows, line = self.cutter, piece.rows, piece.line
        weights = cutter.weights[rows] / cutter.weights[rows].sum()
        missed = float(weights @ abs(piece.misses))
        allowed = missed + ROUNDING * max(missed, self.tolerance)
        free: NDArray[np.bool_] = np.ones(len(line) - 1, bool)
        reaches = abs(line[1:]) * np.ptp(cutter.inputs[rows], axis=0)
        for place in [*(1 + np.argsort(reaches, kind="stable")), 0]:
            free[place - 1] = False
            for value in _roundings(line[place]):
                trial = line.copy()
                trial[place] = value
                if place:
                    trial += cutter.fitted(rows, cutter.misses(rows, trial), free)
                if weights @ abs(cutter.misses(rows, trial)) <= allowed:
                    break
            line = trial
        names, order = ["", *map(name_text, self.domain.names)], [*range(1, len(line)), 0]
        if next(filter(None, line[1:]), 0) < 0 < line[0]:  # `3 - X0` reads better than `-X0 + 3`
            order.insert(0, order.pop())
        numbers = [float(f"{line[k]:.15g}") for k in order]
        return parse_formula(weighted_sum_text(numbers, [names[k] for k in order]))


def _roundings(value: float) -> list[float]:
    return [0.0, *(float(f"{value:.{digits}g}") for digits in range(1, 16))]


def _quantity(comparison: Comparison, integers: tuple[str, ...]) -> Expression | None:
    """Return what a comparison bounds, in its normal form, unless that is a lone input."""
    try:
        monomials = normalize(comparison, integers).monomials
    except TooLarge:
        return None
    quantity = expression_of(sum_text(monomials)) if monomials else None
    return None if isinstance(quantity, Input) else quantity
