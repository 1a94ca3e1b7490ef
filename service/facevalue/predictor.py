"""The one core that every interface calls."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, Unpack

from facevalue.bundle.contents import SENTENCE_ENCODER_FILE, SENTENCE_TOKENIZER_FILE
from facevalue.bundle.manifest import verify
from facevalue.bundle.shipped import shipped_bundle
from facevalue.cache.cached_analyser import CachedAnalyser
from facevalue.cache.stores import Store, open_store
from facevalue.errors import InvalidRequestError, check_image_size
from facevalue.faces.networks import FaceNetworks
from facevalue.geometry.model import GeometryModel
from facevalue.imaging.inputs import ImageInput, image_bytes
from facevalue.imaging.photo import Photo
from facevalue.imaging.several import listed
from facevalue.impressions.differences import Differences
from facevalue.impressions.fusion_info import FusionInfo
from facevalue.impressions.scorer import Conditions, Question, Scorer
from facevalue.impressions.viewer import encode_viewer
from facevalue.metrics import Metrics
from facevalue.options import CompareArguments, OptionArguments, checked_arguments, options_from
from facevalue.pipeline.analyser import Analyser
from facevalue.pipeline.analysis import AnalysedFace, Analysis
from facevalue.pipeline.distances import camera_distance
from facevalue.pipeline.memory_gate import MemoryGate
from facevalue.pipeline.model_info import describe_model, list_traits
from facevalue.pipeline.ranking import Entry, Ranker, for_each_photo
from facevalue.pipeline.retakes import Retakes, Seen
from facevalue.pipeline.selection import chosen, count_found, wanted_by, why_none
from facevalue.pipeline.shifter import Shifter
from facevalue.pipeline.sweep import DistanceWarper
from facevalue.pipeline.warp_plan import Plan
from facevalue.pipeline.warper import Warper
from facevalue.problems import or_problem
from facevalue.quality.inspection import Inspector
from facevalue.quality.readings import Readings
from facevalue.runtime import usable_cores
from facevalue.schema import (
    CompareOptions,
    Comparison,
    Face,
    Frame,
    Impression,
    ModelInfo,
    Options,
    Point,
    Prediction,
    Problem,
    TraitList,
    WarpOptions,
)
from facevalue.settings import Settings
from facevalue.traits.reader import Traits
from facevalue.traits.sentences import SentenceEncoder

_MOST_FACES_FROM_CACHE = 10


class Predictor(AbstractContextManager["Predictor"]):
    """Loads a bundle, building the shipped one on first use. Any number of threads may share it."""

    def __init__(
        self,
        settings: Settings | None = None,
        metrics: Metrics | None = None,
        *,
        store: Store | None = None,
        on_decoded: Callable[[Photo], None] | None = None,
    ) -> None:
        """`on_decoded` is shown each upright photo, to spare a caller a second decode."""
        settings, metrics = settings or Settings(), metrics or Metrics()
        bundle = settings.model_dir or shipped_bundle(settings.encoder)
        manifest, fusion_info = verify(bundle), FusionInfo.load(bundle)
        self.model_version = manifest.model_version
        self.threads = settings.threads or usable_cores()
        self._metrics = metrics
        self._geometry = GeometryModel.load(bundle)
        self._viewer_fields = fusion_info.card.viewer_fields
        self._scorer = Scorer(bundle, fusion_info)
        self._retakes = Retakes(bundle, self._scorer)
        self._ranker = Ranker(Differences(bundle), self._retakes)
        sentences = SentenceEncoder(
            bundle / SENTENCE_ENCODER_FILE, bundle / SENTENCE_TOKENIZER_FILE
        )
        self._traits = Traits(bundle, fusion_info, sentences)

        memory = MemoryGate(settings.decode_memory_mb * 2**20)
        inspector = Inspector(Readings.load(bundle), self._scorer.apparent_age)
        networks = FaceNetworks.load(bundle, self.threads)
        self._encoder = networks.encoder
        analyser = Analyser(networks, self._geometry, inspector, memory, metrics, on_decoded)
        self._distances = DistanceWarper(bundle, self._geometry, self._encoder, memory)
        shifter = Shifter(bundle, self._geometry, self._traits, self._encoder, self._scorer)
        self._warper = Warper(shifter, self._distances, analyser, memory, metrics)
        self._store = store or open_store(settings, metrics)
        self._analyser = CachedAnalyser(analyser, self._store, self.model_version, metrics)
        self._trait_list = list_traits(fusion_info, self._traits, self._warper)
        self._model_info = describe_model(manifest, fusion_info, self._traits, inspector)

    def predict(self, image: ImageInput, **options: Unpack[OptionArguments]) -> Prediction:
        """`image` is a path, a file's bytes, a PIL image or an RGB array."""
        return self.run(image_bytes(image), options_from(options))

    def compare(
        self, images: Iterable[ImageInput], **options: Unpack[CompareArguments]
    ) -> Comparison:
        """Ranks 2 to 20 images by the first trait. An unusable one comes last, with its problem."""
        checked = checked_arguments(options, CompareOptions)
        each = for_each_photo(checked)
        self.check(each)

        def enter(image: ImageInput) -> Entry | Problem:
            return or_problem(lambda: Entry.of(self.run(image_bytes(image), each)))

        with ThreadPoolExecutor(self.threads) as pool:
            return self.rank(list(pool.map(enter, listed(images))), checked)

    def traits(self) -> TraitList:
        return self._trait_list

    def model(self) -> ModelInfo:
        return self._model_info

    def close(self) -> None:
        self._store.close()

    def __exit__(self, *exception: Any) -> None:
        self.close()

    def check(self, options: Options) -> tuple[Question, Plan | None]:
        """Everything that can be refused without the image, and what it then comes to."""
        texts = options.traits or self._traits.defaults
        scales = tuple(self._traits.scales(texts))
        question = Question(texts, scales, encode_viewer(self._viewer_fields, options.demographics))
        return question, self._warper.plan(options.warp) if options.warp else None

    def run(self, image: bytes, options: Options) -> Prediction:
        check_image_size(len(image))
        checked = self.check(options)
        return self._finish(self._analyser.key(image), image, options, *checked)

    def begin(self, image: bytes, options: Options) -> Prediction | Callable[[], Prediction]:
        """As much of `run` as is quick enough for an event loop: the answer, if the image and the
        traits are known and nothing slow is asked for, or else the rest of the work."""
        slow = options.warp or options.include or options.max_faces > _MOST_FACES_FROM_CACHE
        if slow or not self._store.in_process or not self._traits.has_read(options.traits):
            return partial(self.run, image, options)
        check_image_size(len(image))
        question, _ = self.check(options)
        key = self._analyser.key(image)
        if analysis := self._analyser.from_cache(key, wanted_by(options)):
            return self._answer(image, analysis, options, question, None)
        return partial(self._finish, key, image, options, question, None)

    def rank(self, outcomes: Sequence[Entry | Problem], options: CompareOptions) -> Comparison:
        """The end of `compare`, for those who have run each photo themselves."""
        question, _ = self.check(for_each_photo(options))
        ranking, verdict, summary = self._ranker.rank(outcomes, question)
        return Comparison(
            ranking=ranking,
            verdict=verdict,
            summary=summary,
            model_version=self.model_version,
            id=options.id,
        )

    def _finish(
        self, key: str, image: bytes, options: Options, question: Question, plan: Plan | None
    ) -> Prediction:
        with self._encoder.serving():
            analysis = self._analyser.analyse(key, image, wanted_by(options))
            return self._answer(image, analysis, options, question, plan)

    def _answer(
        self,
        image: bytes,
        analysis: Analysis,
        options: Options,
        question: Question,
        plan: Plan | None,
    ) -> Prediction:
        indices = chosen(analysis, options)
        if not indices:
            raise why_none(options)
        faces = [self._describe(analysis, index, question, options) for index in indices]

        asked = options.warp or WarpOptions()
        if asked.face >= len(faces):
            raise InvalidRequestError(f"`warp.face` must be below {len(faces)}, the face count.")
        target, index = faces[asked.face], indices[asked.face]
        from_m = asked.from_distance_m or target.distance.meters
        score = partial(self._score, question=question)
        if "distance_sweep" in options.include and analysis.faces[index].has_mesh:
            target.distance_sweep = self._distances.swept(image, analysis, index, from_m, score)
        warp = self._warper.warp(image, analysis, index, plan, from_m, score) if plan else None

        return Prediction(
            faces=faces,
            faces_found=count_found(analysis, options),
            frame=Frame(*analysis.size, 90 * analysis.turns),
            warp=warp,
            model_version=self.model_version,
            id=options.id,
        )

    def _describe(
        self, analysis: Analysis, index: int, question: Question, options: Options
    ) -> Face:
        found = analysis.faces[index]
        with self._metrics.stage("score"):
            distance = camera_distance(self._geometry, analysis, found, options)
            impressions = self._score(found, question)
        assert found.findings
        measures, warnings, _ = found.findings
        face = Face(
            found.box, found.confidence, impressions, distance, found.pose, [*warnings], measures
        )
        if "landmarks" in options.include and found.has_mesh:
            face.landmarks = [
                Point(*each) for each in found.landmarks().astype(float).round(2).tolist()
            ]
        if "embedding" in options.include:
            face.embedding = found.embedding().tolist()
        if "advice" in options.include and not impressions[0].withheld:
            face.advice = self._retakes.advice(Seen(face, found.embedding()), question)
        return face

    def _score(self, face: AnalysedFace, question: Question) -> list[Impression]:
        conditions = Conditions(face.box, face.pose, face.warnings, face.has_mesh)
        return self._scorer.score(face.embedding(), conditions, question)
