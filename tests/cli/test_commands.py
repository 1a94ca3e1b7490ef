import json
import subprocess
import sys

import msgspec
import pytest
from PIL import Image

from facevalue.pipeline.sweep import SWEEP_METRES
from tests.support.photos import CAT, PAIR, PORTRAIT, astronaut, encoded
from tests.support.processes import command
from tests.support.spoilt import SPOILT, child_photo


@pytest.fixture
def folder(tmp_path, bundle):
    for name, content in {
        "stern.jpg": PORTRAIT,
        "smile.jpg": encoded(astronaut()),
        "pair.jpg": PAIR,
        "cat.jpg": CAT,
    }.items():
        (tmp_path / name).write_bytes(content)
    return tmp_path


def test_json_is_the_apis_answer(folder, predictor):
    printed = command(
        "predict", "pair.jpg", "--json", "-t", "kind", "--region", "Peru", cwd=folder
    ).stdout
    expected = predictor.predict(
        PAIR, traits=["kind"], demographics={"region": "Peru"}, id="pair.jpg"
    )
    assert json.loads(printed) == msgspec.to_builtins(expected)


def test_several_photos_are_ranked_and_a_bad_one_does_not_stop_the_rest(folder):
    done = command(
        "predict", "stern.jpg", "cat.jpg", "gone.jpg", "smile.jpg", "-t", "friendly", cwd=folder
    )
    assert done.stdout.index("smile.jpg") < done.stdout.index("stern.jpg")
    assert done.stderr.splitlines() == [
        "error: cat.jpg: No face was found in the image. (no_face)",
        "error: gone.jpg: No such file or directory.",
    ]
    assert done.returncode == 1
    for said in ("chance best", "behind the top photo", "less of a smile", "Try it with a smile"):
        assert said in done.stdout


def test_the_ranking_as_json_is_the_apis_answer(folder, predictor):
    printed = command("predict", "stern.jpg", "cat.jpg", "--json", "--compare", cwd=folder).stdout
    assert printed.encode() == msgspec.json.encode(predictor.compare([PORTRAIT, CAT])) + b"\n"


def test_a_photo_that_cannot_be_judged_is_not_ranked(folder, data):
    (folder / "dark.jpg").write_bytes(SPOILT["dark"])
    (folder / "child.jpg").write_bytes(child_photo(data))
    done = command("predict", "dark.jpg", "child.jpg", "stern.jpg", "-t", "pretty", cwd=folder)
    ranked, apart = done.stdout.split("Not ranked")
    assert ("stern.jpg" in ranked, "dark.jpg" in ranked, "child.jpg" in ranked) == (
        True,
        False,
        False,
    )
    for said in ("the photo is too dark", "withheld", "looks like a child's"):
        assert said in apart


def test_a_childs_table_sweep_and_figure(folder, data):
    (folder / "child.jpg").write_bytes(child_photo(data))
    done = command("predict", "child.jpg", "--sweep", "--figure", "figure.png", cwd=folder)
    assert done.returncode == 0
    assert "Warning: the face looks like a child's" in done.stdout
    assert done.stdout.count("withheld") == 1 + len(SWEEP_METRES)


def test_a_warp_a_sweep_and_a_figure(folder, predictor):
    outputs = ["--out", "kinder.png", "--figure", "figure.jpg"]
    done = command(
        "predict", "pair.jpg", "--trust-shift", 1, "--face", 1, "--sweep", *outputs, cwd=folder
    )
    assert "After the warp" in done.stdout
    best = (
        predictor.predict(PAIR, include=["distance_sweep"]).faces[0].distance_sweep.best_distance_m
    )
    assert (f"{best} m (best)" if best else "No distance is clearly best.") in done.stdout
    expected = predictor.predict(
        PAIR, warp={"trust_shift": 1, "face": 1, "format": "png"}
    ).warp.image
    assert (folder / "kinder.png").read_bytes() == expected
    assert Image.open(folder / "figure.jpg").width > 2000


@pytest.mark.parametrize(
    "words",
    [
        ["--out", "link.jpg", "--overwrite"],
        ["--out", "cat.jpg"],
        ["--figure", "./stern.jpg", "--overwrite"],
    ],
)
def test_neither_the_input_nor_another_file_is_written_over(folder, words):
    (folder / "link.jpg").symlink_to("stern.jpg")
    assert command("predict", "stern.jpg", "--trust-shift", 1, *words, cwd=folder).returncode == 2
    assert [(folder / name).read_bytes() for name in ("stern.jpg", "cat.jpg")] == [PORTRAIT, CAT]


def test_traits_version_and_completion(bundle):
    assert "trustworthy" in command("traits").stdout
    assert command("--version").stdout.startswith("facevalue 0.")
    assert "--install-completion" in command("--help").stdout


def test_help_loads_nothing_heavy_and_serving_loads_no_training_code():
    def loaded(module):
        program = f"import sys, {module}; print(*sys.modules)"
        return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())

    assert not loaded("facevalue.cli.main, facevalue_models.cli") & {
        "numpy",
        "pydantic",
        "rich",
        "grpc",
    }
    assert not loaded("facevalue.server.serve") & {
        "torch",
        "scipy",
        "pandas",
        "onnx",
        "facevalue_models",
    }
