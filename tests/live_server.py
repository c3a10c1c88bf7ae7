"""The real server on a free loopback port.

with live_server(token="secret") as server:
    server.client.get("/healthz")
"""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

_SERVE = "from shapegate.server.main import serve; serve()"


@dataclass
class LiveServer:
    url: str
    port: int
    process: subprocess.Popen
    client: httpx.Client
    log_path: Path
    temp_folder: Path

    def workers(self):
        return psutil.Process(self.process.pid).children()

    def log(self):
        return [json.loads(line) for line in self.log_path.read_text().splitlines()]


def wait_for(condition, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def live_server(*, prefix=(), **settings):
    """Each keyword sets its `SHAPEGATE_*` variable. `prefix` wraps the command, as taskset does."""
    with tempfile.TemporaryDirectory() as scratch:
        log_path, temp_folder = Path(scratch, "log"), Path(scratch, "tmp")
        temp_folder.mkdir()
        environment = {k: v for k, v in os.environ.items() if not k.startswith("SHAPEGATE_")}
        environment |= {"SHAPEGATE_PORT": "0", "TMPDIR": str(temp_folder)}
        environment |= {f"SHAPEGATE_{name.upper()}": str(value) for name, value in settings.items()}
        with log_path.open("wb") as log:
            command = [*prefix, sys.executable, "-c", _SERVE]
            process = subprocess.Popen(command, env=environment, stderr=log)

        def address():
            assert process.poll() is None, log_path.read_text()
            return re.search(r"listening on (http://[\d.]+:(\d+))", log_path.read_text())

        try:
            url, port = wait_for(address).groups()
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                client.get("/healthz").raise_for_status()
                yield LiveServer(url, int(port), process, client, log_path, temp_folder)
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()
                process.wait()
