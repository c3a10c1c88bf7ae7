"""Two replicas behind deploy/nginx.conf, restarted in turn under load, must lose no request."""

import itertools
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Event

from benchmarks.load.workload import send_mixed
from tests.live_server import free_port, is_listening, live_server, wait_for
from tests.support import ROOT

RESTARTS, CLIENTS = 10, 8


@contextmanager
def nginx(ports):
    config = (ROOT / "deploy/nginx.conf").read_text()
    for stated, port in enumerate(ports, start=8000):
        config = config.replace(f"127.0.0.1:{stated}", f"127.0.0.1:{port}")
    with tempfile.TemporaryDirectory() as folder:
        # Under root, nginx's workers run as another user.
        Path(folder).chmod(0o755)
        Path(folder, "nginx.conf").write_text(config)
        process = subprocess.Popen(["nginx", "-p", folder, "-e", "error.log", "-c", "nginx.conf"])
        try:
            wait_for(lambda: is_listening(ports[0]))
            yield
        finally:
            process.terminate()
            process.wait()


def main():
    front, *ports = (free_port() for _ in range(3))
    done = Event()

    def load():
        numbers = itertools.takewhile(lambda _: not done.is_set(), range(10**6))
        return list(send_mixed(front, numbers))

    with (
        nginx([front, *ports]),
        ExitStack() as first,
        ExitStack() as second,
        ThreadPoolExecutor(CLIENTS) as clients,
    ):
        replicas = list(zip([first, second], ports, strict=True))
        for replica, port in replicas:
            replica.enter_context(live_server(port=port))
        loads = [clients.submit(load) for _ in range(CLIENTS)]
        try:
            for replica, port in replicas * (RESTARTS // 2):
                time.sleep(1)
                replica.close()
                replica.enter_context(live_server(port=port))
        finally:
            done.set()
        answers = [is_right for each in loads for is_right in each.result()]
    print(f"{RESTARTS} restarts, {len(answers):,} requests, {answers.count(False)} lost or wrong")
    assert all(answers)


if __name__ == "__main__":
    main()
