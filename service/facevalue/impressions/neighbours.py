"""Reads an unlisted phrase by the listed ones that a sentence encoder puts near it."""

import numpy as np

from facevalue.arrays import Floats
from facevalue.impressions.lexicon import UNKNOWN, Lexicon, Meaning
from facevalue.impressions.sentences import SentenceEncoder
from facevalue.impressions.vocabulary import embed_words
from facevalue.impressions.wording import Words

_NEIGHBOURS = 8
_VOTE_SOFTNESS = 0.06
_NEAR_ENOUGH = 0.58
_RESTRICTED_NEAR_ENOUGH = 0.55
_RESTRICTED_HEAD_START = 0.03
_CONSENSUS = 0.62


class Neighbours:
    def __init__(self, encoder: SentenceEncoder, embeddings: Floats, lexicon: Lexicon) -> None:
        self._encoder = encoder
        self._embeddings = embeddings
        self._lexicon = lexicon

    def read(self, words: Words) -> Meaning:
        """Opposites lie close together, so the neighbours must agree on a direction."""
        meanings, nearness = self._nearest(words, _NEIGHBOURS)
        for meaning, near in zip(meanings, nearness, strict=True):
            contends = near > max(nearness[0] - _RESTRICTED_HEAD_START, _RESTRICTED_NEAR_ENOUGH)
            if meaning.restricted and contends:
                return meaning
        if nearness[0] < _NEAR_ENOUGH:
            return UNKNOWN
        votes = np.exp((nearness - nearness[0]) / _VOTE_SOFTNESS)
        agreement = [[self._lexicon.agreement(a, b) for b in meanings] for a in meanings]
        support = np.array(agreement) @ votes / votes.sum()
        best = meanings[int(np.argmax(support))]
        if support.max() < _CONSENSUS or best.weights is None:
            return UNKNOWN
        return Meaning(best.label, best.weights)

    def suggest(self, words: Words, count: int) -> list[str]:
        meanings, _ = self._nearest(words, len(self._embeddings))
        labels = (each.label for each in meanings if each.weights is not None)
        return list(dict.fromkeys(labels))[:count]

    def _nearest(self, words: Words, count: int) -> tuple[list[Meaning], Floats]:
        nearness = self._embeddings @ embed_words(self._encoder, words)
        order = np.argsort(-nearness)[:count]
        return [self._lexicon.of_entries[index] for index in order], nearness[order]
