"""From photos to the page in a browser."""

import base64
import re

import pytest
from playwright.sync_api import sync_playwright

from tests.server.web.conftest import QUIET
from tests.support.needs import program
from tests.support.photos import CAT, PAIR, PORTRAIT, admiral, encoded
from tests.support.processes import command
from tests.support.results import report

LONG_NAME = "TheVeryLongNameOfAnOutlet" * 3


@pytest.fixture(scope="module")
def study(tmp_path_factory, bundle):
    (folder := tmp_path_factory.mktemp("study") / "archive").mkdir()
    photos = {
        "first.jpg": (PORTRAIT, "Post"),
        "copy.jpg": (encoded(admiral().reduce(2), quality=60), "Post"),
        "cat.jpg": (CAT, "Post"),
        "pair.jpg": (PAIR, LONG_NAME),
        "sideways.jpg": (encoded(admiral().rotate(90, expand=True)), "Sun"),
    }
    for name, (content, _) in photos.items():
        (folder / name).write_bytes(content)
    lines = [f"{name},{source}\n" for name, (_, source) in photos.items()]
    (folder / "list.csv").write_text("path,source\n" + "".join(lines))
    scoring = ["score", folder / "list.csv", "-t", "old", "--workers", 1, "--out", "r.csv"]
    assert command(*scoring, cwd=folder.parent).returncode == 0
    done = command("report", "r.csv", "--by", "source", "--thumbnails", cwd=folder.parent)
    assert (done.returncode, "too small to test" in done.stdout) == (0, True), done.stderr
    return folder.parent


def test_thumbnails_show_the_counted_faces_upright(study, predictor):
    found = re.findall(
        r'base64,([^"]+)"><figcaption><b>.*?</b> (.*?)<', (study / "r.html").read_text()
    )
    thumbnails = {name: base64.b64decode(data) for data, name in found}
    assert set(thumbnails) == {"first.jpg", "pair.jpg", "sideways.jpg"}
    for thumbnail in thumbnails.values():
        seen = predictor.predict(thumbnail)
        assert (seen.frame.rotation, seen.faces[0].measures.frame_share > 0.2) == (0, True)


def test_a_photo_that_has_changed_gets_its_name_and_no_thumbnail(study, tmp_path):
    (source := tmp_path / "r.csv").write_text(
        (study / "r.csv")
        .read_text()
        .replace("pair.jpg", "gone.jpg")
        .replace("first.jpg", "pair.jpg")
    )
    _, page = report(source, "source", thumbnails=True)
    for said in (
        "No thumbnail could be made for 2 faces",
        "gone.jpg",
        "old (read as age",
        "· years",
    ):
        assert said in page


def test_it_fits_a_phone_and_prints_what_is_folded_away(study):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 320, "height": 640})
        page.goto((study / "r.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        last = page.locator("details img").last
        assert not last.evaluate("image => image.checkVisibility()")
        page.emulate_media(media="print")
        assert last.evaluate("image => image.checkVisibility() && image.naturalWidth > 0")
