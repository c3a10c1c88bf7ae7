"""Turns the paths on a command line into the files to check."""

import codecs
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from shapegate.core.errors import ShapegateError, UnreadableError
from shapegate.core.limits import MIB, Limits
from shapegate.dialects import OPS
from shapegate.readers.external_data import ExternalReader, from_folder, from_pieces
from shapegate.readers.files import inflated, read_file, read_stream
from shapegate.readers.formats import Contents

# Bytecode cannot be read, but a folder must not pass with a model in it unchecked.
_MODEL_SUFFIXES = (".mlir", ".mlirbc", ".onnx")
_DIALECTS = "|".join(sorted({name.partition(".")[0] for name in OPS}))
_NAMES_AN_OP = re.compile(rf'"op"\s*:\s*"(?:{_DIALECTS})\.'.encode(), re.IGNORECASE)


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
    inputs: dict[str, Input] = {}
    for path in paths:
        found = [Input(path)]
        if path not in ("-", "") and Path(path).is_dir():
            nothing = Input(path, "the folder holds no MLIR, ONNX or JSON ops file")
            found = list(_in_folder(Path(path), limits)) or [nothing]
        for each in found:
            inputs.setdefault(os.path.normcase(Path(each.path)), each)
    return list(inputs.values())


def _in_folder(folder: Path, limits: Limits) -> Iterator[Input]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as fault:
        yield Input(str(folder), f"cannot list the folder: {fault.strerror}")
        return
    for entry in entries:
        path, name = folder / entry.name, entry.name.lower().removesuffix(".gz")
        if name.startswith(".") or name == "node_modules":
            continue
        if entry.is_dir():
            if not entry.is_symlink():
                yield from _in_folder(path, limits)
        elif name.endswith(_MODEL_SUFFIXES) or (
            name.endswith(".json") and _holds_ops(path, limits)
        ):
            yield Input(str(path))


class _Entry(msgspec.Struct):
    op: str = ""
    ops: list["_Entry"] = []
    verdict: str = ""


def _holds_ops(path: Path, limits: Limits) -> bool:
    """Whether a JSON file is meant as an ops file. In doubt it is, so that its check says why."""
    try:
        contents = inflated(read_file(path, limits), limits)
    except ShapegateError:
        return True
    # Without its zero bytes, an ops file saved as UTF-16 shows too.
    if not _NAMES_AN_OP.search(contents[:MIB].replace(b"\0", b"")):
        return False
    try:
        body = contents[:].removeprefix(codecs.BOM_UTF8)
        top = msgspec.json.decode(body, type=_Entry | list[_Entry])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return True
    entries = top if isinstance(top, list) else [top, *top.ops]
    return any(entry.op and not entry.verdict for entry in entries)
