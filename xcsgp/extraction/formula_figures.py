"""Measure rules that end in formulas against a run's function, and prove the exact ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xcsgp.data.column import Column
from xcsgp.language import Domain, matches, parse_function
from xcsgp.language.functions import Floats, Reals, is_exact
from xcsgp.language.points import PointSet
from xcsgp.language.solver import Search, Solver
from xcsgp.language.syntax import Comparison, Expression, Not, all_of
from xcsgp.rules import Figures, RuleList, RuleSet, Wording
from xcsgp.rundir import Run
from xcsgp.rundir.schema import VALUES_FILE
from xcsgp.rundir.values import Values

NEAR = 1e-9  # of the function's size, within which only fractions can tell whether values are equal
ROUNDING = 1e-14  # likewise


def true_values(run: Run) -> tuple[PointSet, Floats]:
    """Return all of a run's domain, or else a sample of it, with the last function's values."""
    points = PointSet(run.info.domain, remember=True)
    if run.info.function:
        return points, Reals(points.columns, points.size).values(parse_function(run.info.function))
    saved = Values.load(run.path / VALUES_FILE, run.info)
    if not np.array_equal(saved.points, points.points):
        points = PointSet(run.info.domain, saved.points, remember=True)
    return points, saved.values


def measured(
    run: Run, rules: RuleList, remarks: Sequence[str] = (), notes: Sequence[str] = ()
) -> RuleSet:
    (points, values), info = true_values(run), run.info
    deciding, reals = rules.deciding_by(points.holds), Reals(points.columns, points.size)
    decided = [np.flatnonzero(deciding == place) for place in range(len(rules))]
    sampled, errors = not points.exhaustive, np.zeros(points.size)
    for formula, rows in zip(rules.formulas, decided, strict=True):
        errors[rows] = abs(reals.at(rows).values(formula) - values[rows])
    # The user's code gives floats, whose last digits depend on the order of its operations.
    exact, search = not info.function and errors.max() <= ROUNDING * abs(values).max(), Search()
    errors *= not exact
    if info.function and errors.max() <= NEAR * abs(values).max():
        function = parse_function(info.function)
        exact = is_exact(function) and all(
            matches(Comparison("=", formula, function), points.columns)[rows].all()
            for formula, rows in zip(rules.formulas, decided, strict=True)
        )
        errors *= not exact
        search = difference(rules, function, info.domain) if exact and sampled else search
    checked_on = f"a sample of {points.size:,} new" if sampled else f"all {points.size:,}"
    found = f"Mean error of the rules alone: {'~' * sampled}{errors.mean():.3g} on"
    finding = f"{'The rules give the exact value on' if exact else found} {checked_on} points."
    if search.impossible:
        finding, sampled = "The rules give the exact value at every point, by proof.", False
        finding += f" Coverage is on {checked_on} points."
    elif search.point:
        finding += f" They are wrong at {search.point.describe(0)}."
    figures = []
    for rows in decided:
        error = float(errors[rows].mean()) if len(rows) else None
        each = Figures(
            len(rows) / points.size, None, not points.exhaustive, sampled, mean_error=error
        )
        figures.append(replace(each, extras={"error": each.shares[1]}))
    legend = "Coverage is the share of points that a rule decides, and error its mean on those."
    return RuleSet(
        rules,
        figures,
        [Column.plain(i.name, "decimal" if i.places else "integer") for i in info.inputs],
        seed=info.seed,
        checked_on=f"{checked_on} points",
        sampled=not points.exhaustive,
        ordered=len(rules) > 1,
        mean_error=float(errors.mean()),
        is_exact=bool(exact and not sampled),
        counterexample=search.point.describe(0) if search.point else None,
        notes=list(notes),
        wording=Wording([finding, *remarks], [legend], has_accuracy=False),
    )


def difference(rules: RuleList, function: Expression, domain: Domain) -> Search:
    """Look for a point at which some rules differ from a function, or prove that there is none."""
    solver, is_proved = Solver(domain), True
    for place, formula in enumerate(rules.formulas):
        reached = [*(Not(rule.condition) for rule in rules[:place]), rules[place].condition]
        search = solver.find(all_of([*reached, Comparison("!=", formula, function)]))
        if search.point:
            return search
        is_proved &= search.impossible
    return Search(impossible=is_proved)
