"""The way from either transport to the predictor's worker threads."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from contextlib import asynccontextmanager
from functools import cache
from typing import Any, Literal, TypeVar

from facevalue.errors import DeadlineExceededError, FaceValueError
from facevalue.metrics import Metrics
from facevalue.predictor import Predictor
from facevalue.server.access import Keys
from facevalue.server.admission import Admission, Ticket
from facevalue.server.job import Encode, Job, Parse
from facevalue.server.workers import Workers
from facevalue.settings import Settings

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")
Call = Literal["predict", "compare"]

RETRY_AFTER_S = 1
# Parsing and hashing this much holds up the event loop for about a millisecond.
_MOST_BYTES_ON_LOOP = 2**20
# A job that needs no more extra memory than this never waits behind a large one.
_SMALL_EXTRA_BYTES = 16 * 2**20
_TIMEOUTS_UNTIL_STUCK = 2


class CallerLeftError(Exception):
    """The caller hung up, so there is nobody to answer."""


class Gateway:
    def __init__(self, predictor: Predictor, settings: Settings, metrics: Metrics) -> None:
        self.predictor = predictor
        self.metrics = metrics
        self.keys = Keys(settings)
        self.admission = Admission(settings, predictor.threads)
        self.timeout_s = settings.request_timeout_s
        self.workers = Workers(predictor.threads, _TIMEOUTS_UNTIL_STUCK * self.timeout_s)
        self.stopping = False
        self._decode_budget = settings.decode_memory_mb * 2**20
        self._counter_of = cache(metrics.requests.labels)
        metrics.queue_depth.set_function(lambda: self.admission.queue.held)

    def ticket(self) -> Ticket:
        """The transport releases it when the answer has been sent, or never will be."""
        return Ticket(self.admission, Job(self.predictor))

    def must_refuse(self, headers: Mapping[str, str], byte_count: int) -> bool:
        """Whether a request would end as `overloaded`. Under overload most do, so the transports
        ask first, and refuse without the cost of `request`."""
        return not self.admission.has_room(byte_count) and self.keys.accept(headers)

    @asynccontextmanager
    async def request(
        self, transport: str, request_id: str, headers: Mapping[str, str], call: Call = "predict"
    ) -> AsyncIterator[None]:
        """Checks the key, limits the time, records the outcome, and lets out only safe errors."""
        started, code = time.perf_counter(), "ok"
        try:
            self.keys.check(headers)
            with self.metrics.span(call, headers):
                async with asyncio.timeout(self.timeout_s):
                    yield
        except FaceValueError as error:
            code = error.code
            raise
        except (asyncio.CancelledError, CallerLeftError):
            code = "cancelled"
            raise
        except TimeoutError:
            code = DeadlineExceededError.code
            raise DeadlineExceededError(f"The request took over {self.timeout_s:g} s.") from None
        except Exception:
            code = FaceValueError.code
            _log.exception("unexpected failure", extra={"request_id": request_id})
            raise FaceValueError(f"An internal error; the log has it as {request_id}.") from None
        finally:
            self.record(transport, request_id, code, time.perf_counter() - started, call)

    def record(
        self, transport: str, request_id: str, code: str, seconds: float = 0, call: Call = "predict"
    ) -> None:
        self._counter_of(transport, code).inc()
        # Under overload a line for each refusal would cost more than the refusal.
        if _log.isEnabledFor(level := logging.DEBUG if code == "overloaded" else logging.INFO):
            fields = {"request_id": request_id, "transport": transport, "code": code}
            _log.log(level, call, extra=fields | {"ms": round(seconds * 1000, 1)})

    def answer_at_once(self, job: Job, parse: Parse, encode: Encode) -> bool:
        """Whether the job is small and was answered from the cache, on the event loop."""
        if len(job.body) <= _MOST_BYTES_ON_LOOP:
            job.answer_from_cache(parse, encode)
        return bool(job.answer)

    async def answer_on_worker(
        self,
        ticket: Ticket,
        parse: Parse,
        encode: Encode,
        earlier: Collection["asyncio.Future[Any]"] = (),
    ) -> None:
        """`earlier` are requests whose answers must be sent first. A large job waits for them,
        or its answer could hold the memory that they need."""
        job = ticket.job

        def run_if_small() -> int:
            if (extra := job.extra_memory(parse, self._decode_budget)) <= _SMALL_EXTRA_BYTES:
                job.run(parse, encode)
            return extra

        ticket.join_queue()
        extra = await self.on_worker(ticket, run_if_small)
        if extra > _SMALL_EXTRA_BYTES:
            if earlier:
                await asyncio.wait(earlier)
            await ticket.wait_for_extra(extra)
            await self.on_worker(ticket, lambda: job.run(parse, encode))

    def close(self) -> None:
        self.workers.close()
        self.predictor.close()

    async def on_worker(self, ticket: Ticket, work: Callable[[], _Result]) -> _Result:
        ticket.on_worker = self.workers.submit(work)
        result: _Result | FaceValueError = await asyncio.wrap_future(ticket.on_worker)
        if isinstance(result, FaceValueError):
            raise result
        return result
