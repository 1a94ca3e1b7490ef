"""The OpenAPI document: the routes as Litestar sees them, and the types as msgspec does."""

import base64
import inspect
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
from litestar import Litestar
from litestar.handlers import HTTPRouteHandler
from litestar.openapi import OpenAPIConfig, ResponseSpec, spec

from facevalue import errors, schema
from facevalue.problems import STATUSES
from facevalue.server.http.problems import MEDIA_TYPE

_REFERENCE = "#/components/schemas/{name}"
_EXAMPLES = Path(__file__).parents[1] / "web" / "examples"
_FILE = {"type": "string", "format": "binary"}
_ABOUT_FORMS = (
    "Any field of the JSON request may be added. Lists repeat or use commas; objects are JSON "
    "text, or dotted names such as `demographics.age`."
)


def _bodies(traits: list[str]) -> dict[str, Any]:
    """Litestar knows only of bodies that it parses itself, and of one media type for each."""
    photos = [base64.b64encode(each.read_bytes()).decode() for each in sorted(_EXAMPLES.iterdir())]
    return {
        "/predict": _body(
            schema.PredictRequest,
            {"traits": traits, "include": ["advice"], "image": photos[0]},
            {"image": _FILE | {"description": "The photo's file."}},
        ),
        "/compare": _body(
            schema.CompareRequest,
            {"traits": traits, "images": photos},
            {"images": {"type": "array", "items": _FILE, "description": "Each photo's file."}},
        ),
    }


def _body(kind: type, example: dict[str, Any], files: dict[str, Any]) -> dict[str, Any]:
    traits = _schemas_of([kind])[kind.__name__]["properties"]["traits"]
    form = {
        "type": "object",
        "description": _ABOUT_FORMS,
        "required": [*files],
        "properties": files | {"traits": traits | {"examples": [example["traits"]]}},
    }
    request = {"$ref": _REFERENCE.format(name=kind.__name__)}
    content = {
        "application/json": {"schema": request, "example": example},
        "multipart/form-data": {"schema": form},
    }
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


def openapi_document(routes: list[HTTPRouteHandler], traits: list[str]) -> dict[str, Any]:
    """`traits` are for the examples, which must succeed whatever the bundle."""
    config = OpenAPIConfig(
        title="facevalue",
        version=version("facevalue"),
        description="Predicts the first impressions that viewers form of a face, and the camera's "
        "distance and angle. It predicts viewers' biases, never what a person is.\n\n"
        "Open a call and press **Execute** to run its example. To send a photo of your own, choose "
        "`multipart/form-data`. Each field is described under **Schema**. If the server has keys, "
        "give one under **Authorize**.",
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
    for path, body in _bodies(traits).items():
        document["paths"][path]["post"]["requestBody"] = body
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
        for field in each.get("properties", {}).values():
            _flatten_nullable(field)
            for typed in (field, field.get("items", {})):
                if "enum" in typed:
                    typed.setdefault("type", "string")
            # Client generators take a field with a default to be always present.
            if (default := field.pop("default", None)) not in (None, [], {}):
                field["description"] = f"{field.get('description', '')} Default: {default}.".strip()
    return schemas


def _flatten_nullable(field: dict[str, Any]) -> None:
    """A viewer folds the alternatives away, and a number's limits with them."""
    match field.get("anyOf"):
        case [{"type": str(kind)} as usual, {"type": "null"}] if "enum" not in usual:
            del field["anyOf"]
            field.update(usual | field | {"type": [kind, "null"]})
