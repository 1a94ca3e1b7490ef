import threading
from concurrent.futures import Future
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from facevalue.batch import runners
from facevalue.cli.main import app
from facevalue.files.score_formats import format_of
from tests.support.photos import CAT, PAIR, PORTRAIT, unseen
from tests.support.processes import mock_server


class InThisProcess:
    """Spares a test the seconds in which a worker starts and loads the model."""

    crashes = ()

    def __init__(self, processes):
        pass

    def capacity(self):
        return 1

    def submit(self, work, *arguments):
        (future := Future()).set_result(work(*arguments))
        return future

    def close(self):
        pass


@pytest.fixture
def score(monkeypatch, tmp_path):
    """Runs `facevalue score` in the test's folder. The result has the table's `rows`."""
    monkeypatch.setattr(runners, "LocalRunner", InThisProcess)
    monkeypatch.chdir(tmp_path)

    def score(*words, out="out.csv"):
        words = ["score", *map(str, words), "--out", str(out)]
        done = CliRunner().invoke(app, words, catch_exceptions=False)
        table = tmp_path.cwd() / out
        done.rows = list(format_of(table).read(table)) if done.exit_code in (0, 3) else None
        done.column = lambda *names: [
            tuple(row[name] for name in names) if names[1:] else row[names[0]] for row in done.rows
        ]
        return done

    return score


@pytest.fixture
def put(tmp_path):
    def put(name, content=PORTRAIT):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return put


@pytest.fixture
def gate():
    """A link to a photo that is not sent until `opened`, so a run is surely midway once `asked`."""
    gate = SimpleNamespace(asked=threading.Event(), opened=threading.Event(), callers=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            gate.callers.append(self.client_address)
            gate.asked.set()
            gate.opened.wait()
            with suppress(ConnectionError):
                self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + PORTRAIT)

    with mock_server(Handler) as url:
        gate.link = f"{url}/last.jpg"
        yield gate
        gate.opened.set()


@pytest.fixture
def archive(tmp_path, put):
    """Seven files that count, among some that do not."""
    files = {
        "Zo\u00eb at home.JPG": PORTRAIT,
        "=cmd(1).jpg": unseen(),
        "2024 [draft]/pair.jpeg": PAIR,
        "2024 [draft]/deep/really a jpeg.png": unseen(),
        "cat.jpg": CAT,
        "cut short.jpg": PORTRAIT[:9000],
        "empty.jpg": b"",
        **dict.fromkeys(
            (".DS_Store", "._cat.jpg", "Thumbs.db", "__MACOSX/x.jpg", "notes.txt"), b"x"
        ),
    }
    for name, content in files.items():
        put(f"archive/{name}", content)
    return tmp_path / "archive"


@pytest.fixture
def many(tmp_path, put):
    for number in range(60):
        put(f"many/{number:03}.jpg")
    return tmp_path / "many"
