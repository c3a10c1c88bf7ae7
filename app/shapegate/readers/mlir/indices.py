"""The values of a scatter's indices, once for each call site that they depend on."""

from shapegate.core.diagnostics import bracketed, cut
from shapegate.core.errors import UnreadableError
from shapegate.core.limits import Budget, UnresolvedError
from shapegate.core.ops import FixedIndices, IndexValues, UnknownIndices
from shapegate.core.tensor_type import TensorType
from shapegate.readers.integers import Array, is_integer, wrapped
from shapegate.readers.memo import ReadOnce
from shapegate.readers.mlir.evaluation.computing import has_shape, stored
from shapegate.readers.mlir.evaluation.evaluator import CONSTANTS, Evaluator
from shapegate.readers.mlir.evaluation.graph import BlockedError, Frame
from shapegate.readers.mlir.evaluation.step import Unfilled
from shapegate.readers.mlir.origins import origin_of
from shapegate.readers.mlir.scopes import Function, Scopes
from shapegate.readers.mlir.statements import Statement

CallChain = tuple[Statement, ...]
"""The calls that lead to a function, outermost first."""

_MOST_KEPT_ELEMENTS = 2**24
"""Computed values are kept for later scatters, until they come to this."""


class IndexFinder:
    def __init__(self, scopes: Scopes, budget: Budget) -> None:
        self._scopes = scopes
        self._budget = budget
        self._evaluator = Evaluator(scopes, budget)
        self._outermost: dict[Function | None, Frame] = {}
        self._decoded = ReadOnce(self._evaluator.literals.decode)
        self._kept_elements = 0

    def values(self, scatter: Statement, operand: str, declared: TensorType) -> list[IndexValues]:
        if not is_integer(declared.dtype):
            return [UnknownIndices("unresolved", "their type is no integer of up to 64 bits")]
        self._kept_elements += self._budget.renew()
        if self._kept_elements > _MOST_KEPT_ELEMENTS:
            self.forget()
        try:
            definition = self._scopes.definition(operand, scatter.start)
            if definition and definition.statement.name in CONSTANTS:
                return [self._literal(definition.statement, declared)]
        except UnresolvedError as obstacle:
            return [UnknownIndices("unresolved", str(obstacle))]
        except UnreadableError as fault:
            raise UnreadableError(f"its indices cannot be read: {fault.detail}") from None
        return self._at_each_call_site(scatter, operand, declared)

    def forget(self) -> None:
        """Frees the computed arrays now: frames refer to each other, so dropping them would not."""
        frames = list(self._outermost.values())
        for frame in frames:
            frames += frame.callees.values()
            frame.nodes.clear()
        self._outermost, self._kept_elements = {}, 0
        self._decoded = ReadOnce(self._evaluator.literals.decode)
        self._evaluator.forget_constants()

    def _literal(self, constant: Statement, declared: TensorType) -> FixedIndices:
        array = _as_indices(self._decoded(constant), declared)
        return FixedIndices(array, direct=self._evaluator.literals.is_plain(constant))

    def _at_each_call_site(
        self, scatter: Statement, operand: str, declared: TensorType
    ) -> list[IndexValues]:
        """Callers are looked at only as far out as the indices depend on their arguments."""
        found: list[IndexValues] = []
        chains: list[CallChain] = [()]
        for chain in chains:
            function = self._scopes.function_at((*chain, scatter)[0].start)
            origin = origin_of(scatter, *reversed(chain)) if chain else None
            try:
                self._budget.spend(steps=len(chain))
                array = self._evaluator.evaluate(
                    self._frame(function, chain), operand, scatter.start
                )
                if isinstance(array, Unfilled):
                    raise UnresolvedError("they are read from a `tensor.empty`")
                self._budget.spend(stored(array).size)
                array = _as_indices(array, declared)
                found.append(FixedIndices(array, False, _described(chain), origin))
            except BlockedError as blocked:
                callers = self._scopes.callers.get(function, []) if blocked.on_argument else []
                if function and callers and self._scopes.is_recursive(function):
                    reason = f"they depend on recursive calls to @{cut(function.name, 60)}"
                    found.append(UnknownIndices("unresolved", reason))
                    continue
                chains += [(call, *chain) for call in callers]
                if not (callers and function and function.private):
                    found.append(UnknownIndices(blocked.status, str(blocked), origin))
            except (UnresolvedError, UnreadableError) as obstacle:
                return [*found, UnknownIndices("unresolved", str(obstacle))]
        return found

    def _frame(self, function: Function | None, chain: CallChain) -> Frame:
        frame = self._outermost.setdefault(function, Frame(function))
        for call in chain:
            frame = self._evaluator.called(frame, call)
        return frame


def _as_indices(array: Array, declared: TensorType) -> Array:
    if not has_shape(array, declared) or array.dtype.kind not in "biu":
        raise UnreadableError(
            f"they are defined as {bracketed(array.shape)} of {array.dtype}, "
            f"but used as {cut(str(declared))}"
        )
    return wrapped(array, "i1") if array.dtype == bool else array


def _described(chain: CallChain) -> str | None:
    lines = [str(call.line) for call in reversed(chain)]
    return cut(f"when called from line {' from line '.join(lines)}") if lines else None
