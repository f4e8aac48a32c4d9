"""How strongly counts of rows speak against chance, in bits. The counts may be arrays."""

from typing import Any

import numpy as np

from xcsgp.jit import kernel


@kernel
def contrast(hits: Any, misses: Any, other_hits: Any, other_misses: Any) -> Any:
    """Return the evidence that one group of rows is purer than another. Negative is the reverse."""
    together = _length(hits + other_hits, misses + other_misses)
    bits = together - _length(hits, misses) - _length(other_hits, other_misses)
    return bits * np.sign(hits * other_misses - misses * other_hits)


@kernel
def lead(hits: int, misses: int, rate: float) -> float:
    """Return the evidence that the share of hits is above a rate, or 0 if it is not."""
    share = hits / (hits + misses)
    if share <= rate:
        return 0.0
    bits = hits * np.log2(share / rate)
    return bits + misses * np.log2((1 - share) / (1 - rate)) if misses else bits


@kernel
def _length(hits: Any, misses: Any) -> Any:
    """Return the bits that it takes to say which rows are the hits."""
    return _weighed(hits + misses) - _weighed(hits) - _weighed(misses)


@kernel
def _weighed(count: Any) -> Any:
    return count * np.log2(np.maximum(count, 1))
