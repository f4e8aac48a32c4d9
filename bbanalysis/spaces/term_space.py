"""Sums of terms over named columns, and what a target or some labels say of each term."""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bbanalysis.programs.expansion import Expander, Values, monomial_text
from bbanalysis.programs.trees import Node, Reader, input_name, size_of, values_of
from bbanalysis.spaces.space import ESTIMATED, PROVED, Space
from xcsgp.errors import DomainError, InputError, did_you_mean
from xcsgp.language import InputRange
from xcsgp.language.polynomials import Monomial, TooLarge

if TYPE_CHECKING:
    import pandas as pd

TELLING_POINTS = 128  # on which terms are told apart
SOLVED = 0.01  # of the spread of the target, which a solution's error stays below
_DRAWN, _FEWEST = 2048, 16
_MOST_TERMS = 30_000  # of the memo


class Term(NamedTuple):
    """A term without its coefficient."""

    key: bytes
    """Equal for terms whose values are in proportion."""
    text: str
    scale: float
    """Its value at the point to which the key is scaled."""
    size: int


class TermSpace(Space):
    """What a condition's points are to its blocks, the target's terms are to these.

    So a set of bits stands for some of the target's terms, and coverage is their share.

    >>> space = TermSpace(sample([InputRange.between(name, -2.0, 2.0) for name in "xy"]), "x*y - x")
    >>> [(term.text, coefficient) for term, coefficient in space.terms("(y + 0)*x*3")]
    [('x*y', 3.0)]
    >>> space.matched("y*x/2") == space.matched("x*y") != 0 == space.matched("y")
    True
    """

    is_rescaled = False
    """Whether a program is scaled and shifted to fit before it is judged, as Operon's are."""

    def __init__(
        self, columns: Mapping[str, Values], target: str | None = None, labels: Values | None = None
    ) -> None:
        self.numbers, self.labels = columns, labels
        self.rows = len(next(iter(columns.values())))
        self._telling = np.random.default_rng(0).permutation(self.rows)[:TELLING_POINTS]
        self.forget()
        self.target = target
        found = self.terms(target) if target else []
        self.wanted = list({term.key: term for term, _ in reversed(found)}.values())[::-1]
        self.bits: dict[Hashable, int] = {term.key: 1 << k for k, term in enumerate(self.wanted)}
        super().__init__({}, len(self.wanted))
        self.correct_by = "target" if target else "data"
        self.levels = np.ones((1, self.size), np.intp) if target else None
        is_polynomial = target and not any({*"(/"} & {*term.text} for term in self.wanted)
        self.certainty = PROVED if is_polynomial else ESTIMATED

    def forget(self) -> None:
        """Empty the memos, and free their memory."""
        telling = {name: column[self._telling] for name, column in self.numbers.items()}
        self._expander = Expander(telling, len(self._telling))
        self._reader = Reader(rename=self._known_name)
        self._terms: dict[Monomial, Term] = {}
        self.values = lru_cache(256)(self._values)

    def read(self, text: str) -> Node:
        try:
            return self._reader.read(text)
        except DomainError:
            Reader().read(text)  # what is too large is kept in its tool's names, and says so here
            raise

    def terms(self, text: str) -> list[tuple[Term, float]]:
        """Expand a sum into its terms, each with its coefficient, or raise TooLarge."""
        if len(self._terms) > _MOST_TERMS:
            self._terms = {}
        known, expanded = self._terms.get, self._expander.terms(self.read(text))
        with np.errstate(all="ignore"):
            found = [(known(m) or self._term(m), c) for m, c in expanded.items()]
        return [each for each in found if each[0].scale]

    def whole(self, text: str) -> Term:
        """Make one term of what cannot be expanded. If it cannot be read, its text is its key."""
        try:
            values = self._expander.values(self.read(text))
        except TooLarge:
            return Term(_digest(text.encode()), text, 1.0, size_of(text))
        with np.errstate(all="ignore"):
            return _term(text, values)

    def matched(self, text: str) -> int:
        try:
            keys = {term.key for term, _ in self.terms(text)} if self.wanted else set()
        except TooLarge:
            keys = {self.whole(text).key}
        return sum(self.bits.get(key, 0) for key in keys)

    def describe(self, row: int) -> str:
        return self.wanted[row].text

    def table(self, bits: int) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame({"term": [t.text for t in self.wanted if bits & self.bits[t.key]]})

    def solves(self, text: str) -> bool:
        """Tell whether a program has the values of the target, coefficients and all."""
        wanted = self.values(str(self.target))
        with np.errstate(all="ignore"):
            if self.is_rescaled:
                return bool(np.corrcoef(self.values(text), wanted)[0, 1] ** 2 >= 1 - SOLVED**2)
            error = np.sqrt(np.mean((self.values(text) - wanted) ** 2))
        return bool(error <= SOLVED * wanted.std())

    def likeness(self, first: str, second: str) -> float:
        """Return 1 for terms whose values are in proportion, and 0 for unrelated ones."""
        a, b = self.directions([first, second]).T
        return float(min(1, (a @ b) ** 2))

    def directions(self, terms: Sequence[str]) -> Values:
        """Return `[row, term]`: values scaled to a length of 1, or 0s if some are not finite."""
        table = np.array(list(map(self.values, terms))).reshape(len(terms), self.rows).T
        with np.errstate(all="ignore"):
            table = table / np.linalg.norm(table, axis=0)
        return np.where(np.isfinite(table).all(axis=0), table, 0)

    def explained(self, blocks: Sequence[str]) -> float | None:
        if self.labels is None:
            return None
        table = self.directions(["1", *blocks])
        errors = self.labels - table @ np.linalg.lstsq(table, self.labels)[0]
        return float(np.clip(round(1 - errors.var() / self.labels.var(), 9), 0, 1))

    def _values(self, text: str) -> Values:
        try:
            with np.errstate(all="ignore"):
                return np.ones(self.rows) * values_of(self.read(text), self.numbers, {})
        except TooLarge:
            return np.full(self.rows, np.nan)

    def _term(self, monomial: Monomial) -> Term:
        term = _term(monomial_text(monomial), self._expander.monomial_values(monomial))
        return self._terms.setdefault(monomial, term)

    def _known_name(self, name: str) -> str:
        for each in (name, input_name(name)):
            if each in self.numbers:
                return each
        raise DomainError(f"unknown input '{name}'.{did_you_mean(name, self.numbers)}")


