"""Concat and scatter in tt-mlir's `ttir` and `ttnn` dialects.

The verifier's rules apply to both. TT-NN's own apply once the tensors have layouts, less what
tt-mlir's later passes repair.
"""

import re
from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from shapegate.core.agreement import (
    SizeChecker,
    same_dtype,
    same_rank,
    scatter_operands,
    wrong_index_type,
)
from shapegate.core.concat import ConcatStyle, check_concat_shape, operands_of
from shapegate.core.diagnostics import Diagnostic, cut, error, has_error, warning
from shapegate.core.dtypes import FLOAT_BITS
from shapegate.core.ops import Checked, ConcatOp, ScatterOp, read_attributes
from shapegate.core.sizes import Shape
from shapegate.core.tensor_type import TensorType
from shapegate.dialects.ttnn import concat, scatter
from shapegate.dialects.ttnn.execution import Arguments, Target, as_declared
from shapegate.dialects.ttnn.memory import Memory
from shapegate.dialects.ttnn.operands import completed, unusable
from shapegate.dialects.ttnn.tensors import TtnnType

VERIFIER = "ttmlir-opt"
STYLE = ConcatStyle(verifier=VERIFIER, negative_axis=True)

# tt-mlir turns the element types that the chip lacks into these.
_NORMALIZED = {
    "f64": "f32", "f16": "bf16", "i1": "bf16", "i64": "i32", "si64": "i32", "si32": "i32",
    "ui64": "ui32", "i16": "ui16", "si16": "ui16", "i8": "ui8", "si8": "ui8",
}  # fmt: skip
_REDUCTION = re.compile(r"(?:^|<)\s*(\w++)\s*>?\s*$")


class Attributes(Struct):
    ttnn: Target | None = None
    dim: int | None = None
    scatter_reduce_type: str = "invalid"


def check_concat(op: ConcatOp) -> Checked:
    target = read_attributes(op.attributes, Attributes).ttnn
    shape, found = check_concat_shape(op, STYLE)
    if shape is None:
        return Checked(None, missed(found) if verifier_is_content(op) else found)
    inputs, ran = operands_of(replace(op, result=None)), None
    if not laid_out(op.name, inputs):
        found += dtypes_may_differ(operands_of(op))
    else:
        operands, _ = completed(normalized(inputs))
        findings = [*unusable(operands), *concat.dtypes_agree(operands)]
        if not findings:
            arguments = concat.ConcatArguments(ttnn=target, memory_config=memory_of(op.result))
            ran, findings = concat.run_concat(operands, op.axis, arguments)
        found += missed(findings)
    return finished(shape, op.result or op.inputs[0], ran, op.result, found)


def verifier_is_content(op: ConcatOp) -> bool:
    """Of the result, it reads only the size on the joined axis."""
    inferred, _ = check_concat_shape(replace(op, result=None), STYLE)
    if not (inferred and op.result and op.result.shape):
        return False
    axis = op.axis % len(inferred)
    return op.result.shape[axis : axis + 1] == (inferred[axis],)


def check_scatter(op: ScatterOp) -> Checked:
    attributes = read_attributes(op.attributes, Attributes)
    if attributes.dim is None:
        message = f"{op.name} was not checked: it has no `dim`, so it is of an older form"
        help = "Check the StableHLO that it came from, or lower that with a newer tt-mlir."
        return Checked(None, [warning("unsupported-op", "", message, help)], "unresolved")
    written = _REDUCTION.search(attributes.scatter_reduce_type)
    reduction = written[1] if written else ""
    shape, axis, shape_faults = scatter.logical_shapes(op, attributes.dim)
    status, index_findings = scatter.judge_indices(op, axis, overwrites=reduction == "invalid")
    found = indices_match_updates(op) or missed(shape_faults)
    found += missed(reduction_runs(reduction))
    tensors, ran = scatter_operands(op, *scatter.ROLES), None
    if not laid_out(op.name, tensors):
        found += dtypes_may_differ(scatter_operands(op, "data", "updates", "result"))
        if op.indices.dtype in FLOAT_BITS:
            found += missed([wrong_index_type(op, "integers")])
    else:
        operands, _ = completed(normalized(tensors))
        found += missed(scatter.device_faults(op, operands, axis))
        if axis is not None and not has_error(found):
            arguments = Arguments(ttnn=attributes.ttnn, memory_config=memory_of(op.result))
            ran, findings = scatter.run_scatter(operands, axis, arguments)
            found += missed(findings)
    checked = finished(shape, op.result or op.data, ran, op.result, found)
    return Checked(checked.result, checked.diagnostics + index_findings, status)


def indices_match_updates(op: ScatterOp) -> list[Diagnostic]:
    """The verifier's rules; the second is stricter than TT-NN's own."""
    if faults := same_rank(scatter_operands(op, *scatter.ROLES)):
        return faults
    checker = SizeChecker()
    help = "tt-mlir wants one update per index: slice updates to the shape of indices."
    checker.same_shape(scatter_operands(op, "indices", "updates"), help)
    return checker.errors


def reduction_runs(reduction: str) -> Iterator[Diagnostic]:
    if reduction not in ("invalid", "sum", "prod"):
        message = (
            f"the reduction is {cut(reduction, 40)!r}, but ttnn.scatter can only add or multiply"
        )
        help = "Use sum, prod, or invalid to overwrite."
        yield error("unsupported-argument", "/scatter_reduce_type", message, help)


def laid_out(op_name: str, operands: Mapping[str, TensorType]) -> bool:
    return op_name.startswith("ttnn.") and all(map(memory_of, operands.values()))


def memory_of(tensor: TensorType | None) -> Memory | None:
    """None until the compiler has settled it, shards and all."""
    memory = tensor.memory if isinstance(tensor, TtnnType) else None
    return memory if memory and (memory.shards or not memory.sharded) else None


def normalized(operands: Mapping[str, TensorType]) -> dict[str, TensorType]:
    return {pointer: with_chip_dtype(tensor) for pointer, tensor in operands.items()}


def with_chip_dtype(tensor: TensorType) -> TensorType:
    if isinstance(tensor, TtnnType) and tensor.stored_dtype:
        return replace(
            tensor, stored_dtype=_NORMALIZED.get(tensor.stored_dtype, tensor.stored_dtype)
        )
    return replace(tensor, dtype=_NORMALIZED.get(tensor.dtype, tensor.dtype))


def dtypes_may_differ(operands: Mapping[str, TensorType]) -> list[Diagnostic]:
    """Passes to come still choose each tensor's dtype on the chip, so this is no error yet."""
    if not same_dtype(normalized(operands)):
        return []
    return [
        warning(
            fault.rule,
            fault.pointer or "",
            fault.message,
            f"{fault.help} The verifier allows this, but TT-NN refuses it unless a pass casts.",
        )
        for fault in same_dtype(operands)
    ]


def missed(found: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [
        each.missed_by(VERIFIER, each.severity == "error" and not each.missed_upstream)
        for each in found
    ]


def finished(
    shape: Shape | None,
    spelling: TensorType,
    ran: TtnnType | None,
    declared: TensorType | None,
    found: list[Diagnostic],
) -> Checked:
    if has_error(found):
        return Checked(None, found)
    if ran is None:
        return Checked(TensorType(shape, spelling.dtype, spelling.encoding), found)
    if declared:
        # The fallback pass converts a result that comes out otherwise than declared.
        unlike = as_declared(replace(ran, memory=None), with_chip_dtype(declared))
        found += [replace(fault, severity="warning") for fault in unlike]
    return Checked(replace(ran, dtype=spelling.dtype, encoding=spelling.encoding), found)
