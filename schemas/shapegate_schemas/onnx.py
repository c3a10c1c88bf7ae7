"""Ops of ONNX's default domain."""

from typing import Literal

from shapegate_schemas.base import Int64, Operand, OpId, RequestModel
from shapegate_schemas.mlir import Scatter


class OnnxConcat(RequestModel):
    """`onnx.Concat`."""

    op: Literal["onnx.Concat"]
    inputs: list[Operand]
    axis: Int64
    opset: Int64 | None = None
    result: Operand | None = None
    id: OpId | None = None


class OnnxScatter(Scatter):
    """ONNX's scatters."""

    op: Literal["onnx.Scatter", "onnx.ScatterElements", "onnx.ScatterND"]
    axis: Int64 | None = None
    opset: Int64 | None = None
    reduction: str | None = None
