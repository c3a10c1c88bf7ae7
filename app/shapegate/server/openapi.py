"""The OpenAPI document. `python -m shapegate.server.openapi > openapi/openapi.json` renews it."""

import json
from functools import cache
from typing import Any

from fastapi.openapi.utils import get_openapi
from pydantic import TypeAdapter

from shapegate.server.answers import JSON, PROBLEM_JSON, Answer
from shapegate.server.examples import EXAMPLES, REFUSED, Example
from shapegate.server.jobs import MEDIA_TYPES
from shapegate.server.routes import CHECK_ROUTES, VERSION, CheckRoute, router

Json = dict[str, Any]

_DESCRIPTION = """\
Checks tensor concat and scatter ops in MLIR, TOSA, StableHLO, TT-NN and ONNX: an op's result type,
whether it is legal on your target, and if not, where and why.

An invalid op is a 200 whose `verdict` says so; with `fail_on` it is a 409.
A request that cannot be checked gets a problem document (RFC 9457).
"""
_TAGS = [
    {"name": "checks", "description": "Check ops and files."},
    {"name": "rules", "description": "The rules that diagnostics name."},
    {"name": "service", "description": "Health and metrics."},
]
_TOKEN = {
    "type": "http",
    "scheme": "bearer",
    "description": "Needed only when the server was started with `SHAPEGATE_TOKEN`.",
}
_MODELS = "#/components/schemas/"


@cache
def document() -> Json:
    spec = get_openapi(
        title="Shapegate",
        version=VERSION,
        description=_DESCRIPTION,
        routes=router.routes,
        tags=_TAGS,
        license_info={"name": "Apache-2.0", "identifier": "Apache-2.0"},
        separate_input_output_schemas=False,
    )
    models = spec["components"]["schemas"]
    # Reports and queries hold no null. The request models, which join them below, take it.
    for field in _fields(models):
        _drop_null(field)
    for path, route in CHECK_ROUTES.items():
        operation = spec["paths"][path]["post"]
        for parameter in operation["parameters"]:
            _drop_null(parameter["schema"])
            del parameter["schema"]["title"]
        _describe_bodies(operation, route, models)
    # Generators name an enum after its title, so two fields called `op` would collide.
    for field in _fields(models):
        field.pop("title", None)
        if field.get("default", ...) is None:
            del field["default"]
    for operations in spec["paths"].values():
        for operation in operations.values():
            _relabel_problems(operation)
    spec["components"] = {
        "schemas": dict(sorted(models.items())),
        "securitySchemes": {"token": _TOKEN},
    }
    spec["security"] = [{}, {"token": []}]
    return spec


def _describe_bodies(operation: Json, route: CheckRoute, models: Json) -> None:
    examples = EXAMPLES[route.kind]
    responses = operation["responses"]
    for name, example in examples.items():
        answer = example.answer(route.kind)
        _show(responses["200"], name, example, answer)
        if answer.verdict == "invalid":
            _show(responses["409"], name, example, answer)
    for example in REFUSED:
        answer = example.answer("concat")
        _show(responses[str(answer.status)], "refused", example, answer)
    bodies = {
        name: {"summary": each.summary, "value": each.body} for name, each in examples.items()
    }
    if route.request is None:
        content = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
        for status in ("200", "409"):
            responses[status]["content"] |= {
                "text/plain": {"schema": {"type": "string"}},
                MEDIA_TYPES["sarif"]: {"schema": {"type": "object"}},
            }
        # openapi-generator leaves such a route out. Its Java client would send the file's path.
        operation["x-internal"] = True
    else:
        content = {JSON: {"schema": _add_model(route.request, models), "examples": bodies}}
    operation["requestBody"] = {"required": True, "content": content}


def _show(response: Json, name: str, example: Example, answer: Answer) -> None:
    shown = {"summary": example.summary, "value": json.loads(answer.body)}
    response["content"][JSON].setdefault("examples", {})[name] = shown


def _add_model(model: Any, models: Json) -> Json:
    """A reference to the model, which joins `models` along with those that it uses."""
    references, definitions = TypeAdapter.json_schemas(
        [("body", "validation", TypeAdapter(model))], ref_template=_MODELS + "{model}"
    )
    models |= definitions["$defs"]
    return references["body", "validation"]


def _relabel_problems(operation: Json) -> None:
    """FastAPI lists every model under application/json."""
    for response in operation["responses"].values():
        for body in response["content"].values():
            if body["schema"].get("$ref") == _MODELS + "Problem":
                response["content"] = {PROBLEM_JSON: body}


def _fields(models: Json) -> list[Json]:
    return [field for model in models.values() for field in model.get("properties", {}).values()]


def _drop_null(field: Json) -> None:
    choices = [each for each in field.get("anyOf", ()) if each != {"type": "null"}]
    if len(choices) == 1:
        del field["anyOf"]
        field |= choices[0]
    elif choices:
        field["anyOf"] = choices


if __name__ == "__main__":
    print(json.dumps(document(), indent=2))
