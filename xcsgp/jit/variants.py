"""Compile the user's own code into the engine, and cache it until it changes.

A variant is a subclass of a NamedTuple type, whose operations are the user's. It is named after a
digest of their code, and the cache's files are named after it.
"""

import inspect
from collections.abc import Callable, Mapping
from enum import Enum
from types import CellType, FunctionType, ModuleType
from typing import Any, TypeVar

from xcsgp.jit import checked_kernel
from xcsgp.own_code.reach import Reach, names_in, unwrapped

T = TypeVar("T", bound=tuple[Any, ...])
Kernel = Callable[..., Any]


def variant(
    base: type[T], digest: str, as_python: bool, kernels: Callable[[], Mapping[str, Kernel]]
) -> type[T]:
    """Return the subclass with some kernels as its attributes.

    One that is compiled is made once for each digest.
    """
    name, members = f"{base.__name__}_{digest}", {"__module__": __name__, "__slots__": ()}
    if as_python:
        return type(name, (base,), {**members, "as_python": True, **kernels()})
    if name not in globals():  # where numba's cache will look for it
        globals()[name] = type(name, (base,), {**members, **kernels()})
    found: type[T] = globals()[name]
    return found


def variant_of(kind: type[T], as_python: bool) -> type[T]:
    """Return the variant that stands for a user's own type, or a built-in type as it is."""
    if kind.__module__ == __name__:
        kind = kind.__bases__[0]
    if not (reach := Reach(kind)).owns(kind):
        return kind

    def kernels() -> dict[str, Kernel]:
        members, freezer = inspect.getmembers(kind, reach.owns), Freezer(reach)
        return {
            name: _calling(freezer.frozen(member))
            for name, member in members
            if name.startswith("_implements_") and not as_python
        }

    return variant(kind, reach.digest, as_python, kernels)


def _calling(function: Kernel) -> Kernel:
    """An operation compiles its implementation without checks, so the user's is a call away."""
    return lambda *arguments: function(*arguments)


class Freezer:
    """Makes kernels of copies of the user's functions, and of all those that they call.

    numba reads a function's globals once, so it would miss a later change to the original's.
    """

    def __init__(self, reach: Reach) -> None:
        self.reach = reach
        self.copies: dict[object, Any] = {}

    def frozen(self, value: Any, names: tuple[str, ...] = ()) -> Any:
        """`names` are those that may be looked up in a module or a class."""
        value = unwrapped(value)
        is_known = isinstance(value, type) and issubclass(value, tuple | Enum | Exception)
        if is_known or not self.reach.owns(value):
            return value
        if isinstance(value, FunctionType):
            return self.copies.get(value) or self._copy(value)
        if (value, names) not in self.copies:  # numba reads a module's members, and no class's
            module = self.copies[value, names] = ModuleType(value.__name__)
            for name in names:
                if hasattr(value, name):
                    setattr(module, name, self.frozen(getattr(value, name), names))
        return self.copies[value, names]

    def _copy(self, function: FunctionType) -> FunctionType:
        names = tuple(names_in(function.__code__))
        # numba's cache imports a function's module, and a worker may not have the user's.
        scope = function.__globals__ | {"__name__": __name__}
        cells = tuple(CellType() for _ in function.__closure__ or ())
        copy = FunctionType(function.__code__, scope, None, function.__defaults__, cells)
        copy.__kwdefaults__ = function.__kwdefaults__
        copy.__qualname__ += f"_{self.reach.digest}"  # which names its symbol in compiled code
        self.copies[function] = checked_kernel(copy)
        scope |= {name: self.frozen(scope[name], names) for name in names if name in scope}
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self.frozen(original.cell_contents, names)
        return copy
