"""The limit on how much of a file is read."""

from typing import IO


class FileTooLargeError(OSError):
    """The file has more bytes than its reader allows."""


def check_size(byte_count: int, most_bytes: int) -> None:
    if byte_count > most_bytes:
        raise FileTooLargeError(f"it is over the limit of {most_bytes >> 20:,} MiB")


def read_whole(file: IO[bytes], stated_bytes: int, most_bytes: int) -> bytes:
    """A file may have grown since its size was stated, and is then read as it was."""
    check_size(stated_bytes, most_bytes)
    return file.read(stated_bytes)
