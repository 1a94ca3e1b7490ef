"""Makes and scores the versions of one face."""

from dataclasses import dataclass

from msgspec.structs import replace

from facevalue.errors import UnsupportedWarpError
from facevalue.faces.region import Region
from facevalue.imaging.encode import encode_altered
from facevalue.pipeline.selection import centre_of
from facevalue.predictor import Predictor
from facevalue.schema import Face, Impression, Options, Position, Warp
from facevalue.stimuli import crops
from facevalue.stimuli.design import Design, Level


@dataclass(frozen=True)
class Version:
    level: Level
    warp: Warp  # with the image and the scores of the file that is written
    face: Face  # in the photo
    region: Region  # of the head, in the whole warped photo
    padding: float | None = None


def make_versions(
    predictor: Predictor, design: Design, image: bytes, options: Options
) -> list[Version]:
    """`options` are this photo's own. Raises unless every level can be made."""
    options = replace(options, max_faces=1, include=["landmarks"], warp=None)
    face = predictor.run(image, options).faces[0]
    if not face.landmarks:
        raise UnsupportedWarpError("This face is too turned or hidden to be warped.")
    again = replace(options, subject=Position(*centre_of(face.box)))
    # Versions at one distance share a region, so that they lie exactly over each other.
    regions: dict[float | None, Region] = {None: crops.region_of(face)}
    versions = []
    for level in design.levels():
        warp = predictor.run(image, replace(options, warp=design.options(level).warp)).warp
        assert warp
        if design.crop_px and level.distance_m not in regions:
            moved = predictor.run(warp.image, again).faces[0]
            regions[level.distance_m] = crops.region_of(moved if moved.landmarks else face)
        region, padding = regions.get(level.distance_m, regions[None]), None
        if size := design.crop_px:
            picture, padding = crops.cut(warp.image, region, size)
            file = encode_altered(picture, design.request["warp"]["format"], warp.image)
            middle = replace(options, subject=Position(size / 2, size / 2))
            scored = predictor.run(file, middle).faces[0].impressions
            warp = replace(warp, image=file, impressions=_as_withheld(scored, warp.impressions))
        versions.append(Version(level, warp, face, region, padding))
    return versions


def _as_withheld(scored: list[Impression], whole: list[Impression]) -> list[Impression]:
    """A crop cannot make a child an adult."""
    return [old if old.withheld else new for new, old in zip(scored, whole, strict=True)]
