"""Upstream networks plus trained weights to a bundle, atomically and under a lock."""

import hashlib
import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from facevalue_exporter.errors import BundleError
from facevalue_exporter.locations import cache_dir, shipped_weights
from facevalue_exporter.manifest import MANIFEST_FILE, read_manifest, write_manifest

_log = logging.getLogger(__name__)

DETECTOR_FILE = "detector.onnx"
MESH_FILE = "mesh.onnx"
FACE_ENCODER_FILE = "face_encoder.onnx"
SENTENCE_ENCODER_FILE = "sentence_encoder.onnx"
SENTENCE_TOKENIZER_FILE = "sentence_tokenizer.json"


def shipped_bundle(encoder: str = "fast") -> Path:
    """The bundle in the user's cache, built if this is the first run with these weights."""
    weights = shipped_weights()
    recipe = weights / "encoders" / encoder
    heads = [weights / "text", weights / "geometry"]
    heads += [weights / part / encoder for part in ("appearance", "impressions")]
    return _cached(encoder, recipe, heads)


def networks_bundle(recipe: Path) -> Path:
    """A bundle with no heads: what training needs to compute features exactly as serving does."""
    return _cached(f"networks-{recipe.name}", recipe, [])


def copy_bundle(source: Path, out: Path, heads: Sequence[Path] = ()) -> None:
    """Writes `source`, with the files of the `heads` folders laid over it, to `out`."""
    manifest = read_manifest(source)
    with _locked(out), _staged(out) as staging:
        _copy_files([source, *heads], staging)
        write_manifest(staging, manifest.encoder, manifest.crop)


def check_destination(out: Path) -> None:
    """Only a new or empty folder, or one that holds a bundle and nothing else, may be replaced."""
    if not out.exists():
        return
    if out.is_dir():
        present = {path.name for path in out.iterdir()}
        own = {MANIFEST_FILE, *read_manifest(out).files} if MANIFEST_FILE in present else set()
        if present <= own:
            return
    raise BundleError(f"{out} holds other files. Name a new or empty folder.")


def _cached(name: str, recipe: Path, heads: list[Path]) -> Path:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    digest = hashlib.sha256()
    for path in (*sources, *(each for folder in (recipe, *heads) for each in _files_in(folder))):
        digest.update(path.read_bytes())
    out = cache_dir() / "bundles" / f"{name}-{digest.hexdigest()[:12]}"
    if not out.exists():
        with _locked(out):
            if not out.exists():
                _log.warning("First run: building %s (downloads up to 940 MB, once)", out)
                _build(out, recipe, heads)
    return out


def _build(out: Path, recipe_folder: Path, heads: list[Path]) -> None:
    # Imported here: a start that finds its bundle ready should not pay for them.
    from facevalue_exporter import upstream
    from facevalue_exporter.encoder_recipe import EncoderRecipe
    from facevalue_exporter.known_answer import KNOWN_ANSWER_FILE
    from facevalue_exporter.siglip import build_face_encoder
    from facevalue_exporter.tflite_networks import convert_detector, convert_mesh

    recipe = EncoderRecipe.load(recipe_folder)
    with _staged(out) as staging:
        detector = upstream.mediapipe_file(upstream.DETECTOR_TFLITE)
        (staging / DETECTOR_FILE).write_bytes(convert_detector(detector))
        (staging / MESH_FILE).write_bytes(
            convert_mesh(upstream.mediapipe_file(upstream.MESH_TFLITE))
        )
        shutil.copyfile(upstream.SENTENCE_ENCODER.fetch(), staging / SENTENCE_ENCODER_FILE)
        shutil.copyfile(upstream.SENTENCE_TOKENIZER.fetch(), staging / SENTENCE_TOKENIZER_FILE)
        tower = build_face_encoder(upstream.SIGLIP_WEIGHTS.fetch(), recipe)
        (staging / FACE_ENCODER_FILE).write_bytes(tower)
        shutil.copyfile(recipe_folder / KNOWN_ANSWER_FILE, staging / KNOWN_ANSWER_FILE)
        _copy_files(heads, staging)
        write_manifest(staging, recipe.name, recipe.crop)


def _files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.name != MANIFEST_FILE)


def _copy_files(folders: Sequence[Path], out: Path) -> None:
    for path in (each for folder in folders for each in _files_in(folder)):
        shutil.copyfile(path, out / path.name)


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    out = out.resolve()
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(out.with_name(f".{out.name}.lock")):
            yield
    except OSError as error:
        raise BundleError(
            f"Could not write the bundle to {out}: {error.strerror}. Make room, or choose another "
            "place with --out or FACEVALUE_CACHE_DIR."
        ) from error


@contextmanager
def _staged(out: Path) -> Iterator[Path]:
    """A folder that takes the place of `out` only once it is whole."""
    check_destination(out)
    out = out.resolve()
    staging, old = (out.with_name(f".{out.name}.{state}") for state in ("partial", "old"))
    for leftover in (staging, old):  # from a run that was killed
        shutil.rmtree(leftover, ignore_errors=True)
    staging.mkdir()
    try:
        yield staging
        if out.exists():
            out.rename(old)
        staging.rename(out)
    finally:
        for leftover in (staging, old):
            shutil.rmtree(leftover, ignore_errors=True)
