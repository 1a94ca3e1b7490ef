"""The warped copies that a run writes. Each is named for its photo and for its own content, so it
replaces neither an input nor another warp, and a later run can tell it for what it is."""

import hashlib
import os
import re
from pathlib import Path

from facevalue.errors import SetupError
from facevalue.files.locations import inside, is_url, name_of, shown, stem_of
from facevalue.files.reading import file_system, read_location, reason_for
from facevalue.limits import MAX_WARPED_BYTES

_NAME = re.compile(r"(.*)-([0-9a-f]{8})\.(jpg|png)", re.DOTALL)


def write_copy(folder: str, photo: str, image: bytes, media_type: str) -> str:
    """Returns the copy's name."""
    name = f"{stem_of(photo)}-{_mark(image)}.{'png' if media_type == 'image/png' else 'jpg'}"
    path = inside(folder, name)
    try:
        if is_url(path):
            system, key = file_system(path)
            system.makedirs(system._parent(key), exist_ok=True)
            system.pipe_file(key, image)
        else:
            os.makedirs(folder, exist_ok=True)
            # Half a copy would pass for a photo.
            partial = Path(folder, f".{os.urandom(8).hex()}.partial")
            try:
                partial.write_bytes(image)
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
    except OSError as error:
        raise SetupError(
            f"Cannot write {shown(path)}: {reason_for(error)} Run again to resume."
        ) from None
    return name


def has_copy(folder: str, photo: str, name: str) -> bool:
    if original_stem(name) != stem_of(photo):
        return False
    if not is_url(folder):
        return os.path.isfile(inside(folder, name))
    system, key = file_system(inside(folder, name))
    return bool(system.exists(key))


def original_stem(name: str) -> str | None:
    """What the photo was called, if `name` could be that of a copy."""
    return match[1] if (match := _NAME.fullmatch(name)) else None


def is_copy(location: str) -> bool:
    match = _NAME.fullmatch(name_of(location))
    try:
        return match is not None and match[2] == _mark(read_location(location, MAX_WARPED_BYTES))
    except OSError:
        return False


def _mark(image: bytes) -> str:
    return hashlib.sha256(image).hexdigest()[:8]
