"""One table of array operations for all dialects. An op that has no row is an obstacle."""

from collections.abc import Callable
from typing import Any

import numpy as np

from shapegate.readers.integers import Array
from shapegate.readers.mlir.evaluation import (
    affine,
    arithmetic,
    contractions,
    gathering,
    loops,
    movement,
    reductions,
    sorting,
)
from shapegate.readers.mlir.evaluation.arithmetic import (
    Function,
    signed,
    unsigned,
    within_width,
    without_overflow,
)
from shapegate.readers.mlir.evaluation.step import Row, Step, require


def _each(
    function: Function, reading: Callable[[Array], Array] = np.asarray, operands: int | None = None
) -> Row:
    """Signless integers are read as the op says; the result keeps the low bits."""

    def compute(step: Step) -> Any:
        # A ufunc would write its result into an operand too many.
        if isinstance(function, np.ufunc) and len(step.inputs) != function.nin:
            raise ValueError("wrong number of operands")
        return function(*map(reading, step.inputs))

    return Row(compute, broadcasts=True, operands=operands)


def _after_broadcast(row: Row) -> Row:
    """CHLO's `broadcast_dimensions` say where the axes of the lower-ranked operand go."""

    def compute(step: Step) -> Any:
        rank = max(array.ndim for array in step.inputs)
        if axes := step.attributes.get("broadcast_dimensions"):
            new = [axis for axis in range(rank) if axis not in axes]
            require(axes == sorted(axes), "it permutes an operand")
            step.inputs = [np.expand_dims(a, new if a.ndim < rank else ()) for a in step.inputs]
        step.reserve(np.broadcast_shapes(*(array.shape for array in step.inputs)))
        return row.compute(step)

    return Row(compute)


