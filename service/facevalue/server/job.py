"""One request's data, from body to encoded answer."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from facevalue.errors import FaceValueError, InvalidRequestError
from facevalue.imaging.memory import memory_to_decode
from facevalue.imaging.opening import opened
from facevalue.imaging.several import check_total_size
from facevalue.limits import MAX_IMAGE_BYTES, MAX_WARPED_BYTES
from facevalue.predictor import Predictor
from facevalue.schema import CompareOptions, Options, Prediction, Problem

Body = bytes | bytearray
Parse = Callable[[Body], tuple[bytes, Options]]
ParseSeveral = Callable[[Body], tuple[Sequence[bytes | Problem], CompareOptions]]
Encode = Callable[[Prediction], bytes]

MOST_OPTION_BYTES = 2**20
# A warped photo of pure noise, and the copies of it that exist while an answer is encoded.
_WARP_BYTES_A_PIXEL = {"jpeg": 1, "png": 4}
_WARP_COPIES = 3


class Job:
    """The only holder of the request's bytes. A queue or a traceback may keep the job long after
    its caller has gone, but after `forget` that costs nothing."""

    def __init__(self, predictor: Predictor) -> None:
        self.body: Body = b""
        self.images: dict[int, bytes] = {}  # a comparison's, until each has a job of its own
        self.answer = b""
        self.forgotten = False
        self._predictor = predictor
        self._request: tuple[bytes, Options] | None = None
        self._rest: Callable[[], Prediction] | None = None

    def answer_from_cache(self, parse: Parse, encode: Encode) -> None:
        begun = self._predictor.begin(*self._parsed(parse))
        if isinstance(begun, Prediction):
            self.answer = encode(begun)
        else:
            self._rest = begun

    def extra_memory(self, parse: Parse, decode_budget: int) -> int:
        """What the predictor's own budget for decoding does not cover: the excess of a photo that
        is larger than all of it, and a warped photo on its way out."""
        image, options = self._parsed(parse)
        with suppress(FaceValueError):  # `run` reports it
            to_decode = memory_to_decode(image, full_size=options.warp is not None)
            excess = max(to_decode - decode_budget, 0)
            if options.warp is None:
                return excess
            with opened(image) as header:
                warped = header.width * header.height * _WARP_BYTES_A_PIXEL[options.warp.format]
            return excess + min(warped, MAX_WARPED_BYTES) * _WARP_COPIES
        return 0

    def run(self, parse: Parse, encode: Encode) -> None:
        rest = self._rest
        self.answer = encode(rest() if rest else self._predictor.run(*self._parsed(parse)))
        self._request = self._rest = None

    def split(self, parse: ParseSeveral) -> tuple[CompareOptions, dict[int, Problem]]:
        """Trades a comparison's body for its images. Gives the problems of those it cannot."""
        (parsed, options), self.body = parse(self.body), b""
        self.images = {index: each for index, each in enumerate(parsed) if isinstance(each, bytes)}
        # One that is too large by itself fails alone.
        check_total_size(sum(n for n in map(len, self.images.values()) if n <= MAX_IMAGE_BYTES))
        return options, {i: each for i, each in enumerate(parsed) if isinstance(each, Problem)}

    def forget(self) -> None:
        self.images = {}
        self.body, self.answer, self._request, self._rest = b"", b"", None, None
        self.forgotten = True

    def _parsed(self, parse: Parse) -> tuple[bytes, Options]:
        if self._request is None:
            self._request, self.body = parse(self.body), b""
        return self._request


def check_options_size(byte_count: int) -> None:
    """Before they are parsed: millions of tiny fields would take dozens of times their size."""
    if byte_count > MOST_OPTION_BYTES:
        raise InvalidRequestError("The request is too long apart from the photos.")
