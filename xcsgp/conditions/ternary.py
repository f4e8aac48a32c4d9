"""Ternary conditions: strings of 0, 1 and #, of any length."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions import interface
from xcsgp.conditions.bits import NONE, ONE, Words, below, bit, count_bits, mix, words_for
from xcsgp.conditions.parts import Holdings, Parts, is_flipped, new_parts
from xcsgp.conditions.rng import Rng, chance, pick, uniform
from xcsgp.errors import DomainError
from xcsgp.jit import entry_point, implements, kernel
from xcsgp.jit.references import by_reference
from xcsgp.jit.vectors import LANES, aligned_zeros, as_bits, load, store
from xcsgp.language.schema import Schema
from xcsgp.rundir.lineage import END_OF_TEXT, split_texts
from xcsgp.settings import Settings

# Each bit of a byte, as a byte of a word.
_SPREAD = np.array([sum((b >> k & 1) << 8 * k for k in range(8)) for b in range(256)], np.uint64)
_HASHES, _TO_ZERO, _BYTE = map(np.uint64, (ord("#") * _SPREAD[255], ord("0") - ord("#"), 255))


@by_reference
class Ternary(NamedTuple):
    specified: Words  # [slot, word]: the positions that are not #
    ones: Words  # [slot, word]: the positions that are 1
    accepting: Words  # [vector of words, position, input bit, lane]: the slots that accept that bit
    points: NDArray[np.int64]  # [situation, position]
    p_hash: float
    unmutated: NDArray[np.float64]  # [k]: the chance that k + 1 symbols in a row are not mutated
    niche_mutation: bool
    parts: Parts  # [position], if the run is guided


class TernaryRepresentation(interface.Representation[Ternary]):
    kind, logged_births = "ternary", 4096

    def __init__(self, settings: Settings, schema: Schema) -> None:
        self.settings = settings
        self.length = len(schema.binary.inputs)

    def allocate(self, slots: int) -> Ternary:
        return Ternary(
            specified=np.zeros((slots, words_for(self.length)), np.uint64),
            ones=np.zeros((slots, words_for(self.length)), np.uint64),
            accepting=aligned_zeros((words_for(slots) // LANES, self.length, 2, LANES), np.uint64),
            points=np.zeros((0, self.length), np.int64),
            p_hash=self.settings.p_hash,
            unmutated=(1 - self.settings.mutation_rate) ** np.arange(1.0, self.length + LANES),
            niche_mutation=self.settings.mutation == "niche",
            parts=new_parts(self.length, self.settings.guides_the_ga),
        )

    def check(self, points: NDArray[np.int64]) -> None:
        if points.shape[1] != self.length or points.view(np.uint64).max() > 1:
            raise DomainError(f"each point must be {self.length} bits, each 0 or 1")

    def observing(self, conditions: Ternary, points: NDArray[np.int64], alive: Words) -> Ternary:
        return conditions._replace(points=points)

    def texts(self, conditions: Ternary, slots: NDArray[np.intp]) -> list[str]:
        return split_texts(self.joined_texts(conditions, slots))

    def joined_texts(self, conditions: Ternary, slots: NDArray[np.intp]) -> NDArray[np.uint8]:
        text = np.empty(len(slots) * (self.length + 1) + 8, np.uint8)
        _print_all(conditions, np.ascontiguousarray(slots), text)
        return text[:-8]

    def find_parts(
        self, conditions: Ternary, slots: NDArray[np.intp], weights: NDArray[np.float64]
    ) -> Holdings:
        specified = conditions.specified[slots].view(np.uint8)
        bits = np.unpackbits(specified, axis=1, count=self.length, bitorder="little")
        owners, places = np.divmod(np.flatnonzero(bits.view(np.bool_)), self.length)
        return Holdings(owners, places, weights, conditions.parts)


@entry_point
def _print_all(conditions: Ternary, slots: NDArray[np.intp], text: NDArray[np.uint8]) -> None:
    """Print eight symbols at a time. What runs over a string's end is written over by the next."""
    length = conditions.points.shape[1]
    for row in range(len(slots)):
        specified, ones = conditions.specified[slots[row]], conditions.ones[slots[row]]
        for start in range(0, length, 8):
            word, shift = start >> 6, np.uint64(start & 63)
            eight = _HASHES + _TO_ZERO * _SPREAD[specified[word] >> shift & _BYTE]
            eight += _SPREAD[ones[word] >> shift & _BYTE]
            letters = text[row * (length + 1) + start :]
            for place in range(8):
                letters[place] = eight >> np.uint64(8 * place) & _BYTE
        text[row * (length + 1) + length] = END_OF_TEXT


