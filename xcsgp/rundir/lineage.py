"""How each classifier of a run was born.

The arrays of lineage.npz:

- `records`: one per birth: `id`, `step`, the ids `parent` and `mate` or -1, `action`, `made_by` (0
  covering, 1 crossover, 2 mutation, 3 search, 4 reuse), `both` if crossover and then mutation
  changed it, `joined` if it merged into another classifier
- `text`: UTF-8, with the byte 255 after each condition: one per record and, where it has `both`, a
  second as crossover left it. A fit's rule that has a `formula` is `CONDITION THEN FORMULA`.
- `born`, `until`: the number of births, which is more than the records once they are thinned; the
  step up to which they are recorded
- `offspring`: for the records that outlasted the last thinning, their offspring until then

Recording draws no random number, so it changes no run. A resumed run has the record of one that
never stopped.

The record has a limit of 32 MiB, however long the run. When that is reached, all but about an
eighth is dropped. That takes under 100 MiB of memory. What stays is the living classifiers, those
with most offspring, and as many of their ancestors as fit. Results then say that the record is not
whole. Only a population so large that it fills the record by itself raises the limit, to twice what
stays.
"""

from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcsgp.errors import RunFolderError
from xcsgp.rundir.archives import load_arrays, save_arrays

MAKERS = "covering", "crossover", "mutation", "search", "reuse"
COVERING, CROSSOVER, MUTATION, SEARCH, REUSE = range(len(MAKERS))
NOBODY = -1
END_OF_TEXT = 0xFF  # which UTF-8 never uses
THEN = " THEN "

_FIELDS = [
    ("id", "<i8"),
    ("step", "<i8"),
    ("parent", "<i8"),
    ("mate", "<i8"),
    ("action", "<i4"),
    ("made_by", "u1"),
    ("both", "?"),  # crossover changed the condition, and then mutation did
    ("joined", "?"),  # it became one more copy of a classifier that was there
    ("spare", "u1"),  # so that no byte of a saved record is left to chance
]
BIRTH = np.dtype((np.record, np.dtype(_FIELDS, align=True)))


class Births(NamedTuple):
    records: NDArray[Any]
    """In the order of their ids, which count a run's births from 0."""
    text: NDArray[np.uint8]
    """Each one's condition and, if it has `both`, the condition as crossover left it."""
    offspring: NDArray[np.int64]
    """For the records that have outlasted a thinning, their offspring until then."""
    born: int
    until: int
    """The step up to which the run is recorded."""

    @property
    def is_complete(self) -> bool:
        return len(self.records) == self.born

    def places(self) -> NDArray[np.int64]:
        """Return the place of each record's condition among the texts, and then their number."""
        return np.concatenate([[0], np.cumsum(1 + self.records["both"].astype(np.int64))])

    def rows(self, ids: NDArray[np.int64]) -> NDArray[np.int64]:
        """Find the records of some ids. One that has none gets NOBODY."""
        known = np.append(self.records["id"], NOBODY)
        rows = np.searchsorted(known[:-1], ids)
        return np.where((known[rows] == ids) & (ids != NOBODY), rows, NOBODY)

    @classmethod
    def joined(cls, pieces: list["Births"]) -> "Births":
        if len(pieces) == 1:
            return pieces[0]
        records, text, offspring = (np.concatenate([each[k] for each in pieces]) for k in range(3))
        return cls(records, text, offspring, pieces[-1].born, pieces[-1].until)

    def save(self, path: Path) -> None:
        arrays = {name: np.asarray(value) for name, value in self._asdict().items()}
        save_arrays(path, arrays, compress=False)  # that would take longer than the learning

    @classmethod
    def load(cls, path: Path) -> "Births":
        arrays = load_arrays(path)
        try:
            records = np.zeros(len(arrays["records"]), BIRTH)
            for name, _ in _FIELDS:
                records[name] = arrays["records"][name]
            born, until = int(arrays["born"]), int(arrays["until"])
            births = cls(records, arrays["text"], arrays["offspring"], born, until)
        except (LookupError, TypeError, ValueError) as error:
            raise RunFolderError(f"damaged {path}: {error!r}") from None
        ids = records["id"]
        if (
            np.count_nonzero(births.text == END_OF_TEXT) != births.places()[-1]
            or (np.diff(ids) <= 0).any()
            or (np.maximum(records["parent"], records["mate"]) >= ids).any()
            or (records["made_by"] >= len(MAKERS)).any()
        ):
            raise RunFolderError(f"damaged {path}: its records do not fit together")
        return births


def rule_text(condition: str, formula: str) -> str:
    """Spell a rule of a list, which may end in a formula or in a scorecard's points."""
    return condition + THEN + formula if formula else condition


def join_texts(texts: list[str]) -> NDArray[np.uint8]:
    end = bytes([END_OF_TEXT])
    return np.frombuffer(b"".join([text.encode() + end for text in texts]), np.uint8)


def split_texts(text: NDArray[np.uint8]) -> list[str]:
    """Decode each in place, since bloated programs are too much to copy."""
    view, ends = text.data, np.flatnonzero(text == END_OF_TEXT).tolist()
    return [str(view[last + 1 : end], "utf-8") for last, end in pairwise([-1, *ends])]
