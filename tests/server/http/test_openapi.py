"""The OpenAPI document, proved with tools that we did not write."""

import base64
import json
import shutil
import subprocess
from pathlib import Path

import httpx
import hypothesis
import msgspec
import pytest
import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from facevalue import schema as types
from tests.support.needs import program
from tests.support.photos import PORTRAIT

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


def test_generated_requests_get_documented_answers_and_no_server_error(server):
    schema, photo = (
        schemathesis.openapi.from_url(f"{server.url}/openapi.json"),
        base64.b64encode(PORTRAIT).decode(),
    )
    statuses = set()
    for mode in schemathesis.GenerationMode:

        @hypothesis.given(schema["/predict"]["POST"].as_strategy(generation_mode=mode))
        @hypothesis.settings(suppress_health_check=list(hypothesis.HealthCheck))
        def check(case):
            if case.media_type == "application/json" and isinstance(case.body, dict):
                case.body["image"] = photo  # or no request would get past decoding
            statuses.add(case.call_and_validate(checks=CHECKS).status_code)

        check()
    assert {200, 400, 422} <= statuses
    for path in ("/traits", "/model", "/livez", "/readyz", "/metrics"):
        schema[path]["GET"].Case().call_and_validate(checks=CHECKS)


def test_every_field_is_described_once_in_the_schema(server):
    described = httpx.get(f"{server.url}/openapi.json").json()["components"]["schemas"]
    calls = [types.PredictRequest, types.Prediction, types.CompareRequest, types.Comparison]
    _, own = msgspec.json.schema_components([*calls, types.TraitList, types.ModelInfo])
    assert described.keys() == own.keys()
    for name, kind in own.items():
        assert kind.get("description"), name
        assert described[name]["properties"].keys() == kind["properties"].keys()
        for field, shown in described[name]["properties"].items():
            assert kind["properties"][field].get("description"), f"{name}.{field}"
            assert shown["description"].startswith(kind["properties"][field]["description"])
    request = described["PredictRequest"]
    assert request["additionalProperties"] is False
    assert request["properties"]["max_faces"]["description"].endswith("Default: 10.")
    assert request["properties"]["focal_length_35mm"]["maximum"] == 2000


@pytest.mark.parametrize("path", ["/predict", "/compare"])
def test_the_examples_succeed_and_are_answered_as_documented(server, path):
    operation = schemathesis.openapi.from_url(f"{server.url}/openapi.json")[path]["POST"]
    example = operation.definition.raw["requestBody"]["content"]["application/json"]["example"]
    case = operation.Case(body=example, media_type="application/json")
    answer = case.call_and_validate(checks=CHECKS).json()
    faces = answer.get("faces") or [each["face"] for each in answer["ranking"]]
    assert [face["warnings"] for face in faces] == [[]] * len(example.get("images", [1]))


def test_a_generated_typescript_client_compiles_and_works(server, predictor, tmp_path):
    folder = shutil.copytree(Path(__file__).parent / "typescript", tmp_path / "client")
    (folder / "photo.jpg").write_bytes(PORTRAIT)
    (folder / "openapi.json").write_bytes(httpx.get(f"{server.url}/openapi.json").content)
    for words in (["install", "--no-audit", "--no-fund"], ["run", "build"]):
        done = subprocess.run([program("npm"), *words], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    printed = subprocess.check_output([program("node"), "client.js", server.url], cwd=folder)
    score = predictor.predict(PORTRAIT, traits=["kind"]).faces[0].impressions[0].score
    assert json.loads(printed) == [score, "image/jpeg", "restricted_trait"]
