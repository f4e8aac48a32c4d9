"""Vectors of eight numbers, on which a kernel works all at once.

Run as Python, a vector is a numpy array. Compiled, it is one of LLVM's vectors, which becomes the
widest instructions that the processor has. Numbers mix with vectors as they do in numpy.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model
from numpy.typing import NDArray

from xcsgp.jit import kernel
from xcsgp.jit.instructions import instruction

LANES = 8
Vector = Any
"""Eight numbers or, where a kernel serves both, one."""


def aligned_zeros(shape: int | tuple[int, ...], dtype: Any) -> NDArray[Any]:
    """Return zeros that start on a cache line, so that no vector lies across two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def load(row: NDArray[Any], start: int) -> Vector:
    return row[start : start + LANES].copy()


def store(row: NDArray[Any], start: int, vector: Vector) -> None:
    row[start : start + LANES] = vector


def gather(batch: Any, records: NDArray[Any], rows: NDArray[Any], start: int) -> None:
    """Copy eight records of eight fields to the first eight fields of a batch, a lane each."""
    for name in records.dtype.names or ():
        batch[name] = records[name][rows[start : start + LANES]]


def scatter(batch: Any, records: NDArray[Any], rows: NDArray[Any], start: int) -> None:
    for name in records.dtype.names or ():
        records[name][rows[start : start + LANES]] = batch[name]


def where(condition: Vector, yes: Vector, no: Vector) -> Vector:
    return np.where(condition, yes, no) if np.ndim(condition) else yes if condition else no


@kernel
def at_least(vector: Vector, least: float) -> Vector:
    return where(vector > least, vector, least)


def total(vector: Vector) -> Any:
    while len(vector) > 1:  # in the order of the compiled sum, which rounds alike
        vector = vector[: len(vector) // 2] + vector[len(vector) // 2 :]
    return vector[0]


def as_bits(truths: Vector) -> int:
    """Return a byte whose bit k is lane k."""
    return int(np.packbits(truths, bitorder="little")[0])


def rounded_up(vector: Vector) -> Vector:
    """Return whole numbers."""
    return np.ceil(vector).astype(np.int64)


def filled(value: Any) -> Vector:
    return np.full(LANES, value)


class _VectorType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        lane = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(lane, LANES))


_WORDS = ir.VectorType(ir.IntType(64), LANES)


def _shuffled(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes)
    return builder.shuffle_vector(first, second, mask)


def _common(*kinds: Any) -> Any:
    """Return the type in which operands meet: floats if any is one, or else the first vector's."""
    vectors = [kind for kind in kinds if isinstance(kind, _VectorType)]
    lanes = [getattr(kind, "dtype", kind) for kind in vectors or kinds]
    floats = any(isinstance(getattr(kind, "dtype", kind), types.Float) for kind in kinds)
    return _VectorType(types.float64 if floats else types.unliteral(lanes[0]))


def _converted(context: Any, builder: Any, value: Any, kind: Any, wanted: Any) -> Any:
    vector = context.get_value_type(wanted)
    if isinstance(kind, _VectorType):
        return value if kind == wanted else builder.sitofp(value, vector)
    lane = context.cast(builder, value, kind, wanted.dtype)
    one = builder.insert_element(vector(ir.Undefined), lane, ir.IntType(32)(0))
    return _shuffled(builder, one, one, [0] * LANES)


def _call(builder: Any, name: str, *floats: Any) -> Any:
    signature = ir.FunctionType(floats[0].type, [each.type for each in floats])
    name += ".v8f64" if isinstance(floats[0].type, ir.VectorType) else ".f64"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), floats)


def _binary(operation: Any, code: Callable[..., Any], compares: bool = False) -> None:
    """Define an operator by `code(builder, of_floats, left, right)`."""
    scalars = types.Number, types.Boolean
    mixed = [pair for each in scalars for pair in ((_VectorType, each), (each, _VectorType))]

    @instruction(operation, (_VectorType, _VectorType), *mixed)
    def apply(*kinds: Any) -> Any:
        kind = _common(*kinds)

        def generate(context: Any, builder: Any, *values: Any) -> Any:
            operands = zip(values, kinds, strict=True)
            both = [_converted(context, builder, *each, kind) for each in operands]
            return code(builder, kind.dtype == types.float64, *both)

        return (_VectorType(types.boolean) if compares else kind)(*kinds), generate


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, floats, a, b: getattr(builder, "f" * floats + name)(a, b)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, floats, a, b: (
        builder.fcmp_ordered(sign, a, b) if floats else builder.icmp_signed(sign, a, b)
    )


for _name in ("add", "sub", "mul", "and_", "or_"):
    _binary(getattr(operator, _name), _arithmetic(_name))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ne": "!="}.items():
    _binary(getattr(operator, _name), _comparison(_sign), compares=True)
_binary(operator.truediv, _arithmetic("div"))  # one operand must be a float
_binary(operator.pow, lambda builder, _, a, b: _call(builder, "llvm.pow", a, b))


