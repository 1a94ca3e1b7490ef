"""A request body, JSON or multipart, to images and options.

Litestar's parsers are not used: its forms spill a photo over 1 MB to the disk, and it parses JSON
on the event loop, with a copy of the photo as text.
"""

import codecs
import re
import string
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Literal

import msgspec
import multipart
import pybase64
from msgspec.structs import astuple

from facevalue.errors import InvalidImageError, InvalidRequestError
from facevalue.imaging.several import check_count
from facevalue.limits import MAX_IMAGES
from facevalue.options import check_options
from facevalue.problems import or_problem
from facevalue.schema import CompareOptions, Options, Problem
from facevalue.server.job import MOST_OPTION_BYTES, Body, check_options_size

_DATA_URI = re.compile(rb"\s*data:[^,]{0,200},", re.IGNORECASE)
_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_LIST_FIELDS = ("traits", "include")
_TEXT_FIELDS = ("id", "warp.format")
_MOST_PARTS = 256
_LONGEST_FIELD = 64 * 1024
_NOT_JSON = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_NOT_BASE64 = "An image must be the file's bytes in base64, or a data URI; not a URL or a path."
_HOW_TO_SEND = {
    "image": 'Send JSON, as {"image": "<base64>"}, or multipart, as `curl -F image=@photo.jpg`.',
    "images": 'Send JSON, as {"images": ["<base64>", "<base64>"]}, or multipart, as '
    "`curl -F images=@one.jpg -F images=@other.jpg`.",
}

_Field = Literal["image", "images"]
_Decode = Callable[[], bytes]


class _ImagesOnly(msgspec.Struct):
    image: msgspec.Raw = msgspec.Raw()
    images: msgspec.Raw = msgspec.Raw()


# A list's first items, one more than are allowed. The rest are skipped, and so take no memory.
_FirstItems = msgspec.defstruct(
    "_FirstItems",
    [(f"item_{each}", msgspec.Raw, msgspec.Raw()) for each in range(MAX_IMAGES + 1)],
    array_like=True,
)


def parse_body(body: Body, content_type: str) -> tuple[bytes, Options]:
    images, fields = _parse(body, content_type, "image")
    if len(images) != 1:
        how = _HOW_TO_SEND["image"]
        raise InvalidRequestError(f"The request needs exactly one `image` field. {how}")
    options = check_options(fields, Options)
    return images[0](), options


def parse_comparison(body: Body, content_type: str) -> tuple[list[bytes | Problem], CompareOptions]:
    images, fields = _parse(body, content_type, "images")
    check_count(len(images))
    options = check_options(fields, CompareOptions)
    return [or_problem(each) for each in images], options


def _parse(body: Body, content_type: str, field: _Field) -> tuple[list[_Decode], dict[str, Any]]:
    """A way to get each image in `field`, and the other fields."""
    kind, parameters = multipart.parse_options_header(content_type)
    if kind == "multipart/form-data":
        return _parse_form(body, parameters.get("boundary", ""), field)
    try:
        return _parse_json(memoryview(body)[3 if body.startswith(codecs.BOM_UTF8) else 0 :], field)
    except _NOT_JSON:
        raise InvalidRequestError(f"The body is not a JSON object. {_HOW_TO_SEND[field]}") from None


def _parse_json(body: memoryview, field: _Field) -> tuple[list[_Decode], dict[str, Any]]:
    if len(body) > MOST_OPTION_BYTES:
        photos = getattr(msgspec.json.decode(body, type=_ImagesOnly), field)
        check_options_size(len(body) - len(photos))
    raw = msgspec.json.decode(body, type=dict[str, msgspec.Raw])
    texts = [raw.pop(field)] if field in raw else []
    if texts and field == "images":
        is_list = _begins(texts[0], b"[")
        items = astuple(msgspec.json.decode(texts[0], type=_FirstItems)) if is_list else ()
        texts = [each for each in items if len(each)]
    if not all(_begins(each, b'"') for each in texts):
        raise InvalidRequestError(f"`{field}` has the wrong type. {_HOW_TO_SEND[field]}")
    fields = {name: _small(name, each) for name, each in raw.items()}
    return [partial(_from_json, each) for each in texts], fields


