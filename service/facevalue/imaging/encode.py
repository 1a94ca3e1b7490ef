"""Writes an altered picture: its colours kept, its EXIF dropped, and marked as altered."""

import io
import struct
from functools import partial
from typing import Any, Literal

import numpy as np
from isal import isal_zlib
from PIL import Image, JpegImagePlugin, PngImagePlugin

from facevalue.errors import TooLargeError
from facevalue.imaging.colour import on_white
from facevalue.imaging.decode import orientation_of
from facevalue.imaging.opening import opened
from facevalue.limits import MAX_WARPED_BYTES

# IPTC's term for a photo whose content a trained model has changed.
_ALTERED_XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
 xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"
 xmp:CreatorTool="facevalue"
 Iptc4xmpExt:DigitalSourceType="http://cv.iptc.org/newscodes/digitalsourcetype/\
compositeWithTrainedAlgorithmicMedia">
<dc:description><rdf:Alt>
<rdf:li xml:lang="x-default">A face in this photo was altered.</rdf:li>
</rdf:Alt></dc:description>
</rdf:Description></rdf:RDF></x:xmpmeta>"""
_JPEG_QUALITY = 93
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_COLOUR_TYPES = {"RGB": 2, "RGBA": 6}
_PNG_UP_FILTER = 2
_STRIP_PIXELS = 100_000


class _LimitedFile(io.BytesIO):
    """A PNG can be many times the size of the file that it was made from."""

    def write(self, data: Any, /) -> int:
        if self.tell() + len(data) > MAX_WARPED_BYTES:
            raise TooLargeError(
                f"The warped image is over the limit of {MAX_WARPED_BYTES >> 20} MiB. "
                "Ask for a JPEG, or send a smaller photo."
            )
        return super().write(data)


def encode_altered(picture: Image.Image, kind: Literal["jpeg", "png"], source: bytes) -> bytes:
    file, profile = _LimitedFile(), picture.info.get("icc_profile")
    if kind == "png":
        _write_png(file, picture, profile)
    else:
        quality = _quality_of(source, picture.size)
        on_white(picture).save(
            file, "JPEG", icc_profile=profile, xmp=_ALTERED_XMP.encode(), **quality
        )
    return file.getvalue()


def encode_plain(picture: Image.Image) -> bytes:
    """Lossless and quick, for pictures that go straight back into the pipeline."""
    file = io.BytesIO()
    picture.save(file, "BMP")
    return file.getvalue()


def _write_png(file: io.BytesIO, picture: Image.Image, profile: bytes | None) -> None:
    """Pillow tries five filters on every row, and takes seven times as long for the same size."""
    put = partial(PngImagePlugin.putchunk, file)
    file.write(_PNG_SIGNATURE)
    put(b"IHDR", struct.pack(">IIBBxxx", *picture.size, 8, _PNG_COLOUR_TYPES[picture.mode]))
    if profile:
        put(b"iCCP", b"ICC Profile\0\0", isal_zlib.compress(profile))
    put(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0", _ALTERED_XMP.encode())
    packer = isal_zlib.compressobj(1)
    above = np.zeros((1, picture.width * len(picture.mode)), np.uint8)
    step = max(_STRIP_PIXELS // picture.width, 1)
    for top in range(0, picture.height, step):
        strip = picture.crop((0, top, picture.width, min(top + step, picture.height)))
        rows = np.asarray(strip).reshape(strip.height, -1)
        lines = np.insert(np.diff(rows, axis=0, prepend=above), 0, _PNG_UP_FILTER, axis=1)
        put(b"IDAT", packer.compress(lines.tobytes()))
        above = rows[-1:]
    put(b"IDAT", packer.flush())
    put(b"IEND")


def _quality_of(source: bytes, size: tuple[int, int]) -> dict[str, Any]:
    """With the source's own tables, blocks that did not change round to what they were."""
    with opened(source) as original:
        if (
            isinstance(original, JpegImagePlugin.JpegImageFile)
            and (original.mode, original.size) == ("RGB", size)
            and orientation_of(original) == 1
            and original.quantization[0][0] <= 8  # coarser ones would harm the altered part
        ):
            sampling = JpegImagePlugin.get_sampling(original)
            return {"qtables": original.quantization, "subsampling": sampling}
    return {"quality": _JPEG_QUALITY}
