"""The types that If, Loop and Scan hand to their subgraphs and take from them."""

from collections.abc import Sequence

from onnx import TensorProto

from shapegate.core.sizes import DYNAMIC
from shapegate.readers.onnx.values import Node, Value, ValueType


def either_type(types: Sequence[ValueType]) -> ValueType:
    """What holds whichever of these it is."""
    first = types[0]
    if all(each == first for each in types):
        return first
    element = max(each.element for each in types)
    shapes = [each.shape for each in types if each.shape is not None]
    if len(shapes) < len(types) or len(set(map(len, shapes))) > 1:
        return ValueType(element)
    columns = zip(*shapes, strict=True)
    return ValueType(element, tuple(c[0] if len(set(c)) == 1 else DYNAMIC for c in columns))


def body_input_types(node: Node, count: int) -> list[ValueType]:
    given = [value.type if value else ValueType() for value in node.inputs]
    types = []
    if node.op == "Loop":
        # What a loop carries may grow from one trip to the next.
        carried = [each.with_sizes(lambda _: DYNAMIC) for each in given[2:]]
        types = [ValueType(TensorProto.INT64), ValueType(TensorProto.BOOL), *carried]
    elif node.op == "Scan" and node.opset > 8 and "num_scan_inputs" in node.attributes:
        states = max(len(given) - node.attributes["num_scan_inputs"].i, 0)
        axes = (
            node.attributes["scan_input_axes"].ints if "scan_input_axes" in node.attributes else ()
        )
        scanned = zip(given[states:], axes or [0] * len(given), strict=False)
        types = given[:states] + [_without_axis(each, axis) for each, axis in scanned]
    return types + [ValueType()] * (count - len(types))


def _without_axis(whole: ValueType, axis: int) -> ValueType:
    if not whole.shape:
        return ValueType(whole.element)
    axis %= len(whole.shape)
    return ValueType(whole.element, whole.shape[:axis] + whole.shape[axis + 1 :])


def loop_output_types(node: Node, body_outputs: Sequence[Value]) -> list[ValueType]:
    types = [value.type for value in body_outputs]
    if node.op != "Loop":
        return [ValueType(each.element) for each in types] if node.op == "Scan" else []
    initial = [value.type if value else ValueType() for value in node.inputs[2:]]
    carried = [either_type(pair) for pair in zip(initial, types[1:], strict=False)]
    return carried + [
        ValueType(each.element, None if each.shape is None else (DYNAMIC, *each.shape))
        for each in types[1 + len(initial) :]
    ]
