"""A worker process: it takes one job at a time from the socket that is its standard input.

A job comes as a frame with the descriptor of its body's file. The answer goes back as two frames,
the second being the bytes of its body. The worker ends when the server's end of the socket closes.
"""

import gc
import itertools
import mmap
import os
import resource
import signal
import socket
import struct
import sys
from contextlib import suppress
from pathlib import Path

import msgspec

from shapegate.server.answers import Answer
from shapegate.server.examples import EXAMPLES, warm_up
from shapegate.server.jobs import Job, failure, run

FRAME_SIZE = struct.Struct("!Q")
_JOBS_PER_FULL_COLLECTION = 100


def main(max_bytes: int, deadline_seconds: float) -> None:
    # A service manager signals every process, but jobs in flight must finish.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    gc.disable()
    warm_up(*EXAMPLES)
    gc.freeze()
    _bound_memory(max_bytes)
    with socket.socket(fileno=0) as server, suppress(ConnectionError):
        server.setblocking(True)
        _send(server, b"ready")
        for count in itertools.count(1):
            if not _serve_one(server, deadline_seconds):
                return
            # Generation 0 holds all that the job made, and spares a walk through the caches.
            gc.collect(0 if count % _JOBS_PER_FULL_COLLECTION else 2)


def _bound_memory(max_bytes: int) -> None:
    """Fail before the machine runs out; if it does, be the process that the kernel ends."""
    with suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (max_bytes, max_bytes))
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def _serve_one(server: socket.socket, deadline_seconds: float) -> bool:
    size, descriptors, _, _ = socket.recv_fds(server, FRAME_SIZE.size, 1)
    if not size:
        return False
    frame = server.recv(FRAME_SIZE.unpack(size)[0], socket.MSG_WAITALL)
    job = msgspec.msgpack.decode(frame, type=Job)
    # The server enforces the deadline. This alarm ends a job that outlives a killed server.
    signal.alarm(int(deadline_seconds) + 2)
    answer = _run_on_file(job, descriptors[0])
    signal.alarm(0)
    _send(server, msgspec.msgpack.encode(msgspec.structs.replace(answer, pieces=[])))
    _send(server, answer.body)
    os.close(descriptors[0])
    return True


def _run_on_file(job: Job, descriptor: int) -> Answer:
    try:
        empty = os.fstat(descriptor).st_size == 0
        return run(job, b"" if empty else mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ))
    except OSError as fault:
        return failure(fault)


def _send(server: socket.socket, frame: bytes) -> None:
    server.sendall(FRAME_SIZE.pack(len(frame)))
    server.sendall(frame)


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]))
