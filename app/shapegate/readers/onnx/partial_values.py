"""Small integer tensors of which some elements are named or unknown sizes, as `Shape` gives.

They are arrays of objects. One whose elements are all integers becomes a plain array again.
"""

import math
import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from onnx import TensorProto

from shapegate.core.expressions import MOST_CHARACTERS, as_size, parse
from shapegate.core.polynomials import Polynomial, Term, exact_quotient
from shapegate.core.size_solver import never_negative
from shapegate.core.sizes import DYNAMIC, INT64_MAX, Size
from shapegate.readers.integers import Array
from shapegate.readers.onnx.values import Node

MOST_ELEMENTS = 256
_MOVERS = {
    "Concat", "Flatten", "Gather", "Identity", "Reshape", "Slice", "Split", "Squeeze", "Transpose",
    "Unsqueeze",
}  # fmt: skip


def derive(formula: Callable[..., Term | None], *sizes: Size) -> Size:
    """Apply a formula to sizes; `?` when one is unknown, or the formula has no answer."""
    with suppress(ArithmeticError):
        if DYNAMIC in sizes or (result := formula(*map(parse, sizes))) is None:
            return DYNAMIC
        size = as_size(result)
        if abs(size) <= INT64_MAX if isinstance(size, int) else len(size) <= MOST_CHARACTERS:
            parse(size)  # What cannot be read back is no use.
            return size
    return DYNAMIC


def product(sizes: Sequence[Size]) -> Size:
    return derive(lambda *factors: math.prod(factors), *sizes)


def is_partial(array: Array | None) -> bool:
    return array is not None and array.dtype == object


def settled(elements: object, dtype: type = np.int64) -> Array:
    array = np.array(elements, object)
    return array if any(isinstance(each, str) for each in array.flat) else array.astype(dtype)


def _divide(dividend: Polynomial, divisor: Polynomial) -> Term | None:
    """ONNX rounds toward 0, which is `//` only when no sign is negative."""
    if never_negative(dividend) and never_negative(divisor):
        return dividend // divisor
    return exact_quotient(dividend, divisor)


def _equal(left: Polynomial, right: Polynomial) -> Term | None:
    gap = left - right
    if not gap.terms:
        return 1
    return 0 if never_negative(gap - 1) or never_negative(-gap - 1) else None


_ELEMENTWISE: dict[str, Callable[..., Size]] = {
    "Add": partial(derive, operator.add),
    "Sub": partial(derive, operator.sub),
    "Mul": partial(derive, operator.mul),
    "Neg": partial(derive, operator.neg),
    "Div": partial(derive, _divide),
    "Equal": partial(derive, _equal),
    "Where": lambda test, then, other: DYNAMIC if test == DYNAMIC else then if test else other,
}


def evaluate_partly(
    node: Node,
    arrays: Sequence[Array | None],
    run: Callable[[Sequence[Array | None]], Sequence[Array]],
) -> Sequence[Array] | None:
    """None when the node needs to know every element. `run` evaluates it on plain arrays."""
    given = [array for array in arrays if array is not None]
    if any(array.dtype.kind not in "Obi" for array in given):
        return None
    if node.op == "Cast" and node.get("to") in (TensorProto.INT32, TensorProto.INT64):
        return given
    if node.op in _ELEMENTWISE:
        elements = np.frompyfunc(_ELEMENTWISE[node.op], len(given), 1)(*given)
        return [settled(elements, np.bool_ if node.op == "Equal" else np.int64)]
    moved = len(arrays) if node.op == "Concat" else 1
    if node.op not in _MOVERS or any(map(is_partial, arrays[moved:])):
        return None
    # Move the elements' positions, then look each one up.
    elements = np.concatenate([array.astype(object).ravel() for array in given[:moved]])
    ends = np.cumsum([array.size for array in given[:moved]])
    positions = [
        np.arange(end - array.size, end).reshape(array.shape)
        for array, end in zip(given, ends, strict=False)
    ]
    return [settled(elements[result]) for result in run([*positions, *arrays[moved:]])]
