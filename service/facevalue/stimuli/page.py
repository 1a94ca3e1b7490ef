"""The set's page: the manipulation check, and the faces to look over."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2
from PIL import Image

from facevalue.files.score_columns import Row
from facevalue.schema import Impression
from facevalue.stimuli import crops
from facevalue.stimuli.check import Change
from facevalue.stimuli.design import Design
from facevalue.stimuli.versions import Version

MOST_THUMBNAILS = 1500
_THUMBNAIL_PX = 224


class Made(NamedTuple):
    """What became of one photo: a row for each level, or one row with its error."""

    rows: list[Row]
    thumbnails: Sequence[str] = ()
    warnings: str = ""
    impressions: Sequence[Impression] = ()

    @property
    def readings(self) -> dict[str, str]:
        """How each trait was understood, where that is not as it was typed."""
        return {e.trait: e.read_as for e in self.impressions if e.read_as != e.trait}


def thumbnail(version: Version, design: Design) -> str:
    """The head, as a JPEG in base64."""
    image, file = version.warp.image, io.BytesIO()
    if design.crop_px:
        picture = Image.open(io.BytesIO(image)).resize((_THUMBNAIL_PX, _THUMBNAIL_PX))
    else:
        picture, _ = crops.cut(image, version.region, _THUMBNAIL_PX)
    picture.save(file, "JPEG", quality=80)
    return base64.b64encode(file.getvalue()).decode()


def write_page(
    path: Path, design: Design, faces: list[Made], left_out: list[Row], changes: list[Change]
) -> None:
    loaders = [jinja2.PackageLoader(each) for each in ("facevalue.stimuli", "facevalue.report")]
    templates = jinja2.Environment(loader=jinja2.ChoiceLoader(loaders), autoescape=True)
    levels = design.levels()
    in_order = sorted(
        range(len(levels)), key=lambda n: (levels[n].distance_m or 0, *levels[n].shifts.values())
    )
    page = templates.get_template("set.html").render(
        design=design,
        levels=levels,
        in_order=in_order,
        faces=faces,
        left_out=left_out,
        changes={(each.level, each.trait): each for each in changes},
    )
    path.write_text(page, "utf-8")
