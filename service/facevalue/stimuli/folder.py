"""A set's folder, and the names of its files."""

import os
import re
import shutil
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec

from facevalue.errors import SetupError
from facevalue.files.listing import Item
from facevalue.files.locations import stem_of
from facevalue.stimuli.design import Design

IMAGES = "images"
DESIGN_FILE = "design.json"
TABLE_FILE = "stimuli.csv"
CHECK_FILE = "check.csv"
PAGE_FILE = "index.html"

# With a level's name, these fit the 255 bytes of a file's.
_STEM_BYTES, _FOLDER_BYTES = 110, 30


def check_unused(out: Path, *, overwrite: bool) -> None:
    if not out.exists() or all(each.name.startswith(".") for each in out.iterdir()):
        return
    design = out / DESIGN_FILE
    if not (design.is_file() and b'"made_by": "facevalue stimuli"' in design.read_bytes()):
        raise SetupError(f"{out} has other files in it. Give --out a new or empty folder.")
    if not overwrite:
        raise SetupError(f"{out} holds a set already. Pass --overwrite to replace it.")


def start(out: Path, design: Design, model_version: str, items: Sequence[Item]) -> None:
    """Clears an earlier set, so that no picture of another design is left among the new ones."""
    images = (out / IMAGES).resolve()
    if images.exists():
        if any(Path(os.path.realpath(each.location)).is_relative_to(images) for each in items):
            raise SetupError(f"Some of the photos are in {images}. Choose another --out.")
        shutil.rmtree(out / IMAGES)
    for name in (TABLE_FILE, CHECK_FILE, PAGE_FILE):
        (out / name).unlink(missing_ok=True)
    out.mkdir(parents=True, exist_ok=True)
    record = {"made_by": "facevalue stimuli", "model_version": model_version, "design": design}
    (out / DESIGN_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(record)))
    images.mkdir()


def face_names(items: Sequence[Item]) -> list[str]:
    """Each photo's own name; with its folder's if that is not enough, and then with a number."""
    stems = [_plain(stem_of(each.location), _STEM_BYTES) or "face" for each in items]
    counts, taken = Counter(map(str.casefold, stems)), set[str]()
    names = []
    for item, stem in zip(items, stems, strict=True):
        folder = _plain(Path(item.path.partition("?")[0]).parent.name, _FOLDER_BYTES)
        first = f"{folder}-{stem}" if folder and counts[stem.casefold()] > 1 else stem
        name, number = first, 1
        while name.casefold() in taken:
            number += 1
            name = f"{first}-{number}"
        taken.add(name.casefold())
        names.append(name)
    return names


def _plain(text: str, most_bytes: int) -> str:
    plain = re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFC", text)).strip(".-")
    return plain.encode()[:most_bytes].decode(errors="ignore")
