"""Opens files as bytes without reading them into memory, inflating gzip on the way."""

import gzip
import io
import mmap
import os
import tempfile
import zlib
from pathlib import Path
from typing import IO

from shapegate.core.errors import UnreadableError
from shapegate.core.limits import MIB, Limits
from shapegate.readers.formats import Contents

_GZIP = b"\x1f\x8b"


def read_file(path: Path, limits: Limits) -> Contents:
    """A regular file is mapped; the map closes when the last view of it goes."""
    try:
        with path.open("rb") as file:
            if not path.is_file():
                return read_stream(file, limits)
            limits.enforce("max_file_bytes", os.fstat(file.fileno()).st_size, "the size in bytes")
            return _mapped(file)
    except OSError as fault:
        raise UnreadableError(f"cannot read the file: {fault.strerror}") from None


def read_stream(stream: IO[bytes] | io.BufferedIOBase, limits: Limits) -> Contents:
    with tempfile.TemporaryFile() as copy:
        while chunk := stream.read(MIB):
            copy.write(chunk)
            limits.enforce("max_file_bytes", copy.tell(), "the size in bytes so far")
        copy.flush()
        return _mapped(copy)


def inflated(contents: Contents, limits: Limits) -> Contents:
    """The contents themselves, unless they are gzip."""
    if contents[:2] != _GZIP:
        return contents
    packed = io.BytesIO(contents) if isinstance(contents, bytes) else contents
    packed.seek(0)
    try:
        with gzip.GzipFile(fileobj=packed, mode="rb") as stream:
            return read_stream(stream, limits)
    except (gzip.BadGzipFile, EOFError, zlib.error) as fault:
        raise UnreadableError(f"the gzip data is corrupt or cut short: {fault}") from None


def _mapped(file: IO[bytes]) -> Contents:
    if os.fstat(file.fileno()).st_size == 0:
        return b""
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
