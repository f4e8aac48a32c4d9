"""Tables of numbers whose truth is known: formulas in pieces, and labels that are only noise."""

from typing import NamedTuple

import numpy as np
import pandas as pd

COLUMNS, ROWS, NOISE = 20, 1000, 0.05  # the last is a share of the label's spread


class Planted(NamedTuple):
    x: pd.DataFrame
    y: np.ndarray
    pieces: list[set[tuple[str, ...]]]
    """The terms of each piece, as the columns that they multiply."""
    columns: set[str]


def planted(seed: int) -> Planted:
    """Two or three pieces, parted by thresholds, each with one to three lines, products or squares.

    Twice the rows are drawn, so that half can be tested on.
    """
    rng = np.random.default_rng(seed)
    draws = [
        lambda: rng.uniform(0, 10, 2 * ROWS),
        lambda: rng.uniform(-3, 3, 2 * ROWS),
        lambda: rng.normal(0, 2, 2 * ROWS),
    ]
    x = pd.DataFrame({f"x{k}": draws[rng.integers(3)]().round(2) for k in range(COLUMNS)})
    names, count = rng.choice(x.columns, 8, replace=False).tolist(), int(rng.integers(2, 4))
    y, is_open, pieces, columns = np.zeros(len(x)), np.ones(len(x), bool), [], set()
    for place in range(count):
        rows = is_open
        if place < count - 1:
            name = str(rng.choice(names))
            share = rng.uniform(0.7, 1.3) / (count - place)
            rows = (
                is_open & (x[name] > np.quantile(x[name][is_open], 1 - share).round(1)).to_numpy()
            )
            columns.add(name)
        terms = {
            tuple(sorted(rng.choice(names, rng.choice([1, 1, 2])).tolist()))
            for _ in range(rng.integers(1, 4))
        }
        y[rows] = rng.integers(-10, 11)
        for term in sorted(terms):
            product = x[list(term)].prod(axis=1).to_numpy()
            y[rows] += (rng.choice([-1, 1]) * rng.uniform(3, 9) / product.std() * product)[rows]
            columns |= set(term)
        pieces.append(terms)
        is_open = is_open & ~rows
    return Planted(x, y + rng.normal(0, NOISE * y.std(), len(y)), pieces, columns)


def noise(seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Columns of several kinds, and a label that has nothing to do with them."""
    rng = np.random.default_rng(seed)
    rows, width = int(rng.choice([40, 100, 300, 1000, 3000])), int(rng.choice([3, 10, 30]))
    draws = [
        lambda: rng.normal(size=rows),
        lambda: rng.lognormal(0, 1.2, rows),
        lambda: rng.integers(0, 6, rows),
        lambda: rng.choice(list("abcdefgh")[: rng.integers(2, 9)], rows),
    ]
    labels = [
        rng.normal(size=rows),
        rng.standard_t(2, rows),
        rng.lognormal(0, 1.5, rows),
        rng.normal(size=rows) + 50 * (rng.random(rows) < 0.02),
        rng.standard_cauchy(rows),
        rng.exponential(size=rows) * (rng.random(rows) < 0.4),
    ]
    x = pd.DataFrame({f"x{k}": draws[rng.integers(4)]() for k in range(width)})
    return x, labels[seed % len(labels)]


def terms_of(formula: object) -> set[tuple[str, ...]]:
    """Name the terms of a fitted formula as `Planted` does. Any other factor keeps its text."""
    from xcsgp.language import to_text
    from xcsgp.rules.terms import Terms

    def names(factor: object) -> list[str]:
        base, _, power = to_text(factor).partition("^")
        return [base] * int(power or 1)

    terms = (factors for _, factors in Terms.of(formula).addends if factors)
    return {tuple(sorted(name for each in term for name in names(each))) for term in terms}


def is_recovered(model: object, truth: Planted) -> bool:
    """Tell whether a model has just the true columns, and just the terms of each piece."""
    found = sorted(sorted(terms_of(each)) for each in model.rule_list.formulas)
    is_same = found == sorted(map(sorted, truth.pieces))
    return is_same and {column.name for column in model.used_columns} == truth.columns
