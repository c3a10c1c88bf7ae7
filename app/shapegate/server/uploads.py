"""Receives a request's body into a file that has no name, so that none can be left behind."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import IO

from starlette.types import Receive, Scope

from shapegate.core.limits import MIB
from shapegate.server.answers import RefusalError
from shapegate.server.settings import Settings

# An upload has stalled unless it gains this much, or ends, within `stall_seconds`.
_PROGRESS_BYTES = 16 * 1024


class Upload:
    def __init__(self, scope: Scope, receive: Receive, limit: str, settings: Settings) -> None:
        """Refuses what the headers rule out, before `Expect: 100-continue` is answered."""
        self._receive = receive
        self._limit = limit
        self._settings = settings
        self._headers = headers = dict(scope["headers"])
        self.length = int(headers[b"content-length"]) if b"content-length" in headers else None
        self.received = 0
        self._unwritten = b""
        self._more = True
        self._enforce(self.length or 0, "the size of the body in bytes")
        encoding = headers.get(b"content-encoding", b"").lower()
        if encoding not in (b"", b"identity", b"gzip", b"x-gzip"):
            raise RefusalError(415, "this Content-Encoding is not read: use gzip, or none")

    async def read(self) -> bytes:
        """The whole of a small body."""
        if self._more:
            self._unwritten = await self._next()
        while self._more:
            self._unwritten += await self._next()
        return self._unwritten

    @asynccontextmanager
    async def stored(self) -> AsyncIterator[IO[bytes]]:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            file.write(self._unwritten)
            while self._more:
                file.write(await self._next())
            file.flush()
            yield file
        finally:
            # Freeing a large file takes long enough to hold up other requests.
            if self.received > MIB:
                asyncio.get_running_loop().run_in_executor(None, file.close)
            else:
                file.close()

    async def _next(self) -> bytes:
        async with asyncio.timeout(self._settings.stall_seconds):
            message = await self._receive()
        if message["type"] == "http.disconnect":
            raise RefusalError(400, "the client left before the body ended")
        piece: bytes = message["body"]
        self._more = message["more_body"]
        self.received += len(piece)
        self._enforce(self.received, "the size of the body in bytes so far")
        return piece

    def _enforce(self, size: int, what: str) -> None:
        self._settings.limits.enforce(self._limit, size, what)
