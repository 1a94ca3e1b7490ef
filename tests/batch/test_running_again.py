"""A second run gives the table that a first would, and scores only what it must."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from facevalue.batch.journal import Journal
from facevalue.errors import SetupError
from facevalue.files.score_columns import manifest_columns
from facevalue.files.score_formats import format_of
from tests.support.photos import CAT, PAIR, PORTRAIT, unseen

HERE = Path(__file__).parent
WARP = ("--trust-shift", 1, "--warp-dir")


@pytest.fixture
def again(score):
    def again(*words, reused):
        done = score(*words)
        assert (f"({reused} from an earlier run)" if reused else "files.") in done.stdout
        assert done.rows == score(*words, "--overwrite", out="fresh.csv").rows
        return done

    return again


def test_only_new_and_changed_files_are_scored_and_they_go_in_order(score, put, again):
    for name in "cde":
        put(f"photos/{name}.jpg", PORTRAIT + name.encode())
    score("photos")
    put("photos/d.jpg", PAIR)
    for name in "abe":  # e is only touched
        put(f"photos/{name}.jpg", PORTRAIT + name.encode())
    assert [path[-5] for path in again("photos", reused=2).column("path")] == list("abcdde")


@pytest.mark.parametrize("inputs", ["photos", "list.csv"])
@pytest.mark.parametrize("change", [os.rename, shutil.copytree])
def test_the_parent_folder_is_moved(score, put, again, inputs, change):
    put("old/photos/a.jpg")
    put("old/photos/b.jpg", b"damaged")
    put("old/list.csv", "path\nphotos/a.jpg\nphotos/b.jpg\nphotos/gone.jpg\n")
    os.chdir("old")
    score(inputs, *WARP, "warped")
    os.chdir("..")
    change("old", "new")
    os.chdir("new")
    again(inputs, *WARP, "warped", reused=2)


def test_a_folder_and_a_file_in_it_are_renamed(score, put, again, tmp_path):
    put("old/a.jpg")
    put("old/b.jpg", PAIR)
    score(tmp_path / "old")
    os.rename("old", "new")
    os.rename("new/a.jpg", "new/c.jpg")
    again(tmp_path / "new", reused=2)


def test_another_file_of_the_same_name_size_and_time_is_not_taken_for_a_moved_one(score, put):
    for name, content in (("old", PORTRAIT), ("new", CAT.ljust(len(PORTRAIT)))):
        os.utime(put(f"{name}/a.jpg", content), (0, 0))
    score("old")
    shutil.rmtree("old")
    assert score("new").column("path", "error") == [("old/a.jpg", None), ("new/a.jpg", "no_face")]


@pytest.mark.parametrize(
    ("edited", "reused"),
    [
        ("path,viewer_age\na.jpg,20\na.jpg,70\nb.jpg,\n", 2),
        ("path,viewer_age\na.jpg,70\n", 1),
        ("path,viewer_age\na.jpg,70\na.jpg,30\n", 1),
        ("outlet,path,viewer_age\nPost,a.jpg,70\nHerald,./a.jpg,20\n", 2),
    ],
    ids=["path corrected", "rows deleted", "viewer changed", "column added"],
)
def test_a_manifest_is_edited(score, put, again, edited, reused):
    put("a.jpg")
    put("b.jpg", PAIR)
    put("list.csv", "path,viewer_age\na.jpg,20\na.jpg,70\nbb.jpg,\n")
    assert score("list.csv").exit_code == 3
    put("list.csv", edited)
    assert again("list.csv", reused=reused).exit_code == 0


def test_files_that_are_no_longer_among_the_inputs_keep_their_rows_and_places(score, put):
    for name in ("x/b.jpg", "x/c.jpg", "listed.jpg", "y/a.jpg"):
        put(name, unseen())
    put("list.csv", "path,outlet\nlisted.jpg,Post\n")
    score("x", "list.csv")
    score("y")
    os.remove("x/b.jpg")
    put("x/a.jpg")
    done = score("x")
    assert done.column("path") == ["x/a.jpg", "x/b.jpg", "x/c.jpg", "listed.jpg", "y/a.jpg"]
    assert done.rows[3]["outlet"] == "Post"
    assert "(--overwrite drops them): 3" in done.stdout


def test_overwrite_leaves_nothing_of_an_interrupted_run_on_other_files(score, put, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    put("a/1.jpg")
    put("b/1.jpg")
    with monkeypatch.context() as patched:
        patched.setattr(Journal, "publish", interrupt)
        assert score("a").exit_code == 130
    assert score("b", "--overwrite").column("path", "duplicate_of") == [("b/1.jpg", None)]


@pytest.mark.parametrize("folder", ["photos/low", "photos"])
def test_warped_copies_are_not_inputs_and_are_written_again_if_deleted(score, put, again, folder):
    put("photos/a.jpg")
    put("photos/a-20240101.jpg", CAT)  # only named like one
    copy = Path(score("photos", *WARP, folder).rows[1]["warped_path"])
    content = copy.read_bytes()
    assert "passed over as warped copies" in again("photos", *WARP, folder, reused=2).stdout
    assert len(score("photos", "--trust-shift", -1, "--warp-dir", "high", out="b.csv").rows) == 2
    copy.unlink()
    again("photos", *WARP, folder, reused=1)
    assert copy.read_bytes() == content
    asked_for = score("photos", copy.parent if "low" in folder else copy, out="c.csv")
    assert asked_for.column("duplicate_of") == [None] * 3


@pytest.mark.parametrize("version", ["1", "2"])
def test_the_table_and_journal_of_an_earlier_release(score, put, predictor, tmp_path, version):
    out = Path(shutil.copy(HERE / "format_1_with_warnings.csv", "out.csv"))
    before = list(format_of(out).read(out))
    assert list(manifest_columns(before[0])) == ["outlet", "viewer_age", "duplicate_of"]
    with closing(sqlite3.connect(".out.csv.journal")) as journal, journal:
        journal.executescript((HERE / "journal_2.sql").read_text())
        facts = [
            (version, "format"),
            (msgspec.json.encode(predictor.model_version).decode(), "model"),
        ]
        journal.executemany("UPDATE facts SET value = ? WHERE name = ?", facts)
    # The folder has moved since, too.
    os.utime(put("photos/portrait.jpg"), (1.7e9, 1.7e9))
    with pytest.raises(SetupError, match="differs in its traits"):
        score("photos", "-t", "kind")

    cat, *pair, gone, portrait = score("photos", "-t", "attractive").rows
    assert (cat["error"], gone["error"], portrait["basis_attractive"]) == (
        "no_face",
        "unreadable",
        "rated",
    )
    for row, old in zip(pair, before[2:4], strict=True):
        assert row["manifest_duplicate_of"] == old.pop("duplicate_of") == "mine"
        assert row.items() >= (old | {"model_version": predictor.model_version}).items()

    put("photos/pair.jpg", PAIR)
    put("list.csv", "path,outlet\nphotos/pair.jpg,Post\n")
    rows = score("list.csv", "-t", "attractive").column("path", "basis_attractive")
    assert rows == [
        ("photos/cat.jpg", None),
        *[("photos/pair.jpg", "rated")] * 2,
        ("photos/portrait.jpg", "rated"),
    ]
