"""A few hundred numbers that survive resizing and recompression, and little else.

They are kept in the journal, which must hold no photo, however small. So each block of a grid gives
only a few fixed random mixes of its detail: enough to show that it changed. Undone, they give no
more than a blurred outline.
"""

from typing import NamedTuple

import cv2
import numpy as np

from facevalue.arrays import Floats
from facevalue.imaging.photo import Photo

_BLOCKS, _BLOCK_SIDE = 8, 6  # each way, and in cells
_SIDE = _BLOCKS * _BLOCK_SIDE
_SAMPLED_SIDE = 288
# Blurs, in cells. The first hides how a copy was resampled; the second parts detail from tone.
_BLUR, _TONE_BLUR = 0.7, 3.0
_WAVES_EACH_WAY, _MIXES_A_BLOCK = 3, 4
_TONES_EACH_WAY = 3
DETAIL_SIZE = _BLOCKS**2 * _MIXES_A_BLOCK
_RECORD = np.dtype(
    [
        ("size", "<u4", 2),
        ("warped", "?"),
        ("tone", "u1", _TONES_EACH_WAY**2),
        ("detail", "<f2", DETAIL_SIZE),
    ]
)

_OUR_MARK = b'xmp:CreatorTool="facevalue"'

# In grey levels, in the worst block. Resizing and compression leave more where a cell has few
# pixels. A colour profile that was dropped shifts the tone.
_DETAIL_NOISE, _DETAIL_NOISE_AT_ONE_PIXEL = 1.7, 6.0
_TONE_NOISE = 12.0
_STRETCH, _ROUNDING_PX = 0.01, 1.5


def _mixes() -> Floats:
    """(blocks, mixes, cells): orthogonal, and made of a block's slowest cosine waves."""
    waves = cv2.dct(np.eye(_BLOCK_SIDE), flags=cv2.DCT_ROWS).T[:_WAVES_EACH_WAY]
    # Journals depend on these numbers, and RandomState's never change.
    random = np.random.RandomState(0).normal(size=(_BLOCKS**2, _WAVES_EACH_WAY**2, _MIXES_A_BLOCK))
    turns, lengths = np.linalg.qr(random)
    turns *= np.sign(np.diagonal(lengths, axis1=1, axis2=2))[:, None]
    return np.asarray(turns.transpose(0, 2, 1) @ np.kron(waves, waves) / _BLOCK_SIDE)


_MIXES = _mixes()


def fingerprint_of(photo: Photo) -> bytes:
    width, height = photo.size
    shrink = min(_SAMPLED_SIDE / max(width, height), 1)
    size = (max(round(width * shrink), _SIDE), max(round(height * shrink), _SIDE))
    to_photo = np.array([[width / size[0], 0, 0], [0, height / size[1], 0]])
    grey = cv2.cvtColor(photo.sample(to_photo, size), cv2.COLOR_RGB2GRAY).astype(np.float32)
    cells = _averaged(_blurred(_averaged(grey, 2 * _SIDE), 2 * _BLUR), _SIDE)
    return fingerprint_of_cells(photo.size, cells, warped=_OUR_MARK in photo.data)


def fingerprint_of_cells(size: tuple[int, int], cells: Floats, *, warped: bool = False) -> bytes:
    detail = (cells - _blurred(cells, _TONE_BLUR)).reshape(_BLOCKS, _BLOCK_SIDE, _BLOCKS, -1)
    mixed = _MIXES @ detail.swapaxes(1, 2).reshape(_BLOCKS**2, -1, 1)
    tone = _averaged(cells, _TONES_EACH_WAY).round()
    return np.array((size, warped, tone.ravel(), mixed.ravel()), _RECORD).tobytes()


class Fingerprint(NamedTuple):
    width: int
    height: int
    warped: bool
    tone: Floats
    detail: Floats

    @classmethod
    def unpacked(cls, packed: bytes) -> "Fingerprint":
        size, warped, tone, detail = np.frombuffer(packed, _RECORD)[0].item()
        return cls(
            int(size[0]), int(size[1]), warped, tone.astype(np.float32), detail.astype(np.float32)
        )

    def unlikeness(self, other: "Fingerprint") -> float:
        """Under 1 for a copy."""
        shortest = min(self.width, self.height, other.width, other.height)
        stretch = abs(self.width * other.height / (self.height * other.width) - 1)
        blocks = np.linalg.norm((self.detail - other.detail).reshape(-1, _MIXES_A_BLOCK), axis=1)
        noise = _DETAIL_NOISE + _DETAIL_NOISE_AT_ONE_PIXEL * min(_SIDE / shortest, 1)
        return max(
            float(blocks.max()) / noise,
            float(np.abs(self.tone - other.tone).max()) / _TONE_NOISE,
            stretch / (_STRETCH + _ROUNDING_PX / shortest),
        )


def _averaged(grey: Floats, side: int) -> Floats:
    return np.asarray(cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA))


def _blurred(grey: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(grey, (0, 0), sigma))
