"""Strict JSON decoding against the request models.

The Pydantic models are the one definition of a request. They are compiled to msgspec structs with
the same fields, because msgspec decodes several times faster and stops at the first fault, however
many a hostile body holds.
"""

import codecs
import json
import operator
import re
from collections import Counter
from functools import cache, reduce
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import msgspec
import numpy as np
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from typing_extensions import TypeAliasType

from shapegate.core.diagnostics import cut
from shapegate.core.errors import UnreadableError
from shapegate.core.limits import Limits
from shapegate.readers.formats import refuse_wide_text
from shapegate.readers.integers import Array, in_runs
from shapegate.readers.operands import has_values
from shapegate_schemas.base import Int64

_CONSTRAINTS = ("ge", "le", "gt", "lt", "min_length", "max_length")
_PLACE = re.compile(r" - at `\$([\w.\[\]]*)`$")
_BYTE = re.compile(r"\(byte (\d+)\)")


def _compiled(annotation: Any) -> Any:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if isinstance(annotation, TypeAliasType):
        return _compiled(annotation.__value__)
    if origin is Annotated:
        return _constrained(_compiled(arguments[0]), arguments[1:])
    if origin in (Union, UnionType):
        return reduce(operator.or_, map(_compiled, arguments))
    if origin in (list, dict, tuple):
        return origin[tuple(map(_compiled, arguments))]
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return _compiled_model(annotation)
    return NoneType if annotation is None else annotation


def _constrained(annotation: Any, metadata: Any) -> Any:
    items = [
        part
        for item in metadata
        for part in (item.metadata if isinstance(item, FieldInfo) else [item])
    ]
    bounds = {
        name: getattr(item, name) for item in items for name in _CONSTRAINTS if hasattr(item, name)
    }
    return Annotated[annotation, msgspec.Meta(**bounds)] if bounds else annotation


@cache
def _compiled_model(model: type[BaseModel]) -> Any:
    """One struct, or for an op one per name, since a struct has a single tag."""
    fields: list[Any] = [
        (name, _constrained(_compiled(field.annotation), field.metadata))
        + (() if field.is_required() else (field.default,))
        for name, field in model.model_fields.items()
        if name not in ("op", "values")
    ]
    if "values" in model.model_fields:
        fields.append(("values", msgspec.Raw, msgspec.Raw()))
    options: dict[str, Any] = {
        "kw_only": True,
        "forbid_unknown_fields": True,
        "omit_defaults": True,
        "gc": False,
    }
    if "op" not in model.model_fields:
        return msgspec.defstruct(model.__name__, fields, **options)
    structs = [
        msgspec.defstruct(
            model.__name__, fields, tag_field="op", tag=name, namespace={"op": name}, **options
        )
        for name in get_args(model.model_fields["op"].annotation)
    ]
    return reduce(operator.or_, structs)


@cache
def _decoder(model: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(_compiled(model))


def op_names(model: Any) -> list[str]:
    return [struct.op for struct in get_args(_compiled(model))]


def decode(body: bytes, model: Any, limits: Limits) -> Any:
    """An object with the attributes of `model`."""
    limits.enforce("max_json_bytes", len(body), "the size of the JSON in bytes")
    if len(body) > 2 * limits.max_json_objects:
        limits.enforce("max_json_objects", body.count(b"{"), "the number of JSON objects")
    body = body.removeprefix(codecs.BOM_UTF8)
    try:
        decoded = _decoder(model).decode(body)
        _refuse_repeated_keys(body, decoded)
    except msgspec.ValidationError as fault:
        raise _invalid(str(fault)) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as fault:
        raise _malformed(body, str(fault)) from None
    except RecursionError:
        raise UnreadableError("the JSON is nested far deeper than any request is") from None
    return decoded


def decode_values(operand: Any, limits: Limits) -> Array | None:
    """An operand's `values`, which `decode` leaves as text: there may be millions of them."""
    if not has_values(operand):
        return None
    text = bytes(operand.values)
    if not text.startswith(b"["):
        raise UnreadableError("expected a flat list of integers")
    runs: list[Array] = []
    count = 0
    for run in in_runs(text[1:-1]):
        try:
            numbers = _decoder(list[Int64]).decode(b"[%s]" % run)
        except msgspec.DecodeError as fault:
            within = _invalid(str(fault))
            position = count + int((within.pointer or "/0")[1:])
            raise UnreadableError(within.detail, f"/{position}") from None
        count += len(numbers)
        limits.enforce("max_index_elements", count, "the number of values so far")
        runs.append(np.fromiter(numbers, np.int64, len(numbers)))
    return np.concatenate(runs)


def convert(value: object, model: Any) -> Any:
    """Plain values, checked against `model`, without the fields that are null."""
    try:
        return msgspec.to_builtins(msgspec.convert(value, _compiled(model)))
    except msgspec.ValidationError as fault:
        raise _invalid(str(fault)) from None


def _refuse_repeated_keys(body: bytes, decoded: object) -> None:
    """The last of two equal keys would win, and what the first one holds would go unchecked."""
    # Decoding that lost no colon lost no key, which spares nearly every body a second parse.
    escapes_colon = b"\\" in body and b"\\u003" in body
    if body.count(b":") == msgspec.json.encode(decoded).count(b":") and not escapes_colon:
        return

    def refuse(pairs: list[tuple[str, object]]) -> None:
        if len(dict(pairs)) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise UnreadableError(f"the key {cut(key, 60)!r} stands twice in one object: keep one")

    # Numbers stay text: `values` is not checked yet, and `int` raises on thousands of digits.
    json.loads(body, object_pairs_hook=refuse, parse_int=str)


def _invalid(message: str) -> UnreadableError:
    place = _PLACE.search(message)
    pointer = re.sub(r"\.|\[", "/", place[1].replace("[...]", "")).replace("]", "") if place else ""
    detail = cut(message[: place.start()] if place else message, 200)
    return UnreadableError(detail[0].lower() + detail[1:], pointer or None)


def _malformed(body: bytes, message: str) -> UnreadableError:
    refuse_wide_text(body)
    if not body.strip():
        return UnreadableError("the JSON is empty")
    if byte := _BYTE.search(message):
        at = int(byte[1])
        line, column = body.count(b"\n", 0, at) + 1, at - body.rfind(b"\n", 0, at)
        return UnreadableError(f"{message[: byte.start()]}at line {line}, column {column}")
    if "truncated" in message:
        return UnreadableError("the JSON is cut short")
    return UnreadableError(f"the JSON is not valid UTF-8 text: {cut(message)}")
