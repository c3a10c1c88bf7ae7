"""The routes, as FastAPI documents and serves them."""

from importlib.metadata import version
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from fastapi import APIRouter, Path, Query, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

import shapegate_schemas as schemas
from shapegate.core.diagnostics import cut
from shapegate.dialects.rules import catalogue
from shapegate.server.answers import JSON, RefusalError
from shapegate.server.jobs import Kind
from shapegate.server.query import CheckQuery, FileQuery
from shapegate_schemas.base import Model

VERSION = version("shapegate")


class CheckRoute(NamedTuple):
    kind: Kind
    operation_id: str
    summary: str
    description: str
    request: Any
    """The body's model; None for raw bytes."""
    report: type[Model]


CHECK_ROUTES = {
    "/v1/concat/infer": CheckRoute(
        "concat",
        "infer_concat",
        "Infer a concat's result",
        "Gives the result type, verifies a declared one, and says how to compute each result "
        "size at run time. An illegal op is a 200 whose verdict is `invalid`.",
        schemas.ConcatOp,
        schemas.OpReport,
    ),
    "/v1/scatter/validate": CheckRoute(
        "scatter",
        "validate_scatter",
        "Validate a scatter",
        "Checks shapes, types and attributes. With `indices.values`, also finds indices that "
        "repeat or miss. An illegal op is a 200 whose verdict is `invalid`.",
        schemas.ScatterOp,
        schemas.OpReport,
    ),
    "/v1/batch": CheckRoute(
        "batch",
        "check_batch",
        "Check many ops",
        "Checks concats and scatters of any dialects. The report keeps their order.",
        schemas.Batch,
        schemas.Report,
    ),
    "/v1/sources/check": CheckRoute(
        "sources",
        "check_sources",
        "Check files sent as JSON",
        "Finds and checks every concat and scatter in MLIR, ONNX or JSON ops files. "
        "This is the way for a generated client to send a file.",
        schemas.Sources,
        schemas.Report,
    ),
    "/v1/file/check": CheckRoute(
        "file",
        "check_file",
        "Check one file sent as it is",
        "The body is an MLIR, ONNX or JSON ops file, gzipped or not, whatever the Content-Type. "
        "With curl, use `--data-binary @model.mlir`.",
        None,
        schemas.Report,
    ),
}

_PROBLEMS = {
    400: "The request is not well-formed HTTP.",
    401: "The server has a token, and the request lacks it.",
    404: "There is no such rule.",
    408: "The upload stalled.",
    413: "The request is past a limit on size, time or memory, which `detail` names.",
    415: "The input is in a format that is not read, such as MLIR bytecode or UTF-16.",
    422: "The body or a query parameter cannot be read; `detail` names the cause and the place.",
    503: "The server is busy, or a worker died. Try again after `Retry-After` seconds.",
}


class Health(Model):
    """The service is up."""

    status: Literal["ok"]
    version: str


router = APIRouter()


def _problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {each: {"model": schemas.Problem, "description": _PROBLEMS[each]} for each in statuses}


async def _with_check_query(query: Annotated[CheckQuery, Query()]) -> None:
    """Only a signature to document: the gateway hands check requests straight to `Checks`."""


async def _with_file_query(query: Annotated[FileQuery, Query()]) -> None:
    """Likewise."""


def _declare(path: str, route: CheckRoute) -> None:
    failed = {"model": route.report, "description": "The report, when it trips `fail_on`."}
    router.add_api_route(
        path,
        _with_file_query if route.kind == "file" else _with_check_query,
        methods=["POST"],
        operation_id=route.operation_id,
        summary=route.summary,
        description=route.description,
        tags=["checks"],
        response_model=route.report,
        response_description="The report, whatever its verdict.",
        responses={409: failed} | _problems(400, 401, 408, 413, 415, 422, 503),
    )


for _path, _route in CHECK_ROUTES.items():
    _declare(_path, _route)


@router.get(
    "/v1/rules",
    operation_id="list_rules",
    summary="List the rules",
    tags=["rules"],
    response_model=list[schemas.Rule],
    response_description="The rules, in alphabetical order.",
    responses=_problems(401),
)
async def list_rules() -> Response:
    """Every rule with its reason, its upstream source, and a failing and a repaired example."""
    return Response(msgspec.json.encode(list(catalogue().values())), media_type=JSON)


@router.get(
    "/v1/rules/{id}",
    operation_id="get_rule",
    summary="Explain a rule",
    tags=["rules"],
    response_model=schemas.Rule,
    response_description="The rule.",
    responses=_problems(401, 404, 422),
)
async def get_rule(
    id: Annotated[
        str,
        Path(
            description="The rule's id.", openapi_examples={"repeat": {"value": "duplicate-index"}}
        ),
    ],
) -> Response:
    """The rule that a diagnostic names."""
    if id not in catalogue():
        raise RefusalError(404, f"there is no rule {cut(id, 60)!r}: /v1/rules lists them")
    return Response(msgspec.json.encode(catalogue()[id]), media_type=JSON)


@router.head("/healthz", include_in_schema=False)
@router.get(
    "/healthz",
    operation_id="get_health",
    summary="See that the service is up",
    tags=["service"],
    response_description="The service is up.",
)
async def get_health() -> Health:
    """Answers once the workers are warm, and while they are busy. It needs no token."""
    return Health(status="ok", version=VERSION)


@router.get(
    "/metrics",
    operation_id="get_metrics",
    summary="Read the metrics",
    tags=["service"],
    response_class=Response,
    response_description="The metrics.",
    responses={200: {"content": {"text/plain": {"schema": {"type": "string"}}}}} | _problems(401),
)
async def get_metrics(request: Request) -> Response:
    """Counts of requests, reports and workers, in Prometheus's text format."""
    text = generate_latest(request.app.state.metrics.registry)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
