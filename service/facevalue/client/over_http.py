"""The client's HTTP transport."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
import msgspec

from facevalue.client.calls import Answer, Call, WrongServerError
from facevalue.errors import DeadlineExceededError, FaceValueError, UnreachableError, error_for
from facevalue.schema import Options, Problem, TraitList

# What a proxy in front of the server means by each status.
_PROXY_CODES = {
    401: "unauthenticated",
    403: "forbidden",
    408: "deadline_exceeded",
    413: "too_large",
    429: "overloaded",
}


class HttpTransport:
    def __init__(self, url: str, headers: dict[str, str], ca_file: Path | None) -> None:
        self._client = httpx.Client(base_url=url, headers=headers, verify=_trust(ca_file))

    def send(self, call: Call[Answer], timeout: float) -> Answer:
        with _translated():
            return _answer(call, self._client.request(**_request(call), timeout=timeout))

    def close(self) -> None:
        self._client.close()


class AsyncHttpTransport:
    def __init__(self, url: str, headers: dict[str, str], ca_file: Path | None) -> None:
        self._client = httpx.AsyncClient(base_url=url, headers=headers, verify=_trust(ca_file))

    async def send(self, call: Call[Answer], timeout: float) -> Answer:
        with _translated():
            return _answer(call, await self._client.request(**_request(call), timeout=timeout))

    async def close(self) -> None:
        await self._client.aclose()


def _trust(ca_file: Path | None) -> ssl.SSLContext | bool:
    return ssl.create_default_context(cafile=ca_file) if ca_file else True


def _request(call: Call[Any]) -> dict[str, Any]:
    if call.options is None:
        return {"method": "GET", "url": "traits" if call.answer is TraitList else "model"}
    one = isinstance(call.options, Options)
    photos = {"image": call.images[0]} if one else {"images": call.images}
    body = msgspec.json.encode({**msgspec.structs.asdict(call.options), **photos})
    headers = {"content-type": "application/json"}
    return {
        "method": "POST",
        "url": "predict" if one else "compare",
        "content": body,
        "headers": headers,
    }


def _answer(call: Call[Answer], response: httpx.Response) -> Answer:
    try:
        if response.is_success:
            return msgspec.json.decode(response.content, type=call.answer)
        problem = msgspec.json.decode(response.content, type=Problem)
    except msgspec.DecodeError:
        raise _foreign_error(response) from None
    raise error_for(problem.code, problem.detail, problem.traits)


def _foreign_error(response: httpx.Response) -> FaceValueError:
    detail = (
        "Something other than facevalue, such as a proxy, answered: "
        f"HTTP {response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}."
    )
    if code := _PROXY_CODES.get(response.status_code):
        return error_for(code, detail, [])
    return UnreachableError(detail) if response.is_server_error else WrongServerError(detail)


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except httpx.TimeoutException:
        raise DeadlineExceededError("The server did not answer in time.") from None
    except httpx.TransportError as error:
        raise UnreachableError(f"Could not reach the server: {error}") from None
