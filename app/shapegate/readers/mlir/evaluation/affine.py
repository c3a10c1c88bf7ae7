"""Affine maps, which address the operands of linalg ops and compute on loop counters."""

import ast
import operator
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from shapegate.readers.mlir.evaluation.arithmetic import Function
from shapegate.readers.mlir.evaluation.step import Step, require
from shapegate.readers.mlir.syntax import items

_MAP = re.compile(
    r"affine_map\s*<\s*\(([^)]*)\)\s*(?:\[([^\]]*)\])?\s*->\s*\((.{0,2000})\)\s*>", re.S
)
# Spelled as Python operators of the same precedence, so that `ast` can parse an expression.
_OPERATOR_WORDS = {"floordiv": "//", "mod": "%", "ceildiv": "@"}
_OPERATORS: dict[type, Function] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.MatMult: lambda left, right: -(-left // right),
}


class AffineMap:
    def __init__(self, text: str) -> None:
        match = _MAP.search(text)
        if match is None:
            raise ValueError("no affine map")
        self.names = items(match[1]) + items(match[2] or "")
        self.results = items(match[3])

    def __call__(self, values: Sequence[Any]) -> list[Any]:
        bound = dict(zip(self.names, values, strict=True))
        spelled = (
            re.sub(
                r"\w+", lambda word: _OPERATOR_WORDS.get(word[0], word[0]), " ".join(each.split())
            )
            for each in self.results
        )
        return [_value_of(ast.parse(each, mode="eval").body, bound) for each in spelled]


def _value_of(node: ast.expr, bound: dict[str, Any]) -> Any:
    match node:
        case ast.Name(id=name):
            return bound[name]
        case ast.Constant(value=int(number)):
            return np.int64(number)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value_of(operand, bound)
        case ast.BinOp(left=left, op=op, right=right):
            second = _value_of(right, bound)
            if not isinstance(op, ast.Add | ast.Sub | ast.Mult):
                require(second > 0, "it divides by a number below 1")
            return _OPERATORS[type(op)](_value_of(left, bound), second)
    raise ValueError("no affine expression")


def apply_map(step: Step) -> Any:
    statement = step.statement
    step.reserve(np.broadcast_shapes(*(array.shape for array in step.inputs)))
    results = np.broadcast_arrays(
        *AffineMap(statement.part.aliases.expanded(statement.head))(step.inputs)
    )
    return np.max(results, 0) if statement.name == "affine.max" else np.min(results, 0)
