"""Regions that combine many values in an order which the specifications leave open."""

from typing import Any

import numpy as np

from shapegate.readers.integers import Array
from shapegate.readers.mlir.evaluation.step import Step, require

_ORDERLESS: dict[np.ufunc, str] = {
    np.add: "add addi addf",
    np.multiply: "multiply muli mulf",
    np.minimum: "minimum minsi minimumf",
    np.maximum: "maximum maxsi maximumf",
    np.bitwise_and: "and andi",
    np.bitwise_or: "or ori",
    np.bitwise_xor: "xor xori",
}
_BY_NAME = {name: function for function, names in _ORDERLESS.items() for name in names.split()}
_SIGNIFICANT_BITS = {"bf16": 8, "f16": 11, "f32": 24, "f64": 53}
_ROUNDS = "its rounding depends on the order of the terms"


def orderless_function(step: Step) -> np.ufunc | None:
    """What the op's region does, if that is one commutative and associative operation."""
    name = (step.wiring.sole_op(step.statement) or "").partition(".")[2]
    # As a signed number, an i1 that is set is -1, which numpy's booleans do not follow.
    if step.result.dtype == "i1" and name in ("addi", "minsi", "maxsi"):
        return None
    return _BY_NAME.get(name)


def require_exact(step: Step, terms: list[Array], greatest: Any) -> None:
    """Floats give one result in any order if they are whole, and no partial result can round."""
    for array in terms:
        require(array == np.trunc(array), _ROUNDS)
    require(greatest <= 2.0 ** _SIGNIFICANT_BITS[step.result.dtype], _ROUNDS)


def require_any_order(
    step: Step, function: Any, terms: Array, axes: Any = None, initial: Any = 0
) -> None:
    """For terms that `function` combines along these axes, and with one initial value."""
    if terms.dtype.kind == "f" and function in (np.add, np.multiply):
        sizes, start = (
            np.maximum(np.abs(each), function.identity, dtype=np.float64)
            for each in (terms, initial)
        )
        greatest = function(function.reduce(sizes, axes), np.max(start, initial=0))
        require_exact(step, [terms, initial], greatest)
