"""Split conditions into blocks, and decide when two blocks are the same one."""

import hashlib
import math
from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from functools import cache, lru_cache, reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bbanalysis.canonical import Canonicalizer, Term, TooLarge, term_text
from bbanalysis.canonical.form import term_plainness, whole_text
from bbanalysis.canonical.normalize import BOUND, OTHER, Polynomial
from bbanalysis.canonical.ranges import EVERY_VALUE, Range, among_integers
from bbanalysis.options import Identity
from bbanalysis.spaces.regions import overlap
from bbanalysis.spaces.space import PROVED, Space
from xcsgp.language import is_ternary, parse
from xcsgp.language.algebra import whole_span
from xcsgp.language.bitsets import to_bits
from xcsgp.language.polynomials import Monomial
from xcsgp.language.spelling import name_text
from xcsgp.language.syntax import Comparison

_MAX_ENTRIES = 200_000  # of the memos of conditions, atoms and terms together
_MEMO_BYTES = 2**25  # for each memo of bitsets or columns


class Block(NamedTuple):
    key: Hashable
    """Equal for two spellings of one block."""
    plainness: tuple[int, int]
    term: Term | None = None
    """None for a ternary string, and for a condition that is kept whole."""
    written: str | None = None
    kept_whole: str | None = None

    @property
    def text(self) -> str:
        """Most terms lose to a plainer spelling, and are never printed."""
        return term_text(self.term or {}) if self.written is None else self.written

    def is_plainer_than(self, other: "Block") -> bool:
        if self.plainness != other.plainness or self is other:
            return self.plainness < other.plainness
        mine, theirs = self.text, other.text
        return (len(mine), mine) < (len(theirs), theirs)

    def enter(self, plainest: dict[Hashable, "Block"]) -> None:
        """Become the spelling of this block's key, unless a plainer one is there."""
        known = plainest.setdefault(self.key, self)
        if known is not self and self.is_plainer_than(known):
            plainest[self.key] = self


