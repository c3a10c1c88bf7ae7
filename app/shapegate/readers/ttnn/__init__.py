"""Reads TT-NN's tensors from JSON, printouts and MLIR encodings."""

from msgspec.structs import replace

from shapegate.core.ops import ConcatOp, Op
from shapegate.readers.found import Options
from shapegate.readers.operands import JsonSyntax
from shapegate.readers.ttnn.encoding import target_in, with_layout
from shapegate.readers.ttnn.json_operands import read_attributes, read_operand

__all__ = ["JSON_SYNTAX", "from_mlir", "target_in"]

JSON_SYNTAX = JsonSyntax(read_operand, read_attributes)


def from_mlir(op: Op, options: Options) -> Op:
    """Takes a `ttir.` or `ttnn.` op whose encodings are text, with their aliases expanded."""
    result = op.result and with_layout(op.result)
    attributes = {**op.attributes, "in_mlir": True}
    if isinstance(op, ConcatOp):
        inputs = [with_layout(tensor) for tensor in op.inputs]
        return replace(op, inputs=inputs, result=result, attributes=attributes)
    roles = {role: with_layout(getattr(op, role)) for role in ("data", "indices", "updates")}
    return replace(op, **roles, result=result, attributes=attributes)
