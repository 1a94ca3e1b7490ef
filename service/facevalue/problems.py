"""Errors as RFC 9457 problem documents: HTTP's refusals, and a comparison's failed photos."""

from collections.abc import Callable
from http import HTTPStatus
from typing import TypeVar

from facevalue.errors import FaceValueError, InvalidImageError
from facevalue.schema import Problem

_Result = TypeVar("_Result")

STATUSES = {
    "invalid_request": 400,
    "unauthenticated": 401,
    "forbidden": 403,
    "deadline_exceeded": 408,
    "too_large": 413,
    "invalid_image": 422,
    "no_face": 422,
    "unknown_trait": 422,
    "restricted_trait": 422,
    "unsupported_warp": 422,
    "internal": 500,
    "overloaded": 503,
}


def problem_of(error: FaceValueError | OSError) -> Problem:
    """An OSError is that of a photo's file."""
    if isinstance(error, OSError):
        error = InvalidImageError(f"The file cannot be read: {error.strerror}.")
    status = STATUSES[error.code]
    return Problem(
        "about:blank", HTTPStatus(status).phrase, status, error.code, error.detail, error.traits
    )


def or_problem(work: Callable[[], _Result]) -> _Result | Problem:
    """For work on one photo of several."""
    try:
        return work()
    except (FaceValueError, OSError) as error:
        return problem_of(error)
