"""Finds the concats and scatters of an ONNX model."""

from collections.abc import Iterator

from shapegate.core.errors import UnsupportedFormatError
from shapegate.readers.external_data import ExternalReader, Piece
from shapegate.readers.formats import Contents
from shapegate.readers.found import Found, Options


def read_onnx(
    name: str, contents: Contents, options: Options, external: ExternalReader
) -> Iterator[Found]:
    raise UnsupportedFormatError("ONNX models are not read yet")


def needed_pieces(contents: Contents, options: Options, external: ExternalReader) -> list[Piece]:
    """The external data that a server needs to say what a local check says."""
    raise UnsupportedFormatError("ONNX models are not read yet")
