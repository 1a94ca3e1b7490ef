import csv
import re
from urllib.parse import unquote

import numpy as np
import pytest
from PIL import Image
from scipy import stats
from typer.testing import CliRunner

from facevalue.cli.main import app
from facevalue.errors import FaceValueError, SetupError
from facevalue.stimuli.design import Design
from facevalue.stimuli.making import make_set
from tests.support.photos import CAT, PAIR, PORTRAIT, admiral, astronaut, encoded, pixels
from tests.support.spoilt import child_photo


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return str(folder)


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def design(shifts=None, distances=(), crop=None, **warp):
    request = {"traits": [], "warp": {"hold": [], "format": "jpeg"} | warp}
    return Design(shifts or {}, list(distances), request, crop)


NEARER = design(distances=[0.5], from_distance_m=2)


@pytest.fixture(scope="module")
def made(bundle, tmp_path_factory):
    """A set from the command itself, and how that ended."""
    root = tmp_path_factory.mktemp("set")
    photos = {
        "a/1.jpg": PORTRAIT,
        "b/1.jpg": encoded(astronaut()),
        "cat.jpg": CAT,
        "<b>broken.jpg": b"not a photo",
    }
    levels = ["--trust-shift", "-1", "--trust-shift", "0,1", "--hold", "age"]
    out = ["--out", str(root / "set"), "--model-dir", str(bundle)]
    done = CliRunner().invoke(app, ["stimuli", write(root / "in", photos), *levels, *out])
    return root / "set", done


def test_each_face_gets_every_level_under_names_that_pair_up(made):
    out, done = made
    assert done.exit_code == 3, done.output
    assert "6 pictures of 2 faces" in done.output
    assert {each.name for each in (out / "images").iterdir()} == {
        f"{face}_{level}.jpg"
        for face in ("a-1", "b-1")
        for level in ("original", "trustworthy_minus1", "trustworthy_plus1")
    }
    errors = {row["error"] for row in read(out / "stimuli.csv") if not row["file"]}
    assert errors == {"no_face", "invalid_image"}


def test_the_table_has_the_scores_of_the_written_files(made, predictor):
    out, _ = made
    rows = [row for row in read(out / "stimuli.csv") if row["face"] == "a-1"]
    for row in rows:
        for each in predictor.predict(out / row["file"]).faces[0].impressions:
            assert float(row[f"score_{each.trait}"]) == each.score
            change = each.score - float(rows[0][f"score_{each.trait}"])
            assert float(row[f"change_{each.trait}"]) == pytest.approx(change)
        assert np.sign(float(row["change_trustworthy"])) == float(row["shift_trustworthy"])


def test_the_check_is_the_paired_interval_of_each_trait(made):
    out, _ = made
    rows = [row for row in read(out / "stimuli.csv") if row["level"] == "trustworthy_plus1"]
    checks = {e["trait"]: e for e in read(out / "check.csv") if e["level"] == "trustworthy_plus1"}
    roles = [checks[each]["role"] for each in ("trustworthy", "age", "happy")]
    assert (roles, checks["trustworthy"]["right_way"]) == (["wanted", "held", "other"], "2")
    for trait, check in checks.items():
        values = np.array([float(row[f"change_{trait}"]) for row in rows])
        margin = stats.t.ppf(0.975, 1) * stats.sem(values)
        expected = values.mean() + np.array([-margin, 0, margin])
        assert [float(check[e]) for e in ("low", "mean", "high")] == pytest.approx(
            expected, abs=0.01
        )


def test_the_page_shows_the_check_and_links_every_picture(made):
    out, _ = made
    page = (out / "index.html").read_text()
    links = [unquote(each) for each in re.findall(r'href="(images/[^"]+)"', page)]
    assert sorted(out / each for each in links) == sorted((out / "images").iterdir())
    assert page.count("2 of 2 the right way") == 2
    assert "&lt;b&gt;broken.jpg" in page
    assert "<b>broken" not in page


