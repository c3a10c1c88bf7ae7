"""Warm worker processes. One that dies or overruns fails its own job and is replaced."""

import asyncio
import logging
import os
import socket
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import IO

import msgspec

from shapegate.core.errors import LimitError, ShapegateError
from shapegate.server.answers import Answer, RefusalError
from shapegate.server.jobs import Job
from shapegate.server.settings import Settings
from shapegate.server.worker import FRAME_SIZE

_log = logging.getLogger(__name__)


class _Worker:
    def __init__(self, process: asyncio.subprocess.Process, channel: socket.socket) -> None:
        self.process = process
        self._channel = channel
        self._loop = asyncio.get_running_loop()

    @classmethod
    async def start(cls, settings: Settings) -> "_Worker":
        ours, theirs = socket.socketpair()
        ours.setblocking(False)
        # -P keeps the working directory, which may hold anything, off the import path.
        command = [sys.executable, "-P", "-m", "shapegate.server.worker"]
        command += [str(settings.max_worker_bytes), str(settings.deadline_seconds)]
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "SHAPEGATE_TOKEN": ""}
        with theirs:
            process = await asyncio.create_subprocess_exec(
                *command, stdin=theirs.fileno(), env=environment, start_new_session=True
            )
        return cls(process, ours)

    def offer(self, size: int, body: IO[bytes]) -> bool:
        """Begin a job. False means that the worker died while it was idle."""
        try:
            socket.send_fds(self._channel, [FRAME_SIZE.pack(size)], [body.fileno()])
        except ConnectionError:
            self.end()
            return False
        return True

    async def answer(self, job: bytes) -> Answer:
        await self._loop.sock_sendall(self._channel, job)
        answer = msgspec.msgpack.decode(b"".join(await self.receive()), type=Answer)
        answer.pieces = await self.receive()
        return answer

    async def receive(self) -> list[bytes]:
        (size,) = FRAME_SIZE.unpack(b"".join(await self._read(FRAME_SIZE.size)))
        return await self._read(size)

    async def _read(self, size: int) -> list[bytes]:
        pieces = []
        while size:
            pieces.append(await self._loop.sock_recv(self._channel, min(size, 2**18)))
            if not pieces[-1]:
                raise ConnectionResetError
            size -= len(pieces[-1])
        return pieces

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            self.process.kill()

    def end(self) -> None:
        self.kill()
        self._channel.close()


class Pool:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        # Last in, first out: the worker that just ran has the warmest caches.
        self._idle: asyncio.LifoQueue[_Worker] = asyncio.LifoQueue()
        self.admitted = 0
        self.alive = 0
        self.replaced = 0

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        first = await asyncio.gather(*(self._start() for _ in range(self._settings.workers)))
        keepers = [asyncio.create_task(self._keep(worker)) for worker in first if worker]
        try:
            if len(keepers) < len(first):
                raise ShapegateError("the worker processes could not start")
            yield
        finally:
            for keeper in keepers:
                keeper.cancel()
            await asyncio.gather(*keepers, return_exceptions=True)

    @property
    def spare(self) -> int:
        """Workers that no admitted request is going to need."""
        return self.alive - self.admitted

    @contextmanager
    def admission(self) -> Iterator[None]:
        """A place for one request, from before its upload until its answer."""
        if self.admitted >= self._settings.workers + self._settings.max_waiting_jobs:
            raise RefusalError(
                503,
                f"every worker is busy and {self._settings.max_waiting_jobs:,} jobs are waiting "
                "(SHAPEGATE_MAX_WAITING_JOBS): try again",
            )
        self.admitted += 1
        try:
            yield
        finally:
            self.admitted -= 1

    async def run(self, job: Job, body: IO[bytes]) -> Answer:
        """A request may run several jobs at once, also on one body."""
        encoded = msgspec.msgpack.encode(job)
        worker = await self._engage(len(encoded), body)
        deadline, answer = self._settings.deadline_seconds, None
        try:
            async with asyncio.timeout(deadline):
                answer = await worker.answer(encoded)
        except TimeoutError:
            raise LimitError(
                f"the check ran past the deadline of {deadline:g} s (SHAPEGATE_DEADLINE_SECONDS)"
            ) from None
        except ConnectionError:
            raise RefusalError(
                503, "the worker died during this check, perhaps for lack of memory: try again"
            ) from None
        finally:
            if answer is None:
                worker.end()
        self._idle.put_nowait(worker)
        return answer

    async def _engage(self, size: int, body: IO[bytes]) -> _Worker:
        deadline = self._settings.deadline_seconds
        try:
            async with asyncio.timeout(deadline):
                while not (worker := await self._idle.get()).offer(size, body):
                    pass
        except TimeoutError:
            raise RefusalError(
                503,
                f"no worker came free in {deadline:g} s (SHAPEGATE_DEADLINE_SECONDS): try again",
            ) from None
        return worker

    async def _start(self) -> _Worker | None:
        worker, ready = None, False
        try:
            worker = await _Worker.start(self._settings)
            ready = bool(await worker.receive())
        except OSError as fault:
            _log.error("a worker could not start: %r", fault)
        finally:
            if worker and not ready:
                worker.end()
                await worker.process.wait()
        return worker if ready else None

    async def _keep(self, first: _Worker) -> None:
        """Keep one place in the pool filled."""
        worker: _Worker | None = first
        while True:
            await (self._employ(worker) if worker else asyncio.sleep(1))
            worker = await self._start()

    async def _employ(self, worker: _Worker) -> None:
        self._idle.put_nowait(worker)
        self.alive += 1
        try:
            status = await worker.process.wait()
            self.replaced += 1
            _log.warning("worker %d ended with status %d", worker.process.pid, status)
        finally:
            self.alive -= 1
            worker.kill()
            await worker.process.wait()
