"""Object storage and a cluster, both real and on loopback."""

import io
import os
import zipfile
from pathlib import Path

import boto3
import psutil

from facevalue.files.score_formats import format_of
from tests.support.photos import PAIR, PORTRAIT
from tests.support.processes import BIN, command, eventually, free_port, listening, running


def test_s3(tmp_path, monkeypatch):
    port = free_port()
    for name, value in {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }.items():
        monkeypatch.setenv(name, value)
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        archive.writestr("empty.jpg", b"")
    with running([BIN / "moto_server", "-H", "127.0.0.1", "-p", port]):
        eventually(lambda: listening(port))
        s3 = boto3.client("s3")
        s3.create_bucket(Bucket="news")
        objects = {
            "a/Zo\u00eb [1].jpg": PORTRAIT,
            "a/.hidden.jpg": b"",
            "a/shoot::01.jpg": PORTRAIT,
            "b/pair.jpg": PAIR,
            "c.zip": zipped.getvalue(),
            "b/list.csv": b"path\npair.jpg\ngone.jpg\n",
        }
        for key, body in objects.items():
            s3.put_object(Bucket="news", Key=key, Body=body)
        warping = ["--trust-shift", 1, "--warp-dir", "s3://news/warped"]
        done = command(
            "score",
            "s3://news/a",
            "s3://news/b/list.csv",
            "s3://news/*.zip",
            *warping,
            "--workers",
            1,
            "--out",
            out := tmp_path / "out.csv",
        )
        assert s3.list_objects_v2(Bucket="news", Prefix="warped/")["KeyCount"] == 3, done.stderr
    assert [(row["path"], row["error"]) for row in format_of(out).read(out)] == [
        ("s3://news/a/Zo\u00eb [1].jpg", None),
        ("s3://news/a/shoot::01.jpg", None),
        ("pair.jpg", None),
        ("pair.jpg", None),
        ("gone.jpg", "unreadable"),
        ("s3://news/c.zip/empty.jpg", "invalid_image"),
    ]


def test_a_dask_cluster_that_loses_a_worker(many, gate, predictor):
    port, out = free_port(), many.parent / "out.csv"
    address, local = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    worker = [BIN / "dask", "worker", address, *local, "--nthreads", 1, "--no-nanny"]
    words = [BIN / "facevalue", "score", many, gate.link, "--scheduler", address, "--out", out]
    with (
        running([BIN / "dask", "scheduler", "--port", port, *local]),
        running(worker) as one,
        running(worker) as other,
        running(words) as run,
    ):
        assert gate.asked.wait(200)
        (doomed,) = (
            each
            for each in (one, other)
            for connection in psutil.Process(each.pid).net_connections()
            if connection.laddr == gate.callers[-1]
        )
        doomed.kill()
        doomed.wait()
        gate.opened.set()
        assert run.wait() == 0
    rows = list(format_of(out).read(out))
    assert [Path(row["path"]).name for row in rows] == [*sorted(os.listdir(many)), "last.jpg"]
    assert {float(row["score_smart"]) for row in rows} == {
        predictor.predict(PORTRAIT).faces[0].impressions[3].score
    }
