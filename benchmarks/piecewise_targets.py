"""Random functions of two to four polynomial pieces, with slanted or curved borders."""

from typing import NamedTuple

import numpy as np

from xcsgp.language import matches, parse, parse_function, parse_ranges, resolve_domain
from xcsgp.language.functions import Reals

DOMAINS = "0..9", "-5..5", "0..99", "0.0..1.0", "-2.0..2.0"
SMALLEST_PIECE = 0.08  # of the domain


class Piecewise(NamedTuple):
    text: str
    inputs: list[str]
    domain: str
    formulas: list[str]


def piecewise(seed: int) -> Piecewise:
    """Each border takes a piece from what the earlier ones left, as a list of rules does."""
    rng = np.random.default_rng(seed)
    names, ends = [f"X{k}" for k in range(rng.integers(2, 6))], str(rng.choice(DOMAINS))
    domain, pieces = resolve_domain(names, parse_ranges([ends])), int(rng.integers(2, 5))
    columns, left = domain.columns(domain.sample(4000, rng)), np.ones(4000, bool)
    formulas: list[str] = []
    borders: list[str] = []
    while len(formulas) < pieces:
        if (formula := _sum(rng, names, rng.integers(1, 4), 3, True)) not in formulas:
            formulas.append(formula)
    while len(borders) < pieces - 1:
        side = _sum(rng, names, 2, int(rng.integers(1, 3)), False)
        values = Reals(columns, 4000).values(parse_function(side))
        bound = float(f"{np.quantile(values[left], rng.uniform(0.2, 0.8)):.2g}")
        border = f"{side} > {np.format_float_positional(bound, 2, trim='-')}"
        holds, later = matches(parse(border), columns), pieces - 1 - len(borders)
        shares = (left & holds).mean(), (left & ~holds).mean() / later
        if min(shares) > SMALLEST_PIECE:
            borders, left = [*borders, border], left & ~holds
    terms = []
    for place, formula in enumerate(formulas):
        tests = [f"NOT ({border})" for border in borders[:place]] + borders[place : place + 1]
        terms.append(f"[{' AND '.join(tests)}]*({formula})")
    return Piecewise(" + ".join(terms), names, ends, formulas)


def _sum(rng: np.random.Generator, names: list[str], count: int, degree: int, lifted: bool) -> str:
    products: set[str] = set()
    while len(products) < count:
        factors = min(degree, rng.choice([1, 2, 3], p=[0.5, 0.4, 0.1]))
        products.add("*".join(sorted(rng.choice(names, factors))))
    weights = rng.choice([-5, -3, -2, -1, 1, 1, 2, 3, 4], count)
    terms = [f"{weight}*{each}" for weight, each in zip(weights, sorted(products), strict=True)]
    return " + ".join(terms + [str(rng.integers(-9, 10))] * lifted).replace("+ -", "- ")
