"""The outermost ASGI layer: the token, the log, the metrics, and the short way to the checks.

FastAPI's middleware, router and body parsing take longer than a check does. So the check routes
are declared to FastAPI, which documents them, and are entered from here.
"""

import asyncio
import hmac
import time
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from shapegate.server.answers import Answer, problem
from shapegate.server.checks import Checks
from shapegate.server.connections import Connection
from shapegate.server.logs import Log, RequestEntry
from shapegate.server.metrics import Metrics
from shapegate.server.routes import CHECK_ROUTES
from shapegate.server.settings import Settings

_LINGER_SECONDS = 1
_GUARDED = ("/v1/", "/metrics")
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
_UNAUTHORIZED = problem(401, "send the server's token as `Authorization: Bearer <token>`")


class Gateway:
    def __init__(
        self, app: ASGIApp, settings: Settings, checks: Checks, metrics: Metrics, log: Log
    ) -> None:
        self._app = app
        self._token = (settings.token or "").encode()
        self._logs_requests = settings.access_log
        self._stall_seconds = settings.stall_seconds
        self._checks = checks
        self._metrics = metrics
        self._log = log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        path = scope["path"]
        route = CHECK_ROUTES.get(path)
        if self._token and path.startswith(_GUARDED) and not self._is_authorized(scope):
            answer = _UNAUTHORIZED
        elif route and scope["method"] == "POST":
            answer = await self._checks.answer(route.kind, scope, receive)
        else:
            return await self._pass_on(scope, receive, send, started)
        self._record(scope, path if route else "other", answer, started)
        return await self._send(answer, scope["state"]["connection"], receive, send)

    async def _send(
        self, answer: Answer, connection: Connection, receive: Receive, send: Send
    ) -> None:
        is_early = connection.awaits_body
        if is_early:
            connection.close_after_answer()
        headers = answer.headers()
        await send({"type": "http.response.start", "status": answer.status, "headers": headers})
        for piece in answer.pieces:
            await send({"type": "http.response.body", "body": piece, "more_body": True})
        if is_early:
            await self._discard_body(receive)
        await send({"type": "http.response.body"})

    async def _discard_body(self, receive: Receive) -> None:
        """Closing on a client that is still sending would reset it before it reads the answer."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self._stall_seconds):
                while (await asyncio.wait_for(receive(), _LINGER_SECONDS)).get("more_body"):
                    pass

    async def _pass_on(self, scope: Scope, receive: Receive, send: Send, started: float) -> None:
        async def recording(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "path", "other")
                self._record(scope, route, Answer(message["status"], []), started)
            await send(message)

        await self._app(scope, receive, recording)

    def _is_authorized(self, scope: Scope) -> bool:
        scheme, _, token = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
        return scheme.lower() == b"bearer" and hmac.compare_digest(token.strip(), self._token)

    def _record(self, scope: Scope, route: str, answer: Answer, started: float) -> None:
        """`route` is a pattern of ours, never the path that the client sent."""
        entry = RequestEntry(
            time.time_ns() // 10**6 / 1000,
            scope["method"] if scope["method"] in _METHODS else "other",
            route,
            answer.status,
            int((time.perf_counter() - started) * 1e6) / 1000,
            answer.verdict,
            answer.ops,
            answer.trace,
        )
        self._metrics.count(entry)
        if self._logs_requests or answer.trace:
            self._log.entries.append(entry)
