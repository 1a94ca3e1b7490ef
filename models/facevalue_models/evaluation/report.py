"""Runs the chosen parts of the evaluation."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from facevalue.bundle.shipped import ENCODER_NAMES, shipped_bundle
from facevalue.geometry.model import GeometryModel
from facevalue.predictor import Predictor
from facevalue.settings import Settings
from facevalue.traits.vocabulary import Vocabulary
from facevalue_models.datasets.psa import read_psa
from facevalue_models.evaluation import distance, faces, phrases
from facevalue_models.evaluation.ages import age_table
from facevalue_models.evaluation.comparing import comparing_tables
from facevalue_models.evaluation.distance_warp import distance_warp_tables
from facevalue_models.evaluation.finding import finding_tables
from facevalue_models.evaluation.paper import paper_tables
from facevalue_models.evaluation.quality import quality_tables
from facevalue_models.evaluation.thesis import thesis_experiment
from facevalue_models.evaluation.unseen_traits import unseen_traits
from facevalue_models.evaluation.viewers import viewer_gains
from facevalue_models.evaluation.warps import warp_tables
from facevalue_models.features import Extractor
from facevalue_models.impressions.public_fit import PublicFit
from facevalue_models.simulation.head_models import IctHeads

# The model card's parts are for `fast`, but for these. It was trained on most of the rated faces,
# so it cannot be compared with the paper on all of them.
_USUAL_ENCODERS = {
    "faces": ENCODER_NAMES,
    "paper": ["accurate"],
    "viewers": ["accurate"],
    "traits": ["accurate", "best"],
}


def evaluate(
    data: Path, encoder: str | None, parts: Sequence[str], out: Path
) -> Iterator[tuple[str, str]]:
    """A name and the tables for each part and encoder. Pictures go to `out`."""
    for name in [encoder] if encoder else ENCODER_NAMES:
        wanted = [each for each in parts if encoder or name in _USUAL_ENCODERS.get(each, ["fast"])]
        if wanted:
            settings = Settings(model_dir=shipped_bundle(name), threads=1, redis_url=None)
            with Predictor(settings) as predictor:
                sections = Evaluation(data, name, predictor, out).sections()
                yield from ((f"{part}-{name}", sections[part]()) for part in wanted)


class Evaluation:
    def __init__(self, data: Path, encoder: str, predictor: Predictor, out: Path) -> None:
        self._data, self._predictor, self._out = data, predictor, out
        self._bundle = shipped_bundle(encoder)
        self._extractor = Extractor(self._bundle)

    @cached_property
    def fit(self) -> PublicFit:
        return PublicFit.of(self._data, self._extractor)

    def sections(self) -> dict[str, Callable[[], str]]:
        data, predictor, extractor = self._data, self._predictor, self._extractor
        vocabulary, geometry = Vocabulary.load(self._bundle), GeometryModel.load(self._bundle)
        return {
            "faces": lambda: faces.accuracy(self.fit, vocabulary),
            "reliability": lambda: (
                faces.coverage(self.fit)
                + faces.robustness(self.fit, extractor, vocabulary, data)
                + faces.fairness(self.fit, data)
                + age_table(predictor, data)
            ),
            "finding": lambda: finding_tables(extractor.networks.finder, data),
            "quality": lambda: quality_tables(predictor, data),
            "paper": lambda: paper_tables(self.fit, self._out / "training-curves.png"),
            "traits": lambda: unseen_traits(self.fit, extractor, read_psa(data / "psa001")),
            "phrases": lambda: (
                phrases.phrase_table(predictor, vocabulary) + phrases.health(predictor, self.fit)
            ),
            "viewers": lambda: viewer_gains(self.fit, read_psa(data / "psa001")),
            "distance": lambda: (
                distance.distance_tables(predictor, geometry, data)
                + distance.angle_table(predictor, geometry, extractor, data)
            ),
            "comparing": lambda: comparing_tables(self.fit, predictor, self._bundle, data),
            "thesis": lambda: thesis_experiment(IctHeads.load(data / "heads")),
            "warps": lambda: (
                warp_tables(predictor, data, self._out) + distance_warp_tables(predictor, data)
            ),
        }
