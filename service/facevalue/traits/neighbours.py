"""Reads an unlisted phrase by the listed ones that a sentence encoder puts near it."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from facevalue.arrays import Floats
from facevalue.traits.lexicon import UNKNOWN, Lexicon, Meaning, about_the_photo
from facevalue.traits.photo_words import ANY_MEASURE
from facevalue.traits.sentences import SentenceEncoder
from facevalue.traits.vocabulary import embed_words
from facevalue.traits.wording import Words, content_of

_NEIGHBOURS = 8
_VOTE_SOFTNESS = 0.06
_NEAR_ENOUGH = 0.62
_NEAR_ENOUGH_TO_SUGGEST = 0.5
_RESTRICTED_NEAR_ENOUGH = 0.62
_RESTRICTED_HEAD_START = 0.03
_RUNNER_UP = 0.12
_CONSENSUS = 0.75
_AGREEING = 0.7
_CONTRADICTING = -0.1
_TREND_RIDGE = 1.0
_WITH_THE_TREND = 0.25
_TREND_TO_SUGGEST = 0.15
_ROWS_AT_ONCE = 1024


class Neighbours:
    def __init__(
        self, encoder: SentenceEncoder, embeddings: NDArray[np.int8], lexicon: Lexicon
    ) -> None:
        self._encoder = encoder
        self._embeddings = embeddings
        self._lexicon = lexicon
        of_photos = [about_the_photo(ANY_MEASURE)] * (len(embeddings) - len(lexicon.of_entries))
        self._meanings = lexicon.of_entries + of_photos

    def read(self, words: Words, mentioned: list[Meaning]) -> Meaning:
        """Opposites lie close together, so a reading needs backing: from the trend of all listed
        phrases, and from most of the neighbours or every trait word that the phrase itself has."""
        if len(content := content_of(words)) == 1 and not self._is_well_known(content[0]):
            return UNKNOWN
        embedding = embed_words(self._encoder, words)
        meanings, nearness = self._nearest(embedding)
        for meaning, near in zip(meanings, nearness, strict=True):
            contends = near > max(nearness[0] - _RESTRICTED_HEAD_START, _RESTRICTED_NEAR_ENOUGH)
            if meaning.restricted and contends:
                return meaning
        if meanings[0].weights is None:
            return meanings[0] if meanings[0].told_by and nearness[0] > _NEAR_ENOUGH else UNKNOWN
        votes = np.exp((nearness - nearness[0]) / _VOTE_SOFTNESS)
        for meaning, near in zip(meanings, nearness, strict=True):
            if near < max(_NEAR_ENOUGH, nearness[0] - _RUNNER_UP):
                break
            support = np.average(
                [self._lexicon.agreement(meaning, each) for each in meanings], weights=votes
            )
            with_words = [self._lexicon.agreement(meaning, each) for each in mentioned]
            backed = min(with_words, default=0) > _AGREEING or (
                support > _CONSENSUS and min(with_words, default=0) > _CONTRADICTING
            )
            if backed and self._along_trend(embedding, meaning) > _WITH_THE_TREND:
                return Meaning(meaning.label, meaning.weights)
        return UNKNOWN

    def suggest(self, words: Words) -> list[str]:
        """Likely labels, best first. There may be none."""
        embedding = embed_words(self._encoder, words)
        likely = (
            meaning.label
            for meaning, near in zip(*self._nearest(embedding), strict=True)
            if near > _NEAR_ENOUGH_TO_SUGGEST
            and self._along_trend(embedding, meaning) > _TREND_TO_SUGGEST
        )
        return list(dict.fromkeys(likely))

    def _is_well_known(self, word: str) -> bool:
        """The encoder guesses at a rare word from its spelling, and does not tell "belittled"
        from "belittling"."""
        return self._encoder.is_common_word(word) and not word.endswith(("ed", "ing"))

    def _nearest(self, embedding: Floats) -> tuple[list[Meaning], Floats]:
        nearness = np.einsum("pe,e", self._embeddings, embedding) / self._lengths
        order = np.argsort(-nearness)[:_NEIGHBOURS]
        return [self._meanings[index] for index in order], nearness[order]

    def _along_trend(self, embedding: Floats, meaning: Meaning) -> float:
        if meaning.weights is None:
            return 0.0
        return float(embedding @ self._trend @ self._lexicon.profiles(meaning.weights))

    @cached_property
    def _lengths(self) -> Floats:
        rows = self._embeddings
        return np.asarray(np.sqrt(np.einsum("pe,pe->p", rows, rows, dtype=np.float32)))

    @cached_property
    def _trend(self) -> Floats:
        """A ridge regression from a phrase's embedding to its meaning. Unlike nearness, it learns
        the few directions in which opposites differ."""
        none = np.zeros(self._lexicon.output_count)
        weights = [none if each.weights is None else each.weights for each in self._meanings]
        size = self._embeddings.shape[1]
        products, moments = _TREND_RIDGE * np.eye(size), np.zeros((size, len(none)))
        for start in range(0, len(weights), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            rows = self._embeddings[some] / self._lengths[some, None]
            products += rows.T @ rows
            moments += rows.T @ self._lexicon.profiles(np.array(weights[some]))
        return np.asarray(np.linalg.solve(products, moments))
