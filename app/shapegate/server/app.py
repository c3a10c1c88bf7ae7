"""Puts the service together."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from shapegate.core.errors import ShapegateError
from shapegate.dialects.rules import catalogue
from shapegate.server.answers import problem
from shapegate.server.checks import Checks
from shapegate.server.examples import warm_up
from shapegate.server.gateway import Gateway
from shapegate.server.inline import INLINE_KINDS
from shapegate.server.jobs import failure
from shapegate.server.logs import Log
from shapegate.server.metrics import Metrics
from shapegate.server.openapi import document
from shapegate.server.pool import Pool
from shapegate.server.routes import router
from shapegate.server.settings import Settings

_HTTP_CAUSES = {
    404: "there is no such route: /docs lists them",
    405: "this route takes another method, which the Allow header names",
}
# The validator's badge would send the document's address to a public site.
_DOCS_PAGE = {"tryItOutEnabled": True, "validatorUrl": None, "defaultModelsExpandDepth": 0}


def create_app(settings: Settings, log: Log) -> ASGIApp:
    pool = Pool(settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with pool.running():
            warm_up(*INLINE_KINDS)
            catalogue()
            gc.freeze()
            yield

    api = FastAPIOffline(
        title="Shapegate",
        redoc_url=None,
        redirect_slashes=False,
        swagger_ui_parameters=_DOCS_PAGE,
        lifespan=lifespan,
        exception_handlers=dict.fromkeys([HTTPException, ShapegateError, Exception], _as_problem),
    )
    api.include_router(router)
    api.openapi = document  # type: ignore[method-assign]
    api.state.metrics = Metrics(pool)
    return Gateway(api, settings, Checks(settings, pool), api.state.metrics, log)


async def _as_problem(request: Request, fault: Exception) -> Response:
    if isinstance(fault, HTTPException):
        cause = _HTTP_CAUSES.get(fault.status_code, fault.detail)
        answer, headers = problem(fault.status_code, cause), fault.headers
    else:
        answer, headers = failure(fault), None
    return Response(answer.body, answer.status, headers, answer.media_type)
