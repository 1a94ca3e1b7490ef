"""Protocol buffers to and from the schema's types. Their fields have the same names."""

from functools import partial
from typing import Any, TypeVar

import msgspec
from google.protobuf.message import Message

from facevalue.errors import InvalidRequestError
from facevalue.options import check_options
from facevalue.schema import CompareOptions, Options
from facevalue.v1 import facevalue_pb2 as proto

_Message = TypeVar("_Message", bound=Message)
_Struct = TypeVar("_Struct", bound=msgspec.Struct)


def to_message(value: msgspec.Struct, kind: type[_Message]) -> _Message:
    return kind(**msgspec.to_builtins(value, builtin_types=(bytes,)))


def from_message(message: Message, kind: type[_Struct]) -> _Struct:
    return msgspec.convert(_fields(message, unset_as_null=True), kind)


def option_fields(options: CompareOptions) -> dict[str, Any]:
    """For a request's constructor."""
    fields: dict[str, Any] = msgspec.to_builtins(options)
    given = (options.demographics or {}).items()
    fields["demographics"] = {
        name: value if isinstance(value, str) else f"{value:g}"
        for name, value in given
        if value is not None
    }
    return fields


def to_request(image: bytes, options: Options) -> proto.PredictRequest:
    return proto.PredictRequest(image=image, **option_fields(options))


def from_request(request: proto.PredictRequest) -> tuple[bytes, Options]:
    fields = _fields(request, unset_as_null=False)
    image = fields.pop("image")
    options = check_options(fields, Options)
    if not image:
        raise InvalidRequestError("The request is missing required field `image`.")
    return image, options


def compare_options(request: proto.CompareRequest) -> CompareOptions:
    fields = _fields(request, unset_as_null=False)
    del fields["images"]
    return check_options(fields, CompareOptions)


def _fields(message: Message, *, unset_as_null: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    nested = partial(_fields, unset_as_null=unset_as_null)
    for field in message.DESCRIPTOR.fields:
        if field.has_presence and not message.HasField(field.name):
            if unset_as_null:
                fields[field.name] = None
            continue
        value = getattr(message, field.name)
        if field.message_type and field.message_type.GetOptions().map_entry:
            value = dict(value)
        elif field.is_repeated:
            if not value and field.name in ("landmarks", "embedding"):
                continue
            value = [nested(each) for each in value] if field.message_type else list(value)
        elif field.message_type:
            value = nested(value)
        fields[field.name] = value
    return fields
