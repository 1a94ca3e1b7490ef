"""What a person does on the page, and sees there."""

import base64
import io
import re

import numpy as np
from PIL import Image
from playwright.sync_api import expect

PHONE = {"width": 375, "height": 667}
# Field names, backticks, and what JavaScript prints for a missing value.
NOT_FOR_PEOPLE = re.compile(r"`|[a-z]_[a-z]|undefined|null|NaN|false|\[object")


def choose(page, *images, into="#file"):
    """One image is `me.jpg`, and several are `0.jpg`, `1.jpg` and so on."""
    names = range(len(images)) if len(images) > 1 else ["me"]
    files = [
        {"name": f"{name}.jpg", "mimeType": "image/jpeg", "buffer": image}
        for name, image in zip(names, images, strict=True)
    ]
    page.set_input_files(into, files)


def settle(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    assert not NOT_FOR_PEOPLE.search(page.inner_text("main"))


def look_at(page, *images):
    choose(page, *images)
    settle(page)


def enter(page, selector, text):
    page.fill(selector, text)
    page.press(selector, "Enter")
    settle(page)


def slide(page, selector, key):
    page.press(selector, key)
    settle(page)


def hold(page, path="predict"):
    """Requests wait in the returned list, each until its `continue_` or `abort`."""
    held = []
    page.route(f"**/{path}", lambda route: held.append(route))
    return held


def next_held(page, held):
    while not held:
        page.wait_for_timeout(20)
    return held.pop(0)


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").press("Enter")
    return download.value.suggested_filename, download.value.path().read_bytes()


def whole(score):
    return str(int(score + 0.5))


def shows(page, face):
    expect(page.locator("#scores .number").first).to_have_text(whole(face.impressions[0].score))


def drawn(canvas):
    return from_data_url(canvas.evaluate("canvas => canvas.toDataURL()"))


def from_data_url(url):
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))


def looks_like(picture, expected):
    first, second = (
        np.asarray(each.convert("L").resize((16, 16)), float) for each in (picture, expected)
    )
    return np.abs(first - second).mean() < 5
