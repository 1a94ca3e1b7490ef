"""Where chunks of files are scored: in local processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Any, Protocol, TypeVar

from cachetools import TTLCache

from facevalue.errors import SetupError

_Result = TypeVar("_Result")
_CONNECT_TIMEOUT_S = 20
_FIRST_WORKER_TIMEOUT_S = 300


class Runner(Protocol):
    crashes: tuple[type[BaseException], ...]  # what a future raises when its worker died

    def capacity(self) -> int: ...
    def submit(self, work: Callable[..., _Result], *arguments: Any) -> Future[_Result]: ...
    def close(self) -> None: ...


class LocalRunner:
    """Each process is a pool of its own, so that one's crash does not fail the others' work."""

    crashes: tuple[type[BaseException], ...] = (BrokenProcessPool,)

    def __init__(self, processes: int) -> None:
        self._pools = [_new_pool() for _ in range(processes)]
        self._latest: list[Future[Any] | None] = [None] * processes

    def capacity(self) -> int:
        return len(self._pools)

    def submit(self, work: Callable[..., _Result], *arguments: Any) -> Future[_Result]:
        unused = [slot for slot, future in enumerate(self._latest) if future is None]
        slot = (
            unused or [slot for slot, future in enumerate(self._latest) if future and future.done()]
        )[0]
        try:
            future = self._pools[slot].submit(work, *arguments)
        except BrokenProcessPool:
            self._pools[slot] = _new_pool()
            future = self._pools[slot].submit(work, *arguments)
        self._latest[slot] = future
        return future

    def close(self) -> None:
        for process in multiprocessing.active_children():
            process.kill()
        for pool in self._pools:
            pool.shutdown(cancel_futures=True)


def _new_pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent)


def _follow_parent() -> None:
    """Ctrl-C is the parent's to handle, and a worker must not outlive a parent that is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


class DaskRunner:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise SetupError(
                "--scheduler needs facevalue installed with its `dask` extra."
            ) from None
        self.crashes: tuple[type[BaseException], ...] = (distributed.KilledWorker,)
        try:
            self._client: Any = distributed.Client(
                address, timeout=_CONNECT_TIMEOUT_S, set_as_default=False
            )
            self._client.wait_for_workers(1, _FIRST_WORKER_TIMEOUT_S)
        except (OSError, ValueError) as error:
            raise SetupError(f"No Dask scheduler with workers answered at {address}.") from error
        self._executor = self._client.get_executor(pure=False)
        self._threads: TTLCache[str, int] = TTLCache(1, 5)

    def capacity(self) -> int:
        """Two chunks a thread, so none waits for the network. Workers may come and go."""
        if (threads := self._threads.get("all")) is None:
            threads = self._threads["all"] = sum(self._client.nthreads().values())
        return 2 * max(threads, 1)

    def submit(self, work: Callable[..., _Result], *arguments: Any) -> Future[_Result]:
        # As one opaque callable, or Dask would look for tasks within the arguments.
        future: Future[_Result] = self._executor.submit(partial(work, *arguments))
        return future

    def close(self) -> None:
        self._client.close()
