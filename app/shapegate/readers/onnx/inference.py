"""Infers a node's output types: ONNX's own inference, given the contents that shapes depend on."""

from collections.abc import Hashable, Sequence
from contextlib import suppress

import numpy as np
from msgspec.structs import replace
from onnx import TensorProto, defs, helper, numpy_helper, shape_inference

from shapegate.core.concat import check_concat_shape
from shapegate.core.expressions import MOST_CHARACTERS
from shapegate.core.limits import Limits
from shapegate.core.ops import ConcatOp
from shapegate.core.sizes import DYNAMIC, Size
from shapegate.core.tensor_type import TensorType
from shapegate.dialects.onnx.concat import STYLE
from shapegate.readers.integers import Array
from shapegate.readers.onnx.evaluation import Evaluator
from shapegate.readers.onnx.partial_values import MOST_ELEMENTS, is_partial
from shapegate.readers.onnx.size_rules import RULES
from shapegate.readers.onnx.values import Node, Value, ValueType, read_type

_REDUCTIONS = ("L1", "L2", "LogSum", "LogSumExp", "Max", "Mean", "Min", "Prod", "Sum", "SumSquare")
_SHAPING_INPUTS: dict[str, Sequence[int]] = {
    **dict.fromkeys(("BlackmanWindow", "ConstantOfShape", "HammingWindow", "HannWindow"), (0,)),
    **dict.fromkeys(("AffineGrid", "CenterCropPad", "Expand", "OneHot", "Reshape", "Split"), (1,)),
    **dict.fromkeys(("Squeeze", "Tile", "TopK", "Unsqueeze", "Upsample"), (1,)),
    **{f"Reduce{kind}": (1,) for kind in _REDUCTIONS},
    "Col2Im": (1, 2),
    "DFT": (1, 2),
    "Pad": (1, 3),
    "Range": (0, 1, 2),
    "Resize": (1, 2, 3),
    "Slice": (1, 2, 3, 4),
    "STFT": (1, 3),
}
_KEEP_FIRST_TYPE = ("GroupNormalization", "Scatter")
"""ONNX infers nothing for these at some opsets."""


class Inference:
    def __init__(self, evaluator: Evaluator, limits: Limits) -> None:
        self._evaluator = evaluator
        self._limits = limits
        self._seen: dict[Hashable, list[ValueType]] = {}

    def output_types(self, node: Node) -> list[ValueType]:
        """Unknown types for a node that is at fault, or that ONNX does not define."""
        first = node.input(0)
        if not node.domain and node.output_count == 1 and first:
            if node.op == "Concat":
                return [_joined(node)]
            if node.op in _KEEP_FIRST_TYPE:
                return [first.type]
        operands = {}
        for position in () if node.domain else _SHAPING_INPUTS.get(node.op, ()):
            if (value := node.input(position)) and (array := self._operand(value)) is not None:
                operands[position] = array
        key = (
            node.standalone.SerializeToString(),
            node.opset,
            *(value and value.type for value in node.inputs),
            *((at, array.shape, *array.ravel().tolist()) for at, array in operands.items()),
        )
        if key not in self._seen:
            types = self._infer(node, operands)
            for shape in (each.shape for each in types if each.shape):
                self._limits.enforce("max_rank", len(shape), "the rank")
            self._seen[key] = types
        return self._seen[key]

    def _operand(self, value: Value) -> Array | None:
        shape = value.type.shape
        if shape is not None and (len(shape) > 1 or _is_long(shape)):
            return None
        contents = self._evaluator.contents(value)
        if isinstance(contents, np.ndarray):
            return contents if contents.size <= MOST_ELEMENTS else None
        if shape is None or any(isinstance(size, str) for size in shape):
            return None
        return np.full(list(map(int, shape)), DYNAMIC, object)

    def _infer(self, node: Node, operands: dict[int, Array]) -> list[ValueType]:
        unknown = [ValueType()] * node.output_count
        inputs = {str(at): value.type for at, value in enumerate(node.inputs) if value}
        for position in map(str, _SHAPING_INPUTS.get(node.op, ())):
            # ONNX would make an axis for each of its elements.
            if position in inputs and _is_long(inputs[position].shape or ()):
                inputs[position] = replace(inputs[position], shape=(DYNAMIC,))
        try:
            inferred = shape_inference.infer_node_outputs(
                defs.get_schema(node.op, node.opset, node.domain),
                node.standalone,
                {name: each.to_proto() for name, each in inputs.items()},
                {
                    str(position): _as_tensor(array, inputs[str(position)])
                    for position, array in operands.items()
                    if not is_partial(array)
                },
                opset_imports=[helper.make_opsetid(node.domain, node.opset)],
            )
        except Exception:  # Its C++ errors arrive as a dozen unrelated types.
            return unknown
        types = [
            read_type(inferred[name]) if name in inferred else ValueType()
            for name in node.standalone.output
        ]
        return [_refined(node, types[0], operands), *types[1:]] if types else types


def _is_long(shape: Sequence[Size]) -> bool:
    return any(isinstance(size, int) and size > MOST_ELEMENTS for size in shape)


def _as_tensor(array: Array, declared: ValueType) -> TensorProto:
    return numpy_helper.from_array(array.astype(helper.tensor_dtype_to_np_dtype(declared.element)))


def _refined(node: Node, inferred: ValueType, operands: dict[int, Array]) -> ValueType:
    rule, data = None if node.domain else RULES.get(node.op), node.shape(0)
    overrules = "ceil_mode" in node.attributes
    if rule is None or (inferred.shape and DYNAMIC not in inferred.shape and not overrules):
        return inferred
    # A rule raises when it lacks a shape or an operand that it needs.
    with suppress(LookupError, TypeError, ValueError):
        sizes = rule(node, data, {at: array.ravel().tolist() for at, array in operands.items()})  # type: ignore[arg-type]
        if sizes is not None:
            known = (DYNAMIC,) * len(sizes) if inferred.shape is None else inferred.shape
            shape = tuple(
                mine if _is_size(mine) and (overrules or theirs == DYNAMIC) else theirs
                for mine, theirs in zip(sizes, known, strict=True)
            )
            return replace(inferred, shape=shape)
    return inferred


def _is_size(size: object) -> bool:
    return size >= 0 if isinstance(size, int) else isinstance(size, str) and size != DYNAMIC


def concat_axis(node: Node) -> int | None:
    axis = node.attributes.get("axis")
    if axis is None:
        return 1 if node.opset < 4 else None
    return axis.i if axis.type == axis.INT else None


def _joined(node: Node) -> ValueType:
    """After a concat that is at fault only the rank is known."""
    types = [value.type for value in node.inputs if value]
    element = next((each.element for each in types if each.element), 0)
    axis, shape = concat_axis(node), None
    if axis is not None:
        op = ConcatOp("", [TensorType(each.shape, "") for each in types], axis, None, {})
        shape = check_concat_shape(op, STYLE)[0]
    ranks = {len(each.shape) for each in types if each.shape is not None}
    if shape is None and len(ranks) == 1:
        shape = (DYNAMIC,) * ranks.pop()
    return ValueType(element, shape).with_sizes(_bounded)


def _bounded(size: Size) -> Size:
    return DYNAMIC if isinstance(size, str) and len(size) > MOST_CHARACTERS else size