class Splitter:
    """Finds the blocks of conditions. Its memos save time and never change an answer.

    >>> from bbanalysis.spaces.domain_space import DomainSpace
    >>> from xcsgp.language import resolve_domain
    >>> splitter = Splitter(DomainSpace(resolve_domain(["X0", "X1"], {})))
    >>> [block.text for block in splitter.split("X0*X0 > 20 OR X0 > 4 OR X0*X1 = 11")]
    ['X0 > 4']
    """

    joiner, nothing = " OR ", "FALSE"
    """What stands between the blocks of a condition, and for none."""

    def __init__(self, space: Space, identity: Identity = "meaning") -> None:
        self.space = space
        self.by_meaning = identity == "meaning" and space.certainty == PROVED
        self._ranges = space.ranges if identity == "meaning" else ()
        self.large_domain = space.large_domain if identity == "meaning" else None
        self.joined: dict[Hashable, Block] = {}
        """On a large domain, the block that each of some keys was proved equal to, in this run."""
        self._whole_columns = list(map(name_text, space.whole_columns)) * (identity == "meaning")
        self._printed = {name_text(name): column for name, column in space.counts.items()}
        self.forget()

    def forget(self) -> None:
        """Empty the memos, and free their memory."""
        self.canonicalizer = Canonicalizer(self._ranges, list(self.space.columns), self.space.gappy)
        self._blocks: dict[Hashable, Block | None] = {}
        self._conditions: dict[str, list[Block]] = {}
        bitsets = _MEMO_BYTES // (self.space.size // 8 + 300)
        self._atom_bits = lru_cache(bitsets)(self._evaluate_atom)
        columns = _MEMO_BYTES // (8 * self.space.size + 300)
        self._values = lru_cache(columns)(self._evaluate)
        self._monomials = lru_cache(columns)(self._evaluate_monomial)
        self._is_whole = cache(self._takes_integers)

    def make_room(self, share: float = 1) -> None:
        if (
            len(self._conditions) + len(self.canonicalizer) + len(self._blocks)
            > share * _MAX_ENTRIES
        ):
            self.forget()

    def texts(self, snapshot: Mapping[str, NDArray]) -> list[str]:
        """Return what there is to split in each row."""
        return list(snapshot["condition"].tolist())

    def split(self, condition: str) -> list[Block]:
        """Return each block of a condition once. By meaning, one that matches nothing is none."""
        blocks = self._remembered(condition)
        if self.joined:
            plainest = [self.joined.get(block.key, block) for block in blocks]
            return list({block.key: block for block in plainest}.values())
        return blocks

    def may_hold(self, condition: str, keys: Container[Hashable]) -> bool:
        """Return False if a quick look shows that a condition has none of some blocks."""
        is_code = self.by_meaning and _is_code(condition)
        bits = self.space.matched_by_code(condition) if is_code else None
        return bits is None or self.key_of(bits) in keys

    def blocks_in(self, conditions: Iterable[str]) -> dict[Hashable, Block]:
        """Return the blocks of some conditions by their keys, each as it is spelt most plainly."""
        seen: dict[Hashable, Block] = {}
        for condition in conditions:
            for block in self.split(condition):
                block.enter(seen)
        return seen

    def _remembered(self, condition: str) -> list[Block]:
        if (blocks := self._conditions.get(condition)) is not None:
            return blocks
        text: str | None = condition
        if _is_code(condition):
            text = self.space.in_words(condition)
        if text is None:
            return [Block(condition, (BOUND, 0), written=condition)]
        self.make_room()
        blocks = self._conditions[condition] = self._split(text)
        return blocks

    def matched(self, block: Block) -> int:
        """Return the points that a block matches."""
        if isinstance(block.key, int):
            return block.key
        return self.space.matched(block.text) if block.term is None else self.term_bits(block.term)

    def nearness(self, block: Block, other: Block) -> float:
        """Return 1 for blocks that are one, and 0 for those with nothing in common."""
        return overlap(self.matched(block), self.matched(other))

    def source(self, blocks: Sequence[Block], offspring: Block) -> Block | None:
        """Choose the block of a parent that has most in common with an offspring's."""
        return max(blocks, key=lambda each: self.nearness(each, offspring))

    def matched_by(self, condition: str) -> int:
        """Return the points that a whole condition matches."""
        return reduce(or_, map(self.matched, self.split(condition)), 0)

    def block_of(self, term: Term) -> Block | None:
        atoms = frozenset(term.items()) if len(term) > 1 else tuple(term.items())
        try:
            return self._blocks[atoms]
        except KeyError:
            block = None
        if not self.by_meaning:
            text = term_text(term)
            key = self.whole_key(term) if self._whole_columns else text
            block = Block(key, term_plainness(term), term, text)
        elif bits := self.term_bits(term):
            block = Block(self.key_of(bits), term_plainness(term), term)
        self._blocks[atoms] = block
        return block

    def whole_key(self, term: Term) -> str:
        """Spell a term so that, for a table's whole numbers, `>= 1` and `> 0` come out the same."""
        narrowed = {}
        for polynomial, allowed in term.items():
            integers = among_integers(allowed) if self._is_whole(polynomial) else allowed
            if integers is None:
                return "FALSE"
            narrowed[polynomial] = allowed if integers == EVERY_VALUE else integers
        return term_text(narrowed)

    def _takes_integers(self, polynomial: Polynomial) -> bool:
        is_number = type(polynomial) is Polynomial and self._whole_columns
        return bool(is_number and whole_span(polynomial.monomials, self._whole_columns))

    def _split(self, condition: str) -> list[Block]:
        try:
            terms = self.canonicalizer.terms(condition)
        except TooLarge as limit:
            return self._whole(condition, str(limit))
        found: dict[Hashable, Block] = {}
        for term in terms:
            if block := self.block_of(term):
                block.enter(found)
        if self.by_meaning and "/" in condition and len(found) == 1 and _is_comparison(condition):
            # Clearing decimals from a quotient can make it far longer than it was written.
            (block,), text = found.values(), whole_text(condition)
            if block.plainness[0] == OTHER and len(text) < len(block.text):
                return [block._replace(plainness=(OTHER, len(text)), written=text)]
        return list(found.values())

    def _whole(self, condition: str, limit: str) -> list[Block]:
        text = whole_text(condition)
        key = self.key_of(self.space.matched(text)) if self.by_meaning else text
        return [Block(key, (OTHER, len(text)), written=text, kept_whole=limit)]

    def key_of(self, bits: int) -> Hashable:
        if self.space.size <= 2048:
            return bits
        packed = bits.to_bytes(self.space.size // 8 + 1, "little")
        return hashlib.blake2b(packed, digest_size=16).digest()

    def key_of_terms(self, terms: Iterable[Term]) -> Hashable:
        return self.key_of(reduce(or_, map(self.term_bits, terms), 0))

    def term_bits(self, term: Term) -> int:
        bits = self.space.everything
        for polynomial, allowed in term.items():
            bits &= self._atom_bits(polynomial, allowed)
        return bits

    def _evaluate_atom(self, polynomial: Polynomial, allowed: Range) -> int:
        if (values := self._values(polynomial)) is None:
            return self.space.matched(polynomial.text(allowed))
        (low, high, holes), span = allowed, polynomial.span
        flags = values < high[0] if low == span.low else values >= low[0]
        if low != span.low and high != span.high:
            flags &= values < high[0]
        for hole in holes:
            flags &= values != hole
        return to_bits(flags)

    def _evaluate(self, polynomial: Polynomial) -> Any:
        """Return a polynomial's values, or None if 64-bit integers cannot hold them."""
        (least, _), (most, _), _ = polynomial.span
        monomials, coefficients = zip(*polynomial.monomials, strict=True)
        # Partial sums may wrap around, but a total that fits in 64 bits still comes out right.
        largest = max(-least, most, max(coefficients), -min(coefficients))
        if not (polynomial.whole and polynomial.plain) or largest >= 2**63:
            return None
        return np.dot(coefficients, list(map(self._monomials, monomials)))

    def _evaluate_monomial(self, monomial: Monomial) -> Any:
        return math.prod(self._printed[name] ** power for name, power in monomial)


class RuleSplitter(Splitter):
    """Takes the whole condition of a list's rule as one block, in the rule's own words.

    Cut at IN and OR and then respelt, a delivered rule could not be recognized among its blocks.
    """

    def __init__(self, space: Space, identity: Identity = "meaning") -> None:
        super().__init__(space, identity)
        self.large_domain = None

    def _split(self, condition: str) -> list[Block]:
        text, terms = whole_text(condition), frozenset(b.key for b in super()._split(condition))
        key = self.key_of(self.space.matched(text)) if self.by_meaning else terms
        return [Block(key, (OTHER, len(text)), written=text)]


def key_text(key: Hashable) -> str:
    """Write the key of a block that is known by its points: a number, or else a digest."""
    return key.hex() if isinstance(key, bytes) else f"{key:#x}"


def key_from_text(text: str) -> Hashable:
    return int(text, 16) if text.startswith("0x") else bytes.fromhex(text)


def _is_comparison(condition: str) -> bool:
    return type(parse(condition)) is Comparison


def _is_code(condition: str) -> bool:
    # Most conditions are in words, and their first letter shows it.
    return condition[:1] in "01#" and is_ternary(condition)
