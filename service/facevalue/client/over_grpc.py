"""The client's gRPC transport."""

from pathlib import Path
from typing import Any

import grpc

from facevalue.client.calls import Answer, Call
from facevalue.protobuf.messages import from_message, option_fields, to_request
from facevalue.protobuf.statuses import error_of
from facevalue.schema import Options, TraitList
from facevalue.v1 import facevalue_pb2 as proto
from facevalue.v1.facevalue_pb2_grpc import FaceValueStub

_OPTIONS = (
    ("grpc.max_receive_message_length", -1),
    ("grpc.lb_policy_name", "round_robin"),  # over every address that a headless Service gives
    ("grpc.max_reconnect_backoff_ms", 1000),
)


class _Channel:
    def __init__(self, api: Any, url: str, headers: dict[str, str], ca_file: Path | None) -> None:
        scheme, target = url.rstrip("/").split("://")
        if scheme == "grpcs":
            credentials = grpc.ssl_channel_credentials(ca_file.read_bytes() if ca_file else None)
            self._channel = api.secure_channel(target, credentials, _OPTIONS)
        else:
            self._channel = api.insecure_channel(target, _OPTIONS)
        self._stub = FaceValueStub(self._channel)
        self._metadata = tuple(headers.items())

    def _invoke(self, call: Call[Any], timeout: float) -> Any:
        settings = {"timeout": timeout, "metadata": self._metadata}
        if isinstance(call.options, Options):
            return self._stub.Predict(to_request(call.images[0], call.options), **settings)
        if call.options:
            request = proto.CompareRequest(images=call.images, **option_fields(call.options))
            return self._stub.Compare(request, **settings)
        if call.answer is TraitList:
            return self._stub.ListTraits(proto.ListTraitsRequest(), **settings)
        return self._stub.GetModel(proto.GetModelRequest(), **settings)


class GrpcTransport(_Channel):
    def __init__(self, url: str, headers: dict[str, str], ca_file: Path | None) -> None:
        super().__init__(grpc, url, headers, ca_file)

    def send(self, call: Call[Answer], timeout: float) -> Answer:
        try:
            return from_message(self._invoke(call, timeout), call.answer)
        except grpc.RpcError as failure:
            raise error_of(failure) from None

    def close(self) -> None:
        self._channel.close()


class AsyncGrpcTransport(_Channel):
    def __init__(self, url: str, headers: dict[str, str], ca_file: Path | None) -> None:
        super().__init__(grpc.aio, url, headers, ca_file)

    async def send(self, call: Call[Answer], timeout: float) -> Answer:
        try:
            return from_message(await self._invoke(call, timeout), call.answer)
        except grpc.RpcError as failure:
            raise error_of(failure) from None

    async def close(self) -> None:
        await self._channel.close()
