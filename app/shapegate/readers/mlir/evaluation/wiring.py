"""How an op's operands, region arguments and results are connected, in either printed form."""

import re
from collections.abc import Iterable

from shapegate.core.limits import Budget
from shapegate.readers.mlir.scopes import Scopes
from shapegate.readers.mlir.statements import Statement
from shapegate.readers.mlir.syntax import VALUE, items

_LOOPS = {"stablehlo.while", "mhlo.while"}
_ARGUMENTS_IN_HEAD = {"linalg.map", "linalg.reduce"}
_SHAPED_BY_OUTPUT = {"linalg.fill", "linalg.broadcast", "linalg.transpose"}
_CHARACTERS_PER_STEP = 500
_REDUCER_ARGUMENT = re.compile(rf"({VALUE})\s*:")
_SHORT_FORM = re.compile(r"(?:\bapplies|\A\s*\{)\s*([a-z]+\.\w+)")
_OP_NAME = re.compile(r'=\s*"?[a-z]+\.(\w+)')


def operands(statement: Statement) -> list[str]:
    """Some custom forms name their region's arguments beside their operands."""
    if statement.name in _LOOPS and not statement.generic:
        return statement.operands[1::2]
    if statement.name in _ARGUMENTS_IN_HEAD:
        return statement.operands[: len(statement.operand_types)]
    return statement.operands


def result_types(statement: Statement) -> list[str]:
    if statement.name.endswith((".optimization_barrier", ".top_k")):
        return items(statement.types.rpartition("->")[2].strip().strip("()"))
    return statement.result_types


def reduction_loops(statement: Statement) -> list[int]:
    kinds = statement.attributes["iterator_types"] if statement.name == "linalg.generic" else []
    return [loop for loop, kind in enumerate(kinds) if kind != "parallel"]


class Wiring:
    def __init__(self, scopes: Scopes, budget: Budget) -> None:
        self._scopes = scopes
        self._budget = budget

    def parameters(self, statement: Statement, region: int) -> list[str]:
        if statement.name in _LOOPS and not statement.generic:
            return statement.operands[::2]
        if names := list(self._scopes.arguments(statement.regions[region])):
            return names
        if statement.name in _ARGUMENTS_IN_HEAD:
            return statement.operands[len(statement.operand_types) :]
        header = self._scopes.part.text.code[statement.head_end : statement.regions[region][0]]
        pairs = _REDUCER_ARGUMENT.findall(header.partition("reducer")[2])
        return pairs[::2] + pairs[1::2]

    def terminator(self, statement: Statement, region: int) -> Statement:
        end = self._scopes.terminator(statement.regions[region])
        if end is None:
            raise ValueError("the region has no single way out")
        return end

    def _read_for(self, op: Statement, region: int, results: Iterable[int] | None) -> set[int]:
        """The arguments of a region that these of its results, or all of them, depend on."""
        span, end = op.regions[region], self.terminator(op, region)
        self._budget.spend(steps=(span[1] - span[0]) // _CHARACTERS_PER_STEP)
        values = end.operands if results is None else [end.operands[each] for each in results]
        read = self._scopes.free_values(span, values, end.start)
        return {at for at, name in enumerate(self.parameters(op, region)) if name in read}

    def read_operands(self, statement: Statement, result: int) -> set[int]:
        """The operands whose elements this result depends on."""
        if statement.name in _LOOPS:
            return self._carried_for(statement, result)
        if statement.name in _SHAPED_BY_OUTPUT:
            return {0}
        if statement.name == "linalg.generic":
            return self._read_for(statement, 0, None if reduction_loops(statement) else [result])
        if statement.name.endswith("optimization_barrier"):
            return {result}
        return set(range(len(operands(statement)) - (statement.name == "linalg.map")))

    def _carried_for(self, loop: Statement, result: int) -> set[int]:
        """A loop that also carries activations may still count out fixed indices."""
        carried = new = {result} | self._read_for(loop, 0, None)
        while new := self._read_for(loop, 1, new) - carried:
            carried = carried | new
        return carried

    def loop_invariant(self, value: str, used_at: int) -> tuple[str, int] | None:
        """What a `while` hands to this argument, if its body always hands it on unchanged."""
        for loop in self._scopes.loops_around(used_at):
            if len(loop.regions) == 2 and value in (names := self.parameters(loop, 1)):
                position, end = names.index(value), self._scopes.terminator(loop.regions[1])
                initial = operands(loop)[position : position + 1]
                if initial and end and end.operands[position : position + 1] == [value]:
                    return initial[0], loop.start
        return None

    def sole_op(self, statement: Statement) -> str | None:
        """The op's name, if the region only applies one op to its two arguments."""
        if not statement.regions:
            short = _SHORT_FORM.search(statement.head)
            return short[1] if short else None
        end = self.terminator(statement, 0)
        definition = self._scopes.definition(end.operands[0], end.start)
        if definition is None or len(end.operands) != 1:
            return None
        op, parameters = definition.statement, self.parameters(statement, 0)
        return op.name if len(parameters) == 2 and set(op.operands) == set(parameters) else None

    def op_names(self, statement: Statement) -> set[str]:
        """Those of the ops in its region that have a result, without their dialect."""
        return set(_OP_NAME.findall(self._scopes.part.text.code, *statement.regions[0]))