_OPERATIONS: list[tuple[Row, str]] = [
    # Making arrays
    (Row(movement.iota, view=True), "stablehlo.iota stablehlo.dynamic_iota"),
    (Row(movement.empty, view=True), "tensor.empty"),
    (Row(movement.splat, view=True), "tensor.splat"),
    (Row(movement.full, view=True, operands=0), "ttir.full ttnn.full"),
    (Row(movement.fill, view=True), "linalg.fill"),
    (Row(movement.from_elements), "tensor.from_elements"),
    # Moving elements
    (
        Row(movement.identity, view=True),
        "stablehlo.optimization_barrier tosa.identity tensor.cast sdy.sharding_constraint",
    ),
    (
        Row(movement.identity, view=True, operands=1),
        "linalg.copy ttnn.to_device ttnn.from_device ttnn.to_memory_config",
    ),
    (Row(movement.annotation, view=True), "stablehlo.custom_call"),
    (
        Row(movement.reshape),
        "stablehlo.reshape stablehlo.dynamic_reshape tosa.reshape tensor.reshape "
        "tensor.expand_shape",
    ),
    (Row(movement.reshape, operands=1), "ttir.reshape ttnn.reshape"),
    (Row(movement.collapse_shape), "tensor.collapse_shape"),
    (
        Row(movement.broadcast_in_dim, view=True),
        "stablehlo.broadcast_in_dim stablehlo.dynamic_broadcast_in_dim",
    ),
    (Row(movement.broadcast_leading, view=True, operands=1), "stablehlo.broadcast ttir.broadcast"),
    (Row(movement.linalg_broadcast, view=True), "linalg.broadcast"),
    (Row(movement.transpose, view=True), "stablehlo.transpose tosa.transpose linalg.transpose"),
    (Row(movement.reverse, view=True), "stablehlo.reverse tosa.reverse"),
    (Row(movement.tile), "tosa.tile"),
    (
        Row(movement.concatenate),
        "stablehlo.concatenate tosa.concat tensor.concat",
    ),
    (Row(movement.stablehlo_slice, view=True), "stablehlo.slice stablehlo.real_dynamic_slice"),
    (Row(movement.dynamic_slice, view=True), "stablehlo.dynamic_slice"),
    (Row(movement.tosa_slice, view=True), "tosa.slice"),
    (Row(movement.extract_slice, view=True), "tensor.extract_slice"),
    (Row(movement.extract, view=True, scalar_result=True), "tensor.extract"),
    (Row(movement.dynamic_update_slice), "stablehlo.dynamic_update_slice"),
    (Row(movement.insert_slice, fills=True), "tensor.insert_slice"),
    (Row(movement.insert, fills=True), "tensor.insert"),
    (Row(movement.stablehlo_pad), "stablehlo.pad stablehlo.dynamic_pad"),
    (Row(movement.tosa_pad), "tosa.pad"),
    (Row(movement.tensor_pad), "tensor.pad"),
    (Row(gathering.stablehlo_gather, view=True), "stablehlo.gather stablehlo.dynamic_gather"),
    (Row(gathering.tosa_gather, view=True), "tosa.gather"),
    (Row(gathering.tensor_gather, view=True), "tensor.gather"),
    (Row(gathering.stablehlo_scatter), "stablehlo.scatter"),
    (Row(gathering.tosa_scatter), "tosa.scatter"),
    (Row(gathering.tensor_scatter), "tensor.scatter"),
    (Row(gathering.tm_tensor_scatter), "tm_tensor.scatter"),
    # Casts
    (Row(arithmetic.convert), "stablehlo.convert arith.fptosi arith.extf arith.truncf"),
    (Row(arithmetic.convert, operands=1), "ttir.typecast ttnn.typecast ttnn.to_layout"),
    (Row(arithmetic.convert_to_unsigned), "arith.fptoui"),
    (Row(arithmetic.reinterpret), "stablehlo.bitcast_convert arith.bitcast"),
    (Row(arithmetic.tosa_cast), "tosa.cast"),
    (_each(signed), "arith.extsi arith.trunci arith.index_cast arith.sitofp"),
    (_each(unsigned), "arith.extui arith.index_castui arith.uitofp"),
    # Arithmetic
    (_each(np.add), "stablehlo.add arith.addf"),
    (_each(np.add, signed), "arith.addi"),
    (_each(without_overflow(np.add), operands=2), "tosa.add"),
    (_each(np.subtract), "stablehlo.subtract arith.subf"),
    (_each(np.subtract, signed), "arith.subi"),
    (_each(without_overflow(np.subtract), operands=2), "tosa.sub"),
    (_each(np.multiply), "stablehlo.multiply arith.muli arith.mulf"),
    (Row(arithmetic.tosa_multiply, broadcasts=True), "tosa.mul"),
    (_each(arithmetic.divide), "stablehlo.divide arith.divf tosa.intdiv tosa.int_div"),
    (_each(arithmetic.divide, signed), "arith.divsi"),
    (_each(arithmetic.divide, unsigned), "arith.divui"),
    (_each(arithmetic.floor_divide, signed), "arith.floordivsi"),
    (_each(arithmetic.ceil_divide, signed), "arith.ceildivsi"),
    (_each(arithmetic.ceil_divide, unsigned), "arith.ceildivui"),
    (_each(arithmetic.remainder), "stablehlo.remainder arith.remf"),
    (_each(arithmetic.remainder, signed), "arith.remsi"),
    (_each(arithmetic.remainder, unsigned), "arith.remui"),
    (_each(arithmetic.power), "stablehlo.power math.ipowi"),
    (_each(np.square), "chlo.square"),
    (_each(np.add, operands=2), "linalg.add"),
    (_each(np.subtract, operands=2), "linalg.sub"),
    (_each(np.multiply, operands=2), "linalg.mul"),
    (_each(arithmetic.divide, operands=2), "linalg.div"),
    (_each(np.reciprocal), "tosa.reciprocal"),
    (_each(np.sqrt), "stablehlo.sqrt math.sqrt"),
    (_each(np.negative), "stablehlo.negate arith.negf"),
    (Row(arithmetic.tosa_negate), "tosa.negate"),
    (_each(np.abs), "stablehlo.abs math.absf math.absi"),
    (_each(without_overflow(np.abs), operands=1), "tosa.abs"),
    (_each(np.sign), "stablehlo.sign"),
    (_each(np.floor), "stablehlo.floor tosa.floor math.floor"),
    (_each(np.ceil), "stablehlo.ceil tosa.ceil math.ceil"),
    (_each(np.trunc), "math.trunc"),
    (_each(np.rint), "stablehlo.round_nearest_even math.roundeven"),
    (_each(arithmetic.round_half_away), "stablehlo.round_nearest_afz math.round"),
    (Row(affine.apply_map, scalar_result=True), "affine.apply affine.min affine.max"),
    # Bits
    (_each(np.bitwise_and), "stablehlo.and arith.andi tosa.bitwise_and tosa.logical_and"),
    (_each(np.bitwise_or), "stablehlo.or arith.ori tosa.bitwise_or tosa.logical_or"),
    (_each(np.bitwise_xor), "stablehlo.xor arith.xori tosa.bitwise_xor tosa.logical_xor"),
    (_each(np.invert), "stablehlo.not tosa.bitwise_not tosa.logical_not"),
    (_each(np.left_shift), "stablehlo.shift_left"),
    (_each(within_width(np.left_shift)), "arith.shli tosa.logical_left_shift"),
    (_each(arithmetic.shift_right_logical), "stablehlo.shift_right_logical"),
    (_each(within_width(arithmetic.shift_right_logical)), "arith.shrui tosa.logical_right_shift"),
    (_each(arithmetic.shift_right_arithmetic), "stablehlo.shift_right_arithmetic"),
    (_each(within_width(arithmetic.shift_right_arithmetic)), "arith.shrsi"),
    (Row(arithmetic.tosa_shift_right, broadcasts=True), "tosa.arithmetic_right_shift"),
    (_each(arithmetic.count_ones), "stablehlo.popcnt math.ctpop"),
    (_each(arithmetic.count_leading_zeros), "stablehlo.count_leading_zeros tosa.clz math.ctlz"),
    # Comparing and choosing
    (Row(arithmetic.stablehlo_compare, broadcasts=True), "stablehlo.compare"),
    (Row(arithmetic.compare_integers, broadcasts=True, scalar_result=True), "arith.cmpi"),
    (Row(arithmetic.compare_floats, broadcasts=True, scalar_result=True), "arith.cmpf"),
    (_each(np.isfinite), "stablehlo.is_finite"),
    (_each(np.equal), "tosa.equal"),
    (_each(np.greater), "tosa.greater"),
    (_each(np.greater_equal), "tosa.greater_equal"),
    (_each(np.where), "stablehlo.select tosa.select arith.select"),
    (_each(np.minimum), "stablehlo.minimum arith.minimumf"),
    (_each(np.maximum), "stablehlo.maximum arith.maximumf"),
    (_each(arithmetic.tosa_extreme(np.minimum)), "tosa.minimum"),
    (_each(arithmetic.tosa_extreme(np.maximum)), "tosa.maximum"),
    (_each(np.where, operands=3), "linalg.select"),
    (_each(np.minimum, operands=2), "linalg.min"),
    (_each(np.maximum, operands=2), "linalg.max"),
    (_each(np.minimum, signed), "arith.minsi"),
    (_each(np.maximum, signed), "arith.maxsi"),
    (_each(np.minimum, unsigned), "arith.minui"),
    (_each(np.maximum, unsigned), "arith.maxui"),
    (_each(np.fmin), "arith.minnumf"),
    (_each(np.fmax), "arith.maxnumf"),
    (_each(arithmetic.clamp), "stablehlo.clamp"),
    (Row(arithmetic.tosa_clamp), "tosa.clamp"),
    # Reductions and products
    (Row(reductions.stablehlo_reduce), "stablehlo.reduce"),
    (Row(reductions.reduce_window), "stablehlo.reduce_window"),
    (Row(reductions.linalg_reduce), "linalg.reduce"),
    (Row(reductions.tosa_reduction(np.add)), "tosa.reduce_sum"),
    (Row(reductions.tosa_reduction(np.multiply)), "tosa.reduce_product tosa.reduce_prod"),
    (Row(reductions.tosa_reduction(np.minimum)), "tosa.reduce_min tosa.reduce_all"),
    (Row(reductions.tosa_reduction(np.maximum)), "tosa.reduce_max tosa.reduce_any"),
    (Row(reductions.tosa_argmax), "tosa.argmax"),
    (Row(reductions.tm_tensor_scan, operands=1), "tm_tensor.scan"),
    (Row(contractions.dot_general), "stablehlo.dot_general stablehlo.dot"),
    (Row(contractions.tosa_matmul), "tosa.matmul"),
    (Row(contractions.linalg_product("mk", "kn", "mn")), "linalg.matmul"),
    (Row(contractions.linalg_product("bmk", "bkn", "bmn")), "linalg.batch_matmul"),
    (Row(contractions.linalg_product("mk", "k", "m")), "linalg.matvec"),
    (Row(contractions.linalg_product("k", "kn", "n")), "linalg.vecmat"),
    (Row(contractions.linalg_product("k", "k", "")), "linalg.dot"),
    # Sorting
    (Row(sorting.stablehlo_sort), "stablehlo.sort"),
    (Row(sorting.tm_tensor_sort), "tm_tensor.sort"),
    (Row(sorting.top_k), "chlo.top_k"),
    # Loops and branches
    (Row(loops.linalg_map), "linalg.map"),
    (Row(loops.linalg_generic, view=True, fills=True), "linalg.generic"),
    (Row(loops.tensor_generate), "tensor.generate"),
    (Row(loops.stablehlo_while, view=True), "stablehlo.while"),
    (Row(loops.stablehlo_case, view=True), "stablehlo.case stablehlo.if"),
]

ROWS = {name: row for row, names in _OPERATIONS for name in names.split()}
_BROADCASTING = "add subtract multiply divide remainder minimum maximum and or xor compare"
ROWS |= {
    f"chlo.broadcast_{name}": _after_broadcast(ROWS[f"stablehlo.{name}"])
    for name in _BROADCASTING.split()
}
ROWS |= {
    name.replace("stablehlo.", "mhlo."): row
    for name, row in ROWS.items()
    if name.startswith("stablehlo.")
}
