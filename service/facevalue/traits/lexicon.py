"""What each listed phrase means in terms of one bundle's outputs."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from facevalue.arrays import Floats
from facevalue.impressions.fusion_info import FusionInfo
from facevalue.traits.photo_words import photo_phrases
from facevalue.traits.vocabulary import Vocabulary
from facevalue.traits.word_forms import synonymous_forms
from facevalue.traits.wording import FILLER, NEGATORS, Words, content_of, words_of


@dataclass(frozen=True, eq=False)
class Meaning:
    """`weights` is over the standardised outputs, or None where the phrase is refused.

    `exact` says that the phrase names one output itself, not something like it. `told_by` is
    set where it is about the photo, and names the part of a face's answer to look at instead.
    """

    label: str
    weights: Floats | None
    exact: bool = False
    restricted: bool = False
    told_by: str = ""

    @property
    def is_known(self) -> bool:
        """Answered, or refused for a reason."""
        return self.weights is not None or self.restricted or bool(self.told_by)

    def negated(self) -> "Meaning":
        if self.weights is None:
            return self
        label = self.label[4:] if self.label.startswith("not ") else f"not {self.label}"
        return Meaning(label, -self.weights)


UNKNOWN = Meaning("unknown", None)
_AGREEING = 0.3
_MIX_RIDGE = 0.6


class Lexicon:
    def __init__(self, vocabulary: Vocabulary, fusion_info: FusionInfo) -> None:
        names = [output.name for output in fusion_info.card.outputs]
        self.output_count = len(names)
        self._correlation = np.atleast_2d(np.corrcoef(fusion_info.reference, rowvar=False))
        variances, axes = np.linalg.eigh(self._correlation)
        self._root = axes * np.sqrt(variances.clip(0))
        own = {
            words_of(name): Meaning(name, unit, exact=True)
            for name, unit in zip(names, np.eye(len(names)), strict=True)
        }
        self.concepts = _concept_meanings(vocabulary, own, self._correlation)
        meaning_of = cache(self._meaning_of)
        self.of_entries = [meaning_of(*entry[1:]) for entry in vocabulary.entries]
        # Reversed, so that a restricted phrase wins over a concept that lists it too.
        listed = reversed(vocabulary.entries + vocabulary.newer_entries)
        self.phrases = {entry.words: meaning_of(*entry[1:]) for entry in listed}
        self.phrases |= {words: about_the_photo(field) for words, field in photo_phrases().items()}
        self.phrases |= own

    def find(self, words: Words) -> Meaning | None:
        """The meaning of listed phrases that differ at most in framing, hyphens or an ending."""
        if found := self.phrases.get(words) or self._by_content(content_of(words)):
            return found
        *first, last = content_of(words) or ("",)
        forms = ((*first, each) for each in synonymous_forms(last))
        return next(filter(None, map(self._by_content, forms)), None)

    @cached_property
    def known_words(self) -> dict[str, None]:
        """In a fixed order."""
        words = {word for words in self.phrases for word in words} | FILLER | NEGATORS
        return dict.fromkeys(sorted(words))

    def _by_content(self, content: Words) -> Meaning | None:
        if not set(content) - NEGATORS:
            return None
        if listed := self.phrases.get(content):
            return listed
        found = self._unframed.get("".join(content), [])
        best = max(found, key=lambda meaning: meaning.exact, default=None)
        agreed = best and all(self.agreement(best, each) > _AGREEING for each in found)
        return best if agreed else None

    @cached_property
    def _unframed(self) -> dict[str, list[Meaning]]:
        """Without spaces, as "hard working" and "hardworking" are one."""
        index = defaultdict(list)
        for words, meaning in self.phrases.items():
            index["".join(words)].append(meaning)
            # "not from here" may be restricted without "here" being so, and "a ten" is not "ten".
            content = content_of(words)
            if meaning.weights is not None and 1 < len(content) < len(words):
                index["".join(content)].append(meaning)
        return index

    def agreement(self, first: Meaning, second: Meaning) -> float:
        """How the two would correlate across faces. Refusals agree only with their own kind."""
        if first.weights is None or second.weights is None:
            both = first.weights is second.weights
            return float(both and first.restricted == second.restricted)
        shared = first.weights @ self._correlation @ second.weights
        return float(shared / self.spread(first.weights) / self.spread(second.weights))

    def spread(self, weights: Floats) -> float:
        return float(np.sqrt(max(float(weights @ self._correlation @ weights), 1e-12)))

    def profiles(self, weights: Floats) -> Floats:
        """Rows of weights as unit vectors, whose products are their agreements."""
        rows = weights @ self._root
        return np.asarray(rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(1e-6))

    def _meaning_of(self, concept: str, sign: int, same: bool, restricted: bool) -> Meaning:
        if sign == 0:
            return Meaning(concept, None, restricted=restricted)
        meaning = self.concepts.get(concept, UNKNOWN)
        return replace(meaning, exact=meaning.exact and same) if sign > 0 else meaning.negated()


@cache
def about_the_photo(told_by: str) -> Meaning:
    return Meaning("the photo", None, told_by=told_by)


def _concept_meanings(
    vocabulary: Vocabulary, own: dict[Words, Meaning], correlation: Floats
) -> dict[str, Meaning]:
    """A concept is the output that one of its phrases names, or else its mix of rated traits."""
    meanings: dict[str, Meaning] = {}
    for entry in vocabulary.entries + vocabulary.newer_entries:
        if entry.sign and entry.words in own and entry.concept not in meanings:
            output = own[entry.words]
            signed = output if entry.sign > 0 else output.negated()
            meanings[entry.concept] = replace(signed, exact=entry.same)
    outputs = {name: each.weights for name, each in meanings.items() if each.weights is not None}
    for name, concept in vocabulary.concepts.items():
        if name not in meanings and concept.rated and concept.rated.keys() <= outputs.keys():
            parts = np.array([outputs[part] for part in concept.rated])
            meanings[name] = Meaning(name, mix_of(parts, list(concept.rated.values()), correlation))
    return meanings


def mix_of(parts: Floats, leanings: list[float], correlation: Floats) -> Floats:
    """Weights under which the mix leans towards each part as asked.

    A plain sum would not: "dominant" and "outgoing" oppose each other, and the larger would win.
    """
    among = parts @ correlation @ parts.T + _MIX_RIDGE * np.eye(len(parts))
    return np.asarray(np.linalg.solve(among, leanings) @ parts)
