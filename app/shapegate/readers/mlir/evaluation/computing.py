"""Computes one op within the budget, and holds the result to the op's declared type."""

from typing import Any

import numpy as np

from shapegate.core.errors import UnreadableError
from shapegate.core.limits import Budget, UnresolvedError
from shapegate.core.sizes import conflict
from shapegate.core.tensor_type import TensorType
from shapegate.readers.integers import Array, width
from shapegate.readers.mlir.evaluation.graph import BlockedError
from shapegate.readers.mlir.evaluation.step import RegionCall, Row, Step, Unfilled, require
from shapegate.readers.mlir.literals import Literals, element_type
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
        return literals.decode(constant)
    except (UnresolvedError, UnreadableError) as obstacle:
        raise BlockedError("unresolved", f"{obstacle}, at {constant.described}") from None


def compute_op(
    statement: Statement,
    row: Row,
    inputs: list[Any],
    result: int,
    budget: Budget,
    run_region: RegionCall,
    elementwise: bool,
) -> Any:
    try:
        if not row.fills:
            require(
                not any(isinstance(each, Unfilled) for each in inputs), "it reads a `tensor.empty`"
            )
        step = Step(statement, inputs, budget, run_region, result)
        arrays = [each.array if isinstance(each, Unfilled) else each for each in inputs]
        if row.broadcasts:
            step.reserve(np.broadcast_shapes(*(array.shape for array in arrays)))
        elif not row.view:
            budget.spend(max((array.size for array in arrays), default=0))
        with np.errstate(all="ignore"):
            computed = row.compute(step)
            value = computed[result] if isinstance(computed, list) else computed
            if isinstance(value, Unfilled):
                return value
            if row.scalar_result:
                return np.asarray(value)
            return _as_declared(np.asarray(value), step.result, check_shape=not elementwise)
    except UnresolvedError as obstacle:
        raise BlockedError("unresolved", f"{obstacle}, at {statement.described}") from None
    except _ILL_FORMED:
        reason = f"{statement.described} is ill-formed, or in a form that is not evaluated"
        raise BlockedError("unresolved", reason) from None


def _require_plain_width(dtype: str) -> None:
    require(width(dtype) in (0, 1, 8, 16, 32, 64), f"they are computed in {dtype[:20]}")


def _as_declared(array: Array, declared: TensorType, check_shape: bool) -> Array:
    if check_shape and declared.shape is not None and not has_shape(array, declared):
        raise ValueError("the result does not have its declared shape")
    _require_plain_width(declared.dtype)
    element = element_type(declared.dtype)
    if array.dtype == element:
        return array
    require(array.dtype.kind != "f" or element.kind == "f", "it gives floats for integers")
    return np.asarray(array & 1 if element.kind == "b" else array).astype(element)


def has_shape(array: Array, declared: TensorType) -> bool:
    shape = declared.shape
    return shape is None or (
        len(shape) == array.ndim and not any(map(conflict, shape, array.shape))
    )