def sample(inputs: Iterable[InputRange], target: str | None = None) -> dict[str, Values]:
    """Draw points at which a target has a value. Every run gets the same values for an input."""
    columns = {}
    for each in inputs:
        rng = np.random.default_rng(zlib.crc32(each.name.encode()))
        if each.places:
            columns[each.name] = rng.uniform(each.ends[0], each.ends[1], _DRAWN)
        else:
            columns[each.name] = rng.integers(each.low, each.high + 1, _DRAWN).astype(float)
    defined = np.ones(_DRAWN, bool)
    if target:
        with np.errstate(all="ignore"):
            defined &= np.isfinite(values_of(Reader().read(target), columns, {}))
    if defined.sum() < _FEWEST:
        raise InputError(f"the target {target} has hardly any values on its domain; give another")
    return {name: column[defined][: 4 * TELLING_POINTS] for name, column in columns.items()}


def _term(text: str, values: Values) -> Term:
    """Seven digits tell terms apart, and hide what the order of the operations changes."""
    scale = float(values[0])
    if not 0 < abs(scale) < np.inf:
        usable = values[np.isfinite(values) & (values != 0)]
        if not len(usable):  # it is 0, unless the points cannot tell it from others
            return Term(_digest(text.encode()), text, float(values.any()), size_of(text))
        scale = float(usable[0])
    ratios = (values / scale + 0.0).astype(np.float32)
    ratios[ratios != ratios] = np.inf
    return Term(_digest(ratios.tobytes()), text, scale, size_of(text))


def _digest(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=12).digest()
