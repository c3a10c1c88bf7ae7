"""Where a reader gets the bytes that an ONNX model keeps in other files."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec import Struct

from shapegate.core.limits import UnresolvedError

ExternalReader = Callable[[str, int, int], bytes]
"""Takes a location, an offset and a length. Raises UnresolvedError when it has no such bytes."""


class Piece(Struct, frozen=True):
    location: str
    offset: int
    data: bytes


def from_pieces(pieces: Sequence[Piece]) -> ExternalReader:
    def read(location: str, offset: int, length: int) -> bytes:
        for piece in pieces:
            start = offset - piece.offset
            if piece.location == location and 0 <= start <= len(piece.data) - length:
                return piece.data[start : start + length]
        raise UnresolvedError("they are in external data, which was not sent with the model")

    return read


def from_folder(folder: Path) -> ExternalReader:
    def read(location: str, offset: int, length: int) -> bytes:
        raise UnresolvedError("they are in external data")

    return read
