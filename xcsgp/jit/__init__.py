"""The one place that sets numba's options.

A kernel is a plain function. Called from Python it runs as Python, which is how the tests examine
single operators; called from an entry point it is compiled into it.
"""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import overload, register_jitable

from xcsgp.interrupts import check_interrupt
from xcsgp.jit.cache import CachedFunction

F = TypeVar("F", bound=Callable[..., Any])

# Kernels never allocate, so they need no reference counts, and they test their own divisors,
# so they need no checks for division by zero. Both would cost more than most kernels do.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_KERNEL: dict[str, Any] = dict(_OPTIONS)
_ENTRY_POINT: dict[str, Any] = dict(_OPTIONS)

_skipped: ContextVar[set[str] | None] = ContextVar("skipped", default=None)

LINKED_RELEASE = "0.68"  # of numba; the dev group pins it, so that CI tries it
if numba.__version__.startswith(f"{LINKED_RELEASE}."):
    from xcsgp.jit.linking import EntryPointCompiler, KernelCompiler

    _KERNEL["pipeline_class"] = KernelCompiler
    _ENTRY_POINT["pipeline_class"] = EntryPointCompiler


def kernel(function: F) -> F:
    """Let compiled code call a function."""
    return cast(F, register_jitable(**_KERNEL)(function))


def checked_kernel(function: F) -> F:
    """Make a kernel of a user's function. It checks its indices, and may make arrays."""
    options = _KERNEL | {"boundscheck": True, "_nrt": True}
    return cast(F, register_jitable(**options)(function))


def operation(declaration: F) -> F:
    """Declare a kernel whose implementation is chosen by the type of its first argument."""
    attribute = attribute_of(declaration)

    @functools.wraps(declaration)
    def dispatch(first: object, *arguments: Any) -> Any:
        return getattr(type(first), attribute, declaration)(first, *arguments)

    @overload(dispatch, jit_options=_KERNEL, strict=False)
    def choose(*argument_types: Any) -> Any:
        return getattr(argument_types[0].instance_class, attribute, declaration)

    return cast(F, dispatch)


def attribute_of(declared: Callable[..., Any]) -> str:
    """Name the attribute in which a type keeps its implementation of an operation."""
    return f"_implements_{declared.__module__}.{declared.__name__}"


def implements(declared: Callable[..., Any], kind: type) -> Callable[[F], F]:
    """Make a kernel implement an operation for a NamedTuple type and its subclasses."""

    def register(function: F) -> F:
        if kind.__module__.startswith("xcsgp.") and not function.__module__.startswith("xcsgp."):
            # The code that is cached for the built-in type would be run, or else replaced.
            raise TypeError(f"{kind.__name__} is built in; implement this for a subclass of it")
        setattr(kind, attribute_of(declared), function)
        return kernel(function)

    return register


def entry_point(function: F) -> F:
    """Compile a function for calls from Python, once for each choice of the replaceable types.

    Those are the first argument's type, and any that an argument lists in its attribute `kinds`.
    If one of them is marked `as_python`, the function runs as it is written.
    The function must not return a NamedTuple: numba crashes if it builds one during Ctrl-C.
    """

    @functools.cache
    def compiled(*kinds: type) -> CachedFunction:
        return CachedFunction(function, kinds, _ENTRY_POINT)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        check_interrupt()
        within = [kind for argument in arguments for kind in getattr(argument, "kinds", ())]
        kinds: list[Any] = [type(arguments[0]), *within]
        as_python = any(getattr(kind, "as_python", False) for kind in kinds)
        if as_python or _is_left_to_another(compiled(*kinds), arguments):
            with np.errstate(all="ignore"):  # compiled code overflows and divides by 0 in silence
                return function(*arguments)
        return compiled(*kinds)(*arguments)

    return cast(F, call)


def _is_left_to_another(function: CachedFunction, arguments: tuple[Any, ...]) -> bool:
    if (skipped := _skipped.get()) is None or function.load(arguments, waits=False):
        return False
    skipped.add(function.name)
    return True


@contextmanager
def sharing_the_compiling() -> Iterator[set[str]]:
    """Inside, an entry point that another process is compiling runs as Python, and is listed.

    So processes that make the same few calls divide the entry points among them.
    """
    token = _skipped.set(skipped := set[str]())
    try:
        yield skipped
    finally:
        _skipped.reset(token)


@contextmanager
def on_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` for each kernel that the code inside compiles, and does not just load."""

    class Listener(event.Listener):
        def on_start(self, _: Any) -> None:
            check_interrupt()
            notify()

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
