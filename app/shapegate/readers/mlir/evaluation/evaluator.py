"""Walks back from a value, links the ops that it comes from, and has the table compute them."""

from collections.abc import Generator, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from shapegate.core.diagnostics import cut
from shapegate.core.errors import UnreadableError
from shapegate.core.limits import Budget, UnresolvedError
from shapegate.readers.mlir.evaluation.computing import compute_op, decode_constant
from shapegate.readers.mlir.evaluation.graph import BlockedError, Frame, Node, value_of
from shapegate.readers.mlir.evaluation.step import Row, Step, Unfilled, computing_type, shape_of
from shapegate.readers.mlir.evaluation.table import ROWS
from shapegate.readers.mlir.evaluation.wiring import Wiring, operands
from shapegate.readers.mlir.literals import Literals
from shapegate.readers.mlir.scopes import Scopes
from shapegate.readers.mlir.statements import Statement

Use = tuple[Frame, str, int]
"""A value by its name, as a frame sees it at an offset."""
Linking = Generator[Use, Node, Node]
"""Yields the values that it needs, and is sent their nodes."""

CONSTANTS = {"arith.constant", "tosa.const", "tosa.const_shape", "ttir.constant", "ttnn.constant"}
CONSTANTS |= {"stablehlo.constant", "mhlo.constant", "chlo.constant"}
_CALLS = {"call", "func.call", "util.call", "stablehlo.composite"}
_SIZES = {"tensor.dim", "stablehlo.get_dimension_size", "mhlo.get_dimension_size"}
_SHAPE_BLIND = (".while", ".optimization_barrier")
"""Ops that take not even the shape of an operand that they do not read."""
_DEEPEST_REGION = 20
_STEPS_PER_FRAME = 10
"""Entering a function or a region costs about as much as this many ops."""


def _runtime(reason: str, on_argument: bool = False) -> Node:
    return Node(blocked=BlockedError("runtime", f"they depend on {reason}", on_argument))


def _unresolved(reason: str) -> Node:
    return Node(blocked=BlockedError("unresolved", reason))


