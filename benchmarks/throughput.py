"""Requests a second, beside the stock stack and beside other serving frameworks."""

import itertools
import os
import time
from contextlib import contextmanager, suppress
from functools import partial

import httpx
import psutil

from benchmarks.inputs import FRAMEWORKS_BIN, PEERS, STOCK_PYTHON, Inputs, ask_stock
from benchmarks.load import Grpc, Http, closed_loop, json_body, resident_mb, threaded_rate
from facevalue.runtime import usable_cores
from facevalue_models.markdown import table
from tests.support.photos import unseen
from tests.support.processes import command, eventually, free_port, running, serving

_SECONDS = 12
_GROUP_COPIES = 40
_CALLERS = 3 * usable_cores()


@contextmanager
def peer(words, body: bytes):
    """`words` has PORT where the port goes."""
    port = free_port()
    env = os.environ | {"BENTOML_DO_NOT_TRACK": "true", "CORES": str(usable_cores())}

    def answers() -> bool:
        with suppress(httpx.TransportError):
            headers = {"content-type": "application/json"}
            return httpx.post(
                f"http://127.0.0.1:{port}/predict", content=body, headers=headers, timeout=60
            ).is_success
        return False

    with running(
        [port if each == "PORT" else each for each in words],
        cwd=PEERS,
        env=env,
        start_new_session=True,
    ) as process:
        try:
            eventually(lambda: process.poll() is not None or answers(), 180)
            assert process.poll() is None, f"{words} failed to start"
            yield port, process.pid
        finally:
            # BentoML's workers leave the process group, and would go on using the cores.
            with suppress(psutil.NoSuchProcess):
                parent = psutil.Process(process.pid)
                for each in (parent, *parent.children(recursive=True)):
                    each.kill()


def batch_rate(inputs: Inputs, count: int, *words: str) -> float:
    folder, started = inputs.folder_of(count), time.perf_counter()
    assert command("score", folder, "--out", f"{folder}.csv", *words).returncode == 0
    return count / (time.perf_counter() - started)


def uncached(inputs: Inputs) -> str:
    stock = ask_stock("encoder", inputs.portrait_files)
    rows = []

    def add(name: str, rate: float, *more: object) -> None:
        rows.append([name, f"{rate:.1f}", f"{rate / stock:.1f}", *(more or [""] * 4)])

    def measure(name, connect, payloads, pid) -> None:
        alone, busy = (
            closed_loop(connect(), payloads, callers, span)
            for callers, span in ((1, 4), (_CALLERS, _SECONDS))
        )
        latencies = (f"{each:.0f}" for each in (alone.ms(50), busy.ms(50), busy.ms(99)))
        add(name, busy.rate, *latencies, resident_mb(pid, peak=True))

    add("stock encoder alone", stock)
    bodies = map(json_body, inputs.fresh())
    with peer([STOCK_PYTHON, "stock_litserve.py", "PORT"], next(bodies)) as (port, pid):
        measure("stock, with MediaPipe, behind LitServe", lambda: Http(port), bodies, pid)
    with serving() as server:
        measure("facevalue, HTTP", lambda: Http(server.http_port), bodies, server.process.pid)
        measure(
            "facevalue, gRPC", lambda: Grpc(server.grpc_port), inputs.fresh(), server.process.pid
        )
        with server.client() as client, httpx.Client(base_url=server.url) as plain:
            for name, call in {
                "facevalue.Client": client.predict,
                "httpx, multipart": lambda image: plain.post(
                    "/predict", files={"image": image}
                ).raise_for_status(),
            }.items():
                add(
                    f"{name}, from threads",
                    threaded_rate(call, inputs.fresh(), _CALLERS, _SECONDS / 2),
                )
    add("facevalue score, 2,000 files, with start-up", batch_rate(inputs, 2000))
    with serving(encoder="accurate") as server:
        connect = partial(Http, server.http_port)
        measure("facevalue, HTTP, accurate bundle", connect, bodies, server.process.pid)
    header = [
        "",
        "photos/s",
        "x stock",
        "alone, ms",
        f"p50 of {_CALLERS} callers",
        "p99",
        "peak MB",
    ]
    return table("Uncached 1024 px portraits", header, rows)


def groups(inputs: Inputs) -> str:
    photos = sorted((inputs.data / "photos").glob("group*.jpg"))
    their_faces, their_s = ask_stock("folder", photos * 2)
    (folder := inputs.scratch / "groups").mkdir()
    for number, path in enumerate(photos * _GROUP_COPIES):
        (folder / f"{number}.jpg").write_bytes(unseen(path.read_bytes()))
    out, started = inputs.scratch / "groups.csv", time.perf_counter()
    assert command("score", folder, "--out", out).returncode == 0
    our_s, our_faces = time.perf_counter() - started, len(out.read_text().splitlines()) - 1
    rows = [
        [
            name,
            f"{faces / copies:.0f}",
            f"{copies * len(photos) / s:.2f}",
            f"{copies / s / (2 / their_s):.1f}",
        ]
        for name, faces, copies, s in (
            ("YuNet and the stock encoder, without start-up", their_faces, 2, their_s),
            ("facevalue score, with start-up", our_faces, _GROUP_COPIES, our_s),
        )
    ]
    return table(f"{len(photos)} group photos", ["", "faces", "photos/s", "x peer"], rows)


def cached_bodies(inputs: Inputs) -> list[bytes]:
    questions = [
        b'"traits":["%b"],"demographics":{"age":%d},' % each
        for each in itertools.product((b"kind", b"smart", b"not very friendly"), (20, 45))
    ]
    return [json_body(image, question) for question in questions for image in inputs.portraits[:8]]


def cached(inputs: Inputs) -> str:
    bodies = cached_bodies(inputs)

    def measure(port: int):
        return closed_loop(Http(port), itertools.cycle(bodies), 4 * _CALLERS, _SECONDS)

    with serving() as server:
        fresh = closed_loop(Http(server.http_port), map(json_body, inputs.fresh()), _CALLERS, 5)
        results = {"facevalue": measure(server.http_port)}
    with serving(processes=usable_cores()) as server:
        results["facevalue, a process a core"] = measure(server.http_port)
    for name, words in {
        "our core behind LitServe": [FRAMEWORKS_BIN / "python", "core_litserve.py", "PORT"],
        "our core behind BentoML": [
            FRAMEWORKS_BIN / "bentoml",
            "serve",
            "core_bentoml:Core",
            "--host",
            "127.0.0.1",
            "--port",
            "PORT",
        ],
    }.items():
        with peer(words, bodies[0]) as (port, _):
            results[name] = measure(port)
    ours = results["facevalue"].rate
    rows = [
        [
            name,
            f"{each.rate:.0f}",
            f"{ours / each.rate:.1f}",
            f"{each.ms(50):.1f}",
            f"{each.ms(99):.1f}",
        ]
        for name, each in results.items()
    ]
    rows.append(["facevalue, uncached", f"{fresh.rate:.0f}", f"{ours / fresh.rate:.1f}", "", ""])
    return table(
        "A cached image with a new trait or viewer",
        ["", "requests/s", "facevalue is x", "p50 ms", "p99 ms"],
        rows,
    )
