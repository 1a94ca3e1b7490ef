"""Analyses each image once: across requests through the cache, and within those in flight."""

import hashlib
import threading
from weakref import WeakValueDictionary

from facevalue.analyser import Analyser, Wanted
from facevalue.analysis import RECORD_VERSION, Analysis, pack, unpack
from facevalue.cache import Store
from facevalue.metrics import Metrics


class _Flight:
    """Shared by the requests that hold one image at the same moment."""

    def __init__(self) -> None:
        self.turn = threading.Lock()
        self.analysis: Analysis | None = None


class CachedAnalyser:
    def __init__(self, analyser: Analyser, store: Store, version: str, metrics: Metrics) -> None:
        self._analyser = analyser
        self._store = store
        self._prefix = f"facevalue:{RECORD_VERSION}:{version}:"
        self._hits, self._misses = (metrics.cache_lookups.labels(each) for each in ("hit", "miss"))
        self._flights: WeakValueDictionary[str, _Flight] = WeakValueDictionary()
        self._flights_lock = threading.Lock()

    def analyse(self, image: bytes, wanted: Wanted) -> Analysis:
        key = self._prefix + hashlib.sha256(image).hexdigest()
        with self._flights_lock:
            flight = self._flights.setdefault(key, _Flight())
        with flight.turn:
            known = flight.analysis or self._stored(key)
            if known and all(known.faces[index].embedding_bytes for index in wanted(known)):
                self._hits.inc()
                return known
            self._misses.inc()
            flight.analysis = self._analyser.analyse(image, wanted, known)
            self._store.put(key, pack(key, flight.analysis))
            return flight.analysis

    def _stored(self, key: str) -> Analysis | None:
        stored = self._store.get(key)
        return unpack(key, stored) if isinstance(stored, bytes) else None
