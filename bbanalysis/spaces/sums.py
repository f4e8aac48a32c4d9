"""Read the text of a rule that ends in a sum, and say where a term of that sum holds."""

from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from bbanalysis.spaces.domain_space import DomainSpace
from bbanalysis.spaces.observation_space import ObservationSpace
from bbanalysis.spaces.space import Space
from xcsgp.errors import ConditionError
from xcsgp.language import input_names, parse, parse_formula
from xcsgp.language.bitsets import to_bits
from xcsgp.language.functions import Reals
from xcsgp.language.syntax import Expression
from xcsgp.language.tokens import ParseError
from xcsgp.rundir.lineage import THEN


@lru_cache(4096)
def term_in(text: str) -> Expression | None:
    """Read a block that is a term. A condition is none."""
    with suppress(ConditionError):
        if input_names(term := parse_formula(text)):
            return term
    return None


def check_spelling(typed: str) -> None:
    """Of a text that is no condition and no term, name the slip of the reading that got further."""
    slips = []
    for read in (parse, parse_formula):
        try:
            read(typed)
            return
        except ParseError as slip:
            slips.append(slip)
    raise max(slips, key=lambda slip: slip.place)


def are_terms(blocks: Iterable[str]) -> NDArray[np.bool_]:
    return np.array([term_in(block) is not None for block in blocks], bool)


@lru_cache(4096)
def sides_of(text: str) -> tuple[str, Expression | None]:
    """Return a rule's condition and any sum. A sum that stands alone holds everywhere.

    >>> sides_of('a = "x THEN y" THEN b'), sides_of("b"), sides_of("b > 1")
    (('a = "x THEN y"', Input(name='b')), ('TRUE', Input(name='b')), ('b > 1', None))
    """
    pieces = text.split(THEN)
    for cut in range(1, len(pieces)):  # a name or a category may hold the word too
        with suppress(ConditionError):
            parse(condition := THEN.join(pieces[:cut]))
            return condition, parse_formula(THEN.join(pieces[cut:]))
    return ("TRUE", term) if (term := term_in(text)) else (text, None)


class SumSpace(Space):
    """Points on which a block may be a term of a sum."""

    def values(self, term: Expression) -> NDArray[np.float64]:
        """Work out a term. It counts as 0 where it has no value."""
        return np.nan_to_num(Reals(self.columns, self.size).values(term), posinf=0, neginf=0)

    def matched(self, text: str) -> int:
        """A term matches the points at which it is not 0."""
        return to_bits(self.values(term) != 0) if (term := term_in(text)) else super().matched(text)


class FunctionSpace(SumSpace, DomainSpace):
    """A function's domain."""


class ControlSpace(SumSpace, ObservationSpace):
    """The observations of an environment whose actions are continuous."""
