"""The gRPC server, with standard health and reflection."""

import asyncio

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from facevalue.errors import SetupError
from facevalue.limits import MAX_BODY_BYTES
from facevalue.server.connection_limits import KEEP_ALIVE_S, head_timeout_s, most_connections
from facevalue.server.gateway import Gateway
from facevalue.server.grpc.service import SERVICE_NAME, Service
from facevalue.settings import Settings

_OPTIONS = (
    ("grpc.max_receive_message_length", MAX_BODY_BYTES),
    # Otherwise the window grows until whole photos are buffered for calls not yet admitted.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.http2.lookahead_bytes", 128 * 1024),
    # Clients look the name up again when they reconnect, and so find new replicas.
    ("grpc.max_connection_age_ms", 120_000),
    ("grpc.max_connection_idle_ms", KEEP_ALIVE_S * 1000),
    ("grpc.keepalive_time_ms", KEEP_ALIVE_S * 1000),  # a peer that has died answers no ping
)
_HEALTH_EVERY_S = 1


class GrpcServer:
    def __init__(self, gateway: Gateway, settings: Settings, *, share_port: bool) -> None:
        self._settings = settings
        self._service = Service(gateway, settings)
        self._health = health.aio.HealthServicer()
        self._workers = gateway.workers
        options = (
            *_OPTIONS,
            # On by default, when a second server would share the port in silence.
            ("grpc.so_reuseport", int(share_port)),
            ("grpc.max_allowed_incoming_connections", most_connections()),
            ("grpc.server_handshake_timeout_ms", int(head_timeout_s(gateway.timeout_s) * 1000)),
        )
        self._server = grpc.aio.server(handlers=[self._service.handler()], options=options)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        names = (SERVICE_NAME, health.SERVICE_NAME, reflection.SERVICE_NAME)
        reflection.enable_server_reflection(names, self._server)

    async def start(self, host: str) -> int:
        settings, address = self._settings, f"{host}:{self._settings.grpc_port}"
        try:
            if settings.tls_cert and settings.tls_key:
                pair = (settings.tls_key.read_bytes(), settings.tls_cert.read_bytes())
                port = self._server.add_secure_port(address, grpc.ssl_server_credentials([pair]))
            else:
                port = self._server.add_insecure_port(address)
        except RuntimeError:
            raise SetupError(f"Cannot listen on {address}. Choose another --grpc-port.") from None
        await self._health.set(SERVICE_NAME, health_pb2.HealthCheckResponse.SERVING)
        await self._server.start()
        self._reporting = asyncio.create_task(self._report_health())
        return port

    async def drain(self) -> None:
        await self._health.enter_graceful_shutdown()
        await asyncio.sleep(self._settings.drain_s)
        self._service.end_streams()
        await self._server.stop(self._settings.request_timeout_s)

    async def _report_health(self) -> None:
        was_stuck, answers = False, health_pb2.HealthCheckResponse
        while True:
            await asyncio.sleep(_HEALTH_EVERY_S)
            if (stuck := self._workers.stuck()) != was_stuck:
                for name in (health.OVERALL_HEALTH, SERVICE_NAME):
                    await self._health.set(name, answers.NOT_SERVING if stuck else answers.SERVING)
            was_stuck = stuck
