"""The slice of a program that some indices come from, as nodes that are computed once."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct

from shapegate.core.report import IndexStatus
from shapegate.readers.mlir.scopes import Function
from shapegate.readers.mlir.statements import Statement
from shapegate.readers.mlir.text import Span


class BlockedError(Exception):
    """Why a value is not known."""

    def __init__(self, status: IndexStatus, reason: str, on_argument: bool = False) -> None:
        super().__init__(reason)
        self.status = status
        self.on_argument = on_argument
        """Whether it is an argument of the outermost function, which a caller might fix."""


class Node(Struct, eq=False):
    """Linking nodes computes nothing, so a slice that reaches an input costs no arithmetic."""

    compute: Callable[[list[Any]], Any] | None = None
    inputs: Sequence["Node"] = ()
    value: Any = None
    blocked: BlockedError | None = None


def value_of(root: Node) -> Any:
    """Without recursion, since chains of ops can be far deeper than Python's stack."""
    pending = [root]
    while pending:
        node = pending[-1]
        if node.blocked:
            raise node.blocked.with_traceback(None)
        if node.compute is None:
            pending.pop()
        elif waiting := [each for each in node.inputs if each.compute or each.blocked]:
            pending += waiting
        else:
            try:
                node.value = node.compute([each.value for each in node.inputs])
            except BlockedError as blocked:
                node.blocked = blocked
            node.compute, node.inputs = None, ()
    return root.value


class Frame(Struct, eq=False):
    """One run of a function or a region, with the nodes of the ops in it."""

    function: Function | None
    region: Span | None = None
    outer: "Frame | None" = None
    """For a region, the frame whose values it can see."""
    arguments: dict[str, Node] = {}
    call: "tuple[Frame, Statement] | None" = None
    """For a function that is called, the caller's frame and the call."""
    loops: Sequence[Any] = ()
    elementwise: bool = False
    """Whether scalars stand for whole arrays, so that types do not give shapes."""
    depth: int = 0
    nodes: dict[tuple[int, int], Node] = {}
    callees: "dict[int, Frame]" = {}

    def holding(self, offset: int) -> "Frame":
        frame = self
        while frame.outer and frame.region and not frame.region[0] < offset < frame.region[1]:
            frame = frame.outer
        return frame
