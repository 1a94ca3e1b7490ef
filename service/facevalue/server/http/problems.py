"""Errors as RFC 9457 problem documents."""

import logging
from http import HTTPStatus
from typing import Any

import msgspec
from litestar import Request, Response
from litestar.exceptions import HTTPException
from litestar.response.base import ASGIResponse

from facevalue.errors import FaceValueError
from facevalue.problems import problem_of
from facevalue.schema import Problem
from facevalue.server.gateway import RETRY_AFTER_S

_log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": str(RETRY_AFTER_S)}}


def problem_response(error: FaceValueError, headers: dict[str, str] | None = None) -> ASGIResponse:
    problem = problem_of(error)
    return _respond(problem, {**(headers or {}), **_HEADERS.get(problem.status, {})})


def handle_exception(_: Request[Any, Any, Any], error: Exception) -> Response[bytes]:
    sent = _response_to(error)
    return Response(sent.body, status_code=sent.status_code, headers=dict(sent.headers))


def _response_to(error: Exception) -> ASGIResponse:
    if isinstance(error, FaceValueError):
        return problem_response(error)
    if isinstance(error, HTTPException) and error.status_code < HTTPStatus.INTERNAL_SERVER_ERROR:
        status = HTTPStatus(error.status_code)
        problem = Problem("about:blank", status.phrase, status, status.name.lower(), "See /docs.")
        return _respond(problem, error.headers or {})
    _log.error("unexpected failure", exc_info=error)
    return problem_response(FaceValueError("An internal error."))


def _respond(problem: Problem, headers: dict[str, str]) -> ASGIResponse:
    body = msgspec.json.encode(problem)
    return ASGIResponse(
        body=body, status_code=problem.status, media_type=MEDIA_TYPE, headers=headers
    )
