"""Starts the service."""

import logging
import math
import signal
import socket

import uvicorn

from shapegate.core.errors import ShapegateError
from shapegate.server.app import create_app
from shapegate.server.connections import Connection, raise_descriptor_limit
from shapegate.server.logs import Log
from shapegate.server.settings import Settings, read_settings


def serve(host: str | None = None, port: int | None = None, workers: int | None = None) -> None:
    """Serve until SIGTERM or SIGINT. None means the `SHAPEGATE_*` variable, else the default."""
    settings = read_settings(host=host, port=port, workers=workers)
    raise_descriptor_limit()
    log = Log()
    with _listen(settings) as listener, log.writing():
        config = uvicorn.Config(
            create_app(settings, log),
            http=Connection,
            ws="none",
            lifespan="on",
            log_config=None,
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=math.ceil(settings.stall_seconds),
            # Long enough for a job that has just begun to wait, and then uses its whole deadline.
            timeout_graceful_shutdown=math.ceil(2 * settings.deadline_seconds),
        )
        server = uvicorn.Server(config)
        # uvicorn raises the signal again when it has stopped; a clean stop should exit with 0.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, server.handle_exit)
        name = f"[{settings.host}]" if ":" in settings.host else settings.host
        url = f"http://{name}:{listener.getsockname()[1]}"
        logging.getLogger(__name__).info("listening on %s (try %s/docs)", url, url)
        server.run([listener])


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as fault:
        raise ShapegateError(f"cannot listen: {fault.strerror}") from None
