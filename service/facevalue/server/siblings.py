"""What one server's processes know of each other, so that any of them can answer for all."""

import pickle
import threading
import time
from collections.abc import Iterator
from typing import NamedTuple

from prometheus_client import CollectorRegistry, Metric
from prometheus_client.registry import Collector

from facevalue.cache.ring import SharedRing
from facevalue.server.gateway import Gateway
from facevalue.settings import Settings

_STATUS_BYTES = 2**20
_TELL_EVERY_S = 0.5


class _Status(NamedTuple):
    stuck: bool
    metrics: list[Metric]


class Siblings(Collector):
    """Made before the fork. `cache` is for the analyses."""

    def __init__(self, count: int, settings: Settings) -> None:
        self.cache = SharedRing(count, settings.cache_mb * 2**20)
        self._statuses = SharedRing(count, _STATUS_BYTES)
        self._count = count

    def become(self, number: int) -> None:
        self.cache.writer = self._statuses.writer = number

    def join(self, gateway: Gateway) -> None:
        """From now on, the gateway's metrics and probes are those of all the processes."""
        own, workers = gateway.metrics.registry, gateway.workers

        def tell() -> None:
            status = _Status(workers.stuck_here(), list(own.collect()))
            self._statuses.put(self._statuses.writer, pickle.dumps(status))

        def keep_telling() -> None:
            while True:
                time.sleep(_TELL_EVERY_S)
                tell()

        tell()
        threading.Thread(target=keep_telling, name="siblings", daemon=True).start()
        workers.stuck_elsewhere = lambda: any(each.stuck for each in self._all().values())
        gateway.metrics.registry = CollectorRegistry()
        gateway.metrics.registry.register(self)

    def collect(self) -> Iterator[Metric]:
        merged: dict[str, Metric] = {}
        for number, status in self._all().items():
            for metric in status.metrics:
                samples, metric.samples = metric.samples, []
                merged.setdefault(metric.name, metric).samples += [
                    each._replace(labels=each.labels | {"process": str(number)}) for each in samples
                ]
        yield from merged.values()

    def _all(self) -> dict[int, _Status]:
        told = {number: self._statuses.get(number) for number in range(self._count)}
        return {number: pickle.loads(each) for number, each in told.items() if each}
