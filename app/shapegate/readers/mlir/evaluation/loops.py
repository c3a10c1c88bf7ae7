"""Ops whose region runs over a loop nest, and the affine maps that address their operands."""

import ast
import operator
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from shapegate.readers.integers import Array
from shapegate.readers.mlir.evaluation.arithmetic import Function
from shapegate.readers.mlir.evaluation.movement import inside, shape_from, shape_of
from shapegate.readers.mlir.evaluation.step import Step, Unfilled, require
from shapegate.readers.mlir.literals import element_type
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


def affine_apply(step: Step) -> Any:
    statement = step.statement
    step.reserve(np.broadcast_shapes(*(array.shape for array in step.inputs)))
    results = np.broadcast_arrays(
        *AffineMap(statement.part.aliases.expanded(statement.head))(step.inputs)
    )
    return np.max(results, 0) if statement.name == "affine.max" else np.min(results, 0)


def reduces(attributes: dict[str, Any]) -> list[int]:
    """Which loops of a `linalg.generic` are reductions."""
    return [loop for loop, kind in enumerate(attributes["iterator_types"]) if kind != "parallel"]


def linalg_generic(step: Step) -> Any:
    """Parallel loops run as one array operation, and reductions one point at a time."""
    maps = [AffineMap(text) for text in step.attribute("indexing_maps")]
    sizes = {
        result: size
        for each, operand in zip(maps, step.inputs, strict=True)
        for result, size in zip(each.results, shape_of(operand), strict=True)
    }
    bounds = [sizes[name] for name in maps[0].names]
    serial = reduces(step.attributes)
    step.reserve(bounds)
    first_output = len(maps) - len(step.statement.result_types)
    wanted = range(len(maps) - first_output) if serial else [step.wanted_result]
    parallel = [1 if loop in serial else bound for loop, bound in enumerate(bounds)]
    loops: list[Any] = list(np.indices(parallel, sparse=True))

    def read(position: int) -> Any:
        operand = step.inputs[position]
        if isinstance(operand, Unfilled):
            return operand
        return operand[inside(operand.shape, maps[position](loops))]

    carried = {result: read(first_output + result) for result in range(len(maps) - first_output)}
    for point in np.ndindex(*(bounds[loop] for loop in serial)):
        for loop, coordinate in zip(serial, point, strict=True):
            loops[loop] = np.int64(coordinate)
        arguments = [*map(read, range(first_output)), *carried.values()]
        carried |= zip(wanted, step.run_region(0, arguments, wanted, loops), strict=True)

    output = maps[first_output + step.wanted_result]
    free = [name for loop, name in enumerate(output.names) if loop not in serial]
    require(set(free) <= set(output.results), "its iterations write the same element")
    shape = shape_of(step.inputs[first_output + step.wanted_result])
    require(np.prod(shape) == np.prod(parallel), "it writes only part of its output")
    result = np.empty(shape, element_type(step.result.dtype))
    values = np.broadcast_to(carried[step.wanted_result], parallel)
    result[inside(shape, output(loops))] = values if shape else values.reshape(())
    return result


def tensor_generate(step: Step) -> Any:
    shape = shape_from(step, 0)
    step.reserve(shape)
    (values,) = step.run_region(0, list(np.indices(shape, sparse=True)))
    return np.broadcast_to(values, shape)


def stablehlo_while(step: Step) -> Any:
    values: list[Array] = step.inputs
    while step.run_region(0, values)[0]:
        values = step.run_region(1, values)
    return values


def stablehlo_case(step: Step) -> Any:
    chosen, count = step.inputs[0], len(step.statement.regions)
    if chosen.dtype == bool:
        return step.run_region(0 if chosen else 1, [])
    return step.run_region(int(chosen) if 0 <= chosen < count else count - 1, [])