def _address(context: Any, builder: Any, kind: Any, array: Any, place: Any, count: int) -> Any:
    """Point to some elements of a contiguous array."""
    assert kind.ndim == 1
    assert kind.layout == "C"
    array = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for index in place, builder.add(place, place.type(count - 1)):
            cgutils.do_boundscheck(context, builder, index, builder.extract_value(array.shape, 0))
    return builder.gep(array.data, [place])


def _lane_bytes(row: Any) -> int:
    """A vector may start at any element, so it is aligned only as one is."""
    return int(row.dtype.bitwidth) // 8


@instruction(load)
def _load(row: Any, _: Any) -> Any:
    kind = _VectorType(row.dtype)

    def generate(context: Any, builder: Any, array: Any, start: Any) -> Any:
        address = _address(context, builder, row, array, start, LANES)
        pointer = builder.bitcast(address, context.get_value_type(kind).as_pointer())
        return builder.load(pointer, align=_lane_bytes(row))

    return kind(row, types.int64), generate


@instruction(store)
def _store(row: Any, *_: Any) -> Any:
    def generate(context: Any, builder: Any, array: Any, start: Any, vector: Any) -> None:
        address = _address(context, builder, row, array, start, LANES)
        pointer = builder.bitcast(address, vector.type.as_pointer())
        builder.store(vector, pointer, align=_lane_bytes(row))

    return types.void(row, types.int64, _VectorType(row.dtype)), generate


def _transposition(to_batch: bool, batch: Any, records: Any, rows: Any, _: Any) -> Any:
    def generate(context: Any, builder: Any, *values: Any) -> None:
        first = builder.bitcast(values[0], _WORDS.as_pointer())
        numbers = _address(context, builder, rows, values[2], values[3], LANES)
        fields, lines = [], []
        for lane in map(ir.IntType(64), range(LANES)):
            fields.append(builder.gep(first, [lane]))
            row = builder.zext(builder.load(builder.gep(numbers, [lane])), lane.type)
            line = _address(context, builder, records, values[1], row, 1)
            lines.append(builder.bitcast(line, first.type))
        sources, targets = (lines, fields) if to_batch else (fields, lines)
        square = [builder.load(source, align=8) for source in sources]
        for gap in (1, 2, 4):  # swap the corners of squares of 2, 4 and 8
            upper = [k + LANES - gap if k & gap else k for k in range(LANES)]
            for i in (i for i in range(LANES) if not i & gap):
                pair = square[i], square[i + gap]
                square[i] = _shuffled(builder, *pair, upper)
                square[i + gap] = _shuffled(builder, *pair, [k + gap for k in upper])
        for vector, target in zip(square, targets, strict=True):
            builder.store(vector, target, align=8)

    return types.void(batch, records, rows, types.int64), generate


instruction(gather)(partial(_transposition, True))
instruction(scatter)(partial(_transposition, False))


@instruction(where)
def _where(condition: Any, *kinds: Any) -> Any:
    kind = _common(*kinds)
    if not isinstance(condition, _VectorType):
        kind = kind if any(isinstance(each, _VectorType) for each in kinds) else kind.dtype
        return kind(types.boolean, kind, kind), lambda _, builder, *values: builder.select(*values)

    def generate(context: Any, builder: Any, truths: Any, *values: Any) -> Any:
        operands = zip(values, kinds, strict=True)
        return builder.select(truths, *(_converted(context, builder, *v, kind) for v in operands))

    return kind(condition, *kinds), generate


@instruction(total)
def _total(vector: Any) -> Any:
    def generate(_: Any, builder: Any, left: Any) -> Any:
        add = builder.fadd if vector.dtype == types.float64 else builder.add
        for half in (4, 2, 1):
            halves = (list(range(start, start + half)) for start in (0, half))
            left = add(*(_shuffled(builder, left, left, lanes) for lanes in halves))
        return builder.extract_element(left, ir.IntType(32)(0))

    return vector.dtype(vector), generate


@instruction(as_bits)
def _as_bits(truths: Any) -> Any:
    def generate(_: Any, builder: Any, value: Any) -> Any:
        return builder.zext(builder.bitcast(value, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(truths), generate


@instruction(rounded_up)
def _rounded_up(kind: Any) -> Any:
    is_vector = isinstance(kind, _VectorType)
    signature = _VectorType(types.int64)(kind) if is_vector else types.int64(types.float64)

    def generate(context: Any, builder: Any, value: Any) -> Any:
        whole = context.get_value_type(signature.return_type)
        return builder.fptosi(_call(builder, "llvm.ceil", value), whole)

    return signature, generate


@instruction(abs, (_VectorType,))
def _abs(vector: Any) -> Any:
    return vector(vector), lambda _, builder, value: _call(builder, "llvm.fabs", value)


@instruction(filled)
def _filled(scalar: Any) -> Any:
    kind = _common(scalar)
    return kind(scalar), partial(_converted, kind=scalar, wanted=kind)