class Evaluator:
    def __init__(self, scopes: Scopes, budget: Budget) -> None:
        self._scopes = scopes
        self._part = scopes.part
        self._budget = budget
        self._wiring = Wiring(scopes, budget)
        self.literals = Literals(self._part, budget)
        self._constants: dict[int, Node] = {}

    def evaluate(self, frame: Frame, value: str, used_at: int) -> Any:
        """Raises BlockedError, or UnresolvedError once the steps are spent."""
        stack, node = [self._link(frame, value, used_at)], None
        while stack:
            try:
                stack.append(self._link(*stack[-1].send(node)))  # type: ignore[arg-type]
                node = None
            except StopIteration as linked:
                stack.pop()
                node = linked.value
        assert node
        return value_of(node)

    def forget_constants(self) -> None:
        self._constants.clear()

    def called(self, frame: Frame, call: Statement) -> Frame:
        if call.start not in frame.callees:
            self._budget.spend(steps=_STEPS_PER_FRAME)
            callee = self._scopes.callee(call)
            frame.callees[call.start] = Frame(
                callee, call=(frame, call), elementwise=frame.elementwise, depth=frame.depth
            )
        return frame.callees[call.start]

    def _link(self, frame: Frame, value: str, used_at: int) -> Linking:
        definition = self._scopes.definition(value, used_at)
        if definition is None:
            return (yield from self._link_argument(frame, value, used_at))
        statement = definition.statement
        if statement.name in CONSTANTS:
            constant = Node(lambda _: decode_constant(self.literals, statement))
            return self._constants.setdefault(statement.start, constant)
        frame, key = frame.holding(statement.start), (statement.start, definition.result)
        if key not in frame.nodes:
            self._budget.spend(steps=1)
            try:
                frame.nodes[key] = yield from self._link_op(frame, statement, definition.result)
            except BlockedError as blocked:
                frame.nodes[key] = Node(blocked=blocked)
            except (UnreadableError, LookupError, TypeError, ValueError):
                frame.nodes[key] = _unresolved(
                    f"{statement.described} is in a form that is not read"
                )
        return frame.nodes[key]

    def _link_argument(self, frame: Frame, value: str, used_at: int) -> Linking:
        seen_from = frame
        while value not in frame.arguments and frame.outer:
            frame = frame.outer
        if value in frame.arguments:
            return frame.arguments[value]
        function, name = frame.function, cut(value, 40)
        if function and value in function.arguments:
            if frame.call is None:
                return _runtime(f"the input {name} of @{cut(function.name, 60)}", on_argument=True)
            caller, call = frame.call
            if len(call.operands) != len(function.arguments):
                return _unresolved(f"{call.described} has the wrong number of operands")
            passed = yield caller, call.operands[function.arguments[value]], call.start
            return frame.arguments.setdefault(value, passed)
        if invariant := self._wiring.loop_invariant(value, used_at):
            return (yield seen_from, *invariant)
        if value in self._scopes.block_arguments:
            return _runtime(f"{name}, which a loop or a region passes in")
        return _unresolved(f"the file does not define {name}")

    def _link_op(self, frame: Frame, statement: Statement, result: int) -> Linking:
        name, at = statement.name, statement.start
        if name in _CALLS:
            return (yield from self._link_call(frame, statement, result))
        if name in _SIZES or name == "shape.shape_of":
            return (yield from self._link_size(frame, statement))
        if name == "linalg.index":
            loop = statement.attributes["dim"] if statement.generic else int(statement.head)
            return Node(value=np.asarray(frame.loops[loop]))
        row = ROWS.get(name)
        read = self._wiring.read_operands(statement, result)
        inputs = []
        for position, operand in enumerate(operands(statement)[: row.operands if row else None]):
            if position in read:
                inputs.append((yield frame, operand, at))
            elif name.endswith(_SHAPE_BLIND):
                inputs.append(Node(value=np.zeros(())))
            else:
                inputs.append((yield from self._link_shape(frame, statement, position)))
            if (blocked := inputs[-1].blocked) and blocked.status == "runtime":
                return inputs[-1]
        if row is None:
            return _unresolved(f"they come through {statement.described}, which is not evaluated")
        if blocked_input := next((node for node in inputs if node.blocked), None):
            return blocked_input
        return Node(partial(self._compute, frame, statement, row, result), inputs)

    def _compute(
        self, frame: Frame, statement: Statement, row: Row, result: int, inputs: Any
    ) -> Any:
        run_region = partial(self._run_region, frame, statement)
        step = Step(statement, inputs, result, self._budget, self._wiring, run_region)
        return compute_op(step, row, frame.elementwise)

    def _link_call(self, frame: Frame, call: Statement, result: int) -> Linking:
        callee = self.called(frame, call)
        end = self._scopes.terminator(callee.function.body) if callee.function else None
        if end is None or self._scopes.is_recursive(callee.function):
            return _unresolved(f"{call.described} leads to no plain function body in this file")
        return (yield callee, end.operands[result], end.start)

    def _link_size(self, frame: Frame, statement: Statement) -> Linking:
        """A static size is known even of a tensor whose elements are not."""
        axis = statement.attributes.get("dim", statement.attributes.get("dimension"))
        if statement.name == "tensor.dim":
            index = yield frame, statement.operands[1], statement.start
            axis = int(value_of(index))
        chosen = slice(None) if axis is None else axis
        dtype = np.int32 if statement.name.endswith("size") else np.int64
        shape = self._part.value_type(statement.operand_types[0]).shape
        if shape is not None and (sizes := np.array(shape[chosen])).dtype.kind in "if":
            return Node(value=sizes.astype(dtype))
        tensor = yield frame, statement.operands[0], statement.start
        return Node(value=np.array(shape_of(value_of(tensor))[chosen], dtype))

    def _link_shape(self, frame: Frame, statement: Statement, position: int) -> Linking:
        """Zeros that stand in for an operand whose elements nothing reads."""
        tensor = self._part.value_type(statement.operand_types[position])
        try:
            zero = np.zeros((), computing_type(tensor.dtype))
        except UnresolvedError:
            zero = np.zeros(())
        if all(isinstance(size, int) for size in tensor.shape or ()):
            return Node(value=np.broadcast_to(zero, [int(size) for size in tensor.shape or ()]))
        operand = yield frame, statement.operands[position], statement.start
        if operand.blocked:
            return operand
        return Node(lambda values: np.broadcast_to(zero, shape_of(values[0])), [operand])

    def _run_region(
        self,
        frame: Frame,
        statement: Statement,
        number: int,
        arguments: Sequence[Any],
        results: Iterable[int] | None = None,
        loops: Sequence[Any] = (),
    ) -> list[Any]:
        """The values that a region yields. Arguments that are not given must not be needed."""
        self._budget.spend(steps=_STEPS_PER_FRAME)
        if frame.depth >= _DEEPEST_REGION:
            raise UnresolvedError(f"its region is nested more than {_DEEPEST_REGION} deep")
        end = self._wiring.terminator(statement, number)
        names = self._wiring.parameters(statement, number)
        bound = {
            name: _unresolved(f"{statement.described} uses its position")
            for name in names[len(arguments) :]
        }
        for name, value in zip(names, arguments, strict=False):
            bound[name] = Node(value=value if isinstance(value, Unfilled) else np.asarray(value))
        on_tensors = statement.name.endswith((".while", ".case", ".if"))
        inner = Frame(
            frame.function,
            statement.regions[number],
            outer=frame,
            arguments=bound,
            loops=loops,
            elementwise=frame.elementwise or not on_tensors,
            depth=frame.depth + 1,
        )
        wanted = end.operands if results is None else [end.operands[each] for each in results]
        return [self.evaluate(inner, value, end.start) for value in wanted]
