"""`onnx.Concat`."""

from shapegate.core.concat import ConcatStyle, check_concat, operands_of
from shapegate.core.ops import Checked, ConcatOp
from shapegate.dialects.onnx.opsets import (
    VERIFIER,
    attributes_of,
    negative_axis_is_defined,
    respelled,
    shared_rules,
)

STYLE = ConcatStyle(verifier=VERIFIER, negative_axis=True, unranked=True)


def concat(op: ConcatOp) -> Checked:
    attributes = attributes_of(op)
    inputs, result = list(map(respelled, op.inputs)), op.result and respelled(op.result)
    op = ConcatOp(op.name, inputs, op.axis, result, op.attributes)
    checked = check_concat(op, STYLE)
    if early_negative := negative_axis_is_defined(op.axis, attributes.opset):
        # Upstream gives up on the shapes when it meets such an axis.
        for found in checked.diagnostics:
            if found.rule in ("size-mismatch", "result-mismatch") and not found.missed_upstream:
                found.missed_by(VERIFIER)
    checked.diagnostics += shared_rules(op.name, operands_of(op), attributes) + early_negative
    return checked
