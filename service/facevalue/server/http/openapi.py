"""The OpenAPI document: the routes as Litestar sees them, and the types as msgspec does."""

import inspect
from collections import defaultdict
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import msgspec
from litestar import Litestar
from litestar.handlers import HTTPRouteHandler
from litestar.openapi import OpenAPIConfig, ResponseSpec, spec

from facevalue import errors, schema
from facevalue.problems import STATUSES
from facevalue.server.http.problems import MEDIA_TYPE

_REFERENCE = "#/components/schemas/{name}"
_FILE = {"type": "string", "format": "binary"}
_EXAMPLE_TRAITS = ["trustworthy", "easy to talk to"]


@dataclass
class PredictOperation(spec.Operation):
    """Litestar knows only of bodies that it parses itself, and of one media type for each."""

    def __post_init__(self) -> None:
        self.request_body = _body(schema.PredictRequest, {"image": _FILE})


@dataclass
class CompareOperation(spec.Operation):
    def __post_init__(self) -> None:
        files = {"images": {"type": "array", "items": _FILE}}
        self.request_body = _body(schema.CompareRequest, files)


def _body(kind: type, files: dict[str, Any]) -> Any:
    traits = {"type": "array", "items": {"type": "string"}}
    form = {"type": "object", "required": [*files], "properties": files | {"traits": traits}}
    request = {"$ref": _REFERENCE.format(name=kind.__name__)}
    content = {"application/json": {"schema": request}, "multipart/form-data": {"schema": form}}
    return {"required": True, "content": content}


def refusals(*codes: str) -> dict[int, ResponseSpec]:
    meanings = defaultdict(list)
    for code in codes:
        meaning = inspect.getdoc(type(errors.error_for(code, "", [])))
        meanings[STATUSES[code]].append(f"`{code}`: {meaning}")
    return {
        status: ResponseSpec(
            schema.Problem,
            generate_examples=False,
            description=" ".join(each),
            media_type=MEDIA_TYPE,
        )
        for status, each in meanings.items()
    }


def openapi_document(routes: list[HTTPRouteHandler]) -> dict[str, Any]:
    config = OpenAPIConfig(
        title="facevalue",
        version=version("facevalue"),
        description="Predicts the first impressions that viewers form of a face, and the camera's "
        "distance and angle. It predicts viewers' biases, never what a person is.",
        servers=[spec.Server(url=".")],  # beside this document, under whatever prefix
        security=[{}, {"bearer": []}, {"header": []}],
        components=spec.Components(
            security_schemes={
                "bearer": spec.SecurityScheme(type="http", scheme="bearer"),
                "header": spec.SecurityScheme(
                    "apiKey", name="X-API-Key", security_scheme_in="header"
                ),
            }
        ),
    )
    described = Litestar(routes, openapi_config=config, logging_config=None).openapi_schema
    document: dict[str, Any] = described.to_schema()
    answers = [getattr(schema, name) for name in document["components"]["schemas"]]
    kinds = [schema.PredictRequest, schema.CompareRequest, *answers]  # in the order of reading
    document["components"]["schemas"] = _schemas_of(kinds)
    return document


def _schemas_of(kinds: list[type]) -> dict[str, Any]:
    """By msgspec, which checks requests. Litestar's leave out the types' docstrings, and that
    unknown fields are refused."""
    _, schemas = msgspec.json.schema_components(kinds, ref_template=_REFERENCE)
    for each in schemas.values():
        if "description" in each:
            each["description"] = " ".join(each["description"].split())
        # Client generators take a field with a default to be always present.
        for field in each.get("properties", {}).values():
            if (default := field.pop("default", None)) not in (None, [], {}):
                field["description"] = f"{field.get('description', '')} Default: {default}.".strip()
    return schemas
