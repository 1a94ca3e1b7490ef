"""What is recorded of a file: how it was listed, and what scoring it gave."""

import os
from dataclasses import dataclass

import msgspec

from facevalue.files.listing import Item
from facevalue.files.locations import is_link, shown
from facevalue.files.score_columns import Row


class Listing(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """All that the inputs say of a file. It can change while the scores stand."""

    path: str
    source: str
    place: bytes  # its location, without secrets
    manifest: bytes
    cells: tuple[tuple[str, str], ...]  # the manifest's, each after its column's name
    warp_dir: str

    @classmethod
    def of(cls, item: Item, warp_dir: str | None) -> "Listing":
        # A link's path has a mark, if it needs one to be told from another.
        place = item.path if is_link(item.path) else shown(item.location)
        return cls(
            encodable(item.path),
            encodable(item.source),
            os.fsencode(place),
            os.fsencode(item.manifest),
            tuple(zip(item.columns, item.cells, strict=True)),
            encodable(shown(warp_dir or "")),
        )


@dataclass(frozen=True)
class Scored:
    rows: list[Row]  # `warped_path` is a name within the listing's folder
    stamp: str = ""
    digest: bytes | None = None
    fingerprint: bytes | None = None
    frames: int | None = None


def failure(code: str, detail: str) -> list[Row]:
    return [{"error": code, "error_detail": encodable(detail)}]


def encodable(text: str) -> str:
    """A file name that is not UTF-8 has its odd bytes spelt out."""
    if text.isascii():
        return text
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")
