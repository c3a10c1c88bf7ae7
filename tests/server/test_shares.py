"""A large batch is shared out among the workers, and answered as if one had checked it all."""

import json

import pytest

import shapegate
from shapegate.server.shares import SMALLEST_SHARE_BYTES

COUNT = 5000


def concat(number, dtype="f32"):
    inputs = [{"type": f"tensor<{number}xf32>"}, {"type": f"tensor<2x{dtype}>"}]
    return {"id": number, "op": "tensor.concat", "axis": 0, "inputs": inputs}


def batch(changed):
    ops = [concat(number, changed.get(number, "f32")) for number in range(COUNT)]
    assert len(json.dumps(ops)) > 4 * SMALLEST_SHARE_BYTES
    return {"ops": ops}


@pytest.mark.parametrize(("faulty", "status"), [([], 200), ([0], 409), ([2500, COUNT - 1], 409)])
def test_the_report_is_that_of_one_check(server, faulty, status):
    body = batch(dict.fromkeys(faulty, "i8"))
    answer = server.client.post("/v1/batch?fail_on=error", json=body)
    assert answer.status_code == status
    assert answer.json() == shapegate.check_ops(body["ops"]).model_dump(exclude_unset=True)


@pytest.mark.parametrize("unreadable", [[COUNT - 1], [7, COUNT - 1]])
def test_the_first_unreadable_op_refuses_the_batch(server, unreadable):
    answer = server.client.post("/v1/batch", json=batch(dict.fromkeys(unreadable, "f33")))
    assert answer.status_code == 422
    assert answer.json()["pointer"] == f"/ops/{unreadable[0]}/inputs/1/type"


@pytest.mark.parametrize("count", [0, 1])
def test_a_share_may_have_no_op(server, count):
    body = json.dumps({"ops": [concat(1)] * count}) + " " * 4 * SMALLEST_SHARE_BYTES
    assert len(server.client.post("/v1/batch", content=body).json()["ops"]) == count
