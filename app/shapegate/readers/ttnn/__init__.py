"""Reads TT-NN's tensors from JSON, printouts and MLIR encodings."""

from shapegate.core.ops import Op
from shapegate.readers.found import Options
from shapegate.readers.operands import JsonSyntax

JSON_SYNTAX = JsonSyntax()


def from_mlir(op: Op, options: Options) -> Op:
    """Takes a `ttir.` or `ttnn.` op whose encodings are text, with their aliases expanded."""
    return op
