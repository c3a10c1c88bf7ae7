"""What a row of the table is, and what it gets to work with."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from msgspec import Struct

from shapegate.core.limits import Budget, UnresolvedError
from shapegate.core.tensor_type import TensorType
from shapegate.readers.integers import Array
from shapegate.readers.mlir.attributes import DYNAMIC_ENTRY
from shapegate.readers.mlir.evaluation.wiring import Wiring, result_types
from shapegate.readers.mlir.literals import element_type
from shapegate.readers.mlir.statements import Statement

_LONGEST_LIST = 1024

RegionCall = Callable[..., list[Array]]
"""Takes a region's number and its arguments; see `Evaluator._run_region`."""


class Unfilled(Struct):
    """A `tensor.empty`, perhaps with parts inserted."""

    array: Array
    filled: Array


def shape_of(value: Any) -> tuple[int, ...]:
    return tuple((value.array if isinstance(value, Unfilled) else value).shape)


def computing_type(dtype: str) -> np.dtype[Any]:
    """bf16 is held as f32, and rounded after each op."""
    return element_type("f32" if dtype == "bf16" else dtype)


class Step(Struct, dict=True):
    """One op, with the values of its operands."""

    statement: Statement
    inputs: list[Any]
    wanted_result: int
    budget: Budget
    wiring: Wiring
    run_region: RegionCall

    @property
    def attributes(self) -> dict[str, Any]:
        return self.statement.attributes

    def attribute(self, *spellings: str, default: Any = None) -> Any:
        """By any of its names, which differ between custom and generic form."""
        for name in spellings:
            if name in self.attributes:
                return self.attributes[name]
        if default is None:
            raise KeyError(spellings[0])
        return default

    def numbers(self, operand: int, *spellings: str) -> list[int]:
        """A list that is an attribute in older files and an operand in newer ones."""
        if any(name in self.attributes for name in spellings):
            return list(self.attribute(*spellings))
        require(self.inputs[operand].size <= _LONGEST_LIST, "it has too many axes")
        return [int(number) for number in self.inputs[operand].ravel()]

    def mixed_lists(self, lists: Sequence[Sequence[int]], first_operand: int) -> list[list[int]]:
        """Lists whose dynamic entries take the operands from `first_operand` on, in order."""
        operands = self.inputs[first_operand:][::-1]
        return [[int(operands.pop()) if n == DYNAMIC_ENTRY else n for n in each] for each in lists]

    @cached_property
    def result(self) -> TensorType:
        return self.statement.part.value_type(result_types(self.statement)[self.wanted_result])

    @property
    def result_type(self) -> np.dtype[Any]:
        return computing_type(self.result.dtype)

    @property
    def result_shape(self) -> list[int]:
        """-1 stands for a dynamic size."""
        return [size if isinstance(size, int) else -1 for size in self.result.shape or ()]

    def as_result(self, array: Array) -> Array:
        """In the result's element type. Integers keep their low bits."""
        if self.result.dtype == "bf16":
            array = array.astype(element_type("bf16"))
        return array.astype(self.result_type, copy=False)

    def reserve(self, shape: Sequence[int]) -> None:
        """Call before making an array that is larger than the operands."""
        if min(shape, default=0) < 0:
            raise UnresolvedError("a size is dynamic or negative")
        # An empty array can still have long axes, which rows make index vectors for.
        self.budget.spend(math.prod(int(size) or 1 for size in shape))


class Row(Struct, frozen=True):
    """How to evaluate one op."""

    compute: Callable[[Step], Any]
    """Gives an array, or a list with one per result."""
    view: bool = False
    """Whether it makes no array but those that it reserves."""
    broadcasts: bool = False
    """Whether its result has the shape that its operands broadcast to."""
    operands: int | None = None
    """How many leading operands it reads; None for all."""
    scalar_result: bool = False
    """Whether its custom form shows an operand's type where the result's would be."""
    fills: bool = False
    """Whether an operand may be `Unfilled`."""


def require(condition: Any, otherwise: str) -> None:
    """Where a specification leaves a result open, there is nothing to work out."""
    if condition is not True and not np.all(condition):
        raise UnresolvedError(otherwise)
