"""How an English word's beginning and ending bear on its meaning."""

import re
from collections.abc import Iterator

from facevalue.traits.wording import NEGATING_PREFIXES

_SHORTEST_BASE = 3
# A stemmer would also join "outsider" to "outside", "animal" to "animated" and "threatened" to
# "threatening". These endings, each with what it may stand in place of, keep the meaning.
_ENDINGS = {
    "ness": [""],
    "iness": ["y"],
    "ly": ["", "le"],
    "ily": ["y"],
    "ally": [""],
    "ity": ["", "e"],
    "bility": ["ble"],
    "osity": ["ous"],
    "acity": ["acious"],
    "nce": ["nt"],
    "ncy": ["nt"],
    "acy": ["ate"],
    "ism": ["", "ist", "istic"],
    "ist": ["istic"],
    "istic": ["ist"],
    "ical": ["ic"],
    "ic": ["ical"],
    "ish": ["", "e"],
    "like": [""],
    "esque": [""],
    "ier": ["y"],
    "iest": ["y"],
    "s": [""],
    "ies": ["y"],
}
_COMPARATIVE = re.compile(r"([^aeiou]*[aeiou]+[^aeiou]*?([^aeiou]))(\2?)e(?:r|st)")
_STRENGTHENING_PREFIXES = ("over", "super", "ultra", "hyper", "uber", "mega", "semi")
# "in" and its like negate Latin adjectives, and not the rest of "inform" or "display".
_LATIN_ADJECTIVE = re.compile(r".{3,}(ble|[ae]nt|ate|ous|ive|al|ite|ect|ete|ic|ed|ing|ful)")
_NATIVE_PREFIXES = ("un", "non", "under", "anti")


def synonymous_forms(word: str) -> Iterator[str]:
    """As `kind` for `kindness`, `kinder` and `overkind`. Most are no words."""
    for ending, replacements in _ENDINGS.items():
        if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_BASE:
            yield from (word.removesuffix(ending) + each for each in replacements)
    if compared := _COMPARATIVE.fullmatch(word):  # only words of one syllable take it
        yield from (compared[1], compared[1] + (compared[3] or "e"))
    for prefix in _STRENGTHENING_PREFIXES:
        if word.startswith(prefix) and _LATIN_ADJECTIVE.fullmatch(word.removeprefix(prefix)):
            yield word.removeprefix(prefix)


def opposite_forms(word: str) -> Iterator[str]:
    """As `kind` for `unkind`, and `tactful` for `tactless`."""
    for prefix in filter(word.startswith, NEGATING_PREFIXES):
        base = word.removeprefix(prefix)
        if len(base) > _SHORTEST_BASE and (
            prefix in _NATIVE_PREFIXES or _LATIN_ADJECTIVE.fullmatch(base)
        ):
            yield base
    if word.endswith("less") and len(base := word.removesuffix("less")) >= _SHORTEST_BASE:
        yield from (base + "ful", base, base + "ed")
