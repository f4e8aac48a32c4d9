"""Recognize a block that the user names, however it is spelt in a run."""

import difflib
from collections.abc import Hashable, Mapping

from bbanalysis.canonical import Canonicalizer
from bbanalysis.counting.blocks import Block, Splitter
from bbanalysis.counting.spellings import plainest
from bbanalysis.judging.proof import Prover
from bbanalysis.spaces.domain_space import DomainSpace
from bbanalysis.spaces.regions import overlap, spell_box
from xcsgp.errors import InputError
from xcsgp.language import parse, to_text
from xcsgp.language.syntax import (
    Comparison,
    Condition,
    Input,
    Number,
    Truth,
    cell_test,
    operands_of,
)
from xcsgp.language.ternary import ternary_text

MOST_NEAR = 3
MOST_COMPARED = 500  # of the blocks whose points are nearest, by their text


class WantedBlock:
    def __init__(self, typed: str, splitter: Splitter, prover: Prover, ternary: bool) -> None:
        self.splitter, self.prover, space = splitter, prover, splitter.space
        try:
            self.text = to_text(condition := space.condition(typed.strip()))
            self.bits = space.matched(self.text)
            # A conjunction is one block, so its points say all, and sympy need not be imported.
            is_known = splitter.by_meaning and _is_conjunction(condition)
            self.terms = [] if is_known else splitter.split(self.text)
        except InputError as error:
            raise type(error)(f"the block '{typed}': {error}") from None
        # Only on a sampled domain may z3 still show that blocks with two keys are one.
        self._by_key = ternary or space.exhaustive
        self.key: Hashable = self.terms[0].key if len(self.terms) == 1 else None
        if ternary and isinstance(space, DomainSpace):
            self.key = self._as_string(space)
        elif splitter.by_meaning:
            self.key = splitter.key_of(self.bits)
        self._known: dict[Hashable, bool] = {}

    @property
    def is_empty(self) -> bool:
        return self.splitter.by_meaning and not self.bits

    @property
    def several(self) -> list[str]:
        """Its blocks, if it has an OR that makes it more than one."""
        many = len(self.terms) > 1
        return [plainest(block, self.splitter).text for block in self.terms if many]

    def is_(self, block: Block) -> bool:
        if self._by_key or block.key == self.key:
            return block.key == self.key
        if block.key not in self._known:
            alike = self.splitter.matched(block) == self.bits
            self._known[block.key] = alike and self.prover.are_equal(self.text, block.text)
        return self._known[block.key]

    def is_held_by(self, condition: str) -> bool:
        splitter = self.splitter
        return splitter.may_hold(condition, [self.key]) and any(
            map(self.is_, splitter.split(condition))
        )

    def nearness(self, block: Block) -> float:
        return overlap(self.splitter.matched(block), self.bits)

    def nearest(self, blocks: Mapping[Hashable, Block]) -> list[Block]:
        """Choose by shared points, and then by how alike the texts are."""
        near = {key: self.nearness(block) for key, block in blocks.items()}
        keys = sorted(near, key=lambda key: -near[key])[:MOST_COMPARED]
        text = self.key if isinstance(self.key, str) else self.text

        def order(key: Hashable) -> tuple[float, float]:
            return -near[key], -difflib.SequenceMatcher(None, text, blocks[key].text).ratio()

        return [blocks[key] for key in sorted(keys, key=order)[:MOST_NEAR]]

    def _as_string(self, space: DomainSpace) -> str | None:
        text = Canonicalizer(space.domain.inputs).form(self.text).text
        if space.exhaustive and self.bits:
            text = spell_box(self.bits, space.points, space.domain) or text
        for test in operands_of(condition := parse(text), "AND"):
            match test:
                case Comparison("=", Input(), Number()) | Truth.TRUE:
                    continue
            return None
        return ternary_text(condition, space.domain.names)


class WantedTerm(WantedBlock):
    """A block of arithmetic programs, or of a fit's sums. Its coefficient does not count."""

    is_empty = False

    def __init__(self, typed: str, splitter: Splitter) -> None:
        self.splitter = splitter
        try:
            self.terms = splitter.split(typed.strip())
            if not self.terms:
                raise InputError("it is 0")
        except InputError as error:
            raise type(error)(f"the block '{typed}': {error}") from None
        self.text, self.key = typed.strip(), None
        if len(self.terms) == 1:
            self.text, self.key = self.terms[0].text, self.terms[0].key

    def is_(self, block: Block) -> bool:
        return block.key == self.key or block.text == self.text

    def nearness(self, block: Block) -> float:
        return self.splitter.nearness(block, Block(self.key, (0, 0), written=self.text))

    def nearest(self, blocks: Mapping[Hashable, Block]) -> list[Block]:
        """Working out a term takes long, so only the shortest are looked at."""
        shortest = sorted(blocks, key=lambda key: blocks[key].plainness)[: 4 * MOST_COMPARED]
        return super().nearest({key: blocks[key] for key in shortest})


def _is_conjunction(condition: Condition) -> bool:
    tests = operands_of(condition, "AND")
    return all(type(test) is Comparison and not cell_test(test) for test in tests)
