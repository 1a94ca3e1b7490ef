"""Downloads a link: whole, within limits, and without pressing a server that is struggling."""

import threading
import time
from collections import defaultdict
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from http import HTTPStatus
from importlib.metadata import version

import httpx
import tenacity

from facevalue.files.sizes import check_size

_SILENCE_S = 15
# After its first seconds, a download must average this many bytes a second.
_GRACE_S, _SLOWEST_RATE = 30, 10_000
_MOST_REDIRECTS = 10
_MOST_ATTEMPTS, _LAST_ATTEMPT_BY_S = 4, 30
_FIRST_WAIT_S, _LONGEST_WAIT_S = 0.5, 60
# A host that is down or turns away this many links in a row is left alone for the longest wait.
_FAILURES_TO_REST = 10
_PASSING = (408, 429, 500, 502, 503, 504)


class _PassingError(OSError):
    """Another attempt may work."""

    def __init__(self, reason: str, *, of_host: bool = False, wait_s: float = 0) -> None:
        super().__init__(reason)
        self.of_host, self.wait_s = of_host, wait_s


@dataclass
class _Host:
    """What one link learns, the others heed. Times are `time.monotonic`'s."""

    not_before: float = 0
    failures: int = 0
    rests_until: float = 0


_hosts: defaultdict[bytes, _Host] = defaultdict(_Host)
_starting = threading.Lock()


def download(url: str, most_bytes: int) -> bytes:
    """Raises OSError, with a reason that never holds the link."""
    try:
        with _starting:
            request = _client().build_request("GET", url)
            host = _hosts[request.url.netloc]
    except (httpx.InvalidURL, UnicodeError):
        raise OSError("it is not a valid link") from None
    if time.monotonic() < host.rests_until:
        raise OSError(f"not tried, since the server failed {_FAILURES_TO_REST} links in a row")
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(
            lambda error: isinstance(error, _PassingError) and error.wait_s <= _LONGEST_WAIT_S
        ),
        stop=tenacity.stop_after_attempt(_MOST_ATTEMPTS)
        | tenacity.stop_after_delay(_LAST_ATTEMPT_BY_S),
        wait=tenacity.wait_exponential(_FIRST_WAIT_S) + tenacity.wait_random(0, _FIRST_WAIT_S),
        reraise=True,
    )
    try:
        body = retrying(_attempt, request, host, most_bytes)
    except OSError as error:
        host.failures = host.failures + 1 if getattr(error, "of_host", False) else 0
        if host.failures >= _FAILURES_TO_REST:
            host.rests_until = time.monotonic() + _LONGEST_WAIT_S
        raise
    host.failures = 0
    return body


@cache
def _client() -> httpx.Client:
    headers = {"User-Agent": f"facevalue/{version('facevalue')}", "Accept-Encoding": "identity"}
    return httpx.Client(headers=headers, timeout=_SILENCE_S)


def _attempt(request: httpx.Request, host: _Host, most_bytes: int) -> bytes:
    while (wait_s := host.not_before - time.monotonic()) > 0:
        time.sleep(wait_s)
    try:
        # By hand, since httpx would read a redirect's body, however long.
        for _ in range(_MOST_REDIRECTS + 1):
            response = _client().send(request, stream=True)
            try:
                if response.next_request is None:
                    _check_status(response, host)
                    return _body(response, most_bytes)
                request = response.next_request
            finally:
                response.close()
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        raise _PassingError(f"cannot connect to the server ({error})", of_host=True) from None
    except httpx.TimeoutException:
        reason = f"timed out, as the server was silent for {_SILENCE_S:g} s"
        raise _PassingError(reason, of_host=True) from None
    except (httpx.NetworkError, httpx.RemoteProtocolError):
        raise _PassingError("the server broke off its answer") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise OSError(f"the link cannot be followed ({type(error).__name__})") from None
    raise OSError(f"the server redirected it more than {_MOST_REDIRECTS} times")


def _check_status(response: httpx.Response, host: _Host) -> None:
    status = response.status_code
    if status == HTTPStatus.OK or status == HTTPStatus.NON_AUTHORITATIVE_INFORMATION:
        return
    reason = f"the server answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
    if status not in _PASSING:
        raise OSError(reason)
    wait_s = _seconds_asked(response.headers.get("Retry-After", ""))
    if wait_s <= _LONGEST_WAIT_S:
        host.not_before = max(host.not_before, time.monotonic() + wait_s)
    else:
        reason += f", and asked for a wait of {wait_s:,.0f} s"
    overloaded = status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
    raise _PassingError(reason, of_host=overloaded, wait_s=wait_s)


def _seconds_asked(retry_after: str) -> float:
    if retry_after.isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return mktime_tz(date) - time.time() if date else 0


def _body(response: httpx.Response, most_bytes: int) -> bytes:
    check_size(int(response.headers.get("Content-Length", 0)), most_bytes)
    body, started = bytearray(), time.monotonic()
    for chunk in response.iter_bytes():
        body += chunk
        check_size(len(body), most_bytes)
        if time.monotonic() - started > _GRACE_S + len(body) / _SLOWEST_RATE:
            raise OSError("timed out, as the server sent it too slowly")
    return bytes(body)
