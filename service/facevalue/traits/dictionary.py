"""Which strings are real words. Only what is not one may be corrected."""

import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from facevalue.impressions.spelling import plain

# What is known of the languages, whatever the bundle.
WORDS_FOLDER = Path(__file__).parent / "words"
_FILE = WORDS_FOLDER / "dictionary.safetensors"
# New words are made of old ones: "goated", "vibey".
_COINING_ENDINGS = ("ed", "ish", "y", "ie", "ing", "able", "like", "less", "core", "esque")
_SHORTEST_BASE = 4


def is_english(word: str) -> bool:
    bases = (word.removesuffix(each) for each in _COINING_ENDINGS if word.endswith(each))
    return _holds("english", word) or any(
        len(base) >= _SHORTEST_BASE and _holds("english", base) for base in bases
    )


def is_foreign(word: str) -> bool:
    """In another language and not in English."""
    return not word.isascii() or _holds("foreign", word)


def save_dictionary(english: Iterable[str], foreign: Iterable[str]) -> None:
    own, others = (
        np.unique([_checksum(plain(word)) for word in each]) for each in (english, foreign)
    )
    save_file({"english": own, "foreign": np.setdiff1d(others, own)}, _FILE)


def _holds(language: str, word: str) -> bool:
    table, checksum = _tables()[language], _checksum(word)
    return bool(table[table.searchsorted(checksum) % len(table)] == checksum)


@cache
def _tables() -> dict[str, NDArray[np.uint32]]:
    """Sorted checksums take a twentieth of the memory of a set of strings, and no time to load."""
    return load_file(_FILE)


def _checksum(word: str) -> np.uint32:
    return np.uint32(zlib.crc32(word.encode()))
