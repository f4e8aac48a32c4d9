"""Settle the inputs of imported populations. The files do not record their ranges."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction

from bbanalysis.importers.population_file import Attribute, PopulationFile
from xcsgp.errors import DomainError, did_you_mean
from xcsgp.language import Domain, InputRange, parse_ranges
from xcsgp.language.domain import DEFAULT_RANGE, MAX_MAGNITUDE, End
from xcsgp.language.spelling import number_text

MAX_REAL = 10**12


def settle_inputs(
    populations: Sequence[PopulationFile], specs: Sequence[str], in_target: Sequence[str]
) -> tuple[Domain, list[str]]:
    """Return the domain, and a note on each kind of range.

    A given range wins. Otherwise it spans the constants that the rules compare the input with,
    or is 0..9 if they are not known.
    """
    attributes: dict[str, Attribute] = {}
    for population in populations:
        for name, each in population.attributes.items():
            merged = attributes.setdefault(name, Attribute())
            merged.values += each.values
            merged.continuous |= each.continuous or any(value % 1 for value in each.values)
    given = parse_ranges(specs)
    for name in [*filter(None, given), *in_target]:
        # A name that no rule uses is an input all the same, unless it looks like a slip.
        is_new = name not in attributes and not re.fullmatch("X[0-9]+", name)
        if is_new and (hint := did_you_mean(name, attributes)):
            raise DomainError(f"unknown input '{name}'.{hint}")
        attributes.setdefault(name, Attribute())

    inputs = []
    kinds: dict[str, list[str]] = {}
    for name, attribute in (attributes or {"X0": Attribute()}).items():
        stated = given.get(name, given.get(None))
        low, high = stated or _guess(attribute)
        if max(-low, high) > (MAX_MAGNITUDE if type(low) is int else MAX_REAL):
            raise DomainError(f"the range of '{name}' is too wide; give --domain")
        inputs.append(InputRange.between(name, low, high))
        first, last = (number_text(Fraction(end)) for end in (low, high))
        kind = f"{'real numbers' if inputs[-1].places else 'integers'} from {first} to {last}"
        kinds.setdefault(kind + ("" if stated else " (assumed; --domain changes it)"), []).append(
            name
        )
    notes = [f"{', '.join(names)}: {kind}." for kind, names in kinds.items()]
    return Domain(tuple(inputs)), notes


def _guess(attribute: Attribute) -> tuple[End, End]:
    values = attribute.values
    if not values:
        return DEFAULT_RANGE
    low, high = math.floor(min(values)), math.ceil(max(values))
    if low == high:  # an attribute that rules test has more than one value
        low, high = (0, 1) if low in (0, 1) else (low - 1, high + 1)
    return (Fraction(low), Fraction(high)) if attribute.continuous else (low, high)
