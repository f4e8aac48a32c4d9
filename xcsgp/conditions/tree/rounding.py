"""Find the lanes of floats in which rounding could decide."""

import numpy as np

from xcsgp.conditions.bits import NONE
from xcsgp.conditions.tree.lanes import Floats
from xcsgp.jit import kernel

# A difference is trusted if it is this share of its terms' size. That is more than the rounding
# of 199 nodes, and more than the SQL export takes for a tie.
TIE = 4e-14
SMALLEST, LARGEST = 1e-100, 1e120  # sizes that stay clear of underflow and overflow in any unit


@kernel
def not_whole(values: Floats) -> np.uint64:
    """Find the lanes that are not whole, the missing ones among them."""
    word = NONE
    for lane in range(64):
        word |= np.uint64(np.floor(values[lane]) != values[lane]) << np.uint64(lane)
    return word


@kernel
def too_large(sizes: Floats) -> np.uint64:
    word = NONE
    for lane in range(64):
        word |= np.uint64(TIE * sizes[lane] < 1) << np.uint64(lane)
    return ~word


@kernel
def near_zero(values: Floats, sizes: Floats) -> np.uint64:
    word = NONE
    for lane in range(64):
        value, size = values[lane], sizes[lane]
        clear = ((abs(value) > TIE * size) & (size < LARGEST)) | ((value == 0) & (size == 0))
        word |= np.uint64(clear) << np.uint64(lane)
    return ~word
