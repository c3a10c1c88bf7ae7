"""Named sizes and their sums."""

from collections.abc import Mapping, Sequence

from shapegate.core.diagnostics import cut
from shapegate.core.errors import UnreadableError


def read_expression(text: str, values: Mapping[str, int]) -> int | str:
    """Check a size's text and put in the given values; an integer when no name is left."""
    if not text.isidentifier():
        raise UnreadableError(f'{cut(text)!r} is no size: give an integer, "?" or a name')
    return values.get(text, text)


def add_expressions(sizes: Sequence[int | str]) -> int | str:
    names = [size for size in sizes if isinstance(size, str)]
    constant = sum(size for size in sizes if isinstance(size, int))
    return " + ".join([*names, str(constant)] if constant else names)
