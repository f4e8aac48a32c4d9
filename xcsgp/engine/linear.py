"""XCSF's computed predictions (Wilson 2002), which a user's `prediction` may replace.

A classifier keeps one row of floats. `inputs` holds 1 and then each input, scaled to lie from -1
to 1, and `terms` is its length.

- An offspring has its parent's weights. With RLS its matrix starts afresh, at `rls_delta` times the
  identity.
- With `rls_lambda` below 1, RLS forgets only along the latest point. A condition often fixes some
  inputs, and forgetting along those would overflow the matrix.
- In a multi-step problem, a payoff is kept within what the rewards seen so far could add up to.
  Lines that learn from one another may otherwise diverge.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.rng import Rng
from xcsgp.engine.parameters import Parameters
from xcsgp.jit import kernel, operation

Row = NDArray[np.float64]
Inputs = Any
"""An array of floats, or a tuple of them."""


@operation
def size(parameters: Parameters, terms: int) -> int:
    """Return the length of a row. That of RLS has the weights, the gains, and then a matrix."""
    return terms * (terms + 2) if parameters.rls else terms


@operation
def start(parameters: Parameters, row: Row, terms: int) -> None:
    """Fill in the row of a classifier that inherits nothing. It holds zeros."""
    row[0] = parameters.initial_prediction
    if parameters.rls:
        reset_rls(parameters, row, terms)


@operation
def inherit(parameters: Parameters, row: Row, terms: int, rng: Rng) -> None:
    """Adapt an offspring's copy of its parent's row."""
    if parameters.rls:  # what the parent was sure of need not hold under another condition
        reset_rls(parameters, row, terms)


@operation
def compute(parameters: Parameters, row: Row, inputs: Inputs) -> float:
    """Return the reward that a classifier expects."""
    if len(inputs) == 2:
        return weighted_sum(row, (inputs[0], inputs[1]))
    if len(inputs) == 3:
        return weighted_sum(row, (inputs[0], inputs[1], inputs[2]))
    return weighted_sum(row, inputs)


@operation
def update(parameters: Parameters, row: Row, inputs: Inputs, reward: float) -> None:
    """Learn from one reward."""
    if not parameters.rls:
        nlms(parameters, row, inputs, reward)
    elif len(inputs) == 2:  # the loops over a tuple are unrolled
        rls(parameters, row, (inputs[0], inputs[1]), reward)
    elif len(inputs) == 3:
        rls(parameters, row, (inputs[0], inputs[1], inputs[2]), reward)
    else:
        rls(parameters, row, inputs, reward)


@kernel
def weighted_sum(row: Row, inputs: Inputs) -> float:
    total = 0.0
    for i in range(len(inputs)):
        total += row[i] * inputs[i]
    return total


@kernel
def nlms(parameters: Parameters, row: Row, inputs: Inputs, reward: float) -> None:
    """Normalized least mean squares: remove a fixed share of the miss at this point."""
    step = parameters.eta * (reward - weighted_sum(row, inputs)) / weighted_sum(inputs, inputs)
    for i in range(len(inputs)):
        row[i] += step * inputs[i]


@kernel
def reset_rls(parameters: Parameters, row: Row, terms: int) -> None:
    for i in range(terms):
        for j in range(terms):
            row[(2 + i) * terms + j] = parameters.rls_delta * (i == j)


@kernel
def rls(parameters: Parameters, row: Row, inputs: Inputs, reward: float) -> None:
    """Recursive least squares. It forgets only along the latest point.

    A condition often fixes some inputs, and forgetting along those would overflow the matrix.
    """
    terms, doubt, keep = len(inputs), 0.0, parameters.rls_lambda
    miss = reward - weighted_sum(row, inputs)
    for i in range(terms):
        gain = 0.0
        for j in range(terms):
            gain += row[np.uint64((2 + i) * terms + j)] * inputs[j]
        row[np.uint64(terms + i)] = gain
        doubt += gain * inputs[i]
    if not doubt > 0.0:  # which only rounding can cause
        reset_rls(parameters, row, terms)
        return
    share = 1.0 / (1.0 + doubt)
    shrink = share if keep == 1.0 else share * (1.0 - (1.0 - keep) / (keep * doubt))
    for i in range(terms):
        gain = row[np.uint64(terms + i)]
        row[i] += share * miss * gain
        for j in range(terms):
            row[np.uint64((2 + i) * terms + j)] -= shrink * (gain * row[np.uint64(terms + j)])
