"""Calls a facevalue server, with the same methods, results and errors as the in-process
Predictor."""

from facevalue.client.clients import AsyncClient, Client

__all__ = ["AsyncClient", "Client"]
