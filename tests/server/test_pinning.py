"""Callers who hang up, fall silent or never read, and workers that never finish."""

import base64
import json
import resource
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import grpc
import httpx
import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from facevalue import errors
from facevalue.limits import MAX_IMAGE_BYTES
from facevalue.v1 import facevalue_pb2 as proto
from facevalue.v1.facevalue_pb2_grpc import FaceValueStub
from tests.support.photos import PORTRAIT, admiral, encoded
from tests.support.processes import eventually, serving, upload

MB = 2**20
RIGGED = (sys.executable, Path(__file__).with_name("rigged.py"))
LARGE = PORTRAIT + bytes(30 * MB)
WARP = {"trust_shift": 1}
# Without this, the client's own buffers would take in any answer.
SMALL_WINDOW = [("grpc.http2.bdp_probe", 0), ("grpc.use_local_subchannel_pool", 1)]


@pytest.fixture(scope="module")
def patient(bundle):
    with serving(
        *RIGGED, threads=1, upload_memory_mb=64, decode_memory_mb=64, cache_ttl_s=0
    ) as started:
        yield started


@pytest.fixture(scope="module")
def hasty(bundle):
    with serving(*RIGGED, threads=1, request_timeout_s=3) as started:
        yield started


def resident(server):
    return psutil.Process(server.process.pid).memory_info().rss


def body_of(image, **fields):
    return json.dumps({"image": base64.b64encode(image).decode(), **fields}).encode()


def is_connected(server, port):
    held = psutil.Process(server.process.pid).net_connections()
    return any(each.raddr and each.laddr.port == port for each in held)


@contextmanager
def worker_blocked(server, tmp_path):
    with server.client() as client, ThreadPoolExecutor(1) as pool:
        scored = server.metric("facevalue_stage_seconds_count", stage="score")
        pool.submit(client.predict, PORTRAIT, id=f"block {tmp_path}/go", include=["landmarks"])
        eventually(lambda: server.metric("facevalue_stage_seconds_count", stage="score") > scored)
        try:
            yield
        finally:
            (tmp_path / "go").touch()


@contextmanager
def never_read(server, transport, image, **fields):
    if transport == "http":
        with upload(server, len(body := body_of(image, **fields)), body):
            yield
        return
    with grpc.insecure_channel(server.grpc_target, SMALL_WINDOW) as channel:
        # A unary call is a stream of one, and a stream's client reads only when asked to.
        method = channel.stream_stream(f"/facevalue.v1.FaceValue/{transport}")
        call = method(iter([proto.PredictRequest(image=image, **fields).SerializeToString()]))
        yield
        call.cancel()


def test_callers_who_hang_up_leave_nothing_behind(patient, transport, tmp_path):
    body = body_of(LARGE)
    with worker_blocked(patient, tmp_path):
        before = resident(patient)
        for _ in range(6):
            with ExitStack() as caller:
                if transport == "http":
                    caller.enter_context(upload(patient, len(body), body))
                else:
                    caller.enter_context(never_read(patient, "Predict", LARGE))
                eventually(lambda: patient.metric("facevalue_queue_depth") == 2)
            eventually(lambda: patient.metric("facevalue_queue_depth") == 1)
        assert resident(patient) - before < 100 * MB


def test_refused_photos_leave_nothing_behind(patient, transport):
    before = resident(patient)
    with patient.client(transport) as client:
        for _ in range(6):
            with pytest.raises(errors.InvalidImageError):
                client.predict(bytes(30 * MB))
    assert resident(patient) - before < 100 * MB


def test_streams_of_large_photos_are_held_back_and_all_answered(patient):
    def scored(_):
        with grpc.insecure_channel(patient.grpc_target, SMALL_WINDOW) as channel:
            items = FaceValueStub(channel).PredictStream(iter([request] * 2))
            return [each.result.faces_found for each in items]

    request = proto.PredictRequest(image=LARGE)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(scored, range(4))) == [[1] * 2] * 4


