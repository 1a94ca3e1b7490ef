"""Trait text to the scale that scores it."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from facevalue.arrays import Floats
from facevalue.errors import RestrictedTraitError, UnknownTraitError
from facevalue.impressions.fusion_info import FusionInfo, Output
from facevalue.impressions.scale import Scale
from facevalue.schema import RefusedTrait
from facevalue.traits.adults_only import AdultsOnly
from facevalue.traits.lexicon import Lexicon, Meaning
from facevalue.traits.neighbours import Neighbours
from facevalue.traits.phrases import PhraseReader
from facevalue.traits.poles import with_poles_named
from facevalue.traits.sentences import SentenceEncoder
from facevalue.traits.vocabulary import Vocabulary, load_embeddings
from facevalue.traits.wording import Words, words_of

_USUAL_TRAITS = ("trustworthy", "attractive", "dominant", "smart")
_SUGGESTIONS = 3
_REMEMBERED_PHRASES = 2048
# A trait that nobody rated sits mid-scale, with the spread of a typical rated one.
INFERRED_CENTRE = 50.0
INFERRED_SPREAD = 11.0
# Its extra error, as a share of that spread: about what is left of a PSA001 trait after
# predicting it from the four that OMI also has.
INFERRED_ERROR = 0.6
# The apparent ages at which "young" scores 100 and 0.
_YOUNGEST, _OLDEST = 10, 70


class _Refusal(NamedTuple):
    trait: RefusedTrait
    detail: str


class Traits:
    def __init__(self, folder: Path, fusion_info: FusionInfo, encoder: SentenceEncoder) -> None:
        vocabulary = Vocabulary.load(folder)
        self.restricted_topics = vocabulary.restricted_topics
        self._fusion_info = fusion_info
        self._lexicon = Lexicon(vocabulary, fusion_info)
        self._neighbours = Neighbours(encoder, load_embeddings(folder), self._lexicon)
        self._reader = PhraseReader(self._lexicon, self._neighbours, encoder)
        self._remembered: LRUCache[str, Scale | _Refusal] = LRUCache(_REMEMBERED_PHRASES)
        self._read = cached(self._remembered, str, threading.Lock())(self._read_afresh)

        outputs = [output.name for output in fusion_info.card.outputs]
        self._adults_only = AdultsOnly(vocabulary, encoder, outputs)
        self.defaults = [name for name in _USUAL_TRAITS if name in outputs] or outputs[:4]
        self.names = list(dict.fromkeys([*outputs, *self._lexicon.concepts]))

    def has_read(self, texts: Sequence[str]) -> bool:
        return all(text in self._remembered for text in texts or self.defaults)

    def scales(self, texts: Sequence[str]) -> list[Scale]:
        """Raises one error that lists every refused text."""
        results = [self._read(text) for text in texts]
        refusals = [each for each in results if isinstance(each, _Refusal)]
        if refusals:
            refused = [each.trait for each in refusals]
            restricted = any(each.code == "restricted_trait" for each in refused)
            kind = RestrictedTraitError if restricted else UnknownTraitError
            raise kind(" ".join(each.detail for each in refusals), refused)
        return [each for each in results if isinstance(each, Scale)]

    def _read_afresh(self, text: str) -> Scale | _Refusal:
        meaning, wordings = self._reader.read(text)
        if meaning.weights is None:
            return self._refusal(text, meaning)
        return self._scale(wordings, meaning, meaning.weights)

    def _refusal(self, text: str, meaning: Meaning) -> _Refusal:
        words, usual = words_of(text), self.defaults[:_SUGGESTIONS]
        if meaning.restricted:
            reason = "This model does not guess that from a face."
            refused = RefusedTrait(text, "restricted_trait", usual, reason)
            return _Refusal(refused, f"{text!r} is restricted: {reason.lower()}")
        if meaning.told_by:
            reason = "That is about the photo, and not an impression of the person."
            detail = f"{text!r} is about the photo, not the person; see {meaning.told_by}."
            return _Refusal(RefusedTrait(text, "unknown_trait", usual, reason), detail)
        if self._reader.is_english(words) and (near := self._neighbours.suggest(words)):
            likely = [with_poles_named(each) for each in near[:_SUGGESTIONS]]
            refused = RefusedTrait(text, "unknown_trait", likely, "Its meaning is in doubt.")
            return _Refusal(refused, f"{text!r} is not a known trait; try {', '.join(likely)}.")
        # The usual traits are examples, and must not be taken for a translation.
        reason = "That is not understood. A common English word is the surest."
        detail = f"{text!r} is not a known trait. Examples of traits are {', '.join(usual)}."
        return _Refusal(RefusedTrait(text, "unknown_trait", usual, reason), detail)

    def _scale(self, wordings: Sequence[Words], meaning: Meaning, standardised: Floats) -> Scale:
        outputs, reference = self._fusion_info.card.outputs, self._fusion_info.reference
        (used,) = np.nonzero(standardised)
        spreads = reference.std(axis=0)
        alone = outputs[used[0]] if len(used) == 1 else None
        rising = bool(standardised.sum() > 0)
        if alone and alone.in_years and not rising:
            per_year = 100 / (_OLDEST - _YOUNGEST)
            weights, offset = np.sign(standardised) * per_year, _OLDEST * per_year
        elif alone:  # an output or its mirror image keeps that output's scale
            weights, offset = np.sign(standardised), 0.0 if rising else 100.0
        else:
            weights = standardised / spreads * INFERRED_SPREAD / self._lexicon.spread(standardised)
            offset = INFERRED_CENTRE - float(reference.mean(axis=0) @ weights)
        scores = reference @ weights + offset
        spread = float(scores.std())
        rated = meaning.exact and outputs[used[0]].basis == "rated"
        parts = {outputs[each].name: weights[each] * spreads[each] / spread for each in used}
        return Scale(
            label=_label(wordings[0], meaning.label, alone if rising else None),
            parts=parts,
            basis="rated" if rated else "inferred",
            weights=weights,
            offset=offset,
            inferred_error=0 if rated else INFERRED_ERROR * spread,
            spread=spread,
            viewer_fields=alone.viewer_fields if alone else [],
            reference=scores,
            percentiles=np.quantile(scores, np.linspace(0.005, 0.995, 100)).tolist(),
            adults_only=self._adults_only.covers(wordings, meaning.label, parts),
        )


def _label(typed: Words, label: str, output: Output | None) -> str:
    """`output` is the one whose own score is given, if any."""
    # Nothing is known of which way a user's own "gender" runs.
    if output and typed == words_of(output.name) and not output.description:
        return output.name
    return "age in years" if output and output.in_years else with_poles_named(label)
