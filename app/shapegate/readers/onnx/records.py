"""The types that a model records. Those of its inputs are facts; the rest may be stale."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace
from onnx import ValueInfoProto

from shapegate.core.diagnostics import cut, listed
from shapegate.core.errors import ShapegateError, UnreadableError
from shapegate.core.expressions import parse, read_expression
from shapegate.core.polynomials import variable
from shapegate.core.sizes import DYNAMIC, Size, is_named
from shapegate.readers.onnx.loading import text
from shapegate.readers.onnx.partial_values import derive
from shapegate.readers.onnx.values import Value, ValueType, read_type

_PLACEHOLDER = re.compile(r"unk(?:__|_)?\d*|none|unknown|\W*|-\d+", re.I)
_HYPHENATED = re.compile(r"[^\W\d]\w++(?>-[^\W\d]\w++)++")
_LONGEST_NAME = 200


class Records:
    """Reads recorded types, with the caller's sizes put in.

    Only the inputs' names count. Any other name is an exporter's label for a size that it did not
    work out, and nobody can choose its value.
    """

    def __init__(self, inputs: Sequence[ValueInfoProto], sizes: Mapping[str, int]) -> None:
        dynamic = {
            _axis_name(info, axis): size
            for info in inputs
            for axis, size in enumerate(read_type(info.type, text).shape or ())
            if isinstance(size, str)
        }
        labels = set(dynamic.values()) - {DYNAMIC}
        names = {name for label in labels for name in parse(_written(label)).names}
        self._names = {name for name in names if not _PLACEHOLDER.fullmatch(name)}
        if missing := sizes.keys() - names - labels - dynamic.keys():
            unnamed = [axis for axis, label in dynamic.items() if _PLACEHOLDER.fullmatch(label)]
            known = cut(listed(sorted(self._names) + unnamed), 300) or "no dynamic size"
            raise UnreadableError(
                f"the model's inputs have no size {cut(min(missing), 60)!r}: they have {known}"
            )
        # A size that is set by its axis is set by its name too, wherever that stands.
        by_axis = {dynamic[axis]: sizes[axis] for axis in sizes if dynamic.get(axis) in self._names}
        self._sizes = {**by_axis, **sizes}
        self._read: dict[str, Size] = {}

    def type_of(self, info: ValueInfoProto | None) -> ValueType:
        return ValueType() if info is None else read_type(info.type, self._size)

    def input_type(self, info: ValueInfoProto) -> ValueType:
        declared = self.type_of(info)
        shape = declared.shape and tuple(
            self._sizes.get(_axis_name(info, axis), size) if isinstance(size, str) else size
            for axis, size in enumerate(declared.shape)
        )
        return replace(declared, shape=shape)

    def _size(self, label: str) -> Size:
        if label not in self._read:
            self._read[label] = (
                self._sizes[label] if label in self._sizes else self._evaluate(label)
            )
        return self._read[label]

    def _evaluate(self, label: str) -> Size:
        size = derive(lambda value: value.substitute(self._sizes), _written(text(label)))
        if isinstance(size, int):
            return size if size >= 0 else DYNAMIC
        return size if is_named(size) and parse(size).names <= self._names else DYNAMIC


def _axis_name(info: ValueInfoProto, axis: int) -> str:
    return f"{text(info.name)}:{axis}"


def _written(name: str) -> Size:
    """A name such as `batch-size` or `N (rows)` is no expression, and stays one name."""
    if not _HYPHENATED.fullmatch(name):
        with suppress(ShapegateError):
            return read_expression(name, {})
    return str(variable(name if len(name) <= _LONGEST_NAME else "unknown"))


def with_record(value: Value, recorded: ValueType) -> Value:
    """What was inferred stands. The record fills the gaps, unless records have proved stale."""
    inferred = value.type
    if recorded == inferred or inferred.container:
        return value
    if recorded.container and not inferred.element:
        return replace(value, type=recorded)
    element, shape = inferred.element or recorded.element, inferred.shape
    stale = value.stale or _contradicts(inferred, recorded)
    if recorded.shape is not None and shape is None:
        shape = (DYNAMIC,) * len(recorded.shape)
    if not stale and shape and recorded.shape:
        shape = tuple(
            theirs if mine == DYNAMIC else mine
            for mine, theirs in zip(shape, recorded.shape, strict=True)
        )
    return replace(value, type=ValueType(element, shape), stale=stale)


def _contradicts(inferred: ValueType, recorded: ValueType) -> bool:
    if inferred.shape is None or recorded.shape is None:
        return False
    return len(inferred.shape) != len(recorded.shape) or any(
        _differ(mine, theirs)
        for mine, theirs in zip(inferred.shape, recorded.shape, strict=True)
        if mine != theirs and DYNAMIC not in (mine, theirs)
    )


def _differ(inferred: Size, recorded: Size) -> bool:
    if not is_named(recorded):
        return True
    if not is_named(inferred):
        return False
    mine, theirs = parse(inferred), parse(recorded)
    return not mine.names <= theirs.names or not (mine - theirs).names
