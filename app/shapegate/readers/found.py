"""What every reader takes and gives."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct

from shapegate.core.diagnostics import Diagnostic, Location, cut, error, warning
from shapegate.core.limits import Limits
from shapegate.core.ops import Op


class Options(Struct, frozen=True, kw_only=True):
    """What the caller sets for a whole check. An op's own target wins over these."""

    tosa: dict[str, Any] | None = None
    ttnn: dict[str, Any] | None = None
    sizes: Mapping[str, int] = {}
    ignore: frozenset[str] = frozenset()
    limits: Limits = Limits()

    def targets(self) -> dict[str, Any]:
        stated = {"tosa": self.tosa, "ttnn": self.ttnn}
        return {dialect: target for dialect, target in stated.items() if target is not None}


class Found(Struct, gc=False):
    """A concat or scatter that a reader came upon."""

    name: str
    op: Op | Diagnostic
    """The op, or why it cannot be judged."""
    place: Callable[[Diagnostic], None]
    """Turns a diagnostic's pointer, which is relative to the op, into the reader's own terms."""
    location: Location | None = None
    id: int | str | None = None
    from_request: bool = False
    """Whether an attribute that cannot be read refuses the request, or only this op."""


def malformed_op(detail: str) -> Diagnostic:
    return error("malformed-op", "", detail, "Correct the op, or export the model again.")


def unsupported_op(name: str, why: str = "Shapegate has no rules for it") -> Diagnostic:
    help = "Lower it to tensor, TOSA, StableHLO, tm_tensor, TT-NN or ONNX ops, and check that."
    return warning("unsupported-op", "", f"{cut(name)} was not checked: {why}", help)
