"""What every HTTP request passes before Litestar routes it."""

from functools import partial

from litestar.response.base import ASGIResponse
from litestar.types import ASGIApp, HTTPScope, Receive, Scope, Send

from facevalue.errors import ForbiddenError
from facevalue.server.access import LocalCallers
from facevalue.server.gateway import Call, Gateway
from facevalue.server.http.predict import answer, headers_of, quick_refusal
from facevalue.server.http.problems import problem_response

# Each has relative links, which would go astray from below a trailing slash.
_LINKING_PATHS = ("/docs", "/openapi.json")
_CALLS: dict[str, Call] = {"/predict": "predict", "/compare": "compare"}


class Front:
    def __init__(
        self, app: ASGIApp, gateway: Gateway, callers: LocalCallers, root_path: str
    ) -> None:
        self._app = app
        self._gateway = gateway
        self._callers = callers
        self._root_path = root_path.rstrip("/")

    async def __call__(self, scope: HTTPScope, receive: Receive, send: Send) -> None:
        scope = scope.copy()
        if scope["method"] == "HEAD":
            scope["method"] = "GET"  # uvicorn, which has the original, leaves the body out
        # Probes, and an ingress that strips the prefix, come without it.
        if f"{scope['path']}/".startswith(f"{self._root_path}/"):
            scope["path"] = scope["path"].removeprefix(self._root_path) or "/"
        await (self._early_answer(scope) or self._app)(scope, receive, send)

    def _early_answer(self, scope: HTTPScope) -> ASGIApp | None:
        headers, path = headers_of(scope), scope["path"]
        try:
            self._callers.check(headers)
        except ForbiddenError as error:
            return problem_response(error)
        if path.endswith("/") and path[:-1] in _LINKING_PATHS:
            return ASGIResponse(status_code=307, headers={"Location": f"..{path[:-1]}"})
        # Routing would be a fifth of a cached request's time. Only a browser needs what Litestar
        # adds, which is CORS.
        if scope["method"] == "POST" and path in _CALLS and "origin" not in headers:
            refusal = quick_refusal(self._gateway, headers)
            return refusal or partial(self._answer, headers, _CALLS[path])
        return None

    async def _answer(
        self, headers: dict[str, str], call: Call, scope: Scope, receive: Receive, send: Send
    ) -> None:
        response = await answer(self._gateway, headers, receive, call)
        await response(scope, receive, send)
