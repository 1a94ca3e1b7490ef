"""Tells which pictures are copies of an earlier one: the same, resized or recompressed.

Each picture is kept as a tiny grey thumbnail. The signs of its cosine transform are the keys of a
hash table, which gives a bounded number of candidates however large the archive (multi-probe
locality-sensitive hashing; Lv et al. 2007). A candidate is the original only if the two thumbnails
agree everywhere, so a changed smile tells two photos of one sitter apart.
"""

import hashlib
import struct
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from facevalue.arrays import Floats
from facevalue.imaging.photo import Photo

_SIDE = 48
_SAMPLED_SIDE = 288
_BLUR = 0.7  # in cells of the thumbnail; it hides how a copy was resampled
_SIZE = struct.Struct("<2I")

# In grey levels, at the worst cell. Resizing and compression leave more in a picture with few
# pixels to a cell. A changed colour profile shifts whole regions, and so has more room.
_DETAIL_NOISE, _DETAIL_NOISE_AT_ONE_PIXEL = 4.5, 26.0
_TONE_NOISE = 12.0
_TONE_BLUR = 3.0
_ROUNDING_PX = 1.5

_TABLES, _KEY_BITS = 4, 32
_UNSURE_BITS = 4  # each key is looked up with its weakest bits set every way
_LATEST_OF_A_KEY = 16
_MOST_COMPARED = 4
_NEAR = 4.0  # grey levels between two transforms, as a root mean square over the thumbnail
_LOWEST_FREQUENCIES = 6  # these are alike in all the photos of one studio
_BY_FREQUENCY = np.argsort(np.add.outer(np.arange(_SIDE), np.arange(_SIDE)).ravel(), kind="stable")
_WAVES = _BY_FREQUENCY[_LOWEST_FREQUENCIES:][: _TABLES * _KEY_BITS].reshape(-1, _TABLES).T
_BITS = 1 << np.arange(_KEY_BITS, dtype=np.int64)
_FLIPS = (np.arange(2**_UNSURE_BITS) >> np.arange(_UNSURE_BITS)[:, None]) & 1
_TABLE_MARKS = np.arange(_TABLES, dtype=np.int64)[:, None] << _KEY_BITS
_SCRAMBLER = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing


def fingerprint_of(photo: Photo) -> bytes:
    """The photo's size and thumbnail."""
    width, height = photo.size
    shrink = min(_SAMPLED_SIDE / max(width, height), 1)
    size = (max(round(width * shrink), _SIDE), max(round(height * shrink), _SIDE))
    to_photo = np.array([[width / size[0], 0, 0], [0, height / size[1], 0]])
    grey = cv2.cvtColor(photo.sample(to_photo, size), cv2.COLOR_RGB2GRAY).astype(np.float32)
    fine = cv2.resize(grey, (2 * _SIDE, 2 * _SIDE), interpolation=cv2.INTER_AREA)
    cells = cv2.resize(_blurred(fine, 2 * _BLUR), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    return _SIZE.pack(width, height) + cells.round().astype(np.uint8).tobytes()


class _Thumbnail(NamedTuple):
    width: int
    height: int
    cells: Floats

    @classmethod
    def of(cls, fingerprint: bytes) -> "_Thumbnail":
        cells = np.frombuffer(fingerprint, np.uint8, offset=_SIZE.size).reshape(_SIDE, _SIDE)
        width, height = _SIZE.unpack_from(fingerprint)
        return cls(width, height, cells.astype(np.float32))


def _blurred(cells: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(cells, (0, 0), sigma))


def _unlikeness(one: _Thumbnail, other: _Thumbnail) -> float:
    """Under 1 for a copy."""
    shortest = min(one.width, one.height, other.width, other.height)
    stretch = abs(one.width * other.height / (one.height * other.width) - 1)
    difference = one.cells - other.cells
    tone = _blurred(difference, _TONE_BLUR)
    noise = _DETAIL_NOISE + _DETAIL_NOISE_AT_ONE_PIXEL * min(_SIDE / shortest, 1)
    return max(
        float(np.abs(difference - tone).max()) / noise,
        float(np.abs(tone).max()) / _TONE_NOISE,
        stretch / (0.01 + _ROUNDING_PX / shortest),
    )


class Originals:
    """The first picture of each kind. `fingerprint_at` fetches one again, so few stay in memory."""

    def __init__(self, most: int, fingerprint_at: Callable[[int], bytes]) -> None:
        self._fingerprint_at = fingerprint_at
        self._identical: dict[bytes, int] = {}
        self._numbers: list[int] = []
        self._transforms = np.zeros((most, _WAVES.size), np.float16)
        # Each slot starts a chain of keys, latest first. Key k belongs to original k // _TABLES.
        self._slot_bits = (4 * _TABLES * most).bit_length()
        self._latest = np.full(2**self._slot_bits, -1, np.int32)
        self._previous = np.full(_TABLES * most, -1, np.int32)

    def first_like(self, number: int, fingerprint: bytes) -> int:
        """The number of the picture's original, which is its own if it is the first."""
        digest = hashlib.blake2b(fingerprint, digest_size=12).digest()
        if digest not in self._identical:
            self._identical[digest] = self._find_or_add(number, _Thumbnail.of(fingerprint))
        return self._identical[digest]

    def _find_or_add(self, number: int, thumbnail: _Thumbnail) -> int:
        transform = cv2.dct(thumbnail.cells).ravel()[_WAVES] / _SIDE
        slots = self._slots(transform)
        for earlier in self._nearest(slots, transform.ravel()):
            if _unlikeness(thumbnail, _Thumbnail.of(self._fingerprint_at(earlier))) < 1:
                return earlier
        self._transforms[len(self._numbers)] = transform.ravel()
        for key, slot in enumerate(slots[:, 0], _TABLES * len(self._numbers)):
            self._previous[key], self._latest[slot] = self._latest[slot], key
        self._numbers.append(number)
        return number

    def _slots(self, transform: Floats) -> np.ndarray:
        """(tables, probes): a table's first probe is the picture's own key."""
        weakest = np.argsort(np.abs(transform))[:, :_UNSURE_BITS]
        keys = ((transform > 0) @ _BITS)[:, None] ^ (_BITS[weakest] @ _FLIPS) | _TABLE_MARKS
        return np.asarray(keys.astype(np.uint64) * _SCRAMBLER >> np.uint64(64 - self._slot_bits))

    def _nearest(self, slots: np.ndarray, transform: Floats) -> list[int]:
        keys, found = self._latest[slots.ravel()], set()
        for _ in range(_LATEST_OF_A_KEY):
            if not len(keys := keys[keys >= 0]):
                break
            found.update((keys // _TABLES).tolist())
            keys = self._previous[keys]
        places = sorted(found)
        distances = np.linalg.norm(self._transforms[places] - transform, axis=1)
        order = np.argsort(distances, kind="stable")[:_MOST_COMPARED]
        return [self._numbers[places[each]] for each in order if distances[each] < _NEAR]
