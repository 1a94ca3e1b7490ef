"""Scores files. This is all that runs in a worker, whether a local process or a Dask one."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

import msgspec

from facevalue.batch.entries import Scored, failure
from facevalue.batch.fetching import Fetched, fetch_all
from facevalue.batch.fingerprints import fingerprint_of
from facevalue.batch.frames import frames_in
from facevalue.batch.job import Job, Model, options_for
from facevalue.errors import FaceValueError, SetupError, TooLargeError, UnsupportedWarpError
from facevalue.files.listing import Item
from facevalue.files.reading import reason_for
from facevalue.files.score_columns import Row, row_of, warp_cells
from facevalue.files.sizes import FileTooLargeError
from facevalue.files.tables import column_key
from facevalue.files.warped_copies import write_copy
from facevalue.imaging.memory import memory_to_decode
from facevalue.imaging.photo import Photo
from facevalue.impressions.viewer import OTHER_FIELD_NAMES
from facevalue.pipeline.memory_gate import return_large_blocks_when_freed
from facevalue.schema import Options, Prediction
from facevalue.settings import overridden

if TYPE_CHECKING:
    from facevalue.predictor import Predictor

_VIEWER_PREFIXES = ("viewer_", "viewer_rater_", "viewer_participant_")


class _InHand(threading.local):
    """The file that this thread is scoring. It is fingerprinted while the predictor has it
    decoded."""

    image: bytes | None = None
    fingerprint: bytes | None = None


_in_hand = _InHand()
_loading = threading.Lock()


def check_job(job: Job) -> Model:
    """Raises what every file would raise, before any is read."""
    predictor = _predictor(job)
    fields = {field.name: field.name for field in predictor.model().demographics}
    others = {other: name for other, name in OTHER_FIELD_NAMES.items() if name in fields}
    columns = {
        column_key(prefix + name): field
        for prefix in _VIEWER_PREFIXES
        for name, field in (others | fields).items()
    }
    traits = job.options.traits or predictor.traits().default_traits
    model = Model(predictor.model_version, traits, columns)
    for audience in job.audiences:
        predictor.check(options_for(job, model, {}, audience))
    return model


def score_files(job: Job, model: Model, items: Sequence[Item], downloads: int) -> list[Scored]:
    predictor = _predictor(job)
    if predictor.model_version != model.version:
        raise SetupError("The workers have different models. Give them all the same bundle.")
    files = zip(items, fetch_all(items, downloads), strict=True)
    return [_score(predictor, job, model, item, fetched) for item, fetched in files]


def _predictor(job: Job) -> "Predictor":
    with _loading:
        return _load(job.model_dir, job.encoder)


@cache
def _load(model_dir: str | None, encoder: str | None) -> "Predictor":
    from facevalue.predictor import Predictor  # the process that plans the run never needs it

    return_large_blocks_when_freed()
    # A small cache of its own lets a file's audiences share one encoding.
    settings = overridden(
        model_dir=model_dir, encoder=encoder, threads=1, cache_mb=8, cache_ttl_s=60
    )
    return Predictor(settings.model_copy(update={"redis_url": None}), on_decoded=_note_fingerprint)


def _note_fingerprint(photo: Photo) -> None:
    if photo.data is _in_hand.image and not _in_hand.fingerprint:
        _in_hand.fingerprint = fingerprint_of(photo)


def _score(predictor: "Predictor", job: Job, model: Model, item: Item, file: Fetched) -> Scored:
    stamp, digest, image = file
    if not item.location:
        return Scored(failure("invalid_request", "The manifest's row names no file."))
    if isinstance(image, OSError):
        code = TooLargeError.code if isinstance(image, FileTooLargeError) else "unreadable"
        return Scored(failure(code, f"Cannot read the file: {reason_for(image)}"), stamp)
    _in_hand.image, _in_hand.fingerprint = image, None
    try:
        scored = Scored(_rows(predictor, job, model, item, image), stamp, digest)
        # The predictor does not decode what it has just seen, or a row that it refuses.
        with suppress(FaceValueError):
            if not _in_hand.fingerprint and memory_to_decode(image, full_size=False):
                _note_fingerprint(Photo(image, int(scored.rows[0].get("rotation") or 0) // 90))
        if not _in_hand.fingerprint:
            return scored
        return replace(scored, fingerprint=_in_hand.fingerprint, frames=frames_in(image))
    except SetupError:
        raise
    except Exception as error:
        return Scored(failure("internal", f"Scoring raised {type(error).__name__}."), stamp)


def _rows(predictor: "Predictor", job: Job, model: Model, item: Item, image: bytes) -> list[Row]:
    steering, rows = model.steering(zip(item.columns, item.cells, strict=True)), []
    for audience in job.audiences:
        try:
            options = options_for(job, model, steering, audience)
            prediction, refusal = _predict(predictor, image, options)
        except FaceValueError as error:
            return failure(error.code, error.detail)
        found = [row_of(prediction, n, audience, options) for n in range(len(prediction.faces))]
        if refusal:
            found[0] |= failure(refusal.code, refusal.detail)[0]
        if (warp := prediction.warp) and options.warp and job.warp_dir:
            name = write_copy(job.warp_dir, item.location, warp.image, warp.media_type)
            found[0] |= warp_cells(warp, options.warp) | {"warped_path": name}
        rows += found
    return rows


def _predict(
    predictor: "Predictor", image: bytes, options: Options
) -> tuple[Prediction, FaceValueError | None]:
    try:
        return predictor.run(image, options), None
    except UnsupportedWarpError as refusal:  # the scores are still good
        return predictor.run(image, msgspec.structs.replace(options, warp=None)), refusal
