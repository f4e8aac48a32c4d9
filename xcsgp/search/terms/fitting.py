"""A sum of given terms: its fit, its rounding and its text."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.language.sums import Addend
from xcsgp.search.quantities import Floats
from xcsgp.search.terms.factors import Shape, Term, size_of_terms
from xcsgp.search.terms.responses import Response
from xcsgp.search.terms.rounding import Rounded, rounded
from xcsgp.search.terms.stock import Stock

MOST_STEPS, CONVERGED = 20, 0.05  # twice the gain in log likelihood at which a step is the last
FAINT = 1e-9  # of a term's curvature: a ridge that only keeps the equations solvable


class Sum(NamedTuple):
    terms: tuple[Term, ...]
    beta: Floats
    """In the table's units. The last is the constant."""
    covariance: Floats
    scores: Floats
    """On the rows that it was fitted to."""
    cost: float
    spreads: Floats
    """How far each term moves the score."""
    overlap: float = 0.0
    """The bits that the terms share, as the determinant of their correlations tells."""
    contrary: int = 0
    """How many terms point another way than they would alone."""

    @property
    def size(self) -> int:
        return size_of_terms(self.terms)

    def everywhere(self, stock: Stock) -> Floats:
        scores = np.full(len(stock.objective.weights), self.beta[-1])
        return sum(
            (b * stock.values(t) for t, b in zip(self.terms, self.beta, strict=False)), scores
        )

    def rounded(self, stock: Stock, slack: float, direction: int, unit: float | None) -> Rounded:
        """With a `unit`, the coefficients are points of that worth, and a test's are whole."""
        signs = np.array([direction * (stock.sign(term) or 0) for term in self.terms] + [0])
        whole = np.append(self.are_tests, False) & (unit is not None)
        unit = unit or 1.0
        return rounded(self.beta / unit, self.covariance / unit**2, slack, signs, whole)

    @property
    def are_tests(self) -> NDArray[np.bool_]:
        return np.array(list(map(is_test, self.terms)), np.bool_)

    def addends(self, stock: Stock, values: Rounded) -> list[Addend]:
        """Spell the terms, without the constant. Those of one column stand together."""
        keys = [tuple(sorted({n for f in t for n in f.quantity.columns})) for t in self.terms]
        spreads = np.round(8 * self.spreads / (self.spreads.max(initial=0) or 1))
        order = sorted(
            range(len(keys)),
            key=lambda k: (
                len(keys[k]),
                -max(s for key, s in zip(keys, spreads, strict=True) if key == keys[k]),
                keys[k],
                [(f.has_constant, f.place) for f in self.terms[k]],
                -self.beta[k],
            ),
        )
        return [(values.values[k], stock.spelt(self.terms[k])) for k in order if values.values[k]]


def fit_sum(
    design: Floats, response: Response, scores: Floats, are_tests: list[bool], ridge: float
) -> Sum:
    """Fit `design[term, row]` and a constant by Newton's method, from some scores."""
    means = design.mean(axis=1)
    spreads = design.std(axis=1)
    scales = np.append(np.where(are_tests, 0.5, spreads), 1)
    design = np.vstack([(design - means[:, None]) / scales[:-1, None], np.ones(len(scores))])
    penalty = np.append(np.full(len(means), ridge), 0 if response.has_spread else FAINT**0.5)

    def cost(beta: Floats) -> float:
        return response.bits(beta @ design) + float(penalty @ beta**2) / (2 * math.log(2))

    beta, bits = np.zeros(len(design)), math.inf
    for _ in range(MOST_STEPS):
        pulls, curvatures = response.slopes(scores)
        weighed = design * np.sqrt(curvatures)
        hessian = weighed @ weighed.T
        hessian += np.diag(penalty + FAINT * np.append(hessian.diagonal()[:-1], 0))
        step = np.linalg.solve(hessian, design @ (curvatures * scores + pulls)) - beta
        is_last = bits < math.inf and step @ hessian @ step < CONVERGED
        # A full step from afar can overshoot.
        limit = math.inf if response.has_spread else cost(beta) if bits == math.inf else bits
        while (bits := cost(beta + step)) > limit and abs(step).max() > FAINT:
            step /= 4
        beta += step
        scores = beta @ design
        if is_last:
            break
    units = np.diag(1 / scales)
    units[-1, :-1] = -means / scales[:-1]
    covariance = units @ np.linalg.inv(hessian) @ units.T
    gram = hessian[:-1, :-1] - np.outer(hessian[-1, :-1], hessian[-1, :-1]) / hessian[-1, -1]
    overlap = (np.log(gram.diagonal()).sum() - np.linalg.slogdet(gram)[1]) / math.log(2)
    tangle = float(overlap), int(np.count_nonzero(beta[:-1] * (gram @ beta[:-1]) < 0))
    spreads *= abs(beta / scales)[:-1]
    return Sum((), units @ beta, covariance, scores, bits, spreads, *tangle)


def is_test(term: Term) -> bool:
    return all(f.is_test or (f.shape is Shape.LINE and f.quantity.is_test) for f in term)
