"""The HTTP routes."""

from functools import partial
from typing import Any

from litestar import Litestar, Request, Response, get, post
from litestar.config.cors import CORSConfig
from litestar.handlers import HTTPRouteHandler
from litestar.openapi import ResponseSpec
from litestar.response.base import ASGIResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from facevalue.errors import OverloadedError
from facevalue.problems import STATUSES
from facevalue.schema import Comparison, ModelInfo, Prediction, TraitList
from facevalue.server.access import LocalCallers
from facevalue.server.gateway import Gateway
from facevalue.server.http.front import Front
from facevalue.server.http.openapi import openapi_document, refusals
from facevalue.server.http.pages import pages
from facevalue.server.http.predict import answer, headers_of
from facevalue.server.http.problems import handle_exception
from facevalue.settings import Settings

_AnyRequest = Request[Any, Any, Any]
# The others are one photo's problem, and do not fail the call.
_COMPARE_CODES = [
    each for each in STATUSES if each not in ("invalid_image", "no_face", "unsupported_warp")
]


def build_app(gateway: Gateway, settings: Settings) -> Front:
    api = [*_calls(gateway), *_probes(gateway)]
    example_traits = gateway.predictor.traits().default_traits[:2]
    cors = CORSConfig(
        allow_origins=settings.cors_origins,
        allow_methods=["GET", "POST"],
        allow_headers=["Authorization", "X-API-Key", "X-Request-ID"],
        expose_headers=["Retry-After", "X-Request-ID"],
    )
    app = Litestar(
        [*api, pages(openapi_document(api, example_traits))],
        exception_handlers={Exception: handle_exception, 500: handle_exception},
        cors_config=cors if settings.cors_origins else None,
        # Litestar's own routes for it load their viewer from a CDN, and answer 404 in HTML.
        openapi_config=None,
        logging_config=None,
        debug=False,
    )
    return Front(app, gateway, LocalCallers(settings, cors.is_origin_allowed), settings.root_path)


def _calls(gateway: Gateway) -> list[HTTPRouteHandler]:
    keyed = refusals("unauthenticated", "forbidden")

    @post(
        "/predict",
        status_code=200,
        request_max_body_size=None,  # `answer` gives the same error as gRPC does
        operation_id="predict",
        summary="Score every face in a photo, and optionally warp one",
        tags=["Photos"],
        responses={200: _success(Prediction), **refusals(*STATUSES)},
    )
    async def predict(request: _AnyRequest) -> ASGIResponse:
        return await answer(gateway, headers_of(request.scope), request.receive, "predict")

    @post(
        "/compare",
        status_code=200,
        request_max_body_size=None,
        operation_id="compare",
        summary="Rank several photos, and say how sure that is, why, and what to try",
        tags=["Photos"],
        responses={200: _success(Comparison), **refusals(*_COMPARE_CODES)},
    )
    async def compare(request: _AnyRequest) -> ASGIResponse:
        return await answer(gateway, headers_of(request.scope), request.receive, "compare")

    @get(
        "/traits",
        operation_id="listTraits",
        summary="Traits that are always understood",
        tags=["Model"],
        response_description="Success.",
        responses=keyed,
    )
    async def traits(request: _AnyRequest) -> TraitList:
        gateway.keys.check(request.headers)
        return gateway.predictor.traits()

    @get(
        "/model",
        operation_id="getModel",
        summary="The bundle, its viewer fields and limits",
        tags=["Model"],
        response_description="Success.",
        responses=keyed,
    )
    async def model(request: _AnyRequest) -> ModelInfo:
        gateway.keys.check(request.headers)
        return gateway.predictor.model()

    return [predict, compare, traits, model]


def _success(kind: type) -> ResponseSpec:
    return ResponseSpec(kind, generate_examples=False, description="Success.")


def _probes(gateway: Gateway) -> list[HTTPRouteHandler]:
    probe = partial(get, tags=["Running it"], response_description="Success.")
    failing = refusals("overloaded")

    def check_workers() -> None:
        if gateway.workers.stuck():
            raise OverloadedError("A worker is stuck. Restart the server.")

    @probe("/livez", operation_id="live", summary="Whether it still works", responses=failing)
    async def live() -> str:
        check_workers()
        return "ok"

    @probe("/readyz", operation_id="ready", summary="Whether to send it traffic", responses=failing)
    async def ready() -> str:
        check_workers()
        if gateway.stopping:
            raise OverloadedError("The server is stopping.")
        return "ok"

    @probe(
        "/metrics", operation_id="metrics", summary="Prometheus metrics", media_type="text/plain"
    )
    async def metrics() -> Response[bytes]:
        text = generate_latest(gateway.metrics.registry)
        return Response(text, headers={"Content-Type": CONTENT_TYPE_LATEST})

    return [live, ready, metrics]
