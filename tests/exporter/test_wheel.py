import shutil
import subprocess
import sys

from tests.support.needs import PROJECT
from tests.support.photos import PORTRAIT
from tests.support.processes import BIN, serving


def test_the_wheel_serves_outside_the_checkout_without_training_libraries(
    bundle, tmp_path, predictor
):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, PROJECT],
        check=True,
        capture_output=True,
    )
    (wheel,) = tmp_path.glob("*.whl")
    subprocess.run(
        [sys.executable, "-m", "venv", "--without-pip", venv := tmp_path / "venv"], check=True
    )
    pip = [BIN / "pip", "--python", venv / "bin" / "python"]
    subprocess.run(
        [*pip, "install", "-q", "--no-compile", "-c", PROJECT / "requirements-dev.txt", wheel],
        check=True,
    )
    installed = subprocess.check_output([*pip, "freeze"], text=True)
    assert not any(name in installed for name in ("torch", "tensorflow", "mediapipe"))

    with serving(venv / "bin" / "facevalue") as server:
        for transport in ("http", "grpc"):
            with server.client(transport) as client:
                assert client.predict(PORTRAIT, warp={"trust_shift": 1}) == predictor.predict(
                    PORTRAIT, warp={"trust_shift": 1}
                )
    assert (
        "`train` extra"
        in subprocess.run(
            [venv / "bin" / "facevalue-train", "evaluate", "--data", "."],
            capture_output=True,
            text=True,
        ).stderr
    )
    shutil.rmtree(venv)
