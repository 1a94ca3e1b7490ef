"""One visit in WebKit, the engine of every iPhone's browser."""

import os
import subprocess

import pytest
from selenium import webdriver
from selenium.webdriver.support.ui import WebDriverWait

from tests.imaging.test_formats import FILES
from tests.server.web.using import from_data_url, looks_like
from tests.support.needs import program
from tests.support.photos import CAT, admiral
from tests.support.processes import running

PLAIN = {"NO_AT_BRIDGE": "1", "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}


@pytest.fixture
def webkit():
    """Playwright drives only its own build of WebKit, so this is Selenium."""
    driver = program("WebKitWebDriver")
    screen = [program("Xvfb"), "-displayfd", 1, "-nolisten", "tcp"]
    with running(screen, stdout=subprocess.PIPE) as display:
        env = os.environ | PLAIN | {"DISPLAY": f":{int(display.stdout.readline())}"}
        service = webdriver.WebKitGTKService(driver, env=env)
        with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as browser:
            yield browser
        display.terminate()  # so that it removes its socket
        display.wait()


@pytest.mark.filterwarnings("ignore:setting remote_server_addr")  # Selenium's own use of it
def test_ranking_photos_and_altering_one(webkit, server, tmp_path):
    def settled(selector):
        found = f"[aria-busy=false] {selector}"
        return WebDriverWait(webkit, 60, 0.1).until(
            lambda _: webkit.find_element("css selector", found)
        )

    files = {"a.webp": FILES["WEBP, orientation 6"], "b.jpg": CAT, "c.heic": FILES["HEIC"]}
    for name, file in files.items():
        (tmp_path / name).write_bytes(file)
    webkit.get(server.url)
    settled("#file").send_keys("\n".join(str(tmp_path / name) for name in files))
    assert settled("#verdict:not([hidden]) h2").text == "No clear winner"
    assert "No face was found" in settled("#ranking > :last-child").text

    settled("[aria-label='Look at a.webp']").click()
    settled("#boxes [aria-label='Face 1'][aria-pressed=true]")
    picture = from_data_url(webkit.execute_script("return before.toDataURL()"))
    assert looks_like(picture, admiral())
    settled("#trust").send_keys(webdriver.Keys.ARROW_RIGHT)
    assert settled("#download:not([hidden])").get_attribute("download") == "a-altered.jpg"
    assert "\u2192" in settled("#scores .number").text
