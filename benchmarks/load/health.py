"""/healthz must answer within 100 ms while two 500 MB files are uploaded and checked."""

import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.load.workload import write_model
from tests.live_server import live_server

CONCATS, ROUNDS = 50_000, 3


def waits_during_uploads(server, model):
    command = ["curl", "-s", "--noproxy", "*", "-m", "120", "-X", "POST", "-T", model]
    reports = [model.with_name(f"{n}.json") for n in range(2)]
    url = f"{server.url}/v1/file/check"
    uploads = [subprocess.Popen([*command, "-o", report, url]) for report in reports]
    # Freeing the files comes after the answers, so the probes go on a little longer.
    probes_left = 50
    while probes_left:
        yield server.client.get("/healthz").raise_for_status().elapsed.total_seconds() * 1000
        time.sleep(0.01)
        probes_left -= all(upload.poll() is not None for upload in uploads)
    for report in reports:
        assert json.loads(report.read_bytes())["summary"]["valid"] == CONCATS


def main():
    with tempfile.TemporaryDirectory() as scratch, live_server() as server:
        model = Path(scratch, "model.mlir")
        write_model(model, 500, CONCATS)
        waits = [wait for _ in range(ROUNDS) for wait in waits_during_uploads(server, model)]
    print(
        f"{len(waits)} probes: median {statistics.median(waits):.1f} ms, worst {max(waits):.1f} ms"
    )
    assert max(waits) < 100


if __name__ == "__main__":
    main()
