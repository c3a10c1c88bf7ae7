"""Holds a concat's or scatter's text to its syntax, so that a slip in it is not read past."""

import re

from shapegate.core.diagnostics import cut
from shapegate.core.errors import UnreadableError
from shapegate.readers.memo import Memo
from shapegate.readers.mlir.statements import Statement

_OPERANDS = r"(?:%(?>,%)*+)?"
# Matched without spaces: the generic form, concats and tosa.scatter, tensor.scatter, tm_tensor.
_OUTLINE = re.compile(
    rf"""(?: \({_OPERANDS}\) (?>(?:<\{{.*?\}}>(?=\(\)|\{{|\Z))?) (?:\(\))?
    | (?:dim\([^()]*\))? {_OPERANDS} (?:,?dim=[^{{]*+ | axis\([^()]*\))?
    | %into%\[%\] scatter_dims\([^()]*\) (?:unique)?
    | (?>.*?ins\()(?>.*?outs\().*+
    ) (?:\{{.*\}})?""",
    re.VERBOSE,
)
_AXIS = re.compile(r"[{,]\s*(?:axis|dim|dimension)\s*=\s*-?\w+\s*(?::\s*(\w+)\s*)?[,}]")
# By name and by whether the form is generic, in which older TOSA files have an i64.
_AXIS_TYPES = {
    ("tosa.concat", False): ["i32"],
    ("tosa.concat", True): ["i32", "i64"],
    ("tensor.concat", True): ["i64"],
    ("stablehlo.concatenate", True): ["i64"],
}


def _read_axis_type(outline: str) -> str | None:
    axis = _AXIS.search(outline)
    return (axis[1] or "i64") if axis else None


_axis_type = Memo(_read_axis_type).__getitem__
_fits_outline = Memo(lambda outline: _OUTLINE.fullmatch("".join(outline.split()))).__getitem__


def require_well_formed(statement: Statement, operand_types: int) -> None:
    if operand_types != len(statement.operands):
        count = len(statement.operands)
        raise UnreadableError(f"it has {count} operands, but {operand_types} operand types")
    if not _fits_outline(statement.outline):
        raise UnreadableError(f"{cut(' '.join(statement.head.split()), 60)!r} is not its syntax")
    if statement.part.text.code.startswith((")", "]", ">", ":"), statement.end):
        raise UnreadableError("a stray bracket or colon follows its types")


def read_axis(statement: Statement, name: str) -> int:
    """Custom forms may say `dim` for it."""
    attributes = statement.attributes
    axis = attributes.get(name, None if statement.generic else attributes.get("dim"))
    if type(axis) is not int or abs(axis) >= 2**63:
        found = "lacks it" if axis is None else f"has {cut(repr(axis), 40)}"
        raise UnreadableError(f"it needs the integer attribute `{name}`, but {found}")
    stated = _axis_type(statement.outline)
    allowed = _AXIS_TYPES.get((statement.name, statement.generic))
    if stated and allowed and stated not in allowed:
        raise UnreadableError(f"its `{name}` is an {cut(stated, 20)}, but must be an {allowed[0]}")
    return axis
