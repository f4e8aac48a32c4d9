"""Find a list of rules that says where each of some formulas holds."""

from typing import NamedTuple

import numpy as np

from xcsgp.language import Condition, count_nodes, input_names, to_text
from xcsgp.language.domain import from_count
from xcsgp.language.schema import Schema
from xcsgp.language.sums import added, size_of
from xcsgp.language.syntax import Comparison, Truth, comparisons_in, is_threshold, number
from xcsgp.language.tidy import tidy
from xcsgp.learners.agents.fitting import fit_policy
from xcsgp.learners.functions.sample import Sample
from xcsgp.learners.semantic.tree_search.polynomials import PolynomialFitter, Product, RoundedSum
from xcsgp.rules.rule_list import Rule, RuleList
from xcsgp.search.consensus.polynomials import Rows
from xcsgp.search.quantities import Floats
from xcsgp.settings import Settings

TELLING = 0.3  # of a gross miss: the difference in loss at which a row takes a side
# A border is fitted to some rows, and then again with some of those that it got wrong.
FITTED_ROWS, ADDED_ROWS, ROUNDS = 512, 64, 8
MOST_TERMS, NODE_COST = 8, 0.1
HOPELESS = 0.05  # the share of wrong rows at which one comparison is given up
PATIENCE = 1  # rounds, after which each must leave fewer rows wrong
LIST_ROWS = 4000
PLAIN = 4  # the numbers up to which a border is taken for no mere fit to the points


class _Border(NamedTuple):
    cost: float
    head: int
    condition: Condition


def bordered(
    sample: Sample, losses: Floats, settings: Settings, rng: np.random.Generator, allowance: float
) -> RuleList:
    """Return rules that end in places among the formulas. `losses[formula, row]` are 0 to 1.

    One fitted comparison for each formula is tried first. If those lose more than an `allowance`,
    the list search goes on from there, since a piece may need several.
    """
    peeled = _peeled(sample, losses, rng)
    plain = [to_text(rule.condition) for rule in peeled[:-1] if _is_plain(rule.condition)]
    is_doubted = not allowance and len(plain) < len(peeled) - 1
    if _regret(sample, peeled, losses) <= allowance and not is_doubted:
        return peeled
    blocks = [*settings.blocks, *plain]
    rows, given = (
        rng.permutation(len(sample))[:LIST_ROWS],
        settings.model_copy(update={"blocks": blocks}),
    )
    (_, searched), *_ = fit_policy(
        Schema.of(sample.domain), sample.inputs[rows], losses.T[rows] / 2, given, rng
    )
    return min(peeled, searched, key=lambda rules: _cost(sample, rules, losses))


def _cost(sample: Sample, rules: RuleList, losses: Floats) -> float:
    return _regret(sample, rules, losses) + NODE_COST * sum(count_nodes(c) for c, _ in rules)


def _is_plain(condition: Condition) -> bool:
    """A polynomial of one input only spells thresholds."""
    is_roundabout = len(input_names(condition)) == 1 and not all(
        map(is_threshold, comparisons_in(condition))
    )
    return size_of(condition) <= PLAIN and not is_roundabout


def _regret(sample: Sample, rules: RuleList, losses: Floats) -> float:
    """Return what the rows that clearly take a side lose, beside their best formula."""
    heads = sample.heads(rules)
    more = losses[heads, np.arange(len(sample))] - losses.min(axis=0)
    return float(more[more > TELLING].sum())


def _peeled(sample: Sample, losses: Floats, rng: np.random.Generator) -> RuleList:
    """Cut off the piece that one comparison cuts off best, and go on with the rest."""
    rows, heads, rules = np.arange(len(sample)), list(range(len(losses))), []
    while len(heads) > 1:
        found = []
        for head in heads:
            others = losses[[other for other in heads if other != head]].min(axis=0)
            gains = others - losses[head]
            found += _borders(sample, rows[abs(gains[rows]) > TELLING], gains, head, rng)
        if not found:
            break
        best = min(found, key=lambda border: border.cost)
        rules.append(Rule(best.condition, best.head))
        heads.remove(best.head)
        rows = rows[~sample.reals.holds(best.condition)[rows]]
    last = min(heads, key=lambda head: losses[head, rows].sum())
    return RuleList([*rules, Rule(Truth.TRUE, last)])


def _borders(
    sample: Sample, rows: Rows, gains: Floats, head: int, rng: np.random.Generator
) -> list[_Border]:
    """Fit comparisons that hold on those of some rows where a formula gains."""
    places = np.array([each.places for each in sample.domain.inputs])
    factors = [k for k, each in enumerate(sample.domain.inputs) if not each.is_bit]
    is_wanted, fitted, found = gains > 0, rng.permutation(rows)[:FITTED_ROWS], []
    if not 0 < is_wanted[fitted].sum() < len(fitted):
        return []

    def fitter_of(some: Rows) -> PolynomialFitter:
        return PolynomialFitter(sample.points[some], places, is_wanted[some], factors)

    terms: list[Product] = []
    whole, most_wrong = fitter_of(rows), HOPELESS * len(rows)
    is_exact = bool((abs(gains[rows]) == 1).all())
    for _ in range(ROUNDS):
        if (total := fitter_of(fitted).fit(terms, MOST_TERMS, NODE_COST)) is None:
            break
        condition, terms = _comparison(total := whole.recut(total), sample), total.terms
        wrong = rows[sample.reals.holds(condition)[rows] != is_wanted[rows]]
        found.append(_Border(abs(gains[wrong]).sum() + NODE_COST * total.size, head, condition))
        if not 0 < len(wrong) < most_wrong:
            break
        most_wrong = len(wrong) if len(found) > PATIENCE else most_wrong
        more = rng.permutation(wrong)[:ADDED_ROWS]
        if not is_exact:  # most rows on the wrong side are noise, and would mislead
            nearest = rows[np.argsort(abs(whole.margins(total)), kind="stable")]
            more = rng.permutation(nearest[: 4 * max(len(wrong), FITTED_ROWS)])[:FITTED_ROWS]
        fitted = np.union1d(fitted, more)
    return found


def _comparison(total: RoundedSum, sample: Sample) -> Condition:
    pairs = zip(total.coefficients, total.terms, strict=True)
    side = added((weight, tuple(sample.names[k] for k in term)) for weight, term in pairs)
    comparison = Comparison(">", side, number(from_count(total.constant, total.places)))
    return tidy(comparison, {each.name for each in sample.domain.integers})
