"""The limits on the images of one comparison."""

from collections.abc import Iterable

from facevalue.errors import InvalidRequestError, TooLargeError
from facevalue.imaging.inputs import ImageInput
from facevalue.limits import MAX_IMAGE_BYTES, MAX_IMAGES


def listed(images: Iterable[ImageInput]) -> list[ImageInput]:
    """A path or a file's bytes can be iterated too, but is one image."""
    several = isinstance(images, Iterable) and not isinstance(images, str | bytes)
    each = list(images) if several else []
    check_count(len(each))
    return each


def check_count(count: int) -> None:
    if not 2 <= count <= MAX_IMAGES:
        raise InvalidRequestError(f"`images` must hold 2 to {MAX_IMAGES} photos.")


def check_total_size(byte_count: int, limit: int = MAX_IMAGE_BYTES) -> None:
    if byte_count > limit:
        raise TooLargeError(f"The images are over the limit of {MAX_IMAGE_BYTES >> 20} MiB in all.")
