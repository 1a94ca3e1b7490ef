"""Tells which pictures are copies of an earlier one: the same, resized or recompressed.

The signs of a fingerprint's random projections are the keys of a hash table, which gives a bounded
number of candidates however large the archive (multi-probe locality-sensitive hashing; Lv et al.
2007). The nearest few are then compared block by block.
"""

import hashlib
from collections.abc import Callable

import numpy as np

from facevalue.arrays import Floats
from facevalue.batch.fingerprints import DETAIL_SIZE, Fingerprint

_TABLES, _KEY_BITS = 6, 30
_UNSURE_BITS = 4  # each key is looked up with its weakest bits set every way
_LATEST_OF_A_KEY = 16
_MOST_COMPARED, _NEAR_BITS = 4, _TABLES * _KEY_BITS // 4
_PROJECTIONS = (
    np.random.RandomState(0).normal(size=(_TABLES * _KEY_BITS, DETAIL_SIZE)).astype(np.float32)
)
_BITS = 1 << np.arange(_KEY_BITS, dtype=np.int64)
_FLIPS = (np.arange(2**_UNSURE_BITS) >> np.arange(_UNSURE_BITS)[:, None]) & 1
_TABLE_MARKS = np.arange(_TABLES, dtype=np.int64)[:, None] << _KEY_BITS
_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing


class Originals:
    """The first picture of each kind. `fingerprint_at` fetches one again, so few stay in memory."""

    def __init__(self, most: int, fingerprint_at: Callable[[int], bytes]) -> None:
        self._fingerprint_at = fingerprint_at
        self._identical: dict[bytes, int] = {}
        self._numbers: list[int] = []
        self._signs = np.zeros((most, (len(_PROJECTIONS) + 7) // 8), np.uint8)
        # Each slot starts a chain of keys, latest first. Key k belongs to original k // _TABLES.
        self._slot_bits = (4 * _TABLES * most).bit_length()
        self._latest = np.full(2**self._slot_bits, -1, np.int32)
        self._previous = np.full(_TABLES * most, -1, np.int32)

    def first_like(self, number: int, fingerprint: bytes) -> int:
        """The number of the picture's original, which is its own if it is the first."""
        digest = hashlib.blake2b(fingerprint, digest_size=12).digest()
        if digest not in self._identical:
            self._identical[digest] = self._find_or_add(number, Fingerprint.unpacked(fingerprint))
        return self._identical[digest]

    def _find_or_add(self, number: int, fingerprint: Fingerprint) -> int:
        if fingerprint.warped:  # a slight warp changes less than compression does
            return number
        projected = _PROJECTIONS @ fingerprint.detail
        slots, signs = self._slots(projected.reshape(_TABLES, -1)), np.packbits(projected > 0)
        for earlier in self._nearest(slots, signs):
            if fingerprint.unlikeness(Fingerprint.unpacked(self._fingerprint_at(earlier))) < 1:
                return earlier
        self._signs[len(self._numbers)] = signs
        for key, slot in enumerate(slots[:, 0], _TABLES * len(self._numbers)):
            self._previous[key], self._latest[slot] = self._latest[slot], key
        self._numbers.append(number)
        return number

    def _slots(self, projected: Floats) -> np.ndarray:
        """(tables, probes): a table's first probe is the picture's own key."""
        weakest = np.argsort(np.abs(projected))[:, :_UNSURE_BITS]
        keys = ((projected > 0) @ _BITS)[:, None] ^ (_BITS[weakest] @ _FLIPS) | _TABLE_MARKS
        return np.asarray(keys.astype(np.uint64) * _SCRAMBLER >> np.uint64(64 - self._slot_bits))

    def _nearest(self, slots: np.ndarray, signs: np.ndarray) -> list[int]:
        keys, found = self._latest[slots.ravel()], set()
        for _ in range(_LATEST_OF_A_KEY):
            if not len(keys := keys[keys >= 0]):
                break
            found.update((keys // _TABLES).tolist())
            keys = self._previous[keys]
        places = sorted(found)
        differing = np.bitwise_count(self._signs[places] ^ signs).sum(axis=1)
        order = np.argsort(differing, kind="stable")[:_MOST_COMPARED]
        return [self._numbers[places[each]] for each in order if differing[each] < _NEAR_BITS]
