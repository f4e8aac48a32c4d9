"""Sets of rows as Python integers: bit k stands for row k."""

import numpy as np
from numpy.typing import NDArray


def to_bits(flags: NDArray[np.bool_]) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def to_flags(bits: int, rows: int) -> NDArray[np.bool_]:
    packed = np.frombuffer(bits.to_bytes(-(-rows // 8), "little"), dtype=np.uint8)
    return np.unpackbits(packed, count=rows, bitorder="little").view(np.bool_)


def first_row(bits: int) -> int:
    """Return the lowest set bit's position, or -1 if there is none."""
    return (bits & -bits).bit_length() - 1
