"""The FaceValue service's calls."""

import asyncio
import time
from functools import partial
from typing import Any

import grpc

from facevalue.errors import OverloadedError
from facevalue.protobuf.messages import to_message
from facevalue.server.admission import AT_CAPACITY, Ticket
from facevalue.server.comparing import compare
from facevalue.server.gateway import Call, Gateway
from facevalue.server.grpc import wire
from facevalue.server.grpc.calls import (
    Context,
    abort,
    answering,
    hang_up_after,
    metadata_of,
    when_over,
)
from facevalue.server.grpc.memory_watch import MemoryWatch
from facevalue.server.grpc.reading import Reader
from facevalue.server.grpc.streams import Stream, Streams
from facevalue.settings import Settings
from facevalue.v1 import facevalue_pb2 as proto

SERVICE_NAME = "facevalue.v1.FaceValue"
# Refusals that leave together share wake-ups and writes, which are much of their cost.
_REFUSE_EVERY_S = 0.04


class Service:
    def __init__(self, gateway: Gateway, settings: Settings) -> None:
        self._gateway = gateway
        memory = MemoryWatch(gateway.admission, settings)
        self._reader = Reader(gateway.admission, memory)
        self._streams = Streams()

    def handler(self) -> grpc.GenericRpcHandler:
        # On the wire a unary call is a stream of one. Taking it as a stream lets us refuse a call
        # before its message is read.
        one, many = grpc.stream_unary_rpc_method_handler, grpc.stream_stream_rpc_method_handler
        return grpc.method_handlers_generic_handler(
            SERVICE_NAME,
            {
                "Predict": one(partial(self._answer, "predict")),
                "Compare": one(partial(self._answer, "compare")),
                "PredictStream": many(self._predict_stream),
                "ListTraits": one(self._list_traits),
                "GetModel": one(self._get_model),
            },
        )

    def end_streams(self) -> None:
        self._streams.end_all()

    async def _list_traits(self, _: Any, context: Context) -> bytes:
        headers, name = metadata_of(context)
        async with answering(context, name):
            self._gateway.keys.check(headers)
        traits = self._gateway.predictor.traits()
        return to_message(traits, proto.ListTraitsResponse).SerializeToString()

    async def _get_model(self, _: Any, context: Context) -> bytes:
        headers, name = metadata_of(context)
        async with answering(context, name):
            self._gateway.keys.check(headers)
        model = self._gateway.predictor.model()
        return to_message(model, proto.GetModelResponse).SerializeToString()

    async def _answer(self, call: Call, _: Any, context: Context) -> bytes:
        gateway, (headers, name) = self._gateway, metadata_of(context)
        if gateway.must_refuse(headers, self._reader.likely_size(context)):
            gateway.record("grpc", name, OverloadedError.code)
            await asyncio.sleep(-time.monotonic() % _REFUSE_EVERY_S)
            await abort(context, name, OverloadedError(AT_CAPACITY))
        ticket = gateway.ticket()
        when_over(context, ticket.release)
        async with answering(context, name), gateway.request("grpc", name, headers, call):
            await self._reader.read_call(context, ticket)
            if call == "compare":
                await compare(gateway, ticket, wire.parse_comparison, wire.encode_comparison)
            else:
                await self._predict(ticket)
            ticket.hold_answer(wire.COPIES_WHILE_SENT * len(ticket.job.answer))
        when_over(context, hang_up_after(gateway.timeout_s, context))
        return ticket.job.answer

    async def _predict(self, ticket: Ticket) -> None:
        parse = partial(wire.parse, wire.take_out_image(ticket.job))
        if not self._gateway.answer_at_once(ticket.job, parse, wire.encode_answer):
            await self._gateway.answer_on_worker(ticket, parse, wire.encode_answer)

    async def _predict_stream(self, _: Any, context: Context) -> None:
        headers, name = metadata_of(context)
        async with answering(context, name):
            self._gateway.keys.check(headers)
            await self._streams.run(Stream(self._gateway, self._reader, context, headers, name))
