"""Recognize a pattern that the user names, in a condition or in a program."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from bbanalysis.canonical import TooLarge
from bbanalysis.counting.blocks import Splitter
from bbanalysis.counting.programs import TermSplitter
from bbanalysis.programs.patterns import ANY, occurs
from bbanalysis.programs.trees import Node, Reader, input_name
from xcsgp.errors import InputError, did_you_mean
from xcsgp.language import to_text
from xcsgp.language.syntax import cell_test, comparisons_in

_QUOTED = re.compile(r'`[^`]*`|"[^"]*"')


def is_pattern(text: str) -> bool:
    return ANY in re.findall(r"\w+", _QUOTED.sub("", text))


class WantedPattern:
    """It is sought in the text as that is written, and in each block of its canonical form."""

    several: Sequence[str] = ()

    def __init__(self, typed: str, splitter: Splitter) -> None:
        self.splitter, self._reader = splitter, Reader(rename=str)
        self._is_in = lru_cache(2**16)(self._search)
        space = splitter.space
        self._names = list(
            splitter.space.numbers if isinstance(splitter, TermSplitter) else space.columns
        )
        try:
            self._pattern = Reader(rename=self._known).read(typed)
            if self._pattern.head == ANY or not self._pattern.inputs:
                raise InputError("it needs an input, or an operator")
        except (InputError, TooLarge) as error:
            raise InputError(f"the part '{typed}': {error}") from None

    def is_held_by(self, condition: str) -> bool:
        return self._is_in(condition) or any(
            self._is_in(block.text) for block in self.splitter.split(condition)
        )

    def _search(self, text: str) -> bool:
        with suppress(TooLarge):
            return any(occurs(self._pattern, tree) for tree in self._trees(text))
        return False

    def _trees(self, text: str) -> Iterator[Node]:
        if isinstance(self.splitter, TermSplitter):
            yield self._reader.read(text)
            return
        for test in comparisons_in(self.splitter.space.condition(text)):
            if cell := cell_test(test):  # its other side is a word or a date, which only _ matches
                yield Node(test.operator, (Node(cell[0]), Node(str(cell[1]))))
            else:
                yield self._reader.read(to_text(test))

    def _known(self, name: str) -> str:
        for each in (name, input_name(name)):
            if each in (ANY, *self._names):
                return each
        raise InputError(f"unknown input '{name}'.{did_you_mean(name, self._names)}")
