"""What `facevalue score` writes."""

import csv
import os
import zipfile
from pathlib import Path

import msgspec
import pytest
from PIL import Image

from facevalue.errors import SetupError
from facevalue.files.listing import location_of
from facevalue.files.reading import read_location
from facevalue.files.score_formats import format_of
from facevalue.limits import MAX_IMAGE_BYTES
from tests.support.photos import PAIR, PORTRAIT, encoded
from tests.support.processes import command
from tests.support.spoilt import SPOILT, child_photo


def read(path):
    return list(format_of(path).read(path))


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
def test_a_row_for_each_face_or_failure_with_the_predictors_numbers(
    archive, score, predictor, ending
):
    out = archive.parent / f"out.{ending}"
    done = score(archive, archive / "cat.jpg", "-t", "kind,smart", "--age", 60, out=out)
    assert done.exit_code == 3
    assert "5 faces in 7 files" in done.stdout
    assert ".txt (1)" in done.stdout
    rows = read(out)
    assert sorted((Path(row["path"]).name, row["error"] or int(row["face"])) for row in rows) == [
        ("=cmd(1).jpg", 0),
        ("Zo\u00eb at home.JPG", 0),
        ("cat.jpg", "no_face"),
        ("cut short.jpg", "invalid_image"),
        ("empty.jpg", "invalid_image"),
        ("pair.jpeg", 0),
        ("pair.jpeg", 1),
        ("really a jpeg.png", 0),
    ]
    answer = predictor.predict(PAIR, traits=["kind", "smart"], demographics={"age": 60})
    for row, face in zip(
        (each for each in rows if "pair" in each["path"]), answer.faces, strict=True
    ):
        expected = [
            face.impressions[0].score,
            face.impressions[1].low,
            face.distance.meters,
            face.pose.yaw,
        ]
        assert [
            float(row[name]) for name in ("score_kind", "low_smart", "distance_m", "yaw")
        ] == expected
        assert row["model_version"] == answer.model_version
        measures = msgspec.structs.asdict(face.measures)
        assert {name: float(row[name]) for name in measures} == measures
        assert (int(row["image_width"]), int(row["image_height"])) == (1024, 600)
        assert (row["warnings"], row["withheld"]) == (None, None)


def test_warnings_and_withheld_scores(tmp_path, score, data):
    (tmp_path / "child.jpg").write_bytes(child_photo(data))
    (tmp_path / "dark.jpg").write_bytes(SPOILT["dark"])
    child, dark = score("child.jpg", "dark.jpg", out="out.parquet").rows
    assert (child["warnings"], child["withheld"], child["score_attractive"]) == (
        "child",
        "child",
        None,
    )
    assert (dark["warnings"], dark["withheld"]) == ("dark", None)


def test_a_row_says_how_each_trait_was_read_and_for_which_viewer(score, put, predictor):
    put("a.jpg")
    put("list.csv", "path,viewer_sex\na.jpg,male\n")
    traits = ["attractive", "not shy", "bearded"]
    (row,) = score("list.csv", "-t", ",".join(traits), "--age", 60, "--gender", "female").rows
    assert row["viewer_given"] == "age=60;gender=male"
    viewer = {"age": 60, "gender": "male"}
    for each in (
        predictor.predict(PORTRAIT, traits=traits, demographics=viewer).faces[0].impressions
    ):
        assert [row[f"{part}_{each.trait}"] for part in ("read_as", "basis", "viewer_used")] == [
            each.read_as,
            each.basis,
            ";".join(each.demographics_used) or None,
        ]
    assert "age" in row["viewer_used_attractive"]
    assert (row["basis_attractive"], row["viewer_used_bearded"]) == ("rated", None)


def test_a_manifest_gives_viewers_lenses_and_subjects_and_its_columns_pass_through(
    archive, score, predictor
):
    (manifest := archive / "list.csv").write_text(
        "outlet,path,viewer_age,focal_length_35mm,subject_x,subject_y,face\n"
        "=Herald,=cmd(1).jpg,,,,,007\n"
        "Post,2024 [draft]\\pair.jpeg,70,50,230,160,-3\n"
        "Post,2024 [draft]/pair.jpeg,ancient,,,,\n"
        "Post,Zoe\u0308 at home.JPG,,,,,\n"
        "Post,gone.jpg,,,,,\n"
    )
    score(manifest, "-t", "attractive", out=(out := archive.parent / "out.csv"))
    first, subject, bad_viewer, accent, gone = csv.DictReader(out.read_text().splitlines())
    assert (first["path"], first["outlet"], first["manifest_face"]) == (
        "'=cmd(1).jpg",
        "'=Herald",
        "007",
    )
    options = {
        "demographics": {"age": 70},
        "focal_length_35mm": 50,
        "subject": {"x": 230, "y": 160},
    }
    (face,) = predictor.predict(PAIR, traits=["attractive"], **options).faces
    assert float(subject["score_attractive"]) == face.impressions[0].score
    assert (float(subject["distance_m"]), subject["manifest_face"]) == (face.distance.meters, "-3")
    assert [each["error"] for each in (bad_viewer, accent, gone)] == [
        "invalid_request",
        "",
        "unreadable",
    ]
    assert read(out)[0]["outlet"] == "=Herald"


