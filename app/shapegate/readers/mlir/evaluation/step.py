"""What a row of the table is, and what it gets to work with."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from shapegate.core.limits import Budget, UnresolvedError
from shapegate.core.tensor_type import TensorType
from shapegate.readers.integers import Array
from shapegate.readers.mlir.attributes import DYNAMIC_ENTRY
from shapegate.readers.mlir.statements import Statement

RegionCall = Callable[..., list[Array]]
"""Takes a region's number and its arguments; see `Evaluator._run_region`."""


class Unfilled(Struct):
    """A `tensor.empty`, perhaps with parts inserted."""

    array: Array
    filled: Array


class Step:
    """One op, with the values of its operands."""

    def __init__(
        self,
        statement: Statement,
        inputs: list[Any],
        budget: Budget,
        run_region: RegionCall,
        wanted_result: int,
    ) -> None:
        self.statement = statement
        self.inputs: list[Array] = inputs
        self.attributes = statement.attributes
        self.run_region = run_region
        self.wanted_result = wanted_result
        self._budget = budget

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
        return [int(number) for number in self.inputs[operand].ravel()]

    def mixed_lists(self, lists: Sequence[Sequence[int]], first_operand: int) -> list[list[int]]:
        """Lists whose dynamic entries take the operands from `first_operand` on, in order."""
        operands = self.inputs[first_operand:][::-1]
        return [[int(operands.pop()) if n == DYNAMIC_ENTRY else n for n in each] for each in lists]

    @property
    def result(self) -> TensorType:
        return self.statement.part.value_type(self.statement.result_types[self.wanted_result])

    @property
    def result_shape(self) -> list[int]:
        """-1 stands for a dynamic size."""
        return [size if isinstance(size, int) else -1 for size in self.result.shape or ()]

    def reserve(self, shape: Sequence[int]) -> None:
        """Call before making an array that is larger than the operands."""
        if min(shape, default=0) < 0:
            raise UnresolvedError("a size is dynamic or negative")
        self._budget.spend(math.prod(map(int, shape)))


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
    if not np.all(condition):
        raise UnresolvedError(otherwise)
