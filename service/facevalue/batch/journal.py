"""Every result so far, in a SQLite file beside the output. The output is written from it."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from facevalue.batch import older_journals
from facevalue.batch.entries import Listing, Scored
from facevalue.errors import SetupError
from facevalue.files.hashing import sha256_of
from facevalue.files.score_columns import Row

# Raise this when rows gain columns or fingerprints change: older rows are then scored again.
FORMAT_VERSION = 4
_SCHEMA = """
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS entries (
    id INTEGER PRIMARY KEY, position INTEGER, listing BLOB, format INTEGER, stamp TEXT, digest BLOB,
    error TEXT, copies BLOB, faces INTEGER, frames INTEGER, fingerprint BLOB, rows BLOB);
CREATE INDEX IF NOT EXISTS entries_in_order ON entries (position);
"""
_encode = msgspec.msgpack.encode
_decode_listing = msgspec.msgpack.Decoder(Listing).decode


class Entry(NamedTuple):
    id: int
    position: int
    listing: Listing
    format: int
    stamp: str
    digest: bytes | None
    error: str | None
    copies: list[str]  # the names of its warped copies


class Record(NamedTuple):
    id: int
    listing: Listing
    frames: int | None
    fingerprint: bytes | None
    rows: list[Row]


class Totals(NamedTuple):
    files: Counter[str | None]  # by error code, None for those without one
    faces: int
    with_more_frames: int


class Journal:
    def __init__(self, out: Path) -> None:
        self._out = out
        self._path = out.with_name(f".{out.name}.journal")
        self._db = sqlite3.connect(self._path, timeout=2)
        try:
            # Exclusive, so that a second run on the same output is refused.
            self._db.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous "
                "= NORMAL;" + _SCHEMA
            )
        except sqlite3.Error as error:
            self._db.close()
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise SetupError(f"Another run is writing {out}.") from None
            if error.sqlite_errorname in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
                raise SetupError(f"{self._path} is damaged. Delete it to start again.") from None
            raise

    def claim(self, signature: Mapping[str, object], *, overwrite: bool) -> None:
        """Resumes a run with the same signature; anything else in the way needs `overwrite`."""
        wanted = {name: msgspec.json.encode(value).decode() for name, value in signature.items()}
        facts, exists = older_journals.restated(self._facts()), self._out.exists()
        found = int(facts.get("format", FORMAT_VERSION))
        changed = [name for name in wanted if facts.get(name) != wanted[name]]
        changed += ["format"] * (found > FORMAT_VERSION)
        older = older_journals.holds_files(self._db)
        if not (older or self._db.execute("SELECT 1 FROM entries").fetchone()):
            changed = []
        if changed and not overwrite and (exists or facts.get("state") != "finished"):
            raise self._in_the_way(f"holds a run that differs in its {' and '.join(changed)}")
        if exists and (digest := sha256_of(self._out)) not in (
            facts.get("written"),
            facts.get("writing"),
        ):
            if not overwrite:
                raise self._in_the_way("was not written by this command, or has been edited since")
            self._record(written=digest)  # it may go, but not before its replacement is whole
        with self._db:
            self._db.execute("BEGIN")
            # An unfinished run resumes even with `overwrite`, since that is how it may have begun.
            if changed or (facts.get("state") == "finished" and (overwrite or not exists)):
                self._db.execute("DELETE FROM entries")
            elif older:
                self._insert(older_journals.entries_in(self._db, facts), found)
            older_journals.erase(self._db)
            self._record(**wanted, format=str(FORMAT_VERSION), state="running")

    def entries(self) -> Iterator[Entry]:
        found = self._db.execute(
            "SELECT id, position, listing, format, stamp, digest, error, copies FROM entries "
            "ORDER BY position"
        )
        for number, position, listing, version, stamp, digest, error, copies in found:
            names = msgspec.msgpack.decode(copies)
            yield Entry(
                number, position, _decode_listing(listing), version, stamp, digest, error, names
            )

    def rearrange(self, dropped: Iterable[Entry], changed: Iterable[Entry]) -> None:
        with self._db:
            self._db.executemany("DELETE FROM entries WHERE id = ?", ([e.id] for e in dropped))
            self._db.executemany(
                "UPDATE entries SET position = ?, listing = ?, stamp = ? WHERE id = ?",
                ((e.position, _encode(e.listing), e.stamp, e.id) for e in changed),
            )

    def add(self, files: Iterable[tuple[int, Listing, Scored]]) -> None:
        """Each comes with its position in the table."""
        with self._db:
            self._insert(files, FORMAT_VERSION)

    def records(self) -> Iterator[Record]:
        found = self._db.execute(
            "SELECT id, listing, frames, fingerprint, rows FROM entries ORDER BY position"
        )
        for number, listing, frames, fingerprint, packed in found:
            rows = msgspec.msgpack.decode(packed)
            yield Record(number, _decode_listing(listing), frames, fingerprint, rows)

    def listing(self, number: int) -> Listing:
        found = self._db.execute("SELECT listing FROM entries WHERE id = ?", [number])
        return _decode_listing(found.fetchone()[0])

    def fingerprint(self, number: int) -> bytes:
        found = self._db.execute("SELECT fingerprint FROM entries WHERE id = ?", [number])
        return bytes(found.fetchone()[0])

    def totals(self) -> Totals:
        groups = self._db.execute(
            "SELECT error, count(*), sum(faces), total(frames > 1) FROM entries GROUP BY error"
        ).fetchall()
        return Totals(
            Counter({error: files for error, files, *_ in groups}),
            sum(each[2] for each in groups),
            int(sum(each[3] for each in groups)),
        )

    def publish(self, finished: Path) -> None:
        """Moves `finished` to the output. A crash at any step leaves a file that `claim` knows."""
        digest = sha256_of(finished)
        self._record(writing=digest)
        finished.replace(self._out)
        self._record(written=digest, state="finished")

    def close(self) -> None:
        self._db.close()

    def _insert(self, files: Iterable[tuple[int, Listing, Scored]], version: int) -> None:
        records = (
            (
                position,
                _encode(listing),
                version,
                each.stamp,
                each.digest,
                each.rows[0].get("error"),
                _encode({row["warped_path"] for row in each.rows if "warped_path" in row}),
                len({row["face"] for row in each.rows if "face" in row}),
                each.frames,
                each.fingerprint,
                _encode(each.rows),
            )
            for position, listing, each in files
        )
        self._db.executemany(f"INSERT INTO entries VALUES (NULL{', ?' * 11})", records)

    def _facts(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT name, value FROM facts"))

    def _record(self, **facts: str) -> None:
        with self._db:
            self._db.executemany("REPLACE INTO facts VALUES (?, ?)", facts.items())

    def _in_the_way(self, reason: str) -> SetupError:
        return SetupError(f"{self._out} {reason}. Choose another --out, or pass --overwrite.")
