"""Reads the journals of formats 1 and 2, which knew a file only by its absolute path."""

import os
import sqlite3
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from facevalue.batch.entries import Listing, Scored
from facevalue.files.listing import Item, is_manifest
from facevalue.files.locations import locate, shown, shown_text
from facevalue.files.score_columns import Row
from facevalue.schema import Options


def restated(facts: dict[str, str]) -> dict[str, str]:
    """The options as this release writes them, with any that are new at their defaults."""
    try:
        options, audiences, *_ = msgspec.json.decode(facts.get("options", ""), type=list[Any])
        stated = [msgspec.convert(options, Options), audiences]
    except ValueError:
        return facts
    return facts | {"options": msgspec.json.encode(stated).decode()}


def holds_files(db: sqlite3.Connection) -> bool:
    has_table = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'files'").fetchone()
    return bool(has_table and db.execute("SELECT 1 FROM files").fetchone())


def entries_in(
    db: sqlite3.Connection, facts: Mapping[str, str]
) -> Iterator[tuple[int, Listing, Scored]]:
    names = msgspec.json.decode(facts.get("manifest columns", "[]"), type=list[str])
    for key, position, stamp, packed in db.execute("SELECT key, position, stamp, rows FROM files"):
        rows = [_without_secrets(row) for row in msgspec.msgpack.decode(packed)]
        first, source = rows[0], str(rows[0].get("source"))
        columns = {name: name for name in names if name in first and is_manifest(source)}
        columns |= {name: own for name in names if (own := f"manifest_{name}") in first}
        item = Item(
            shown(str(first.get("path"))),
            os.fsdecode(key.partition(b" ")[2]),
            shown(source),
            shown(locate(source)) if is_manifest(source) else "",
            tuple(columns),
            tuple(str(first[column] or "") for column in columns.values()),
        )
        labels = {"path", "source", *columns.values()}
        bare = [{name: row[name] for name in row.keys() - labels} for row in rows]
        yield position, Listing.of(item, None), Scored(bare, stamp.rpartition(" ")[0])


def erase(db: sqlite3.Connection) -> None:
    """For good, since it may hold the passwords of links."""
    if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'files'").fetchone():
        db.execute("PRAGMA secure_delete = ON")
        db.execute("DROP TABLE files")


def _without_secrets(row: Row) -> Row:
    return {name: shown_text(cell) if isinstance(cell, str) else cell for name, cell in row.items()}
