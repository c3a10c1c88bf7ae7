"""Operations that make, reshape and rearrange arrays."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from shapegate.readers.integers import Array
from shapegate.readers.mlir.evaluation.step import Step, Unfilled, require, shape_of

_ANNOTATION = re.compile(r'(?:@|call_target_name\s*=\s*")(?:Sharding|annotate_device_placement)\b')


def identity(step: Step) -> Any:
    return step.inputs


def annotation(step: Step) -> Any:
    require(_ANNOTATION.search(step.statement.head) is not None, "it calls code outside the file")
    return step.inputs


def iota(step: Step) -> Any:
    shape = step.numbers(0) if step.inputs else step.result_shape
    axis = step.attribute("dim", "iota_dimension")
    step.reserve([shape[axis]])
    return broadcast_along(step.as_result(np.arange(shape[axis])), [axis], shape)


def shape_from(step: Step, first_size: int) -> list[int]:
    """The result's shape, with one operand for each of its dynamic sizes."""
    sizes = step.inputs[first_size:][::-1]
    return [int(sizes.pop()) if size < 0 else size for size in step.result_shape]


def empty(step: Step) -> Any:
    shape = shape_from(step, 0)
    zero = np.zeros((), step.result_type)
    return Unfilled(np.broadcast_to(zero, shape), np.broadcast_to(False, shape))


def splat(step: Step) -> Any:
    return np.broadcast_to(step.inputs[0], shape_from(step, 1))


def full(step: Step) -> Any:
    return np.broadcast_to(
        step.as_result(np.asarray(step.attribute("fill_value"))), step.result_shape
    )


def fill(step: Step) -> Any:
    value, destination = step.inputs
    require(value.dtype == destination.dtype, "it converts its value")
    return np.broadcast_to(value, destination.shape)


def from_elements(step: Step) -> Any:
    return np.array(step.inputs).reshape(step.result_shape)


def reshape(step: Step) -> Any:
    """A static result type says it all; otherwise the op has its shape too."""
    shape = step.result_shape
    if -1 in shape or step.result.shape is None:
        if stated := step.attribute("output_shape", "static_output_shape", default=()):
            (shape,) = step.mixed_lists([stated], 1)
        elif len(step.inputs) > 1 or "new_shape" in step.attributes:
            shape = step.numbers(1, "new_shape")
    return step.inputs[0].reshape(shape)


def collapse_shape(step: Step) -> Any:
    array = step.inputs[0]
    groups = (
        step.attributes["reassociation"] if step.statement.generic else step.attributes["[]"][0]
    )
    return array.reshape([int(np.prod([array.shape[axis] for axis in group])) for group in groups])


def broadcast_along(array: Array, axes: Sequence[int], shape: Sequence[int]) -> Array:
    """Axis `i` of the array becomes axis `axes[i]` of the result."""
    new_axes = [axis for axis in range(len(shape)) if axis not in axes]
    return np.broadcast_to(np.expand_dims(array.transpose(np.argsort(axes)), new_axes), shape)


def broadcast_in_dim(step: Step) -> Any:
    shape = step.numbers(1) if len(step.inputs) > 1 else step.result_shape
    return broadcast_along(step.inputs[0], step.attribute("dims", "broadcast_dimensions"), shape)


def broadcast_leading(step: Step) -> Any:
    return np.broadcast_to(step.inputs[0], step.result_shape)


def linalg_broadcast(step: Step) -> Any:
    array, destination = step.inputs
    return np.broadcast_to(np.expand_dims(array, step.attribute("dimensions")), destination.shape)


def transpose(step: Step) -> Any:
    return step.inputs[0].transpose(step.numbers(1, "dims", "permutation", "perms"))


def reverse(step: Step) -> Any:
    return np.flip(step.inputs[0], step.attribute("dims", "dimensions", "axis"))


def tile(step: Step) -> Any:
    array, multiples = step.inputs[0], step.numbers(1, "multiples")
    step.reserve([size * times for size, times in zip(array.shape, multiples, strict=True)])
    return np.tile(array, multiples)


def concatenate(step: Step) -> Any:
    step.reserve([sum(array.size for array in step.inputs[1:])])
    return np.concatenate(step.inputs, step.attribute("dim", "dimension", "axis"))


def _box(
    shape: Sequence[int], starts: Sequence[int], sizes: Sequence[int], strides: Sequence[int] = ()
) -> tuple[Any, ...]:
    """Unlike numpy's slices, these may not reach outside the array."""
    box = []
    for extent, start, size, stride in zip(
        shape, starts, sizes, strides or [1] * len(shape), strict=True
    ):
        last = start + (size - 1) * stride
        inside = size >= 0 and stride > 0 and start >= 0 and (last < extent or size == 0)
        require(inside, "its slice lies outside the tensor")
        box.append(slice(start, start + size * stride, stride))
    return (*box, ...)


def _clamped_box(shape: Sequence[int], starts: Sequence[Array], sizes: Sequence[int]) -> Any:
    inside = [
        max(0, min(int(start), extent - size))
        for extent, start, size in zip(shape, starts, sizes, strict=True)
    ]
    return _box(shape, inside, sizes)


