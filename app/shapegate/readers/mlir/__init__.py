"""Reads MLIR text."""

from collections.abc import Iterator

from shapegate.core.errors import UnsupportedFormatError
from shapegate.readers.formats import Contents
from shapegate.readers.found import Found, Options


def read_mlir(name: str, contents: Contents, options: Options) -> Iterator[Found]:
    raise UnsupportedFormatError("MLIR is not read yet")
