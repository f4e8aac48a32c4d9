"""The learner's random numbers: numpy's SFC64 stream, inlined, with its state in a plain array."""

import numpy as np
from numpy.typing import NDArray

from xcsgp.jit import kernel

Rng = NDArray[np.uint64]


def new_rng(*seed: int) -> Rng:
    return np.array(np.random.SFC64(seed).state["state"]["state"], dtype=np.uint64)


@kernel
def uniform(rng: Rng) -> float:
    """Draw from [0, 1)."""
    a, b, c, counter = rng[0], rng[1], rng[2], rng[3]
    word = a + b + counter
    rng[0] = b ^ (b >> np.uint64(11))
    rng[1] = c + (c << np.uint64(3))
    rng[2] = ((c << np.uint64(24)) | (c >> np.uint64(40))) + word
    rng[3] = counter + np.uint64(1)
    return float(np.int64(word >> np.uint64(11))) * 2.0**-53


@kernel
def chance(rng: Rng, probability: float) -> bool:
    return uniform(rng) < probability


@kernel
def pick(rng: Rng, count: int) -> int:
    """Draw from 0 .. count - 1."""
    return int(uniform(rng) * count)


@kernel
def failures_before_success(rng: Rng, probability: float) -> int:
    """Skip the trials that fail, with one draw instead of one each."""
    if probability <= 0.0:
        return 1 << 40
    if probability >= 1.0:
        return 0
    return int(min(np.log(1.0 - uniform(rng)) / np.log1p(-probability), 2.0**40))
