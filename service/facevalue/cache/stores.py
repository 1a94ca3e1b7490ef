"""Stores for cached analyses. A store may forget or fail at any time; that is only a miss."""

import logging
import re
import secrets
import threading
from typing import Protocol

import redis
from cachetools import TTLCache

from facevalue.cache.redis_clients import Client, connect
from facevalue.cache.ring import SharedRing
from facevalue.errors import SetupError
from facevalue.metrics import Metrics
from facevalue.pipeline.analysis import Analysis, pack, unpack
from facevalue.settings import Settings

_log = logging.getLogger(__name__)

_END_OF_WORDS = re.compile(r"[^A-Za-z -]")
_UPKEEP_EVERY_S = 1.0
_OBJECT_BYTES = 600  # about what Python adds to an entry, and to each of its faces


class Store(Protocol):
    in_process: bool  # so reading never waits

    def get(self, key: str) -> Analysis | None: ...
    def put(self, key: str, analysis: Analysis) -> None: ...
    def close(self) -> None: ...


def open_store(settings: Settings, metrics: Metrics, ring: SharedRing | None = None) -> Store:
    """`ring` is what a server's processes share, if there are several."""
    metrics.cache_up.set(1)
    if settings.cache_ttl_s == 0:
        return NoStore()
    if settings.redis_url:
        return RedisStore(settings.redis_url.get_secret_value(), settings.cache_ttl_s, metrics)
    if ring:
        return SharedStore(ring, settings.cache_ttl_s)
    return MemoryStore(settings.cache_mb * 2**20, settings.cache_ttl_s)


class NoStore:
    in_process = False

    def get(self, key: str) -> None:
        return None

    def put(self, key: str, analysis: Analysis) -> None:
        pass

    def close(self) -> None:
        pass


class _TendedStore:
    """Runs `_tend` in the background until closed."""

    def __init__(self) -> None:
        self._closed = threading.Event()
        threading.Thread(target=self._keep_tending, name="cache", daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def _keep_tending(self) -> None:
        while not self._closed.wait(_UPKEEP_EVERY_S):
            self._tend()

    def _tend(self) -> None:
        raise NotImplementedError


class MemoryStore(_TendedStore):
    in_process = True

    def __init__(self, most_bytes: int, ttl_s: float) -> None:
        self._entries: TTLCache[str, Analysis] = TTLCache(most_bytes, ttl_s, getsizeof=_size_of)
        self._lock = threading.Lock()
        super().__init__()

    def get(self, key: str) -> Analysis | None:
        with self._lock:
            return self._entries.get(key)

    def put(self, key: str, analysis: Analysis) -> None:
        if _size_of(analysis) <= self._entries.maxsize:
            with self._lock:
                self._entries[key] = analysis

    def _tend(self) -> None:
        # Entries are biometric, so they must go on time even when no request comes.
        with self._lock:
            self._entries.expire()


def _size_of(analysis: Analysis) -> int:
    return _OBJECT_BYTES + sum(
        _OBJECT_BYTES + len(face.landmark_bytes) + len(face.embedding_bytes)
        for face in analysis.faces
    )


class SharedStore(_TendedStore):
    in_process = True

    def __init__(self, ring: SharedRing, ttl_s: float) -> None:
        self._ring = ring
        self._ttl_s = ttl_s
        super().__init__()

    def get(self, key: str) -> Analysis | None:
        stored = self._ring.get(_number_of(key))
        return unpack(key, stored) if stored else None

    def put(self, key: str, analysis: Analysis) -> None:
        self._ring.put(_number_of(key), pack(key, analysis))

    def _tend(self) -> None:
        self._ring.wipe_older_than(self._ttl_s)


def _number_of(key: str) -> int:
    """A key ends in a hash. `unpack` checks the rest of it."""
    return int(key[-16:], 16)


class RedisStore(_TendedStore):
    """When Redis does not answer, requests pass it by until a background probe finds it well.
    When it answers with an error they carry on, since one that is full can still be read."""

    in_process = False

    def __init__(self, url: str, ttl_s: int, metrics: Metrics) -> None:
        self._url = url
        self._ttl_s = ttl_s
        self._metrics = metrics
        self._redis: Client | None = None
        self._answers = False
        self._fault: str | None = None
        self._probe()
        super().__init__()

    def get(self, key: str) -> Analysis | None:
        stored = self._command("GET", key)
        return unpack(key, stored) if isinstance(stored, bytes) else None

    def put(self, key: str, analysis: Analysis) -> None:
        self._command("SET", key, pack(key, analysis), "EX", self._ttl_s)

    def close(self) -> None:
        super().close()
        if self._redis:
            self._redis.close()

    def _command(self, *words: str | bytes | int) -> object:
        if not (self._redis and self._answers):
            return None
        try:
            return self._redis.execute_command(*words)  # type: ignore[no-untyped-call]
        except Exception as error:  # a peer that is not Redis can raise anything from the parser
            if not str(error).startswith("WRONGTYPE"):  # garbage, which the next write replaces
                self._failed(error)
            return None

    def _tend(self) -> None:
        if self._fault:
            self._probe()

    def _probe(self) -> None:
        """Does what requests do. A PING would pass on a replica, or with the wrong ACL."""
        try:
            self._redis = self._redis or connect(self._url)
            key = f"facevalue:probe:{secrets.token_hex(4)}"  # in a cluster, on any node
            self._redis.get(key)
            self._redis.set(key, b"", px=1)
        except Exception as error:
            self._failed(error)
            return
        if self._fault:
            _log.info("Redis is back")
        self._answers, self._fault = True, None
        self._metrics.cache_up.set(1)

    def _failed(self, error: Exception) -> None:
        self._answers = isinstance(error, redis.ResponseError)
        self._metrics.cache_up.set(0)
        self._metrics.cache_errors.inc()
        if (fault := _described(error)) != self._fault:
            _log.warning("Redis failed (%s); serving without it", fault)
        self._fault = fault


def _described(error: Exception) -> str:
    if isinstance(error, SetupError):
        return str(error)
    if isinstance(error, redis.ResponseError):
        # Past its first words, Redis may quote the command, password and all.
        return f"{type(error).__name__}: {_END_OF_WORDS.split(str(error))[0].strip()}"
    return type(error).__name__
