"""Runs a small op in the serving process, where it costs less than the trip to a worker would."""

import atexit
import signal
from types import FrameType

from shapegate.server.answers import Answer
from shapegate.server.jobs import Job, Kind, run

INLINE_KINDS: tuple[Kind, ...] = ("concat", "scatter", "batch")
INLINE_BYTES = 8 * 1024

_CPU_SECONDS = 0.02
_GZIP = b"\x1f\x8b"


class _Overrun(BaseException):
    """Not an Exception, so that nothing on the way out takes it for a fault."""


class InlineRunner:
    """A few bytes can ask for much work, so a timer stops what turns out to be heavy."""

    def __init__(self) -> None:
        self._is_running = False
        signal.signal(signal.SIGVTALRM, self._interrupt)
        # Python drops its handlers as it exits, and the timer could then kill the process.
        atexit.register(signal.setitimer, signal.ITIMER_VIRTUAL, 0)

    def attempt(self, job: Job, body: bytes) -> Answer | None:
        """None means that the job is one for a worker."""
        if body.startswith(_GZIP):
            return None
        try:
            self._is_running = True
            signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS)
            answer = run(job, body)
            self._is_running = False
        except _Overrun:
            return None
        return answer

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        """The timer is left to run out after a job, which spares each a system call."""
        if self._is_running:
            self._is_running = False
            raise _Overrun
