"""Fills in the report's template."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from facevalue.errors import SetupError
from facevalue.quality.wording import WARNING_WORDS
from facevalue.report import charts, wording
from facevalue.report.extremes import extremes, thumbnails
from facevalue.report.methods import methods, viewer_fields, viewer_in_words
from facevalue.report.options import Include, ReportOptions
from facevalue.report.overview import across, overview
from facevalue.report.results import Results
from facevalue.report.study import ByGroup, Study

_GENERATOR = b'<meta name="generator" content="facevalue report">'
_HEAD_BYTES = 2000
_DEFAULTS = ReportOptions()


def write_report(
    source: Path,
    out: Path,
    by: str | Sequence[str] | None = None,
    options: ReportOptions = _DEFAULTS,
) -> tuple[Study, list[str]]:
    """Returns what it found, and the cautions that the page gives."""
    if out.exists() and not _is_report(out):
        raise SetupError(f"{out} exists and is not a report. Choose another --out.")
    columns = [by] if isinstance(by, str) else by or ()
    study = Study(Results.read(source, columns, options.person), options)
    shown = _contents(study)
    page = _template().render(shown)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(re.sub(r"\n\s+", "\n", page), "utf-8")
    return study, shown["cautions"]


@cache
def _template() -> jinja2.Template:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("facevalue.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters["across"] = across
    templates.globals |= {"say": wording, "charts": charts, "warning_words": WARNING_WORDS}
    return templates.get_template("report.html")


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return _GENERATOR in file.read(_HEAD_BYTES)


def _contents(study: Study) -> dict[str, Any]:
    results, rows = study.results, study.results.rows
    sections = study.by_group or [ByGroup(study.whole, study.sample, [])]
    examples = {
        each.grouping.name: {
            outcome: extremes(rows, each.sample, each.grouping.labels, outcome)
            for outcome in study.outcomes
        }
        for each in sections
    }
    every_example = (
        example
        for by_outcome in examples.values()
        for by_group in by_outcome.values()
        for high, low in by_group.values()
        for example in high + low
    )
    pictures = thumbnails(rows, every_example) if study.options.thumbnails else {}
    (total,) = study.census.tallies(study.whole)
    cautions = study.notes + _cautions(study, sum(each is None for each in pictures.values()))
    given = viewer_fields([viewer for its in results.viewers.values() for viewer in its])
    return {
        "study": study,
        "results": results,
        "faces": int(rows["face"].count()),
        "total": total,
        "answers": wording.answers(study),
        "cautions": cautions,
        "tallies": {each.grouping.name: study.census.tallies(each.grouping) for each in sections},
        "profiles": {each.grouping.name: _profiles(study, each) for each in sections},
        "examples": examples,
        "pictures": pictures,
        "viewers": {name: viewer_in_words(results, name) for name in results.viewers},
        "viewer_fields": given,
        "unscored": {
            trait.name: int(np.isnan(trait.scores[study.sample.rows]).all(axis=1).sum())
            for trait in results.traits
        },
        "overview": overview(study) if study.outcomes else None,
        "methods": methods(study, total) if study.outcomes else None,
    }


def _profiles(study: Study, section: ByGroup) -> dict[str, dict[str, float]]:
    """Each group's typical values of what the adjustment holds equal."""
    faces = study.results.rows[["smile", "frame_share", "distance_m"]].iloc[section.sample.rows]
    typical = faces.groupby(section.sample.group).agg(
        {"smile": "mean", "frame_share": "median", "distance_m": "median"}
    )
    return {
        section.grouping.labels[code]: its.dropna().to_dict() for code, its in typical.iterrows()
    }


def _cautions(study: Study, without_thumbnails: int) -> list[str]:
    results, rows, include = study.results, study.results.rows, study.options.include
    lacking = [
        what
        for column, what, wanted in (
            ("picture_number", "copies", Include.COPIES not in include),
            ("warnings", "faces that cannot be judged", Include.WARNED not in include),
        )
        if wanted and column not in results.recorded
    ]
    cautions = {
        "This table is from an earlier release, which did not mark "
        f"{wording.listed(lacking, 'or')}, so they are counted. Score the archive again to "
        "leave them out.": lacking,
        "The table joins the scores of several models, whose differences can pass for differences "
        "between photos.": rows["model_version"].nunique() > 1,
        "The viewer differs from row to row, so a difference can come from who is looking as well "
        "as from the photos.": any(len(each) > 1 for each in results.viewers.values()),
        f"No thumbnail could be made for {wording.counted(without_thumbnails, 'face')}, whose file "
        "has moved or changed. Run this from the folder where the archive was "
        "scored.": without_thumbnails,
    }
    return [words for words, applies in cautions.items() if applies]
