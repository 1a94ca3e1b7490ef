"""A comparison has the workers, the queue and the memory on the same terms as single photos."""

import asyncio
import threading

import pytest

from facevalue import Settings
from facevalue.errors import OverloadedError
from facevalue.limits import MAX_IMAGES
from facevalue.metrics import Metrics
from facevalue.schema import CompareOptions
from facevalue.server.comparing import compare
from facevalue.server.gateway import Gateway
from tests.support.photos import PORTRAIT

THREADS = 2


class Held:
    """The real predictor, whose work on a photo waits until it is let go."""

    threads = THREADS

    def __init__(self, predictor):
        self._predictor, self.let_go, self.begun = predictor, threading.Event(), []

    def __getattr__(self, name):
        return getattr(self._predictor, name)

    def run(self, *arguments):
        self.begun.append(None)
        self.let_go.wait(60)
        return self._predictor.run(*arguments)


@pytest.fixture
def gateway(predictor):
    made = Gateway(Held(predictor), Settings(), Metrics())
    yield made
    made.predictor.let_go.set()
    made.workers.close()


def begin(gateway):
    ticket = gateway.ticket()
    ticket.hold_bytes(len(PORTRAIT) * MAX_IMAGES)
    request = ([PORTRAIT] * MAX_IMAGES, CompareOptions())
    return ticket, asyncio.create_task(compare(gateway, ticket, lambda _: request, lambda _: b"ok"))


async def until(check):
    async with asyncio.timeout(60):
        while not check():
            await asyncio.sleep(0.01)


def test_photos_run_side_by_side_and_count_in_the_queue(gateway):
    async def scenario():
        ticket, work = begin(gateway)
        await until(lambda: len(gateway.predictor.begun) == THREADS)
        assert gateway.admission.queue.held == gateway.admission.queue.most // 2 + THREADS
        assert gateway.admission.transfers.held == len(PORTRAIT) * MAX_IMAGES
        gateway.predictor.let_go.set()
        await work
        assert ticket.job.answer == b"ok"

    asyncio.run(scenario())


def test_a_queue_with_room_for_one_photo_refuses_twenty(gateway):
    async def scenario():
        gateway.admission.queue.held = gateway.admission.queue.most - 2
        with pytest.raises(OverloadedError):
            await begin(gateway)[1]
        assert gateway.predictor.begun == []

    asyncio.run(scenario())


def test_when_the_caller_leaves_the_waiting_photos_are_dropped(gateway):
    async def scenario():
        ticket, work = begin(gateway)
        await until(lambda: len(gateway.predictor.begun) == THREADS)
        work.cancel()
        ticket.release()
        await asyncio.wait([work])
        assert gateway.admission.transfers.held == len(PORTRAIT) * THREADS
        gateway.predictor.let_go.set()
        await until(lambda: gateway.admission.queue.held == gateway.admission.transfers.held == 0)
        assert len(gateway.predictor.begun) == THREADS

    asyncio.run(scenario())
