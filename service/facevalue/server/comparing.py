"""Runs a comparison as a job for each photo, so that it has the cores, the queue and the memory
on the same terms as that many requests."""

import asyncio
from collections.abc import Callable

from facevalue.errors import FaceValueError
from facevalue.pipeline.ranking import Entry, for_each_photo
from facevalue.problems import problem_of
from facevalue.schema import CompareOptions, Comparison, Options, Prediction, Problem
from facevalue.server.admission import Ticket
from facevalue.server.gateway import Gateway
from facevalue.server.job import ParseSeveral


async def compare(
    gateway: Gateway, ticket: Ticket, parse: ParseSeveral, encode: Callable[[Comparison], bytes]
) -> None:
    job, predictor = ticket.job, gateway.predictor
    outcomes: dict[int, Entry | Problem] = {}

    def take_apart() -> CompareOptions:
        options, problems = job.split(parse)
        outcomes.update(problems)
        predictor.check(for_each_photo(options))
        return options

    async def work_through_photos() -> None:
        while job.images:
            index = min(job.images)
            outcomes[index] = await _outcome(gateway, ticket, index, for_each_photo(options))

    def conclude() -> None:
        job.answer = encode(predictor.rank([outcomes[each] for each in sorted(outcomes)], options))

    ticket.join_queue()
    options = await gateway.on_worker(ticket, take_apart)
    ticket.join_queue(len(job.images))
    async with asyncio.TaskGroup() as lanes:
        for _ in range(predictor.threads):
            lanes.create_task(work_through_photos())
    await gateway.on_worker(ticket, conclude)


async def _outcome(
    gateway: Gateway, whole: Ticket, index: int, options: Options
) -> Entry | Problem:
    entries = []

    def keep(prediction: Prediction) -> bytes:
        entries.append(Entry.of(prediction))
        return b""

    ticket = gateway.ticket()
    try:
        whole.hand_over(index, ticket)
        await gateway.answer_on_worker(ticket, lambda image: (bytes(image), options), keep)
    except FaceValueError as error:
        return problem_of(error)
    finally:
        ticket.release()
    return entries[0]
