import json

import jsonschema
import pytest

from shapegate.server.examples import EXAMPLES
from shapegate.server.routes import CHECK_ROUTES
from tests.support import ROOT

RENEW = "python -m shapegate.server.openapi > openapi/openapi.json"


@pytest.fixture(scope="module")
def spec(server):
    return server.client.get("/openapi.json").json()


def objects_in(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from objects_in(child)


def test_the_committed_document_is_current(spec):
    is_current = spec == json.loads((ROOT / "openapi/openapi.json").read_text())
    assert is_current, f"run `{RENEW}`"


@pytest.mark.parametrize("path", CHECK_ROUTES)
def test_the_examples_fit_their_schemas_and_get_the_answers_shown(server, spec, path):
    operation = spec["paths"][path]["post"]
    (request,) = operation["requestBody"]["content"].values()
    response = operation["responses"]["200"]["content"]["application/json"]
    for name, example in EXAMPLES[CHECK_ROUTES[path].kind].items():
        body = example.body if isinstance(example.body, str) else json.dumps(example.body)
        answer = server.client.post(path, content=body).raise_for_status().json()
        assert answer == response["examples"][name]["value"]
        for value, media in [(example.body, request), (answer, response)]:
            jsonschema.validate(value, media["schema"] | {"components": spec["components"]})


def test_every_reference_resolves_and_every_model_is_described(spec):
    models = spec["components"]["schemas"]
    used = {each["$ref"].rpartition("/")[2] for each in objects_in(spec) if "$ref" in each}
    assert used == set(models)
    assert [name for name, model in models.items() if not model.get("description")] == []


def test_the_shapes_are_those_that_client_generators_take(spec):
    models = spec["components"]["schemas"]
    assert not [name for name in models if name.endswith(("-Input", "-Output"))]
    assert "anyOf" in models["Dim"]
    for union in ("ConcatOp", "ScatterOp", "Op"):
        assert models[union]["discriminator"]["propertyName"] == "op"
    integers = [each for each in objects_in(models) if each.get("type") == "integer"]
    assert {each.get("format") for each in integers} == {"int64"}
    assert not any(isinstance(each.get("maximum"), float) for each in integers)
    assert "enum" not in models["Diagnostic"]["properties"]["rule"]
    assert "enum" not in models["ResultType"]["properties"]["dtype"]


def test_problems_are_listed_as_problem_json(spec):
    listed = {
        media_type
        for response in objects_in(spec["paths"])
        for media_type, body in response.get("content", {}).items()
        if body["schema"].get("$ref", "").endswith("/Problem")
    }
    assert listed == {"application/problem+json"}
