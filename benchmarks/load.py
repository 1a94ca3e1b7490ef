"""Load generators. They share the server's cores, so they do as little as they can."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

import grpc
import numpy as np
import psutil
import pybase64
import uvloop

from facevalue.v1 import facevalue_pb2 as proto

_MOST_BYTES_OUTSTANDING = 1e9


@dataclass
class Outcome:
    seconds: float = 0
    generator_cpu_s: float = 0
    latencies: list[float] = field(default_factory=list)
    statuses: Counter[object] = field(default_factory=Counter)

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds

    def rate_with(self, cores: int) -> float:
        """As if the server had also had the part of the cores that the generator took."""
        return self.rate * cores / (cores - self.generator_cpu_s / self.seconds)

    @contextmanager
    def measured(self) -> Iterator[float]:
        started, cpu_s = time.perf_counter(), time.process_time()
        yield started
        self.seconds = time.perf_counter() - started
        self.generator_cpu_s = time.process_time() - cpu_s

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


def grpc_message(image: bytes) -> bytes:
    return proto.PredictRequest(image=image).SerializeToString()


class Grpc:
    """Sends images or, with `serialised`, what `grpc_message` has already made of them."""

    def __init__(self, port: int, *, serialised: bool = False) -> None:
        self._port, self._predict = port, None
        self._serialise = None if serialised else grpc_message

    async def __call__(self, payload: bytes) -> object:
        self._predict = self._predict or grpc.aio.insecure_channel(
            f"127.0.0.1:{self._port}", [("grpc.enable_retries", 0)]
        ).unary_unary("/facevalue.v1.FaceValue/Predict", self._serialise)
        try:
            await self._predict(payload)
        except grpc.RpcError as error:
            return error.code().name
        return 200


def closed_loop(send, payloads: Iterator[bytes], callers: int, seconds: float) -> Outcome:
    """Each caller sends its next request when the last is answered. A tenth more is warm-up."""

    async def run() -> Outcome:
        for span in (seconds / 10, seconds):
            with (outcome := Outcome()).measured() as started:
                await asyncio.gather(*(caller(outcome, started + span) for _ in range(callers)))
        return outcome

    async def caller(outcome: Outcome, until: float) -> None:
        while time.perf_counter() < until:
            await outcome.time(send(next(payloads)))

    return uvloop.run(run())


def threaded_rate(call, payloads: Iterator[bytes], threads: int, seconds: float) -> float:
    """Calls a second from plain threads, as most programs would make them."""

    def caller(_: int) -> int:
        count = 0
        while time.perf_counter() < started + seconds:
            call(next(payloads))
            count += 1
        return count

    with ThreadPoolExecutor(threads) as pool:
        started = time.perf_counter()
        return sum(pool.map(caller, range(threads))) / (time.perf_counter() - started)


def open_loop(send, payloads: Iterator[bytes], rate: float, seconds: float) -> Outcome:
    """Requests arrive on schedule, unless the generator itself has too many bytes outstanding."""

    async def run() -> Outcome:
        with (outcome := Outcome()).measured() as started:
            await send_all(outcome, started)
        return outcome

    async def send_all(outcome: Outcome, started: float) -> None:
        async with asyncio.TaskGroup() as calls:
            for number in range(int(rate * seconds)):
                if (early := started + number / rate - time.perf_counter()) > 0:
                    await asyncio.sleep(early + 0.01)
                outstanding = number - outcome.statuses.total()
                if outstanding * len(payload := next(payloads)) < _MOST_BYTES_OUTSTANDING:
                    calls.create_task(outcome.time(send(payload)))
                else:
                    outcome.statuses["not sent"] += 1

    return uvloop.run(run())


def resident_mb(pid: int, *, peak: bool = False) -> int:
    """Of a process and its children."""
    name, process = "VmHWM:" if peak else "VmRSS:", psutil.Process(pid)
    total = 0
    for each in (process, *process.children(recursive=True)):
        with open(f"/proc/{each.pid}/status") as status:
            total += sum(int(line.split()[1]) for line in status if line.startswith(name))
    return total // 1024
