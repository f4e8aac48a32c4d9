"""The one place that sets numba's options.

A kernel is a plain function. Called from Python it runs as Python, which is how the tests examine
single operators; called from an entry point it is compiled into it.
"""

import functools
import hashlib
import types
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import overload, register_jitable

from xcsgp.linking import EntryPointCompiler, KernelCompiler

F = TypeVar("F", bound=Callable[..., Any])

# Kernels never allocate, so they need no reference counts, and never raise, so they need no
# checks for division by zero. Both would cost more than most kernels do.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_KERNEL = {**_OPTIONS, "pipeline_class": KernelCompiler}
_ENTRY_POINT = {**_OPTIONS, "pipeline_class": EntryPointCompiler}
_PACKAGE = Path(__file__).parent

_implementations: dict[Callable[..., Any], dict[type, Callable[..., Any]]] = {}


def kernel(function: F) -> F:
    """Let compiled code call a function."""
    return cast(F, register_jitable(**_KERNEL)(function))


def operation(declaration: F) -> F:
    """Declare a kernel that each representation implements, chosen by the first argument's type."""
    by_type: dict[type, Callable[..., Any]] = {}

    def implementation(kind: type) -> Callable[..., Any]:
        return next((by_type[base] for base in kind.__mro__ if base in by_type), declaration)

    @functools.wraps(declaration)
    def dispatch(conditions: Any, *arguments: Any) -> Any:
        return implementation(type(conditions))(conditions, *arguments)

    @overload(dispatch, jit_options=_KERNEL, strict=False)
    def choose(*argument_types: Any) -> Callable[..., Any]:
        return implementation(argument_types[0].instance_class)

    _implementations[dispatch] = by_type
    return cast(F, dispatch)


def implements(declared: Callable[..., Any], kind: type) -> Callable[[F], F]:
    """Make a kernel implement an operation for a type of conditions and its subclasses."""

    def register(function: F) -> F:
        _implementations[declared][kind] = function
        return kernel(function)

    return register


def entry_point(function: F) -> F:
    """Compile a function for calls from Python, once per type of its first argument."""

    @functools.cache
    def compiled(kind: type) -> Any:
        # numba names its cache files after the function and notices edits to that file alone. With
        # the sources' digest in the name it cannot run stale code, and with the type in the name
        # two processes that compile at once never share an index.
        variant = types.FunctionType(function.__code__, function.__globals__)
        variant.__qualname__ = f"{function.__name__}_{kind.__name__}_{_digest()}"
        if kind.__module__.startswith("xcsgp."):  # edits to a user's own kernels would go unseen
            with suppress(RuntimeError):  # if no cache folder is writable
                return numba.njit(cache=True, **_ENTRY_POINT)(variant)
        return numba.njit(**_ENTRY_POINT)(variant)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return compiled(cast(Any, type(arguments[0])))(*arguments)

    return cast(F, call)


@functools.cache
def _digest() -> str:
    folders = [_PACKAGE / "engine", _PACKAGE / "conditions", _PACKAGE / "search"]
    sources = {Path(__file__), _PACKAGE / "linking.py"}
    sources.update(path for folder in folders for path in folder.rglob("*.py"))
    digest = hashlib.sha256(f"boundscheck={numba.config.BOUNDSCHECK}".encode())
    for path in sorted(sources):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


@contextmanager
def on_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once, if the code inside has to compile rather than load from the cache."""
    once = functools.cache(notify)

    class Listener(event.Listener):
        def on_start(self, _: Any) -> None:
            once()

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
