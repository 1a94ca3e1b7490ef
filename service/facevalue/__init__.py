"""Predicts the first impressions that viewers form of a face: their biases, not the person."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from facevalue.client import AsyncClient, Client
    from facevalue.errors import FaceValueError
    from facevalue.predictor import Predictor
    from facevalue.settings import Settings

__all__ = ["AsyncClient", "Client", "FaceValueError", "Predictor", "Settings"]

# Loaded on first use, so that a client or `--help` never waits for model code.
_HOMES = {
    "AsyncClient": "client",
    "Client": "client",
    "FaceValueError": "errors",
    "Predictor": "predictor",
    "Settings": "settings",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'facevalue' has no attribute {name!r}")
    return getattr(import_module(f"facevalue.{_HOMES[name]}"), name)
