"""Matrix products, through which one-hot routing and triangular sums reach indices."""

import re
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from shapegate.readers.integers import Array
from shapegate.readers.mlir.evaluation.affine import AffineMap
from shapegate.readers.mlir.evaluation.arithmetic import signed, unsigned
from shapegate.readers.mlir.evaluation.combining import require_exact
from shapegate.readers.mlir.evaluation.step import Step, require

Axes = Sequence[Hashable]
"""A name for each axis, as in `einsum`."""


def _contract(step: Step, arrays: Sequence[Array], left: Axes, right: Axes, result: Axes) -> Any:
    sizes = dict(zip([*left, *right], arrays[0].shape + arrays[1].shape, strict=True))
    step.reserve(list(sizes.values()))
    numbers = [[list(sizes).index(name) for name in axes] for axes in (left, right, result)]

    def product(first: Array, second: Array) -> Any:
        return np.einsum(first, numbers[0], second, numbers[1], numbers[2])

    if step.result_type.kind != "f":
        require(all(each.dtype.kind != "f" for each in arrays), "it gives integers for floats")
        return product(*(each.astype(step.result_type) for each in arrays))
    wide = [each.astype(np.float64) for each in arrays]
    require_exact(step, wide, product(*map(np.abs, wide)))
    return product(*wide)


def _axis_pairs(head: str, role: str) -> list[tuple[int, int]]:
    """From `role_dims = [0] x [1]`, or from `lhs_role_dimensions = [0]` and its twin."""
    listed = r"\s*\[([^\]]*)\]\s*"
    if custom := re.search(rf"\b{role}_dims\s*={listed}x{listed}", head):
        sides = list(custom.groups())
    else:
        found = (
            re.search(rf"{side}_{role}_dimensions\s*={listed}", head) for side in ("lhs", "rhs")
        )
        sides = [each[1] if each else "" for each in found]
    left, right = (map(int, side.replace(",", " ").split()) for side in sides)
    return list(zip(left, right, strict=True))


def dot_general(step: Step) -> Any:
    head, rank = step.statement.head, step.inputs[0].ndim
    require("algorithm" not in head, "its algorithm may round the operands")
    batch, summed = _axis_pairs(head, "batching"), _axis_pairs(head, "contracting")
    if step.statement.name.endswith(".dot"):
        summed = [(rank - 1, 0)]
    shared = {right: left for left, right in batch + summed}
    right = [shared.get(axis, rank + axis) for axis in range(step.inputs[1].ndim)]
    free = [name for name in (*range(rank), *right) if name not in shared.values()]
    return _contract(step, step.inputs, range(rank), right, [left for left, _ in batch] + free)


def tosa_matmul(step: Step) -> Any:
    require("quantization_info" not in step.attributes, "its zero points are attributes")
    arrays = [each.astype(step.result_type) for each in step.inputs]
    if len(arrays) > 2:
        arrays = [arrays[0] - arrays[2], arrays[1] - arrays[3]]
    return _contract(step, arrays, "bmk", "bkn", "bmn")


def linalg_product(*usual_axes: Axes) -> Callable[[Step], Any]:
    def compute(step: Step) -> Any:
        *arrays, start = step.inputs
        if arrays[0].dtype.kind != "f":
            reading = unsigned if step.attributes.get("cast") == "cast_unsigned" else signed
            arrays = [reading(each) for each in arrays]
        maps = step.attribute("indexing_maps", default=())
        product = _contract(step, arrays, *[AffineMap(each).results for each in maps] or usual_axes)
        if start.dtype.kind == "f":
            require_exact(step, [start], abs(start) + abs(product))
        return start + product

    return compute
