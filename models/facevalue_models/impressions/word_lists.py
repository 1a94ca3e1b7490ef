"""Rebuilds the tables that trait text is read with."""

from pathlib import Path

from spellchecker import SpellChecker

from facevalue.traits.dictionary import save_dictionary
from facevalue.traits.vocabulary import save_embeddings
from facevalue_models.features import upstream_sentence_encoder

_OTHER_LANGUAGES = ("es", "fr", "de", "pt", "it", "nl")
# Rarer words of other languages are more often typed as slips in English.
_COMMONEST = 40_000


def rebuild_text(folder: Path) -> None:
    save_embeddings(folder, upstream_sentence_encoder())
    counts = (SpellChecker(code).word_frequency.dictionary for code in _OTHER_LANGUAGES)
    save_dictionary(
        SpellChecker("en").word_frequency.words(),
        (word for each in counts for word in sorted(each, key=each.__getitem__)[-_COMMONEST:]),
    )
