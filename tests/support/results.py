"""Results tables with chosen scores, for reports to be made of."""

import html
import re

import numpy as np

from facevalue.files.score_columns import own_columns, traits_of
from facevalue.files.score_formats import format_of
from facevalue.report.options import ReportOptions
from facevalue.report.page import write_report

_FACE = {
    "model_version": "v",
    "face": 0,
    "distance_m": 1.0,
    "distance_low_m": 0.4,
    "distance_high_m": 4.0,
    "smile": 0.5,
    "frame_share": 0.1,
}


def table(path, rows):
    """Each row is a picture of its own, unless it says otherwise."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    warped = any(name.startswith("warped_") for name in names)
    own = own_columns(traits_of(names) or ["trustworthy"], warped=warped)
    whole = (
        {"path": f"{n}.jpg", "picture_number": n, **_FACE, **row} for n, row in enumerate(rows)
    )
    format_of(path).write(path, own | {name: str for name in names if name not in own}, whole)
    return path


def scored(scores, **cells):
    """A row for each score. A list or an array among `cells` gives each row its own value."""
    columns = {"score_trustworthy": np.asarray(scores, float), **cells}
    columns = {name: np.broadcast_to(each, len(scores)).tolist() for name, each in columns.items()}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def report(source, by=None, **options):
    """The study, and the page as it reads."""
    out = source.with_suffix(".html")
    study, _ = write_report(source, out, by, ReportOptions(**options))
    words = re.sub(r"(?s)<style>.*?</style>|<[^>]*>", " ", out.read_text("utf-8"))
    return study, " ".join(html.unescape(words).split())
