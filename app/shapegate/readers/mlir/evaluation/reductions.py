"""Reductions and scans. A region runs on whole arrays, so each takes few passes."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from shapegate.core.limits import UnresolvedError
from shapegate.readers.integers import Array
from shapegate.readers.mlir.evaluation.arithmetic import without_overflow
from shapegate.readers.mlir.evaluation.combining import orderless_function, require_any_order
from shapegate.readers.mlir.evaluation.movement import padded
from shapegate.readers.mlir.evaluation.step import Step, require
from shapegate.readers.mlir.syntax import items

# What an argmax is made of. Arithmetic in a longer region could depend on the order of the terms.
_CHOOSING = {"compare", "select", "and", "or", "minimum", "maximum"}


def _combined(step: Step, left: list[Array], right: list[Array]) -> list[Array]:
    shape = np.broadcast_shapes(left[0].shape, right[0].shape)
    step.reserve(shape)
    if function := orderless_function(step):
        return [function(left[0], right[0])]
    chooses = step.statement.regions and step.wiring.op_names(step.statement) <= _CHOOSING
    require(bool(chooses), "its result may depend on the order of the terms")
    return [np.broadcast_to(each, shape) for each in step.run_region(0, left + right)]


def _operands_and_initial(step: Step) -> tuple[list[Array], list[Array]]:
    if step.statement.generic:
        count = len(step.inputs) // 2
        arrays, initial = step.inputs[:count], step.inputs[count:]
    else:
        arrays, initial = step.inputs[::2], step.inputs[1::2]
    same_type = arrays[step.wanted_result].dtype == step.result_type
    require(same_type, "it widens its elements")
    return arrays, initial


def stablehlo_reduce(step: Step) -> Any:
    arrays, initial = _operands_and_initial(step)
    axes = sorted(step.attribute("dimensions"))
    require_any_order(step, orderless_function(step), arrays[0], tuple(axes), initial[0])
    kept = [size for axis, size in enumerate(arrays[0].shape) if axis not in axes]
    count = int(np.prod([arrays[0].shape[axis] for axis in axes]))
    rows = [
        np.concatenate(
            [
                np.full([1, *kept], first),
                np.moveaxis(array, axes, range(len(axes))).reshape(count, *kept),
            ]
        )
        for array, first in zip(arrays, initial, strict=True)
    ]
    while (count := len(rows[0])) > 1:
        even = count // 2 * 2
        pairs = _combined(step, [row[:even:2] for row in rows], [row[1:even:2] for row in rows])
        rows = [np.concatenate([pair, row[even:]]) for pair, row in zip(pairs, rows, strict=True)]
    return [row[0] for row in rows]


def reduce_window(step: Step) -> Any:
    arrays, initial = _operands_and_initial(step)
    ones = [1] * arrays[0].ndim
    edges = step.attribute("padding", default=[[0, 0]] * len(ones))
    gaps = [dilation - 1 for dilation in step.attribute("base_dilations", default=ones)]
    arrays = [
        padded(step, each, first, edges, gaps) for each, first in zip(arrays, initial, strict=True)
    ]
    sizes = step.attribute("window_dimensions")
    long_axes = tuple(axis for axis, size in enumerate(sizes) if size > 1)
    require_any_order(step, orderless_function(step), arrays[0], long_axes, initial[0])
    strides = step.attribute("window_strides", default=ones)
    dilations = step.attribute("window_dilations", default=ones)
    for axis, size in enumerate(sizes):
        rows = _sliding(step, [array.swapaxes(0, axis) for array in arrays], size, dilations[axis])
        arrays = [row[:: strides[axis]].swapaxes(0, axis) for row in rows]
    return _combined(step, initial, arrays)


def _sliding(step: Step, rows: list[Array], size: int, dilation: int) -> list[Array]:
    """Reduces each window along axis 0, from partial results for the powers of two in `size`."""
    count = max(len(rows[0]) - (size - 1) * dilation, 0)
    results: list[Array] = []
    covered, span = 0, 1
    while span <= size:
        if size & span:
            piece = [row[covered * dilation :][:count] for row in rows]
            results = _combined(step, results, piece) if results else piece
            covered += span
        shift, span = span * dilation, span * 2
        if span <= size:
            rows = _combined(step, [row[:-shift] for row in rows], [row[shift:] for row in rows])
    return results


def tosa_reduction(function: np.ufunc) -> Callable[[Step], Any]:
    def compute(step: Step) -> Any:
        array, axis = step.inputs[0], step.attribute("axis")
        require(array == array, "it reduces NaN")
        require_any_order(step, function, array, axis)

        def reduce(terms: Array) -> Any:
            return function.reduce(terms, axis, terms.dtype, keepdims=True)

        return (without_overflow(reduce) if function is np.add else reduce)(array)

    return compute


def tosa_argmax(step: Step) -> Any:
    require(step.inputs[0] == step.inputs[0], "it compares NaN")
    return np.argmax(step.inputs[0], step.attribute("axis"))


def linalg_reduce(step: Step) -> Any:
    function = orderless_function(step)
    if function is None:
        raise UnresolvedError("its region is no plain sum, product, extreme or bit operation")
    array, initial = step.inputs
    # The short form's op may have attributes of its own, which are no dictionary entry.
    listed = re.search(r"dimensions\s*=\s*(?:\[|array<i64:?)([^\]>]*)", step.statement.head)
    axes = tuple(map(int, items(listed[1] if listed else "?")))
    require_any_order(step, function, array, axes, initial)
    return function(initial, function.reduce(array, axes, array.dtype))


def tm_tensor_scan(step: Step) -> Any:
    """What torch-mlir writes for cumsum; its second result is the accumulator."""
    require(step.attribute("inclusive") and step.wanted_result == 0, "it is not a plain scan")
    axis = step.attribute("dimension")
    require_any_order(step, orderless_function(step), step.inputs[0], axis)
    rows, shift = step.inputs[0].swapaxes(0, axis), 1
    while shift < len(rows):
        rows = np.concatenate([rows[:shift], *_combined(step, [rows[:-shift]], [rows[shift:]])])
        shift *= 2
    return rows.swapaxes(0, axis)
