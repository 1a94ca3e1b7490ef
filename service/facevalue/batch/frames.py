"""Counts a file's frames or pages, so that a run can say that it scored only one."""

from contextlib import suppress

from PIL import Image

from facevalue.errors import FaceValueError
from facevalue.imaging.formats.boxes import boxes_in
from facevalue.imaging.opening import decodes_reduced, opened

_MOST_PAGES_COUNTED = 1000
_SUBFILE_TYPE, _PREVIEW_OR_MASK = 254, 0b101


def frames_in(image: bytes) -> int:
    with suppress(FaceValueError), opened(image) as file:  # only the first must be sound
        if file.format == "TIFF":
            return _pages_in(file)
        # These two are opened without their animation, so its length is read from the bytes.
        if file.format in ("AVIF", "HEIF") and (track := _track_of(image)):
            place = track.find(b"stsz")
            return max(int.from_bytes(track[place + 12 : place + 16]), 1) if place > 0 else 1
        if file.format == "PNG":
            place = image.find(b"\0\0\0\x08acTL", 0, image.find(b"IDAT"))
            return int.from_bytes(image[place + 8 : place + 12]) if place > 0 else 1
        if not decodes_reduced(file):  # a JPEG's other pictures are previews and depth maps
            return int(getattr(file, "n_frames", 1))
    return 1


def _track_of(image: bytes) -> bytes:
    boxes = boxes_in(memoryview(image))
    return next((bytes(body) for kind, body, _ in boxes if kind == b"moov"), b"")


def _pages_in(file: Image.Image) -> int:
    pages = 1
    with suppress(EOFError):
        for number in range(1, _MOST_PAGES_COUNTED):
            file.seek(number)
            pages += not file.getexif().get(_SUBFILE_TYPE, 0) & _PREVIEW_OR_MASK
    return pages
