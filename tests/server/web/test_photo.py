"""How a photo gets to the page, and how it is drawn there."""

import base64

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.imaging.test_formats import FILES, tagged
from tests.server.web.using import (
    choose,
    drawn,
    hold,
    look_at,
    looks_like,
    next_held,
    settle,
    shows,
)
from tests.support.photos import PAIR, PORTRAIT, admiral, astronaut, encoded, pair

TRACKS_LIVE = "streams.flatMap(each => each.getTracks()).some(each => each.readyState == 'live')"


@pytest.mark.parametrize(
    "event",
    [
        "new DragEvent('drop', {dataTransfer: data})",
        "new ClipboardEvent('paste', {clipboardData: data})",
    ],
)
def test_dropping_and_pasting_one_photo_or_several(page, predictor, event):
    def send(*images):
        page.evaluate(
            f"""texts => {{
                const data = new DataTransfer();
                for (const text of texts) data.items.add(
                    new File([Uint8Array.from(atob(text), c => c.charCodeAt(0))], 'a.jpg'));
                document.dispatchEvent({event});
            }}""",
            [base64.b64encode(each).decode() for each in images],
        )

    send(PORTRAIT)
    shows(page, predictor.predict(PORTRAIT).faces[0])
    send(PORTRAIT, PAIR)
    expect(page.locator("#ranking .chance:visible")).to_have_count(2)


def test_the_camera_takes_a_photo_and_can_be_cancelled(page):
    page.evaluate("""() => {
        const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
        window.streams = [];
        navigator.mediaDevices.getUserMedia = async (wanted) => {
            await window.permission;
            streams.push(await open(wanted));
            return streams.at(-1);
        };
    }""")
    use, take, cancel = (
        page.get_by_role("button", name=name)
        for name in ("Use the camera", "Take the photo", "Cancel")
    )
    use.click()
    take.click()
    expect(page.get_by_label("Face 1")).to_be_visible()

    use.click()
    expect(take).to_be_enabled()
    cancel.click()
    expect(page.locator("#camera")).to_be_hidden()
    expect(page.get_by_label("Face 1")).to_be_visible()
    expect(use).to_be_focused()

    page.evaluate("void (window.permission = new Promise(grant => window.grant = grant))")
    use.click()
    page.keyboard.press("Escape")
    page.evaluate("grant()")
    page.wait_for_function(f"() => streams.length == 3 && !{TRACKS_LIVE}")


def test_the_photo_is_shown_upright_whatever_its_format(page):
    names = ["HEIC", "TIFF", "JPEG, orientation 6", "JPEG, orientation 2", "untagged, 90 degrees"]
    names += [f"{kind}, orientation 6" for kind in ("WEBP", "PNG", "AVIF")]
    sideways = admiral().rotate(90, expand=True)
    files = {name: FILES[name] for name in names} | {
        # These keep the picture's shape, so its size does not give them away.
        "WEBP, mirrored": tagged(2, "WEBP"),
        "JPEG, turned by XMP": encoded(sideways, xmp=b'<x tiff:Orientation="6"/>'),
    }
    for name, file in files.items():
        look_at(page, file)
        picture = drawn(page.locator("#before"))
        assert picture.size == (512, 600), name
        assert looks_like(picture, admiral()), name


def test_a_late_answer_does_not_touch_the_next_photo(page, predictor):
    held = hold(page)
    choose(page, PORTRAIT)
    late = next_held(page, held)
    choose(page, PAIR)
    next_held(page, held).continue_()
    settle(page)
    late.continue_()
    page.unroute_all()
    shows(page, predictor.predict(PAIR).faces[0])
    assert looks_like(drawn(page.locator("#before")), pair())


def test_a_photo_that_is_slow_to_decode_does_not_replace_the_next(page):
    page.evaluate("""() => {
        const decode = createImageBitmap;
        window.createImageBitmap = (file) => {
            window.createImageBitmap = decode;
            return new Promise(done => window.finish = async () => done(await decode(file)));
        };
    }""")
    choose(page, PORTRAIT)
    page.wait_for_function("() => window.finish")
    look_at(page, PAIR)
    page.evaluate("finish().then(() => new Promise(requestAnimationFrame))")
    assert looks_like(drawn(page.locator("#before")), pair())
    expect(page.locator("#boxes button")).to_have_count(2)


def test_small_faces_can_be_tapped(page):
    crowd = Image.new("RGB", (1600, 500), "grey")
    crowd.paste(admiral().resize((200, 234)), (600, 100))
    crowd.paste(astronaut().crop((130, 20, 320, 250)).resize((110, 133)), (790, 130))
    look_at(page, encoded(crowd))
    for number in (2, 1):
        button = page.get_by_label(f"Face {number}")
        box = button.bounding_box()
        assert min(box["width"], box["height"]) >= 44
        page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(button).to_have_attribute("aria-pressed", "true")
    page.get_by_label("Next face").tap()
    expect(page.locator("#face-shown")).to_have_text("Face 2 of 2")


def test_on_a_phone_the_photo_its_scores_and_the_sliders_are_in_view(page):
    page.locator("footer").scroll_into_view_if_needed()
    look_at(page, PORTRAIT)
    for selector in ("#before", "#glance", "#trust", "#distance"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)
    score = page.locator("#scores .number").first.inner_text()
    expect(page.locator("#glance div").first).to_have_text(f"{score}trustworthy")
