"""Put the user's own components in the place of the engine's.

A deletion vote must only rise, or only fall, as `mean_fitness` rises, or not read it. That is what
lets the engine draw a victim without a pass over the population. A vote above 2^38 counts as 2^38.

With any exploration but `random`, a maze or an environment is played a step at a time, which is
slower.

A prediction has up to five functions. Each classifier keeps a `row` of floats, `inputs` holds 1 and
then each input, scaled to lie from -1 to 1, and `terms` is its length.

- `size(parameters, terms)` returns the length of a row, by default `terms`.
- `start(parameters, row, terms)` fills in the zeros of a covering classifier. By default `row[0]`
  is `initial_prediction`.
- `inherit(parameters, row, terms, rng)` adapts an offspring's copy of its parent's row.
- `compute(parameters, row, inputs)` returns the expected reward, by default the sum of `row[i] *
  inputs[i]`.
- `update(parameters, row, inputs, reward)` learns from one reward, by default with NLMS.

`compute` must be a polynomial in the inputs, since it is also called on symbols to write each
snapshot's formulas. It may branch on `row`.

With `debug=true` a seed learns the same, unless its arithmetic is of a kind that numba does
differently:

- Integers stay integers, so `2 ** -k` is 0. Write `2.0 ** -k`.
- A sum of truth values counts them, where numpy's is an OR. Write `int(a) + int(b)`.
- An overflow gives infinity or wraps around, and raises no error.
"""

import hashlib
import inspect
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from xcsgp.engine import (
    adapters,
    computed,
    deletion,
    exploration,
    fitness,
    linear,
    matching,
    operators,
    selection,
)
from xcsgp.engine.parameters import Parameters
from xcsgp.engine.supervised import Supervised
from xcsgp.errors import SettingsError, did_you_mean
from xcsgp.jit import attribute_of
from xcsgp.jit.variants import Freezer, Kernel, variant
from xcsgp.own_code.places import place_of, placed
from xcsgp.own_code.reach import Reach, unwrapped
from xcsgp.settings import Settings
from xcsgp.settings.components import Component, Values

OPERATIONS: dict[str, tuple[Kernel, ...]] = {
    "operators": (operators.cover, operators.crossover, operators.mutate),
    "selection": (adapters.select,),
    "deletion": (deletion.vote,),
    "fitness": (fitness.accuracy, fitness.fitness),
    "prediction": (linear.size, linear.start, linear.inherit, linear.compute, linear.update),
    "exploration": (adapters.explore,),
}
"""By setting: the operations that a component may implement."""

_ADAPTERS: dict[Kernel, dict[Kernel, Kernel]] = {
    operators.cover: {matching.join_match_set: adapters.join_match_set},
    adapters.select: {selection.select_parent: adapters.select_parent},
    deletion.vote: {
        deletion.vote_of: adapters.vote_of,
        deletion.bound_of: adapters.bound_of,
        deletion.bound_batch: adapters.bound_batch,
        matching.note_covers: adapters.note_covers,
    },
    fitness.accuracy: {fitness.rate_batch: adapters.rate_batch},
    fitness.fitness: {fitness.share_batch: adapters.share_batch},
    **{each: {computed.expected: adapters.expected} for each in OPERATIONS["prediction"]},
    adapters.explore: {exploration.explore: adapters.explore_actions},
}


def parameters_of(settings: Settings, as_python: bool) -> Parameters:
    """Return the parameters, as a type whose operations are those of the settings' components."""
    base = Supervised if settings.is_supervised else Parameters
    parameters, components = base.of(settings), settings.components
    if not (components or as_python):
        return parameters
    own: dict[Kernel, tuple[Kernel, Reach]] = {}
    values: list[tuple[float, ...]] = []
    for setting, component in components.items():
        if setting in OPERATIONS:
            reach, functions = component.reach(setting), _functions(setting, component)
            defaults = [
                own_parameters(function, list(inspect.signature(declared).parameters))
                for declared, function in functions.items()
            ]
            own |= {declared: (function, reach) for declared, function in functions.items()}
            values += [tuple(each.values()) for each in with_values(component, defaults)]
    checks_cover = "representation" in components

    def kernels() -> dict[str, Kernel]:
        chosen = dict(_ADAPTERS[operators.cover]) if checks_cover else {}
        for place, (declared, (function, reach)) in enumerate(own.items()):
            called = (
                _answering(function, declared) if as_python else Freezer(reach).frozen(function)
            )
            chosen[declared] = _with_own_values(called, place)
            chosen |= _ADAPTERS.get(declared, {})
            if declared is deletion.vote and "time_stamp" in reach.names:
                chosen[deletion.note_time_stamps] = adapters.note_time_stamps
        return {attribute_of(declared): function for declared, function in chosen.items()}

    digests = [(attribute_of(declared), reach.digest) for declared, (_, reach) in own.items()]
    digest = hashlib.sha256(repr((digests, checks_cover)).encode()).hexdigest()[:12]
    kind = variant(base, digest, as_python, kernels)
    return kind._make(parameters._replace(own=tuple(values)))


