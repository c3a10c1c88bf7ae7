"""The ops that every reader produces and every dialect checks."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from shapegate.core.diagnostics import Diagnostic, Location
from shapegate.core.errors import UnreadableError
from shapegate.core.report import IndexStatus, ResultType
from shapegate.core.tensor_type import TensorType

Attributes = Mapping[str, Any]
"""An op's other attributes by their upstream names, as plain JSON values. Targets are here too."""

AttributesT = TypeVar("AttributesT", bound=Struct)


class ConcatOp(Struct, gc=False):
    name: str
    inputs: Sequence[TensorType]
    axis: int
    result: TensorType | None
    attributes: Attributes


class FixedIndices(Struct):
    array: NDArray[np.integer[Any]]
    """A splat is a broadcast view, which the engine never expands."""
    direct: bool = True
    """Whether a plain literal feeds the op, which is all that upstream verifiers look at."""
    caller: str | None = None
    """The call that passes these indices in, when they depend on it."""
    origin: Location | None = None
    """The model's own line, when the calls that lead to the op tell it."""


class UnknownIndices(Struct):
    status: IndexStatus
    reason: str
    """Completes the sentence "the indices were not checked: ..."."""
    origin: Location | None = None
    """The model's own line, when the calls that lead to the op tell it."""


IndexValues = FixedIndices | UnknownIndices


class ScatterOp(Struct):
    name: str
    data: TensorType
    indices: TensorType
    updates: TensorType
    result: TensorType | None
    attributes: Attributes
    """Holds `axis` where the op has one."""
    index_values: Sequence[IndexValues]
    """One entry, or one per call site of the function that holds the op."""
    extra_data: Sequence[TensorType] = ()
    extra_updates: Sequence[TensorType] = ()
    extra_results: Sequence[TensorType] = ()


Op = ConcatOp | ScatterOp


class Checked(Struct, gc=False):
    """What a dialect finds. An `unsupported-op` warning makes the verdict `unchecked`."""

    result: TensorType | None
    diagnostics: list[Diagnostic]
    indices: IndexStatus | None = None


def describe_as_mlir(result: TensorType) -> ResultType:
    return ResultType(str(result), result.dtype, result.shape)


class OpDefinition(Struct, frozen=True):
    """A dialect's entry for one op."""

    check: Callable[[Any], Checked]
    """Takes a ConcatOp or a ScatterOp."""
    axis_attribute: str | None = None
    """For a concat, what MLIR calls the axis."""
    operand_roles: tuple[str, ...] = ()
    """For a scatter, `data`, `indices` and `updates` in the order that MLIR has them."""
    describe: Callable[[Any], ResultType] = describe_as_mlir

    def positions(self, operand_count: int) -> dict[str, range]:
        """Where each role's operands are, when `data` and `updates` may be several each."""
        positions, start = {}, 0
        for role in self.operand_roles:
            end = start + (1 if role == "indices" else (operand_count - 1) // 2)
            positions[role], start = range(start, end), end
        return positions


def read_attributes(attributes: Attributes, expected: type[AttributesT]) -> AttributesT:
    """The attributes that `expected` declares, with their types checked."""
    try:
        return msgspec.convert(attributes, expected)
    except msgspec.ValidationError as fault:
        raise UnreadableError(f"cannot read the op's attributes: {fault}") from None
