"""Several photos, ranked."""

from playwright.sync_api import expect

from tests.imaging.test_formats import FILES
from tests.server.web.using import (
    choose,
    drawn,
    enter,
    hold,
    look_at,
    looks_like,
    next_held,
    settle,
    shows,
    whole,
)
from tests.support.photos import CAT, PAIR, PORTRAIT, admiral, encoded
from tests.support.spoilt import CLEAN, SPOILT

FIVE = [PORTRAIT, CAT, SPOILT["blurred"], encoded(CLEAN), PAIR]


def shows_ranking(page, comparison):
    names = [f"{each.index}.jpg" for each in comparison.ranking]
    expect(page.locator("#ranking .name")).to_have_text(names)
    placed = [each.face for each in comparison.ranking if each.face and not each.set_aside]
    scores = [whole(face.impressions[0].score) for face in placed]
    expect(page.locator("#ranking .number:visible")).to_have_text(scores)
    expect(page.locator("#summary")).to_have_text(comparison.summary)


def test_five_photos_say_which_to_use_how_sure_that_is_and_what_to_change(page, predictor):
    look_at(page, *FIVE)
    comparison = predictor.compare(FIVE)
    shows_ranking(page, comparison)
    for selector in ("#verdict", "#lineup", "#top-advice h2"):
        expect(page.locator(selector)).to_be_in_viewport()
    for row, entry in zip(page.locator("#ranking > li").all(), comparison.ranking, strict=True):
        expect(row).to_contain_text("No face was found" if entry.problem else entry.summary)
        placed = entry.face and not entry.set_aside
        cures = [tip for tip in entry.face.advice.tips if tip.fixes] if entry.face else []
        lines = [each.text for each in (entry.reasons if placed else cures)]
        expect(row.locator(".reasons li")).to_have_count(len(lines))
        expect(row.locator(".reasons li")).to_contain_text(lines)
        expect(row.locator(".chance")).to_be_visible(visible=bool(placed))
    expect(page.locator(".reasons b").first).to_contain_text("point")
    expect(page.locator("#top-advice")).to_contain_text(comparison.ranking[0].face.advice.summary)
    expect(page.locator("#ranking")).to_contain_text("largest of its 2 faces")

    page.select_option("#rank-by", "dominant")
    shows_ranking(page, predictor.compare(FIVE, traits=["dominant"]))
    enter(page, "#trait", "criminal")
    expect(page.locator("#rank-by")).to_have_value("dominant")
    enter(page, "#trait", "atractive")
    shows_ranking(page, predictor.compare(FIVE, traits=["atractive"]))
    expect(page.locator("#ranked-reading")).to_contain_text("attractive")


def test_photos_can_be_added_opened_and_removed(page, predictor):
    look_at(page, PORTRAIT)
    choose(page, SPOILT["dark"], PORTRAIT, into="#more-files")
    expect(page.locator("#headline")).to_have_text("No clear winner")

    page.get_by_label("Look at 0.jpg").click()
    face = predictor.predict(SPOILT["dark"], include=["advice"]).faces[0]
    shows(page, face)
    expect(page.locator("#advice li")).to_contain_text([tip.text for tip in face.advice.tips])
    assert face.advice.tips
    page.get_by_role("button", name="Ranking").click()
    expect(page.get_by_label("Look at 0.jpg")).to_be_focused()

    page.get_by_label("Remove 0.jpg").press("Enter")
    settle(page)
    expect(page.locator("#ranking .remove:focus")).to_have_count(1)
    page.get_by_label("Remove 1.jpg").press("Enter")
    shows(page, predictor.predict(PORTRAIT).faces[0])
    expect(page.locator("#ranking-card")).to_be_hidden()


def test_thumbnails_are_upright(page):
    look_at(page, PORTRAIT, FILES["HEIC"], FILES["untagged, 90 degrees"])
    first, *others = map(drawn, page.locator("#ranking canvas").all())
    assert first.getchannel("A").getextrema() == (255, 255)
    assert [looks_like(each, first) for each in others] == [True, True]


def test_a_late_ranking_does_not_replace_the_next_photo(page, predictor):
    held = hold(page, "compare")
    choose(page, PAIR, CAT)
    late = next_held(page, held)
    look_at(page, PORTRAIT)
    late.continue_()
    shows(page, predictor.predict(PORTRAIT).faces[0])
    expect(page.locator("#ranking-card")).to_be_hidden()


def test_photos_over_the_limits_are_made_to_fit_or_are_named(page, server):
    """The limits are lowered, since files of their real size are slow to hand to a browser."""
    large = encoded(admiral(), "BMP")
    model = page.request.get(f"{server.url}/model").json()
    model["limits"] |= {"images": 3, "image_bytes": len(large), "total_image_bytes": len(large)}
    page.route("**/model", lambda route: route.fulfill(json=model))
    page.reload()
    look_at(page, large, large, large + b"over", PORTRAIT, PORTRAIT)
    expect(page.locator("#left-out")).to_contain_text("the last 2 were left out")
    expect(page.locator("#ranking .chance:visible")).to_have_count(2)
    expect(page.locator("#ranking > li").last).to_contain_text("This photo is too large")
