"""JSON logs that never hold a traceback, or anything that a caller sent."""

import logging
import os
import re
import secrets
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pythonjsonlogger.json import JsonFormatter

_PLAIN_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_STDERR = 2
_LONGEST_NATIVE_LINE = 300


def configure_logs(level: str) -> None:
    # A descriptor of its own, which `native_lines_as_logs` does not redirect.
    handler = logging.StreamHandler(os.fdopen(os.dup(_STDERR), "w"))
    handler.setFormatter(
        JsonFormatter(
            "{levelname}{name}{message}",
            style="{",
            rename_fields={"levelname": "level", "name": "logger"},
            timestamp=True,
        )
    )
    # Our lines name no thread or process, and looking them up is a large part of each one's cost.
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    handler.addFilter(_without_traceback)
    # Libraries' debug lines quote what they send and receive, so the level applies to ours alone.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("facevalue").setLevel(level.upper())
    logging.captureWarnings(True)


@contextmanager
def native_lines_as_logs() -> Iterator[None]:
    """Libraries such as libtiff and gRPC's core write straight to stderr."""
    original, (outlet, inlet) = os.dup(_STDERR), os.pipe()
    # A writer may hold the GIL, which the reader needs: better to lose a line than to deadlock.
    os.set_blocking(inlet, False)
    os.dup2(inlet, _STDERR)
    os.close(inlet)
    reader = threading.Thread(target=_log_lines, args=[outlet], name="stderr", daemon=True)
    reader.start()
    try:
        yield
    finally:
        os.dup2(original, _STDERR)
        os.close(original)
        reader.join(timeout=1)


def _log_lines(descriptor: int) -> None:
    with open(descriptor, errors="replace") as lines:
        for line in filter(None, map(str.strip, lines)):
            logging.getLogger("facevalue.native").warning(line[:_LONGEST_NATIVE_LINE])


def _without_traceback(record: logging.LogRecord) -> bool:
    """An exception's text can quote the request; its kind and place cannot."""
    if record.exc_info and (error := record.exc_info[1]):
        places = traceback.extract_tb(error.__traceback__)[-1:]
        where = "".join(f" at {Path(each.filename).name}:{each.lineno}" for each in places)
        record.fault = f"{type(error).__name__}{where}"
    record.exc_info = record.exc_text = record.stack_info = None
    return True


def request_id(offered: str | None) -> str:
    return offered if offered and _PLAIN_ID.fullmatch(offered) else secrets.token_hex(8)
