"""A file's bytes, wherever it is."""

import io
import os
import re
import stat
import threading
from functools import lru_cache
from typing import IO, Any

import fsspec

from facevalue.files.archives import Archive
from facevalue.files.locations import is_link, is_url, is_zip_name, name_of, shown_text
from facevalue.files.sizes import check_size, read_whole

_MOST_TABLE_BYTES = 2**30
_MOST_LINKED_ARCHIVE_BYTES = 256 * 2**20  # it is held in memory, since photos are never stored
_ZIP_FOLDER = re.compile(r"\.zip(?=[/\\])", re.IGNORECASE)
_NOT_A_CHAIN = "\ue000"  # a private character

_opening = threading.Lock()


def read_location(location: str, most_bytes: int = _MOST_TABLE_BYTES) -> bytes:
    """Raises OSError, which is FileTooLargeError for a file of more than `most_bytes`."""
    try:
        if found := in_archive(location):
            archive, member = found
            return archive.read(member, most_bytes)
        return _read(location, most_bytes)
    except OSError:
        raise
    except Exception as error:  # each file system and decompressor has errors of its own
        raise OSError(str(error) or type(error).__name__) from error


def reason_for(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "no such file or folder."
    reason = str(getattr(error, "strerror", None) or error) or type(error).__name__
    return f"{shown_text(reason).rstrip('.')}."


def local_stamp(location: str) -> str:
    """A local file's size, then something that changes when it does. Empty if there is none."""
    try:
        if is_url(location):
            return ""
        if found := in_archive(location):
            return found[0].stamp(found[1])
        status = os.stat(location)
    except (OSError, ValueError):
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"


def file_system(url: str) -> tuple[Any, str]:
    """fsspec's, and the path within it. fsspec itself would end a name at `::`."""
    system, path = fsspec.url_to_fs(url.replace("::", _NOT_A_CHAIN))
    return system, path.replace(_NOT_A_CHAIN, "::")


def in_archive(location: str) -> tuple[Archive, str] | None:
    """A member is `photos.zip/a.jpg`. A link's is `photos.zip#a.jpg`, as a query may intervene."""
    if is_link(location):
        link, _, member = location.partition("#")
        return (archive_at(link), member) if member and is_zip_name(name_of(link)) else None
    for ending in _ZIP_FOLDER.finditer(location):
        path, member = location[: ending.end()], location[ending.end() + 1 :]
        if _is_remote_file(path) if is_url(path) else os.path.isfile(path):
            return archive_at(path), member.replace(os.sep, "/")
    return None


def archive_at(location: str) -> Archive:
    stamp = local_stamp(location)
    with _opening:
        return _archive(location, stamp)


@lru_cache(2)
def _archive(location: str, stamp: str) -> Archive:
    if is_link(location):
        return Archive(io.BytesIO(_read(location, _MOST_LINKED_ARCHIVE_BYTES)))
    return Archive(_open(location)[0])


@lru_cache(16)
def _is_remote_file(url: str) -> bool:
    system, path = file_system(url)
    return bool(system.isfile(path))


def _read(location: str, most_bytes: int) -> bytes:
    if is_link(location):
        from facevalue.files.links import download  # slow to load, and most runs do without

        return download(location, most_bytes)
    file, size = _open(location)
    with file:
        if size is not None:
            return read_whole(file, size, most_bytes)
        check_size(len(data := file.read(most_bytes + 1)), most_bytes)
        return data


def _open(location: str) -> tuple[IO[bytes], int | None]:
    """The file and its size, if that is known."""
    if is_url(location):
        system, location = file_system(location)
        if not getattr(system, "local_file", False):
            remote = system.open(location, "rb")
            return remote, getattr(remote, "size", None)
    status = os.stat(location)
    if stat.S_ISDIR(status.st_mode):
        raise OSError("it is a folder")
    if not stat.S_ISREG(status.st_mode):  # opening a pipe waits for a writer
        raise OSError("it is a pipe or a device, not a regular file")
    return open(location, "rb"), status.st_size
