import platform
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from facevalue import Predictor, Settings
from facevalue.bundle.contents import face_encoder_files
from facevalue.bundle.known_answer import check_known_answer, probe_picture
from facevalue.bundle.locations import cache_dir
from facevalue.bundle.manifest import read_manifest, verify
from facevalue.bundle.writing import copy_bundle
from facevalue.errors import BundleError
from facevalue.faces.encoder import FaceEncoder
from tests.support.needs import program
from tests.support.photos import PAIR, PORTRAIT, scores
from tests.support.processes import BIN, command, environment, eventually, free_port, running


def test_a_killed_first_run_then_two_at_once_leave_one_whole_and_identical_bundle(bundle, tmp_path):
    (tmp_path / "downloads").symlink_to(cache_dir() / "downloads")
    export, env = [BIN / "facevalue", "export"], environment(cache_dir=tmp_path)
    with running(export, env=env):
        eventually(lambda: list(tmp_path.glob("bundles/.*.partial/mesh.onnx")))
    assert not list(tmp_path.glob("bundles/fast*"))
    with running(export, env=env) as first, running(export, env=env) as second:
        assert (first.wait(), second.wait()) == (0, 0)
    (built,) = (path for path in (tmp_path / "bundles").iterdir() if path.is_dir())
    assert verify(built) == read_manifest(bundle)


@pytest.mark.parametrize("mirror", ["PIP_INDEX_URL", "HF_ENDPOINT"])
def test_a_failed_download_says_what_to_do(bundle, tmp_path, monkeypatch, mirror):
    monkeypatch.setenv(mirror, f"http://user:hunter2@127.0.0.1:{free_port()}")
    if mirror == "HF_ENDPOINT":
        (tmp_path / "downloads").symlink_to(cache_dir() / "downloads")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    failed = command("export", cache_dir=tmp_path)
    assert failed.returncode == 1
    assert mirror in failed.stderr.splitlines()[-1]
    assert "hunter2" not in failed.stderr.splitlines()[-1]
    assert not list(tmp_path.glob("bundles/*/"))


def test_an_exported_bundle_serves_with_no_cache_and_no_network(bundle, tmp_path, monkeypatch):
    (photo := tmp_path / "photo.jpg").write_bytes(PORTRAIT)
    for _ in range(2):
        assert command("export", "--out", tmp_path / "bundle").returncode == 0
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert (
        command(
            "predict", photo, model_dir=tmp_path / "bundle", cache_dir=tmp_path / "none"
        ).returncode
        == 0
    )
    assert not (tmp_path / "none").exists()


def test_a_folder_with_other_files_is_never_replaced(bundle, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(BundleError, match="other files"):
        copy_bundle(bundle, tmp_path)
    assert (tmp_path / "thesis.txt").read_text() == "mine"


def test_one_core_and_all_cores_give_the_same_embedding_and_a_wrong_one_is_caught(bundle):
    crop = read_manifest(bundle).crop
    encoder, probe = (
        FaceEncoder(face_encoder_files(bundle), crop, threads=2),
        probe_picture(crop.size),
    )
    assert np.array_equal(encoder.embed(probe), encoder.embed(probe, alone=True))
    with pytest.raises(BundleError, match="known answer"):
        check_known_answer(bundle, encoder.embed(probe[::-1].copy()))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it is about x86 without VNNI")
def test_int8_is_right_on_a_cpu_without_vnni(bundle, predictor, tmp_path, monkeypatch):
    # QEMU 7.2 crashes in NumPy's AVX2 sorting. The int8 products are ONNX Runtime's.
    monkeypatch.setenv("NPY_DISABLE_CPU_FEATURES", "X86_V3")
    (photo := tmp_path / "photo.jpg").write_bytes(PORTRAIT)
    emulator = [program("qemu-x86_64"), "-cpu", "Haswell", sys.executable]
    script = Path(__file__).parent / "score_once.py"
    printed = subprocess.check_output([*emulator, script, bundle, photo], stderr=subprocess.DEVNULL)
    assert list(map(float, printed.split())) == pytest.approx(
        scores(predictor.predict(PORTRAIT).faces[0]), abs=1.5
    )


def test_the_default_bundle_downloads_under_70_mb_and_as_much_as_it_says(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "downloads"))
    said = command("export", cache_dir=tmp_path).stderr
    files = (each for each in tmp_path.glob("downloads/**/*") if not each.is_symlink())
    downloaded = sum(each.stat().st_size for each in files) / 1e6
    assert downloaded < 70
    assert int(re.search(r"downloads (\d+) MB", said)[1]) == pytest.approx(downloaded, abs=1)


@pytest.mark.parametrize("encoder", ["accurate", "best"])
def test_the_other_bundles_run_through_the_same_code_and_agree(predictor, encoder):
    with Predictor(Settings(encoder=encoder, threads=1)) as other:
        assert other.model_version != predictor.model_version
        for its, fast in zip(other.predict(PAIR).faces, predictor.predict(PAIR).faces, strict=True):
            assert scores(its) == pytest.approx(scores(fast), abs=12)