def test_streams_that_all_wake_at_once_are_dropped_before_memory_runs_out(patient, tmp_path):
    def messages():
        yield proto.PredictRequest(image=b"junk").SerializeToString()
        woken.wait()
        yield large

    before, largest = resident(patient), PORTRAIT.ljust(MAX_IMAGE_BYTES)
    woken, large = threading.Event(), proto.PredictRequest(image=largest).SerializeToString()
    with grpc.insecure_channel(patient.grpc_target) as channel:
        method = channel.stream_stream("/facevalue.v1.FaceValue/PredictStream")
        streams = [method(messages()) for _ in range(16)]
        assert all(next(each) for each in streams)
        with worker_blocked(patient, tmp_path):
            woken.set()
            eventually(lambda: any(each.done() for each in streams))
        outcomes = set()
        for each in streams:
            with suppress(grpc.RpcError):
                list(each)
            outcomes.add(each.code())
    assert outcomes - {grpc.StatusCode.OK} == {grpc.StatusCode.UNAVAILABLE}
    eventually(lambda: resident(patient) - before < 300 * MB, 20)
    with patient.client("grpc", retries=4) as client:
        assert client.predict(LARGE).faces


@pytest.mark.parametrize("call", ["http", "Predict", "PredictStream"])
def test_an_unread_warp_holds_up_large_warps_and_nothing_else(patient, call):
    photo, warp = encoded(admiral().resize((1280, 1500))), WARP | {"format": "png"}
    answered = patient.metric("facevalue_requests_total", code="ok")
    with patient.client() as client, ThreadPoolExecutor(1) as pool:
        with never_read(patient, call, photo, warp=warp, id=f"pad {45 * MB}"):
            eventually(lambda: patient.metric("facevalue_requests_total", code="ok") > answered)
            waiting = pool.submit(client.predict, photo, warp=warp)
            eventually(lambda: patient.metric("facevalue_queue_depth") == 1)
            assert client.predict(PORTRAIT, warp=WARP).warp
            assert not waiting.done()
        assert waiting.result().warp


def test_connections_that_stall_are_closed(hasty):
    stalls = [
        (hasty.http_port, b""),
        (hasty.http_port, b"GET /livez HTTP/1.1\r\nHo"),
        (hasty.http_port, b"GET /livez HTTP/1.1\r\n\r\nGET /livez HTTP/1.1\r\nHo"),
        (hasty.grpc_port, b""),
        (hasty.grpc_port, b"PRI * HTTP/2.0\r\n"),
    ]
    with ExitStack() as callers:
        for port, sent in stalls:
            callers.enter_context(socket.create_connection(("127.0.0.1", port))).sendall(sent)
        # The quickest warp: one that timed out would get a small answer, and stall nothing.
        fields = {"warp": WARP | {"method": "shape"}, "id": f"pad {20 * MB}"}
        answered = partial(hasty.metric, "facevalue_requests_total", code="ok")
        for count, call in enumerate(("http", "Predict", "PredictStream"), int(answered()) + 1):
            callers.enter_context(never_read(hasty, call, PORTRAIT, **fields))
            eventually(lambda count=count: answered() == count)
        for port in (hasty.http_port, hasty.grpc_port):
            eventually(lambda port=port: not is_connected(hasty, port), 30)


def test_an_endless_header_is_cut_off(patient):
    with socket.create_connection(("127.0.0.1", patient.http_port), 5) as connection:
        connection.sendall(b"GET /livez HTTP/1.1\r\nX-Long: ")
        with pytest.raises(ConnectionError):
            connection.sendall(b"x" * 50 * MB)


def test_more_silent_connections_than_open_files_keep_nobody_out(patient):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with ExitStack() as silent:
        for port in [patient.http_port, patient.grpc_port] * 1100:
            silent.enter_context(socket.create_connection(("127.0.0.1", port)))

        def alive():
            with suppress(httpx.TransportError):
                return httpx.get(f"{patient.url}/livez").is_success

        assert eventually(alive, 8)  # before any of them has timed out
        with patient.client() as client:
            assert client.predict(PORTRAIT).faces


def test_a_stuck_worker_fails_the_probes_and_does_not_hold_up_a_stop(hasty, tmp_path):
    with worker_blocked(hasty, tmp_path), grpc.insecure_channel(hasty.grpc_target) as channel:
        health = health_pb2_grpc.HealthStub(channel).Watch(health_pb2.HealthCheckRequest())
        statuses = health_pb2.HealthCheckResponse
        assert statuses.NOT_SERVING in (each.status for each in health)
        health.cancel()
        for probe in ("livez", "readyz"):
            assert httpx.get(f"{hasty.url}/{probe}").status_code == 503
        hasty.process.terminate()
        assert hasty.process.wait(30) == 0
        assert "work unfinished" in hasty.log()
