"""Turns the statement of a concat or scatter into the op that a JSON request would give."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from shapegate.core.diagnostics import Diagnostic, cut
from shapegate.core.errors import UnreadableError
from shapegate.core.limits import Budget
from shapegate.core.ops import ConcatOp, Op, OpDefinition, ScatterOp
from shapegate.core.regions import Region
from shapegate.core.tensor_type import TensorType
from shapegate.dialects import OPS
from shapegate.readers import ttnn
from shapegate.readers.found import unsupported_op
from shapegate.readers.mlir.origins import origin_of
from shapegate.readers.mlir.scopes import Scopes
from shapegate.readers.mlir.statements import Part, Statement
from shapegate.readers.mlir.targets import ModuleTargets
from shapegate.readers.types import Memo

if TYPE_CHECKING:
    from shapegate.readers.mlir.indices import IndexFinder

_TENSTORRENT = ("ttir.", "ttnn.")
_STABLEHLO = ("stablehlo.", "mhlo.")
_DESTINATION_STYLE = ("tm_tensor.", "iree_linalg_ext.")

_OPERANDS = r"(?:%(?>,%)*+)?"
_OUTLINE = re.compile(
    rf"""(?: \({_OPERANDS}\) (?>(?:<\{{.*?\}}>(?=\(\)|\{{|\Z))?) (?:\(\))?
    | (?:dim\([^()]*\))? {_OPERANDS} (?:,?dim=[^{{]*+ | axis\([^()]*\))?
    | %into%\[%\] scatter_dims\([^()]*\) (?:unique)?
    | (?>.*?ins\()(?>.*?outs\().*+
    ) (?:\{{.*\}})?""",
    re.VERBOSE,
)
_is_well_formed = Memo(lambda outline: _OUTLINE.fullmatch("".join(outline.split()))).__getitem__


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

    def read(self, statement: Statement) -> Op | Diagnostic:
        """Raises UnreadableError for an op that is broken."""
        name = statement.name
        definition = OPS[name]
        operand_types, result_types = statement.signature()
        if len(operand_types) != len(statement.operands):
            raise UnreadableError(
                f"it has {len(statement.operands)} operands, but {len(operand_types)} operand types"
            )
        if not _is_well_formed(statement.outline):
            raise UnreadableError(
                f"{cut(' '.join(statement.head.split()), 60)!r} is not its syntax"
            )
        if name.startswith(_DESTINATION_STYLE):
            if any(spelled.startswith("memref") for spelled in operand_types):
                return unsupported_op(name, "it works on buffers, not tensors")
            if name.startswith("iree") and len(operand_types) == 4:
                return unsupported_op(name, "it has a mask")
        operands = list(map(self.part.tensor_type, operand_types))
        results = list(map(self.part.tensor_type, result_types))
        if len(results) != 1 and not (
            results and name.startswith(_STABLEHLO) and len(operands) > 3
        ):
            raise UnreadableError(f"it has {len(results)} result types, but needs one")
        attributes = statement.attributes
        if targets := self._targets.at(statement):
            attributes = attributes | targets
        if name.startswith(_TENSTORRENT) and self._ends_with_output(
            statement, operands, results[0]
        ):
            operands.pop()
        if definition.axis_attribute:
            op: Op = _concat(statement, definition.axis_attribute, operands, results, attributes)
        else:
            op = self._scatter(statement, definition, operands, results, attributes)
        return ttnn.from_mlir(op, self.part.options) if name.startswith(_TENSTORRENT) else op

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

    def _scatter(
        self,
        statement: Statement,
        definition: OpDefinition,
        operands: Sequence[TensorType],
        results: Sequence[TensorType],
        attributes: dict[str, Any],
    ) -> ScatterOp:
        name = statement.name
        several = name.startswith(_STABLEHLO) and len(operands) % 2 and len(operands) > 3
        if len(operands) != 3 and not several:
            raise UnreadableError(
                f"it has {len(operands)} operands, but needs data, indices and updates"
            )
        at = _scatter_positions(definition, len(operands))
        if name.startswith(_STABLEHLO + _DESTINATION_STYLE):
            attributes = attributes | self._region_attributes(statement, len(operands) // 2)
        if name.startswith(_STABLEHLO) and "scatter_dimension_numbers" not in attributes:
            raise UnreadableError("it lacks the attribute scatter_dimension_numbers")
        (data, *extra_data), (indices,), (updates, *extra_updates) = (
            [operands[position] for position in at[role]] for role in ("data", "indices", "updates")
        )
        values = self._indices.values(statement, statement.operands[at["indices"][0]], indices)
        return ScatterOp(
            name, data, indices, updates, results[0], attributes, values,
            extra_data, extra_updates, results[1:],
        )  # fmt: skip

    def _region_attributes(self, statement: Statement, count: int) -> dict[str, Any]:
        """The region's signature, and whether any result of it ignores the old value."""
        end = self._scopes.terminator(statement.regions[0]) if statement.regions else None
        if end is None or len(statement.regions) > 1:
            raise UnreadableError("it needs one region that ends by returning the new value")
        region = statement.regions[0]
        arguments = self._scopes.arguments(region)
        names = list(arguments)
        old = names[:count] if statement.name.startswith(_STABLEHLO) else names[count:]
        overwrites = any(
            self._scopes.free_values(region, [value], end.start).isdisjoint(old)
            for value in end.operands
        )
        signature = Region(
            arguments=[self.part.value_type(spelled) for spelled in arguments.values()],
            results=[self.part.value_type(spelled) for spelled in end.operand_types],
        )
        return {"region": signature, "update_computation": "overwrite" if overwrites else "combine"}


def _concat(
    statement: Statement,
    axis_name: str,
    operands: Sequence[TensorType],
    results: Sequence[TensorType],
    attributes: dict[str, Any],
) -> ConcatOp:
    axis = attributes.get(axis_name, None if statement.generic else attributes.get("dim"))
    if type(axis) is not int or abs(axis) >= 2**63 or len(results) != 1:
        found = "lacks it" if axis is None else f"has {cut(repr(axis), 40)}"
        raise UnreadableError(
            f"it needs one result and the integer attribute `{axis_name}`, but {found}"
        )
    return ConcatOp(statement.name, operands, axis, results[0], attributes)


def _scatter_positions(definition: OpDefinition, operand_count: int) -> dict[str, range]:
    positions, start = {}, 0
    for role in definition.operand_roles:
        count = 1 if role == "indices" else (operand_count - 1) // 2
        positions[role], start = range(start, start + count), start + count
    return positions


def place(statement: Statement, diagnostic: Diagnostic) -> None:
    """Points a diagnostic at the operand that its pointer names, or else at the op."""
    role, _, number = (diagnostic.pointer or "")[1:].partition("/")
    position = None
    if role == "inputs" and number:
        position = int(number.partition("/")[0])
    elif definition := OPS.get(statement.name):
        at = _scatter_positions(definition, len(statement.operands)).get(
            role.removeprefix("extra_")
        )
        nth = int(number) + 1 if role.startswith("extra_") else 0
        position = at[nth] if at and nth < len(at) else None
    offset, length = statement.start, statement.head_start - statement.start
    if position is not None and position < len(statement.operands):
        offset, length = statement.operand_offset(position), len(statement.operands[position])
    text = statement.part.text
    diagnostic.pointer = None
    diagnostic.location = text.location(offset)
    diagnostic.excerpt = text.excerpt(offset, length)
    diagnostic.origin = origin_of(statement)