def test_audiences_and_warped_copies(archive, score, predictor):
    audiences = ["--audience", "young:age=20", "--audience", "old:age=65,region=Kenya"]
    out, warps = archive.parent / "out.jsonl", archive / "warped"
    words = [
        archive / "*.JPG",
        "-t",
        "attractive",
        *audiences,
        "--trust-shift",
        1,
        "--warp-dir",
        warps,
    ]
    assert score(*words, out=out).exit_code == 0
    young, old = read(out)
    expected = predictor.predict(
        PORTRAIT,
        traits=["attractive"],
        demographics={"age": 65, "region": "KE"},
        warp={"trust_shift": 1},
    )
    assert (young["audience"], old["audience"]) == ("young", "old")
    assert (
        young["score_attractive"]
        != old["score_attractive"]
        == expected.faces[0].impressions[0].score
    )
    assert old["warped_score_attractive"] == expected.warp.impressions[0].score
    assert [path.read_bytes() for path in warps.iterdir()] == [expected.warp.image]
    assert young["warped_path"] == old["warped_path"] == str(next(warps.iterdir()))
    assert old["warped_shift"] == "trustworthy=1;method=appearance"


def test_odd_names_are_scored_warped_and_resumed(score, put, tmp_path):
    names = ["a\\.b.jpg", os.fsdecode(b"caf\xe9.jpg"), "shoot::01.jpg"]
    for name in names:
        put(f"photos/{name}")
    words = ["photos", "--trust-shift", 1, "--warp-dir", "to::[1]"]
    done = score(*words, out="out.parquet")
    assert done.column("path") == [
        "photos/a\\.b.jpg",
        "photos/caf\\xe9.jpg",
        "photos/shoot::01.jpg",
    ]
    copies = sorted((tmp_path / "to::[1]").iterdir())
    assert [each.stem[:-9] for each in copies] == ["a\\.b", "caf?", "shoot::01"]
    assert done.column("warped_path") == list(map(str, copies))
    assert "(3 from an earlier run)" in score(*words, out="out.parquet").stdout


def test_a_pipe_or_a_device_is_a_failure_and_not_a_wait(score, put):
    os.mkfifo(put("photos/a.jpg").with_name("b.jpg"))
    os.symlink("/dev/zero", "photos/c.jpg")
    done = score("photos")
    assert done.column("error") == [None, "unreadable", "unreadable"]
    assert "not a regular file" in done.rows[1]["error_detail"]


def test_later_frames_and_pages_are_counted(score, put):
    for kind in ("AVIF", "GIF", "MPO", "PNG", "TIFF", "WEBP"):
        frames = [Image.new("RGB", (48, 48), colour) for colour in ("red", "green", "blue")]
        put(f"photos/a.{kind}", encoded(frames[0], kind, save_all=True, append_images=frames[1:]))
        put(f"photos/b.{kind}", encoded(frames[0], kind))
    done = score("photos", out="out.jsonl")
    assert done.column("frames_in_file") == [3, 3, 1, 3, 3, 3] + [1] * 6
    assert "not scored (see frames_in_file): 5" in done.stdout


def test_a_zip_is_read_like_a_folder(score, put, tmp_path):
    with zipfile.ZipFile(tmp_path / "photos.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in (
            "../up.jpg",
            "a/Zoe\u0308.jpg",
            "b\\win.jpg",
            "__MACOSX/a/._x.jpg",
            "notes.pdf",
        ):
            archive.writestr(name, PORTRAIT)
        archive.writestr("huge.jpg", bytes(MAX_IMAGE_BYTES + 1))
        archive.writestr("a/list.csv", "path,outlet\nZo\u00eb.jpg,Post\ngone.jpg,Post\n")
    done = score("photos.zip")
    assert done.column("path", "error") == [
        ("photos.zip/a/Zo\u00eb.jpg", None),
        ("photos.zip/b/win.jpg", None),
        ("photos.zip/huge.jpg", "too_large"),
        ("photos.zip/up.jpg", None),
    ]
    assert ".pdf (1)" in done.stdout
    assert "(4 from an earlier run)" in score("photos.zip").stdout
    listed = score("photos.zip/a/list.csv", "photos.zip/b", "--overwrite")
    assert listed.column("outlet", "error") == [
        ("Post", None),
        ("Post", "unreadable"),
        (None, None),
    ]
    assert read_location(location_of(*listed.column("path", "source")[0])) == PORTRAIT
    with pytest.raises(SetupError, match="not a whole ZIP"):
        score(put("cut.zip", (tmp_path / "photos.zip").read_bytes()[:5000]))


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["nowhere", "--out", "out.csv"], "no such file"),
        (["archive", "--out", "out.xlsx"], ".parquet"),
        (["archive", "--out", "out.csv", "-t", "lawnmower"], "lawnmower"),
        (["archive", "--out", "out.csv", "--audience", "a:height=2"], "height"),
    ],
)
def test_a_run_that_cannot_work_stops_at_once_with_one_line(archive, words, said):
    failed = command("score", *words, "--workers", 1, cwd=archive.parent)
    assert (failed.returncode, failed.stderr.count("\n")) == (1, 1)
    assert said in failed.stderr
    assert [path.name for path in archive.parent.iterdir()] == ["archive"]
