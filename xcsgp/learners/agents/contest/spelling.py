"""Write a sketch as a policy with round constants, and read a policy as a sketch."""

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from xcsgp.language.schema import Observations, Schema
from xcsgp.language.sums import Addend, added, addends
from xcsgp.language.syntax import (
    Comparison,
    Condition,
    Expression,
    Input,
    Power,
    Truth,
    all_of,
    number,
    operands_of,
    operate,
)
from xcsgp.learners.agents.contest.sketch import (
    Clause,
    Sketch,
    Spans,
    Sum,
    Term,
    Use,
    features,
    origins_of,
    spreads_of,
    values_of,
)
from xcsgp.rules.policy import Policy
from xcsgp.rules.rule_list import Controls, Head, Rule, RuleList
from xcsgp.search.terms.rounding import round_within

FINE = 0.002


def policy_of(sketch: Sketch, seen: Observations, tolerance: float = FINE) -> Policy:
    """Rounding a constant moves its sum by at most `tolerance` of that sum's size in `seen`."""
    deciding, schema, uses, rules = sketch.deciding(seen), sketch.schema, sketch.uses, []
    for place, clause in enumerate(sketch.clauses):
        own = [
            (use, with_some_others(seen, use.rows(deciding))) for use in uses if use.rule == place
        ]
        tests = [_comparison(u, schema, rows, tolerance) for u, rows in own[: len(clause.tests)]]
        formulas = tuple(
            added(_addends(_rounded(use, rows, tolerance), schema))
            for use, rows in own[len(clause.tests) :]
        )
        head: Head = clause.head if isinstance(clause.head, int) else Controls(formulas)
        if Truth.FALSE not in tests:
            parts = dict.fromkeys(
                part for part in (*clause.fixed, *tests) if part is not Truth.TRUE
            )
            rules.append(Rule(all_of(parts), head))
    last = [rule.condition for rule in rules].index(Truth.TRUE)
    return Policy(RuleList.shortened(rules[: last + 1]), schema)


def sketch_of(policy: Policy, spans: Spans = ()) -> Sketch:
    clauses, schema = [], policy.schema
    for rule in policy.rules:
        parts = [part for part in operands_of(rule.condition, "AND") if part is not Truth.TRUE]
        tests = [_test_of(part, schema) for part in parts]
        fixed = tuple(part for part, test in zip(parts, tests, strict=True) if test is None)
        controls = tuple(filter(None, (_sum_of(formula, schema) for formula in rule.formulas)))
        head = rule.head if isinstance(rule.head, int) else controls
        clauses.append(Clause(tuple(filter(None, tests)), head, fixed))
    return Sketch(tuple(clauses), schema, spans)


def with_some_others(seen: Observations, rows: NDArray[np.bool_], least: int = 16) -> Observations:
    """Pick some rows, and add a few of any kind, so that a rule that seldom decides has a scale."""
    return np.vstack([seen[rows], seen[:least]])


def _comparison(use: Use, schema: Schema, seen: Observations, tolerance: float) -> Condition:
    """The term that counts most comes first, with a weight of 1. A plain sensor is preferred."""
    spreads = np.nan_to_num(spreads_of(features(test := use.total, seen)), posinf=0)
    if not (shares := spreads * [abs(w) / max(len(t), 1) ** 3 for t, w in test.items()]).any():
        return Truth(bool(values_of(test, seen)[0] > 0))
    lead = list(test)[int(shares.argmax())]
    divided = use._replace(total={term: weight / test[lead] for term, weight in test.items()})
    weights = _rounded(divided, seen, tolerance, lead)
    constant = weights.pop(())
    left = added(_addends({lead: weights[lead]} | weights, schema))
    return Comparison(">" if test[lead] > 0 else "<", left, number(-constant))


def _rounded(
    use: Use, seen: Observations, tolerance: float, exact: Term = ()
) -> dict[Term, Fraction]:
    """The constant comes last, and makes up for what rounding the weights shifts."""
    columns, weights = features(total := use.total, seen), dict[Term, Fraction]()
    slack, constant = tolerance * use.scale(seen), total[()]
    scales = zip(total, origins_of(columns).tolist(), spreads_of(columns).tolist(), strict=True)
    for term, origin, spread in sorted(scales, key=lambda each: (len(each[0]), each[0]))[1:]:
        # A sensor that did not vary in the sample may yet vary elsewhere.
        allowed = slack / spread or tolerance * abs(total[term])
        weights[term] = Fraction(1) if term == exact else round_within(total[term], allowed)
        constant += (total[term] - float(weights[term])) * origin
    return weights | {(): round_within(constant, slack)}


def _addends(weights: dict[Term, Fraction], schema: Schema) -> list[Addend]:
    def factors(term: Term) -> tuple[Expression, ...]:
        inputs = tuple(Input(schema[place].name) for place in term)
        return (Power(inputs[0], 2),) if len(set(term)) < len(term) else inputs

    return [(weight, factors(term)) for term, weight in weights.items()]


def _test_of(part: Condition, schema: Schema) -> Sum | None:
    if not isinstance(part, Comparison) or part.operator in ("=", "!="):
        return None
    sides = (part.left, part.right) if ">" in part.operator else (part.right, part.left)
    if (test := _sum_of(operate("-", *sides), schema)) is None or len(test) == 1:
        return None
    if "=" in part.operator and not any(schema[place].is_real for term in test for place in term):
        # Whole numbers can lie on the border itself, which a test leaves out.
        test[()] += min(abs(weight) for term, weight in test.items() if term) / 2
    return test


def _sum_of(expression: Expression, schema: Schema) -> Sum | None:
    total: Sum = {(): 0.0}
    for weight, factors in addends(expression):
        inputs = [x for f in factors for x in ([f.base] * f.exponent if type(f) is Power else [f])]
        names = [each.name for each in inputs if isinstance(each, Input)]
        if len(names) < len(inputs) or len(names) > 2:
            return None
        term = tuple(sorted(map(schema.names.index, names)))
        total[term] = total.get(term, 0.0) + float(weight)
    return total
