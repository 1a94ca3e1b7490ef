"""The threads that run the predictor, and whether one of them is stuck."""

import contextvars
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from facevalue.errors import FaceValueError

_Result = TypeVar("_Result")


class Workers:
    def __init__(self, threads: int, stuck_after_s: float) -> None:
        self._pool = ThreadPoolExecutor(threads, "predict")
        self._stuck_after_s = stuck_after_s
        self._busy_since: dict[int, float] = {}
        self.stuck_elsewhere: Callable[[], bool] = lambda: False  # in another of the processes

    def submit(self, work: Callable[[], _Result]) -> Future[_Result | FaceValueError]:
        return self._pool.submit(contextvars.copy_context().run, self._run, work)

    def busy(self) -> bool:
        return bool(self._busy_since)

    def stuck(self) -> bool:
        """A thread cannot be interrupted, so only a restart brings it back."""
        return self.stuck_here() or self.stuck_elsewhere()

    def stuck_here(self) -> bool:
        now = time.monotonic()
        return now - min(self._busy_since.copy().values(), default=now) > self._stuck_after_s

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _run(self, work: Callable[[], _Result]) -> _Result | FaceValueError:
        self._busy_since[threading.get_ident()] = time.monotonic()
        try:
            return work()
        except FaceValueError as error:
            # A copy, since the traceback would keep the photo until the next garbage collection.
            return type(error)(error.detail, error.traits)
        finally:
            del self._busy_since[threading.get_ident()]
