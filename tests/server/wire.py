"""Bodies, and ways to talk to the server below what an HTTP client allows."""

import http.client
import json
import socket
from contextlib import closing, contextmanager

import httpx

from shapegate_schemas import Problem

CONCAT = {
    "op": "tensor.concat",
    "axis": 0,
    "inputs": [{"type": "tensor<3x4xf32>"}, {"shape": [5, 4], "dtype": "f32"}],
}
REPEAT = {
    "op": "tosa.scatter",
    "data": {"type": "tensor<1x8x3xf32>"},
    "indices": {"type": "tensor<1x3xi32>", "values": [2, 6, 2]},
    "updates": {"type": "tensor<1x3x3xf32>"},
}


def encoded(value):
    return json.dumps(value).encode()


def body_for(path, op):
    """One op, wrapped as that route wants it."""
    if path == "/v1/batch":
        return encoded({"ops": [op]})
    if path == "/v1/sources/check":
        return encoded({"sources": [{"name": "ops.json", "text": json.dumps(op)}]})
    return encoded(op)


def problem_of(response, status):
    """The detail of an answer that must be a short problem document."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert len(response.content) < 1500
    problem = Problem.model_validate_json(response.content)
    assert problem.status == status
    return problem.detail


def head(path, *headers):
    return "\r\n".join([f"POST {path} HTTP/1.1", "Host: test", *headers, "", ""]).encode()


@contextmanager
def connected(server, sent=b""):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as client:
        client.sendall(sent)
        yield client


def answer_on(client):
    with closing(http.client.HTTPResponse(client)) as response:
        response.begin()
        content = response.read()
        return httpx.Response(response.status, headers=response.getheaders(), content=content)


def is_dropped(client):
    try:
        return client.recv(1) == b""
    except ConnectionResetError:
        return True


def metric(server, name):
    lines = server.client.get("/metrics").text.splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(f"{name} "))
