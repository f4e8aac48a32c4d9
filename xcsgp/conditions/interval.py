"""Interval conditions: a box, with two bounds for each input.

On integers they are ordered, as in XCSI (Wilson 2001). On reals either may be the lower one, as
in the unordered bounds that Stone and Bull (2003) gave XCSR. A bound at the end of its input's
range stands for no bound.

The operators:

- covering: Each bound lies a random distance from the point, up to `cover_spread` times the range.
  By default a new box covers on average 60/N of the domain, but no more than 15%. In a maze the
  spread is 0.5.
- crossover: It swaps the bounds between two random places, which may lie between an input's two
  bounds.
- mutation: Each bound moves with probability mu, by a random amount of up to `mutation_step` times
  the range. An integer moves by at least 1.
- subsumption: An accurate, experienced parent absorbs an offspring inside its box. Action set
  subsumption is off, since it lets boxes that are nearly right absorb the exact ones.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.conditions import interface
from xcsgp.conditions.bits import NONE, Words, mix
from xcsgp.conditions.letters import Bytes, Pieces, new_pieces, put, put_number, put_piece
from xcsgp.conditions.parts import Holdings, Parts, is_flipped, new_parts
from xcsgp.conditions.rng import Rng, chance, failures_before_success, pick
from xcsgp.errors import DomainError
from xcsgp.jit import entry_point, implements, kernel
from xcsgp.jit.references import by_reference
from xcsgp.language import to_text
from xcsgp.language.schema import Attribute, Schema
from xcsgp.language.spelling import name_text
from xcsgp.rundir.lineage import END_OF_TEXT, split_texts
from xcsgp.settings import Settings

COVERS, LARGEST_SHARE = 60, 0.15  # the second is of the domain, in one covering box
NARROW = 0.6  # the most of an input's range that an interval spans, if guidance is to count it
_FIELDS = ["low", "high", "places", "spread", "step", "first_piece", "words"]
INPUT = np.dtype((np.record, [(name, np.int64) for name in _FIELDS]))
TRUE, AND = range(2)  # pieces of text
FROM, UP_TO, EQUAL = range(3)  # those of one input, unless it has words

Counts = NDArray[np.int64]


@by_reference
class Intervals(NamedTuple):
    bounds: Counts  # [slot, 2 * input + which]
    lows: Counts  # [word, input, slot in it]: of the population, for matching
    highs: Counts
    specificities: NDArray[np.float64]  # [slot]
    inputs: NDArray[np.void]  # [input]
    points: Counts  # [situation, input]
    mutation_rate: float
    parts: Parts  # [input], if the run is guided
    cuts: Counts  # [input]: the highest value below its usual bound


class IntervalRepresentation(interface.Representation[Intervals]):
    kind, logged_births = "interval", 4096

    def __init__(self, settings: Settings, schema: Schema) -> None:
        """An input's words count as 0, 1, 2 and so on."""
        self.settings, rows, texts = settings, [], ["TRUE", " AND "]
        spread = settings.cover_spread or _spread_for(len(schema), settings.population_size)
        for attribute in schema:
            name, low, high, places = attribute.range
            # An interval may lie anywhere in an input's range, but moves at the usual scale.
            scale = attribute.usual_range.high - attribute.usual_range.low
            shares = spread, settings.mutation_step
            reaches = [min(max(math.ceil(share * scale), 1), 2**61) for share in shares]
            words = _word_texts(attribute)
            rows.append((low, high, places, *reaches, len(texts), math.isqrt(len(words))))
            texts += words or [f"{name_text(name)} {sign} " for sign in (">=", "<=", "=")]
        self.inputs, self.pieces = np.array(rows, INPUT), new_pieces(texts)

    def allocate(self, slots: int) -> Intervals:
        count, words = len(self.inputs), min(slots, self.settings.population_size + 2) // 64 + 1
        parts = new_parts(count, self.settings.guides_the_ga)
        return Intervals(
            bounds=np.zeros((slots, 2 * count), np.int64),
            lows=np.zeros((words, count, 64), np.int64),
            highs=np.zeros((words, count, 64), np.int64),
            specificities=np.zeros(64 * words),
            inputs=self.inputs,
            points=np.zeros((0, count), np.int64),
            mutation_rate=self.settings.mutation_rate,
            parts=parts,
            cuts=np.zeros(len(parts), np.int64),
        )

    def check(self, points: Counts) -> None:
        if points.shape[1] != len(self.inputs):
            raise DomainError(f"each point must have {len(self.inputs)} inputs")

    def observing(self, conditions: Intervals, points: Counts, alive: Words) -> Intervals:
        return conditions._replace(points=points.clip(self.inputs["low"], self.inputs["high"]))

    def texts(self, conditions: Intervals, slots: NDArray[np.intp]) -> list[str]:
        return split_texts(self.joined_texts(conditions, slots))

    def joined_texts(self, conditions: Intervals, slots: NDArray[np.intp]) -> Bytes:
        text = np.empty(len(slots) * 6 * len(self.inputs) * self.pieces.longest, np.uint8)
        return text[: _print_all(conditions, self.pieces, np.ascontiguousarray(slots), text)]

    def find_parts(
        self, conditions: Intervals, slots: NDArray[np.intp], weights: NDArray[np.float64]
    ) -> Holdings:
        """A part is a narrow interval. Its cut is the weighted median of their inner bounds."""
        bounds = np.sort(conditions.bounds[slots].reshape(len(slots), len(self.inputs), 2))
        lows, highs = bounds[..., 0], bounds[..., 1]
        below, above = lows - self.inputs["low"], self.inputs["high"] - highs
        is_narrow = highs - lows + 1 <= NARROW * (self.inputs["high"] - self.inputs["low"] + 1)
        cuts = np.where(below > above, lows - 1, highs)
        for position in np.flatnonzero(is_narrow.any(axis=0)):
            owners = np.flatnonzero(is_narrow[:, position])
            owners = owners[np.argsort(cuts[owners, position], kind="stable")]
            sums = np.cumsum(weights[owners])
            conditions.cuts[position] = cuts[owners[np.searchsorted(sums, sums[-1] / 2)], position]
        owners, places = np.nonzero(is_narrow)
        return Holdings(owners, places, weights, conditions.parts)


