"""Links, from a server on loopback that answers in every way."""

import io
import ntpath
import threading
import time
import zipfile
from base64 import b64encode
from collections import defaultdict
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace
from urllib.parse import unquote

import pytest

from facevalue.batch import worker
from facevalue.errors import SetupError
from facevalue.files import links, locations
from facevalue.files.listing import make_plan
from facevalue.files.locations import beside, shown
from facevalue.files.reading import read_location
from facevalue.files.sizes import FileTooLargeError
from tests.support.photos import PAIR, PORTRAIT
from tests.support.processes import mock_server


def answer(status=200, body=b"", **headers):
    lines = (f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} X\r\nConnection: close\r\n{''.join(lines)}\r\n".encode() + body


PHOTO = answer(body=PORTRAIT)  # with no Content-Length


@pytest.fixture
def web(monkeypatch):
    """A path's `answers` are given in turn, and the last from then on."""
    monkeypatch.setattr(links, "_FIRST_WAIT_S", 0.001)
    monkeypatch.setattr(links, "_hosts", defaultdict(links._Host))
    web = SimpleNamespace(answers=defaultdict(lambda: [answer(404)]), asked=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            web.asked.append((self.path, self.headers["Authorization"], time.monotonic()))
            answers = web.answers[unquote(self.path)]
            reply = answers.pop(0) if answers[1:] else answers[0]
            with suppress(ConnectionError):
                for part in reply() if callable(reply) else [reply]:
                    self.wfile.write(part)

    with mock_server(Handler) as web.url:
        yield web


def endless(head, part, pause=0):
    def parts():
        yield head
        while True:
            time.sleep(pause)
            yield part

    return parts


def test_a_photo_arrives_whole_however_it_is_sent(web):
    halves = (PORTRAIT[:5000], PORTRAIT[5000:], b"")
    chunks = b"".join(b"%x\r\n%b\r\n" % (len(each), each) for each in halves)
    web.answers |= {
        "/plain": [PHOTO],
        "/chunked": [answer(body=chunks, Transfer_Encoding="chunked")],
        "/moved": [endless(answer(302, Location="/plain"), b"x" * 1000)],
        "/cut": [answer(body=PORTRAIT[:5000], Content_Length=len(PORTRAIT)), PHOTO],
        "/busy": [answer(503), b"", answer(429), PHOTO],
    }
    for path in list(web.answers):
        assert read_location(web.url + path) == PORTRAIT


@pytest.mark.parametrize(
    ("reply", "said", "requests"),
    [
        (answer(403), "403 Forbidden", 1),
        (answer(404), "404 Not Found", 1),
        (answer(429), "429 Too Many Requests", 4),
        (answer(503), "503 Service Unavailable", 4),
        (answer(429, Retry_After=3600), "a wait of 3,600 s", 1),
        (answer(503, Retry_After="Fri, 01 Jan 2100 00:00:00 GMT"), "a wait of", 1),
        (answer(302, Location="/a.jpg"), "redirected", 11),
    ],
)
def test_a_refusal_is_named_and_asked_again_only_if_it_may_pass(web, score, reply, said, requests):
    web.answers["/a.jpg"] = [reply]
    (row,) = score(f"{web.url}/a.jpg").rows
    assert (row["error"], said in row["error_detail"], len(web.asked)) == (
        "unreadable",
        True,
        requests,
    )
    web.answers["/a.jpg"] = [PHOTO]
    assert score(f"{web.url}/a.jpg").column("error") == [None]


def test_a_link_that_gave_a_sign_in_page_is_tried_again(web, score):
    web.answers["/a.jpg"] = [answer(body=b"<html>Sign in</html>"), PHOTO]
    assert [score(f"{web.url}/a.jpg").rows[0]["error"] for _ in range(2)] == ["invalid_image", None]


def test_a_server_gets_the_pause_that_it_asks_for_and_a_rest_if_it_keeps_failing(web):
    web.answers["/a"] = [answer(429, Retry_After=1), PHOTO, answer(503)]
    read_location(f"{web.url}/a")
    assert web.asked[1][2] - web.asked[0][2] >= 1
    for said in ["503"] * 10 + ["not tried"]:
        with pytest.raises(OSError, match=said):
            read_location(f"{web.url}/a")
    assert len(web.asked) == 2 + 10 * 4


def test_size_and_time_are_limited(web, monkeypatch):
    web.answers |= {
        "/stated": [answer(Content_Length=2**40)],
        "/endless": [endless(answer(), b"x" * 2**16)],
        "/dripping": [endless(answer(), b"x", 0.01)],
        "/silent": [endless(answer(), b"x", 1)],
    }
    for path in ("/stated", "/endless"):
        with pytest.raises(FileTooLargeError):
            read_location(web.url + path, 2**20)
    monkeypatch.setattr(links, "_GRACE_S", 0.05)
    with pytest.raises(OSError, match="too slowly"):
        read_location(f"{web.url}/dripping")
    monkeypatch.setattr(links, "_SILENCE_S", 0.05)
    monkeypatch.setattr(links, "_client", links._client.__wrapped__)
    with pytest.raises(OSError, match="timed out"):
        read_location(f"{web.url}/silent")


def test_downloads_go_on_together_while_a_photo_is_scored(web, score, put, monkeypatch):
    together, rows = threading.Barrier(4, timeout=10), worker._rows

    def once_all_are_waiting():
        together.wait()
        yield PHOTO

    def scoring_of_the_first(*arguments):
        monkeypatch.setattr(worker, "_rows", rows)
        together.wait()
        return rows(*arguments)

    monkeypatch.setattr(worker, "_rows", scoring_of_the_first)
    web.answers |= {"/0": [PHOTO], **{f"/{n}": [once_all_are_waiting] for n in (1, 2, 3)}}
    put("list.csv", "url\n" + "".join(f"{web.url}/{n}\n" for n in range(4)))
    assert score("list.csv").column("error") == [None] * 4


def test_secrets_reach_the_server_and_nothing_that_is_written(web, score, tmp_path):
    signed_in = web.url.replace("//", "//me:SECRET1@")
    manifest = (
        "url,page\n"
        f"{signed_in}/a.jpg?w=800&X-Amz-Signature=SECRET2,{web.url}/story?token=SECRET3&ref=frontpage\n"
        "in folder/b.jpg?token=SECRET4,\n"
        f"{web.url}/get?key=SECRET5,\n{web.url}/get?key=SECRET6,\n"
    )
    web.answers |= {
        "/x/list.csv?sig=SECRET0": [answer(body=manifest.encode())],
        "/a.jpg?w=800&X-Amz-Signature=SECRET2": [PHOTO],
        "/x/in folder/b.jpg?token=SECRET4": [PHOTO],
        "/get?key=SECRET5": [PHOTO],
    }
    words = [f"{web.url}/x/list.csv?sig=SECRET0", "--trust-shift", 1, "--warp-dir", "warped"]
    done = score(*words)
    first, second, third, fourth = done.column("path")
    assert (first, second) == (f"{web.url}/a.jpg?w=800", "in folder/b.jpg")
    assert third != fourth
    assert done.column("error") == [None, None, None, "unreadable"]
    assert done.rows[0]["page"] == f"{web.url}/story?ref=frontpage"
    assert f"Basic {b64encode(b'me:SECRET1').decode()}" in [each[1] for each in web.asked]
    assert sorted(each.stem[:-9] for each in (tmp_path / "warped").iterdir()) == ["a", "b", "get"]
    for file in tmp_path.glob("*.*"):
        assert b"SECRET" not in file.read_bytes()
    assert "SECRET" not in done.output

    signed_anew = manifest.replace("SECRET2", "SECRET7")
    web.answers["/x/list.csv?sig=SECRET0"] = [answer(body=signed_anew.encode())]
    assert score(*words).rows == done.rows
    with pytest.raises(
        SetupError, match=f"^Cannot read {web.url}/gone.csv: the server answered 404"
    ):
        make_plan([f"{signed_in}/gone.csv?sig=SECRET0"])


def test_a_linked_zip(web, score):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("a/1.jpg", PORTRAIT)
        archive.writestr("a/2.jpg", PAIR)
    web.answers["/photos.zip?sig=SECRET"] = [answer(body=file.getvalue())]
    paths = score(f"{web.url}/photos.zip?sig=SECRET").column("path")
    assert paths == [f"{web.url}/photos.zip#a/{n}.jpg" for n in (1, 2, 2)]
    assert len(web.asked) == 1


@pytest.mark.parametrize(
    ("given", "safe"),
    [
        ("https://TOKEN@example.org/a.jpg#access_token=x", "https://example.org/a.jpg"),
        ("https://example.org/a.jpg;jsessionid=A1?Pwd=1", "https://example.org/a.jpg"),
        (
            "https://example.org/show?id=a-long-name&k=unknown123",
            "https://example.org/show?id=a-long-name",
        ),
        ("https://example.org/a.jpg?justatoken", "https://example.org/a.jpg"),
        ("https://example.org:8443/me@2x.jpg", "https://example.org:8443/me@2x.jpg"),
        ("sftp://me:p@ss@example.org/a.jpg", "sftp://example.org/a.jpg"),
        ("s3://KEY:se/cret@bucket/a?.jpg", "s3://bucket/a?.jpg"),
        ("abfs://container@account/a.jpg", "abfs://container@account/a.jpg"),
    ],
)
def test_what_is_shown_of_a_url(given, safe):
    assert shown(given) == safe


def test_remote_paths_are_joined_with_slashes_on_windows_too(monkeypatch):
    monkeypatch.setattr(locations, "os", SimpleNamespace(path=ntpath))
    assert beside("s3://news/a/list.csv", "..\\b\\1.jpg") == "s3://news/b/1.jpg"
    assert (
        beside("https://example.org/a/list.csv?sig=x", "b\\#1.jpg")
        == "https://example.org/a/b/%231.jpg"
    )
    assert locations.inside("s3://news/warped/", "1.jpg") == "s3://news/warped/1.jpg"
