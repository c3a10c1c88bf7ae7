"""Works out the contents of values that depend on no input, with `onnx.reference`, on demand."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from onnx import GraphProto, helper

from shapegate.core.diagnostics import cut
from shapegate.core.limits import Budget, UnresolvedError
from shapegate.core.ops import UnknownIndices
from shapegate.core.sizes import DYNAMIC
from shapegate.readers.integers import Array
from shapegate.readers.onnx.loading import TensorReader
from shapegate.readers.onnx.partial_values import (
    MOST_ELEMENTS,
    evaluate_partly,
    is_partial,
    product,
    settled,
)
from shapegate.readers.onnx.values import Node, Value

SIZE_READERS = frozenset({"Shape", "Size"})
DYNAMIC_SIZE = UnknownIndices("runtime", "they depend on a size that is known only at run time")

# Only ops whose cost `_most_elements` bounds are run.
_BROADCASTING = {
    "Add", "And", "BitShift", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "Clip", "Div", "Equal",
    "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Max", "Min", "Mod", "Mul", "Or", "Pow",
    "Sub", "Sum", "Where", "Xor",
}  # fmt: skip
_LOOPING = {"GatherElements", "GatherND", "ScatterElements", "ScatterND"}
_LOOP_COST = 256
"""These loop in Python, where one index takes as long as so many elements do in numpy."""
_OTHERS = {
    "Abs", "ArgMax", "ArgMin", "BitwiseNot", "Cast", "CastLike", "Ceil", "Compress", "Concat",
    "Constant", "ConstantOfShape", "CumSum", "Expand", "EyeLike", "Flatten", "Floor", "Gather",
    "Identity", "Neg", "NonZero", "Not", "Pad", "Range", "Reciprocal", "ReduceMax", "ReduceMin",
    "ReduceProd", "ReduceSum", "Relu", "Reshape", "Round", "Sign", "Slice", "Split", "Sqrt",
    "Squeeze", "Tile", "TopK", "Transpose", "Trilu", "Unsqueeze",
}  # fmt: skip
_RUNNABLE = _BROADCASTING | _LOOPING | _OTHERS

Arrays = Sequence[Array | None]


class Evaluator:
    def __init__(self, tensors: TensorReader, budget: Budget) -> None:
        self._tensors = tensors
        self._budget = budget
        self._runners: dict[tuple[bytes, int], Any] = {}

    def contents(self, value: Value) -> Array | UnknownIndices:
        """The array may be partial. A stack stands in for recursion, since chains can be long."""
        pending = [value.source]
        while pending:
            node = pending[-1]
            if isinstance(node, Node) and node.results is None:
                if waiting := [each.source for each in _needed(node) if _known(each) is None]:
                    pending += waiting
                    continue
                try:
                    node.results = self._evaluate(node)
                except UnresolvedError as obstacle:
                    node.results = UnknownIndices("unresolved", str(obstacle))
            pending.pop()
        found = _known(value)
        assert found is not None
        return found

    def _evaluate(self, node: Node) -> Sequence[Array] | UnknownIndices:
        if node.stored is not None:
            return [self._tensors.read(node.stored)]
        name = cut(f"{node.domain}.{node.op}".lstrip("."), 60)
        if name not in _RUNNABLE and name not in SIZE_READERS:
            raise UnresolvedError(f"they pass through {name}, which is not evaluated")
        self._budget.spend(steps=1)
        found = [value and _known(value) for value in node.inputs]
        unknown = [each for each in found if isinstance(each, UnknownIndices)]
        arrays = [each if isinstance(each, np.ndarray) else None for each in found]
        try:
            if name in SIZE_READERS:
                return _read_sizes(node, arrays[0])
            if unknown:
                return min(unknown, key=lambda each: each.status != "runtime")
            return self._compute(node, arrays)
        except UnresolvedError:
            raise
        except Exception:  # The reference ops raise whatever numpy does.
            raise UnresolvedError(f"they pass through a {name} that fails on its inputs") from None

    def _compute(self, node: Node, arrays: Arrays) -> Sequence[Array] | UnknownIndices:
        given = [array for array in arrays if array is not None]
        if any(map(is_partial, given)):
            small = node.op not in ("ConstantOfShape", "Expand", "Pad", "Range", "Tile")
            if small and _most_elements(node, given) <= MOST_ELEMENTS:
                return evaluate_partly(node, arrays, partial(self._run, node)) or DYNAMIC_SIZE
            return DYNAMIC_SIZE
        looping = given[1].size * _LOOP_COST if node.op in _LOOPING else 0
        self._budget.spend(elements=_most_elements(node, given) + looping)
        return self._run(node, arrays)

    def _run(self, node: Node, arrays: Arrays) -> Sequence[Array]:
        from onnx.reference import ReferenceEvaluator  # A tenth of a second that most never need.

        proto = node.standalone
        key = proto.SerializeToString(), node.opset
        if key not in self._runners:
            inputs = [helper.make_empty_tensor_value_info(name) for name in proto.input if name]
            graph = GraphProto(node=[proto], input=inputs)
            self._runners[key] = ReferenceEvaluator(graph, opsets={"": node.opset})
        feeds = {name: array for name, array in zip(proto.input, arrays, strict=True) if name}
        with np.errstate(all="raise", under="ignore"):
            results = [np.asarray(each) for each in self._runners[key].run(proto.output, feeds)]
        if any(each.dtype.kind not in "biuf" for each in results):
            raise UnresolvedError(f"they pass through a {node.op} to a type that is not evaluated")
        return results


def _known(value: Value) -> Array | UnknownIndices | None:
    results = value.source.results if isinstance(value.source, Node) else value.source
    if results is None or isinstance(results, UnknownIndices):
        return results
    return results[value.position] if value.position < len(results) else DYNAMIC_SIZE


def _needed(node: Node) -> list[Value]:
    if node.op in SIZE_READERS:
        shape = node.shape(0)
        if shape is not None and DYNAMIC not in shape:
            return []
    elif node.domain or node.op not in _RUNNABLE:
        return []
    return [value for value in node.inputs if value]


def _read_sizes(node: Node, contents: Array | None) -> Sequence[Array] | UnknownIndices:
    shape = node.shape(0) if contents is None else contents.shape
    if shape is None:
        return DYNAMIC_SIZE
    if node.op == "Size":
        return [settled(product(shape))]
    return [settled(shape[node.get("start") : node.get("end")])]


def _bulk(shape: Iterable[int]) -> int:
    """An empty tensor counts as a full one, since a reduction can fill it."""
    return math.prod(max(int(size), 1) for size in shape)


def _most_elements(node: Node, arrays: Sequence[Array]) -> int:
    """A bound on what the node reads and makes, from its real inputs and not from any record."""
    read = sum(_bulk(array.shape) for array in arrays)
    match node.op, arrays:
        case op, _ if op in _BROADCASTING:
            if node.get("broadcast"):
                raise UnresolvedError(f"they pass through {op} with broadcasting of before opset 7")
            return _bulk(np.broadcast_shapes(*(array.shape for array in arrays)))
        case "ConstantOfShape", [shape]:
            return _bulk(shape.tolist())
        case "Expand", [data, shape]:
            return _bulk(np.broadcast_shapes(data.shape, shape.tolist()))
        case "Tile", [data, repeats]:
            return _bulk(data.shape) * _bulk(repeats.ravel()[:MOST_ELEMENTS].tolist())
        case "Range", [start, end, step]:
            return max(math.ceil((end.item() - start.item()) / step.item()), 1)
        case "Pad", [data, *rest]:
            pads = rest[0].tolist() if rest else node.get("pads", node.get("paddings"))
            return _bulk([size + sum(map(abs, pads)) for size in data.shape])
        case "Gather", [data, indices]:
            return _bulk(np.delete(data.shape, node.get("axis", 0))) * _bulk(indices.shape)
        case "GatherND", [data, indices]:
            return _bulk(data.shape[indices.shape[-1] :]) * _bulk(indices.shape)
        case "NonZero", [data]:
            return read * max(data.ndim, 1)
    return read
