"""Folders, globs, archives, URLs and manifests to the list of files to score."""

import hashlib
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from facevalue.errors import SetupError
from facevalue.files.folders import files_under, is_system, matches_of
from facevalue.files.locations import (
    beside,
    hidden_query,
    inside,
    is_link,
    is_url,
    locate,
    name_of,
    shown,
    shown_relative,
    shown_text,
    stem_of,
)
from facevalue.files.reading import read_location, reason_for
from facevalue.files.tables import PATH_COLUMNS, column_key, read_table
from facevalue.files.warped_copies import is_copy, original_stem

_PHOTO_ENDINGS = tuple(
    ".jpg .jpeg .jpe .jfif .mpo .png .webp .heic .heif .hif .avif .tif .tiff .bmp .gif".split()
)
_MANIFEST_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
_EXPORTED_SHEET = re.compile(r"[?&](format|output)=(csv|tsv|xlsx)\b")


class Item(NamedTuple):
    """Only `location` may hold a password or a token."""

    path: str  # as the user wrote it, or would
    location: str  # absolute, or a URL
    source: str
    manifest: str = ""  # where the one that lists it is
    columns: tuple[str, ...] = ()
    cells: tuple[str, ...] = ()


@dataclass
class Plan:
    items: list[Item] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)  # the manifests' own
    passed_over: Counter[str] = field(default_factory=Counter)  # files in folders, by ending
    warped_copies: int = 0  # passed over too


def make_plan(inputs: Sequence[str], leave_out: str | None = None) -> Plan:
    """`leave_out` is a folder that the run itself writes photos to."""
    plan = Plan()
    for source in {locate(each): each for each in inputs}.values():
        try:
            items = [item for match in matches_of(source) for item in _items(source, match, plan)]
        except SetupError:
            raise
        except Exception as error:  # each file system has errors of its own
            raise SetupError(f"Cannot read {shown(source)}: {reason_for(error)}") from None
        if not items:
            raise SetupError(f"There are no photos in {shown(source)}.")
        plan.items += items
    items = _without_warped_copies(plan.items, leave_out)
    plan.warped_copies = len(plan.items) - len(items)
    plan.items = _told_apart(list(_each_once(items)))
    if not plan.items:
        raise SetupError("The inputs hold only warped copies. Write new ones to another folder.")
    return plan


def is_manifest(location: str) -> bool:
    if is_link(location) and _EXPORTED_SHEET.search(location):
        return True
    return name_of(location).lower().endswith(_MANIFEST_ENDINGS)


def location_of(path: str, source: str) -> str:
    """Where the file of a row of scores is, as seen from the current folder."""
    return beside(locate(source), path) if is_manifest(source) else locate(path)


def _items(source: str, match: str, plan: Plan) -> Iterator[Item]:
    named = locate(match) == locate(source)
    files = files_under(match)
    if files is None and not named and is_system(name_of(match)):
        return
    if files is None and is_manifest(match) and is_manifest(source):
        yield from _from_manifest(match, plan)
        return
    label = shown(source)
    for path in [match] if files is None else files:
        if (named and files is None) or path.lower().endswith(_PHOTO_ENDINGS):
            yield Item(shown(path), locate(path), label)
        else:
            plan.passed_over[os.path.splitext(name_of(path))[1].lower() or "no ending"] += 1


def _from_manifest(source: str, plan: Plan) -> Iterator[Item]:
    location, label = locate(source), shown(source)
    table = read_table(read_location(location), label)
    place = table.find(*PATH_COLUMNS) or 0
    spelt = {column_key(name): name for name in plan.columns}
    columns = tuple(
        spelt.get(column_key(name), name) for n, name in enumerate(table.columns) if n != place
    )
    plan.columns += [name for name in columns if name not in plan.columns]
    manifest, show = shown(location), shown_relative if is_link(location) else shown
    for _, cells in table.rows():
        path = cells.pop(place)
        yield Item(
            show(path),
            beside(location, path),
            label,
            manifest,
            columns,
            tuple(map(shown_text, cells)),
        )


def _without_warped_copies(items: list[Item], leave_out: str | None) -> list[Item]:
    """Copies that lie among photos are passed over. An input of nothing else asks for them."""
    found = [item for item in items if not item.manifest]
    originals = {item: original_stem(name_of(item.location)) for item in found}
    stems = {stem_of(item.location) for item in items} if any(originals.values()) else set()
    mixed = {item.source for item in found if originals[item] not in stems}
    written = inside(locate(leave_out), "") if leave_out else None

    def is_ours(item: Item) -> bool:
        if written and item.location.startswith(written):
            holds_the_input = inside(locate(item.source), "").startswith(written)
            return not holds_the_input or is_copy(item.location)
        return item.source in mixed and originals[item] in stems and is_copy(item.location)

    return [item for item in items if item.manifest or not is_ours(item)]


def _each_once(items: list[Item]) -> Iterator[Item]:
    """A manifest may list a file again, for another viewer or subject, and knows more of it than
    a folder does."""
    real_folder = cache(os.path.realpath)

    def identity(location: str) -> str:
        if is_url(location):
            return location
        folder, name = os.path.split(location)
        return os.path.normcase(os.path.join(real_folder(folder), name))

    if all(item.manifest for item in items):
        yield from items
        return
    listed, seen = {identity(item.location) for item in items if item.manifest}, set()
    for item in items:
        if item.manifest:
            yield item
        elif item.location not in seen and not (listed and identity(item.location) in listed):
            seen.add(item.location)
            yield item


def _told_apart(items: list[Item]) -> list[Item]:
    """Links that differ only in what is not shown each get a mark."""
    hidden = {
        n: hidden_query(item.location) for n, item in enumerate(items) if is_link(item.location)
    }
    variants = defaultdict(set)
    for n, query in hidden.items():
        variants[items[n].path].add(query)
    for n, query in hidden.items():
        if len(variants[items[n].path]) > 1:
            mark = hashlib.sha256(query.encode(errors="replace")).hexdigest()[:8]
            items[n] = items[n]._replace(path=f"{items[n].path}#{mark}")
    return items
