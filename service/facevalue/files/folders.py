"""The files that a folder, a glob or a ZIP archive holds."""

import glob
import os
from collections.abc import Iterator

from facevalue.errors import SetupError
from facevalue.files.locations import is_link, is_url, is_zip_name, name_of
from facevalue.files.reading import archive_at, file_system, in_archive, reason_for

_SYSTEM_NAMES = frozenset(("__macosx", "@eadir", "$recycle.bin", "thumbs.db", "desktop.ini"))


def matches_of(source: str) -> list[str]:
    """Each thing that `source` names. What exists is never taken for a glob."""
    if is_link(source):
        return [source]
    pattern = source if is_url(source) else os.path.expanduser(source)
    if in_archive(pattern):
        return [pattern]
    if is_url(source):
        system, path = file_system(source)
        found = [source] if system.exists(path) else _as_urls(source, system.glob(path))
    else:
        found = [pattern] if os.path.lexists(pattern) else glob.glob(pattern, recursive=True)
    if not found:
        raise FileNotFoundError
    return sorted(found)


def files_under(match: str) -> list[str] | None:
    """Those that are not hidden, in order. None if `match` is itself an ordinary file."""
    if is_link(match):
        return _members(match, "#") if is_zip_name(name_of(match)) else None
    if found := in_archive(match):
        folder = found[1].strip("/")
        names = (name for name in found[0].names() if name.startswith(folder and f"{folder}/"))
        return (
            _visible(match.rstrip("/") + "/", [n[len(folder) :].lstrip("/") for n in names]) or None
        )
    if is_url(match):
        system, path = file_system(match)
        if system.isdir(path):
            names = (name[len(path) :].lstrip("/") for name in system.find(path))
            return _visible(match.rstrip("/") + "/", list(names))
    elif os.path.isdir(match):
        return sorted(_walk(match))
    return _members(match, "/") if is_zip_name(match) else None


def is_system(name: str) -> bool:
    return name.startswith(".") or name.casefold() in _SYSTEM_NAMES


def _as_urls(source: str, paths: list[str]) -> list[str]:
    """Each keeps the source's scheme, and its host and password if it has them."""
    _, pattern = file_system(source)
    start = source.rstrip("/").removesuffix(pattern.rstrip("/"))
    return [start + path for path in paths]


def _members(archive: str, separator: str) -> list[str]:
    return _visible(archive + separator, archive_at(archive).names())


def _visible(start: str, names: list[str]) -> list[str]:
    return sorted(
        start + name for name in names if name and not any(map(is_system, name.split("/")))
    )


def _walk(folder: str) -> Iterator[str]:
    """Follows links to folders, each once. A folder that cannot be listed stops the run."""

    def fail(error: OSError) -> None:
        raise SetupError(f"Cannot read {error.filename}: {reason_for(error)}")

    visited = set()
    for parent, folders, files in os.walk(folder, onerror=fail, followlinks=True):
        real = os.path.realpath(parent)
        folders[:] = (
            [] if real in visited else sorted(each for each in folders if not is_system(each))
        )
        if real not in visited:
            visited.add(real)
            yield from (os.path.join(parent, name) for name in files if not is_system(name))
