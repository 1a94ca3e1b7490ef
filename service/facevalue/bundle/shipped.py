"""The shipped bundles, which are built in the user's cache on first use.

This is the one place where the service calls the exporter.
"""

import hashlib
import logging
import re
import shutil
from pathlib import Path

from facevalue.bundle.locations import cache_dir, shipped_weights
from facevalue.bundle.manifest import write_manifest
from facevalue.bundle.writing import copy_files, files_in, locked, staged
from facevalue.errors import SetupError
from facevalue_exporter import encoders

_log = logging.getLogger(__name__)

ENCODER_NAMES = list(encoders.ENCODERS)
_BUILT_NAME = re.compile(r"[\w-]+-[0-9a-f]{12}")


def shipped_bundle(encoder: str = "fast") -> Path:
    return _built(encoder, _shipped_parts(encoder), encoder)


def networks_bundle(encoder: str) -> Path:
    """The networks alone: what training needs to compute features exactly as serving does."""
    return _built(encoder, _network_parts(encoder), f"networks-{encoder}")


def shared_weights(part: str, encoder: str) -> Path:
    """An encoder that extends another takes this part of the weights from it."""
    return shipped_weights() / part / (encoders.ENCODERS[encoder].extends or encoder)


def unused_bundles() -> list[Path]:
    """Bundles in the cache that another release built. Nothing but a user removes them."""
    current = {_place(name, _shipped_parts(name), name) for name in ENCODER_NAMES}
    current |= {_place(name, _network_parts(name), f"networks-{name}") for name in ENCODER_NAMES}
    built = (each for each in cache_dir().glob("bundles/*") if _BUILT_NAME.fullmatch(each.name))
    return sorted(set(built) - current)


def remove_bundle(bundle: Path) -> None:
    with locked(bundle):
        shutil.rmtree(bundle)


def _network_parts(encoder: str) -> list[Path]:
    if encoder not in ENCODER_NAMES:
        raise SetupError(f"FACEVALUE_ENCODER must be one of {', '.join(ENCODER_NAMES)}.")
    return [shipped_weights() / "encoders" / encoder]


def _shipped_parts(encoder: str) -> list[Path]:
    """The folders of trained weights whose files go into the bundle as they are."""
    weights = shipped_weights()
    parts = [*_network_parts(encoder), weights / "text", weights / "geometry", weights / "edits"]
    parts += [shared_weights(each, encoder) for each in ("appearance", "quality")]
    return [*parts, weights / "impressions" / encoder]


def _place(encoder: str, parts: list[Path], name: str) -> Path:
    """Named for everything that goes into it, so that a new release builds its own."""
    sources = sorted(Path(encoders.__file__).parent.glob("*.py"))
    sources += [tower.calibration_file for tower in encoders.ENCODERS[encoder].towers]
    digest = hashlib.sha256()
    for path in (*sources, *(each for folder in parts for each in files_in(folder))):
        digest.update(path.read_bytes())
    return cache_dir() / "bundles" / f"{name}-{digest.hexdigest()[:12]}"


def _built(encoder: str, parts: list[Path], name: str) -> Path:
    out = _place(encoder, parts, name)
    if out.exists():
        return out
    with locked(out):
        if not out.exists():
            # Imported here: a start that finds its bundle ready should not pay for it.
            from facevalue_exporter.build import write_networks

            design = encoders.ENCODERS[encoder]
            _log.warning("First run: building %s (downloads %d MB, once)", out, design.download_mb)
            with staged(out) as staging:
                write_networks(design, staging)
                copy_files(parts, staging)
                write_manifest(staging, encoder, design.crop)
    return out
