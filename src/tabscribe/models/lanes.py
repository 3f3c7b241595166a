"""Vectors of eight numbers for Numba's kernels.

LLVM maps these few operations onto whatever the processor has. Left to vectorise plain loops by itself, it misses the
instruction that multiplies and adds 16-bit pairs, and keeps sums in memory instead of in registers.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types

# Numba's own types would have a caller pass the first parameter, which Numba supplies.
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic
LANES = 8
_INT, _FLOAT = ir.IntType(32), ir.FloatType()


class _Lanes(types.Type):
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"lanes({element})")


@extending.register_model(_Lanes)
class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        vector = ir.VectorType(manager.lookup(lanes.element).get_value_type(), LANES)
        super().__init__(manager, lanes, vector)  # type: ignore[no-untyped-call]


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, count: int) -> tuple[Any, Any]:
    """Where `count` items lie from the `index`th after an array's first, whatever its shape, and their type."""
    vector = ir.VectorType(context.get_data_type(kind.dtype), count)
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [index])
    return builder.bitcast(first, vector.as_pointer()), vector


def _load(context: Any, builder: Any, kind: Any, array: Any, index: Any, count: int) -> Any:
    pointer, vector = _address(context, builder, kind, array, index, count)
    return builder.load(pointer, align=1, typ=vector)


def _pick(builder: Any, vector: Any, places: Any) -> Any:
    places = list(places)
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, len(places))(places))


@intrinsic
def repeat(_: Any, number: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zeros = context.get_value_type(signature.return_type)(None)
        return _pick(builder, builder.insert_element(zeros, arguments[0], _INT(0)), [0] * LANES)

    return _Lanes(number)(number), emit


@intrinsic
def floats(_: Any, array: Any, index: Any) -> Any:
    """Eight floats from an array of float32, or of bfloat16 seen as int16."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        loaded = _load(context, builder, array, arguments[0], arguments[1], LANES)
        if array.dtype == types.float32:
            return loaded
        wide = ir.VectorType(_INT, LANES)
        return builder.bitcast(builder.shl(builder.zext(loaded, wide), wide(16)), ir.VectorType(_FLOAT, LANES))

    return _Lanes(types.float32)(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, arguments[0], arguments[1], LANES)[0], align=1)

    return types.void(array, types.intp, lanes), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for an item that will soon be needed. It may lie past the array's end, since it is not read."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, _ = _address(context, builder, array, arguments[0], arguments[1], 1)
        pointer = builder.bitcast(pointer, ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, _INT, _INT, _INT])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), [pointer, *map(_INT, (0, 2, 1))])

    return types.void(array, types.intp), emit


@intrinsic
def add_product(_: Any, sums: Any, left: Any, right: Any) -> Any:
    """sums + left * right, of floats."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fadd(arguments[0], builder.fmul(*arguments[1:], flags=["contract"]), flags=["contract"])

    return sums(sums, left, right), emit


@intrinsic
def add_integer_products(_: Any, sums: Any, left: Any, left_index: Any, right: Any, right_index: Any) -> Any:
    """Multiply sixteen small integers of one array by sixteen of another, and add two products to each lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.VectorType(_INT, 2 * LANES)
        products = builder.mul(
            builder.sext(_load(context, builder, left, arguments[1], arguments[2], 2 * LANES), wide),
            builder.sext(_load(context, builder, right, arguments[3], arguments[4], 2 * LANES), wide),
        )
        even, odd = (_pick(builder, products, range(first, 2 * LANES, 2)) for first in (0, 1))
        return builder.add(arguments[0], builder.add(even, odd))

    return sums(sums, left, types.intp, right, types.intp), emit


@intrinsic
def totals(_: Any, first: Any, second: Any, third: Any, fourth: Any) -> Any:
    """The sum of each of four vectors. Adding up four together takes little longer than one."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        add = builder.fadd if first.element == types.float32 else builder.add

        def fold(left: Any, right: Any) -> Any:
            halves = ([start + place for place in (0, 2, 8, 10, 4, 6, 12, 14)] for start in (0, 1))
            return add(*(builder.shuffle_vector(left, right, ir.VectorType(_INT, LANES)(half)) for half in halves))

        folded = fold(fold(*arguments[:2]), fold(*arguments[2:]))
        sums = add(_pick(builder, folded, range(4)), _pick(builder, folded, range(4, 8)))
        items = [builder.extract_element(sums, _INT(place)) for place in range(4)]
        return context.make_tuple(builder, signature.return_type, items)

    return types.UniTuple(first.element, 4)(first, second, third, fourth), emit  # type: ignore[no-untyped-call]
