"""How well a fitted bundle predicts people whom it was not fitted to. The bundle keeps this."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from facevalue.arrays import Floats
from facevalue_models.folds import correlation, r_squared
from facevalue_models.impressions.corpus import Corpus

ACCURACY_FILE = "accuracy.json"


class TraitAccuracy(msgspec.Struct, frozen=True):
    """Of each face's mean rating. `rmse` is in points of the 0-100 scale."""

    trait: str
    faces: int
    people: int
    ratings: int
    r: float
    r2: float
    rmse: float

    def in_words(self) -> str:
        return f"Held-out r {self.r:.2f} and R2 {self.r2:.2f}, on {self.faces:,} rated faces."


def held_out_accuracy(corpus: Corpus, held_out: Floats) -> list[TraitAccuracy]:
    (study,) = corpus.studies.values()
    counts, measured = study.ratings["trait"].value_counts(), []
    for trait, scores in zip(corpus.traits, held_out.T, strict=True):
        rated = corpus.means[trait].notna().to_numpy()
        pair = (scores[rated], corpus.means[trait].to_numpy()[rated])
        figures = (correlation(*pair), r_squared(*pair), np.sqrt(np.mean((pair[0] - pair[1]) ** 2)))
        sizes = (int(rated.sum()), len(set(corpus.people[rated])), int(counts[trait]))
        measured.append(TraitAccuracy(trait, *sizes, *(round(float(each), 3) for each in figures)))
    return measured


def save_accuracy(folder: Path, method: str, traits: Sequence[TraitAccuracy]) -> None:
    record = msgspec.json.encode({"method": method, "traits": traits})
    (folder / ACCURACY_FILE).write_bytes(msgspec.json.format(record))
