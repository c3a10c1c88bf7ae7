"""Turns the statement of a concat or scatter into the op that a JSON request would give."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from shapegate.core.diagnostics import Diagnostic
from shapegate.core.errors import UnreadableError
from shapegate.core.limits import Budget
from shapegate.core.ops import ConcatOp, Op, ScatterOp
from shapegate.core.tensor_type import TensorType
from shapegate.dialects import OPS
from shapegate.readers import ttnn
from shapegate.readers.found import unsupported_op
from shapegate.readers.mlir.combiners import region_attributes
from shapegate.readers.mlir.forms import read_axis, require_well_formed
from shapegate.readers.mlir.scopes import Scopes
from shapegate.readers.mlir.statements import Part, Statement
from shapegate.readers.mlir.targets import ModuleTargets

if TYPE_CHECKING:
    from shapegate.readers.mlir.indices import IndexFinder

_TENSTORRENT = ("ttir.", "ttnn.")
_STABLEHLO_SCATTERS = ("stablehlo.scatter", "mhlo.scatter")
_TM_TENSOR_SCATTERS = ("tm_tensor.scatter", "iree_linalg_ext.scatter")


class OpReader:
    """Reads the ops of one part of a file. Scopes are worked out only if an op needs them."""

    def __init__(self, part: Part, budget: Budget) -> None:
        self.part = part
        self._budget = budget
        self._targets = ModuleTargets(part, lambda: self._scopes)

    @cached_property
    def _scopes(self) -> Scopes:
        return Scopes(self.part)

    @cached_property
    def _indices(self) -> "IndexFinder":
        from shapegate.readers.mlir.indices import IndexFinder

        return IndexFinder(self._scopes, self._budget)

    def close(self) -> None:
        if "_indices" in vars(self):
            self._indices.forget()

    def read(self, statement: Statement) -> Op | Diagnostic:
        """Raises UnreadableError for an op that is broken."""
        name = statement.name
        operand_types, result_types = statement.signature()
        require_well_formed(statement, len(operand_types))
        if name in _TM_TENSOR_SCATTERS and (why := _beyond_our_rules(name, operand_types)):
            return unsupported_op(name, why)
        operands = list(map(self.part.tensor_type, operand_types))
        results = list(map(self.part.tensor_type, result_types))
        if not results or (len(results) > 1 and name not in _STABLEHLO_SCATTERS):
            raise UnreadableError(f"it has {len(results)} result types, but needs one")
        if not name.startswith(_TENSTORRENT):
            return self._op(statement, operands, results)
        if self._ends_with_output(statement, operands, results[0]):
            operands.pop()
        return ttnn.from_mlir(self._op(statement, operands, results), self.part.options)

    def _op(
        self, statement: Statement, operands: Sequence[TensorType], results: Sequence[TensorType]
    ) -> Op:
        attributes = statement.attributes
        if targets := self._targets.at(statement):
            attributes = attributes | targets
        if axis_name := OPS[statement.name].axis_attribute:
            axis = read_axis(statement, axis_name)
            return ConcatOp(statement.name, operands, axis, results[0], attributes)
        return self._scatter(statement, operands, results, attributes)

    def _scatter(
        self,
        statement: Statement,
        operands: Sequence[TensorType],
        results: Sequence[TensorType],
        attributes: dict[str, Any],
    ) -> ScatterOp:
        name, count = statement.name, len(operands)
        is_stablehlo = name in _STABLEHLO_SCATTERS
        if count != 3 and not (is_stablehlo and count > 3 and count % 2):
            raise UnreadableError(f"it has {count} operands, but needs data, indices and updates")
        if is_stablehlo and "scatter_dimension_numbers" not in attributes:
            raise UnreadableError("it lacks the attribute scatter_dimension_numbers")
        if is_stablehlo or name in _TM_TENSOR_SCATTERS:
            region = region_attributes(statement, self._scopes, old_first=is_stablehlo)
            attributes = attributes | region
        at = OPS[name].positions(count)
        (data, *extra_data), (indices,), (updates, *extra_updates) = (
            [operands[position] for position in at[role]] for role in ("data", "indices", "updates")
        )
        values = self._indices.values(statement, statement.operands[at["indices"][0]], indices)
        extras = extra_data, extra_updates, results[1:]
        return ScatterOp(name, data, indices, updates, results[0], attributes, values, *extras)

    def _ends_with_output(
        self, statement: Statement, operands: Sequence[TensorType], result: TensorType
    ) -> bool:
        """Older tt-mlir passes the tensor to write to as a last operand."""
        if OPS[statement.name].operand_roles:
            return len(operands) == 4
        if operands[-1:] != [result]:
            return False
        definition = self._scopes.definition(statement.operands[-1], statement.start)
        is_empty = definition is not None and definition.statement.name.endswith(".empty")
        return is_empty or "operandSegmentSizes" in statement.attributes


def _beyond_our_rules(name: str, operand_types: Sequence[str]) -> str | None:
    if any(spelled.startswith("memref") for spelled in operand_types):
        return "it works on buffers, not tensors"
    return "it has a mask" if name.startswith("iree") and len(operand_types) == 4 else None
