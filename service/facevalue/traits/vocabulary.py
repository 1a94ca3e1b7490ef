"""A bundle's word lists: trait concepts, restricted topics and things that are no trait."""

import tomllib
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from facevalue.arrays import Floats
from facevalue.bundle.locations import shipped_weights
from facevalue.traits.languages import translations
from facevalue.traits.photo_words import photo_phrases
from facevalue.traits.sentences import SentenceEncoder
from facevalue.traits.wording import Words, content_of, phrases_in, words_of

VOCABULARY_FILE = "vocabulary.toml"
RESTRICTED_FILE = "restricted.toml"
_EMBEDDINGS_FILE = "phrases.safetensors"


class Concept(msgspec.Struct, forbid_unknown_fields=True):
    """`rated` weighs standardised rated traits. The other fields are comma-separated phrases:
    other names for the same rating, near synonyms, and opposites."""

    rated: dict[str, float] = {}
    same: str = ""
    like: str = ""
    unlike: str = ""


class Entry(NamedTuple):
    """A listed phrase. `sign` is 0 where it is refused, and `concept` then names the reason."""

    words: Words
    concept: str
    sign: int
    same: bool = False
    restricted: bool = False


@dataclass(frozen=True)
class Vocabulary:
    """`newer_entries` are this release's phrases that an older bundle does not list. They add to
    what it understands, and change nothing that it lists."""

    concepts: dict[str, Concept]
    restricted_topics: list[str]
    entries: list[Entry]
    newer_entries: list[Entry]

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        topics = msgspec.toml.decode((folder / RESTRICTED_FILE).read_bytes(), type=dict[str, str])
        entries = [
            Entry(words, topic, 0, restricted=True)
            for topic, phrases in topics.items()
            for words in phrases_in(phrases)
        ]
        own, shipped = (
            (each / VOCABULARY_FILE).read_text("utf-8")
            for each in (folder, shipped_weights() / "text")
        )
        concepts, listed = _parsed(own)
        entries += listed
        if own == shipped:
            return cls(concepts, list(topics), entries, [])
        newer_concepts, newer = _parsed(shipped)
        known = {each.words for each in entries}
        concepts |= {name: each for name, each in newer_concepts.items() if name not in concepts}
        return cls(concepts, list(topics), entries, [e for e in newer if e.words not in known])

    def restricts(self, name: str) -> bool:
        wordings = {words_of(name), *translations(name)}
        return any(each.restricted and each.words in wordings for each in self.entries)


def _parsed(text: str) -> tuple[dict[str, Concept], list[Entry]]:
    listed = tomllib.loads(text)
    entries = [Entry(words, "no trait", 0) for words in phrases_in(listed.pop("not-traits"))]
    concepts = msgspec.convert(listed, dict[str, Concept])
    for name, concept in concepts.items():
        entries += [Entry(each, name, 1, True) for each in phrases_in(f"{name},{concept.same}")]
        entries += [Entry(each, name, 1) for each in phrases_in(concept.like)]
        entries += [Entry(each, name, -1) for each in phrases_in(concept.unlike)]
    return concepts, entries


def embed_words(encoder: SentenceEncoder, words: Words) -> Floats:
    """Framing words are left out: they would make every "someone who..." alike."""
    return encoder.embed(" ".join(content_of(words) or words))


def save_embeddings(folder: Path, encoder: SentenceEncoder) -> None:
    """A row for each entry, and then for each photo phrase. Rows that the folder has are kept."""
    phrases = [*(each.words for each in Vocabulary.load(folder).entries), *photo_phrases()]
    keys = [zlib.crc32(" ".join(content_of(each) or each).encode()) for each in phrases]
    file = folder / _EMBEDDINGS_FILE
    stored = load_file(file) if file.exists() else {}
    rows = dict(zip(stored.get("keys", []), stored.get("embeddings", []), strict=False))
    for key, words in zip(keys, phrases, strict=True):
        if key not in rows:
            row = embed_words(encoder, words)
            rows[key] = np.rint(row / abs(row).max() * 127).astype(np.int8)
    embeddings = np.stack([rows[key] for key in keys])
    save_file({"embeddings": embeddings, "keys": np.array(keys, np.uint32)}, file)


def load_embeddings(folder: Path) -> NDArray[np.int8]:
    """Each row has a scale of its own."""
    return load_file(folder / _EMBEDDINGS_FILE)["embeddings"]
