"""Runs the server in several processes, since one process runs only one core's worth of Python."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from pathlib import Path

import psutil

from facevalue.errors import SetupError
from facevalue.settings import Settings

_log = logging.getLogger(__name__)

_CORES_A_PROCESS = 4
_MEMORY_A_PROCESS = 2 * 2**30  # what the default budgets add up to
_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)

# Takes the process's number, and what to call once it is listening.
ServeOne = Callable[[int, Callable[[], None]], None]


def process_count(settings: Settings, cores: int) -> int:
    if sys.platform != "linux":  # only there does the kernel spread one port's connections
        if (settings.processes or 1) > 1:
            raise SetupError("FACEVALUE_PROCESSES can be above 1 only on Linux.")
        return 1
    fitting = _memory_limit() // _MEMORY_A_PROCESS
    return settings.processes or max(min(cores // _CORES_A_PROCESS, fitting), 1)


def supervise(count: int, serve_one: ServeOne, all_ready: Callable[[], None]) -> None:
    """Passes signals on. When one process ends they all do, so that a fault is not hidden."""
    context, children, reports = multiprocessing.get_context("fork"), [], []
    for number in range(count):
        report, reporter = context.Pipe(duplex=False)
        children.append(context.Process(target=_child, args=(serve_one, number, reporter)))
        children[-1].start()
        reporter.close()
        reports.append(report)

    told_to_stop = threading.Event()

    def pass_on(number: int, _: object = None) -> None:
        told_to_stop.set()
        for child in children:
            if child.pid and child.is_alive():
                os.kill(child.pid, number)

    for number in _STOP_SIGNALS:
        signal.signal(number, pass_on)
    try:
        for report in reports:
            if failure := report.recv():
                raise SetupError(failure)
        all_ready()
        wait([child.sentinel for child in children])
    except EOFError:
        pass
    finally:
        if unasked := not told_to_stop.is_set():
            pass_on(signal.SIGTERM)
        for child in children:
            child.join()
    if unasked:
        _log.error("a process ended, so the others were stopped")
        raise SystemExit(1)


def _child(serve_one: ServeOne, number: int, reporter: Connection) -> None:
    os.setpgid(0, 0)  # or Ctrl-C would arrive twice: from the terminal, and from the parent
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        serve_one(number, lambda: reporter.send(None))
    except SetupError as error:
        reporter.send(str(error))


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _memory_limit() -> int:
    stated = (path.read_text().strip() for path in map(Path, _CGROUP_LIMITS) if path.exists())
    return min([int(psutil.virtual_memory().total), *map(int, filter(str.isdigit, stated))])
