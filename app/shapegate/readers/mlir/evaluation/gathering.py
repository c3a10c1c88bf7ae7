"""Gathers and scatters, evaluated through the coordinates of each element that they move."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from shapegate.core.ops import read_attributes
from shapegate.core.sizes import INT64_MAX
from shapegate.dialects.stablehlo.dimension_numbers import DimensionNumbers
from shapegate.readers.integers import Array
from shapegate.readers.mlir.evaluation.combining import orderless_function, require_any_order
from shapegate.readers.mlir.evaluation.movement import inside
from shapegate.readers.mlir.evaluation.step import Step, require

Combine = Callable[[list[Array], list[Array]], list[Array]]
"""Takes the old values and the updates."""

_GATHER_NAMES = {
    "offset_dims": "update_window_dims",
    "collapsed_slice_dims": "inserted_window_dims",
    "operand_batching_dims": "input_batching_dims",
    "start_indices_batching_dims": "scatter_indices_batching_dims",
    "start_index_map": "scatter_dims_to_operand_dims",
}


def _coordinates(
    step: Step,
    dims: DimensionNumbers,
    indices: Array,
    rank: int,
    shape: Sequence[int],
    last_starts: Sequence[int] | None = None,
) -> list[Array]:
    """Where in the data each element of the updates, or of a gather's result, belongs."""
    step.reserve([*shape, max(rank, 1)])
    grid = np.indices(shape, sparse=True)
    position = [grid[axis] for axis in range(len(shape)) if axis not in dims.update_window_dims]
    vector_axis = dims.index_vector_dim
    vectors = indices[None] if vector_axis == indices.ndim else np.moveaxis(indices, vector_axis, 0)
    coordinates: list[Any] = [0] * rank
    for component, axis in zip(vectors, dims.scatter_dims_to_operand_dims, strict=True):
        starts = np.asarray(component[tuple(position)])
        starts = np.asarray(starts.clip(max=INT64_MAX // 2)).astype(np.int64)
        coordinates[axis] = starts if last_starts is None else starts.clip(0, last_starts[axis])
    for index_axis, axis in zip(
        dims.scatter_indices_batching_dims, dims.input_batching_dims, strict=True
    ):
        coordinates[axis] = position[index_axis - (index_axis > vector_axis)]
    for axis, window_axis in dims.window_axes(rank).items():
        coordinates[axis] = coordinates[axis] + grid[window_axis]
    return [np.broadcast_to(coordinate, shape) for coordinate in coordinates]


def stablehlo_gather(step: Step) -> Any:
    data, indices = step.inputs[:2]
    numbers = step.attribute("dimension_numbers")
    dims = read_attributes(
        {_GATHER_NAMES.get(k, k): v for k, v in numbers.items()}, DimensionNumbers
    )
    sizes = step.numbers(2, "slice_sizes")
    shape = [size for axis, size in enumerate(indices.shape) if axis != dims.index_vector_dim]
    for axis, result_axis in dims.window_axes(data.ndim).items():
        shape.insert(result_axis, sizes[axis])
    last_starts = [extent - size for extent, size in zip(data.shape, sizes, strict=True)]
    coordinates = _coordinates(step, dims, indices, data.ndim, shape, last_starts)
    return np.broadcast_to(data[inside(data.shape, coordinates)], shape)


def _tosa_rows(data: Array, indices: Array) -> tuple[Any, ...]:
    return inside(data.shape[:2], [np.arange(len(indices))[:, None], indices])


def tosa_gather(step: Step) -> Any:
    data, indices = step.inputs
    step.reserve([*indices.shape, data.shape[2]])
    return data[_tosa_rows(data, indices)]


def _slice_numbers(
    step: Step, name: str, data: Array, indices: Array, rank: int
) -> DimensionNumbers:
    """The tensor dialect's gather and scatter, in StableHLO's terms."""
    axes, batch_rank = step.attribute(name), indices.ndim - 1
    return DimensionNumbers(
        update_window_dims=range(batch_rank, rank),
        inserted_window_dims=() if rank == batch_rank + data.ndim else axes,
        scatter_dims_to_operand_dims=axes,
        index_vector_dim=batch_rank,
    )


def tensor_gather(step: Step) -> Any:
    (data, indices), shape = step.inputs, step.result_shape
    dims = _slice_numbers(step, "gather_dims", data, indices, len(shape))
    return data[inside(data.shape, _coordinates(step, dims, indices, data.ndim, shape))]


def _scattered(
    step: Step,
    inputs: Sequence[Array],
    coordinates: Sequence[Any],
    updates: Sequence[Array],
    combine: Combine,
) -> list[Array]:
    """Updates outside the inputs are skipped. The order of the rest must not matter."""
    shape = inputs[0].shape
    flat, kept = np.zeros(updates[0].shape, np.int64), np.ones(updates[0].shape, bool)
    for extent, coordinate in zip(shape, coordinates, strict=True):
        flat = flat * extent + coordinate
        kept = kept & (coordinate >= 0) & (coordinate < extent)
    targets, values = flat[kept], [update[kept] for update in updates]
    results = [array.flatten() for array in inputs]
    _, first, group = np.unique(targets, return_index=True, return_inverse=True)
    repeated = first[group] != np.arange(len(targets))
    if repeated.any() and (function := orderless_function(step)):
        require_any_order(step, function, values[0], initial=results[0])
        function.at(results[0], targets, values[0])
        return [results[0].reshape(shape)]

    combined = combine([result[targets] for result in results], values)
    for result, new in zip(results, combined, strict=True):
        result[targets] = new
    if repeated.any():
        # Equal updates are in order if writing them a second time changes nothing.
        once = [result[targets[repeated]] for result in results]
        twice = combine(once, [value[repeated] for value in values])
        same = [each == each[first[group]] for each in values] + list(map(np.equal, once, twice))
        require(all(map(np.all, same)), "its result depends on the order of repeated updates")
    return [result.reshape(shape) for result in results]


def _overwrite(_old: list[Array], updates: list[Array]) -> list[Array]:
    return updates


def stablehlo_scatter(step: Step) -> Any:
    count = len(step.inputs) // 2
    inputs, indices, updates = step.inputs[:count], step.inputs[count], step.inputs[count + 1 :]
    dtypes = {each[step.wanted_result].dtype for each in (inputs, updates)}
    require(dtypes == {step.result_type}, "it widens its elements")
    dims = read_attributes(step.attribute("scatter_dimension_numbers"), DimensionNumbers)
    coordinates = _coordinates(step, dims, indices, inputs[0].ndim, updates[0].shape)
    return _scattered(
        step, inputs, coordinates, updates, lambda old, new: step.run_region(0, old + new)
    )


def tosa_scatter(step: Step) -> Any:
    data, indices, updates = step.inputs
    batch, row = _tosa_rows(data, indices)
    coordinates = [batch[..., None], row[..., None], np.arange(data.shape[2])]
    return _scattered(step, [data], coordinates, [updates], _overwrite)


def tensor_scatter(step: Step) -> Any:
    updates, data, indices = step.inputs
    dims = _slice_numbers(step, "scatter_dims", data, indices, updates.ndim)
    coordinates = inside(data.shape, _coordinates(step, dims, indices, data.ndim, updates.shape))
    return _scattered(step, [data], coordinates, [updates], _overwrite)


def tm_tensor_scatter(step: Step) -> Any:
    updates, indices, data = step.inputs
    dims = DimensionNumbers(
        update_window_dims=range(1, updates.ndim),
        inserted_window_dims=range(data.ndim - updates.ndim + 1),
        scatter_dims_to_operand_dims=step.attribute(
            "dimension_map", default=range(indices.shape[1])
        ),
        index_vector_dim=1,
    )
    coordinates = inside(data.shape, _coordinates(step, dims, indices, data.ndim, updates.shape))
    return _scattered(
        step, [data], coordinates, [updates], lambda old, new: step.run_region(0, new + old)
    )
