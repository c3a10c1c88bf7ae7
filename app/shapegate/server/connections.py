"""What uvicorn's HTTP protocol lacks: time-outs between requests, and a cheap way to read bulk.

This builds on uvicorn's internals, which is why its minor version is pinned.
"""

import asyncio
import resource
import socket
from contextlib import suppress
from typing import ClassVar

import zttp
from uvicorn.protocols.http.zttp_impl import ZttpProtocol

from shapegate.server.answers import Answer, client_left, problem

_LOOKS_PER_STALL = 4
_LAST_CALL_SECONDS = 0.5


def raise_descriptor_limit() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 65_536 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
    with suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


class Connection(ZttpProtocol):
    """A request finds its connection in `scope["state"]["connection"]`."""

    _oldest_first: ClassVar[dict["Connection", None]] = {}

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.app_state = {"connection": self}
        self._progress: object = (None, 0)
        self._quiet_looks = 0
        self._look_later()
        self._make_room()
        self._oldest_first[self] = None

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._watch.cancel()
        self._oldest_first.pop(self, None)
        self.app_state = {}

    @property
    def awaits_body(self) -> bool:
        return self.cycle.more_body

    def close_after_answer(self) -> None:
        self.cycle.keep_alive = False

    def take_socket(self) -> socket.socket:
        """For reading the rest of a body of known length without the parser's copies.

        The parser loses its place, so the connection serves no further request.
        """
        if self.transport.is_closing():
            raise client_left()
        self.flow.pause_reading()
        self.close_after_answer()
        taken = socket.socket(fileno=socket.dup(self.transport.get_extra_info("socket").fileno()))
        taken.setblocking(False)
        return taken

    def finish_body(self) -> None:
        self.cycle.more_body = False

    def resume_writing(self) -> None:
        super().resume_writing()
        self._quiet_looks = 0

    def shutdown(self) -> None:
        """A request that is already on its way still gets its answer."""
        self.retire(within=0)
        self.loop.call_later(_LAST_CALL_SECONDS, super().shutdown)

    def send_400_response(self, msg: str) -> None:
        self._refuse(problem(400, "this is not a well-formed HTTP/1.1 request"))

    def _should_upgrade(self) -> bool:
        """Java and `curl --http2` offer HTTP/2 with every request, which is worth no warning."""
        return False

    def _is_serving(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete

    def _look_later(self) -> None:
        self._watch = self.loop.call_later(self.timeout_keep_alive / _LOOKS_PER_STALL, self._look)

    def _look(self) -> None:
        """Drop a client that neither completes a request's headers nor reads its answer."""
        unsent = self.transport.get_write_buffer_size()
        progress = (self.cycle, unsent)
        is_quiet = progress == self._progress and (unsent > 0 or not self._is_serving())
        self._progress = progress
        self._quiet_looks = self._quiet_looks + 1 if is_quiet else 0
        if self._quiet_looks < _LOOKS_PER_STALL:
            self._look_later()
        else:
            self.transport.abort()

    def _make_room(self) -> None:
        """Silent clients must not use up the descriptors, of which uploads need some too."""
        if len(self._oldest_first) < resource.getrlimit(resource.RLIMIT_NOFILE)[0] // 2:
            return
        for connection in self._oldest_first:
            if not connection._is_serving() and not connection.transport.get_write_buffer_size():
                del self._oldest_first[connection]
                connection.transport.abort()
                return

    def _refuse(self, answer: Answer) -> None:
        # Once an answer has begun, the parser allows no other.
        with suppress(zttp.LocalProtocolError):
            self.conn.send_response(answer.status, [*answer.headers(), (b"connection", b"close")])
            self.conn.send_data(answer.body)
            self.conn.end_message()
            self.transport.write(self.conn.data_to_send())
        if self.cycle is not None:
            self.cycle.disconnected = True
        self.transport.close()
