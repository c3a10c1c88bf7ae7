"""Elementwise operations, where numpy's differ from those of the specifications."""

from collections.abc import Callable
from typing import Any

import numpy as np

from shapegate.readers.integers import Array
from shapegate.readers.mlir.evaluation.step import Step, require
from shapegate.readers.mlir.literals import element_type

Function = Callable[..., Any]

_COMPARISONS: dict[str, Function] = {
    "eq": np.equal, "ne": np.not_equal, "lt": np.less,
    "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal,
}  # fmt: skip
# In the order of their numbers, which is what the generic form prints.
_INTEGER_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
_FLOAT_PREDICATES = (
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
    "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true",
)  # fmt: skip


def signed(array: Array) -> Array:
    """As a signed number, an i1 that is set is -1."""
    return (
        -array.astype(np.int8)
        if array.dtype == bool
        else array.astype(f"i{array.itemsize}", copy=False)
    )


def unsigned(array: Array) -> Array:
    return array.astype(f"u{array.itemsize}", copy=False)


def _require_quotient(left: Array, right: Array) -> None:
    require(right != 0, "it divides by zero")
    if left.dtype.kind == "i":
        require((right != -1) | (left != np.iinfo(left.dtype).min), "its quotient overflows")


def divide(left: Array, right: Array) -> Any:
    """Integers round toward zero."""
    if left.dtype.kind == "f":
        return left / right
    _require_quotient(left, right)
    return (left - np.fmod(left, right)) // right


def remainder(left: Array, right: Array) -> Any:
    """It has the sign of the dividend."""
    if left.dtype.kind != "f":
        _require_quotient(left, right)
    return np.fmod(left, right)


def floor_divide(left: Array, right: Array) -> Any:
    _require_quotient(left, right)
    return left // right


def ceil_divide(left: Array, right: Array) -> Any:
    return floor_divide(left, right) + (left % right != 0)


def power(base: Array, exponent: Array) -> Any:
    require(base.dtype.kind in "iu", "the accuracy of a float power is up to the device")
    require(exponent >= 0, "it has a negative exponent")
    return np.power(base, exponent)


def round_half_away(array: Array) -> Any:
    whole = np.trunc(array)
    return whole + np.sign(array) * (abs(array - whole) >= 0.5)


def shift_right_logical(array: Array, amount: Array) -> Any:
    return unsigned(array) >> unsigned(amount)


def shift_right_arithmetic(array: Array, amount: Array) -> Any:
    return signed(array) >> signed(amount)


def within_width(shift: Function) -> Function:
    """StableHLO defines a shift by the width or more; arith and TOSA do not."""

    def checked(array: Array, amount: Array) -> Any:
        bits = 1 if array.dtype == bool else 8 * array.itemsize
        require(unsigned(amount) < bits, "it shifts by the width or more")
        return shift(array, amount)

    return checked


def count_leading_zeros(array: Array) -> Any:
    smeared = unsigned(array)
    for shift in (1, 2, 4, 8, 16, 32):
        smeared = smeared | (smeared >> shift)
    return 8 * array.itemsize - np.bitwise_count(smeared)


def count_ones(array: Array) -> Any:
    return np.bitwise_count(unsigned(array))


def clamp(low: Array, array: Array, high: Array) -> Any:
    return np.minimum(np.maximum(array, low), high)


def without_overflow(function: Function) -> Function:
    """TOSA calls the result of an overflowing sum unpredictable."""

    def checked(*arrays: Array) -> Any:
        result = np.asarray(function(*arrays))
        if result.dtype.kind == "i":
            estimate = function(*(array.astype(np.float64) for array in arrays))
            require(abs(estimate - result) < 2.0 ** (8 * result.itemsize - 1), "it overflows")
        return result

    return checked


def _to_integer(array: Array, target: np.dtype[Any]) -> Array:
    whole, limits = np.trunc(array.astype(np.float64)), np.iinfo(target)
    fits = (whole >= float(limits.min)) & (whole < float(limits.max + 1))
    require(fits, "it converts a float that the integer type cannot hold")
    return np.asarray(whole).astype(target)


def convert(step: Step) -> Any:
    """Floats are truncated; narrower integers keep the low bits."""
    array, target = step.inputs[0], step.result_type
    if array.dtype.kind == "f" and target.kind in "iu":
        return _to_integer(array, target)
    return array.astype(target)


def convert_to_unsigned(step: Step) -> Any:
    return _to_integer(step.inputs[0], np.dtype(f"u{step.result_type.itemsize}"))


