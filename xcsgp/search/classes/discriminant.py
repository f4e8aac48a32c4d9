"""Fisher's linear discriminant, which scores all the classes at once."""

import numpy as np

from xcsgp.search.objectives.likelihood import Likelihood
from xcsgp.search.quantities import Floats

RIDGE = 0.02  # of a column's variance, since it may not vary within the classes at all


def discriminant(columns: Floats, likelihood: Likelihood) -> Floats:
    """Return `[class, row]`: what `[row, column]`, at mean 0 and spread 1, adds to the log odds."""
    labels, weights = likelihood.labels, likelihood.weights
    sums = np.zeros((likelihood.kinds, columns.shape[1]))
    np.add.at(sums, labels, columns * weights[:, None])
    means = sums / np.bincount(labels, weights, likelihood.kinds).clip(1e-9)[:, None]
    within = columns - means[labels]
    covariance = (within.T * weights) @ within / weights.sum() + RIDGE * np.eye(columns.shape[1])
    slopes = np.linalg.solve(covariance, means.T).T
    return np.asarray(slopes @ columns.T - (slopes * means).sum(axis=1, keepdims=True) / 2)
