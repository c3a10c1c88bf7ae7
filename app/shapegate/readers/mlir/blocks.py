"""Which braces enclose which part of the text."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from shapegate.readers.mlir.statements import Part
from shapegate.readers.mlir.text import Span


class Blocks:
    def __init__(self, part: Part) -> None:
        self.part = part
        marks = np.frombuffer(part.text.code_bytes, np.uint8)[part.start : part.end]
        braces = (np.flatnonzero((marks == ord("{")) | (marks == ord("}"))) + part.start).tolist()
        self._braces = [part.start - 1, *braces]
        self._ends = {-1: part.end}
        self._open_after = [-1]
        code, opened = self._code, [-1]
        for at in braces:
            if code[at] == "{":
                opened.append(at)
            elif len(opened) > 1:
                self._ends[opened.pop()] = at + 1
            self._open_after.append(opened[-1])

    @property
    def _code(self) -> str:
        return self.part.text.code

    def block_at(self, offset: int) -> Span:
        """The innermost braces around `offset`; outside any, from -1 to the part's end."""
        start = self._open_after[bisect_left(self._braces, offset) - 1]
        return start, self._ends.get(start, self.part.end)

    def blocks_around(self, offset: int) -> Iterator[Span]:
        """Innermost first, and last the whole part."""
        while offset >= 0:
            block = self.block_at(offset)
            yield block
            offset = block[0]

    def block_beside(self, block: Span) -> Span:
        """The body that an attribute dictionary belongs to: the next block, or else the last."""
        following = bisect_left(self._braces, block[1])
        if following < len(self._braces):
            start = self._braces[following]
            if self._code[start] == "{" and not self._code[block[1] : start].strip():
                return self.block_at(start + 1)
        return self.block_at(self._braces[bisect_left(self._braces, block[0]) - 1])
