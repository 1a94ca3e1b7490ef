"""/docs, on a phone with no network. The `page` fixture checks both."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.photos import CAT, PORTRAIT


@pytest.fixture
def docs(page):
    page.get_by_role("link", name="API reference").click()
    return page


def opened(docs, path):
    block = docs.locator(".opblock", has=docs.locator(f"[data-path='{path}']"))
    block.locator(".opblock-summary-control").click()
    return block


def executed(block):
    block.get_by_role("button", name="Execute").click()
    live = block.locator(".live-responses-table .response")
    expect(live.locator(".response-col_status")).to_have_text("200")
    return json.loads(live.locator("pre").first.inner_text())


def test_the_example_runs_and_fields_are_explained(docs):
    block = opened(docs, "/predict")
    assert executed(block)["faces"][0]["advice"]["summary"]
    block.locator(".opblock-section-request-body").get_by_role("tab", name="Schema").click()
    expect(block.get_by_text("The most faces to score. Default: 10.")).to_be_visible()


def test_ones_own_photos_can_be_compared(docs):
    block = opened(docs, "/compare")
    block.get_by_label("Request content type").select_option("multipart/form-data")
    row = block.locator("[data-property-name=images]")
    for number, image in enumerate([CAT, PORTRAIT]):
        if row.locator("input").count() <= number:
            row.get_by_role("button", name="Add").click()
        file = {"name": "me.jpg", "mimeType": "image/jpeg", "buffer": image}
        row.locator("input").nth(number).set_input_files(file)
    assert [each["index"] for each in executed(block)["ranking"]] == [1, 0]