def _with_own_values(function: Kernel, place: int) -> Kernel:
    """A component's parameters are passed as the run goes, so a new value compiles nothing."""

    def call(*arguments: Any) -> Any:
        return function(*(arguments + arguments[0].own[place]))

    return call


def _answering(function: Kernel, declared: Kernel) -> Kernel:
    """Catch a forgotten `return` while it is still known whose it is."""
    if inspect.signature(declared).return_annotation is None:
        return function

    def call(*arguments: Any) -> Any:
        if (result := function(*arguments)) is None:
            raise SettingsError(placed(place_of(function), f"{function.__name__} returned nothing"))
        return result

    return call


def _functions(setting: str, component: Component) -> dict[Kernel, Kernel]:
    """Find the user's function for each operation that a component implements."""
    code, declared = component.code, {each.__name__: each for each in OPERATIONS[setting]}
    if inspect.isclass(code):
        members = ((name, unwrapped(each)) for name, each in inspect.getmembers(code))
        found = {
            name: each
            for name, each in members
            if name in declared or (inspect.isfunction(each) and name[0] != "_")
        }
        if odd := next((name for name in found if not inspect.isfunction(found[name])), ""):
            raise SettingsError(placed(place_of(code), f"{odd} must be a plain function"))
        if found and found.keys() <= declared.keys():
            return {declared[name]: function for name, function in found.items()}
        odd = min(found.keys() - declared.keys(), default="")
        fault = f"has a function {odd}" if odd else "has no function"
        cause = f"{fault}, where {setting} has {_listed(declared)}.{did_you_mean(odd, declared)}"
    else:
        named = declared.keys() & code.__name__.split("_") if len(declared) > 1 else set(declared)
        if len(named) == 1:
            return {declared[named.pop()]: code}
        cause = (
            f"must say in its name which it is, of {_listed(declared)}, as my_{min(declared)} does"
        )
    raise SettingsError(placed(place_of(code), f"{code.__name__} {cause}"))


def own_parameters(function: Kernel, wanted: list[str]) -> Values:
    """Check that a function takes the `wanted` arguments, and return the defaults of the rest."""
    taken = list(inspect.signature(function).parameters.values())
    own = {each.name: each.default for each in taken[len(wanted) :]}
    is_plain = all(each.kind <= each.POSITIONAL_OR_KEYWORD for each in taken)
    has_numbers = all(isinstance(default, Real | np.bool_) for default in own.values())
    if len(taken) < len(wanted) or not (is_plain and has_numbers):
        cause = (
            f"{function.__name__} must take ({', '.join(wanted)}), and then any parameters of its "
            "own, each with a number, True or False as its default"
        )
        raise SettingsError(placed(place_of(function), cause))
    return own


def with_values(component: Component, defaults: list[Values]) -> list[Values]:
    """Replace the defaults of a component's functions by the values that the user gave."""
    known = dict.fromkeys(name for each in defaults for name in each)
    if unknown := component.values.keys() - known:
        hint = f"it has {_listed(known)}" if known else "it has none"
        raise SettingsError(f"{component.name} has no parameter {min(unknown)}; {hint}")
    return [
        {
            name: _like(default, component.values.get(name, default))
            for name, default in each.items()
        }
        for each in defaults
    ]


def _like(default: float, value: float) -> float:
    """Keep a default's type where nothing is lost, since another type would be compiled anew."""
    converted = type(default)(value)
    return converted if converted == value else value


def _listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
