import pytest
from PIL import Image, ImageDraw, ImageFilter

from facevalue.imaging.panels import panels_of
from facevalue.imaging.photo import Photo
from facevalue.schema import Box
from tests.support.photos import admiral, astronaut, encoded

PORTRAIT, FACE = admiral().resize((480, 640)), (160, 110, 180, 240)
OTHER = astronaut().crop((40, 0, 424, 512)).resize((480, 640))


def pasted(canvas, *placed):
    for picture, place in placed:
        canvas.paste(picture, place)
    return canvas


def screenshot(size, colour):
    canvas = Image.new("RGB", size, colour)
    draw = ImageDraw.Draw(canvas)
    draw.rectangle((0, 0, size[0], 50), "#357")
    for y in (15, 80, size[1] - 120, size[1] - 60):
        draw.text((20, y), "A caption, and some buttons", "grey", font_size=26)
    return canvas


@pytest.mark.parametrize(
    ("canvas", "place", "others"),
    [
        (Image.new("RGB", (1400, 1400), "black"), (460, 380), []),
        (Image.new("RGB", (640, 640), "white"), (80, 0), []),
        (screenshot((480, 1040), "white"), (0, 170), []),
        (screenshot((1600, 1000), "#202020"), (700, 150), []),
        (OTHER.resize((1138, 640)).filter(ImageFilter.GaussianBlur(25)), (329, 0), []),
        (Image.new("RGB", (960, 640)), (0, 0), [(480, 0)]),
        (Image.new("RGB", (990, 1310), "white"), (500, 10), [(10, 10), (10, 660), (500, 660)]),
    ],
    ids=["padded", "squared", "phone", "desktop", "blurred sides", "side by side", "grid"],
)
def test_a_picture_is_found_within_a_larger_frame(canvas, place, others):
    whole = pasted(canvas, (PORTRAIT, place), *((OTHER, each) for each in others))
    faces = [Box(x + FACE[0], y + FACE[1], *FACE[2:]) for x, y in (place, *others)]
    panel = panels_of(Photo(encoded(whole, quality=80)), faces)[0]
    found = [panel.x, panel.y, panel.width, panel.height]
    assert found == pytest.approx([*place, *PORTRAIT.size], abs=15)


@pytest.mark.parametrize("door", [False, True])
def test_an_ordinary_photo_is_one_picture(door):
    picture = pasted(PORTRAIT.copy(), *[(OTHER.crop((0, 0, 90, 640)), (0, 0))] * door)
    assert panels_of(Photo(encoded(picture)), [Box(*FACE)]) == [None]


def test_a_cut_out_on_a_plain_ground_is_one_picture():
    canvas = Image.new("RGB", (900, 1200), "grey")
    ImageDraw.Draw(canvas).pieslice((200, 300, 700, 1100), 180, 360, "tan")
    assert panels_of(Photo(encoded(canvas)), [Box(400, 400, 100, 120)]) == [None]


@pytest.mark.parametrize("size", [(8, 8), (20, 4000), (300, 300)])
def test_a_blank_or_narrow_photo_is_one_picture(size):
    assert panels_of(Photo(encoded(Image.new("RGB", size))), [Box(0, 0, 8, 8)]) == [None]
