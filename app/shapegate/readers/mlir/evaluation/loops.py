"""Ops whose region runs over a loop nest, in a loop, or as a branch."""

from typing import Any

import numpy as np

from shapegate.core.limits import UnresolvedError
from shapegate.readers.mlir.evaluation.affine import AffineMap
from shapegate.readers.mlir.evaluation.combining import orderless_function
from shapegate.readers.mlir.evaluation.movement import inside, shape_from
from shapegate.readers.mlir.evaluation.step import Step, Unfilled, require, shape_of
from shapegate.readers.mlir.evaluation.wiring import reduction_loops


def linalg_generic(step: Step) -> Any:
    """Parallel loops run as one array operation, and reductions one point at a time."""
    maps = [AffineMap(text) for text in step.attribute("indexing_maps")]
    sizes = {
        result: size
        for each, operand in zip(maps, step.inputs, strict=True)
        for result, size in zip(each.results, shape_of(operand), strict=True)
    }
    bounds = [sizes[name] for name in maps[0].names]
    serial = reduction_loops(step.statement)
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
    result = np.empty(shape, step.result_type)
    values = np.broadcast_to(carried[step.wanted_result], parallel)
    result[inside(shape, output(loops))] = values if shape else values.reshape(())
    return result


def linalg_map(step: Step) -> Any:
    *arrays, destination = step.inputs
    if step.statement.regions:
        loops = list(np.indices(destination.shape, sparse=True))
        return np.broadcast_to(step.run_region(0, arrays, None, loops)[0], destination.shape)
    function = orderless_function(step)
    if function is None:
        raise UnresolvedError("its op is not evaluated in the short form")
    left, right = arrays
    return function(left, right)


def tensor_generate(step: Step) -> Any:
    shape = shape_from(step, 0)
    step.reserve(shape)
    (values,) = step.run_region(0, list(np.indices(shape, sparse=True)))
    return np.broadcast_to(values, shape)


def stablehlo_while(step: Step) -> Any:
    """Only the values that the wanted result depends on are carried."""
    values = dict(enumerate(step.inputs))
    carried = sorted(step.wiring.read_operands(step.statement, step.wanted_result))
    while step.run_region(0, list(values.values()))[0]:
        values |= zip(carried, step.run_region(1, list(values.values()), carried), strict=True)
    return values[step.wanted_result]


def stablehlo_case(step: Step) -> Any:
    chosen, count = step.inputs[0], len(step.statement.regions)
    if chosen.dtype == bool:
        return step.run_region(0 if chosen else 1, [])
    return step.run_region(int(chosen) if 0 <= chosen < count else count - 1, [])
