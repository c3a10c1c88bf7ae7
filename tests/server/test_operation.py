"""Settings, the token, logs and metrics."""

import os
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from shapegate import ShapegateError
from shapegate.server.main import serve
from shapegate.server.routes import CHECK_ROUTES
from shapegate.server.settings import read_settings
from tests.live_server import live_server, wait_for
from tests.server.wire import CONCAT, REPEAT, metric, problem_of


@pytest.fixture
def environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith("SHAPEGATE_"):
            monkeypatch.delenv(name)
    return monkeypatch


def test_the_server_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_a_flag_wins_over_a_variable_which_wins_over_the_default(environment):
    for name, value in {"PORT": "x", "WORKERS": "7", "HOST": "", "MAX_RANK": "9"}.items():
        environment.setenv(f"SHAPEGATE_{name}", value)
    settings = read_settings(port=0, workers=None)
    assert (settings.port, settings.workers, settings.host) == (0, 7, "127.0.0.1")
    assert (settings.limits.max_rank, settings.deadline_seconds) == (9, 60)


@pytest.mark.parametrize("token", ["null", "123", "true"])
def test_any_text_is_a_token(environment, token):
    environment.setenv("SHAPEGATE_TOKEN", token)
    assert read_settings().token == token


@pytest.mark.parametrize(
    ("name", "value"), [("WORKERS", "0"), ("PORT", "70000"), ("DEADLINE_SECONDS", "1m")]
)
def test_a_wrong_setting_is_named(environment, name, value):
    environment.setenv(f"SHAPEGATE_{name}", value)
    with pytest.raises(ShapegateError, match=f"SHAPEGATE_{name}"):
        read_settings()


def test_a_taken_port_is_named(server, environment):
    with pytest.raises(ShapegateError, match=f"in use.*{server.port}"):
        serve(port=server.port)


def test_a_token_guards_all_but_health_and_docs():
    with live_server(workers=1, token="sesame") as server:
        for wrong in [{}, {"Authorization": "Bearer sesam"}, {"Authorization": "Basic sesame"}]:
            refused = [
                server.client.post(each, json=CONCAT, headers=wrong) for each in CHECK_ROUTES
            ]
            for path in ["/v1/rules", "/%761/rules/duplicate-index", "/metrics"]:
                refused.append(server.client.get(path, headers=wrong))
            for response in refused:
                problem_of(response, 401)
                assert response.headers["www-authenticate"] == "Bearer"
        right = {"Authorization": "bearer sesame"}
        assert server.client.post("/v1/file/check", json=CONCAT, headers=right).is_success
        for path in ["/healthz", "/docs", "/openapi.json"]:
            assert server.client.get(path).is_success


def test_the_log_is_json_and_holds_nothing_of_a_request():
    with live_server(workers=1, token="private-token") as server:
        server.client.headers["Authorization"] = "Bearer private-token"
        server.client.post("/v1/file/check?name=private.json", json=REPEAT | {"id": "private"})
        server.client.post("/v1/batch", json={"private": 1})
        server.client.get("/v1/rules/private")
        server.client.request("PRIVATE", "/private")
        server.process.terminate()
        server.process.wait(30)
        assert "private" not in server.log_path.read_text().lower()
        requests = [entry for entry in server.log() if entry["event"] == "request"]
    assert [(each["route"], each["status"], each.get("verdict")) for each in requests] == [
        ("/healthz", 200, None),
        ("/v1/file/check", 200, "invalid"),
        ("/v1/batch", 422, None),
        ("/v1/rules/{id}", 404, None),
        ("other", 404, None),
    ]


def test_metrics_count_the_work_of_every_worker():
    with live_server(workers=3) as server:

        def check(_):
            server.client.post("/v1/file/check", json={"ops": [CONCAT, REPEAT]})

        with ThreadPoolExecutor(6) as clients:
            list(clients.map(check, range(30)))
        assert metric(server, 'shapegate_requests_total{route="/v1/file/check",status="200"}') == 30
        assert metric(server, 'shapegate_request_seconds_count{route="/v1/file/check"}') == 30
        assert metric(server, 'shapegate_reports_total{verdict="invalid"}') == 30
        assert metric(server, "shapegate_ops_total") == 60
        assert metric(server, "shapegate_workers") == 3
        wait_for(lambda: metric(server, "shapegate_jobs") == 0)
