"""Pass a large NamedTuple to kernels as one pointer.

numba passes a tuple as all of its numbers, seven or more for each array. The engine's tuples come
to hundreds, and to spell them out at every call would take much of the time to compile.
"""

import zlib
from typing import Any, TypeVar

from numba.core import cgutils, types
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

T = TypeVar("T", bound=type)


def by_reference(kind: T) -> T:
    """Mark a NamedTuple type that kernels are given, and of which they only read fields."""
    typeof_tuple = typeof_impl.dispatch(tuple)
    typeof_impl.register(kind, lambda value, context: Reference(typeof_tuple(value, context)))
    return kind


class Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target, self.instance_class = target, target.instance_class
        super().__init__(f"{self.instance_class.__name__}_{zlib.crc32(target.name.encode()):08x}")

    @property
    def key(self) -> object:
        return self.name, self.instance_class


@register_model(Reference)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        pointer = manager.lookup(reference.target).get_value_type().as_pointer()
        super().__init__(manager, reference, pointer)


@unbox(Reference)
def _unbox(reference: Reference, value: Any, caller: Any) -> NativeValue:
    """The tuple lies on the stack for as long as the call from Python lasts."""
    native = caller.unbox(reference.target, value)
    pointer = cgutils.alloca_once_value(caller.builder, native.value)
    return NativeValue(pointer, native.is_error, native.cleanup)


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, name: str) -> types.Type | None:
        return dict(zip(reference.target.fields, reference.target, strict=True)).get(name)


@lower_getattr_generic(Reference)
def _read(context: Any, builder: Any, reference: Reference, pointer: Any, name: str) -> Any:
    place = reference.target.fields.index(name)
    field = builder.load(cgutils.gep_inbounds(builder, pointer, 0, place))
    # No store can change a field, so a loop need not read it again.
    field.set_metadata("invariant.load", builder.module.add_metadata([]))
    return impl_ret_borrowed(context, builder, reference.target[place], field)
