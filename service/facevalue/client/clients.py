"""The synchronous and the asynchronous client."""

import asyncio
import time
from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import tenacity

from facevalue.client import over_grpc, over_http
from facevalue.client.calls import Answer, AsyncTransport, Call, Transport, WrongServerError
from facevalue.errors import OverloadedError, UnreachableError
from facevalue.imaging.inputs import ImageInput, image_bytes
from facevalue.imaging.several import check_total_size, listed
from facevalue.options import CompareArguments, OptionArguments, checked_arguments, options_from
from facevalue.problems import or_problem
from facevalue.schema import CompareOptions, Comparison, ModelInfo, Prediction, Problem, TraitList


class _BaseClient:
    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        *,
        api_key: str | None = None,
        timeout: float = 60,
        retries: int = 4,
        ca_file: str | Path | None = None,
    ) -> None:
        """`url` starts with http://, https://, grpc:// or grpcs://.

        `timeout` is each call's deadline in seconds. Within it, a call that meets an overloaded or
        unreachable server is sent again up to `retries` times.
        """
        if not url.startswith(("http://", "https://", "grpc://", "grpcs://")):
            raise ValueError("The URL must start with http://, https://, grpc:// or grpcs://.")
        self._timeout = timeout
        self._retrying: dict[str, Any] = {
            "retry": tenacity.retry_if_exception_type((OverloadedError, UnreachableError))
            & tenacity.retry_if_not_exception_type(WrongServerError),
            "wait": tenacity.wait_exponential(0.25, 4) + tenacity.wait_random(0, 0.25),
            "stop": tenacity.stop_after_attempt(retries + 1) | tenacity.stop_before_delay(timeout),
            "reraise": True,
        }
        headers = {"authorization": f"Bearer {api_key.strip()}"} if api_key else {}
        self._connect(url, headers, Path(ca_file) if ca_file else None)

    def _connect(self, url: str, headers: dict[str, str], ca_file: Path | None) -> None:
        raise NotImplementedError


class Client(_BaseClient, AbstractContextManager["Client"]):
    _transport: Transport

    def predict(self, image: ImageInput, **options: Unpack[OptionArguments]) -> Prediction:
        """`image` is a path, a file's bytes, a PIL image or an RGB array."""
        return self._send(Call(Prediction, [image_bytes(image)], options_from(options)))

    def compare(
        self, images: Iterable[ImageInput], **options: Unpack[CompareArguments]
    ) -> Comparison:
        """Ranks 2 to 20 images by the first trait."""
        call, problems = _comparison(images, options)
        return _with_problems(self._send(call), problems)

    def traits(self) -> TraitList:
        return self._send(Call(TraitList))

    def model(self) -> ModelInfo:
        return self._send(Call(ModelInfo))

    def close(self) -> None:
        self._transport.close()

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _connect(self, url: str, headers: dict[str, str], ca_file: Path | None) -> None:
        kind = over_grpc.GrpcTransport if url.startswith("grpc") else over_http.HttpTransport
        self._transport = kind(url, headers, ca_file)

    def _send(self, call: Call[Answer]) -> Answer:
        deadline = time.monotonic() + self._timeout
        retrying = tenacity.Retrying(**self._retrying)
        return retrying(lambda: self._transport.send(call, _left_until(deadline)))


class AsyncClient(_BaseClient, AbstractAsyncContextManager["AsyncClient"]):
    """As Client. Make it inside the event loop that will use it."""

    _transport: AsyncTransport

    async def predict(self, image: ImageInput, **options: Unpack[OptionArguments]) -> Prediction:
        data = await asyncio.to_thread(image_bytes, image)
        return await self._send(Call(Prediction, [data], options_from(options)))

    async def compare(
        self, images: Iterable[ImageInput], **options: Unpack[CompareArguments]
    ) -> Comparison:
        call, problems = await asyncio.to_thread(_comparison, images, options)
        return _with_problems(await self._send(call), problems)

    async def traits(self) -> TraitList:
        return await self._send(Call(TraitList))

    async def model(self) -> ModelInfo:
        return await self._send(Call(ModelInfo))

    async def close(self) -> None:
        await self._transport.close()

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    def _connect(self, url: str, headers: dict[str, str], ca_file: Path | None) -> None:
        kind = (
            over_grpc.AsyncGrpcTransport if url.startswith("grpc") else over_http.AsyncHttpTransport
        )
        self._transport = kind(url, headers, ca_file)

    async def _send(self, call: Call[Answer]) -> Answer:
        deadline = time.monotonic() + self._timeout

        async def attempt() -> Answer:
            return await self._transport.send(call, _left_until(deadline))

        return await tenacity.AsyncRetrying(**self._retrying)(attempt)


def _comparison(
    images: Iterable[ImageInput], arguments: CompareArguments
) -> tuple[Call[Comparison], dict[int, Problem]]:
    """An image that cannot be sent keeps its place as an empty one. Its problem is given here."""
    options = checked_arguments(arguments, CompareOptions)
    read = [or_problem(partial(image_bytes, each)) for each in listed(images)]
    sent = [each if isinstance(each, bytes) else b"" for each in read]
    check_total_size(sum(map(len, sent)))
    problems = {index: each for index, each in enumerate(read) if isinstance(each, Problem)}
    return Call(Comparison, sent, options), problems


def _with_problems(comparison: Comparison, problems: dict[int, Problem]) -> Comparison:
    for each in comparison.ranking:
        each.problem = problems.get(each.index, each.problem)
    return comparison


def _left_until(deadline: float) -> float:
    return max(deadline - time.monotonic(), 0.001)