def test_crops_have_one_size_and_the_eyes_in_one_place(predictor, tmp_path):
    tilted = encoded(astronaut().rotate(20).resize((800, 800)))
    cut = encoded(admiral().crop((150, 100, 512, 600)))
    photos = write(tmp_path / "in", {"tilted.jpg": tilted, "cut.jpg": cut})
    wanted = design(distances=[0.35], crop=300, from_distance_m=2, format="png")
    make_set(predictor, wanted, [photos], tmp_path / "set", overwrite=False)
    rows, eyes = read(tmp_path / "set/stimuli.csv"), []
    for row in rows:
        picture = Image.open(tmp_path / "set" / row["file"])
        assert (picture.size, picture.format) == ((300, 300), "PNG")
        face = predictor.predict(picture, include=["landmarks"]).faces[0]
        assert float(row["score_trustworthy"]) == face.impressions[0].score
        eyes.append([[face.landmarks[n].x, face.landmarks[n].y] for n in (33, 263)])
    assert np.ptp(eyes, axis=0).max() < 8
    assert (rows[0]["face"], float(rows[0]["padding"]) > 0.1) == ("cut", True)
    assert (pixels((tmp_path / "set" / rows[0]["file"]).read_bytes())[:, :20] == 128).all()


def test_a_manifest_chooses_the_face_and_keeps_its_columns(predictor, tmp_path):
    manifest = b"path,subject_x,subject_y,level,group\npair.jpg,225,160,junior,A\n"
    write(tmp_path, {"pair.jpg": PAIR, "list.csv": manifest})
    make_set(predictor, NEARER, [str(tmp_path / "list.csv")], tmp_path / "set", overwrite=False)
    rows = read(tmp_path / "set/stimuli.csv")
    assert [(e["level"], e["manifest_level"], e["group"]) for e in rows] == [
        ("original", "junior", "A"),
        ("0.5m", "junior", "A"),
    ]
    before, after = (pixels((tmp_path / "set" / row["file"]).read_bytes()) for row in rows)
    assert np.array_equal(before[:, 512:], after[:, 512:])
    assert not np.array_equal(before[:, :512], after[:, :512])


def test_a_child_gets_no_version_of_a_set_on_appeal(predictor, tmp_path, data):
    photos = write(tmp_path / "in", {"child.jpg": child_photo(data)})
    wanted = design({"attractive": [1]})
    summary = make_set(predictor, wanted, [photos], tmp_path / "set", overwrite=False)
    assert [row["error"] for row in summary.left_out] == ["unsupported_warp"]
    assert not list((tmp_path / "set/images").iterdir())


def test_only_an_earlier_set_is_ever_replaced(predictor, tmp_path):
    photos, out = write(tmp_path / "images", {"1.jpg": PORTRAIT}), tmp_path / "images/set"
    with pytest.raises(SetupError, match="other files"):
        make_set(predictor, NEARER, [photos], tmp_path, overwrite=True)
    make_set(predictor, NEARER, [photos], out, overwrite=False)
    with pytest.raises(SetupError, match="--overwrite"):
        make_set(predictor, NEARER, [photos], out, overwrite=False)
    with pytest.raises(SetupError):
        make_set(predictor, NEARER, [str(out / "images")], out, overwrite=True)
    with pytest.raises(FaceValueError):
        make_set(predictor, design({"trustworthy": [3]}), [photos], out, overwrite=True)
    assert (out / "images/1_0.5m.jpg").exists()
    make_set(predictor, design(distances=[1]), [photos], out, overwrite=True)
    assert {each.name for each in (out / "images").iterdir()} == {"1_original.jpg", "1_1m.jpg"}


def test_factors_are_crossed():
    levels = design({"easy to talk to": [0.5, 0, 0.5], "age": [-1, 0]}, [1.35]).levels()
    assert [each.name for each in levels] == [
        "original",
        "easy-to-talk-to_0_age_minus1_1.35m",
        "easy-to-talk-to_0_age_0_1.35m",
        "easy-to-talk-to_plus0.5_age_minus1_1.35m",
        "easy-to-talk-to_plus0.5_age_0_1.35m",
    ]


@pytest.mark.parametrize(
    "shifts",
    [
        {"age": [0]},
        {"age": [1, 1.00000001]},
        {name: [-1, 0, 1] for name in "abcde"},
        {"a" * 99: [1]},
    ],
)
def test_a_design_that_cannot_be_written_is_refused(shifts):
    with pytest.raises(SetupError):
        design(shifts).levels()