def _spread_for(inputs: int, population_size: int) -> float:
    """Return the spread at which N random boxes would cover each point COVERS times."""
    width = min(COVERS / population_size, LARGEST_SHARE) ** (1 / inputs)
    # Cut off at the range's ends, a spread s gives a mean width of s - s^2/3, or past 1, 1 - 1/3s.
    return 1.5 - math.sqrt(2.25 - 3 * width) if width < 2 / 3 else 1 / (3 - 3 * width)


def _word_texts(attribute: Attribute) -> list[str]:
    """Spell each interval of words, by its lower and then its upper bound."""
    words, texts = attribute.words, []
    for low, high in np.ndindex(len(words), len(words)):
        tests = [attribute.is_(word, "!=") for word in words if word not in words[low : high + 1]]
        tests = [attribute.is_(words[low])] if low == high else tests
        texts.append(" AND ".join(map(to_text, tests)))
    return texts


@kernel
def ends(conditions: Intervals, slot: int, position: int) -> tuple[int, int]:
    first, second = conditions.bounds[slot, 2 * position], conditions.bounds[slot, 2 * position + 1]
    return min(first, second), max(first, second)


@kernel
def _order_integers(conditions: Intervals, slot: int) -> None:
    for position in range(len(conditions.inputs)):
        if not conditions.inputs[position].places:
            low, high = ends(conditions, slot, position)
            conditions.bounds[slot, 2 * position] = low
            conditions.bounds[slot, 2 * position + 1] = high


@entry_point
def _print_all(conditions: Intervals, pieces: Pieces, slots: NDArray[np.intp], text: Bytes) -> int:
    at = 0
    for slot in slots:
        start = at
        for position in range(len(conditions.inputs)):
            own, (low, high) = conditions.inputs[position], ends(conditions, slot, position)
            for side in range(2):
                is_open = high == own.high if side else low == own.low
                is_whole = low == high or own.words > 0  # which one test says
                if (side or (low == own.low and high == own.high)) if is_whole else is_open:
                    continue
                at = put_piece(pieces, AND, text, at) if at > start else at
                if own.words:
                    at = put_piece(pieces, own.first_piece + low * own.words + high, text, at)
                    continue
                sign = EQUAL if is_whole else UP_TO if side else FROM
                at = put_piece(pieces, own.first_piece + sign, text, at)
                at = put_number(high if side else low, own.places, text, at)
        at = put(text, put_piece(pieces, TRUE, text, at) if at == start else at, END_OF_TEXT)
    return at


@implements(interface.match, Intervals)
def match(conditions: Intervals, situation: int, alive: Words, match_set: Words) -> None:
    point = conditions.points[situation]
    for word in range(len(alive)):
        matched, position = alive[word], 0
        while matched and position < len(point):
            lows, highs = conditions.lows[word, position], conditions.highs[word, position]
            inside, value = NONE, point[position]
            for place in range(64):
                is_inside = (lows[place] <= value) & (value <= highs[place])
                inside |= np.uint64(is_inside) << np.uint64(place)
            matched, position = matched & inside, position + 1
        match_set[word] = matched


