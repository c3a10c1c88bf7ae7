"""Bounds on the work that one check may ask for."""

from msgspec import Struct

from shapegate.core.errors import LimitError

MIB = 2**20


class Limits(Struct, frozen=True, kw_only=True):
    """Each is also read from the environment: `max_rank` from `SHAPEGATE_MAX_RANK`."""

    max_file_bytes: int = 2048 * MIB
    max_json_bytes: int = 64 * MIB
    max_json_objects: int = 4_000_000
    max_ops: int = 200_000
    max_rank: int = 64
    max_nesting: int = 1000
    max_index_elements: int = 2**26
    max_index_steps: int = 200_000

    def enforce(self, limit: str, found: int, what: str) -> None:
        allowed = getattr(self, limit)
        if found > allowed:
            raise LimitError(
                f"{what} is {found:,}, past the limit of {allowed:,} (SHAPEGATE_{limit.upper()})"
            )


class UnresolvedError(Exception):
    """Indices cannot be worked out. The message names the obstacle."""


class Budget:
    """What is left for working out indices: array elements and evaluated ops."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._elements = 0
        self._steps = 0
        self._spare_elements = 15 * limits.max_index_elements
        self._spare_steps = limits.max_index_steps

    def renew(self) -> int:
        """Call between scatters: a file gets 16 times the elements and twice the steps of one.

        Gives the number of elements that were given back.
        """
        elements = min(self._elements, self._spare_elements)
        steps = min(self._steps, self._spare_steps)
        self._elements -= elements
        self._spare_elements -= elements
        self._steps -= steps
        self._spare_steps -= steps
        return elements

    def spend(self, elements: int = 0, steps: int = 0) -> None:
        """Call before doing the work. Elements that are refused stay available."""
        self._steps += steps
        if self._steps > self._limits.max_index_steps:
            raise UnresolvedError(
                f"they take more than the budget of {self._limits.max_index_steps:,} steps "
                "(SHAPEGATE_MAX_INDEX_STEPS)"
            )
        if self._elements + elements > self._limits.max_index_elements:
            raise UnresolvedError(
                f"they take more than the budget of {self._limits.max_index_elements:,} elements "
                "(SHAPEGATE_MAX_INDEX_ELEMENTS)"
            )
        self._elements += elements
