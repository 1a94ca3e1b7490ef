"""Finds the columns that stand for photos, in a table with a row per rater.

Survey tools and R put words around a photo's name: `X001`, `trust_001.jpg`, `How warm? [001]`.
Whatever else the label says is its question, and each question is a trait.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from facevalue.impressions.spelling import plain
from facevalue_models.errors import DataError

_Words = tuple[str, ...]
_WORD = re.compile(r"[^\W\d_]+|\d+")
_ENDING = re.compile(r"[._ ](jpe?g|png|webp|heic|avif|tiff?|bmp|gif)\b", re.IGNORECASE)
# Or `income_2` would be about the photo 2.jpg.
_FEWEST_PHOTOS_OF_A_QUESTION = 3
_HOW = re.compile(r"\bhow (.+?)(?: (?:is|are|does|do|would)\b|\?|$)", re.IGNORECASE)
_NO_TRAIT = re.compile(
    r"\b(x|q|v|qid|face|photo|image|img|picture|pic|stim|stimulus|item|rating|score|\d+)\b",
    re.IGNORECASE,
)


class PhotoColumn(NamedTuple):
    photo: Path
    question: str


def photo_columns(
    labels: Mapping[str, str], photos: Sequence[Path], root: Path
) -> dict[str, PhotoColumn]:
    """`labels` has the text in which to look, for each column."""
    named = _by_name(photos, root)
    longest = max(map(len, named))
    readings = {column: list(_readings(label, named, longest)) for column, label in labels.items()}
    asked_of: defaultdict[str, set[Path]] = defaultdict(set)
    for question, name in (reading for each in readings.values() for reading in each):
        asked_of[plain(question)] |= {min(named[name])}
    found = {}
    for column, each in readings.items():
        # In `block1_7` the photo is the part that differs from column to column.
        counted = [
            (len(asked_of[plain(question)]), len(name), question, name) for question, name in each
        ]
        count, _, question, name = max(counted, default=(0, 0, "", ()))
        if count < min(_FEWEST_PHOTOS_OF_A_QUESTION, len(photos)):
            continue
        if len(named[name]) > 1:
            fitting = " and ".join(
                str(photo.relative_to(root)) for photo in sorted(named[name])[:2]
            )
            raise DataError(
                f"More than one photo fits the column {labels[column]!r}: {fitting}. Give a "
                "folder of only the rated photos, or name the columns in full."
            )
        found[column] = PhotoColumn(min(named[name]), question)
    return found


def missing_photos(labels: Mapping[str, str], found: Mapping[str, PhotoColumn]) -> list[str]:
    """The other columns that are named as a photo's would be."""

    def shape(label: str) -> str:
        return re.sub(r"\d+", "0", plain(label))

    shapes = {shape(labels[column]) for column in found}
    return [
        column
        for column, label in labels.items()
        if column not in found and (shape(label) in shapes or _ENDING.search(label))
    ]


def asks_how(caption: str) -> bool:
    return bool(_HOW.search(caption))


def trait_in(question: str) -> str:
    """Empty if the question names none, as `Q3` does not."""
    if how := _HOW.search(question):
        return how[1]
    return " ".join(_NO_TRAIT.sub(" ", " ".join(_WORD.findall(question))).split())


def _words(text: str) -> _Words:
    """A spreadsheet drops the zeros of 007."""
    return tuple(word.lstrip("0") or "0" for word in _WORD.findall(plain(text)))


def _by_name(photos: Sequence[Path], root: Path) -> dict[_Words, set[Path]]:
    named, by_id = defaultdict(set), defaultdict(set)
    for photo in photos:
        relative = photo.relative_to(root)
        for name in (relative, relative.with_suffix(""), photo.name, photo.stem):
            named[_words(str(name))].add(photo)
        if sitter := re.match(r"\D*\d+", photo.stem):  # 001 for 001_03.jpg
            by_id[_words(sitter[0])].add(photo)
    return by_id | named


def _readings(
    label: str, named: Mapping[_Words, object], longest: int
) -> Iterator[tuple[str, _Words]]:
    """Each photo's name that the label holds, after what is then left of the label."""
    label = re.sub(r"\w+://\S*/", "", label)  # a link's folders
    found = list(_WORD.finditer(label))
    words = [(_words(each[0]) or ("",))[0] for each in found]
    for start in range(len(words)):
        if words[start].isdigit() and start and words[start - 1] in ("q", "qid"):
            continue  # a question's number
        for end in range(min(start + longest, len(words)), start, -1):
            if (name := tuple(words[start:end])) in named:
                rest = f"{label[: found[start].start()]} {label[found[end - 1].end() :]}"
                yield _ENDING.sub("", rest).strip(), name
                break
