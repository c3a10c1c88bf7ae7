"""The target that a file states for its ops. One that the caller gives replaces it."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from shapegate.core.errors import UnreadableError
from shapegate.readers import ttnn
from shapegate.readers.mlir.attributes import read_dictionary
from shapegate.readers.mlir.scopes import Scopes
from shapegate.readers.mlir.statements import Part, Statement
from shapegate.readers.mlir.text import Span

_TARGET_ENV = re.compile(r'tosa\.target_env"?\s*+=')


class ModuleTargets:
    def __init__(self, part: Part, scopes: Callable[[], Scopes]) -> None:
        self._part = part
        self._scopes = scopes
        self._given = part.options.targets()

    def at(self, statement: Statement) -> dict[str, Any]:
        name = statement.name
        if name.startswith("tosa.") and "tosa" not in self._given and self._tosa_bodies:
            block = self._scopes().block_at(statement.start)
            while block[0] >= 0 and block not in self._tosa_bodies:
                block = self._scopes().block_at(block[0])
            return self._tosa_bodies.get(block, {})
        if name.startswith(("ttir.", "ttnn.")) and "ttnn" not in self._given:
            return self._chip
        return self._given

    @cached_property
    def _tosa_bodies(self) -> dict[Span, dict[str, Any]]:
        """The body of each module or function that has a `tosa.target_env`."""
        part, bodies = self._part, {}
        for match in _TARGET_ENV.finditer(part.text.code, part.start, part.end):
            start, end = self._scopes().block_at(match.start())
            attributes = read_dictionary(part.text.with_strings(start + 1, end - 1), part.aliases)
            stated = attributes.get("tosa.target_env")
            if not isinstance(stated, dict):
                raise UnreadableError("the module's tosa.target_env cannot be read")
            target: dict[str, Any] = {"profiles": []} | stated
            target["version"] = str(target.pop("specification_version", "1.0"))
            bodies[self._scopes().block_beside((start, end))] = {"tosa": target}
        return bodies

    @cached_property
    def _chip(self) -> dict[str, Any]:
        target = ttnn.target_in(self._part.text.code[self._part.start : self._part.end])
        return {"ttnn": target} if target else {}
