"""Reads files ahead of their turn, so that downloads overlap the scoring."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from blake3 import blake3

from facevalue.files.listing import Item
from facevalue.files.locations import hidden_query, is_url
from facevalue.files.reading import local_stamp, read_location
from facevalue.limits import MAX_IMAGE_BYTES


class Fetched(NamedTuple):
    stamp: str
    digest: bytes | None
    content: bytes | OSError


def stamp_of(item: Item) -> str:
    """Changes when a local file does, or the part of a link that the table does not show."""
    if not is_url(item.location):
        return local_stamp(item.location)
    query = hidden_query(item.location)
    return query and _digest(query.encode(errors="replace")).hex()


def fetch(item: Item) -> Fetched:
    stamp = stamp_of(item)  # first, so that a file which changes meanwhile is read again
    try:
        content = read_location(item.location, MAX_IMAGE_BYTES)
    except OSError as error:
        return Fetched(stamp, None, error)
    return Fetched(stamp, _digest(content), content)


def fetch_all(items: Sequence[Item], at_once: int) -> Iterator[Fetched]:
    """In order. No more than twice `at_once` files wait in memory."""
    if not any(is_url(item.location) for item in items):
        yield from map(fetch, items)
        return
    waiting: deque[Future[Fetched]] = deque()
    with ThreadPoolExecutor(at_once) as pool:
        for item in items:
            waiting.append(pool.submit(fetch, item))
            if len(waiting) > 2 * at_once:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def _digest(content: bytes) -> bytes:
    return blake3(content).digest(16)
