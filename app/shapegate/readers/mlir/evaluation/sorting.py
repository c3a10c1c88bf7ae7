"""Sorts. numpy proposes an order, and the op's own comparator must confirm it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from shapegate.core.limits import UnresolvedError
from shapegate.readers.integers import Array
from shapegate.readers.mlir.evaluation.arithmetic import require_ordinary
from shapegate.readers.mlir.evaluation.step import Step, require

Precedes = Callable[[list[Array], list[Array]], Any]
"""Takes elements of each operand, and those that they are compared with."""


def _descending(keys: Array) -> Array:
    return -keys if keys.dtype.kind == "f" else ~keys


def _proposals(step: Step, arrays: Sequence[Array]) -> Iterator[Array]:
    """Stable orders by the leading operands, ascending and descending."""
    for count in range(1, len(arrays) + 1):
        keys = arrays[:count][::-1]
        step.reserve([count, *arrays[0].shape])
        yield np.lexsort(keys)
        yield np.lexsort([_descending(each) for each in keys])


def _sorted(step: Step, axis: int, precedes: Precedes, stable: bool) -> list[Array]:
    arrays = [np.moveaxis(array, axis, -1) for array in step.inputs]
    for order in _proposals(step, arrays):
        results = [np.take_along_axis(array, order, -1) for array in arrays]
        earlier, later = [each[..., :-1] for each in results], [each[..., 1:] for each in results]
        strict, reverse = precedes(earlier, later), precedes(later, earlier)
        if np.all(~reverse & (strict | (np.diff(order) > 0))):
            same = earlier[step.wanted_result] == later[step.wanted_result]
            require(stable or strict | same, "it orders ties as it likes")
            return [np.moveaxis(result, -1, axis) for result in results]
    raise UnresolvedError("its comparator is no plain ascending or descending order")


def _comparator(step: Step) -> Precedes:
    def compare(left: list[Array], right: list[Array]) -> Any:
        pairs = [side for pair in zip(left, right, strict=True) for side in pair]
        return step.run_region(0, pairs)[0]

    return compare


def stablehlo_sort(step: Step) -> Any:
    axis, stable = step.attribute("dimension", default=-1), step.attributes.get("is_stable", False)
    return _sorted(step, axis, _comparator(step), stable)


def tm_tensor_sort(step: Step) -> Any:
    """Its region says whether a pair may stay as it is, so it is true of ties."""
    in_order = _comparator(step)
    axis = step.attribute("dimension")
    return _sorted(step, axis, lambda left, right: ~in_order(right, left), stable=True)


def top_k(step: Step) -> Any:
    array = step.inputs[0]
    require_ordinary(array)
    order = np.argsort(_descending(array), kind="stable")[..., : step.result_shape[-1]]
    return [np.take_along_axis(array, order, -1), order]
