"""What a photo's EXIF data says about its lens, and how far to believe it."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import msgspec
from PIL.ExifTags import IFD, Base

from facevalue.imaging.decode import opened

FULL_FRAME_DIAGONAL_MM = 43.27
_SHORTEST_MM, _LONGEST_MM = 5, 2000
_SENSOR_SHAPES = (4 / 3, 3 / 2, 16 / 9)
_SMALLEST_SENSOR_PIXELS = 2_000_000
_SENSOR_WIDTH_MULTIPLE = 16
_MM_PER_RESOLUTION_UNIT = {2: 25.4, 3: 10.0, 4: 1.0, 5: 0.001}
# Diagonals: of any sensor, of one that gives 3:2 frames, and of one behind a Canon EOS lens.
_SMALLEST_SENSOR_MM, _SMALLEST_WIDE_SENSOR_MM, _SMALLEST_EOS_SENSOR_MM = 4, 15, 25
_LARGEST_SENSOR_MM = 70

# When an app asks an iPhone for a video-sized frame, the focal length comes multiplied by the
# sensor's width over the frame's, as if that were a zoom.
_VIDEO_FRAMES = ([288, 352], [360, 480], [480, 640], [540, 960], [720, 1280], [1080, 1920])
_BACK_SENSOR_PX, _FRONT_SENSOR_PX = 4032, 3088
_PHONE_LENSES_MM = (21, 38)
_LARGEST_CROP_FACTOR = 12.5
# Up to this width no other reading is likely, so the true focal length need not confirm it.
_SMALL_FRAME_PX = 640
_DEFLATED_ERROR = 0.08

# The chance that the frame is narrower than the focal length says.
_UNTOUCHED = 0.02
_PERHAPS_CROPPED = 0.3
_CROPPED = 0.95

_Tags = Mapping[int, Any]


class Lens(msgspec.Struct, frozen=True, array_like=True):
    focal_px: float
    crop_chance: float
    zoom: float = 1.0  # a digital zoom that `focal_px` may or may not include
    error: float = 0.02  # in its log: makers round, and focusing changes it

    @property
    def fits_frame(self) -> bool:
        """The frame has the shape that the camera gave it."""
        return self.crop_chance < _CROPPED


def focal_px(focal_length_35mm: float, size: tuple[float, float]) -> float:
    return focal_length_35mm * math.hypot(*size) / FULL_FRAME_DIAGONAL_MM


def stated_lens(focal_length_35mm: float, size: tuple[int, int]) -> Lens:
    """The caller's focal length is taken to describe the frame as it was sent."""
    return Lens(focal_px(focal_length_35mm, size), _UNTOUCHED)


def _has_shape(size: tuple[int, int] | list[int], *shapes: float) -> bool:
    return any(math.isclose(max(size) / min(size), each, rel_tol=0.01) for each in shapes)


def exif_lens(data: bytes, size: tuple[int, int]) -> Lens | None:
    with opened(data) as image:
        try:
            exif = image.getexif()
            # A TIFF may keep the lens's tags in its main directory.
            return _lens_of({**exif, **exif.get_ifd(IFD.Exif)}, size)
        except Exception:  # a damaged tag can raise anything, and the picture is still good
            return None


def _lens_of(tags: _Tags, size: tuple[int, int]) -> Lens | None:
    recorded = sorted(
        int(_number(tags, side)) for side in (Base.ExifImageWidth, Base.ExifImageHeight)
    )
    taken = recorded if recorded[0] else sorted(size)
    focal = _number(tags, Base.FocalLengthIn35mmFilm)
    if not _SHORTEST_MM <= focal <= _LONGEST_MM:
        focal = _by_focal_plane(tags, taken)
    if not _SHORTEST_MM <= focal <= _LONGEST_MM:
        return None
    crop_chance = _crop_chance(sorted(size), recorded)
    if deflated := _deflated(focal, tags, taken):
        # The frame has the whole width of a 4:3 sensor.
        sensor = (max(size), 0.75 * max(size))
        return Lens(focal_px(deflated, sensor), crop_chance, error=_DEFLATED_ERROR)
    # Apple's focal length includes digital zoom. Other makers differ.
    by_apple = "apple" in _words(tags, Base.Make, Base.LensMake)
    zoom = 1 if by_apple else max(_number(tags, Base.DigitalZoomRatio), 1)
    return Lens(focal_px(focal, size), crop_chance, min(zoom, _LONGEST_MM / focal))


def _by_focal_plane(tags: _Tags, taken: list[int]) -> float:
    """The 35 mm equivalent, from the sensor's size. 0 if no camera has such a sensor, as when an
    editor has shrunk the photo and left the resolution as it was."""
    unit = _MM_PER_RESOLUTION_UNIT.get(tags.get(Base.FocalPlaneResolutionUnit, 2))
    if not unit or not (resolution := _number(tags, Base.FocalPlaneXResolution)):
        return 0
    diagonal = math.hypot(*taken) * unit / resolution
    smallest = _SMALLEST_WIDE_SENSOR_MM if _has_shape(taken, 3 / 2) else _SMALLEST_SENSOR_MM
    if "eos" in _words(tags, Base.Model):
        smallest = _SMALLEST_EOS_SENSOR_MM
    if not smallest <= diagonal <= _LARGEST_SENSOR_MM:
        return 0
    return _number(tags, Base.FocalLength) * FULL_FRAME_DIAGONAL_MM / diagonal


def _deflated(focal: float, tags: _Tags, taken: list[int]) -> float | None:
    """The phone's own focal length, if `focal` is that of a video-sized frame."""
    real = _number(tags, Base.FocalLength)
    inflated = focal > _LARGEST_CROP_FACTOR * real if real else taken[1] <= _SMALL_FRAME_PX
    if taken not in _VIDEO_FRAMES or not inflated:
        return None
    sensor = _FRONT_SENSOR_PX if "front" in _words(tags, Base.LensModel) else _BACK_SENSOR_PX
    own = focal * taken[1] / sensor
    return own if _PHONE_LENSES_MM[0] <= own <= _PHONE_LENSES_MM[1] else None


def _crop_chance(size: list[int], recorded: list[int]) -> float:
    reshaped = recorded[0] > 0 and not _has_shape(size, recorded[1] / recorded[0])
    if reshaped or not (_has_shape(size, *_SENSOR_SHAPES) or size in _VIDEO_FRAMES):
        return _CROPPED
    # Editors rewrite the recorded size, so it must also look like a sensor's. A smaller copy may
    # be a resize or a crop.
    sensor_like = (
        math.prod(size) >= _SMALLEST_SENSOR_PIXELS
        and size[1] % _SENSOR_WIDTH_MULTIPLE == size[0] % 2 == 0
    )
    return _UNTOUCHED if size == recorded and sensor_like else _PERHAPS_CROPPED


def _number(tags: _Tags, tag: int) -> float:
    """0 for one that is missing or makes no sense, as cameras write 0/0 for "unknown"."""
    value = tags.get(tag)
    return float(value) if isinstance(value, Real) and 0 < float(value) < math.inf else 0.0


def _words(tags: _Tags, *names: int) -> str:
    return " ".join(str(tags.get(name, "")) for name in names).lower()
