"""Output sizes that ONNX's inference leaves unknown when an input size is named.

A rule gives the shape of a node's first output, with `?` where it has nothing to add.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from shapegate.core.polynomials import Polynomial, Term, exact_quotient
from shapegate.core.size_solver import never_negative
from shapegate.core.sizes import DYNAMIC, Shape, Size
from shapegate.readers.onnx.partial_values import derive, product
from shapegate.readers.onnx.values import Node

Operands = dict[int, list[Any]]
"""The elements of the inputs that shape the output, by position; unknown ones are `?`."""
Rule = Callable[[Node, Shape, Operands], Sequence[Size] | None]

_TO_THE_END = 2**31 - 1


def _window_axis(node: Node, axis: int, rank: int) -> tuple[int, int, int, int] | None:
    """The reach of the kernel, the stride, and the padding before and after."""
    kernel: Any = node.get("kernel_shape") or (node.shape(1) or ())[2:]
    if len(kernel) != rank or isinstance(kernel[axis], str):
        return None
    reach = (kernel[axis] - 1) * node.get("dilations", [1] * rank)[axis] + 1
    pads = node.get("pads", [0] * 2 * rank)
    return reach, node.get("strides", [1] * rank)[axis], pads[axis], pads[rank + axis]


def _slid(node: Node, rank: int, axis: int, size: Polynomial) -> Term | None:
    if (window := _window_axis(node, axis, rank)) is None:
        return None
    reach, stride, before, after = window
    if node.get("auto_pad", b"").startswith(b"SAME"):
        return (size - 1) // stride + 1
    slack = before + after - reach
    if node.get("ceil_mode"):
        # Runtimes drop a last window that would start in the padding; old opsets' inference not.
        slack = min(slack + stride, before) - 1
    return (size + slack) // stride + 1


def _spread(node: Node, rank: int, axis: int, size: Polynomial) -> Term | None:
    window = _window_axis(node, axis, rank)
    if window is None or node.get("output_shape") or node.get("auto_pad", b"").startswith(b"SAME"):
        return None
    reach, stride, before, after = window
    extra: int = node.get("output_padding", [0] * rank)[axis]
    return (size - 1) * stride + reach + extra - before - after


def _windowed(formula: Callable[..., Term | None], node: Node, data: Shape, _: Operands) -> Shape:
    spatial = data[2:]
    sizes = [derive(partial(formula, node, len(spatial), a), n) for a, n in enumerate(spatial)]
    return (DYNAMIC, DYNAMIC, *sizes)


def _scaled(size: Size, scale: float | str) -> Size:
    """Only a scale such as 2 or 0.5 is exact in floating point at every size."""
    if isinstance(scale, str) or not float(scale * 64).is_integer():
        return DYNAMIC
    return derive(lambda n: n * int(scale * 64) // 64, size)


def _resize(node: Node, data: Shape, operands: Operands) -> Sequence[Size] | None:
    if node.get("keep_aspect_ratio_policy", b"stretch") != b"stretch":
        return None
    if node.get("coordinate_transformation_mode") == b"tf_crop_and_resize" and not operands.get(3):
        return None
    axes, shape = node.get("axes", range(len(data))), list(data)
    scales = node.get("scales") or operands.get(2 if node.opset > 10 else 1, [])
    sizes = operands.get(3) or [_scaled(data[a], s) for a, s in zip(axes, scales, strict=True)]
    for axis, size in zip(axes, sizes, strict=True):
        shape[axis] = size
    return shape


def _reshape(node: Node, data: Shape | None, operands: Operands) -> Sequence[Size]:
    shape: list[Size] = list(operands[1])
    if not node.get("allowzero"):
        for axis in (axis for axis, size in enumerate(shape) if size == 0):
            shape[axis] = DYNAMIC if data is None else data[axis]
    if -1 in shape and data is not None:
        rest = product([size for size in shape if size != -1])
        shape[shape.index(-1)] = derive(exact_quotient, product(data), rest)
    return shape


def _expand(node: Node, data: Shape, operands: Operands) -> Sequence[Size]:
    rank = max(len(data), len(operands[1]))
    padded = ([1] * (rank - len(sizes)) + list(sizes) for sizes in (data, operands[1]))
    return [_broadcast(*pair) for pair in zip(*padded, strict=True)]


def _broadcast(left: Size, right: Size) -> Size:
    sizes = {left, right} - {1} or {1}
    fixed = [size for size in sizes if isinstance(size, int)]
    return fixed[0] if fixed else sizes.pop() if len(sizes) == 1 else DYNAMIC


def _tile(node: Node, data: Shape, operands: Operands) -> Sequence[Size]:
    return [product(pair) for pair in zip(data, operands[1], strict=True)]


def _pad(node: Node, data: Shape, operands: Operands) -> Sequence[Size]:
    pads, shape = node.get("pads") or operands[1], list(data)
    axes = operands[3] if node.input(3) else range(len(data))
    for axis, before, after in zip(axes, pads[: len(axes)], pads[len(axes) :], strict=True):
        shape[axis] = derive(lambda *parts: sum(parts), data[axis], before, after)
    return shape


def _sliced(size: Polynomial, start: Polynomial, end: Polynomial, step: Polynomial) -> Term | None:
    """Only slices that are measured from the ends of the axis, which no size clamps."""
    if start.names or step.names or start.constant < 0 or step.constant < 1:
        return None
    if end.terms == size.terms or (not end.names and end.constant >= _TO_THE_END):
        end = size
    elif not end.names and end.constant < 0:
        end += size
    else:
        return None
    return (end - start - 1) // step + 1


def _slice(node: Node, data: Shape, operands: Operands) -> Sequence[Size]:
    starts, ends = node.get("starts") or operands[1], node.get("ends") or operands[2]
    axes = operands[3] if node.input(3) else node.get("axes", range(len(starts)))
    steps = operands[4] if node.input(4) else [1] * len(starts)
    shape = list(data)
    for axis, start, end, step in zip(axes, starts, ends, steps, strict=True):
        shape[axis] = derive(_sliced, data[axis], start, end, step)
    return shape


def _counted(start: Polynomial, end: Polynomial, step: Polynomial) -> Term | None:
    if step.names or step.constant < 1 or not never_negative(end - start):
        return None
    return (end - start - 1) // step + 1


def _range(node: Node, _: Shape, operands: Operands) -> Sequence[Size] | None:
    bounds = [operands[position][0] for position in range(3)]
    return None if any(isinstance(each, float) for each in bounds) else [derive(_counted, *bounds)]


def _flatten(node: Node, data: Shape, _: Operands) -> Sequence[Size]:
    axis = node.get("axis", 1)
    return [product(data[:axis]), product(data[axis:])]


RULES: dict[str, Rule] = {
    **dict.fromkeys(("AveragePool", "Conv", "LpPool", "MaxPool"), partial(_windowed, _slid)),
    "ConstantOfShape": lambda node, _, operands: operands[0],
    "ConvTranspose": partial(_windowed, _spread),
    "Expand": _expand,
    "Flatten": _flatten,
    "Pad": _pad,
    "Range": _range,
    "Reshape": _reshape,
    "Resize": _resize,
    "Slice": _slice,
    "Tile": _tile,
    "Upsample": _resize,
}
