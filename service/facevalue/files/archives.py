"""Reads the members of a ZIP archive in place. Nothing is extracted."""

import unicodedata
import zipfile
from contextlib import suppress
from typing import IO

from facevalue.files.sizes import read_whole

_ENCRYPTED, _NAME_IS_UTF_8 = 0x1, 0x800


class Archive:
    """Any number of threads may share it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        try:
            self._zip = zipfile.ZipFile(file)
        except zipfile.BadZipFile:
            raise OSError("it is not a whole ZIP archive") from None
        self._members: dict[str, zipfile.ZipInfo] = {}
        for member in self._zip.infolist():
            name = _name_of(member)
            if not name.endswith("/"):
                self._members[self._unused(name)] = member

    def __del__(self) -> None:
        self._file.close()

    def names(self) -> list[str]:
        return list(self._members)

    def stamp(self, name: str) -> str:
        member = self._member(name)
        return f"{member.file_size} {member.CRC}"

    def read(self, name: str, most_bytes: int) -> bytes:
        member = self._member(name)
        if member.flag_bits & _ENCRYPTED:
            raise OSError("the archive needs a password")
        with self._zip.open(member) as file:
            return read_whole(file, member.file_size, most_bytes)

    def _member(self, name: str) -> zipfile.ZipInfo:
        if member := self._members.get(unicodedata.normalize("NFC", name)):
            return member
        raise FileNotFoundError

    def _unused(self, name: str) -> str:
        """An archive can hold two files of one name. The second is then `(2)/name`."""
        count, unused = 1, name
        while unused in self._members:
            count += 1
            unused = f"({count})/{name}"
        return unused


def _name_of(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _NAME_IS_UTF_8:
        with suppress(UnicodeError):  # a Mac writes UTF-8 without saying so
            name = name.encode("cp437").decode()
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    folders = [part for part in parts[:-1] if part not in ("", ".", "..")]
    return "/".join([*folders, parts[-1]])
