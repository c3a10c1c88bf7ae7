"""Decodes `dense`, `sparse` and `dense_resource` constants. A splat is never expanded."""

import binascii
import math
import re
from functools import cached_property
from typing import Any

import numpy as np

from shapegate.core.diagnostics import bracketed, cut
from shapegate.core.errors import UnreadableError
from shapegate.core.limits import Budget, UnresolvedError
from shapegate.core.tensor_type import TensorType
from shapegate.readers.integers import (
    Array,
    in_runs,
    is_integer,
    literal_array,
    storage_type,
    width,
    wrapped,
)
from shapegate.readers.mlir.statements import Part, Statement
from shapegate.readers.mlir.syntax import GROUP, closing, items
from shapegate.readers.mlir.text import Span

FLOATS: dict[str, np.dtype[Any]] = {
    "f16": np.dtype("<f2"),
    "f32": np.dtype("<f4"),
    "f64": np.dtype("<f8"),
}

_OPENING = re.compile(r"\b(dense_resource|dense|sparse)\s*+(?=<)")
_OWN_TYPE = re.compile(rf"\s*+:\s*+(!?[\w.$]++\s*+(?:{GROUP})?)")
_SCALAR = re.compile(r"(?:^|\bvalue\s*=)\s*(-?\d[\w.+-]*|true|false)")
_ALIAS = re.compile(r"#[\w$-]++(?![.<])")
_RESOURCE = re.compile(r'(?<![\w$.-])([\w$.-]++|"[^"\n]*+")\s*+:\s*+"0x([^"]*+)"')
_HEX_STRING = re.compile(r'\s*"0x([^"]*)"\s*')
_NOT_STRUCTURE = bytes(set(range(256)) - set(b"[],"))
_ALIGNMENT_BYTES = 4


def element_type(dtype: str) -> np.dtype[Any]:
    if dtype == "i1":
        return np.dtype(bool)
    if is_integer(dtype):
        return storage_type(dtype)
    if dtype in FLOATS:
        return FLOATS[dtype]
    if dtype == "bf16":
        from ml_dtypes import bfloat16  # slow to import, and seldom needed

        element: np.dtype[Any] = np.dtype(bfloat16)
        return element
    raise UnresolvedError(f"they are computed in {cut(dtype, 40)}, which is not evaluated")


class Literals:
    def __init__(self, part: Part, budget: Budget) -> None:
        self._part = part
        self._text = part.text
        self._budget = budget

    def is_plain(self, constant: Statement) -> bool:
        opening = self._opening(constant)
        return opening is not None and opening[1] == "dense"

    def _opening(self, constant: Statement) -> re.Match[str] | None:
        code = self._text.code
        if opening := _OPENING.search(code, constant.head_start, constant.head_end):
            return opening
        alias = _ALIAS.search(code, constant.head_start, constant.head_end)
        span = self._part.aliases.span(alias[0]) if alias else None
        return _OPENING.match(code, *span) if span else None

    def decode(self, constant: Statement) -> Array:
        opening = self._opening(constant)
        if opening is None:
            return self._scalar(constant)
        code = self._text.code
        end = closing(code, opening.end(), self._part.end)
        spelled = _OWN_TYPE.match(code, end)
        if spelled is None:
            raise UnreadableError("a constant has no type")
        tensor = self._part.value_type(spelled[1])
        if tensor.shape is None or any(isinstance(size, str) for size in tensor.shape):
            raise UnreadableError(f"a constant needs a static shape, not {cut(spelled[1], 60)}")
        shape = [int(size) for size in tensor.shape]
        if math.prod(size or 1 for size in shape) >= 2**59:
            raise UnresolvedError("their shape is too large for an array")
        decode = {"dense": self._dense, "sparse": self._sparse, "dense_resource": self._resource}
        return decode[opening[1]]((opening.end() + 1, end - 1), shape, tensor.dtype)

    def _scalar(self, constant: Statement) -> Array:
        scalar = _SCALAR.search(constant.head)
        if scalar is None:
            raise UnresolvedError("they come from a constant in a form that is not read")
        types = constant.result_types
        tensor = self._part.value_type(types[0]) if types else TensorType(None, "i1")
        return _numbers(scalar[1].encode(), tensor.dtype).reshape(())

    def _dense(self, span: Span, shape: list[int], dtype: str) -> Array:
        if string := _HEX_STRING.fullmatch(self._text.code, *span):
            return _from_bytes(_unhexed(self._text.literal(*string.span(1))), shape, dtype)
        return _from_list(self._text.literal(*span), shape, dtype)

    def _sparse(self, span: Span, shape: list[int], dtype: str) -> Array:
        self._budget.spend(math.prod(shape))
        array = np.zeros(shape, element_type(dtype))
        halves = items(self._text.literal(*span).decode(errors="replace"))
        if not halves:
            return array
        if len(halves) != 2 or not shape:
            raise UnreadableError("a sparse constant needs positions and values")
        positions = _numbers(halves[0].encode().translate(None, b"[]"), "i64")
        if "[" not in halves[0]:
            positions = np.repeat(positions, len(shape))
        if len(positions) % len(shape) or ((rows := positions.reshape(-1, len(shape))) < 0).any():
            raise UnreadableError(f"a sparse constant's positions do not fit {bracketed(shape)}")
        if (rows >= shape).any():
            raise UnreadableError(f"a sparse constant has a position outside {bracketed(shape)}")
        if string := _HEX_STRING.fullmatch(halves[1]):
            values = _from_bytes(_unhexed(string[1].encode()), [len(rows)], dtype)
        else:
            values = _from_list(halves[1].encode(), [len(rows)], dtype)
        # Of two entries for one position, MLIR reads the first.
        flat, first = np.unique(np.ravel_multi_index(tuple(rows.T), shape), return_index=True)
        array.flat[flat] = values[first]
        return array

    @cached_property
    def _resources(self) -> dict[str, Span]:
        code, part = self._text.code, self._part
        start = code.find("{-#", part.start, part.end)
        entries = _RESOURCE.finditer(code, start, part.end) if start >= 0 else ()
        return {
            self._text.source[slice(*each.span(1))].strip('"'): each.span(2) for each in entries
        }

    def _resource(self, span: Span, shape: list[int], dtype: str) -> Array:
        name = self._text.with_strings(*span).strip().strip('"')
        if name == "__elided__":
            raise UnresolvedError("their data was elided from the file")
        if name not in self._resources:
            raise UnresolvedError(f"the file has no data for the resource {cut(name, 60)}")
        raw = _unhexed(self._text.literal(*self._resources[name]))
        return _from_bytes(memoryview(raw)[_ALIGNMENT_BYTES:], shape, dtype)


