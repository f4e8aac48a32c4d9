"""Which births hold which blocks. An analysis saves that, so `lineage` need not split them."""

import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bbanalysis.counting.blocks import Block, Splitter, key_from_text, key_text
from bbanalysis.counting.of_a_folder import problem_checksum
from bbanalysis.counting.pedigree import Pedigree
from xcsgp.errors import RunFolderError
from xcsgp.rundir.archives import load_arrays, save_arrays
from xcsgp.rundir.lineage import join_texts, split_texts


class BirthBlocks(NamedTuple):
    numbers: dict[Hashable, int]
    """The number of each block, by its key."""
    starts: NDArray[np.int64]
    """Where the rows of each block begin, and where the last end."""
    rows: NDArray[np.int32]
    """The births that hold the first block, then those that hold the second, and so on."""
    plainest: NDArray[np.int32]
    """For each block, a birth that has its plainest spelling."""

    @classmethod
    def of(cls, pedigree: Pedigree, splitter: Splitter, rows: Iterable[int] | None = None) -> Self:
        """Split some births, or all of them."""
        holders: dict[Hashable, list[int]] = defaultdict(list)
        spellings: dict[Hashable, Block] = {}
        plainest: dict[Hashable, int] = {}
        for row, blocks in pedigree.holdings(splitter.split, rows):
            for block in blocks:
                holders[block.key].append(row)
                block.enter(spellings)
                if spellings[block.key] is block:
                    plainest[block.key] = row
        return cls(
            {key: number for number, key in enumerate(holders)},
            np.cumsum([0, *map(len, holders.values())]),
            np.array([row for each in holders.values() for row in each], np.int32),
            np.array(list(plainest.values()), np.int32),
        )

    def holders(self, key: Hashable) -> NDArray[np.int32]:
        if (number := self.numbers.get(key)) is None:
            return self.rows[:0]
        return self.rows[self.starts[number] : self.starts[number + 1]]

    def spelt_in(self, keys: Iterable[Hashable]) -> list[int]:
        """List the births that have the plainest spellings of some blocks."""
        return [int(self.plainest[self.numbers[key]]) for key in keys]

    def save(self, path: Path, pedigree: Pedigree) -> None:
        """The blocks must be known by their points, so that each key is a number or a digest."""
        arrays = {name: getattr(self, name) for name in self._fields[1:]}
        keys = join_texts(list(map(key_text, self.numbers)))
        save_arrays(path, arrays | {"keys": keys, "checksum": np.array(_checksum(pedigree))})

    @classmethod
    def find(cls, path: Path, pedigree: Pedigree) -> Self | None:
        """Open a saved file, if it is whole, and is of these very births."""
        try:
            arrays = load_arrays(path)
            if arrays["checksum"] != _checksum(pedigree):
                return None
            numbers = {key_from_text(text): k for k, text in enumerate(split_texts(arrays["keys"]))}
            return cls(numbers, *(arrays[name] for name in cls._fields[1:]))
        except (RunFolderError, KeyError, ValueError):
            return None


def _checksum(pedigree: Pedigree) -> int:
    checksum = problem_checksum(pedigree.run)
    for array in pedigree.births.records, pedigree.births.text:
        checksum = zlib.crc32(array.tobytes(), checksum)
    return checksum
