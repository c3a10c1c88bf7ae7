"""Finds the name of every op that is a concat or a scatter, whatever its dialect."""

import re
from collections.abc import Iterator

from msgspec import Struct

from shapegate.dialects import OPS
from shapegate.readers.memo import Memo

_REST_OF_NAME = re.compile(
    r'([\w$.]*+)("?)\s*+(?:(=)|(\(\s*+[%)]|%|dim\s*\(|ins\s*\(|:\s*\())?', re.ASCII
)
# Read backwards: the start of the name, a quote or a sigil, and a `%result =` before it.
_START_OF_NAME = re.compile(r'([\w$.]*+)(["#!@%^]?)(\s*+=\s*+(?:\d++:)?[\w$.-]++%)?', re.ASCII)
_LOOK_BACK = 200

_RELATED = re.compile(r"concat|scatter|(?<![a-z])cat(?![a-z])|index_(?:put|add|copy|reduce)")
# Collectives, pooling gradients, attention heads and lists of sizes only share the word.
_UNRELATED = re.compile(
    r"reduce_?scatter|and_?scatter|scatter_?connection|heads|shape|offset"
    r"|^(?:transform|mesh|shard|mpi|comb|xegpu|smt|emitc)\."
)


class Hit(Struct, gc=False):
    name: str
    start: int


def is_read(name: str) -> bool:
    """ONNX ops in MLIR have no opset to be judged by."""
    return name in OPS and not name.startswith("onnx.")


def _is_concat_or_scatter(name: str) -> bool:
    lowered = name.lower()
    related = _RELATED.search(lowered.partition(".")[2]) and not _UNRELATED.search(lowered)
    return name in OPS or bool(related)


_wanted = Memo(_is_concat_or_scatter).__getitem__


def find_ops(code: str) -> list[Hit]:
    # "concat" and "scatter" both hold "cat", and `str.find` is far faster than a pattern.
    words = ["cat", "CAT", *(["index_"] if "torch." in code else [])]
    hits = {hit.start: hit for word in words for hit in _names_holding(word, code)}
    return [hits[start] for start in sorted(hits)]


def _names_holding(word: str, code: str) -> Iterator[Hit]:
    at = code.find(word)
    while at >= 0:
        rest = _REST_OF_NAME.match(code, at)
        before = _START_OF_NAME.match(code[at - _LOOK_BACK if at > _LOOK_BACK else 0 : at][::-1])
        assert rest
        assert before
        prefix, mark, has_result = before.groups()
        suffix, _, is_key, has_operands = rest.groups()
        if mark in ("", '"') and not is_key and (has_result or has_operands):
            name = prefix[::-1] + suffix
            if _wanted(name):
                yield Hit(name, at - len(prefix) - len(mark))
        at = code.find(word, rest.end(1))
