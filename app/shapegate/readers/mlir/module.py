"""Gives each concat and scatter of an MLIR file."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from shapegate.core.diagnostics import Diagnostic, cut, has_error
from shapegate.core.errors import UnreadableError
from shapegate.core.limits import Budget
from shapegate.readers.formats import Contents
from shapegate.readers.found import Found, Options, malformed_op, unsupported_op
from shapegate.readers.mlir.aliases import AliasIndex
from shapegate.readers.mlir.finder import Hit, find_ops, is_read
from shapegate.readers.mlir.integrity import find_damage, require_mlir
from shapegate.readers.mlir.ops import OpReader
from shapegate.readers.mlir.places import place_at, place_in
from shapegate.readers.mlir.statements import Part, Statement
from shapegate.readers.mlir.text import Span, Text


def read_mlir(name: str, contents: Contents, options: Options) -> Iterable[Found]:
    text = Text(name, contents)
    require_mlir(text)
    damage = find_damage(text, options.limits)
    if damage is None:
        return _read_ops(text, options)
    # An op of ours with an unclosed bracket is an error at that op, not a file cut short.
    if text.code.rstrip().endswith(("\n}", "#-}")):
        found = list(_read_ops(text, options))
        if has_error(each.op for each in found if isinstance(each.op, Diagnostic)):
            return found
    raise damage


def _read_ops(text: Text, options: Options) -> Iterator[Found]:
    hits = find_ops(text.code)
    options.limits.enforce("max_ops", len(hits), "the number of ops")
    aliases, budget = AliasIndex(text), Budget(options.limits)
    spans, reader = _parts(text), None
    for hit, limit in zip(hits, _limits(hits, len(text.code)), strict=True):
        while reader is None or reader.part.end <= hit.start:
            reader = OpReader(Part(text, aliases, next(spans), options), budget)
        yield _found(hit, min(limit, reader.part.end), reader)


def _limits(hits: Sequence[Hit], end: int) -> list[int]:
    """Where each op ends at the latest, so that no unclosed bracket is chased through the file.

    Only a scatter has a region, which may hold a concat.
    """
    limits, next_op, next_scatter = [], end, end
    for hit in reversed(hits):
        if "catter" in hit.name:
            limits.append(next_scatter)
            next_scatter = hit.start
        else:
            limits.append(next_op)
        next_op = hit.start
    return limits[::-1]


def _parts(text: Text) -> Iterator[Span]:
    """A `// -----` inside braces is only a comment."""
    code, start, counted, depth = text.code, 0, 0, 0
    for marker in text.split_markers:
        depth += code.count("{", counted, marker) - code.count("}", counted, marker)
        counted = marker
        if depth == 0:
            yield start, marker
            start = marker
    yield start, len(code)


def _found(hit: Hit, limit: int, reader: OpReader) -> Found:
    text, known = reader.part.text, is_read(hit.name)
    statement = None
    try:
        statement = Statement(reader.part, hit.start, limit)
        op = reader.read(statement) if known else unsupported_op(hit.name)
    except UnreadableError as fault:
        op = malformed_op(f"{hit.name}: {fault.detail}") if known else unsupported_op(hit.name)
    if statement is None:
        locate = partial(place_at, text, hit.start, len(hit.name))
    else:
        locate = partial(place_in, statement)
    return Found(cut(hit.name), op, locate, text.location(hit.start))
