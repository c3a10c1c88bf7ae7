"""Joins the answers of workers that each checked a share of one batch."""

from collections.abc import Sequence

import msgspec

from shapegate.core.report import Report, Summary
from shapegate.server.answers import Answer

SMALLEST_SHARE_BYTES = 128 * 1024


def joined(shares: Sequence[Answer]) -> Answer:
    """A share's body is its op reports, bare, so joining them needs no decoding."""
    summaries = []
    for share in shares:
        if share.summary is None:
            return share
        summaries.append(msgspec.structs.astuple(share.summary))
    summary = Summary(*map(sum, zip(*summaries, strict=True)))
    opening, _, closing = msgspec.json.encode(Report(summary.verdict, summary, [])).partition(b"[")
    pieces = [piece for share in shares if share.ops for piece in (b",", *share.pieces)]
    body = [opening + b"[", *pieces[1:], closing]
    status = max(share.status for share in shares)
    return Answer(status, body, verdict=summary.verdict, ops=summary.ops)
