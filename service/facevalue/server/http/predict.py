"""POST /predict and /compare: read the body within the limits, and give up if the caller does."""

import asyncio
from collections.abc import Coroutine
from contextlib import ExitStack
from functools import partial
from typing import Any

import msgspec
from litestar.response.base import ASGIResponse
from litestar.types import ASGIApp, Receive, Scope, Send

from facevalue.errors import FaceValueError, OverloadedError, check_image_size
from facevalue.imaging.several import check_total_size
from facevalue.limits import MAX_BODY_BYTES
from facevalue.server.admission import AT_CAPACITY, Ticket
from facevalue.server.comparing import compare
from facevalue.server.gateway import Call, CallerLeftError, Gateway
from facevalue.server.http.bodies import parse_body, parse_comparison
from facevalue.server.http.problems import problem_response
from facevalue.server.logs import request_id

_CALLER_LEFT = 499
_CHUNK_BYTES = 64 * 1024
_CHECK_SIZE = {"predict": check_image_size, "compare": check_total_size}
_FULL = problem_response(OverloadedError(AT_CAPACITY), {"Cache-Control": "no-store"})


def headers_of(scope: Scope) -> dict[str, str]:
    return {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}


def quick_refusal(gateway: Gateway, sent: dict[str, str]) -> ASGIApp | None:
    """What `answer` would say when there is no room, for a fraction of the work."""
    declared = int(sent.get("content-length", 0))
    if declared > MAX_BODY_BYTES or not gateway.must_refuse(sent, declared):
        return None
    name = request_id(sent.get("x-request-id"))
    gateway.record("http", name, OverloadedError.code)

    async def refuse(scope: Scope, receive: Receive, send: Send) -> None:
        headers = [*_FULL.encode_headers(), (b"x-request-id", name.encode())]
        await send({"type": "http.response.start", "status": _FULL.status_code, "headers": headers})
        await _FULL.send_body(send, receive)

    return refuse


async def answer(
    gateway: Gateway, sent: dict[str, str], receive: Receive, call: Call
) -> ASGIResponse:
    """`sent` is the request's headers."""
    name = request_id(sent.get("x-request-id"))
    headers = {"X-Request-ID": name, "Cache-Control": "no-store"}
    content_type, encode = sent.get("content-type", ""), msgspec.json.encode
    parse = partial(parse_body, content_type=content_type)
    with ExitStack() as unless_answered:
        ticket = gateway.ticket()
        unless_answered.callback(ticket.release)
        try:
            async with gateway.request("http", name, sent, call):
                declared = int(sent.get("content-length", 0))
                _CHECK_SIZE[call](declared, MAX_BODY_BYTES)
                gateway.admission.check_room(declared)
                await _read_body(receive, ticket, call)
                if call == "compare":
                    several = partial(parse_comparison, content_type=content_type)
                    await _unless_caller_leaves(receive, compare(gateway, ticket, several, encode))
                elif not gateway.answer_at_once(ticket.job, parse, encode):
                    work = gateway.answer_on_worker(ticket, parse, encode)
                    await _unless_caller_leaves(receive, work)
                ticket.hold_answer(len(ticket.job.answer))
        except FaceValueError as error:
            return problem_response(error, headers)
        except CallerLeftError:
            return ASGIResponse(status_code=_CALLER_LEFT)
        unless_answered.pop_all()
    return _Answer(ticket, headers)


class _Answer(ASGIResponse):
    """Goes out no faster than the caller reads, and is counted until it has gone."""

    def __init__(self, ticket: Ticket, headers: dict[str, str]) -> None:
        super().__init__(content_length=len(ticket.job.answer), headers=headers)
        self._ticket = ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._ticket.release()

    async def send_body(self, send: Send, receive: Receive) -> None:
        for start in range(0, self.content_length, _CHUNK_BYTES):
            end = start + _CHUNK_BYTES
            chunk, more = self._ticket.job.answer[start:end], end < self.content_length
            await send({"type": "http.response.body", "body": chunk, "more_body": more})


async def _read_body(receive: Receive, ticket: Ticket, call: Call) -> None:
    """Bytes count as they arrive, so a slow sender holds only what it has sent."""
    job = ticket.job
    job.body = bytearray()
    while (event := await receive())["type"] == "http.request":
        _CHECK_SIZE[call](size := len(job.body) + len(event["body"]), MAX_BODY_BYTES)
        ticket.hold_bytes(size)
        job.body += event["body"]
        if not event.get("more_body"):
            return
    raise CallerLeftError


async def _unless_caller_leaves(receive: Receive, answering: Coroutine[Any, Any, None]) -> None:
    # With the body read, the only event left to receive is the disconnection.
    work, left = asyncio.create_task(answering), asyncio.ensure_future(receive())
    try:
        await asyncio.wait((work, left), return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            raise CallerLeftError
        work.result()
    finally:
        left.cancel()
        work.cancel()
