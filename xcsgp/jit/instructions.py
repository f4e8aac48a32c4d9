"""Compile a call of a small function straight to LLVM's instructions.

numba's `overload` would compile a function of its own for each mix of types.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

F = TypeVar("F", bound=Callable[..., Any])


def instruction(function: Callable[..., Any], *patterns: tuple[type, ...]) -> Callable[[F], F]:
    """Define how a function is compiled, for arguments of the `patterns`' types or else of any.

    The definition takes the arguments' types. It returns the signature, and a function of numba's
    context, LLVM's builder and the arguments' values, which writes the instructions.
    """

    def register(definition: F) -> F:
        @infer_global(function)
        class Typing(AbstractTemplate):
            def generic(self, kinds: Any, keywords: Any) -> Any:
                fits = not patterns or any(all(map(isinstance, kinds, each)) for each in patterns)
                return definition(*kinds)[0] if fits and not keywords else None

        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return definition(*signature.args)[1](context, builder, *values)

        for pattern in patterns or [(types.VarArg(types.Any),)]:
            lower_builtin(function, *pattern)(lower)
        return definition

    return register
