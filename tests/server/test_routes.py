import base64
import json
import re

import pytest

from shapegate.dialects.rules import catalogue
from shapegate_schemas import OpReport, Report, Rule
from tests.server.wire import CONCAT, REPEAT, body_for, encoded, problem_of
from tests.support import rules_of

SCATTER_PATHS = ["/v1/scatter/validate", "/v1/batch", "/v1/sources/check", "/v1/file/check"]
CONCAT_PATHS = ["/v1/concat/infer", *SCATTER_PATHS[1:]]


def first_op(response):
    report = response.json()
    return OpReport.model_validate(report["ops"][0] if "ops" in report else report)


def test_a_concat_gets_its_result_and_sizes(server):
    report = first_op(server.client.post("/v1/concat/infer", json=CONCAT))
    assert (report.verdict, report.result.type) == ("valid", "tensor<8x4xf32>")
    assert [size.constant for size in report.reified] == [8, 4]


@pytest.mark.parametrize("count", [1, 500])
def test_a_batch_keeps_its_order_inline_and_in_a_worker(server, count):
    ops = [op | {"id": n} for n, op in enumerate([CONCAT, REPEAT] * count)]
    report = Report.model_validate(server.client.post("/v1/batch", json={"ops": ops}).json())
    assert [(op.id, op.verdict) for op in report.ops] == list(
        enumerate(["valid", "invalid"] * count)
    )


def test_sources_come_as_text_or_base64(server):
    sources = [
        {"name": "a.json", "text": json.dumps(CONCAT)},
        {"name": "b.json", "base64": base64.b64encode(encoded(REPEAT)).decode()},
    ]
    ops = server.client.post("/v1/sources/check", json={"sources": sources}).json()["ops"]
    found = [(op["location"]["file"], op["verdict"]) for op in ops]
    assert found == [("a.json", "valid"), ("b.json", "invalid")]


@pytest.mark.parametrize("path", SCATTER_PATHS)
@pytest.mark.parametrize(
    ("query", "status", "rules"),
    [
        ("", 200, ["duplicate-index"]),
        ("fail_on=error", 409, ["duplicate-index"]),
        ("fail_on=warning", 409, ["duplicate-index"]),
        ("fail_on=error&ignore=duplicate-index", 200, []),
        ("ignore=size-mismatch,duplicate-index", 200, []),
        ("ignore=duplicate-index&ignore=size-mismatch", 200, []),
    ],
)
def test_fail_on_and_ignore_work_on_every_route(server, path, query, status, rules):
    response = server.client.post(f"{path}?{query}", content=body_for(path, REPEAT))
    assert (response.status_code, rules_of(first_op(response))) == (status, rules)


@pytest.mark.parametrize("path", CONCAT_PATHS)
@pytest.mark.parametrize(
    ("query", "verdict"),
    [
        ("", "valid"),
        ("tosa_version=1.0", "invalid"),
        ("tosa_extensions=", "invalid"),
        ("tosa_extensions=int16,bf16", "valid"),
        ("tosa_extensions=bf16&tosa_extensions=int16&tosa_profiles=pro_fp", "valid"),
    ],
)
def test_targets_work_on_every_route(server, path, query, verdict):
    op = {"op": "tosa.concat", "axis": 0, "inputs": [{"type": "tensor<2xbf16>"}] * 2}
    response = server.client.post(f"{path}?{query}", content=body_for(path, op))
    assert first_op(response).verdict == verdict


@pytest.mark.parametrize("path", CONCAT_PATHS)
def test_sizes_work_on_every_route(server, path):
    op = CONCAT | {"inputs": [{"shape": [name], "dtype": "f32"} for name in ("h", "w")]}
    response = server.client.post(f"{path}?size=h=57&size=w%3D3", content=body_for(path, op))
    assert first_op(response).result.shape == [60]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("failon=error", "use fail_on"),
        ("fail_on=errors", "'error' or 'warning'"),
        ("fail_on=", "'error' or 'warning'"),
        ("fail_on=error&fail_on=warning", "two values"),
        ("ignore=duplicate_index", "no rule 'duplicate_index'"),
        ("size=57", "height=57"),
        ("size=h=-1", "height=57"),
        ("size=h=1&size=h=2", "two values"),
        ("size=h=9999999999999999999", "integer"),
        ("tosa_level=4k", "tosa_level"),
        ("tosa_profiles=pro_int,main", "profiles"),
        ("ttnn_arch=grayskull", "ttnn_arch"),
        ("format=xml", "format"),
        ("name=" + "x" * 5000, "name"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_query_is_refused(server, query, cause):
    assert cause in problem_of(server.client.post(f"/v1/file/check?{query}", json=CONCAT), 422)


def test_a_report_comes_as_text_or_sarif(server):
    def check(format):
        query = {"name": "modèle.json", "format": format, "fail_on": "error"}
        response = server.client.post("/v1/file/check", params=query, json=REPEAT)
        assert response.status_code == 409
        return response

    assert "modèle.json:1:1: error[duplicate-index]" in check("text").text
    assert check("sarif").json()["runs"][0]["results"][0]["ruleId"] == "duplicate-index"


def test_a_problem_names_its_place(server):
    op = CONCAT | {"inputs": [{"type": "tensor<3x4xf32"}]}
    response = server.client.post("/v1/file/check?name=ops.json", json={"ops": [CONCAT, op]})
    assert problem_of(response, 422).startswith("ops.json:1:")
    assert response.json()["pointer"].startswith("/ops/1/inputs/0")
    assert response.json()["location"]["file"] == "ops.json"


def test_the_rules_are_the_catalogue(server):
    rules = [Rule.model_validate(rule) for rule in server.client.get("/v1/rules").json()]
    assert [rule.id for rule in rules] == list(catalogue())
    assert Rule.model_validate(server.client.get(f"/v1/rules/{rules[0].id}").json()) == rules[0]


def test_a_wrong_path_or_method_gets_a_problem(server):
    assert "no rule 'nope'" in problem_of(server.client.get("/v1/rules/nope"), 404)
    assert "no such route" in problem_of(server.client.post("/v1/batch/"), 404)
    wrong_method = server.client.get("/v1/batch")
    problem_of(wrong_method, 405)
    assert wrong_method.headers["allow"] == "POST"


def test_health_answers_get_and_head(server):
    assert server.client.get("/healthz").json()["status"] == "ok"
    assert server.client.head("/healthz").status_code == 200


def test_the_docs_page_needs_no_other_host(server):
    page = server.client.get("/docs").text
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert assets
    assert all(asset.startswith("/") and server.client.get(asset).is_success for asset in assets)
    assert "https://" not in page
