"""Receives a request's body: in memory when small, else in a file that has no name.

A file without a name cannot be left behind, however the server ends.
"""

import asyncio
import os
import socket
import tempfile
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, suppress
from typing import IO, TypeVar

from starlette.types import Receive, Scope

from shapegate.core.limits import MIB
from shapegate.server.answers import RefusalError, client_left
from shapegate.server.connections import Connection
from shapegate.server.settings import Settings

T = TypeVar("T")

# An upload has stalled unless it gains this much, or ends, within `stall_seconds`.
_PROGRESS_BYTES = 16 * 1024
# Whole, aligned blocks let the kernel cache a file in large pages, which are quicker to write and
# to map.
_BLOCK_BYTES = MIB
_BULK_BYTES = 2 * _BLOCK_BYTES
# Space that is reserved ahead is filled faster. A client that stalls holds no more than this.
_RESERVED_BYTES = 8 * _BLOCK_BYTES
_ENCODINGS = (b"", b"identity", b"gzip", b"x-gzip")


class Upload:
    def __init__(self, scope: Scope, receive: Receive, limit: str, settings: Settings) -> None:
        """Refuses what the headers rule out, before `Expect: 100-continue` is answered."""
        self._connection: Connection = scope["state"]["connection"]
        self._receive = receive
        self._limit = limit
        self._settings = settings
        self._start = b""
        self._received = 0
        self._more = True
        self._due_bytes = -1
        self._due_time = 0.0
        self._headers = headers = dict(scope["headers"])
        # zttp lets a list of equal lengths through.
        self._length = int(headers.get(b"content-length", b"0").partition(b",")[0])
        settings.limits.enforce(limit, self._length, "the size of the body in bytes")
        if headers.get(b"content-encoding", b"").lower() not in _ENCODINGS:
            raise RefusalError(415, "this Content-Encoding is not read: use gzip, or none")

    async def whole(self, most_bytes: int) -> bytes | None:
        """The body, unless it is larger than that."""
        if self._length > most_bytes:
            return None
        while self._more and self._received <= most_bytes:
            self._start += await self._next()
        return self._start if self._received <= most_bytes else None

    @asynccontextmanager
    async def stored(self) -> AsyncIterator[IO[bytes]]:
        file = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            file.write(self._start)
            while self._more:
                file.write(await self._next())
                if self._length - self._received >= _BULK_BYTES:
                    await self._copy_rest(file)
            file.flush()
            self._refuse_form(file)
            yield file
        finally:
            # Freeing a large file takes long enough to hold up other requests.
            if self._received > 16 * MIB:
                asyncio.get_running_loop().run_in_executor(None, file.close)
            else:
                file.close()

    async def _next(self) -> bytes:
        arrival = self._receive()
        message = await (self._in_time(arrival) if self._connection.awaits_body else arrival)
        if message["type"] == "http.disconnect":
            raise client_left()
        piece: bytes = message["body"]
        self._more = message["more_body"]
        self._received += len(piece)
        self._settings.limits.enforce(self._limit, self._received, "the size of the body so far")
        return piece

    async def _copy_rest(self, file: IO[bytes]) -> None:
        """From the socket to the file through one buffer."""
        block, reserved = memoryview(bytearray(_BLOCK_BYTES)), self._received
        file.flush()
        with self._connection.take_socket() as client:
            while left := self._length - self._received:
                size = min(left, _BLOCK_BYTES - self._received % _BLOCK_BYTES)
                if self._received + size > reserved and hasattr(os, "posix_fallocate"):
                    os.posix_fallocate(file.fileno(), self._received, min(left, _RESERVED_BYTES))
                    reserved = self._received + _RESERVED_BYTES
                await self._fill(block[:size], client)
                file.write(block[:size])
                file.flush()
        self._more = False
        self._connection.finish_body()

    async def _fill(self, block: memoryview, client: socket.socket) -> None:
        """The first read goes through the event loop, which gives other requests their turn."""
        read = asyncio.get_running_loop().sock_recv_into
        while block:
            count = await self._in_time(read(client, block))
            if not count:
                raise client_left()
            with suppress(BlockingIOError, ConnectionError):
                while count < len(block) and (more := client.recv_into(block[count:])):
                    count += more
            self._received += count
            block = block[count:]

    async def _in_time(self, arrival: Awaitable[T]) -> T:
        seconds = self._settings.stall_seconds
        if self._received >= self._due_bytes:
            self._due_bytes = self._received + _PROGRESS_BYTES
            self._due_time = asyncio.get_running_loop().time() + seconds
        try:
            async with asyncio.timeout_at(self._due_time):
                return await arrival
        except TimeoutError:
            raise RefusalError(
                408, f"the upload stalled for {seconds:g} s (SHAPEGATE_STALL_SECONDS)"
            ) from None
        except ConnectionError:
            raise client_left() from None

    def _refuse_form(self, file: IO[bytes]) -> None:
        """A form's wrapping would shift every line number."""
        is_form = self._headers.get(b"content-type", b"").lower().startswith(b"multipart/")
        if is_form and os.pread(file.fileno(), 2, 0) == b"--":
            raise RefusalError(
                415, "this is a multipart form: send the file itself, as `curl --data-binary` does"
            )
