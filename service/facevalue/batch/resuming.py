"""Squares the journal with the inputs as they now are: what stands, what goes, and in what order.

Rows of files that are no longer among the inputs stay, so a table can be built up over several
runs. They go if the file has only moved, or if its manifest has dropped it.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from facevalue.batch.entries import Listing
from facevalue.batch.fetching import fetch, stamp_of
from facevalue.batch.job import Job, Model
from facevalue.batch.journal import FORMAT_VERSION, Entry, Journal
from facevalue.errors import InvalidImageError
from facevalue.files.listing import Item
from facevalue.files.locations import is_link, is_url
from facevalue.files.reading import local_stamp
from facevalue.files.warped_copies import has_copy

# These say nothing about the photo itself, so the next run tries again.
_RETRIED_ERRORS = ("unreadable", "worker_crashed", "internal")


@dataclass(frozen=True)
class Resumption:
    left: list[int]  # the items still to score
    positions: Sequence[int]  # each item's place in the table
    kept: list[Entry]  # files of earlier runs that are not among the items


def resume(
    journal: Journal, items: Sequence[Item], job: Job, model: Model, *, overwrite: bool
) -> Resumption:
    entries = list(journal.entries())
    if not entries:
        return Resumption(list(range(len(items))), range(len(items)), [])
    listings = [Listing.of(item, job.warp_dir) for item in items]
    stamps = [stamp_of(item) for item in items]
    found, moved = _recognised(entries, items, listings, stamps, model)
    standing = {n: entry for n, entry in found.items() if _stands(entry, items[n], job)}
    kept = [] if overwrite else _unlisted(entries, listings, stamps, moved)
    order = _positions(entries, [entry.listing for entry in kept], listings)
    positions = order[len(kept) :]

    after = {e.id: e._replace(position=place) for e, place in zip(kept, order, strict=False)}
    for n, entry in standing.items():
        after[entry.id] = entry._replace(
            position=positions[n], listing=listings[n], stamp=stamps[n]
        )
    journal.rearrange(
        (entry for entry in entries if entry.id not in after),
        (after[entry.id] for entry in entries if after.get(entry.id, entry) != entry),
    )
    return Resumption([n for n in range(len(items)) if n not in standing], positions, kept)


def _recognised(
    entries: Sequence[Entry],
    items: Sequence[Item],
    listings: Sequence[Listing],
    stamps: Sequence[str],
    model: Model,
) -> tuple[dict[int, Entry], set[bytes]]:
    """The entry that scored each item's file in the same way, if any; and the digests of the
    files that turned up in a new place."""

    def asked(listing: Listing) -> tuple[tuple[str, str], ...]:
        return tuple(sorted(model.steering(listing.cells).items()))

    in_place = defaultdict(list)
    for entry in reversed(entries):
        in_place[entry.listing.place, entry.stamp, asked(entry.listing)].append(entry)
    found = {}
    for n, listing in enumerate(listings):
        if same := in_place.get((listing.place, stamps[n], asked(listing))):
            found[n] = same.pop()

    places, paths = {each.place for each in listings}, {(e.source, e.path) for e in listings}
    by_content, sizes, moved = defaultdict(list), set(), set()
    for entry in (entry for same in in_place.values() for entry in same if entry.digest):
        old = entry.listing
        if old.place in places or (old.source, old.path) in paths or _is_gone(old.place):
            by_content[entry.digest, asked(old)].append(entry)
            sizes.add(_size_in(entry.stamp))
    for n, item in enumerate(items):
        # Only a file of a size that has gone missing is worth reading.
        unknown = n not in found and stamps[n] and not is_url(item.location)
        if unknown and _size_in(stamps[n]) in sizes and (digest := fetch(item).digest):
            moved.add(digest)
            if same := by_content.get((digest, asked(listings[n]))):
                found[n] = same.pop()
    return found, moved


def _stands(entry: Entry, item: Item, job: Job) -> bool:
    return (
        entry.format == FORMAT_VERSION
        and entry.error not in _RETRIED_ERRORS
        # A server may have sent its sign-in page, or half the photo.
        and not (entry.error == InvalidImageError.code and is_link(item.location))
        and all(has_copy(job.warp_dir or "", item.location, name) for name in entry.copies)
    )


def _unlisted(
    entries: Sequence[Entry], listings: Sequence[Listing], stamps: Sequence[str], moved: set[bytes]
) -> list[Entry]:
    places, manifests = {each.place for each in listings}, {each.manifest for each in listings}
    others = [entry for entry in entries if entry.listing.place not in places]
    if not others:
        return []
    paths = {(each.source, each.path) for each in listings}
    names = {(os.path.basename(e.place), stamp) for e, stamp in zip(listings, stamps, strict=True)}

    def has_moved(entry: Entry) -> bool:
        old = entry.listing
        same_path = (old.source, old.path) in paths
        # Of an older release's files there is no digest.
        same_file = (
            entry.digest in moved
            if entry.digest
            else bool(entry.stamp) and (os.path.basename(old.place), entry.stamp) in names
        )
        return (same_path and same_file) or ((same_path or same_file) and _is_gone(old.place))

    unlisted = {entry.id: entry for entry in others if not has_moved(entry)}
    taken_over = {entry.listing.manifest for entry in entries if entry.id not in unlisted}
    sources, is_gone = {each.source for each in listings}, cache(_is_gone)

    def is_withdrawn(entry: Entry) -> bool:
        old, failed = entry.listing, entry.error in _RETRIED_ERRORS
        if not old.manifest:
            return failed and (old.source == old.path or _is_gone(old.place))
        if old.manifest in manifests or (old.manifest in taken_over and failed):
            return True
        if old.source in sources and (old.manifest in taken_over or is_gone(old.manifest)):
            return True
        return old.manifest in taken_over and is_gone(old.manifest)

    return [entry for entry in unlisted.values() if not is_withdrawn(entry)]


def _positions(
    entries: Iterable[Entry], kept: Sequence[Listing], listings: Sequence[Listing]
) -> Sequence[int]:
    """Of the kept files, then the listed ones. An earlier input keeps its place among the inputs,
    and a file that has left a folder its place in the folder."""
    if not kept:
        return range(len(listings))
    named, only_before = dict.fromkeys(e.source for e in listings), {e.source for e in kept}
    waiting, sources = iter(named), []
    for source in dict.fromkeys(entry.listing.source for entry in entries):
        if source in named or source in only_before:
            sources.append(next(waiting) if source in named else source)
    ranks = {source: rank for rank, source in enumerate([*sources, *waiting])}
    keys = [
        (ranks[each.source], each.path if each.source in only_before and not each.manifest else "")
        for each in (*kept, *listings)
    ]
    positions = [0] * len(keys)
    for position, n in enumerate(sorted(range(len(keys)), key=keys.__getitem__)):
        positions[n] = position
    return positions


def _is_gone(place: bytes) -> bool:
    location = os.fsdecode(place)
    return not is_url(location) and not local_stamp(location)


def _size_in(stamp: str) -> str:
    return stamp.partition(" ")[0]
