"""Settle the inputs of imported populations. The files do not record their ranges."""

import math
import re
from collections.abc import Sequence

from bbanalysis.importers.population_file import Attribute, PopulationFile
from bbanalysis.spaces.space import REAL_SCALE
from xcsgp.errors import DomainError, did_you_mean
from xcsgp.language import Domain, InputRange, parse_ranges
from xcsgp.language.domain import DEFAULT_RANGE, MAX_MAGNITUDE

_DECIMAL = r"\s*([-+]?[0-9]{1,40}(?:\.[0-9]+)?)\s*"
_REAL_RANGE = re.compile(rf"(.+=)?{_DECIMAL}\.\.{_DECIMAL}", re.DOTALL)


def settle_inputs(
    populations: Sequence[PopulationFile], specs: Sequence[str], in_target: Sequence[str]
) -> tuple[Domain, tuple[str, ...], list[str]]:
    """Return the domain, its real inputs, and a note on each kind of range.

    A given range wins. Otherwise it spans the constants that the rules compare the input with,
    or is 0..9 if they are not known.
    """
    attributes: dict[str, Attribute] = {}
    for population in populations:
        for name, each in population.attributes.items():
            merged = attributes.setdefault(name, Attribute())
            merged.values += each.values
            merged.continuous |= each.continuous or any(value % 1 for value in each.values)
    given = _read_ranges(specs)
    for name in [*filter(None, given), *in_target]:
        # A name that no rule uses is an input all the same, unless it looks like a slip.
        is_new = name not in attributes and not re.fullmatch("X[0-9]+", name)
        if is_new and (hint := did_you_mean(name, attributes)):
            raise DomainError(f"unknown input '{name}'.{hint}")
        attributes.setdefault(name, Attribute())

    inputs, real = [], []
    kinds: dict[str, list[str]] = {}
    for name, attribute in (attributes or {"X0": Attribute()}).items():
        stated = given.get(name, given.get(None))
        low, high, is_real = stated or _guess(attribute)
        if max(-low, high) > MAX_MAGNITUDE // (REAL_SCALE if is_real else 1):
            raise DomainError(f"the range of '{name}', {low}..{high}, is too wide; give --domain")
        inputs.append(InputRange(name, low, high))
        real += [name] * is_real
        kind = f"{'real numbers' if is_real else 'integers'} from {low} to {high}"
        kinds.setdefault(kind + ("" if stated else " (assumed; --domain changes it)"), []).append(
            name
        )
    notes = [f"{', '.join(names)}: {kind}." for kind, names in kinds.items()]
    return Domain(tuple(inputs)), tuple(real), notes


def _read_ranges(specs: Sequence[str]) -> dict[str | None, tuple[int, int, bool]]:
    """Read ranges. One written with decimal points is real, and is widened to whole ends."""
    ranges: dict[str | None, tuple[int, int, bool]] = {}
    for spec in specs:
        found = _REAL_RANGE.fullmatch(spec)
        is_real = found is not None and "." in found[2] + found[3]
        if found and is_real:
            low, high = float(found[2]), float(found[3])
            if low > high:
                raise DomainError(f"the range '{spec}' is empty: {low} is above {high}")
            spec = f"{found[1] or ''}{math.floor(low)}..{math.ceil(high)}"
        ranges |= {name: (*ends, is_real) for name, ends in parse_ranges([spec]).items()}
    return ranges


def _guess(attribute: Attribute) -> tuple[int, int, bool]:
    values = attribute.values
    if not values:
        return *DEFAULT_RANGE, False
    low, high = math.floor(min(values)), math.ceil(max(values))
    if low == high:  # an attribute that rules test has more than one value
        low, high = (0, 1) if low in (0, 1) else (low - 1, high + 1)
    return low, high, attribute.continuous
