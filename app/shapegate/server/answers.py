"""Answers as they go on the wire, and the problem documents (RFC 9457) among them."""

from http import HTTPStatus

import msgspec
from msgspec import Struct

from shapegate.core.diagnostics import Location
from shapegate.core.errors import LimitError, ShapegateError, UnsupportedFormatError
from shapegate.core.report import Summary

JSON = "application/json"
PROBLEM_JSON = "application/problem+json"

# Python renamed these in 3.13; an answer should not depend on the version.
_TITLES = {413: "Content Too Large", 422: "Unprocessable Content"}
_STATUSES = {LimitError: 413, UnsupportedFormatError: 415}
_HEADERS = {401: ((b"www-authenticate", b"Bearer"),), 503: ((b"retry-after", b"1"),)}


class Answer(Struct, gc=False):
    status: int
    pieces: list[bytes]
    """The body. A large one is never joined, since each copy would hold up other requests."""
    media_type: str = JSON
    verdict: str | None = None
    ops: int = 0
    summary: Summary | None = None
    """Only on the answer for a share of a batch, unless that is a refusal."""
    trace: str | None = None
    """For the log: where a fault of our own arose."""

    @property
    def body(self) -> bytes:
        return b"".join(self.pieces)

    def headers(self) -> list[tuple[bytes, bytes]]:
        return [
            (b"content-type", self.media_type.encode()),
            (b"content-length", b"%d" % sum(map(len, self.pieces))),
            (b"x-content-type-options", b"nosniff"),
            *_HEADERS.get(self.status, ()),
        ]


class RefusalError(ShapegateError):
    """A request that is turned away with a status of its own."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(detail)
        self.status = status


def client_left() -> RefusalError:
    return RefusalError(400, "the client left before it had its answer")


class _Problem(Struct, omit_defaults=True):
    type: str
    title: str
    status: int
    detail: str
    pointer: str | None = None
    location: Location | None = None


def problem(
    status: int, detail: str, pointer: str | None = None, location: Location | None = None
) -> Answer:
    title = _TITLES.get(status) or HTTPStatus(status).phrase
    document = _Problem("about:blank", title, status, detail, pointer, location)
    return Answer(status, [msgspec.json.encode(document)], PROBLEM_JSON)


def refusal(fault: ShapegateError) -> Answer:
    status = fault.status if isinstance(fault, RefusalError) else _STATUSES.get(type(fault), 422)
    return problem(status, str(fault), fault.pointer, fault.location)
