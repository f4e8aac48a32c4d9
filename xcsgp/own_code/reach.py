"""Follow a function or a class of the user's to all of theirs that it uses."""

import hashlib
import inspect
import io
import marshal
import sys
from collections.abc import Iterator
from enum import Enum
from functools import partial
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle
import numpy as np

from xcsgp.own_code.places import is_the_users


class Reach:
    """What some code uses: its functions, classes and constants, but no library's."""

    def __init__(self, root: Any) -> None:
        self.root, self._package = root, _package_of(root)
        self.names: set[str] = set()
        """Every global and attribute that its functions mention."""
        self._modules: set[ModuleType] = set()
        self._seen: dict[object, tuple[int, object]] = {}
        self.digest = hashlib.sha256(repr(self._meaning(root)).encode()).hexdigest()[:12]
        """It changes with what the code does, and not with its comments or its place."""

    def owns(self, value: object) -> bool:
        """Tell whether a function, class or module is the user's, or from the root's package."""
        if not isinstance(value, FunctionType | type | ModuleType):
            return False
        package = _package_of(value)
        return package != "xcsgp" and (package == self._package or _is_in_users_file(value))

    def packed(self) -> bytes:
        """Return the code itself for a worker, which may lack its file or hold an older one."""
        whole = cloudpickle.list_registry_pickle_by_value()
        modules = [module for module in self._modules if module.__name__ not in whole]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            _Packer(packed := io.BytesIO()).dump(self.root)
            return packed.getvalue()
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)

    def _meaning(self, value: Any, names: tuple[str, ...] = ()) -> object:
        """`names` are those that may be looked up in a module."""
        if isinstance(value, np.ndarray) and value.dtype != object:
            return value.shape, value.dtype, hashlib.sha256(value.tobytes()).digest()
        if isinstance(value, Enum):
            return value.name, self._meaning(value.value)
        if np.isscalar(value) or isinstance(value, np.dtype | range | slice | None):
            return value
        if isinstance(value, tuple):
            return getattr(value, "_fields", ()), [self._meaning(each) for each in value]
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, self._meaning(value.co_consts)
        if not self.owns(value) and not (contents := self._contents(value)):
            return _package_of(value), getattr(value, "__name__", type(value).__name__)
        # Whatever is left may hold itself.
        if (key := (id(value), names * isinstance(value, ModuleType))) in self._seen:
            return self._seen[key][0]
        self._seen[key] = len(self._seen), value
        return self._own_meaning(value, names) if self.owns(value) else self._meaning(contents)

    def _contents(self, value: Any) -> tuple[object, ...]:
        """Return what there may be of the user's within a container or a wrapper."""
        if isinstance(value, list | dict):
            return tuple(value.items() if isinstance(value, dict) else value)
        if isinstance(value, partial):
            return value.func, value.args, value.keywords
        if isinstance(value, SimpleNamespace) or self.owns(type(value)):
            return type(value), getattr(value, "__dict__", None) or object.__getstate__(value)
        wrapped = getattr(value, "__wrapped__", None)  # as by staticmethod, or by numba
        return (wrapped,) * self.owns(wrapped)

    def _own_meaning(self, value: Any, names: tuple[str, ...]) -> object:
        if (module := sys.modules.get(_module_of(value))) and _is_in_users_file(module):
            self._modules.add(module)
        if isinstance(value, ModuleType):
            return [self._meaning(vars(value).get(name), names) for name in names]
        if isinstance(value, type):
            members = sorted(vars(value).items())
            return self._meaning(value.__bases__), [
                (name, self._meaning(member))
                for name, member in members
                if inspect.isfunction(member) or not name.startswith(("__", "_abc"))
            ]
        names = tuple(names_in(value.__code__))
        self.names.update(names)
        used = [value.__globals__[name] for name in names if name in value.__globals__]
        used += [cell.cell_contents for cell in value.__closure__ or ()]
        defaults = value.__defaults__, tuple((value.__kwdefaults__ or {}).items())
        return [self._meaning(each, names) for each in (value.__code__, defaults, *used)]


def unwrapped(value: Any) -> Any:
    """Return the plain function within one that `numba.njit` has wrapped, or else the value."""
    return getattr(value, "py_func", value)


def names_in(code: CodeType) -> Iterator[str]:
    """Yield the globals and attributes that a function, or one within it, mentions."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


class _Packer(cloudpickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        """Keep the name of a function's file, which cloudpickle drops and messages need."""
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


def _is_in_users_file(value: FunctionType | type | ModuleType) -> bool:
    if isinstance(value, FunctionType):
        return is_the_users(value.__code__.co_filename)
    if isinstance(value, ModuleType):
        return is_the_users(vars(value).get("__file__") or "<frozen>")
    # A class that was sent to a worker comes without its module.
    module = sys.modules.get(value.__module__)
    return module is None or value.__module__ == "__main__" or _is_in_users_file(module)


def _module_of(value: Any) -> str:
    return str(
        value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    )


def _package_of(value: Any) -> str:
    return _module_of(value).partition(".")[0]
