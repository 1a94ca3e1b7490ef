"""Reads trait text: the surest method first, and a refusal rather than a guess at the sign."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

import numpy as np

from facevalue.traits.dictionary import is_english, is_foreign
from facevalue.traits.languages import foreign_mentions, translations
from facevalue.traits.lexicon import UNKNOWN, Lexicon, Meaning, about_the_photo
from facevalue.traits.neighbours import Neighbours
from facevalue.traits.photo_words import PHOTO_NOUNS, field_for, is_literal
from facevalue.traits.sentences import SentenceEncoder
from facevalue.traits.typos import corrections
from facevalue.traits.word_forms import opposite_forms, synonymous_forms
from facevalue.traits.wording import (
    BEARERS,
    CONJUNCTIONS,
    FILLER,
    INTENSIFIERS,
    JOB_TITLES,
    NEGATORS,
    OPPOSITE_MODIFIERS,
    REVERSING_ADVERBS,
    Words,
    content_of,
    is_code,
    seems_an_adjective,
    words_of,
)

_LONGEST_PHRASE = 8
_MOST_RESPELLINGS = 8
_MOST_PARTS = 4
_AGREEING = 0.5


class PhraseReader:
    def __init__(self, lexicon: Lexicon, neighbours: Neighbours, encoder: SentenceEncoder) -> None:
        self._lexicon = lexicon
        self._neighbours = neighbours
        self._encoder = encoder

    def read(self, text: str) -> tuple[Meaning, Sequence[Words]]:
        """The meaning, and the English wordings that the text may stand for."""
        words = words_of(text)
        listed = self._lexicon.phrases.get(words)
        # Its accents tell "posé" from "pose", though not from a bundle's own name for a trait.
        if listed and (text.isascii() or listed.exact or not translations(text)):
            return listed, [words]
        if is_code(text):
            return UNKNOWN, []
        if translated := translations(text):
            # Raters were asked in English.
            return replace(self._agreed(translated), exact=False), translated
        respelt = list(islice(product(*map(self._spellings, words)), _MOST_RESPELLINGS))
        meaning = self._agreed(respelt)
        if not meaning.is_known and not self.is_english(words):
            mentioned = map(self._lexicon.phrases.get, sorted(foreign_mentions(text)))
            meaning = next((each for each in mentioned if each and each.restricted), UNKNOWN)
        return meaning, [words, *respelt]

    def is_english(self, words: Words) -> bool:
        return all(map(self._is_english_word, words))

    def _is_english_word(self, word: str) -> bool:
        return word in self._lexicon.known_words or (
            not is_foreign(word)
            and any(map(is_english, (word, *synonymous_forms(word), *opposite_forms(word))))
        )

    def _spellings(self, word: str) -> list[str]:
        real = is_english(word) or self._encoder.is_common_word(word)
        if real or word in self._lexicon.known_words or self._word(word):
            return [word]
        found = corrections(word, self._lexicon.known_words.keys(), is_foreign(word))
        return [each for each in found if (each,) in self._lexicon.phrases] or found or [word]

    def _agreed(self, wordings: Sequence[Words]) -> Meaning:
        known = [each for each in map(self._read_spelt, wordings) if each.is_known]
        if known and all(self._lexicon.agreement(known[0], each) > _AGREEING for each in known):
            return known[0]
        return next((each for each in known if each.restricted), UNKNOWN)

    def _read_spelt(self, words: Words) -> Meaning:
        if listed := self._lexicon.phrases.get(words):
            return listed
        mentions = dict(self._mentions(words))
        if all(len(each) == 1 for each in mentions) and is_literal(words):
            return about_the_photo(field_for(words))
        if (plainer := self._without_intensifiers(words, mentions)) != words:
            return self._read_spelt(plainer)
        refusals = [each for each in mentions.values() if each.is_known and each.weights is None]
        if refusals:
            return max(refusals, key=lambda each: each.restricted)
        if framed := self._framed(words):
            return framed
        if not content_of(words):
            return UNKNOWN
        if CONJUNCTIONS.intersection(words[1:-1]):
            return self._joined(words)
        if NEGATORS.intersection(words):
            return self._negated(words)
        if PHOTO_NOUNS.intersection(words):  # as in "a friendly photo"
            return self._read_spelt(tuple(word for word in words if word not in PHOTO_NOUNS))
        return self._unlisted(words, list(mentions.values()))

    def _word(self, word: str) -> Meaning | None:
        if found := self._lexicon.find((word,)):
            return found
        forms = (word, *synonymous_forms(word))
        opposites = (self._lexicon.find((each,)) for form in forms for each in opposite_forms(form))
        return next((each.negated() for each in opposites if each), None)

    def _without_intensifiers(self, words: Words, mentions: dict[Words, Meaning]) -> Words:
        """Only one that is no part of a listed phrase, and stands right before an adjective that
        is: a "stupid doctor" is not very much a doctor."""
        in_phrases = {word for each in mentions if len(each) > 1 for word in each}
        starts = set(filter(seems_an_adjective, (each[0] for each in mentions)))
        return tuple(
            word
            for word, following in zip(words, (*words[1:], ""), strict=False)
            if word not in INTENSIFIERS or word in in_phrases or following not in starts
        )

    def _framed(self, words: Words) -> Meaning | None:
        """A listed phrase with nothing around it but framing and negation."""
        for length in range(min(len(words), _LONGEST_PHRASE), 0, -1):
            for start in range(len(words) - length + 1):
                phrase = words[start : start + length]
                around = content_of(words[:start] + words[start + length :])
                listed = self._lexicon.phrases.get(phrase)
                if listed and (length > 1 or content_of(phrase)) and NEGATORS.issuperset(around):
                    return self._with_negations(listed, len(around), words)
        return self._lexicon.find(words)

    @staticmethod
    def _with_negations(meaning: Meaning, count: int, words: Words) -> Meaning:
        if count and words[-1].endswith("er") and {"could", "can"}.intersection(words):
            return UNKNOWN  # "couldn't be happier" is no negation
        return meaning.negated() if count % 2 else meaning

    def _mentions(self, words: Words) -> Iterator[tuple[Words, Meaning]]:
        """Listed phrases within the text, longest first: "black hair" hides "black"."""
        start = 0
        while start < len(words):
            for end in range(min(len(words), start + _LONGEST_PHRASE), start + 1, -1):
                if found := self._lexicon.phrases.get(words[start:end]):
                    break
            else:
                end, word = start + 1, words[start]
                plain = word not in FILLER and word not in NEGATORS
                found = self._word(word) if plain else None
            if found:
                yield words[start:end], found
            start = end

    def _joined(self, words: Words) -> Meaning:
        parts: list[list[str]] = [[]]
        for word in words:
            if word in CONJUNCTIONS:
                denied = word == "or" and NEGATORS.intersection(parts[0])
                contrasted = word in ("nor", "than", "vs", "versus") and "less" not in words
                parts.append(["not"] if denied or contrasted else [])
            else:
                parts[-1].append(word)
        filled = [tuple(part) for part in parts if set(content_of(tuple(part))) - NEGATORS]
        if not 0 < len(filled) <= _MOST_PARTS:
            return UNKNOWN
        return self._mean_of([self._read_spelt(part) for part in filled])

    def _mean_of(self, meanings: list[Meaning]) -> Meaning:
        weights = [each.weights for each in meanings if each.weights is not None]
        if len(weights) < len(meanings):
            return next((each for each in meanings if each.restricted), UNKNOWN)
        mean = np.mean([each / self._lexicon.spread(each) for each in weights], axis=0)
        if self._lexicon.spread(mean) < 0.3:  # the parts cancel, as in "happy or sad"
            return UNKNOWN
        return Meaning(" and ".join(dict.fromkeys(each.label for each in meanings)), mean)

    def _negated(self, words: Words) -> Meaning:
        rest = tuple(word for word in words if word not in NEGATORS)
        return self._with_negations(self._read_spelt(rest), len(words) - len(rest), words)

    def _unlisted(self, words: Words, mentioned: list[Meaning]) -> Meaning:
        content = content_of(words)
        first, *rest = content
        if not rest and (formed := self._word(first)):
            return formed
        if rest and first in OPPOSITE_MODIFIERS:
            return self._read_spelt((OPPOSITE_MODIFIERS[first], *rest)).negated()
        if rest and self._is_adverb(first) and (qualified := self._lexicon.find(tuple(rest))):
            return qualified
        if rest and rest[-1] in BEARERS and (borne := self._lexicon.find(content[:-1])):
            return borne
        if not self.is_english(content):
            return UNKNOWN
        traits = [each for each in mentioned if each.weights is not None]
        if content[-1] in JOB_TITLES and traits == [self._lexicon.phrases.get(content[-1:])]:
            return traits[0]
        # A sentence encoder puts a word beside its opposite, so it is asked about the plain one.
        if not rest and (base := next(filter(is_english, opposite_forms(first)), None)):
            plain = self._neighbours.read((base,), [])
            return UNKNOWN if plain.told_by else plain.negated()
        near = self._neighbours.read(words, traits)
        if not near.is_known and 1 < len(content) == len(traits):  # as "young professional"
            return self._mean_of(traits)
        return near

    def _is_adverb(self, word: str) -> bool:
        listed = (word,) in self._lexicon.phrases  # as "friendly" is
        return (
            word.endswith("ly")
            and is_english(word)
            and not listed
            and word not in REVERSING_ADVERBS
        )
