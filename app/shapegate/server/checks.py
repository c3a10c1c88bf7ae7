"""Serves the POST routes: small JSON ops at once, all else in a worker."""

from functools import lru_cache, partial

from starlette.types import Receive, Scope

from shapegate.server.answers import Answer
from shapegate.server.jobs import Kind, failure, run
from shapegate.server.pool import Pool
from shapegate.server.query import read_job
from shapegate.server.settings import Settings
from shapegate.server.uploads import Upload

INLINE_KINDS: tuple[Kind, ...] = ("concat", "scatter", "batch")
INLINE_BYTES = 8 * 1024


class Checks:
    def __init__(self, settings: Settings, pool: Pool) -> None:
        self._settings = settings
        self._pool = pool
        self._read_job = lru_cache(maxsize=64)(partial(read_job, limits=settings.limits))

    async def answer(self, kind: Kind, scope: Scope, receive: Receive) -> Answer:
        try:
            job = self._read_job(kind, scope["query_string"])
            limit = "max_file_bytes" if kind == "file" else "max_json_bytes"
            upload = Upload(scope, receive, limit, self._settings)
            if kind in INLINE_KINDS and upload.length and upload.length <= INLINE_BYTES:
                body = await upload.read()
                if not body.startswith(b"\x1f\x8b"):
                    return run(job, body)
            with self._pool.admission():
                async with upload.stored() as file:
                    return await self._pool.run(job, file)
        except Exception as fault:
            return failure(fault)
