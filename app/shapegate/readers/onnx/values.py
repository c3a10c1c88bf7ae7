"""A graph's values and nodes, as far as they are known without running it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from onnx import AttributeProto, NodeProto, TensorProto, TypeProto, helper

from shapegate.core.ops import UnknownIndices
from shapegate.core.sizes import DYNAMIC, Shape, Size
from shapegate.readers.integers import Array

DTYPES = {number: name.lower() for name, number in TensorProto.DataType.items() if number}


class ValueType(Struct, frozen=True):
    element: int = TensorProto.UNDEFINED
    shape: Shape | None = None
    container: bytes | None = None
    """The serialized type of a sequence, map or optional."""

    def to_proto(self) -> TypeProto:
        if self.container:
            return TypeProto.FromString(self.container)
        if not self.element:
            return TypeProto()
        sizes = self.shape and [None if size == DYNAMIC else size for size in self.shape]
        return helper.make_tensor_type_proto(self.element, sizes)

    def with_sizes(self, change: Callable[[Size], Size]) -> "ValueType":
        return replace(self, shape=self.shape and tuple(map(change, self.shape)))


def read_type(proto: TypeProto, read_name: Callable[[str], Size] = str) -> ValueType:
    kind = proto.WhichOneof("value")
    if kind != "tensor_type":
        return ValueType(container=proto.SerializeToString() if kind else None)
    tensor = proto.tensor_type
    element = tensor.elem_type if tensor.elem_type in DTYPES else TensorProto.UNDEFINED
    if not tensor.HasField("shape"):
        return ValueType(element)
    shape: list[Size] = []
    for dim in tensor.shape.dim:
        if dim.HasField("dim_value"):
            shape.append(dim.dim_value if dim.dim_value >= 0 else DYNAMIC)
        else:
            shape.append(read_name(dim.dim_param) if dim.dim_param else DYNAMIC)
    return ValueType(element, tuple(shape))


def stored_type(element: int, dims: Sequence[int]) -> ValueType:
    shape = tuple(size if size >= 0 else DYNAMIC for size in dims)
    return ValueType(element if element in DTYPES else TensorProto.UNDEFINED, shape)


class Value(Struct, frozen=True):
    type: ValueType
    source: "Node | UnknownIndices"
    """The node that gives it, or why its contents cannot be known."""
    position: int = 0
    stale: bool = False
    """Whether recorded sizes have proved wrong on the way here."""
    from_sizes: bool = False
    """Whether its contents are computed from some tensor's sizes."""
    default_of: str | None = None
    """An input whose default value its contents assume."""


class Node:
    """A node at one call site, with its inputs bound and its attribute references resolved."""

    def __init__(
        self,
        op: str,
        opset: int,
        inputs: Sequence[Value | None],
        attributes: Mapping[str, AttributeProto],
        output_count: int = 1,
        domain: str = "",
    ) -> None:
        self.op, self.domain, self.opset = op, domain, opset
        self.inputs, self.attributes, self.output_count = inputs, attributes, output_count
        self.stored: TensorProto | None = None
        self.results: Sequence[Array] | UnknownIndices | None = None
        """Set when the node is evaluated."""

    def get(self, attribute: str, default: Any = None) -> Any:
        found = self.attributes.get(attribute)
        return default if found is None else helper.get_attribute_value(found)

    def input(self, position: int) -> Value | None:
        return self.inputs[position] if position < len(self.inputs) else None

    def shape(self, position: int) -> Shape | None:
        value = self.input(position)
        return value.type.shape if value else None

    @cached_property
    def standalone(self) -> NodeProto:
        """The node alone, with inputs named `0`, `1`, ... and outputs `out0`, `out1`, ..."""
        return NodeProto(
            op_type=self.op,
            domain=self.domain,
            input=[str(position) if value else "" for position, value in enumerate(self.inputs)],
            output=[f"out{position}" for position in range(self.output_count)],
            attribute=self.attributes.values(),
        )


def stored_value(tensor: TensorProto) -> Value:
    node = Node("Constant", 1, (), {})
    node.stored = tensor
    return Value(stored_type(tensor.data_type, tensor.dims), node)
