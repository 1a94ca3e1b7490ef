"""Memory that forked processes share, with no file behind it and no lock between them."""

import mmap
import struct
import threading
import time
import zlib
from collections import deque

_SLOTS = 2**20
_OFFSET = struct.Struct("<Q")
_HEADER = struct.Struct("<QII")  # the key, the value's length and its checksum


class SharedRing:
    """Values by number. Make it before forking, then give each process its own `writer`.

    Each writes only to its own part, over its oldest values. A reader may meet a value that is
    half overwritten; the checksum makes that a miss.
    """

    def __init__(self, writers: int, bytes_each: int) -> None:
        self.writer = 0
        self._size = bytes_each
        self._values = mmap.mmap(-1, writers * bytes_each)
        self._index = mmap.mmap(-1, _SLOTS * _OFFSET.size)
        self._written: deque[tuple[int, int, float]] = deque()  # start, length, time
        self._total = 0
        self._lock = threading.Lock()

    def get(self, key: int) -> bytes | None:
        (offset,) = _OFFSET.unpack_from(self._index, key % _SLOTS * _OFFSET.size)
        start = offset + _HEADER.size
        if start > len(self._values):
            return None
        found, length, checksum = _HEADER.unpack_from(self._values, offset)
        if found != key or not length:
            return None
        value = self._values[start : start + length]
        return value if zlib.crc32(value) == checksum else None

    def put(self, key: int, value: bytes) -> None:
        record = _HEADER.pack(key, len(value), zlib.crc32(value)) + value
        if len(record) > self._size:
            return
        with self._lock:
            if self._total % self._size + len(record) > self._size:
                self._total += -self._total % self._size
            start, self._total = self._total, self._total + len(record)
            while self._written and self._written[0][0] < self._total - self._size:
                self._wipe_oldest()
            offset = self._offset(start)
            self._values[offset : offset + len(record)] = record
            self._written.append((start, len(record), time.monotonic()))
            _OFFSET.pack_into(self._index, key % _SLOTS * _OFFSET.size, offset)

    def wipe_older_than(self, seconds: float) -> None:
        with self._lock:
            while self._written and self._written[0][2] < time.monotonic() - seconds:
                self._wipe_oldest()

    def _wipe_oldest(self) -> None:
        start, length, _ = self._written.popleft()
        offset = self._offset(start)
        self._values[offset : offset + length] = bytes(length)

    def _offset(self, position: int) -> int:
        return self.writer * self._size + position % self._size
