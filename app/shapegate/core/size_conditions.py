"""What an op needs of its named sizes, and whether those needs can be met."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from shapegate.core.diagnostics import Diagnostic, warning


class Condition(Struct, frozen=True):
    """`left relation right` must hold. One side at least is named, and neither is `?`."""

    left: int | str
    relation: Literal["==", ">="]
    right: int | str
    rule: str
    """The id of the error to report when no size meets the condition."""
    pointer: str
    claim: str
    """The condition in the op's words: `input 1 has size n on axis 0, but input 0 has 4`."""


def check_conditions(
    conditions: Sequence[Condition], verifier: str | None, smallest: int = 0
) -> list[Diagnostic]:
    """Judge one op's conditions together. `smallest` is the least size the dialect allows."""
    return [
        warning(
            "size-dependent",
            condition.pointer,
            f"{condition.claim}: needs {condition.left} {condition.relation} {condition.right}",
            "Make the sizes agree for every input.",
        )
        for condition in conditions
        if isinstance(condition.left, int) or isinstance(condition.right, int)
    ]
