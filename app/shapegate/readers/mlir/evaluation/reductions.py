"""Reductions, scans and sorts. A region runs on whole arrays, so each takes few passes."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from shapegate.readers.integers import Array
from shapegate.readers.mlir.evaluation.arithmetic import Function, without_overflow
from shapegate.readers.mlir.evaluation.movement import padded
from shapegate.readers.mlir.evaluation.step import Step, require
from shapegate.readers.mlir.literals import element_type

_SHORT_FORMS: dict[str, Function] = {
    "add": np.add, "multiply": np.multiply, "minimum": np.minimum, "maximum": np.maximum,
    "and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor,
}  # fmt: skip


def _combined(step: Step, left: list[Array], right: list[Array]) -> list[Array]:
    if step.statement.regions:
        shape = np.broadcast_shapes(left[0].shape, right[0].shape)
        return [np.broadcast_to(each, shape) for each in step.run_region(0, left + right)]
    (name,) = (word.partition(".")[2] for word in step.attributes if "hlo." in word)
    return [_SHORT_FORMS[name](left[0], right[0])]


def _operands_and_initial(step: Step) -> tuple[list[Array], list[Array]]:
    if step.statement.generic:
        count = len(step.inputs) // 2
        arrays, initial = step.inputs[:count], step.inputs[count:]
    else:
        arrays, initial = step.inputs[::2], step.inputs[1::2]
    same_type = arrays[step.wanted_result].dtype == element_type(step.result.dtype)
    require(same_type, "it widens its elements")
    return arrays, initial


def stablehlo_reduce(step: Step) -> Any:
    arrays, initial = _operands_and_initial(step)
    axes = sorted(step.attribute("dimensions"))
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
    strides = step.attribute("window_strides", default=ones)
    dilations = step.attribute("window_dilations", default=ones)
    for axis, size in enumerate(step.attribute("window_dimensions")):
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
        def reduce(array: Array) -> Any:
            return function.reduce(array, step.attribute("axis"), array.dtype, keepdims=True)

        return (without_overflow(reduce) if function is np.add else reduce)(step.inputs[0])

    return compute


def tosa_argmax(step: Step) -> Any:
    require(step.inputs[0] == step.inputs[0], "it compares NaN")
    return np.argmax(step.inputs[0], step.attribute("axis"))


def stablehlo_sort(step: Step) -> Any:
    axis = step.attribute("dimension", default=-1)
    arrays = [np.moveaxis(array, axis, -1) for array in step.inputs]

    def precedes(left: Array, right: Array) -> Array:
        pairs = [np.take_along_axis(array, side, -1) for array in arrays for side in (left, right)]
        return np.broadcast_to(step.run_region(0, pairs)[0], left.shape)

    order = _sorting_order(arrays[0].shape, precedes)
    results = [np.take_along_axis(array, order, -1) for array in arrays]
    if not step.attribute("is_stable", default=False):
        tied = ~precedes(order[..., :-1], order[..., 1:])
        for result in results:
            require(~tied | (result[..., :-1] == result[..., 1:]), "it orders ties as it likes")
    return [np.moveaxis(result, -1, axis) for result in results]


def _sorting_order(shape: Sequence[int], precedes: Callable[[Array, Array], Array]) -> Array:
    """A stable order, by a bitonic network whose comparisons all point one way."""
    positions = np.arange(shape[-1])
    order = np.broadcast_to(positions, shape).copy()
    for level in range((shape[-1] - 1).bit_length()):
        for flipped_bits in (2 ** (level + 1) - 1, *(2**bit for bit in reversed(range(level)))):
            partners = positions ^ flipped_bits
            low = positions[(positions < partners) & (partners < shape[-1])]
            first, second = order[..., low], order[..., partners[low]]
            swap = np.where(first < second, precedes(second, first), ~precedes(first, second))
            order[..., low] = np.where(swap, second, first)
            order[..., partners[low]] = np.where(swap, first, second)
    return order


def tm_tensor_scan(step: Step) -> Any:
    """What torch-mlir writes for cumsum; its second result is the accumulator."""
    require(step.attribute("inclusive") and step.wanted_result == 0, "it is not a plain scan")
    axis = step.attribute("dimension")
    rows, shift = step.inputs[0].swapaxes(0, axis), 1
    while shift < len(rows):
        rows = np.concatenate([rows[:shift], *_combined(step, [rows[:-shift]], [rows[shift:]])])
        shift *= 2
    return rows.swapaxes(0, axis)
