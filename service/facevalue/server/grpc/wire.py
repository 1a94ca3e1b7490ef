"""Requests from bytes and answers to bytes, with as few copies of a photo as protobuf allows."""

from collections.abc import Iterator

import msgspec
from google.protobuf.message import DecodeError
from google.protobuf.wrappers_pb2 import BytesValue

from facevalue.errors import InvalidRequestError
from facevalue.imaging.several import check_count
from facevalue.limits import MAX_IMAGES
from facevalue.protobuf.messages import compare_options, from_request, to_message
from facevalue.schema import CompareOptions, Comparison, Options, Prediction
from facevalue.server.job import Body, Job, check_options_size
from facevalue.v1 import facevalue_pb2 as proto

# An answer being sent is held by Python and by gRPC's core.
COPIES_WHILE_SENT = 2

_MOST_FIELDS = 1024
# From protobuf's wire format.
_LENGTH_PREFIXED = 2
_FIXED_SIZES = {1: 8, 5: 4}
_LONGEST_VARINT = 10
_IMAGES_TAG = proto.CompareRequest.IMAGES_FIELD_NUMBER << 3 | _LENGTH_PREFIXED


class _StreamItem(msgspec.Struct):
    id: str
    result: Prediction


def take_out_image(job: Job) -> proto.PredictRequest:
    """Leaves only the image as the job's body, and gives the rest of its message."""
    try:
        # Like a request, this type has bytes as its first field. It leaves the others unparsed.
        message = BytesValue.FromString(bytes(job.body))
        job.body = b""
        job.body = message.value
        message.ClearField("value")
        rest = message.SerializeToString()
        del message  # or a traceback would keep its copy of the image
        check_options_size(len(rest))
        return proto.PredictRequest.FromString(rest)
    except DecodeError:
        raise InvalidRequestError("The message is not a PredictRequest.") from None


def parse(rest: proto.PredictRequest, image: Body) -> tuple[bytes, Options]:
    rest.image = bytes(image[:1])  # enough to say whether there is one
    return bytes(image), from_request(rest)[1]


def parse_comparison(body: Body) -> tuple[list[bytes], CompareOptions]:
    """Protobuf would copy each image twice, and make a list of however many there are."""
    images, rest = [], bytearray()
    try:
        for tag, whole, value in _top_fields(memoryview(body)):
            if tag == _IMAGES_TAG:
                images.append(bytes(value))
            else:
                check_options_size(len(rest) + len(whole))
                rest += whole
        options = compare_options(proto.CompareRequest.FromString(bytes(rest)))
    except DecodeError:
        raise InvalidRequestError("The message is not a CompareRequest.") from None
    check_count(len(images))
    return images, options


def _top_fields(message: memoryview) -> Iterator[tuple[int, memoryview, memoryview]]:
    """Each field's tag, all of its bytes, and those after its length."""
    for _ in range(_MOST_FIELDS):
        if not message:
            return
        tag, start = _varint(message, 0)
        if (kind := tag & 7) in _FIXED_SIZES:
            end = start + _FIXED_SIZES[kind]
        else:
            number, start = _varint(message, start)
            end = start + (number if kind == _LENGTH_PREFIXED else 0)
        if end > len(message):
            raise DecodeError
        yield tag, message[:end], message[start:end]
        message = message[end:]
    raise InvalidRequestError(f"The request has too many fields, or over {MAX_IMAGES} `images`.")


def _varint(message: memoryview, start: int) -> tuple[int, int]:
    """The number, and where it ends."""
    number = 0
    for place, byte in enumerate(message[start : start + _LONGEST_VARINT]):
        number |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return number, start + place + 1
    raise DecodeError


def encode_comparison(comparison: Comparison) -> bytes:
    return to_message(comparison, proto.CompareResponse).SerializeToString()


def encode_answer(prediction: Prediction) -> bytes:
    message = to_message(prediction, proto.PredictResponse)
    prediction.warp = None  # one copy fewer
    return message.SerializeToString()


def encode_stream_answer(prediction: Prediction) -> bytes:
    message = to_message(_StreamItem(prediction.id or "", prediction), proto.PredictStreamResponse)
    prediction.warp = None
    return message.SerializeToString()