@implements(interface.match, Ternary)
def match(conditions: Ternary, situation: int, alive: Words, match_set: Words) -> None:
    """Match 64 classifiers per word, and a vector of words at once."""
    bits = conditions.points[situation]
    for word in range(0, len(alive), LANES):
        matching, accepting = load(alive, word), conditions.accepting[word // LANES]
        for position in range(len(bits) if as_bits(matching != 0) else 0):
            matching = matching & load(accepting[position, np.uint64(bits[position])], 0)
        store(match_set, word, matching)


@implements(interface.cover, Ternary)
def cover(conditions: Ternary, slot: int, situation: int, rng: Rng) -> None:
    bits = conditions.points[situation]
    for word in range(conditions.ones.shape[1]):
        conditions.specified[slot, word] = conditions.ones[slot, word] = NONE
    for position in range(len(bits)):
        if not chance(rng, conditions.p_hash):
            conditions.specified[slot, position >> 6] |= bit(position)
            if bits[position]:
                conditions.ones[slot, position >> 6] |= bit(position)


@implements(interface.copy, Ternary)
def copy(conditions: Ternary, source: int, slot: int) -> None:
    for word in range(conditions.ones.shape[1]):
        conditions.specified[slot, word] = conditions.specified[source, word]
        conditions.ones[slot, word] = conditions.ones[source, word]


@implements(interface.crossover, Ternary)
def crossover(conditions: Ternary, first: int, second: int, rng: Rng) -> None:
    """Swap the symbols between two points."""
    points = conditions.points.shape[1] + 1
    x, y = pick(rng, points), pick(rng, points)
    for word in range(conditions.ones.shape[1]):
        between = below(x - 64 * word) ^ below(y - 64 * word)
        for symbols in (conditions.specified, conditions.ones):
            difference = (symbols[first, word] ^ symbols[second, word]) & between
            symbols[first, word] ^= difference
            symbols[second, word] ^= difference


@implements(interface.mutate, Ternary)
def mutate(conditions: Ternary, slot: int, situation: int, rng: Rng) -> None:
    """Niche mutation swaps # and the point's bit; free mutation picks either other symbol."""
    specified, ones = conditions.specified[slot], conditions.ones[slot]
    bits = conditions.points[situation]
    position = _unmutated(conditions, rng)
    while position < len(bits):
        word, mask = position >> 6, bit(position)
        if conditions.niche_mutation:
            specified[word] ^= mask
            ones[word] = (ones[word] | mask * np.uint64(bits[position])) & specified[word]
        elif not specified[word] & mask:
            specified[word] |= mask
            ones[word] |= mask if chance(rng, 0.5) else NONE
        elif chance(rng, 0.5):
            specified[word] &= ~mask
            ones[word] &= ~mask
        else:
            ones[word] ^= mask
        position += 1 + _unmutated(conditions, rng)


@kernel
def _unmutated(conditions: Ternary, rng: Rng) -> int:
    """Count the symbols before the next mutation, up to the length, with one draw."""
    draw, count = 1.0 - uniform(rng), 0
    for first in range(0, conditions.points.shape[1], LANES):
        count += count_bits(np.uint64(as_bits(draw <= load(conditions.unmutated, first))))
    return count


@implements(interface.follow_guide, Ternary)
def follow_guide(
    conditions: Ternary, slot: int, situation: int, is_accurate: bool, room: float, rng: Rng
) -> bool:
    specified, ones = conditions.specified[slot], conditions.ones[slot]
    bits, changed = conditions.points[situation], False
    for position in range(len(bits)):
        word, mask = position >> 6, bit(position)
        if is_flipped(conditions.parts, position, bool(specified[word] & mask), is_accurate, rng):
            specified[word] ^= mask
            ones[word] = (ones[word] | mask * np.uint64(bits[position])) & specified[word]
            changed = True
    return changed


@implements(interface.fingerprint, Ternary)
def fingerprint(conditions: Ternary, slot: int) -> np.uint64:
    digest = NONE
    for word in range(conditions.ones.shape[1]):
        digest = mix(mix(digest, conditions.specified[slot, word]), conditions.ones[slot, word])
    return digest


@implements(interface.includes, Ternary)
def includes(conditions: Ternary, general: int, specific: int) -> bool:
    broken = NONE
    for word in range(conditions.ones.shape[1]):
        differing = conditions.ones[general, word] ^ conditions.ones[specific, word]
        loose = differing | ~conditions.specified[specific, word]
        broken |= conditions.specified[general, word] & loose
    return bool(broken == NONE)


@implements(interface.identical, Ternary)
@implements(interface.same, Ternary)
def same(conditions: Ternary, first: int, second: int) -> bool:
    differing = NONE
    for word in range(conditions.ones.shape[1]):
        differing |= conditions.ones[first, word] ^ conditions.ones[second, word]
        differing |= conditions.specified[first, word] ^ conditions.specified[second, word]
    return bool(differing == NONE)


@implements(interface.settle, Ternary)
def settle(conditions: Ternary, source: int, slot: int) -> None:
    copy(conditions, source, slot)
    accepting = conditions.accepting[(slot >> 6) // LANES]
    word, mask = (slot >> 6) % LANES, bit(slot)
    for first in range(0, len(accepting), 64):
        ones = conditions.ones[slot, first >> 6]
        zeros = conditions.specified[slot, first >> 6] ^ ones
        for position in range(first, min(first + 64, len(accepting))):
            row = accepting[np.uint64(position)]
            row[0, word] = (row[0, word] | mask) ^ mask * (ones & ONE)
            row[1, word] = (row[1, word] | mask) ^ mask * (zeros & ONE)
            ones, zeros = ones >> ONE, zeros >> ONE


@implements(interface.specificity, Ternary)
def specificity(conditions: Ternary, slot: int) -> float:
    count = 0
    for word in range(conditions.ones.shape[1]):
        count += count_bits(conditions.specified[slot, word])
    return count / conditions.points.shape[1]
