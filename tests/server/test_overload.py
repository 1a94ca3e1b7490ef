import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx
import pytest

from facevalue import errors
from facevalue.server.gateway import RETRY_AFTER_S
from tests.support.photos import PORTRAIT, unseen
from tests.support.processes import eventually, serving, upload

SLOW = {
    "include": ["distance_sweep"],
    "warp": {"trust_shift": 1, "distance_m": 0.4, "format": "png"},
}


@pytest.fixture(scope="module")
def small(bundle):
    with serving(threads=1, queue_per_thread=4, upload_memory_mb=64, cache_ttl_s=0) as started:
        yield started


def test_work_beyond_the_queue_is_refused_while_probes_answer(small, transport):
    def attempt(_):
        try:
            return client.predict(PORTRAIT, **SLOW).faces_found
        except errors.OverloadedError as error:
            return error.code

    with small.client(transport) as client, ThreadPoolExecutor(16) as pool:
        outcomes = pool.map(attempt, range(16))
        eventually(lambda: small.metric("facevalue_queue_depth") == 4)
        assert httpx.get(f"{small.url}/readyz").is_success
        assert set(outcomes) == {1, "overloaded"}
    assert small.metric("facevalue_requests_total", transport=transport, code="overloaded") > 0


def test_the_client_retries_until_there_is_room(small, transport):
    with small.client(transport, retries=8) as client, ThreadPoolExecutor(16) as pool:
        assert [each.faces_found for each in pool.map(client.predict, [PORTRAIT] * 16)] == [1] * 16


def test_bytes_beyond_the_budget_are_refused_before_they_are_sent(small):
    with upload(small, 50 * 2**20, bytes(45 * 2**20)), upload(small, 40 * 2**20, b"") as second:
        answer = second.recv(4096).decode()
    assert answer.startswith("HTTP/1.1 503")
    assert "retry-after: 1" in answer.lower()


def test_a_large_call_does_not_make_a_small_one_look_large(small):
    with small.client("grpc") as client:
        client.predict(PORTRAIT + bytes(30 * 2**20))
        with upload(small, 50 * 2**20, bytes(45 * 2**20)):
            time.sleep(RETRY_AFTER_S)
            assert client.predict(PORTRAIT).faces


def test_slow_uploads_hold_no_worker_and_no_place_in_the_queue(small, transport):
    with ExitStack() as stalled, small.client(transport) as client:
        for _ in range(30):
            stalled.enter_context(upload(small, 10**7, b"{"))
        assert client.predict(PORTRAIT).faces


def test_work_whose_caller_has_left_is_dropped(small, transport):
    before = small.metric("facevalue_stage_seconds_count", stage="score")

    def give_up(_):
        with suppress(errors.DeadlineExceededError):
            client.predict(PORTRAIT, **SLOW)

    with small.client(transport, timeout=0.15) as client, ThreadPoolExecutor(4) as pool:
        list(pool.map(give_up, range(4)))
    with small.client(transport) as client:
        client.predict(PORTRAIT)
    assert small.metric("facevalue_stage_seconds_count", stage="score") - before < 4
    assert small.metric("facevalue_queue_depth") == 0


def test_an_upload_that_never_ends_is_timed_out():
    with serving(request_timeout_s=0.3, threads=1) as server, upload(server, 100, b"{") as stalled:
        assert stalled.recv(4096).startswith(b"HTTP/1.1 408")


def test_identical_images_in_flight_are_encoded_once(server, client):
    before, image = server.encodings(), unseen()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(client.predict, [image] * 8))
    assert server.encodings() == before + 1
