"""Finds, on demand, the op that defines a value, the function around it, and its callers."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from msgspec import Struct

from shapegate.core.errors import UnreadableError
from shapegate.readers.memo import ReadOnce
from shapegate.readers.mlir.blocks import Blocks
from shapegate.readers.mlir.statements import Part, Statement
from shapegate.readers.mlir.syntax import REGION, RESULTS, VALUE, closing, items
from shapegate.readers.mlir.text import Span

_VALUES = re.compile(rf'({RESULTS})\s*+(?:=\s*+(?=["\w])(?!\d)())?', re.ASCII)
_VALUE = re.compile(VALUE, re.ASCII)
_RESULT = re.compile(r"(%[\w$.-]+)(?::(\d{1,9}))?", re.ASCII)
_ARGUMENT = re.compile(rf"({VALUE})\s*+:", re.ASCII)
_ANY_ARGUMENT = re.compile(rf"[(,]\s*+({VALUE})\s*+:|({VALUE})\s*+=\s*+[%\d-]", re.ASCII)
_LABEL = re.compile(r"\{\s*+\^[\w$.-]++\s*+(?=\()", re.ASCII)
# A quoted word is an op's name only before its operands; in a location it is not.
_GENERIC = r'"\s*+\(\s*+[%)]'
_FUNCTION = re.compile(rf"func(?:\s++(?:(?:private|public|nested)\s++)?@|{_GENERIC})", re.ASCII)
_CALL = re.compile(rf"call(?:\s++@|{_GENERIC})")
_WHILE = re.compile(rf"while(?:\s*+\(\s*+[%)]|{_GENERIC})")
_SYMBOL = re.compile(r'@(?:"([^"]*)"|([\w$.-]+))', re.ASCII)
_TERMINATOR = re.compile(rf'(?:return|yield)(?:{_GENERIC}|(?![\w."/>-]|\s*+=))', re.ASCII)
_NAME_SO_FAR = re.compile(r'[\w.]*+"?[%#@^]?', re.ASCII)
_LOCATION = re.compile(r"\sloc\s*\(")
_REACH_AFTER_FAULT = 2**14

_Result = tuple[int, int]
"""Where the defining op starts, and the number of the result."""


class Function(Struct, eq=False):
    name: str
    private: bool
    body: Span
    arguments: dict[str, int]
    """Each name's position."""


class Definition(Struct, frozen=True):
    statement: Statement
    result: int


