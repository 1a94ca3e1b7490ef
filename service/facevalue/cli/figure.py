"""An annotated picture: the photo with its faces boxed, their scores, and any warp beside it."""

from PIL import Image, ImageDraw, ImageFont, ImageOps

from facevalue.cli.tables import describe_distance, describe_measures
from facevalue.imaging.decode import as_seen, decode_upright
from facevalue.quality.wording import WARNING_WORDS
from facevalue.schema import Face, Impression, Prediction

_PHOTO_BOX = (900, 560)
_PANEL_WIDTH, _MARGIN, _LINE = 430, 22, 46
_INK, _FAINT, _ACCENT, _TRACK, _INTERVAL = "#1c2430", "#566273", "#2f6db5", "#e7ebf0", "#a9c6ea"
_WARNING = "#c2410c"
_MEASURES_A_LINE = 3
_MOST_FACES = 6


def draw_figure(image: bytes, prediction: Prediction) -> Image.Image:
    photos = [_fitted(image, prediction.frame.rotation // 90)]
    draw, scale = ImageDraw.Draw(photos[0]), photos[0].width / prediction.frame.width
    for number, face in enumerate(prediction.faces):
        left, top = face.box.x * scale, face.box.y * scale
        draw.rectangle(
            (left, top, left + face.box.width * scale, top + face.box.height * scale),
            None,
            "white",
            2,
        )
        draw.text(
            (left + 5, top + 3), str(number), "white", _font(16), stroke_width=2, stroke_fill=_INK
        )
    panels = [
        _panel(f"Face {n}", face.impressions, _notes(face))
        for n, face in enumerate(prediction.faces[:_MOST_FACES])
    ]
    if prediction.warp:
        photos.append(_fitted(prediction.warp.image, 0))
        ImageDraw.Draw(photos[1]).text(
            (10, 8), "altered", "white", _font(18), stroke_width=2, stroke_fill=_INK
        )
        reached = [
            (f"{trait[:28]} shifted by {amount:+g}", _FAINT)
            for trait, amount in prediction.warp.reached_shifts.items()
        ]
        if metres := prediction.warp.reached_distance_m:
            reached.append((f"As if shot from {metres:.2f} m", _FAINT))
        panels.append(_panel("After the warp", prediction.warp.impressions, reached))

    height = max(photos[0].height, sum(each.height for each in panels) + 2 * _MARGIN)
    figure = Image.new("RGB", (photos[0].width * len(photos) + _PANEL_WIDTH, height), "white")
    for number, photo in enumerate(photos):
        figure.paste(photo, (number * photo.width, (height - photo.height) // 2))
    left, top = figure.width - _PANEL_WIDTH, 0
    for panel in panels:
        figure.paste(panel, (left, top))
        top += panel.height
    caption = "Predicted first impressions, not facts about the person."
    ImageDraw.Draw(figure).text((left + _MARGIN, height - 30), caption, _FAINT, _font(14))
    return figure


def _fitted(image: bytes, turns: int) -> Image.Image:
    return ImageOps.contain(
        as_seen(decode_upright(image, turns)), _PHOTO_BOX, Image.Resampling.LANCZOS
    )


def _notes(face: Face) -> list[tuple[str, str]]:
    """Each line's text and colour."""
    measures, pose = describe_measures(face.measures), face.pose
    plain = [
        f"Camera at {describe_distance(face.distance)}",
        f"Pitch {pose.pitch:+.0f}\u00b0, yaw {pose.yaw:+.0f}\u00b0, roll {pose.roll:+.0f}\u00b0",
        ", ".join(measures[:_MEASURES_A_LINE]).capitalize(),
        ", ".join(measures[_MEASURES_A_LINE:]).capitalize(),
    ]
    warned = [(f"Warning: {WARNING_WORDS[each]}", _WARNING) for each in face.warnings]
    return warned + [(each, _FAINT) for each in plain if each]


def _panel(title: str, impressions: list[Impression], notes: list[tuple[str, str]]) -> Image.Image:
    panel = Image.new(
        "RGB", (_PANEL_WIDTH, _LINE * (len(impressions) + 1) + 22 * len(notes) + 8), "white"
    )
    draw, right = ImageDraw.Draw(panel), _PANEL_WIDTH - _MARGIN
    draw.text((_MARGIN, 14), title, _INK, _font(20))
    for line, each in enumerate(impressions, 1):
        y = line * _LINE
        draw.text((_MARGIN, y), each.trait[:36], _INK, _font(16))
        if each.low is None or each.score is None or each.high is None:
            draw.text((_MARGIN, y + 20), "Not given for a child's face", _FAINT, _font(14))
            continue
        low, middle, high = (
            _MARGIN + (right - _MARGIN) * value / 100 for value in (each.low, each.score, each.high)
        )
        draw.text((right, y), f"{each.score:.0f}", _INK, _font(16), "ra")
        draw.rounded_rectangle((_MARGIN, y + 24, right, y + 32), 4, _TRACK)
        draw.rounded_rectangle((low, y + 24, high, y + 32), 4, _INTERVAL)
        draw.circle((middle, y + 28), 6, _ACCENT)
    for line, (note, colour) in enumerate(notes):
        draw.text((_MARGIN, _LINE * (len(impressions) + 1) + 22 * line), note, colour, _font(15))
    return panel


def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
