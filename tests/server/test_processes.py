"""One server in several processes."""

import os
import signal
import sys
from pathlib import Path

import httpx
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facevalue import Settings
from facevalue.cache.ring import SharedRing
from facevalue.server import processes
from tests.support.photos import unseen
from tests.support.processes import command, eventually, listening, serving

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux runs several")


def test_processes_share_their_ports_cache_metrics_and_probes_and_stop_together(tmp_path):
    rigged = (sys.executable, Path(__file__).with_name("rigged.py"))
    with serving(*rigged, processes=2, threads=1, request_timeout_s=2) as server:
        image, answers = unseen(), []
        for transport in ("http", "grpc") * 12:  # each connection goes to either process
            with server.client(transport) as client:
                answers.append(client.predict(image))
        assert answers == answers[:1] * 24
        eventually(lambda: server.metric("facevalue_requests_total", code="ok") == 24)
        assert server.encodings() == 1
        assert all(server.metric("facevalue_requests_total", process=each) for each in "01")
        taken = command("serve", http_port=server.http_port, grpc_port=0, processes=2)
        assert "--http-port" in taken.stderr

        def statuses():
            return {httpx.get(f"{server.url}/livez").status_code for _ in range(12)}

        fields = {"id": f"block {tmp_path / 'go'}", "include": "embedding"}
        httpx.post(f"{server.url}/predict", files={"image": image}, data=fields)
        eventually(lambda: statuses() == {503})
        (tmp_path / "go").touch()
        eventually(lambda: statuses() == {200})

        server.process.terminate()
        assert server.process.wait(20) == 0
        assert not listening(server.http_port)


@pytest.mark.parametrize("victim", ["child", "parent"])
def test_no_process_outlives_another(victim):
    with serving(processes=2, threads=1) as server:
        children = psutil.Process(server.process.pid).children()
        os.kill(children[0].pid if victim == "child" else server.process.pid, signal.SIGKILL)
        assert server.process.wait(20) != 0
        eventually(lambda: not (listening(server.http_port) or listening(server.grpc_port)))


def test_a_failure_to_start_is_told_once(tmp_path):
    failed = command("serve", http_port=0, grpc_port=0, processes=2, model_dir=tmp_path)
    (line,) = failed.stderr.splitlines()
    assert "facevalue export" in line
    assert failed.returncode == 1


@pytest.mark.parametrize(
    ("cores", "gib", "count"), [(2, 64, 1), (32, 64, 8), (32, 5, 2), (8, 1, 1)]
)
def test_the_default_count_fits_the_cores_and_the_memory(cores, gib, count, monkeypatch):
    monkeypatch.setattr(processes, "_memory_limit", lambda: gib * 2**30)
    assert processes.process_count(Settings(), cores) == count


@given(st.lists(st.tuples(st.integers(0, 9), st.binary(min_size=1, max_size=150))))
def test_the_ring_gives_the_last_value_or_none_and_wipes_them_all(writes):
    ring, last = SharedRing(1, 400), {}
    for key, value in writes:
        ring.put(key, value)
        last[key] = value
        assert ring.get(key) == value
        assert all(ring.get(each) in (last[each], None) for each in last)
    ring.wipe_older_than(0)
    assert not any(ring._values[:])
