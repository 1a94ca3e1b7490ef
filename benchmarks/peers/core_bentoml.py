"""Our predictor and cache behind BentoML: a worker for each core, with no access log."""

import os

import bentoml
import msgspec
import pybase64

from facevalue import Predictor, Settings


@bentoml.service(workers=int(os.environ["CORES"]), logging={"access": {"enabled": False}})
class Core:
    def __init__(self):
        self.predictor = Predictor(Settings(threads=1))

    @bentoml.api
    def predict(self, image: str, traits: list[str], demographics: dict[str, float]) -> dict:
        answer = self.predictor.predict(
            pybase64.b64decode(image), traits=traits, demographics=demographics
        )
        return msgspec.to_builtins(answer)
