import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server.web.using import PHONE
from tests.support.needs import program
from tests.support.photos import admiral

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

expect.set_options(timeout=30_000)  # for a busy machine


@pytest.fixture(scope="package")
def browser(tmp_path_factory):
    film = tmp_path_factory.mktemp("camera") / "film.mjpeg"
    admiral().save(film, "JPEG")
    camera = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={film}",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=QUIET + camera)


@pytest.fixture(scope="package")
def tab(browser):
    """One for all the tests: a new one costs more than most of them do."""
    return browser.new_page(viewport=PHONE, has_touch=True, reduced_motion="reduce")


@pytest.fixture
def page(tab, server):
    """Phone-sized. Every test also checks that nothing threw and nothing came from another host."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "request": lambda request: "//127.0.0.1:" in request.url or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size(PHONE)
    tab.goto(server.url)
    expect(tab.locator("#scores li")).to_have_count(4)
    yield tab
    tab.unroute_all(behavior="ignoreErrors")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
