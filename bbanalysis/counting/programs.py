"""Split programs into blocks: arithmetic ones at `+`, and Boolean ones at OR."""

from collections.abc import Hashable
from typing import NamedTuple

from bbanalysis.canonical import TooLarge
from bbanalysis.counting.blocks import Block, Splitter
from bbanalysis.options import Identity
from bbanalysis.programs.trees import size_of
from bbanalysis.spaces.space import ALL, Group
from bbanalysis.spaces.term_space import Term, TermSpace

_MEMO_BYTES = 2**28
_OF_THE_TARGET, _OTHER = -1, 0  # kinds of spelling, the plainest first


class Shape(NamedTuple):
    size: int
    """The nodes of a program's canonical form."""
    meaning: Hashable
    """Equal for two spellings of one program."""
    solves: bool


class ProgramSplitter(Splitter):
    """A Boolean program is saved as a condition, and split as one."""

    def shape(self, program: str) -> Shape:
        blocks, matched = self.split(program), self.matched_by(program)
        size = sum(size_of(block.text) + 1 for block in blocks) - 1
        solves = self.space.knows_answers and matched == self.space.expected(Group(0, ALL))
        return Shape(max(size, 1), self.key_of(matched), solves)


class TermSplitter(ProgramSplitter):
    """A block is a term without its coefficient.

    >>> from bbanalysis.spaces.term_space import sample
    >>> from xcsgp.language import InputRange
    >>> space = TermSpace(sample([InputRange.between(name, -2.0, 2.0) for name in "xy"]))
    >>> [block.text for block in TermSplitter(space).split("(x + y)*(x - y) + 3*y^2 + sin(y*x)")]
    ['x^2', 'y^2', 'sin(x*y)']
    """

    space: TermSpace
    joiner, nothing = ", ", "0"

    def __init__(self, space: TermSpace, identity: Identity = "meaning") -> None:
        super().__init__(space, identity)
        self.by_meaning, self.large_domain = identity == "meaning", None

    def forget(self) -> None:
        self.space.forget()
        self._programs: dict[int, tuple[list[Block], Shape]] = {}  # by hash, as texts are long
        self._spelt: dict[str, Block] = {}
        self._bytes = 0

    def make_room(self, share: float = 1) -> None:
        if self._bytes > share * _MEMO_BYTES:
            self.forget()

    def split(self, condition: str) -> list[Block]:
        return (self._programs.get(hash(condition)) or self._expanded(condition))[0]

    def shape(self, program: str) -> Shape:
        return (self._programs.get(hash(program)) or self._expanded(program))[1]

    def matched(self, block: Block) -> int:
        if self.by_meaning:
            return self.space.bits.get(block.key, 0)
        return self.space.matched(block.text)

    def nearness(self, block: Block, other: Block) -> float:
        return self.space.likeness(block.text, other.text)

    def _expanded(self, program: str) -> tuple[list[Block], Shape]:
        self.make_room()
        try:
            terms, limit = self.space.terms(program), None
        except TooLarge as error:
            terms, limit = [(self.space.whole(program), 1.0)], str(error)
        blocks: dict[Hashable, Block] = {}
        weights: dict[bytes, float] = {}
        size = -1
        for term, coefficient in terms:
            block = self._spelt.get(term.text) or self._block(term, limit)
            if blocks.setdefault(block.key, block) is not block:
                block.enter(blocks)
                earlier = weights.get(term.key, 0)
                if abs(earlier + coefficient * term.scale) < 1e-9 * abs(earlier):  # they cancel
                    del blocks[block.key], weights[term.key]
                    continue
            weights[term.key] = weights.get(term.key, 0) + coefficient * term.scale
            size += 1 + term.size + 2 * (abs(coefficient) != 1 and term.text != "1")
        meaning = hash(frozenset([(key, f"{weight:.6e}") for key, weight in weights.items()]))
        wanted = self.space.bits.keys()
        solves = bool(wanted) and wanted <= weights.keys() and self.space.solves(program)
        found = [*blocks.values()], Shape(max(size, 1), meaning, solves)
        self._programs[hash(program)] = found
        self._bytes += 350 + 8 * len(blocks)
        return found

    def _block(self, term: Term, limit: str | None) -> Block:
        text, kind = term.text, _OTHER
        if self.by_meaning and term.key in self.space.bits:
            text, kind = (
                self.space.describe(self.space.bits[term.key].bit_length() - 1),
                _OF_THE_TARGET,
            )
        key = term.key if self.by_meaning else text
        self._bytes += 300 + len(text)
        return self._spelt.setdefault(term.text, Block(key, (kind, len(text)), None, text, limit))
