"""Turns the paths on a command line into the files to check."""

import codecs
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from shapegate.core.errors import ShapegateError, UnreadableError
from shapegate.core.limits import Limits
from shapegate.readers.external_data import ExternalReader, from_folder, from_pieces
from shapegate.readers.files import inflated, read_file, read_stream
from shapegate.readers.formats import Contents

# Bytecode cannot be read, but a folder must not pass with a model in it unchecked.
_MODEL_SUFFIXES = (".mlir", ".mlirbc", ".onnx")
_SKIPPED_FOLDERS = ("node_modules", "site-packages")
_OP_NAME = re.compile(r"\w\.\w|concat|scatter", re.IGNORECASE)
_LIKE_OPS = re.compile(rb'"op"\s*:\s*"\w+\.|"ops"\s*:\s*\[\s*\{')


class Input(msgspec.Struct):
    path: str
    fault: str | None = None
    """Why it cannot be read, when that is known without opening it."""

    @property
    def name(self) -> str:
        """The path as typed, in text that JSON can carry."""
        return "<stdin>" if self.path == "-" else os.fsencode(self.path).decode(errors="replace")

    def read(self, limits: Limits) -> tuple[Contents, ExternalReader]:
        if self.fault:
            raise UnreadableError(self.fault)
        if self.path == "-":
            return read_stream(sys.stdin.buffer, limits), from_pieces([])
        path = Path(self.path)
        return read_file(path, limits), from_folder(path.parent)


def find_inputs(paths: Iterable[str], limits: Limits) -> list[Input]:
    """Each file once, in the order given; a folder's files are sorted."""
    inputs: dict[Path, Input] = {}
    for path in paths:
        found = [Input(path)]
        if path != "-" and Path(path).is_dir():
            nothing = Input(path, "the folder holds no MLIR, ONNX or JSON ops file")
            found = list(_in_folder(Path(path), limits, set())) or [nothing]
        for each in found:
            inputs.setdefault(Path(each.path), each)
    return list(inputs.values())


def _in_folder(folder: Path, limits: Limits, visited: set[Path]) -> Iterator[Input]:
    """`visited` keeps links between folders from repeating files, or looping."""
    if (real := folder.resolve()) in visited:
        return
    visited.add(real)
    try:
        paths = sorted(folder.iterdir())
        folders = {path for path in paths if path.is_dir()}
    except OSError as fault:
        yield Input(str(folder), f"cannot list the folder: {fault.strerror}")
        return
    for path in paths:
        name = path.name.lower().removesuffix(".gz")
        if name.startswith(".") or name in _SKIPPED_FOLDERS:
            continue
        if path in folders:
            yield from _in_folder(path, limits, visited)
        elif name.endswith(_MODEL_SUFFIXES) or (name.endswith(".json") and _is_ops(path, limits)):
            yield Input(str(path))


class _Entry(msgspec.Struct):
    op: str = ""
    ops: list["_Entry"] = []
    verdict: str = ""
    """Set in a report, which names ops too."""


def _is_ops(path: Path, limits: Limits) -> bool:
    """Whether a JSON file is meant as an ops file. In doubt it is, so that its check says why."""
    try:
        contents = inflated(read_file(path, limits), limits)
    except ShapegateError:
        return True
    body = contents[: limits.max_json_bytes].removeprefix(codecs.BOM_UTF8)
    try:
        top = msgspec.json.decode(body, type=_Entry | list[_Entry])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        # Without its zero bytes, an ops file saved as UTF-16 shows too.
        return bool(_LIKE_OPS.search(body.replace(b"\0", b"")))
    entries = top if isinstance(top, list) else [top, *top.ops]
    return any(_OP_NAME.search(entry.op) and not entry.verdict for entry in entries)
