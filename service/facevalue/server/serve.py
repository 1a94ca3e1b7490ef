"""Starts both transports over one predictor in each process, and drains them on a signal."""

import asyncio
import gc
import logging
import math
import os
import signal
import socket
import ssl
import sys
import threading
from collections.abc import Callable
from functools import partial
from types import FrameType

import uvicorn

from facevalue.cache.stores import open_store
from facevalue.errors import SetupError
from facevalue.metrics import Metrics
from facevalue.pipeline.memory_gate import return_large_blocks_when_freed
from facevalue.predictor import Predictor
from facevalue.runtime import usable_cores
from facevalue.server.access import check_exposure
from facevalue.server.connection_limits import KEEP_ALIVE_S, most_connections
from facevalue.server.gateway import Gateway
from facevalue.server.grpc.server import GrpcServer
from facevalue.server.http.app import build_app
from facevalue.server.http.connections import Connection, Connections
from facevalue.server.logs import configure_logs, native_lines_as_logs
from facevalue.server.processes import process_count, supervise
from facevalue.server.siblings import Siblings
from facevalue.server.tracing import Tracing
from facevalue.settings import Settings

_log = logging.getLogger(__name__)

# After the last request's time is up. The chart's grace period allows 5 s.
_LAST_CALL_S = 3
# Connections fall unevenly on processes, so each may use this many times its share of the cores.
_SHARES = 2

_Ready = Callable[[int], None]  # takes the gRPC port


def serve(settings: Settings) -> None:
    configure_logs(settings.log_level)
    return_large_blocks_when_freed()
    _check_tls(settings)
    with _bound(settings.host, settings.http_port, "--http-port") as listener:
        check_exposure(settings, listener.getsockname()[0])
        # Found out now, not after a first run's download.
        _bound(settings.host, settings.grpc_port, "--grpc-port").close()
        announce, cores = partial(_announce, settings, listener), settings.threads or usable_cores()
        if (count := process_count(settings, cores)) == 1:
            _serve_one(settings, listener, announce)
        else:
            _serve_several(settings, count, cores, listener.getsockname()[1], announce)
    _log.info("stopped")


def _serve_several(
    settings: Settings, count: int, cores: int, http_port: int, announce: _Ready
) -> None:
    siblings = Siblings(count, settings)
    with _bound(settings.host, settings.grpc_port, "--grpc-port") as reserved:
        grpc_port = reserved.getsockname()[1]
        threads = min(cores, _SHARES * math.ceil(cores / count))
        each = settings.model_copy(update={"threads": threads, "grpc_port": grpc_port})

        def serve_sibling(number: int, ready: Callable[[], None]) -> None:
            siblings.become(number)
            with _bound(settings.host, http_port, "--http-port", share=True) as listener:
                _serve_one(each, listener, lambda _: ready(), siblings)

        supervise(count, serve_sibling, partial(announce, grpc_port))


def _serve_one(
    settings: Settings, listener: socket.socket, ready: _Ready, siblings: Siblings | None = None
) -> None:
    metrics = Metrics(Tracing(settings.otlp_endpoint).span) if settings.otlp_endpoint else Metrics()
    store = open_store(settings, metrics, siblings.cache if siblings else None)
    gateway = Gateway(Predictor(settings, metrics, store=store), settings, metrics)
    if siblings:
        siblings.join(gateway)
    connections = Connections(most_connections(), settings.request_timeout_s)
    config = uvicorn.Config(
        build_app(gateway, settings),
        http=partial(Connection, connections),  # type: ignore[arg-type]
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        server_header=False,
        proxy_headers=False,
        ssl_certfile=settings.tls_cert,
        ssl_keyfile=settings.tls_key,
        timeout_keep_alive=KEEP_ALIVE_S,
        timeout_lame_duck=settings.drain_s,
        timeout_graceful_shutdown=int(settings.request_timeout_s) + 1,
    )
    gc.freeze()  # or every full collection would go through all that start-up has loaded
    with native_lines_as_logs(), asyncio.Runner(loop_factory=config.get_loop_factory()) as runner:
        runner.run(_serve_both(gateway, settings, config, listener, ready, bool(siblings)))
        if gateway.workers.busy():  # with work that no caller waits for
            _exit_within(_LAST_CALL_S)
        gateway.close()


async def _serve_both(
    gateway: Gateway,
    settings: Settings,
    config: uvicorn.Config,
    listener: socket.socket,
    ready: _Ready,
    share_port: bool,
) -> None:
    grpc_server = GrpcServer(gateway, settings, share_port=share_port)
    http_server = _HttpServer(config)
    grpc_port = await grpc_server.start(_host_of(listener))
    listener.listen(config.backlog)
    ready(grpc_port)

    async def stop_grpc_too() -> None:
        await http_server.told_to_stop.wait()
        gateway.stopping = True
        _exit_within(settings.drain_s + settings.request_timeout_s + _LAST_CALL_S)
        await grpc_server.drain()

    await asyncio.gather(http_server.serve([listener]), stop_grpc_too())


def _announce(settings: Settings, listener: socket.socket, grpc_port: int) -> None:
    scheme, http_port = "https" if settings.tls_cert else "http", listener.getsockname()[1]
    ports = {"http_port": http_port, "grpc_port": grpc_port}
    _log.info("ready at %s://%s:%d", scheme, _host_of(listener), http_port, extra=ports)


def _host_of(listener: socket.socket) -> str:
    address: str = listener.getsockname()[0]
    return f"[{address}]" if ":" in address else address


def _exit_within(seconds: float) -> None:
    """Python would wait for a stuck worker for ever."""

    def give_up() -> None:
        _log.warning("stopped, with work unfinished")
        os._exit(0)

    timer = threading.Timer(seconds, give_up)
    timer.daemon = True
    timer.start()


class _HttpServer(uvicorn.Server):
    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.told_to_stop = asyncio.Event()
        self._loop = asyncio.get_running_loop()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # Uvicorn's own handler would raise the signal again before gRPC had finished draining.
        self.force_exit = self.should_exit and sig == signal.SIGINT
        self.should_exit = True
        self._loop.call_soon_threadsafe(self.told_to_stop.set)


def _bound(host: str, port: int, option: str, *, share: bool = False) -> socket.socket:
    """Not listening yet: until the models are warm, callers are refused rather than kept
    waiting."""
    listener = socket.socket(
        socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP
    )
    if sys.platform == "win32":  # where SO_REUSEADDR would let two servers share the port
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
    else:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, share)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise SetupError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another {option} or --host."
        ) from None
    return listener


def _check_tls(settings: Settings) -> None:
    if settings.tls_cert is None and settings.tls_key is None:
        return
    if settings.tls_cert is None or settings.tls_key is None:
        raise SetupError("TLS needs both FACEVALUE_TLS_CERT and FACEVALUE_TLS_KEY.")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(
            settings.tls_cert, settings.tls_key, ""
        )
    except ssl.SSLError:
        raise SetupError(
            "The TLS files must be a PEM certificate and its unencrypted key."
        ) from None
