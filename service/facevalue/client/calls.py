"""What a transport must be able to do, apart from how."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from msgspec import Struct

from facevalue.errors import UnreachableError
from facevalue.schema import CompareOptions

Answer = TypeVar("Answer", bound=Struct)


class WrongServerError(UnreachableError):
    """Something else answered, and would say the same if asked again."""


@dataclass(frozen=True)
class Call(Generic[Answer]):
    answer: type[Answer]
    images: Sequence[bytes] = ()
    options: CompareOptions | None = None


class Transport(Protocol):
    def send(self, call: Call[Answer], timeout: float) -> Answer: ...
    def close(self) -> None: ...


class AsyncTransport(Protocol):
    async def send(self, call: Call[Answer], timeout: float) -> Answer: ...
    async def close(self) -> None: ...
