"""Random formulas and scorecards for a table, with every kind of term that a search may give."""

from fractions import Fraction

import numpy as np

from xcsgp.data.table import missing_in
from xcsgp.language import syntax, to_text
from xcsgp.language.sums import added
from xcsgp.language.syntax import Call, Comparison, Indicator, Input, Number, Truth, operate
from xcsgp.rules import Rule, RuleList
from xcsgp.rules.odds import Odds


def drawn_rules(rng, table):
    """Return rules for a table's label, and their odds if they are a scorecard's."""
    if not table.classes:
        conditions = [a_test(rng, table) for _ in range(rng.choice([0, 0, 1, 2]))]
        return RuleList(Rule(c, a_formula(rng, table)) for c in [*conditions, Truth.TRUE]), None
    unit = rng.choice([1, 1, Fraction(1, 10)])

    def points(count):
        tests = (
            [Indicator(a_test(rng, table)) for _ in range(rng.choice([1, 1, 2]))]
            for _ in range(count)
        )
        return [(unit * rng.choice([-3, -2, -1, 1, 2, 3]), tuple(each)) for each in tests]

    order = rng.sample(range(len(table.classes)), len(table.classes))
    sums = {place: points(rng.randint(1, 6)) for place in order}
    sums[order[-1]] = [(unit * rng.randint(-2, 2), ())] if rng.random() < 0.7 else points(2)
    # Only one score calculates with cells, since floats cannot tell two huge scores apart.
    for column in table.columns:
        if column.holds_numbers and rng.random() < 0.4:
            factor, size = a_factor(rng, table, column, with_logs=False)
            sums[order[0]].append((rounded(rng.uniform(-2, 2) / size), (factor,)))
    scores = [to_text(added(sums[place])) for place in sorted(sums)]
    odds = Odds(scores=scores, shifts=[rng.choice([0, 0, -1.5]) for _ in order], doubling=2.5)
    odds = odds.model_copy(update={"first_wins": rng.choice([False, True])})
    return odds.rule_list(order), odds


def a_formula(rng, table):
    numbers, terms = [c for c in table.columns if c.holds_numbers], [(rounded(rng.gauss(0, 3)), ())]
    for _ in range(rng.randint(0, 7)):
        factors, size = [], 1.0
        for _ in range(rng.choice([1, 1, 2, 3])):
            factor, own = Indicator(a_test(rng, table)), 1.0
            # No product may leave the range of floats.
            usable = [c for c in numbers if not factors or is_tame(table.cells[c.name])]
            if usable and 1e-50 < size < 1e50 and rng.random() < 0.6:
                factor, own = a_factor(rng, table, rng.choice(usable), with_logs=True)
            factors.append(factor)
            size *= own
        terms.append((rounded(rng.gauss(0, 1) / size), tuple(factors)))
    total = added(terms)
    power = rng.choice([Call("exp", total), operate("min", Call("exp", total), Number(50))])
    return rng.choice([total, total, power, operate("max", total, Number(0))])


def a_factor(rng, table, column, with_logs):
    """Return something of a column, and about how large that gets."""
    x, cells = Input(column.name), known_cells(table, column).astype(float)
    knot, size = syntax.number(rounded(rng.choice(cells))), abs(cells).max() or 1.0
    kinds = [x, x, operate("min", x, knot), operate("max", x, knot)]
    kinds += [operate("max", operate("-", *pair), Number(0)) for pair in [(x, knot), (knot, x)]]
    if with_logs and knot.value > 0 and rng.random() < 0.3:
        return Call("log", x if cells.min() > 0 else operate("max", x, knot)), 1.0
    return rng.choice(kinds), size


def a_test(rng, table):
    column = rng.choice(table.columns)
    cell, sign = rng.choice(known_cells(table, column)), rng.choice([">", "<="])
    if rng.random() < 0.15:
        return syntax.is_missing(column.name, rng.random() < 0.8)
    if column.holds_words:
        words = rng.choices(column.categories, k=rng.choice([1, 1, 2]))
        return syntax.is_among(column.name, words, rng.random() < 0.7)
    if column.holds_numbers:
        return Comparison(sign, Input(column.name), syntax.number(rounded(cell)))
    return Comparison(sign, Input(column.name), syntax.Date(cell.item()))


def known_cells(table, column):
    return table.cells[column.name][~missing_in(table.cells[column.name])]


def is_tame(cells):
    sizes = abs(cells.astype(float))
    return not np.any((sizes > 1e50) | ((sizes > 0) & (sizes < 1e-50)))


def rounded(number):
    return Fraction(f"{number:.3g}")
