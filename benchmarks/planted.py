"""Tables whose truth is known: random labels, and planted rules under noise."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Labelled = tuple[pd.DataFrame, NDArray[np.int64]]
ROWS, COLUMNS, WRONG = 1600, 100, 0.15

# Each has the kind of its columns, how many the rule reads, and the rule on those.
PLANTED: dict[str, tuple[str, int, Callable[..., NDArray[np.bool_]]]] = {
    "`a > 0.4 AND b < 0.6`": ("reals", 2, lambda a, b: (a > 0.4) & (b < 0.6)),
    "two clauses of two bounds": (
        "reals",
        4,
        lambda a, b, c, d: (a > 0.5) & (b > 0.5) | (c < 0.4) & (d > 0.4),
    ),
    "`a + b - c > 0.5`": ("reals", 3, lambda a, b, c: a + b - c > 0.5),
    "`a*b > 0.25`": ("reals", 2, lambda a, b: a * b > 0.25),
    "`a > 0 AND b > 0 AND c < 2`": ("genotypes", 3, lambda a, b, c: (a > 0) & (b > 0) & (c < 2)),
    "pure: just one of two is above 0.5": ("reals", 2, lambda a, b: (a > 0.5) ^ (b > 0.5)),
    "pure: just one of two is 1": ("genotypes", 2, lambda a, b: (a == 1) ^ (b == 1)),
    "pure: the parity of four": ("bits", 4, lambda *bits: sum(bits) % 2 == 1),
}


def columns_of(kind: str, rows: int, count: int, rng: np.random.Generator) -> NDArray[np.generic]:
    makers = {
        "reals": lambda: rng.random((rows, count)).round(3),
        "bits": lambda: rng.integers(2, size=(rows, count)),
        "genotypes": lambda: rng.binomial(2, 0.5, (rows, count)),
        "integers": lambda: rng.integers(100, size=(rows, count)),
        "words": lambda: rng.choice(list("abcdef"), (rows, count)),
    }
    return makers[kind]()


def random_labels(seed: int) -> Labelled:
    """Of 20 to 3,000 rows, 1 to 100 columns of one kind or of all, and 2 to 5 classes."""
    rng = np.random.default_rng(seed)
    rows, count = (int(np.exp(rng.uniform(*np.log(ends)))) for ends in ((20, 3000), (1, 101)))
    kinds = rng.choice(["reals", "bits", "genotypes", "integers", "words"], count)
    kinds = kinds if seed % 2 else [kinds[0]] * count
    x = pd.DataFrame(
        {f"x{k}": columns_of(kind, rows, 1, rng)[:, 0] for k, kind in enumerate(kinds)}
    )
    shares = [[0.5, 0.5], [0.7, 0.3], [0.95, 0.05], [1 / 3] * 3, [0.2] * 5][rng.integers(5)]
    return x, rng.permutation([0, 1, *rng.choice(len(shares), rows - 2, p=shares)])


def planted(name: str, seed: int) -> tuple[Labelled, list[str]]:
    """Also return the columns that the rule reads."""
    rng, (kind, count, rule) = np.random.default_rng(seed), PLANTED[name]
    x = pd.DataFrame(columns_of(kind, ROWS, COLUMNS, rng)).add_prefix("x")
    names = rng.permutation(x.columns)[:count].tolist()
    truth = rule(*(x[each].to_numpy() for each in names))
    return (x, (truth ^ (rng.random(ROWS) < WRONG)).astype(np.int64)), names
