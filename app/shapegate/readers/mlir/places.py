"""Gives a diagnostic its place in an MLIR file."""

from shapegate.core.diagnostics import Diagnostic
from shapegate.dialects import OPS
from shapegate.readers.mlir.origins import origin_of
from shapegate.readers.mlir.statements import Statement
from shapegate.readers.mlir.text import Text


def place_at(text: Text, offset: int, length: int, diagnostic: Diagnostic) -> None:
    diagnostic.pointer = None
    diagnostic.location = text.location(offset)
    diagnostic.excerpt = text.excerpt(offset, length)


def place_in(statement: Statement, diagnostic: Diagnostic) -> None:
    """At the operand that the diagnostic's pointer names, or else at the op's name."""
    offset, length = statement.start, statement.head_start - statement.start
    position = _operand_position(statement, diagnostic.pointer or "")
    if position is not None:
        offset, length = statement.operand_offset(position), len(statement.operands[position])
    place_at(statement.part.text, offset, length, diagnostic)
    diagnostic.origin = diagnostic.origin or origin_of(statement)


def _operand_position(statement: Statement, pointer: str) -> int | None:
    role, number, *_ = f"{pointer[1:]}/".split("/")
    count = len(statement.operands)
    if role == "inputs" and number:
        return int(number)
    if statement.name not in OPS:
        return None
    positions = OPS[statement.name].positions(count).get(role.removeprefix("extra_"), range(0))
    nth = int(number) + 1 if role.startswith("extra_") else 0
    return positions[nth] if nth < len(positions) else None
