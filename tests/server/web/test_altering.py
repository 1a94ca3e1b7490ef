"""The sliders, the altered photo, and its download."""

import io

import msgspec
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.server.web.using import downloaded, hold, look_at, next_held, settle, shows, slide
from tests.support.photos import PAIR, PORTRAIT, admiral, encoded


def test_choosing_a_face_and_warping_it_by_keyboard(page, predictor):
    look_at(page, PAIR)
    faces = predictor.predict(PAIR).faces
    shows(page, faces[0])
    expect(page.locator("#distance-text")).to_contain_text(faces[0].distance.zone)
    page.get_by_label("Face 2").press("Enter")
    shows(page, faces[1])
    page.get_by_role("slider", name="trustworthy").press("End")
    warped = predictor.predict(PAIR, warp={"trust_shift": 2, "face": 1}).warp
    assert downloaded(page) == ("me-altered.jpg", warped.image)
    page.get_by_role("button", name="Reset").press("Enter")
    expect(page.locator("#after")).to_be_hidden()
    page.get_by_role("slider", name="Shot from").press("Home")
    expect(page.locator("#scores .number").first).to_contain_text("\u2192")
    legend = "as it is \u2192 the altered photo"
    expect(page.locator("#legend")).to_have_text(legend, use_inner_text=True)


def test_only_the_warp_that_the_sliders_show_can_be_downloaded(page):
    look_at(page, PORTRAIT)
    slide(page, "#trust", "ArrowRight")
    download = page.locator("#download")
    expect(download).to_be_visible()
    held = hold(page)
    page.press("#trust", "ArrowRight")
    request = next_held(page, held)
    expect(download).to_be_hidden()
    request.abort()
    expect(page.locator("#alter-problem")).to_contain_text("could not be reached")
    for selector in ("#download", "#after", "#legend"):
        expect(page.locator(selector)).to_be_hidden()
    expect(page.locator("#scores .number").first).not_to_be_empty()
    page.unroute_all()
    page.get_by_role("button", name="Try again").click()
    expect(download).to_be_visible()


def test_the_altered_side_is_labelled_and_the_divider_starts_afresh(page):
    look_at(page, PORTRAIT)
    slide(page, "#trust", "ArrowRight")
    divider, start = page.get_by_role("slider", name="Divider"), page.input_value("#compare")
    line = page.locator("#divider").bounding_box()
    for label, side, shown in (("Before", -1, "before"), ("After", 1, "after")):
        box = page.get_by_text(label, exact=True).bounding_box()
        assert (box["x"] - line["x"]) * side > 0
        point = [line["x"] + 20 * side, box["y"] + box["height"] / 2]
        assert page.evaluate("point => document.elementFromPoint(...point).id", point) == shown

    for start_again in (lambda: page.click("#reset"), lambda: look_at(page, PORTRAIT)):
        divider.press("End")
        start_again()
        expect(divider).to_be_hidden()
        slide(page, "#trust", "ArrowRight")
        expect(divider).to_have_value(start)


def test_clicking_a_face_loses_no_warp(page):
    look_at(page, PAIR)
    slide(page, "#trust", "ArrowRight")
    for number, shift in ((1, "0.25"), (2, "0"), (1, "0.25")):
        page.get_by_label(f"Face {number}").click(position={"x": 20, "y": 10})
        settle(page)
        expect(page.locator("#trust")).to_have_value(shift)
        expect(page.locator("#after")).to_be_visible(visible=number == 1)


def test_the_sliders_stay_under_the_finger(page):
    def places():
        return [page.locator(each).bounding_box() for each in ("#trust", "#distance")]

    look_at(page, PAIR)
    page.locator("#distance").scroll_into_view_if_needed()
    before, held = places(), hold(page)
    for outcome in ("continue_", "abort"):
        page.press("#trust", "ArrowRight")
        request = next_held(page, held)
        assert places() == before
        page.evaluate("distance.value = 99")  # as a finger leaves it, before any event
        getattr(request, outcome)()
        settle(page)
        assert places() == before
        expect(page.locator("#distance")).to_have_value("99")


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])  # the browser reads one, and not the other
def test_a_transparent_photo_downloads_transparent(page, kind):
    cut_out = admiral().convert("RGBA")
    cut_out.paste((0, 0, 0, 0), (0, 0, 60, 600))
    look_at(page, encoded(cut_out, kind))
    slide(page, "#trust", "ArrowRight")
    name, file = downloaded(page)
    assert name == "me-altered.png"
    assert Image.open(io.BytesIO(file)).getchannel("A").getextrema() == (0, 255)


def test_a_warp_that_falls_short_says_so(page, predictor):
    """The real answer, with less reached: which faces lack room depends on the model."""
    answer = msgspec.to_builtins(predictor.predict(PORTRAIT, warp={"trust_shift": 0.25}))
    answer["warp"] |= {"reached_shifts": {"trustworthy": 0.6}, "reached_distance_m": 1.2}
    look_at(page, PORTRAIT)
    page.route("**/predict", lambda route: route.fulfill(json=answer))
    slide(page, "#trust", "End")
    slide(page, "#distance", "End")
    expect(page.locator("#reached")).to_contain_text("room for only +0.6 of the +2")
    expect(page.locator("#reached")).to_contain_text("as far as 1.2 m, not 3.0 m")
