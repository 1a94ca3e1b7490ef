"""What a photo's EXIF data says about its lens, and how far to believe it."""

import math

import msgspec
from PIL import ExifTags

from facevalue.imaging.decode import opened

FULL_FRAME_DIAGONAL_MM = 43.27
_SENSOR_SHAPES = (4 / 3, 3 / 2, 16 / 9)
_SMALLEST_SENSOR_PIXELS = 2_000_000
_SENSOR_SIDE_MULTIPLE = 8

# The chance that the frame is narrower than the focal length says.
_UNTOUCHED = 0.02
_PERHAPS_CROPPED = 0.4
_CROPPED = 0.95


class Lens(msgspec.Struct, frozen=True, array_like=True):
    focal_px: float
    crop_chance: float


def stated_lens(focal_length_35mm: float, size: tuple[int, int]) -> Lens:
    """The caller's focal length is taken to describe the frame as it was sent."""
    return Lens(focal_length_35mm * math.hypot(*size) / FULL_FRAME_DIAGONAL_MM, _UNTOUCHED)


def exif_lens(data: bytes, size: tuple[int, int]) -> Lens | None:
    with opened(data) as image:
        try:
            tags = image.getexif().get_ifd(ExifTags.IFD.Exif)
            focal = float(tags.get(ExifTags.Base.FocalLengthIn35mmFilm, 0))
            zoom = float(tags.get(ExifTags.Base.DigitalZoomRatio, 1))
            recorded = sorted(
                int(tags.get(side, 0))
                for side in (ExifTags.Base.ExifImageWidth, ExifTags.Base.ExifImageHeight)
            )
        except Exception:  # a damaged tag can raise anything, and the picture is still good
            return None
    if not 5 <= focal <= 2000:
        return None
    return Lens(stated_lens(focal, size).focal_px, _crop_chance(sorted(size), recorded, zoom))


def _crop_chance(size: list[int], recorded: list[int], zoom: float) -> float:
    shape = size[1] / size[0]
    reshaped = recorded[0] > 0 and not math.isclose(shape, recorded[1] / recorded[0], rel_tol=0.01)
    if reshaped or not any(math.isclose(shape, each, rel_tol=0.01) for each in _SENSOR_SHAPES):
        return _CROPPED
    # Editors rewrite the recorded size, so it must also look like a sensor's. A smaller copy may
    # be a resize or a crop, and makers differ on whether the focal length includes digital zoom.
    sensor_like = size[0] * size[1] >= _SMALLEST_SENSOR_PIXELS and not any(
        side % _SENSOR_SIDE_MULTIPLE for side in size
    )
    return _UNTOUCHED if size == recorded and sensor_like and not zoom > 1.01 else _PERHAPS_CROPPED
