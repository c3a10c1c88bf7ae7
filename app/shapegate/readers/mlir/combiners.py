"""Reads the region with which a scatter combines an old value and an update."""

from typing import Any

from shapegate.core.errors import UnreadableError
from shapegate.core.regions import Region
from shapegate.readers.mlir.scopes import Scopes
from shapegate.readers.mlir.statements import Statement


def region_attributes(scatter: Statement, scopes: Scopes, *, old_first: bool) -> dict[str, Any]:
    """The region's signature, and whether any result of it ignores the old values."""
    end = scopes.terminator(scatter.regions[0]) if len(scatter.regions) == 1 else None
    if end is None:
        raise UnreadableError("it needs one region that ends by returning the new value")
    (region,) = scatter.regions
    arguments = scopes.arguments(region)
    names, half = list(arguments), len(arguments) // 2
    old = names[:half] if old_first else names[half:]
    overwrites = any(
        scopes.free_values(region, [value], end.start).isdisjoint(old) for value in end.operands
    )
    signature = Region(
        arguments=[scatter.part.value_type(spelled) for spelled in arguments.values()],
        results=[scatter.part.value_type(spelled) for spelled in end.operand_types],
    )
    return {"region": signature, "update_computation": "overwrite" if overwrites else "combine"}
