"""Type and attribute aliases: `!name = ...` and `#name = ...`."""

import re
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property

from shapegate.core.diagnostics import cut
from shapegate.core.errors import UnreadableError
from shapegate.readers.mlir.syntax import clause_end, closing
from shapegate.readers.mlir.text import Span, Text

_DEFINITION = re.compile(r"([#!][\w$.-]++)\s*+=\s*+(?:type\s++)?", re.ASCII)
_USE = re.compile(r'"[^"]*+"|([#!][A-Za-z_][\w$-]*+)(?![.<])', re.ASCII)
_LONGEST_EXPANSION = 2**16
_DEEPEST_EXPANSION = 50


class AliasIndex:
    """Where each alias of a file is defined."""

    def __init__(self, text: Text) -> None:
        self.text = text

    @cached_property
    def starts(self) -> dict[str, list[int]]:
        starts = defaultdict(list)
        for match in _DEFINITION.finditer(self.text.code):
            starts[match[1]].append(match.end())
        return dict(starts)


class Aliases:
    """The aliases as one `// -----` part sees them: its own, or else those of earlier parts."""

    def __init__(self, index: AliasIndex, part_end: int) -> None:
        self._index = index
        self._end = part_end
        self._expansions: dict[str, str] = {}

    def span(self, name: str) -> Span | None:
        starts = self._index.starts.get(name, [])
        latest = bisect_left(starts, self._end) - 1
        if latest < 0:
            return None
        code, start = self._index.text.code, starts[latest]
        if code.startswith("loc(", start):
            return start, closing(code, start + 3, self._end)
        end = clause_end(code, start, self._end)
        return start, clause_end(code, end + 1, self._end) if code.startswith(":", end) else end

    def expanded(self, text: str, depth: int = 0) -> str:
        if "#" not in text and "!" not in text:
            return text
        room = len(text) + _LONGEST_EXPANSION

        def replace(use: re.Match[str]) -> str:
            nonlocal room
            expansion = self._expansion(use[1], depth) if use[1] else use[0]
            room -= len(expansion) - len(use[0])
            if room < 0:
                raise UnreadableError(f"aliases expand to over {_LONGEST_EXPANSION:,} characters")
            return expansion

        return _USE.sub(replace, text)

    def _expansion(self, name: str, depth: int) -> str:
        if name not in self._expansions:
            span = self.span(name)
            if span is None:
                raise UnreadableError(f"the alias {cut(name, 60)} is not defined")
            if depth > _DEEPEST_EXPANSION:
                raise UnreadableError(f"the alias {cut(name, 60)} refers to itself")
            definition = self._index.text.with_strings(*span).strip()
            self._expansions[name] = self.expanded(definition, depth + 1)
        return self._expansions[name]
