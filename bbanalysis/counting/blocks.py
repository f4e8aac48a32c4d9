"""Split conditions into blocks, and decide when two blocks are the same one."""

import hashlib
import math
from collections.abc import Hashable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from bbanalysis.canonical import Canonicalizer, Term, TooLarge, term_text
from bbanalysis.canonical.form import whole_text
from bbanalysis.canonical.normalize import Polynomial
from bbanalysis.canonical.ranges import Range
from bbanalysis.options import Identity
from bbanalysis.spaces.regions import spell_box
from bbanalysis.spaces.space import ProblemSpace
from xcsgp.language import is_ternary, parse
from xcsgp.language.bitsets import to_bits
from xcsgp.language.polynomials import Monomial
from xcsgp.language.spelling import name_text
from xcsgp.language.syntax import Comparison

_MAX_ATOMS = 60_000
_MEMO_BYTES = 2**25  # for each memo of bitsets or columns


class Block(NamedTuple):
    key: Hashable
    """Equal for two spellings of one block."""
    text: str
    term: Term | None = None
    """None for a ternary string, and for a condition that is kept whole."""
    kept_whole: str | None = None


class Splitter:
    """Finds the blocks of conditions. Its memos save time and never change an answer.

    >>> from xcsgp.language import resolve_domain
    >>> splitter = Splitter(ProblemSpace(resolve_domain(["X0", "X1"], {})))
    >>> [block.text for block in splitter.split("X0*X0 > 20 OR X0 > 4 OR X0*X1 = 11")]
    ['X0 > 4']
    """

    def __init__(self, space: ProblemSpace, identity: Identity = "meaning") -> None:
        self.space = space
        self.by_meaning = identity == "meaning" and space.exhaustive and space.is_domain
        self._ranges = space.domain.inputs if identity == "meaning" else ()
        self._printed = dict(zip(map(name_text, space.domain.names), space.points.T, strict=False))
        self.forget()

    def forget(self) -> None:
        """Empty the memos, and free their memory."""
        self._canonicalizer = Canonicalizer(
            self._ranges, list(self.space.columns), self.space.gappy
        )
        self._blocks: dict[frozenset[tuple[Polynomial, Range]], Block | None] = {}
        self._shortest: dict[str, str] = {}
        bitsets = _MEMO_BYTES // (self.space.size // 8 + 300)
        self._atom_bits = lru_cache(bitsets)(self._evaluate_atom)
        columns = _MEMO_BYTES // (8 * self.space.size + 300)
        self._values = lru_cache(columns)(self._evaluate)
        self._monomials = lru_cache(columns)(self._evaluate_monomial)

    def split(self, condition: str) -> list[Block]:
        """Return each block of a condition once. By meaning, one that matches nothing is none."""
        if is_ternary(condition):
            return [Block(condition, condition)]
        if len(self._canonicalizer) + len(self._blocks) > _MAX_ATOMS:
            self.forget()
        try:
            terms = self._canonicalizer.terms(condition)
        except TooLarge as limit:
            return self._whole(condition, str(limit))
        found: dict[Hashable, Block] = {}
        for term in terms:
            atoms = frozenset(term.items())
            if atoms not in self._blocks:
                self._blocks[atoms] = self._block(term)
            if block := self._blocks[atoms]:
                twin = found.get(block.key)
                if twin is None or brevity(block.text) < brevity(twin.text):
                    found[block.key] = block
        if self.by_meaning and "/" in condition and len(found) == 1 and _is_comparison(condition):
            # Clearing decimals from a quotient can make it far longer than it was written.
            (block,) = found.values()
            return [block._replace(text=min(block.text, whole_text(condition), key=brevity))]
        return list(found.values())

    def matched(self, block: Block) -> int:
        """Return the points that a block matches."""
        if isinstance(block.key, int):
            return block.key
        if block.term is None:
            return self.space.matched(block.text)
        return self._term_bits(block.term)

    def shortest(self, block: Block) -> str:
        """Shorten a block's spelling: as a box if it is one, or without atoms that add nothing."""
        if not self.by_meaning or block.term is None:
            return block.text
        if block.text not in self._shortest:
            bits, term, text = self.matched(block), block.term, block.text
            atoms = {each: each.text(allowed) for each, allowed in term.items() if len(term) > 1}
            for polynomial in sorted(atoms, key=lambda each: brevity(atoms[each]), reverse=True):
                rest = {each: allowed for each, allowed in term.items() if each is not polynomial}
                if self._term_bits(rest) == bits:
                    term, text = rest, term_text(rest)
            box = spell_box(bits, self.space.points, self.space.domain)
            self._shortest[block.text] = min(text, block.text, box or text, key=brevity)
        return self._shortest[block.text]

    def _block(self, term: Term) -> Block | None:
        if not self.by_meaning:
            text = term_text(term)
            return Block(text, text, term)
        bits = self._term_bits(term)
        return Block(self._key(bits), term_text(term), term) if bits else None

    def _whole(self, condition: str, limit: str) -> list[Block]:
        text = whole_text(condition)
        key = self._key(self.space.matched(text)) if self.by_meaning else text
        return [Block(key, text, kept_whole=limit)]

    def _key(self, bits: int) -> Hashable:
        if self.space.size <= 2048:
            return bits
        packed = bits.to_bytes(self.space.size // 8 + 1, "little")
        return hashlib.blake2b(packed, digest_size=16).digest()

    def _term_bits(self, term: Term) -> int:
        bits = self.space.everything
        for polynomial, allowed in term.items():
            bits &= self._atom_bits(polynomial, allowed)
        return bits

    def _evaluate_atom(self, polynomial: Polynomial, allowed: Range) -> int:
        (least, _), (most, _), _ = polynomial.span
        # Partial sums may wrap around, but a total that fits in 64 bits still comes out right.
        largest = max(-least, most, *[abs(c) for _, c in polynomial.monomials])
        if not (polynomial.whole and polynomial.plain) or largest >= 2**63:
            return self.space.matched(polynomial.text(allowed))
        values = self._values(polynomial)
        flags = (values >= allowed.low[0]) & (values < allowed.high[0])
        for hole in allowed.holes:
            flags &= values != hole
        return to_bits(flags)

    def _evaluate(self, polynomial: Polynomial) -> Any:
        total = np.zeros(self.space.size, np.int64)
        for monomial, coefficient in polynomial.monomials:
            total += coefficient * self._monomials(monomial)
        return total

    def _evaluate_monomial(self, monomial: Monomial) -> Any:
        return math.prod(self._printed[name] ** power for name, power in monomial)


def _is_comparison(condition: str) -> bool:
    return type(parse(condition)) is Comparison


def brevity(text: str) -> tuple[int, str]:
    """Order spellings: the shortest first, and alphabetically among equals."""
    return len(text), text