def stablehlo_slice(step: Step) -> Any:
    array = step.inputs[0]
    if "[]" in step.attributes:
        spans = [[*map(int, span.split(":")), 1][:3] for span in step.attributes["[]"][0]]
    else:
        names = ("start_indices", "limit_indices", "strides")
        lists = [step.numbers(operand, name) for operand, name in enumerate(names, 1)]
        spans = [list(span) for span in zip(*lists, strict=True)]
    sizes = [len(range(*span)) for span in spans]
    return array[_box(array.shape, [span[0] for span in spans], sizes, [span[2] for span in spans])]


def dynamic_slice(step: Step) -> Any:
    array, *starts = step.inputs
    return array[_clamped_box(array.shape, starts, step.attribute("sizes", "slice_sizes"))]


def dynamic_update_slice(step: Step) -> Any:
    array, update, *starts = step.inputs
    updated = array.copy()
    updated[_clamped_box(array.shape, starts, update.shape)] = update
    return updated


def tosa_slice(step: Step) -> Any:
    array, starts = step.inputs[0], step.numbers(1, "start")
    spans = zip(array.shape, starts, step.numbers(2, "size"), strict=True)
    sizes = [extent - start if size == -1 else size for extent, start, size in spans]
    return array[_box(array.shape, starts, sizes)]


def _strided_box(step: Step, shape: Sequence[int], first_operand: int) -> Any:
    names = ("static_offsets", "static_sizes", "static_strides")
    lists = step.attributes.get("[]") or [step.attribute(name) for name in names]
    return _box(shape, *step.mixed_lists(lists, first_operand))


def extract_slice(step: Step) -> Any:
    array = step.inputs[0]
    piece = array[_strided_box(step, array.shape, 1)]
    return piece if piece.ndim == len(step.result_shape) else piece.reshape(step.result_shape)


def _inserted(piece: Any, destination: Any, place: Any) -> Any:
    require(not isinstance(piece, Unfilled), "it reads a `tensor.empty`")
    unfilled = isinstance(destination, Unfilled)
    array = (destination.array if unfilled else destination).copy()
    array[place] = piece.reshape(np.shape(array[place]))
    if not unfilled:
        return array
    filled = destination.filled.copy()
    filled[place] = True
    return array if filled.all() else Unfilled(array, filled)


def insert_slice(step: Step) -> Any:
    piece, destination = step.inputs[:2]
    return _inserted(piece, destination, _strided_box(step, shape_of(destination), 2))


def insert(step: Step) -> Any:
    element, destination, *coordinates = step.inputs
    return _inserted(element, destination, inside(shape_of(destination), coordinates))


def inside(shape: Sequence[int], coordinates: Sequence[Any]) -> tuple[Any, ...]:
    for extent, coordinate in zip(shape, coordinates, strict=True):
        require((coordinate >= 0) & (coordinate < extent), "it reaches outside a tensor")
    return tuple(coordinates)


def extract(step: Step) -> Any:
    """Inside a `linalg.generic`, the coordinates are arrays over its loops."""
    array, *coordinates = step.inputs
    step.reserve(np.broadcast_shapes(*(coordinate.shape for coordinate in coordinates)))
    return array[inside(array.shape, coordinates)]


def padded(
    step: Step,
    array: Array,
    value: Any,
    edges: Sequence[Sequence[int]],
    interior: Sequence[int] = (),
) -> Array:
    """`edges` has the low and high padding of each axis; a negative one crops."""
    whole, place, kept = [], [], []
    for size, (low, high), gap in zip(
        array.shape, edges, interior or [0] * array.ndim, strict=True
    ):
        spread = size + max(size - 1, 0) * gap
        whole.append(max(low, 0) + spread + max(high, 0))
        place.append(slice(max(low, 0), max(low, 0) + spread, gap + 1))
        kept.append(slice(max(-low, 0), max(whole[-1] + min(high, 0), 0)))
    require(min(interior, default=0) >= 0, "its interior padding is negative")
    step.reserve(whole)
    result = np.full(whole, value, array.dtype)
    result[tuple(place)] = array
    return np.asarray(result[tuple(kept)])


def stablehlo_pad(step: Step) -> Any:
    low = step.numbers(2, "low", "edge_padding_low")
    high = step.numbers(3, "high", "edge_padding_high")
    interior = step.numbers(4, "interior", "interior_padding")
    return padded(step, step.inputs[0], step.inputs[1], list(zip(low, high, strict=True)), interior)


def tosa_pad(step: Step) -> Any:
    require("quantization_info" not in step.attributes, "it pads with a zero point")
    value = step.inputs[2].item() if len(step.inputs) > 2 else 0
    return padded(step, step.inputs[0], value, np.reshape(step.numbers(1), (-1, 2)).tolist())


def tensor_pad(step: Step) -> Any:
    lists = [step.attribute(end, f"static_{end}") for end in ("low", "high")]
    low, high = step.mixed_lists(lists, 1)
    (value,) = step.run_region(0, [])
    return padded(step, step.inputs[0], value, list(zip(low, high, strict=True)))
