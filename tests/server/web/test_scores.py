"""Traits, the viewer, and how their scores are put."""

import re

from playwright.sync_api import expect

from tests.server.web.using import enter, look_at, settle, whole
from tests.support.photos import PORTRAIT
from tests.support.spoilt import SPOILT, child_photo


def test_every_refused_trait_is_explained(page):
    look_at(page, PORTRAIT)
    page.get_by_label("Remove dominant").click()  # so that it can be suggested
    enter(page, "#trait", f"<img src=x>, kind, criminal, well lit, {'very ' * 30}nice")
    reasons = page.locator("#trait-problem p")
    expect(reasons).to_contain_text(["too long", "<img src=x>", "criminal", "about the photo"])
    expect(page.locator("#scores strong").last).to_have_text("kind")
    reasons.nth(1).get_by_role("button").last.click()
    expect(page.locator("#scores strong").last).to_have_text("dominant")
    expect(reasons).to_contain_text(["too long", "criminal", "well lit"])
    expect(reasons).to_have_count(3)


def test_more_traits_than_fit(page):
    page.fill("#trait", ",".join(f"trait {number}" for number in range(70)))
    page.press("#trait", "Enter")
    expect(page.locator("#trait-problem")).to_contain_text("Only 64 traits fit at once")
    expect(page.locator("#scores li")).to_have_count(64)


def test_readings_directions_and_units_are_shown(page):
    look_at(page, PORTRAIT)
    enter(page, "#trait", "not very friendly, atractive, Well groomed, gender, age")
    negated, corrected, plain, gender, age = page.locator("#scores li").all()[4:]
    expect(negated).to_contain_text("Read as \u201cnot friendly\u201d")
    expect(corrected).to_contain_text("Read as \u201cattractive\u201d")
    expect(plain).not_to_contain_text("Read as")
    expect(gender).to_contain_text("From feminine to masculine")
    expect(age.locator(".number")).to_have_text(re.compile(r"^\d+ years$"))


def test_removing_a_trait_passes_the_focus_on(page):
    look_at(page, PORTRAIT)
    page.get_by_label("Remove attractive").focus()
    for following in ("Remove dominant", "Remove smart", "Add a trait"):
        page.keyboard.press("Enter")
        settle(page)
        expect(page.get_by_label(following)).to_be_focused()


def test_a_viewer_is_shown_beside_the_average_only_where_it_differs(page, predictor):
    traits = [*predictor.traits().default_traits, "dorky"]
    usual, theirs = (
        predictor.predict(PORTRAIT, traits=traits, demographics=viewer).faces[0].impressions
        for viewer in ({}, {"region": "asia"})
    )
    look_at(page, PORTRAIT)
    enter(page, "#trait", "dorky")
    page.get_by_text("Who is looking?").click()
    page.select_option("[name=region]", "asia")
    settle(page)
    pairs = [(whole(a.score), whole(b.score)) for a, b in zip(usual, theirs, strict=True)]
    assert {before == after for before, after in pairs} == {True, False}
    for row, (before, after) in zip(page.locator("#scores li").all(), pairs, strict=True):
        if before == after:
            expect(row.locator(".number")).to_have_text(after)
            expect(row).not_to_contain_text("viewer")
        else:
            expect(row.locator(".number")).to_have_text(f"{before} \u2192 {after}")
            expect(row).to_contain_text(f"{before} to {after} for this viewer\u2019s region")
    expect(page.locator("#legend-average")).to_be_visible()


def test_a_bad_age_is_explained_and_blocks_nothing(page):
    page.get_by_text("Who is looking?").click()
    enter(page, "[name=age]", "340")
    page.get_by_text("Who is looking?").click()
    look_at(page, PORTRAIT)
    expect(page.locator("#scores .number").first).not_to_be_empty()
    expect(page.get_by_text("age must be a number from 0 to 125")).to_be_visible()
    page.get_by_text("Who is looking?").click()
    enter(page, "[name=age]", "34")
    expect(page.locator("#viewer-problem")).to_be_hidden()
    expect(page.locator("#who summary")).to_contain_text("age 34")


def test_warnings_and_withheld_scores_are_in_plain_words(page, data):
    look_at(page, SPOILT["dark"])
    expect(page.locator("#warnings")).to_contain_text("the photo is too dark")
    expect(page.locator("#measures")).to_contain_text("brightness")
    look_at(page, child_photo(data))
    attractive = page.locator("#scores li").nth(1)
    expect(attractive).to_contain_text("Not given")
    expect(attractive.locator(".number")).to_be_empty()
    look_at(page, PORTRAIT)
    expect(attractive.locator(".number")).not_to_be_empty()
    expect(page.locator("#warnings")).to_be_hidden()
