"""Ratings with a row per rater and a column per photo, as survey tools export them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from facevalue.files.tables import column_key
from facevalue.impressions.spelling import plain, slug
from facevalue_models.custom.photo_columns import (
    PhotoColumn,
    asks_how,
    missing_photos,
    photo_columns,
    trait_in,
)
from facevalue_models.custom.tables import (
    RATER_COLUMNS,
    TRAIT_COLUMNS,
    Ratings,
    UserTable,
    photos_in,
)
from facevalue_models.custom.viewer_columns import (
    MOST_CATEGORIES,
    VIEWER_PREFIX,
    add_viewer_fields,
    asked_for,
)
from facevalue_models.errors import DataError

UNNAMED_TRAIT = "rating"
_MOST_CAPTION_ROWS = 2
_MOST_ANSWERS_IN_CAPTIONS = 0.05
_MOST_NAMED = 12
# Such as `7` or `7 - Very much`, but not `7 - How warm is this face?`.
_ANSWER = r"(-?\d[\d.,]*)(?:[-\u2013:=(\s]+[^\W\d][^?\d]{0,30})?"
# What a survey tool records of each response, and what says who gave it.
_BOOKKEEPING = re.compile(
    r"(.*-)?(p?id|date|time|timestamp|rt|name|e?-?mail|consent|comments?|ip)(-.*)?|column-\d+|x"
    r"|.*(response|respondent|worker|assignment|session|subject|user)id|(start|end|recorded)date"
    r"|(duration|recipient|location|external|distribution|ipaddress|userlanguage|q-).*"
    r"|status|progress|finished|subject|respondent|url|file"
)


def read_by_rater(
    folder: Path,
    path: Path,
    scale: tuple[float, float],
    demographics: Sequence[str],
    *,
    skip_missing: bool,
) -> Ratings | None:
    """None if no column stands for a photo."""
    table = UserTable(path, is_header=lambda cells: sum(map(bool, cells)) > 1)
    asked = asked_for(table, list(table.cells), demographics)
    rater, trait = table.column(*RATER_COLUMNS), table.column(*TRAIT_COLUMNS)
    others = [
        name
        for name in table.cells
        if name not in (rater, trait, *asked) and not VIEWER_PREFIX.match(column_key(name))
    ]
    found, missing, unrated = _photo_columns(table, others, folder, scale)
    if not found:
        return None
    if missing and not skip_missing:
        raise DataError(
            f"{path}: no such photo in {folder} (--skip-missing passes them over): "
            f"{len(missing)} columns, {', '.join(missing[:_MOST_NAMED])}."
        )

    rows = pd.DataFrame({"rater": table.cells.index}, table.cells.index)
    for name, column in (("rater", rater), ("trait", trait)):
        if column:
            table.refuse(table.cells[column].isna(), column, "blank")
            rows[name] = table.cells[column].astype(str)
    rest = [name for name in table.cells if name not in (rater, trait, *found, *missing, *unrated)]
    viewer_columns = (
        asked if demographics else [name for name in rest if _describes_viewer(table, name)]
    )
    fields = add_viewer_fields(table, viewer_columns, rows)

    photos = sorted({each.photo for each in found.values()})
    faces, traits = {photo: n for n, photo in enumerate(photos)}, _traits(list(found.values()))
    ratings = pd.concat(
        rows.assign(
            face=faces[photo],
            trait=rows["trait"] if trait else traits[question],
            rating=table.numbers(column, *scale),
        )
        for column, (photo, question) in found.items()
    )
    unused = [name for name in rest if name not in fields] + unrated
    return Ratings(photos, list(map(str, photos)), ratings, list(fields.values()), unused)


def _photo_columns(
    table: UserTable, columns: list[str], folder: Path, scale: tuple[float, float]
) -> tuple[dict[str, PhotoColumn], list[str], list[str]]:
    """Those of ratings, those whose photo is not there, and those that hold something else."""
    root, photos = photos_in(folder)
    captions = next(iter(_take_captions(table, columns)), {})
    labels = captions
    if not (found := photo_columns(captions, photos, root)):
        labels = {name: name for name in columns}
        found = photo_columns(labels, photos, root)
        for name, (photo, question) in found.items():
            if not trait_in(question) and asks_how(captions.get(name, "")):
                found[name] = PhotoColumn(photo, captions[name])
    for name in found:
        bare = table.cells[name].astype(object).replace(f"^{_ANSWER}$", r"\1", regex=True)
        table.cells[name] = bare.astype("category")

    def mostly_ratings(names: Sequence[str]) -> bool:
        on_scale = sum(table.parsed(name).between(*scale).sum() for name in names)
        return bool(on_scale > table.cells[list(names)].count().sum() / 2)

    by_question = defaultdict(list)
    for column, (_, question) in found.items():
        by_question[plain(question)].append(column)
    # Such as response times. With no ratings at all, the scale is wrong, and a later check says so.
    rated = {name for names in by_question.values() if mostly_ratings(names) for name in names}
    places = [n for n, name in enumerate(columns) if name in found]
    among = [name for name in columns[places[0] : places[-1]] if name not in found] if found else []
    # A name in words has no shape to know it by, so its place among the others must tell.
    in_words = not all(re.search(r"\d", labels[name]) for name in found)
    suspects = dict.fromkeys([*missing_photos(labels, found), *among * in_words])
    missing = [name for name in suspects if mostly_ratings([name])]
    unrated = [name for name in found if rated and name not in rated]
    return {name: each for name, each in found.items() if name not in unrated}, missing, unrated


def _take_captions(table: UserTable, columns: list[str]) -> list[dict[str, str]]:
    """Qualtrics puts each question's wording under its name, and then its import code."""
    captions: list[dict[str, str]] = []
    while len(captions) < _MOST_CAPTION_ROWS and len(table.cells) > 1:
        first = table.cells.iloc[0][columns].dropna()
        if (
            len(first) < len(columns) / 2
            or first.str.fullmatch(_ANSWER).mean() > _MOST_ANSWERS_IN_CAPTIONS
        ):
            break
        captions.append({name: first.get(name, name) for name in columns})
        table.cells = table.cells.iloc[1:].apply(lambda each: each.cat.remove_unused_categories())
    return captions


def _traits(columns: Sequence[PhotoColumn]) -> dict[str, str]:
    """By question. Two that name no trait are one, as on two pages, unless they share a photo."""
    asked_of, first_spelling = defaultdict(set), dict[str, str]()
    for photo, question in columns:
        asked_of[question].add(photo)
    unnamed = [photos for question, photos in asked_of.items() if not trait_in(question)]
    is_one = sum(map(len, unnamed)) == len(set().union(*unnamed))
    names = {
        question: trait_in(question)
        or (UNNAMED_TRAIT if is_one else slug(question) or UNNAMED_TRAIT)
        for question in asked_of
    }
    return {
        question: first_spelling.setdefault(slug(name), name) for question, name in names.items()
    }


def _describes_viewer(table: UserTable, column: str) -> bool:
    cells = table.cells[column]
    is_text = table.parsed(column).count() <= 0.9 * cells.count()
    is_free_text = is_text and cells.nunique() > min(MOST_CATEGORIES, max(cells.count() / 2, 2))
    return not (is_free_text or _BOOKKEEPING.fullmatch(slug(column)))
