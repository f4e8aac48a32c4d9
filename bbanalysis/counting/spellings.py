"""The plainest spelling of a block that is identified by meaning: bounds, then linear, then any.

A block is shown in its plainest spelling. Bounds on single inputs are plainest, then linear
comparisons, and then the rest; among equals the shortest wins. The analyzer tries bounds alone, and
every spelling that a run of the folder had, less the comparisons that change nothing. For a run's
100 most frequent blocks it also tries bounds with one linear comparison, and keeps that unless it
is over twice as long.
"""

import itertools
import math
from functools import cache, reduce
from operator import and_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bbanalysis.canonical import Term, term_text
from bbanalysis.canonical.form import term_plainness
from bbanalysis.canonical.normalize import BOUND, LINEAR
from bbanalysis.counting.blocks import Block, Splitter
from bbanalysis.spaces.domain_space import DomainSpace
from bbanalysis.spaces.regions import spell_box
from bbanalysis.spaces.space import Space
from xcsgp.language.polynomials import sum_text
from xcsgp.language.spelling import name_text

MOST_HOLES = 2  # in the range of one input
LARGEST_COEFFICIENT = {2: 9, 3: 3, 4: 2}  # by the number of inputs
MOST_TESTS = 3  # of words, in a spelling that is searched for
SCREENED = 256  # points on which every line is tried


class Spelling(NamedTuple):
    """These sort with the plainest first."""

    kind: int
    length: int
    text: str


def plainest(block: Block, splitter: Splitter, search: bool = True) -> Spelling:
    """Spell a block as a box if it is one, or else without the comparisons that add nothing.

    With `search`, also look for bounds and one linear comparison that match the same points.
    """
    if not splitter.by_meaning or block.term is None:
        return _spelling(block.plainness[0], block.text)
    space, bits = splitter.space, splitter.matched(block)
    if isinstance(space, DomainSpace) and (box := spell_box(bits, space.points, space.domain)):
        return _spelling(BOUND, box)
    if space.word_tests and bits == space.everything:
        return _spelling(BOUND, "TRUE")
    if text := _fewest_tests(bits, space):
        return _spelling(BOUND, text)
    term = _without_idle(block.term, bits, splitter)
    found = [_spelling(term_plainness(term)[0], term_text(term))]
    if block.written:
        found.append(_spelling(block.plainness[0], block.written))
    search &= found[0].kind > BOUND
    if search and isinstance(space, DomainSpace) and (text := _cut_box(term, bits, space)):
        (term,) = splitter.canonicalizer.terms(text)
        term = _without_idle(term, bits, splitter)
        made = _spelling(term_plainness(term)[0], term_text(term))
        # On a few points a curve may happen to equal several straight cuts, which say less.
        found += [made] * (made.kind == BOUND or made.length <= 2 * min(found).length)
    return min(found)


def _spelling(kind: int, text: str) -> Spelling:
    return Spelling(kind, len(text), text)


def _fewest_tests(bits: int, space: Space) -> str | None:
    """Spell a set of points by a few tests of words, with as few `!=` as it takes."""
    tests = [(text, own) for text, own in space.word_tests if not bits & ~own]
    for count in range(1, MOST_TESTS + 1):
        spelt = [
            " AND ".join(text for text, _ in chosen)
            for chosen in itertools.combinations(tests, count)
            if reduce(and_, (own for _, own in chosen)) == bits
        ]
        if spelt:
            return min(spelt, key=lambda text: (text.count("!="), len(text)))
    return None


def _without_idle(term: Term, bits: int, splitter: Splitter) -> Term:
    order = sorted(term, key=lambda each: (each.plainness, each.rank)) if len(term) > 1 else []
    for polynomial in reversed(order):
        rest = {each: allowed for each, allowed in term.items() if each is not polynomial}
        if splitter.term_bits(rest) == bits:
            term = rest
    return term


def _cut_box(term: Term, bits: int, space: DomainSpace) -> str | None:
    """Spell a set of points as the box around it, cut by one linear comparison, if it is."""
    inside, in_box, parts = space.flags(bits), np.ones(space.size, np.bool_), []
    for name, column in zip(map(name_text, space.domain.names), space.points.T, strict=True):
        values = np.unique(column[inside])
        parts.append(f"{name} >= {values[0]} AND {name} <= {values[-1]}")
        in_box &= (column >= values[0]) & (column <= values[-1])
        if 0 < values[-1] - values[0] + 1 - len(values) <= MOST_HOLES:
            for hole in np.setdiff1d(np.arange(values[0], values[-1]), values):
                parts.append(f"{name} != {hole}")
                in_box &= column != hole
    outside = in_box & ~inside
    if not outside.any():
        return " AND ".join(parts)
    read = {name for each in term if each.plainness[0] >= LINEAR for name in each.inputs}
    places = [place for place, name in enumerate(space.domain.names) if name in read]
    points = space.points[:, places]
    if len(places) not in LARGEST_COEFFICIENT or abs(points).max() > 2**50:
        return None
    lines, kept, cut = _lines(len(places)), points[inside], points[outside]
    for stride in (max(1, space.size // SCREENED), 1):
        ours, theirs = (each[::stride] @ lines.T for each in (kept, cut))
        band = ((theirs < ours.min(axis=0)) | (theirs > ours.max(axis=0))).all(axis=0)
        gap = (theirs == theirs[0]).all(axis=0) & (ours != theirs[0]).all(axis=0)
        if not (fits := np.flatnonzero(band | gap)).size:
            return None
        lines = lines[fits[:32]]
    best, names = fits[0], [name_text(space.domain.names[place]) for place in places]
    line = sum_text([(((n, 1),), c) for n, c in zip(names, lines[0].tolist(), strict=True) if c])
    low, high = ours[:, best].min(), ours[:, best].max()
    if not band[best]:
        return " AND ".join([*parts, f"{line} != {theirs[0, best]}"])
    parts += [f"{line} >= {low}"] * bool(low == high or theirs[:, best].min() < low)
    parts += [f"{line} <= {high}"] * bool(low == high or theirs[:, best].max() > high)
    return " AND ".join(parts)


@cache
def _lines(inputs: int) -> NDArray[np.int64]:
    """List the coefficients of the lines to try, the smallest first."""
    largest = LARGEST_COEFFICIENT[inputs]
    every = itertools.product(range(-largest, largest + 1), repeat=inputs)
    lines = [each for each in every if math.gcd(*each) == 1 and each > (0,) * inputs]
    return np.array(sorted(lines, key=lambda each: sum(map(abs, each))))
