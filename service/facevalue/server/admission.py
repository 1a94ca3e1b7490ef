"""Bounds the work and the bytes that the server has taken on. Used from the event loop only."""

import asyncio
from concurrent.futures import Future
from typing import Any

from facevalue.errors import OverloadedError
from facevalue.server.budget import Budget, Share
from facevalue.server.job import Job
from facevalue.settings import Settings

AT_CAPACITY = "The server is at capacity. Try again in a second."
# Finished work is not thrown away just because uploads have filled their budget.
_ANSWER_OVERDRAFT = 32 * 2**20
# Of the budget for decoding, and on top of it. Job.extra_memory says what it is for.
_LARGE_JOBS_SHARE = 3 / 4
# The largest job takes all but this share of its budget, so a few unread answers do not stop it.
_LEFT_FOR_ANSWERS = 1 / 8
_MOST_OF_QUEUE = 1 / 2


class Admission:
    def __init__(self, settings: Settings, threads: int) -> None:
        self.queue = Budget(settings.queue_per_thread * threads)
        self.transfers = Budget(settings.upload_memory_mb * 2**20)  # bodies and small answers
        self.large_jobs = Budget(int(settings.decode_memory_mb * 2**20 * _LARGE_JOBS_SHARE))

    def has_room(self, byte_count: int = 0) -> bool:
        return self.queue.has_room(1) and self.transfers.has_room(byte_count)

    def check_room(self, byte_count: int = 0) -> None:
        if not self.has_room(byte_count):
            raise OverloadedError(AT_CAPACITY)


class Ticket:
    """All that one request holds, from its first byte until its answer has been sent."""

    def __init__(self, admission: Admission, job: Job) -> None:
        self.job = job
        self.place = Share(admission.queue)
        self.transfer = Share(admission.transfers)
        self.awaits_message = False  # from a gRPC caller
        self.on_worker: Future[Any] | None = None
        self._extra = Share(admission.large_jobs)

    def hold_bytes(self, byte_count: int) -> None:
        if not self.transfer.try_resize(byte_count):
            raise OverloadedError(AT_CAPACITY)

    def join_queue(self, photos: int = 1) -> None:
        """With a place for each photo, but so few that a short queue can still take it."""
        places = min(photos, int(self.place.budget.most * _MOST_OF_QUEUE))
        if not self.place.try_resize(max(places, 1)):
            raise OverloadedError(AT_CAPACITY)

    def hand_over(self, index: int, other: "Ticket") -> None:
        """One of a comparison's images, with the bytes and the place that were held for it."""
        other.job.body = self.job.images.pop(index)
        other.transfer.resize(len(other.job.body))
        self.transfer.resize(sum(map(len, self.job.images.values())))
        other.place.resize(1)
        self.place.resize(min(self.place.size, max(len(self.job.images), 1)))

    async def wait_for_extra(self, byte_count: int) -> None:
        most = int(self._extra.budget.most * (1 - _LEFT_FOR_ANSWERS))
        await self._extra.wait_for(min(byte_count, most))

    def hold_answer(self, byte_count: int) -> None:
        """Trades what the work needed for what its answer does."""
        self.place.resize(0)
        if self._extra.size:
            self._extra.resize(byte_count)
            self.transfer.resize(0)
        elif not self.transfer.try_resize(byte_count, _ANSWER_OVERDRAFT):
            raise OverloadedError(AT_CAPACITY)

    def release(self) -> None:
        """Drops work that has not begun. Work that has keeps its memory until it ends."""
        work = self.on_worker
        if work and not work.done() and not work.cancel():
            asyncio.wrap_future(work).add_done_callback(lambda _: self.release())
            return
        self.job.forget()
        for share in (self.place, self.transfer, self._extra):
            share.resize(0)
