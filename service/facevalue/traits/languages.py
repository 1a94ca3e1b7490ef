"""Trait text in Spanish, French, German, Portuguese, Chinese or Japanese, put into English.

Every piece of the text has to be listed: nothing is guessed.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

import msgspec

from facevalue.impressions.spelling import plain
from facevalue.traits.dictionary import WORDS_FOLDER
from facevalue.traits.wording import Words, words_of

_CODES = ("es", "fr", "de", "pt", "zh", "ja")
_LONGEST_PIECE = 12  # in words, or in characters where a language has no spaces
_FRAMING, _NOT = "", "not"


class _Listing(msgspec.Struct, forbid_unknown_fields=True):
    """`words` maps English to comma-separated phrases. A phrase's last or first word may swap one
    of `endings` for any of its forms. Text may spell each key of `variants` as its value."""

    framing: str
    negation: str
    words: dict[str, str]
    endings: dict[str, list[str]] = {}
    variants: dict[str, str] = {}
    negating_prefix: str = ""
    alike: tuple[str, str] = ("", "")  # characters, and those that they count as
    spaced: bool = True
    negation_follows: bool = False


class Language:
    def __init__(self, code: str) -> None:
        listing = msgspec.toml.decode((WORDS_FOLDER / f"{code}.toml").read_bytes(), type=_Listing)
        self._listing, self._alike = listing, str.maketrans(*listing.alike)
        variants = str.maketrans(listing.variants)
        listed = {
            self._units(spelling): english
            for english, phrases in (
                listing.words | {_FRAMING: listing.framing, _NOT: listing.negation}
            ).items()
            for phrase in phrases.split(",")
            for spelling in {phrase, phrase.translate(variants)}
        }
        inflected = {
            form: english
            for units, english in listed.items()
            if english not in (_FRAMING, _NOT)
            for form in self._forms(units)
        }
        self._pieces = inflected | listed
        self._listed = listed.keys()

    def lists(self, text: str) -> bool:
        return self._units(text) in self._listed

    def translate(self, text: str) -> str | None:
        terms: list[str] = []
        negated: list[bool] = []
        pending = False
        for piece in self._split(self._units(text)):
            if piece == _NOT and self._listing.negation_follows and terms:
                negated[-1] ^= True
            elif piece == _NOT:
                pending ^= True
            elif piece != _FRAMING:
                terms.append(piece)
                negated.append(pending)
                pending = False
        if not terms:
            return None
        negated[-1] ^= pending  # as in "lächelt nicht"
        return " and ".join("not " * no + term for term, no in zip(terms, negated, strict=True))

    def mentions(self, text: str) -> Iterator[str]:
        units = self._units(text)
        for start in range(len(units)):
            for end in range(start + 1, start + _LONGEST_PIECE + 1):
                if english := self._piece(units[start:end]):
                    yield english

    def _split(self, units: Words) -> list[str]:
        """The fewest listed pieces that make up the whole text, or none."""
        best: dict[int, list[str]] = {0: []}
        for end in range(1, len(units) + 1):
            ways = [
                [*best[start], piece]
                for start in range(max(end - _LONGEST_PIECE, 0), end)
                if start in best and (piece := self._piece(units[start:end])) is not None
            ]
            if ways:
                best[end] = min(ways, key=len)
        return best.get(len(units), [])

    def _piece(self, units: Words) -> str | None:
        prefix = self._listing.negating_prefix
        if units in self._pieces or not (prefix and units and units[0].startswith(prefix)):
            return self._pieces.get(units)
        base = self._pieces.get(tuple(filter(None, (units[0].removeprefix(prefix), *units[1:]))))
        return f"not {base}" if base and base != _NOT else None

    def _units(self, text: str) -> Words:
        if self._listing.spaced:
            return tuple(re.findall(r"[^\W_]+", plain(text)))
        # Not `plain`: a kana's marks make it another letter.
        folded = unicodedata.normalize("NFKC", text).casefold().translate(self._alike)
        return tuple(filter(str.isalnum, folded))

    def _forms(self, units: Words) -> Iterator[Words]:
        last = len(units) - 1
        for place in {0, last} if self._listing.spaced else {last}:
            for ending, others in self._listing.endings.items():
                if units[place].endswith(ending):
                    for other in others:
                        form = units[place].removesuffix(ending) + other
                        yield (*units[:place], *filter(None, [form]), *units[place + 1 :])


@cache
def _languages() -> list[Language]:
    return [Language(code) for code in _CODES]


def translations(text: str) -> list[Words]:
    """One for each language that lists the text, or else for each that can piece it together."""
    listing = [each for each in _languages() if each.lists(text)]
    found = (each.translate(text) for each in listing or _languages())
    return [words_of(english) for english in dict.fromkeys(found) if english]


def foreign_mentions(text: str) -> set[Words]:
    """The English for whatever listed phrases the text holds."""
    return {words_of(english) for each in _languages() for english in each.mentions(text)}
