"""Trailing slashes, HEAD, and an ingress that serves everything under a prefix."""

from http.server import BaseHTTPRequestHandler
from urllib.parse import urljoin

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server.web.conftest import QUIET
from tests.support.needs import program
from tests.support.processes import mock_server, serving

PREFIX = "/tools/faces"


@pytest.fixture(scope="module")
def prefixed(bundle):
    with serving(root_path=PREFIX, allow_unauthenticated=True, threads=1) as started:
        yield started


@pytest.fixture(params=["stripping", "passing on"])
def ingress(request, server, prefixed):
    class Ingress(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith(PREFIX):
                return self.send_error(404)
            if request.param == "stripping":
                answer = upstream.get(server.url + self.path.removeprefix(PREFIX))
            else:
                answer = upstream.get(prefixed.url + self.path, headers={"host": "faces.example"})
            self.send_response(answer.status_code)
            for header in answer.headers.items():
                self.send_header(*header)
            self.end_headers()
            return self.wfile.write(answer.content)

    with httpx.Client() as upstream, mock_server(Ingress) as url:
        yield url + PREFIX


@pytest.mark.parametrize("path", ["/readyz", "/livez", "/metrics", "/", "/docs", "/static/app.js"])
def test_head_is_get_without_the_body(server, path):
    with httpx.Client(base_url=server.url) as connection:
        head, get = connection.head(path), connection.get(path)
    assert (head.status_code, head.content) == (200, b"")
    assert head.headers["content-type"] == get.headers["content-type"]


@pytest.mark.parametrize("path", ["/", "/docs", "/static/app.js"])
def test_pages_are_not_kept_across_releases_and_load_nothing_foreign(server, path):
    headers = httpx.get(server.url + path).headers
    assert (headers["cache-control"], headers["x-content-type-options"]) == ("no-cache", "nosniff")
    assert headers["content-security-policy"].startswith("default-src 'self';")


def test_probes_need_no_prefix(prefixed):
    assert httpx.get(f"{prefixed.url}/readyz", headers={"host": "10.42.0.7:8000"}).text == "ok"


@pytest.mark.parametrize(
    "path", ["/static/%2e%2e/docs.html", "/static/none.js", "/static/%00", "/static/app.js/x"]
)
def test_only_the_pages_own_files_are_served(server, path):
    assert httpx.get(server.url + path).status_code == 404


@pytest.mark.parametrize("slash", ["", "/"])
def test_openapi_leads_a_client_back_under_the_prefix(ingress, slash):
    response = httpx.get(f"{ingress}/openapi.json{slash}", follow_redirects=True)
    base = urljoin(str(response.url), response.json()["servers"][0]["url"])
    assert base == f"{ingress}/"
    assert httpx.get(f"{base}model{slash}").json()["model_version"]


def test_the_pages_work_under_the_prefix_with_a_slash_or_without(ingress, predictor):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=program("chromium"), args=QUIET
        ).new_page()
        for path in ("", "/"):
            page.goto(ingress + path, wait_until="commit")
            expect(page.locator("#model")).to_contain_text(predictor.model_version, timeout=30_000)
        for path in ("/docs", "/docs/"):
            page.goto(ingress + path)
            expect(page.get_by_text("Rank several photos")).to_be_visible(timeout=30_000)
            assert page.get_by_text("Try it").evaluate("link => link.href") == f"{ingress}/"