def _begins(value: msgspec.Raw, character: bytes) -> bool:
    return bytes(memoryview(value)[:1]) == character


def _from_json(text: msgspec.Raw) -> bytes:
    # The usual case is decoded where it lies: a copy as text would cost as much again.
    with suppress(ValueError):
        return pybase64.b64decode(memoryview(text)[1:-1], validate=True)
    try:
        return _from_base64(msgspec.json.decode(text, type=str).encode(errors="replace"))
    except _NOT_JSON:
        raise InvalidImageError(_NOT_BASE64) from None


def _small(name: str, value: msgspec.Raw) -> Any:
    """Parsed, a long list of tiny values would take dozens of times its size."""
    if len(value) > _LONGEST_FIELD:
        raise InvalidRequestError(f"`{name[:60]}` is too long.")
    return msgspec.json.decode(value)


def _from_base64(text: bytes) -> bytes:
    """As people write it: in a data URI, with line breaks, unpadded, or URL-safe."""
    start = prefix.end() if (prefix := _DATA_URI.match(text)) else 0
    compact = text[start:].translate(_FROM_URL_SAFE, delete=string.whitespace.encode()).rstrip(b"=")
    compact += b"=" * (-len(compact) % 4)
    try:
        return pybase64.b64decode(compact, validate=True)
    except ValueError:
        raise InvalidImageError(_NOT_BASE64) from None


def _parse_form(body: Body, boundary: str, field: _Field) -> tuple[list[_Decode], dict[str, Any]]:
    images: list[_Decode] = []
    fields: dict[str, Any] = {}
    for segment, content in _parts(body, boundary):
        if (name := (segment.name or "").removesuffix("[]")) == field:
            # A file is the photo's bytes. So is a plain field, from `curl -F 'image=<photo.jpg'`,
            # unless it is text, which no photo is.
            is_text = segment.filename is None and content.isascii()
            images.append(partial(_from_base64 if is_text else bytes, content))
        elif name in _HOW_TO_SEND:
            raise InvalidRequestError(f"This call has no `{name}`. {_HOW_TO_SEND[field]}")
        elif len(content) > _LONGEST_FIELD:
            raise InvalidRequestError(f"`{name[:60]}` is too long. The photo's field is `{field}`.")
        elif text := content.decode(errors="replace").strip():
            _add_field(fields, name, text)
    return images, fields


def _parts(body: Body, boundary: str) -> list[tuple[multipart.MultipartSegment, bytes]]:
    parts: list[tuple[multipart.MultipartSegment, list[bytes | bytearray]]] = []
    try:
        with multipart.PushMultipartParser(boundary, max_segment_count=_MOST_PARTS) as parser:
            for event in parser.parse(body):
                if isinstance(event, multipart.MultipartSegment):
                    parts.append((event, []))
                elif event:
                    parts[-1][1].append(event)
    except (multipart.MultipartError, ValueError):
        raise InvalidRequestError("The multipart body is malformed or cut short.") from None
    return [(segment, b"".join(chunks)) for segment, chunks in parts]


def _add_field(fields: dict[str, Any], name: str, text: str) -> None:
    """Lists repeat or use commas. Objects come as JSON, or as `warp.trust_shift` and the like."""
    try:
        value = text if name in _TEXT_FIELDS else msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        value = float(text) if re.fullmatch(r"[+-]?\d*\.?\d+", text) else text
    if name in _LIST_FIELDS:
        listed = value if isinstance(value, list) else [each.strip() for each in text.split(",")]
        fields.setdefault(name, []).extend(each for each in listed if each != "")
        return
    *parents, last = name.split(".")
    holder: Any = fields
    for parent in parents:
        holder = holder.setdefault(parent, {}) if isinstance(holder, dict) else None
    if not isinstance(holder, dict) or last in holder:
        raise InvalidRequestError(f"`{name[:60]}` is given twice, or does not fit its parent.")
    holder[last] = value