def _unhexed(digits: bytes) -> bytes:
    try:
        return binascii.unhexlify(digits)
    except binascii.Error:
        raise UnreadableError("a constant's hex string is not whole bytes of hex digits") from None


def _from_bytes(raw: bytes | memoryview, shape: list[int], dtype: str) -> Array:
    element, count = element_type(dtype), math.prod(shape)
    if dtype == "i1" and len(raw) != count and len(raw) == (count + 7) // 8:
        bits = np.unpackbits(np.frombuffer(raw, np.uint8), count=count, bitorder="little")
        return bits.astype(bool).reshape(shape)
    if is_integer(dtype) and (width(dtype) + 7) // 8 != element.itemsize:
        raise UnresolvedError(f"they are {dtype} in hex, which is not read")
    if len(raw) not in (count * element.itemsize, element.itemsize):
        raise UnreadableError(
            f"a constant of {count:,} {dtype} needs {count * element.itemsize:,} bytes, "
            f"but has {len(raw):,}"
        )
    array = np.frombuffer(raw, np.uint8) != 0 if dtype == "i1" else np.frombuffer(raw, element)
    if array.dtype.kind in "iu":
        array = wrapped(array, dtype)
    return array.reshape(shape) if len(array) == count else np.broadcast_to(array[0], shape)


def _from_list(literal: bytes, shape: list[int], dtype: str) -> Array:
    structure = literal.translate(None, _NOT_STRUCTURE)
    if 0 in shape and not literal.strip(b"[], \t\n"):
        return np.zeros(shape, element_type(dtype))
    if not structure:
        return np.broadcast_to(_numbers(literal, dtype)[0], shape)
    if math.prod(shape) > len(structure) or 0 in shape or structure != _structure_of(shape):
        raise UnreadableError(f"a constant's elements do not have the shape {bracketed(shape)}")
    runs = [_numbers(run.translate(None, b"[]"), dtype) for run in in_runs(literal)]
    return np.concatenate(runs).reshape(shape)


def _structure_of(shape: list[int]) -> bytes:
    structure = b""
    for size in reversed(shape):
        structure = b"[" + (structure + b",") * (size - 1) + structure + b"]"
    return structure


def _numbers(listed: bytes, dtype: str) -> Array:
    """Comma-separated literals."""
    element = element_type(dtype)
    try:
        if not is_integer(dtype):
            with np.errstate(over="ignore"):
                return np.array([_float(word, element) for word in listed.split(b",")], element)
        integers = _decimal_integers(listed)
        if integers is None:
            integers = np.array([_integer(word.strip()) for word in listed.split(b",")], object)
    except (ValueError, OverflowError):
        raise UnreadableError(f"a constant holds something that is no {dtype}") from None
    return literal_array(integers, dtype).astype(element, copy=False)


def _decimal_integers(listed: bytes) -> Array | None:
    """None for what numpy would misread: it saturates, and it takes a blank for zero."""
    try:
        integers = np.fromstring(listed, np.int64, sep=",")
    except ValueError:
        return None
    if not len(integers) or integers.max() == 2**63 - 1 or integers.min() == -(2**63):
        return None
    digits = np.frombuffer(listed, np.uint8) >= ord("0")
    written = digits[0] + np.count_nonzero(digits[1:] > digits[:-1])
    return integers if written == len(integers) and listed.rstrip()[-1:].isdigit() else None


def _integer(word: bytes) -> int:
    if word in (b"true", b"false"):
        return int(word == b"true")
    return int(word, 16 if b"x" in word else 10)


def _float(word: bytes, element: np.dtype[Any]) -> Any:
    if b"x" not in word:
        return float(word)
    return np.frombuffer(int(word, 16).to_bytes(element.itemsize, "little"), element)[0]
