"""Runs that are stopped, in real processes."""

import os
import resource
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from facevalue.errors import SetupError
from facevalue.files.score_formats import format_of
from tests.support.processes import BIN, eventually, running


def heed_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell has its background jobs ignore it


@contextmanager
def midway(folder, gate, out, *options):
    """A run that has journalled some of its files."""
    words = [BIN / "facevalue", "score", folder, gate.link, "--out", out, *options]
    log = out.with_name(f".{out.name}.journal-wal")
    with running(words, start_new_session=True, preexec_fn=heed_ctrl_c) as process:
        assert gate.asked.wait(200)
        eventually(lambda: log.read_bytes().count(b"score_smart") > 20)
        yield process
    gate.opened.set()


def finishes_whole(resumed, folder, *others):
    assert "from an earlier run" in resumed.stdout
    names = [Path(path).name for path in resumed.column("path")]
    return names == [*sorted(os.listdir(folder)), *others]


def test_ctrl_c(many, gate, score):
    (out := many.parent / "out.csv").write_text("old")
    with midway(many, gate, out, "--overwrite", "--workers", 1) as process:
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait() == 130
    assert out.read_text() == "old"
    assert finishes_whole(score(many, gate.link, "--overwrite"), many, "last.jpg")


def test_kill_9_leaves_no_workers_behind(many, gate, score):
    with midway(many, gate, out := many.parent / "out.parquet", "--workers", 2) as process:
        workers = psutil.Process(process.pid).children()
        process.kill()

    def alive(worker):
        with suppress(psutil.NoSuchProcess):
            return worker.status() != psutil.STATUS_ZOMBIE

    assert eventually(lambda: not any(map(alive, workers)))
    assert finishes_whole(score(many, gate.link, out=out), many, "last.jpg")


def test_no_room_to_write(many, score):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    out = many.parent / "out.jsonl"
    words = [BIN / "facevalue", "score", many, "--out", out, "--workers", "1"]
    failed = subprocess.run(words, preexec_fn=limit_file_size, capture_output=True, text=True)
    assert (failed.returncode, out.exists()) == (1, False)
    assert "the same command resumes" in failed.stderr
    assert finishes_whole(score(many, out=out), many)


def test_a_file_that_kills_its_worker_costs_only_itself(tmp_path, put, gate):
    first, *rest = (put(f"{number}.jpg") for number in range(6))
    words = ["score", first, gate.link, *rest, "--workers", 1, "--out", out := tmp_path / "out.csv"]
    with running([BIN / "facevalue", *words]) as process:
        while process.poll() is None:
            if gate.asked.wait(0.05):
                gate.asked.clear()
                for worker in psutil.Process(process.pid).children():
                    if worker.net_connections():
                        worker.kill()
    assert process.returncode == 3
    errors = [row["error"] for row in format_of(out).read(out)]
    assert errors == [None, "worker_crashed"] + [None] * 5


@pytest.mark.parametrize("obstacle", ["other traits", "edited", "someone else's"])
def test_output_is_never_overwritten_unasked(tmp_path, put, score, obstacle):
    photo, out = put("a.jpg"), tmp_path / "out.csv"
    if obstacle != "someone else's":
        score(photo, "-t", "smart" if obstacle == "other traits" else "kind")
    if obstacle != "other traits":
        with out.open("a") as file:
            file.write("my notes\n")
    before = out.read_bytes()
    with pytest.raises(SetupError, match="--overwrite"):
        score(photo, "-t", "kind")
    assert out.read_bytes() == before
    assert score(photo, "-t", "kind", "--overwrite").column("path") == [str(photo)]
