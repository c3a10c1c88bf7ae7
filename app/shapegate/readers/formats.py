"""Tells which reader a file is for, and names the files that none can read."""

import codecs
import mmap
import re
from typing import Literal

from shapegate.core.errors import UnreadableError, UnsupportedFormatError

Contents = bytes | mmap.mmap
Format = Literal["mlir", "onnx", "json"]

_FIRST_MARK = re.compile(rb"(?:\xef\xbb\xbf)?\s*+")
_REFUSED = {
    b"ML\xefR": (
        "this is MLIR bytecode. Convert it to text with `mlir-opt --mlir-print-op-generic "
        "--mlir-print-debuginfo model.mlirbc -o model.mlir`, using the *-opt tool of its dialects"
    ),
    b"version https://git-lfs": "this is a Git LFS pointer, not the file. Run `git lfs pull`",
    b"PK\x03\x04": "this is a zip archive, such as a PyTorch checkpoint. Export ONNX or MLIR",
    b"<": "this is an HTML or XML page, as a failed download leaves. Fetch the raw file",
}


def identify(name: str, contents: Contents) -> Format:
    start = _FIRST_MARK.match(contents).end()  # type: ignore[union-attr]
    head = contents[start : start + 64]
    if not head:
        raise UnreadableError("the file is empty")
    for signature, cause in _REFUSED.items():
        if head.startswith(signature):
            raise UnsupportedFormatError(cause)
    # A model starts with field 1 of ModelProto, its IR version.
    if contents[:1] == b"\x08" or name.lower().endswith(".onnx"):
        return "onnx"
    refuse_wide_text(contents[:4])
    if not head[:1].isascii() or head[0] < ord(" "):
        raise UnsupportedFormatError("this is binary data, not MLIR text, an ONNX model or JSON")
    if head.startswith((b"{", b"[")) and not head.startswith(b"{-#"):
        return "json"
    return "json" if name.lower().endswith(".json") else "mlir"


def refuse_wide_text(head: bytes) -> None:
    marked = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
    if marked or re.match(rb"(?:[\t-~]\0){2}|(?:\0[\t-~]){2}", head):
        raise UnsupportedFormatError(
            "this is UTF-16 or UTF-32 text, as Windows PowerShell's `>` writes. Save it as UTF-8"
        )


def release(contents: Contents, end: int) -> None:
    """Let go of the mapped pages before `end`; touching them again reads them again."""
    if isinstance(contents, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        contents.madvise(mmap.MADV_DONTNEED, 0, end)