class Scopes(Blocks):
    def __init__(self, part: Part) -> None:
        super().__init__(part)
        self.statement = ReadOnce(self._read_statement)
        self._broken_until = 0
        self._results_in = cache(self._find_results)
        self._results_named = cache(self._group_by_block)
        self.terminator = ReadOnce(self._find_terminator)

    def _read_statement(self, start: int) -> Statement:
        """After one unclosed bracket, others are not chased to the end of the same block."""
        end = self.block_at(start)[1]
        limit = min(end, start + _REACH_AFTER_FAULT) if start < self._broken_until else end
        try:
            return Statement(self.part, start, limit)
        except UnreadableError:
            self._broken_until = max(self._broken_until, end)
            raise

    def _statements_named(self, ending: re.Pattern[str]) -> Iterator[Statement]:
        for start in self._names(ending, self.part.start, self.part.end):
            with suppress(UnreadableError):
                yield self.statement(start)

    def definition(self, value: str, used_at: int) -> Definition | None:
        """None for a block argument, and for a value that nothing defines."""
        name, _, number = value.partition("#")
        function = self.function_at(used_at)
        whole = function.body if function else (self.part.start, self.part.end)
        by_block = self._results_named(whole, name)
        for block in self.blocks_around(used_at) if by_block else ():
            candidates = by_block.get(block, ())
            if earlier := bisect_left(candidates, (used_at, 0)):
                start, first_result = candidates[earlier - 1]
                if (statement := self.statement(start)).end <= used_at:
                    return Definition(statement, first_result + int(number[:9] or 0))
        return None

    def _find_results(self, span: Span) -> dict[str, list[_Result]]:
        results = defaultdict(list)
        for match in _VALUES.finditer(self._code, *span):
            if match[2] is not None:
                count = 0
                for name, several in _RESULT.findall(match[1]):
                    results[name].append((match.end(), count))
                    count += int(several or 1)
        return results

    def _group_by_block(self, span: Span, name: str) -> dict[Span, list[_Result]]:
        by_block = defaultdict(list)
        for result in self._results_in(span).get(name, ()):
            by_block[self.block_at(result[0])].append(result)
        return by_block

    @cached_property
    def block_arguments(self) -> set[str]:
        found = _ANY_ARGUMENT.findall(self._code, self.part.start, self.part.end)
        return {typed or assigned for typed, assigned in found}

    def arguments(self, region: Span) -> dict[str, str]:
        """The names and types after the region's first label."""
        label = _LABEL.match(self._code, *region)
        if label is None:
            return {}
        listed = self._code[label.end() + 1 : closing(self._code, label.end(), region[1]) - 1]
        pairs = (_LOCATION.split(item)[0].partition(":") for item in items(listed))
        return {name.strip(): spelled for name, _, spelled in pairs}

    def _find_terminator(self, region: Span) -> Statement | None:
        """None unless the region has exactly one way out."""
        exits = [at for at in self._names(_TERMINATOR, *region) if self.block_at(at) == region]
        return self.statement(exits[0]) if len(exits) == 1 else None

    def free_values(self, region: Span, values: list[str], used_at: int) -> set[str]:
        """What these values depend on that no op of the region defines."""
        pending, seen, free = [(value, used_at) for value in values], set(), set()
        while pending:
            value, at = pending.pop()
            definition = self.definition(value, at)
            if definition is None or definition.statement.start < region[0]:
                free.add(value)
            elif (start := definition.statement.start) not in seen:
                seen.add(start)
                uses = _VALUE.findall(self._code, start, definition.statement.end)
                pending += [(use, start) for use in uses]
        return free

    def _names(self, ending: re.Pattern[str], start: int, end: int) -> list[int]:
        """Where the op names start whose last word matches."""
        starts = []
        for match in ending.finditer(self._code, start, end):
            before = _NAME_SO_FAR.match(
                self._code[max(0, match.start() - 40) : match.start()][::-1]
            )
            assert before
            if before[0][:1] in ("", ".") and before[0][-1:] not in tuple("%#@^"):
                starts.append(match.start() - before.end())
        return starts

    @cached_property
    def _functions(self) -> list[Function]:
        """Only headers are read: the braces say where each body ends."""
        functions: list[Function] = []
        starts = self._names(_FUNCTION, self.part.start, self.part.end)
        for start, following in pairwise([*starts, self.part.end]):
            if functions and start < functions[-1].body[1]:
                continue
            if opening := REGION.search(self._code, start, following):
                functions.append(self._function(start, self.block_at(opening.start() + 1)))
        return functions

    def _function(self, start: int, body: Span) -> Function:
        head = self.part.text.with_strings(start, body[0])
        if not head.startswith('"'):
            private = head.split()[1] == "private"
            arguments = _ARGUMENT.findall(self._code, start, body[0])
            return Function(symbol_in(head), private, body, _numbered(arguments))
        if "sym_name" not in head:
            with suppress(UnreadableError):
                head = self.statement(start).head
        name = re.search(r'sym_name\s*=\s*"([^"]*)"', head)
        private = bool(re.search(r'sym_visibility\s*=\s*"private"', head))
        return Function(name[1] if name else "", private, body, _numbered(self.arguments(body)))

    def function_at(self, offset: int) -> Function | None:
        latest = bisect_right(self._functions, offset, key=lambda function: function.body[0]) - 1
        if latest >= 0 and offset < self._functions[latest].body[1]:
            return self._functions[latest]
        return None

    @cached_property
    def _symbols(self) -> dict[tuple[Span, str], Function]:
        return {(self.block_at(each.body[0]), each.name): each for each in self._functions}

    def callee(self, call: Statement) -> Function | None:
        caller = self.function_at(call.start)
        module = self.block_at(caller.body[0] if caller else call.start)
        return self._symbols.get((module, symbol_in(call.head)))

    @cached_property
    def callers(self) -> dict[Function | None, list[Statement]]:
        callers = defaultdict(list)
        for call in self._statements_named(_CALL):
            callers[self.callee(call)].append(call)
        return dict(callers)

    def is_recursive(self, function: Function | None) -> bool:
        return function is not None and function in self._recursive

    @cached_property
    def _recursive(self) -> set[Function | None]:
        """The functions that are in a cycle of calls, or that only such a cycle leads to."""
        order = TopologicalSorter(
            {
                callee: {self.function_at(call.start) for call in calls}
                for callee, calls in self.callers.items()
                if callee
            }
        )
        with suppress(CycleError):
            order.prepare()
        remaining = set(self.callers)
        while ready := order.get_ready():
            remaining.difference_update(ready)
            order.done(*ready)
        return remaining

    def loops_around(self, offset: int) -> Iterator[Statement]:
        """Each `while` whose regions hold `offset`, innermost first."""
        return filter(None, map(self._loops.get, self.blocks_around(offset)))

    @cached_property
    def _loops(self) -> dict[Span, Statement]:
        return {region: loop for loop in self._statements_named(_WHILE) for region in loop.regions}


def _numbered(names: Iterable[str]) -> dict[str, int]:
    return {name: position for position, name in enumerate(names)}


def symbol_in(head: str) -> str:
    """The function that an op names, which in generic form need not be its first symbol."""
    named = re.search(r"\b(?:callee|decomposition)\s*=", head)
    symbol = _SYMBOL.search(head, named.end() if named else 0)
    return (symbol[1] or symbol[2] or "") if symbol else ""
