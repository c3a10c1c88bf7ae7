"""Ops of Tenstorrent's TT-NN."""

from typing import Literal

from shapegate_schemas.base import Int64, Operand, OpId, RequestModel


class TtnnTarget(RequestModel):
    """The chip that must run the op."""

    arch: Literal["wormhole_b0", "blackhole"] | None = None
    """Default: wormhole_b0."""


class TtnnConcat(RequestModel):
    """`ttnn.concat`."""

    op: Literal["ttnn.concat"]
    inputs: list[Operand]
    axis: Int64
    result: Operand | None = None
    ttnn: TtnnTarget | None = None
    id: OpId | None = None


class TtnnScatter(RequestModel):
    """`ttnn.scatter`."""

    op: Literal["ttnn.scatter"]
    data: Operand
    indices: Operand
    updates: Operand
    axis: Int64
    result: Operand | None = None
    ttnn: TtnnTarget | None = None
    id: OpId | None = None


class MemoryConfig(RequestModel):
    """Where and how a tensor is stored."""

    memory_layout: str
    buffer_type: str
