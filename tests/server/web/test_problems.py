"""What the page says and keeps when something goes wrong."""

from playwright.sync_api import expect

from facevalue.problems import STATUSES
from tests.server.web.using import enter, look_at, settle, shows, slide
from tests.support.photos import CAT, PORTRAIT
from tests.support.processes import serving


def test_an_error_says_what_to_try(page):
    look_at(page, CAT)
    expect(page.locator("#problem")).to_contain_text("No face was found in the image. Try a photo")
    for file in (b"", b"%PDF-1.4", PORTRAIT[:3000]):
        look_at(page, file)
        expect(page.locator("#problem")).to_contain_text("not a photo that we can read")


def test_no_refusal_is_shown_in_the_words_of_the_api(page):
    refusal = {}
    page.route("**/predict", lambda route: route.fulfill(status=refusal["status"], json=refusal))
    for code in STATUSES.keys() - {"unauthenticated"}:
        refusal |= {"code": code, "status": STATUSES[code], "detail": "Expected `array` at `$.x`"}
        look_at(page, PORTRAIT)
        expect(page.locator("#problem")).to_be_visible()
        expect(page.locator("#problem")).not_to_contain_text("array")


def test_a_failed_first_load_is_reported_and_tried_again(page, predictor):
    page.route("**/model", lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"))
    page.reload()
    look_at(page, PORTRAIT)
    expect(page.locator("#problem")).to_contain_text("could not be reached")
    page.unroute_all()
    page.get_by_role("button", name="Try again").click()
    shows(page, predictor.predict(PORTRAIT).faces[0])
    expect(page.locator("#problem")).to_be_hidden()


def test_entering_a_key_keeps_the_photo_and_the_settings(page):
    with serving(api_keys="sesame", threads=1) as keyed:
        page.goto(keyed.url)
        look_at(page, PORTRAIT)
        enter(page, "#trait", "kind")
        for key in ("wrong", "sesame"):
            enter(page, "#key", key)
            expect(page.locator("#problem")).to_be_visible(visible=key == "wrong")
        expect(page.get_by_label("Face 1")).to_be_visible()

        page.get_by_label("Remove smart").click()
        page.get_by_text("Who is looking?").click()
        page.select_option("[name=region]", "asia")
        settle(page)
        page.evaluate("sessionStorage.setItem('facevalue-key', 'withdrawn')")
        slide(page, "#trust", "ArrowRight")
        enter(page, "#key", "sesame")
        traits = ["trustworthy", "attractive", "dominant", "kind"]
        expect(page.locator("#scores strong")).to_have_text(traits)
        expect(page.locator("[name=region]")).to_have_value("asia")
        expect(page.locator("#trust")).to_have_value("0.25")
        expect(page.locator("#after")).to_be_visible()
