"""Computes one op within the budget, and holds the result to the op's declared type."""

import math
from typing import Any

import numpy as np

from shapegate.core.errors import UnreadableError
from shapegate.core.limits import UnresolvedError
from shapegate.core.sizes import conflict
from shapegate.core.tensor_type import TensorType
from shapegate.readers.integers import Array, width
from shapegate.readers.mlir.evaluation.graph import BlockedError
from shapegate.readers.mlir.evaluation.step import Row, Step, Unfilled, require, shape_of
from shapegate.readers.mlir.literals import Literals
from shapegate.readers.mlir.statements import Statement

# What numpy and the rows raise when an op's operands or attributes do not fit each other.
_ILL_FORMED = (
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    SyntaxError,
    TypeError,
    UnreadableError,
    ValueError,
)


def decode_constant(literals: Literals, constant: Statement) -> Array:
    try:
        for spelled in constant.result_types:
            _require_plain_width(constant.part.value_type(spelled).dtype)
        array = literals.decode(constant)
    except (UnresolvedError, UnreadableError) as obstacle:
        raise BlockedError("unresolved", f"{obstacle}, at {constant.described}") from None
    if array.dtype.name != "bfloat16":
        return array
    return np.broadcast_to(stored(array).astype(np.float32), array.shape)


def stored(array: Array) -> Array:
    """Without the copies that broadcasting made."""
    return array[(*(slice(None if stride else 1) for stride in array.strides), ...)]


def compute_op(step: Step, row: Row, elementwise: bool) -> Any:
    statement = step.statement
    try:
        unfilled = any(isinstance(each, Unfilled) for each in step.inputs)
        require(row.fills or not unfilled, "it reads a `tensor.empty`")
        shapes = [shape_of(each) for each in step.inputs]
        if row.broadcasts:
            step.reserve(np.broadcast_shapes(*shapes))
        elif not row.view:
            step.reserve(
                [max((math.prod(size or 1 for size in each) for each in shapes), default=0)]
            )
        with np.errstate(all="ignore"):
            computed = row.compute(step)
            value = computed[step.wanted_result] if isinstance(computed, list) else computed
            if isinstance(value, Unfilled):
                return value
            if row.scalar_result:
                return np.asarray(value)
            return _as_declared(np.asarray(value), step, check_shape=not elementwise)
    except UnresolvedError as obstacle:
        raise BlockedError("unresolved", f"{obstacle}, at {statement.described}") from None
    except _ILL_FORMED:
        reason = f"{statement.described} is ill-formed, or in a form that is not evaluated"
        raise BlockedError("unresolved", reason) from None


def _require_plain_width(dtype: str) -> None:
    require(width(dtype) in (0, 1, 8, 16, 32, 64), f"they are computed in {dtype[:20]}")


def _as_declared(array: Array, step: Step, check_shape: bool) -> Array:
    declared, element = step.result, step.result_type
    if check_shape and not has_shape(array, declared):
        raise ValueError("the result does not have its declared shape")
    _require_plain_width(declared.dtype)
    if array.dtype == element and declared.dtype != "bf16":
        return array
    require(array.dtype.kind != "f" or element.kind == "f", "it gives floats for integers")
    values = np.asarray(stored(array) & 1) if element.kind == "b" else stored(array)
    return np.broadcast_to(step.as_result(values), array.shape)


def has_shape(array: Array, declared: TensorType) -> bool:
    shape = declared.shape
    return shape is None or (
        len(shape) == array.ndim and not any(map(conflict, shape, array.shape))
    )