def reinterpret(step: Step) -> Any:
    target = step.result_type
    require(step.inputs[0].itemsize == target.itemsize, "it changes the width")
    require("bf16" not in step.statement.types, "it takes the bits of a bf16")
    return step.inputs[0].view(target)


def tosa_cast(step: Step) -> Any:
    """Floats round to even, then saturate."""
    array, target = step.inputs[0], step.result_type
    if array.dtype.kind == "f" and target.kind in "iu":
        limits = np.iinfo(target)
        return _to_integer(np.rint(array.astype(np.float64)).clip(limits.min, limits.max), target)
    return array.astype(target)


def tosa_multiply(step: Step) -> Any:
    target = step.result_type
    left, right = (array.astype(target, copy=False) for array in step.inputs[:2])
    shift = step.inputs[2].item() if len(step.inputs) > 2 else step.attribute("shift", default=0)
    if not shift:
        return left * right
    require(0 < shift < 64 and target.itemsize == 4, "its shift is out of range")
    product = (left.astype(np.int64) * right + (1 << (shift - 1))) >> shift
    require(product == product.astype(target), "it overflows")
    return product


def tosa_negate(step: Step) -> Any:
    array = step.inputs[0]
    if array.dtype.kind == "f":
        return -array
    in_attributes = step.attributes.keys() & {"quantization_info", "input1_zp", "output_zp"}
    require(not in_attributes, "its zero points are attributes")
    before, after = [zero_point.item() for zero_point in step.inputs[1:]] or (0, 0)
    limits = np.iinfo(array.dtype)
    require(array.itemsize < 4 or array != limits.min, "it overflows")
    return (before + after - array.astype(np.int64)).clip(limits.min, limits.max)


def tosa_clamp(step: Step) -> Any:
    array = step.inputs[0]
    older = "fp" if array.dtype.kind == "f" else "int"
    low, high = (step.attribute(f"{end}_val", f"{end}_{older}") for end in ("min", "max"))
    require(array == array, "it clamps NaN")
    if array.dtype.kind == "f":
        low, high = (_float_attribute(bound, step.result.dtype) for bound in (low, high))
    return array.clip(low, high)


def _float_attribute(value: float | str, dtype: str) -> float:
    """An infinity is printed as its bits, as in `0x7F800000 : f32`."""
    if not isinstance(value, str):
        return value
    bits, _, spelled = value.partition(":")
    element = element_type(spelled.strip() or dtype)
    return float(np.array(int(bits, 16), f"u{element.itemsize}").view(element))


def tosa_extreme(function: Function) -> Function:
    """What becomes of a NaN depends on `nan_mode`."""

    def checked(left: Array, right: Array) -> Any:
        require((left == left) & (right == right), "it compares NaN")
        return function(left, right)

    return checked


def tosa_shift_right(step: Step) -> Any:
    array, amount = step.inputs
    shifted = within_width(shift_right_arithmetic)(array, amount)
    if not step.attribute("round", default=False):
        return shifted
    return shifted + ((amount > 0) & ((array >> (amount - 1)) & 1))


def require_ordinary(array: Array) -> None:
    """Where a total order and the usual one agree."""
    if array.dtype.kind == "f":
        ordinary = ~np.isnan(array) & ((array != 0) | ~np.signbit(array))
        require(ordinary, "it puts NaN or -0 in a total order")


def stablehlo_compare(step: Step) -> Any:
    words = {*step.attributes, *map(str, step.attributes.values())}
    if "TOTALORDER" in words:
        for array in step.inputs:
            require_ordinary(array)
    (direction,) = (name for name in _COMPARISONS if name.upper() in words)
    left, right = step.inputs
    return _COMPARISONS[direction](left, right)


def _predicate(step: Step, predicates: tuple[str, ...]) -> str:
    if step.statement.generic:
        return predicates[int(step.attribute("predicate"))]
    (predicate,) = (name for name in predicates if name in step.attributes)
    return predicate


def compare_integers(step: Step) -> Any:
    predicate = _predicate(step, _INTEGER_PREDICATES)
    reading = unsigned if predicate.startswith("u") else signed
    left, right = map(reading, step.inputs)
    return _COMPARISONS[predicate[-2:]](left, right)


def compare_floats(step: Step) -> Any:
    predicate = _predicate(step, _FLOAT_PREDICATES)
    left, right = step.inputs
    unordered = np.isnan(left) | np.isnan(right)
    if predicate in ("true", "false"):
        return np.full(unordered.shape, predicate == "true")
    if predicate in ("ord", "uno"):
        return unordered == (predicate == "uno")
    return np.where(unordered, predicate[0] == "u", _COMPARISONS[predicate[1:]](left, right))
