"""Draws the README's picture. Run `python docs/example.py` in the development environment.

Both photos are in the public domain: Eileen Collins by NASA, which scikit-image ships, and Grace
Hopper by the US Navy, which Matplotlib ships.
"""

import io
from pathlib import Path

import skimage.data
from matplotlib import cbook
from PIL import Image, ImageDraw, ImageFont

from facevalue import Predictor

TILE, CAPTION, GAP = 250, 34, 6
LEVELS = (-2, -1, 0, 1, 2)
PHOTOS = (
    Image.fromarray(skimage.data.astronaut()),
    Image.open(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False)),
)


def captioned(predictor: Predictor, photo: Image.Image, level: int) -> Image.Image:
    warp = {"trust_shift": level, "format": "png"}
    answer = predictor.predict(photo, traits=["trustworthy"], warp=warp)
    assert answer.warp
    box = answer.faces[0].box
    x, y, reach = box.x + box.width / 2, box.y + box.height * 0.44, box.height * 0.75
    head = Image.open(io.BytesIO(answer.warp.image)).resize(
        (TILE, TILE), Image.Resampling.LANCZOS, (x - reach, y - reach, x + reach, y + reach)
    )
    tile = Image.new("RGB", (TILE, TILE + CAPTION), "white")
    tile.paste(head)
    label = f"Shift {level:+}" if level else "The photo"
    text = f"{label}: trust {answer.warp.impressions[0].score:.0f}"
    place, font = (TILE / 2, TILE + CAPTION / 2), ImageFont.load_default(18)
    ImageDraw.Draw(tile).text(place, text, "#1c2430", font, "mm")
    return tile


if __name__ == "__main__":
    size = (len(LEVELS) * (TILE + GAP) - GAP, len(PHOTOS) * (TILE + CAPTION))
    sheet = Image.new("RGB", size, "white")
    with Predictor() as predictor:
        for row, photo in enumerate(PHOTOS):
            for column, level in enumerate(LEVELS):
                corner = (column * (TILE + GAP), row * (TILE + CAPTION))
                sheet.paste(captioned(predictor, photo, level), corner)
    sheet.save(Path(__file__).with_suffix(".jpg"), quality=90)
