"""Points side by side, 64 at a time, and the stack that a tree is evaluated on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions.bits import Words, words_for
from xcsgp.jit import kernel
from xcsgp.jit.references import by_reference
from xcsgp.jit.vectors import aligned_zeros

Lanes = NDArray[np.int64]
"""Points as [word, column, lane], or a part of that. Row r is lane r % 64 of word r // 64."""
Homes = NDArray[np.int64]
"""[input]: its column in the lanes. Empty if every input has the column of its own number.

A yes/no input needs one lane for all 64 rows. Such lanes fill the last columns, and the home of
such an input is `~(64*column + lane)`.
"""
NO_HOMES: Homes = np.zeros(0, np.int64)


@by_reference
class Stack(NamedTuple):
    """Working space, indexed by depth."""

    numerators: Lanes  # [depth, lane]
    denominators: Lanes  # [depth, lane], positive; used only by trees that divide
    places: NDArray[np.int64]  # the decimal places that each number is counted in
    truths: Words
    bounds: NDArray[np.float64]  # [depth, 2]: on the magnitudes of numerator and denominator
    homes: Homes


def new_stack(max_nodes: int, homes: Homes = NO_HOMES) -> Stack:
    depth = max_nodes // 2 + 2
    numerators, denominators = aligned_zeros((2, depth, 64), np.int64)
    places, truths = np.zeros(depth, np.int64), np.zeros(depth, np.uint64)
    return Stack(numerators, denominators, places, truths, np.zeros((depth, 2)), homes)


def new_homes(is_bit: NDArray[np.bool_]) -> Homes:
    if not is_bit.any():
        return NO_HOMES
    packed = 64 * np.count_nonzero(~is_bit) + np.cumsum(is_bit) - 1
    return np.where(is_bit, ~packed, np.cumsum(~is_bit) - 1)


def as_lanes(points: NDArray[np.int64], homes: Homes = NO_HOMES) -> Lanes:
    """Arrange a table as [word, column, lane]. Rows from its start pad the last word."""
    padded = np.resize(points, (words_for(len(points)), 64, points.shape[1])).transpose(0, 2, 1)
    if not len(homes):
        return np.ascontiguousarray(padded)
    bits = np.ascontiguousarray(padded.astype(np.uint8)[:, homes < 0])
    packed = np.zeros((len(padded), 64 * words_for(bits.shape[1])), np.int64)
    packed[:, : bits.shape[1]] = np.packbits(bits, axis=2, bitorder="little").view(np.int64)[..., 0]
    parts = [padded[:, homes >= 0], packed.reshape(len(padded), packed.shape[1] // 64, 64)]
    return np.ascontiguousarray(np.concatenate(parts, axis=1))


def as_points(lanes: Lanes, rows: NDArray[np.intp], homes: Homes) -> NDArray[np.int64]:
    """Take some rows back out of lanes."""
    words, places = rows[:, None] >> 6, rows[:, None] & 63
    if not len(homes):
        return lanes[words[:, 0], :, places[:, 0]]
    cells = lanes.reshape(len(lanes), -1)[words, np.where(homes < 0, ~homes, 64 * homes + places)]
    return np.where(homes < 0, cells >> places & 1, cells)


@kernel
def bits_at(lanes: Lanes, home: int) -> np.uint64:
    """Return a yes/no input on 64 rows."""
    return np.uint64(np.int64(lanes[~home >> 6, ~home & 63]))


@kernel
def number_at(lanes: Lanes, homes: Homes, number: int, row: int) -> int:
    """Return an input that is not yes/no, on one row of a whole table."""
    return lanes[row >> 6, homes[number] if len(homes) else number, row & 63]


@kernel
def copy_row(source: Lanes, row: int, target: Lanes, place: int, homes: Homes) -> None:
    """Copy a row from one word's lanes to another's."""
    for column in range(0 if len(homes) else len(source)):
        target[column, place] = source[column, row]
    for home in homes:
        if home >= 0:
            target[home, place] = source[home, row]
        else:
            column, lane = ~home >> 6, ~home & 63
            differs = (source[column, lane] >> row ^ target[column, lane] >> place) & 1
            target[column, lane] ^= differs << place
