"""What a string that is no word was meant to be."""

from collections.abc import Collection

from rapidfuzz import process
from rapidfuzz.distance import OSA

from facevalue.traits.wording import NEGATING_PREFIXES

_SHORTEST = 4
_SHORTEST_WITH_A_WRONG_LETTER = 5
_LONG = 8
_MOST_CANDIDATES = 12


def corrections(word: str, known: Collection[str], foreign: bool) -> list[str]:
    """The closest known words, if a slip of the fingers could explain the difference.

    A `foreign` word is left alone, unless it is long and one inner letter from an English one, as
    "dominent" is.
    """
    if len(word) < (_LONG if foreign else _SHORTEST):
        return []
    allowed = 1 if foreign or len(word) < _LONG else 2
    near = process.extract(
        word, known, scorer=OSA.distance, score_cutoff=allowed, limit=_MOST_CANDIDATES
    )
    costs = {
        each: (distance, _has_a_wrong_letter(word, each))
        for each, distance, _ in near
        if _starts_alike(word, each) and word.endswith("less") <= each.endswith("less")
        if not foreign or each[-1] == word[-1]
        if len(word) >= _SHORTEST_WITH_A_WRONG_LETTER or not _has_a_wrong_letter(word, each)
    }
    return [each for each, cost in costs.items() if cost == min(costs.values())]


def _has_a_wrong_letter(word: str, meant: str) -> bool:
    """That is rarer than letters swapped, left out or doubled."""
    return not set(word) <= set(meant)


def _starts_alike(word: str, meant: str) -> bool:
    """A different start is usually a different word, and often the opposite one."""
    if any(word == each + meant or meant == each + word for each in NEGATING_PREFIXES):
        return False
    return meant[0] == word[0] or meant[:2] == word[1::-1] or meant[1:] == word
