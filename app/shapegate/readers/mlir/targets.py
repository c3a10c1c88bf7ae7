"""The target that a file states for its ops. One that the caller gives replaces it."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from shapegate.core.errors import UnreadableError
from shapegate.readers import ttnn
from shapegate.readers.memo import ReadOnce
from shapegate.readers.mlir.attributes import read_dictionary
from shapegate.readers.mlir.blocks import Blocks
from shapegate.readers.mlir.statements import Part, Statement
from shapegate.readers.mlir.text import Span

_TARGET_ENV = re.compile(r'tosa\.target_env"?\s*+=')


class ModuleTargets:
    def __init__(self, part: Part, blocks: Callable[[], Blocks]) -> None:
        self._part = part
        self._blocks = blocks
        self._tosa_target = ReadOnce(self._read_tosa_target)
        self._given = part.options.targets()

    def at(self, statement: Statement) -> dict[str, Any]:
        name = statement.name
        if name.startswith("tosa.") and "tosa" not in self._given and self._tosa_bodies:
            around = self._blocks().blocks_around(statement.start)
            nearest = next(filter(None, map(self._tosa_bodies.get, around)), None)
            return self._tosa_target(nearest) if nearest else {}
        if name.startswith(("ttir.", "ttnn.")) and "ttnn" not in self._given:
            return self._chip
        return self._given

    @cached_property
    def _tosa_bodies(self) -> dict[Span, Span]:
        """For each body that has a `tosa.target_env`, the dictionary that holds it."""
        part = self._part
        stated = _TARGET_ENV.finditer(part.text.code, part.start, part.end)
        dictionaries = [self._blocks().block_at(match.start()) for match in stated]
        return {self._blocks().block_beside(each): each for each in dictionaries}

    def _read_tosa_target(self, dictionary: Span) -> dict[str, Any]:
        text = self._part.text.with_strings(dictionary[0] + 1, dictionary[1] - 1)
        stated = read_dictionary(text, self._part.aliases).get("tosa.target_env")
        if not isinstance(stated, dict):
            raise UnreadableError("the module's tosa.target_env cannot be read")
        target: dict[str, Any] = {"profiles": []} | stated
        target["version"] = str(target.pop("specification_version", "1.0"))
        return {"tosa": target}

    @cached_property
    def _chip(self) -> dict[str, Any]:
        target = ttnn.target_in(self._part.text.code[self._part.start : self._part.end])
        return {"ttnn": target} if target else {}
