"""Load generators. They share the server's cores, so they do as little as they can."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import grpc
import numpy as np
import psutil
import pybase64
import uvloop

from facevalue.v1 import facevalue_pb2 as proto
from facevalue.v1.facevalue_pb2_grpc import FaceValueStub

_MOST_BYTES_OUTSTANDING = 1e9


@dataclass
class Outcome:
    seconds: float = 0
    latencies: list[float] = field(default_factory=list)
    statuses: Counter[object] = field(default_factory=Counter)

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds

    def ms(self, percentile: float) -> float:
        return float(np.percentile(self.latencies, percentile) * 1000)

    async def time(self, call) -> None:
        started = time.perf_counter()
        self.statuses[status := await call] += 1
        if status == 200:
            self.latencies.append(time.perf_counter() - started)


def json_body(image: bytes, fields: bytes = b"") -> bytes:
    return b'{%b"image":"%b"}' % (fields, pybase64.b64encode(image))


class Http:
    """Posts bodies over kept-alive connections."""

    def __init__(self, port: int) -> None:
        self._port, self._idle = port, []

    async def __call__(self, body: bytes) -> int:
        reader, writer = (
            self._idle.pop()
            if self._idle
            else await asyncio.open_connection("127.0.0.1", self._port)
        )
        head = b"POST /predict HTTP/1.1\r\nHost: 127.0.0.1\r\n"
        head += b"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n"
        writer.writelines([head % len(body), body])
        answer = (await reader.readuntil(b"\r\n\r\n")).lower()
        await reader.readexactly(int(answer.split(b"content-length:")[1].split(b"\r")[0]))
        await writer.drain()
        self._idle.append((reader, writer))
        return int(answer[9:12])


class Grpc:
    def __init__(self, port: int) -> None:
        self._port, self._stub = port, None

    async def __call__(self, image: bytes) -> object:
        self._stub = self._stub or FaceValueStub(
            grpc.aio.insecure_channel(f"127.0.0.1:{self._port}")
        )
        try:
            await self._stub.Predict(proto.PredictRequest(image=image))
        except grpc.RpcError as error:
            return error.code().name
        return 200


def closed_loop(send, payloads: Iterator[bytes], callers: int, seconds: float) -> Outcome:
    """Each caller sends its next request when the last is answered. A tenth more is warm-up."""

    async def run() -> Outcome:
        for span in (seconds / 10, seconds):
            outcome, started = Outcome(), time.perf_counter()
            await asyncio.gather(*(caller(outcome, started + span) for _ in range(callers)))
            outcome.seconds = time.perf_counter() - started
        return outcome

    async def caller(outcome: Outcome, until: float) -> None:
        while time.perf_counter() < until:
            await outcome.time(send(next(payloads)))

    return uvloop.run(run())


def open_loop(send, payloads: Iterator[bytes], rate: float, seconds: float) -> Outcome:
    """Requests arrive on schedule, unless the generator itself has too many bytes outstanding."""

    async def run() -> Outcome:
        outcome, started = Outcome(), time.perf_counter()
        async with asyncio.TaskGroup() as calls:
            for number in range(int(rate * seconds)):
                if (early := started + number / rate - time.perf_counter()) > 0:
                    await asyncio.sleep(early + 0.01)
                if (
                    len(asyncio.all_tasks()) * len(payload := next(payloads))
                    < _MOST_BYTES_OUTSTANDING
                ):
                    calls.create_task(outcome.time(send(payload)))
                else:
                    outcome.statuses["not sent"] += 1
        outcome.seconds = time.perf_counter() - started
        return outcome

    return uvloop.run(run())


def resident_mb(pid: int, *, peak: bool = False) -> int:
    """Of a process and its children."""
    name, process = "VmHWM:" if peak else "VmRSS:", psutil.Process(pid)
    total = 0
    for each in (process, *process.children(recursive=True)):
        with open(f"/proc/{each.pid}/status") as status:
            total += sum(int(line.split()[1]) for line in status if line.startswith(name))
    return total // 1024
