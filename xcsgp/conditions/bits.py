"""Bitsets as arrays of 64-bit words."""

from typing import Any

import numpy as np
from numba import int64
from numba.core.cgutils import true_bit
from numpy.typing import NDArray

from xcsgp.jit import kernel
from xcsgp.jit.instructions import instruction

Words = NDArray[np.uint64]

# numba turns a mix of signed and unsigned integers into floats, so constants are unsigned too.
NONE = np.uint64(0)
ONE = np.uint64(1)
ALL = ~NONE
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def words_for(bits: int) -> int:
    return -(-bits // 64)


def as_words(rows: NDArray[np.bool_]) -> Words:
    words = np.zeros(words_for(len(rows)), np.uint64)
    packed = np.packbits(rows, bitorder="little")
    words.view(np.uint8)[: len(packed)] = packed
    return words


def as_rows(words: Words, count: int) -> NDArray[np.bool_]:
    return np.unpackbits(
        np.ascontiguousarray(words).view(np.uint8), count=count, bitorder="little"
    ).view(np.bool_)


def count_bits(word: np.uint64) -> int:
    return int(word).bit_count()


def lowest_bit(word: np.uint64) -> int:
    """Return the position of the lowest 1 in a word that is not zero."""
    return (int(word) & -int(word)).bit_length() - 1


@instruction(count_bits)
def _ctpop(word: Any) -> Any:
    return int64(word), lambda _, builder, value: builder.ctpop(value)


@instruction(lowest_bit)
def _cttz(word: Any) -> Any:
    return int64(word), lambda _, builder, value: builder.cttz(value, true_bit)


@kernel
def bit(position: int) -> np.uint64:
    """Return a position's mask within its word, which is word `position >> 6`."""
    return ONE << np.uint64(position & 63)


@kernel
def below(count: int) -> np.uint64:
    """Return a word whose lowest `count` bits are 1. Any integer will do."""
    if count >= 64:
        return ALL
    return bit(max(count, 0)) - ONE


@kernel
def mix(digest: np.uint64, word: np.uint64) -> np.uint64:
    """Fold a word into a hash."""
    digest = (digest ^ word) * _MIXER
    return digest ^ (digest >> np.uint64(29))