@implements(interface.cover, Intervals)
def cover(conditions: Intervals, slot: int, situation: int, rng: Rng) -> None:
    for position in range(len(conditions.inputs)):
        own, value = conditions.inputs[position], conditions.points[situation, position]
        first = 2 * position + pick(rng, 2)
        conditions.bounds[slot, first] = max(value - pick(rng, own.spread + 1), own.low)
        conditions.bounds[slot, first ^ 1] = min(value + pick(rng, own.spread + 1), own.high)
    _order_integers(conditions, slot)


@implements(interface.copy, Intervals)
def copy(conditions: Intervals, source: int, slot: int) -> None:
    for place in range(conditions.bounds.shape[1]):
        conditions.bounds[slot, place] = conditions.bounds[source, place]


@implements(interface.crossover, Intervals)
def crossover(conditions: Intervals, first: int, second: int, rng: Rng) -> None:
    """Swap the bounds between two points, which may lie within an interval."""
    ours, theirs = conditions.bounds[first], conditions.bounds[second]
    x, y = pick(rng, len(ours) + 1), pick(rng, len(ours) + 1)
    for place in range(min(x, y), max(x, y)):
        ours[place], theirs[place] = theirs[place], ours[place]
    _order_integers(conditions, first)
    _order_integers(conditions, second)


@implements(interface.mutate, Intervals)
def mutate(conditions: Intervals, slot: int, situation: int, rng: Rng) -> None:
    bounds, place = conditions.bounds[slot], failures_before_success(rng, conditions.mutation_rate)
    while place < len(bounds):
        own = conditions.inputs[place >> 1]
        change = (1 + pick(rng, own.step)) * (1 if chance(rng, 0.5) else -1)
        bounds[place] = min(max(bounds[place] + change, own.low), own.high)
        place += 1 + failures_before_success(rng, conditions.mutation_rate)
    _order_integers(conditions, slot)


@implements(interface.follow_guide, Intervals)
def follow_guide(
    conditions: Intervals, slot: int, situation: int, is_accurate: bool, room: float, rng: Rng
) -> bool:
    """An interval that is lost spans its whole range. One that is gained ends at the usual cut."""
    bounds, changed = conditions.bounds[slot], False
    for position in range(len(conditions.inputs)):
        own, (low, high) = conditions.inputs[position], ends(conditions, slot, position)
        is_narrow = high - low + 1 <= NARROW * (own.high - own.low + 1)
        if not is_flipped(conditions.parts, position, is_narrow, is_accurate, rng):
            continue
        cut, before = conditions.cuts[position], (low, high)
        if is_narrow:
            low, high = own.low, own.high
        elif low <= cut < high:
            is_below = conditions.points[situation, position] <= cut
            low, high = (low, cut) if is_below else (cut + 1, high)
        if (low, high) != before:
            first = 2 * position + (bounds[2 * position] > bounds[2 * position + 1])
            bounds[first], bounds[first ^ 1], changed = low, high, True
    return changed


@implements(interface.fingerprint, Intervals)
def fingerprint(conditions: Intervals, slot: int) -> np.uint64:
    digest = NONE
    for position in range(len(conditions.inputs)):
        low, high = ends(conditions, slot, position)
        digest = mix(mix(digest, np.uint64(low & 2**63 - 1)), np.uint64(high & 2**63 - 1))
    return digest


@implements(interface.includes, Intervals)
def includes(conditions: Intervals, general: int, specific: int) -> bool:
    is_inside = True
    for position in range(len(conditions.inputs)):
        outer, inner = ends(conditions, general, position), ends(conditions, specific, position)
        is_inside &= (outer[0] <= inner[0]) & (inner[1] <= outer[1])
    return is_inside


@implements(interface.identical, Intervals)
@implements(interface.same, Intervals)
def same(conditions: Intervals, first: int, second: int) -> bool:
    for position in range(len(conditions.inputs)):
        if ends(conditions, first, position) != ends(conditions, second, position):
            return False
    return True


@implements(interface.settle, Intervals)
def settle(conditions: Intervals, source: int, slot: int) -> None:
    copy(conditions, source, slot)
    shares = 0.0
    for position in range(len(conditions.inputs)):
        own, (low, high) = conditions.inputs[position], ends(conditions, slot, position)
        conditions.lows[slot >> 6, position, slot & 63] = low
        conditions.highs[slot >> 6, position, slot & 63] = high
        shares += (high - low + 1) / (own.high - own.low + 1)
    conditions.specificities[slot] = 1.0 - shares / len(conditions.inputs)


@implements(interface.specificity, Intervals)
def specificity(conditions: Intervals, slot: int) -> float:
    """Return the mean share of an input's range that the box leaves out."""
    return conditions.specificities[slot]
