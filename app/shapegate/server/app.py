"""Puts the service together."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp

from shapegate import __version__
from shapegate.server.checks import INLINE_KINDS, Checks
from shapegate.server.examples import warm_up
from shapegate.server.gateway import Gateway
from shapegate.server.logs import Log
from shapegate.server.metrics import Metrics
from shapegate.server.pool import Pool
from shapegate.server.settings import Settings


def create_app(settings: Settings, log: Log) -> ASGIApp:
    pool = Pool(settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with pool.running():
            warm_up(*INLINE_KINDS)
            gc.freeze()
            yield

    api = FastAPIOffline(title="Shapegate", version=__version__, lifespan=lifespan)

    @api.get("/healthz")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    return Gateway(api, settings, Checks(settings, pool), Metrics(pool), log)
