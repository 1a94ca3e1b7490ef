"""What the page says about tables whose truth is known."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest

from facevalue.errors import SetupError
from facevalue.report.options import Include, Period
from facevalue.report.page import write_report
from tests.support.needs import PROJECT
from tests.support.results import report, scored, table

NOISE = np.tile([-3.0, 3, 1, -1, 2, -2, 0, 0], 50)
FIVE = np.arange(5)


def two_outlets(gap=20):
    return scored(40 + FIVE, outlet="<script>Post") + scored(40 + gap + FIVE, outlet="=Herald")


def lead_of(study, question=0):
    return study.by_group[0].questions[question].differences[0]


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
def test_it_leads_with_the_answer_and_names_stay_text(tmp_path, ending):
    rows = [*two_outlets(), {"face": None, "error": "no_face"}]
    _, page = report(table(tmp_path / f"r.{ending}", rows))
    assert (
        "By outlet “=Herald” scores 20.0 points higher than “<script>Post” on trustworthy (95% "
        "interval 17.7 to 22.3; effect size 11.43; p < 0.001; 5 and 5 photos)."
    ) in page[:300]
    for said in ("10 faces in 11 files", "42.0 40.0 to 44.0", "10 could be either", "no_face"):
        assert said in page
    assert not re.search(r"<script|https?:|src=", (tmp_path / "r.html").read_text())


def test_eight_against_eight_at_p_of_0_005_is_found_among_four_traits(tmp_path):
    others = {f"score_{name}": 50 + NOISE[:8] for name in ("dominant", "smart", "attractive")}
    rows = scored(50 + NOISE[:8], face_shown="neutral", distance_m=1 + NOISE[:8] / 9, **others)
    rows += scored(53.33 + NOISE[:8], face_shown="smiling", distance_m=1 + NOISE[:8] / 9, **others)
    study, page = report(table(tmp_path / "r.csv", rows))
    assert lead_of(study).estimate.p == pytest.approx(0.005, abs=1e-4)
    assert "“smiling” scores 3.3 points higher than “neutral” on trustworthy" in page
    assert "p = 0.025" in page
    assert "No clear difference in dominant, smart, attractive or camera distance." in page


@pytest.mark.parametrize(
    ("include", "planted", "counts"),
    [
        (Include.BYSTANDERS, {"face": 1}, "16 0 16 0 0 16"),
        (Include.COPIES, {"duplicate_of": "0.jpg", "picture_number": 0}, "32 0 0 0 16 16"),
        (Include.WARNED, {"warnings": "blurred;child"}, "32 0 0 16 0 16"),
    ],
)
def test_bystanders_copies_and_spoilt_faces_make_no_finding(tmp_path, include, planted, counts):
    rows = scored(50 + NOISE[:16], outlet="Post") + scored(50 + NOISE[:16], outlet="Herald")
    if include is Include.BYSTANDERS:
        planted = planted | {"path": [f"{n}.jpg" for n in range(16)], "picture_number": range(16)}
    source = table(tmp_path / "r.csv", rows + scored([20] * 16, outlet="Post", **planted))
    study, page = report(source)
    assert (lead_of(study).estimate.value, lead_of(study).found) == (0, False)
    assert f"Post {counts}" in page
    assert ("the face is blurred (16)" in page) == (include is Include.WARNED)
    assert lead_of(report(source, include=[include])[0]).found


def test_a_bystander_does_not_stand_in_and_a_good_copy_does(tmp_path):
    rows = scored([1, 2], path="a", picture_number=0, face=[0, 1], warnings=["turned", ""])
    rows += scored([3], path="b", picture_number=1, warnings="small")
    rows += scored([4], path="c", picture_number=1, duplicate_of="b")
    rows += scored([5, 6, 6], path="d", picture_number=2, box_x=[10, 300, 300])
    rows += scored([7], path="of another run", picture_number=2)
    study, _ = report(table(tmp_path / "r.csv", rows))
    assert study.outcomes[0].values[study.sample.rows].tolist() == [4, 5, 6, 7]


def test_a_shared_picture_counts_in_each_group_and_faces_in_a_photo_are_one_draw(tmp_path):
    rows = two_outlets() + scored([40], outlet="=Herald", duplicate_of="0.jpg", picture_number=0)
    rows += scored([90] * 9, outlet="=Herald", path="5.jpg", picture_number=5, face=range(1, 10))
    study, _ = report(table(tmp_path / "r.csv", rows), include=[Include.BYSTANDERS])
    assert sorted(lead_of(study).sizes) == [5, 6]


def test_people_are_paired(tmp_path):
    people, names = np.arange(8) * 10.0, [f"Ann {n}" for n in range(8)]
    rows = scored(people, outlet="Post", who=names)
    rows += scored(people + 4 + NOISE[:8] / 2, outlet="Herald", who=[n.upper() for n in names])
    assert not lead_of(report(table(tmp_path / "r.csv", rows))[0]).found
    assert "8 people, paired" in report(tmp_path / "r.csv", person="who")[1]
    renamed = [{"person" if name == "who" else name: row[name] for name in row} for row in rows]
    assert "scores 4.0 points higher" in report(table(tmp_path / "r.csv", renamed))[1]


def test_a_small_group_is_shown_and_not_tested(tmp_path):
    rows = two_outlets(0) + scored([99, 98, 99], outlet="Sun")
    _, page = report(table(tmp_path / "r.csv", rows))
    assert "“Sun” is too small to test" in page
    assert "higher than" not in page


@pytest.mark.parametrize("measure", ["smile", "frame_share", "distance_m"])
def test_a_difference_that_a_measure_explains_goes_when_adjusted(tmp_path, measure):
    random, group = np.random.default_rng(0), np.arange(200) % 2
    cause = 0.3 + 0.2 * group + 0.4 * random.random(200)
    cells = {measure: cause if measure == "smile" else np.exp(cause - 1)}
    rows = scored(
        50 * cause + random.normal(size=200),
        outlet=np.where(group, "a", "b"),
        score_smart=50 + 10 * group + random.normal(size=200),
        **cells,
    )
    study, page = report(table(tmp_path / "r.csv", rows))
    assert lead_of(study).estimate.value > 8
    assert [lead_of(study, n).adjusted.value for n in (0, 1)] == pytest.approx([0, 10], abs=0.5)
    assert "Adjusted for smile, face size and distance, it is no longer clear" in page
    assert "Adjusted for smile, face size and distance, it remains" in page


@pytest.mark.parametrize(("period", "points"), [(None, 24), (Period.YEAR, 2), (Period.WEEK, 103)])
def test_dates_make_a_trend_also_by_outlet(tmp_path, period, points):
    days = pd.date_range("2020-01-01", periods=144, freq="5D").strftime("%d/%m/%Y").tolist()
    rows = scored(50 + NOISE[:144], outlet="Post", day=days)
    rows += scored(np.linspace(45, 55, 144) + NOISE[:144], outlet="Herald", day=days)
    study, page = report(table(tmp_path / "r.csv", rows), ["day", "outlet"], period=period)
    by_outlet = study.over_time[0].by_group["outlet"][0]
    assert {name: each.found for name, each in by_outlet.changes.items()} == {
        "Herald": True,
        "Post": False,
    }
    assert len(by_outlet.periods["Post"]) == points
    assert "In “Herald”, the score for trustworthy rose by 10.0 points from " in page


def test_ambiguous_dates_stop_only_a_report_that_asks_for_them(tmp_path):
    source = table(tmp_path / "r.csv", [row | {"day": "03/04/2021"} for row in two_outlets()])
    assert "are ambiguous" in report(source)[1]
    with pytest.raises(SetupError, match="--dates day-first"):
        report(source, "day")


def test_any_manifest_columns_go_in_one_report(tmp_path):
    halves = np.repeat(["AP", "Getty"], 5)
    rows = scored(
        np.arange(10),
        source="list.csv",
        manifest_source=halves,
        box_office=np.repeat(["10", "9"], 5),
        high_profile=halves,
        distance_zone=np.repeat(["personal", "social"], 5),
    )
    columns = ["Source", "box office", "high_profile", "distance_zone"]
    study, _ = report(table(tmp_path / "r.csv", rows), columns)
    assert [each.grouping.labels for each in study.by_group] == [
        ["AP", "Getty"],
        ["9", "10"],
        ["AP", "Getty"],
        ["personal", "social"],
    ]
    assert study.tests == 4


def test_audiences_the_viewer_and_the_warp_are_shown_and_paired(tmp_path):
    faces, rows = np.arange(10) * 8.0, []
    for name, age, shift in (("young", 22, 0), ("older", 60, 2)):
        rows += scored(
            faces + shift * (1 + NOISE[:10] / 10),
            path=[f"{n}.jpg" for n in range(10)],
            picture_number=range(10),
            outlet=["Post", "Herald"] * 5,
            audience=name,
            viewer_given=f"age={age};gender=female",
            viewer_used_trustworthy="age",
            warped_score_trustworthy=faces + 6 + NOISE[:10] / 3 * (np.arange(10) < 8),
            warped_shift="trustworthy=1",
            score_old=faces,
            read_as_old="age in years",
        )
    study, page = report(table(tmp_path / "r.csv", rows))
    for said in (
        "10 faces in 10 files",
        "“older” scores 2.0 points higher than “young” on trustworthy",
        "“warped” scores 5.0 points higher than “original” on trustworthy",
        "10 photos, paired",
        "The scores for old (read as age in years) are identical: the viewer fields in which",
        "The audience “older” is a viewer with age 60, gender female.",
        "Uses age. The viewer\u2019s gender has no effect on trustworthy",
        "The viewer\u2019s age and gender have no effect on old",
        "is 8.0 years above",
        "warped (trustworthy=1)",
    ):
        assert said in page
    assert list(study.by_group[0].questions[0].variants) == ["young", "older", "the warped copies"]


def test_joined_tables_show_each_warp(tmp_path):
    rows = []
    for shift in (-1, 1):
        rows += scored(
            50 + FIVE,
            path=[f"{n}.jpg" for n in FIVE],
            picture_number=FIVE,
            warped_score_trustworthy=50 + FIVE + 3 * shift,
            warped_shift=[f"happy={shift * share}" for share in (0.5, 1, 1, 1, 1)],
        )
    _, page = report(table(tmp_path / "r.csv", rows))
    assert "“original” scores 3.0 points higher than “warped happy=-1”" in page
    assert "“warped happy=1” scores 3.0 points higher than “original”" in page


@pytest.mark.parametrize(("ending", "paired"), [("-77e1b570.jpg", True), ("-20240314.jpg", False)])
def test_warped_copies_scored_as_files_are_paired_by_name(tmp_path, ending, paired):
    rows = scored(10 * FIVE, source="photos", path=[f"photos/{n}.png" for n in FIVE])
    rows += scored(10 * FIVE + 4, source="high", path=[f"high/{n}{ending}" for n in FIVE])
    assert lead_of(report(table(tmp_path / "r.csv", rows))[0]).found == paired


def test_failures_and_extremes_are_listed_by_group(tmp_path):
    lost = {"face": None, "error": "unreadable", "error_detail": "Forbidden.", "outlet": "Sun"}
    _, page = report(table(tmp_path / "r.csv", [*two_outlets(), lost, lost]))
    assert "Sun unreadable 2 Forbidden. 10.jpg 11.jpg" in page
    assert "highest 64.0 9.jpg 63.0 8.jpg 62.0 7.jpg =Herald · lowest 60.0 5.jpg 61.0 6.jpg" in page


def test_it_ends_with_methods_that_cite_what_was_used(tmp_path):
    source = table(tmp_path / "r.csv", two_outlets() + scored([5], outlet="Sun", warnings="dark"))
    methods, references = report(source)[1].partition(" Methods ")[2].split(" References ")
    assert "left out 1 face that could not be judged, which gave 10 faces" in methods
    assert ("Welch" in methods, "Welch, B. L." in references, "paired" in methods) == (
        True,
        True,
        False,
    )


def test_a_run_in_which_everything_failed_still_has_a_report(tmp_path):
    _, page = report(table(tmp_path / "r.csv", [{"face": None, "error": "unreadable"}]))
    assert "0 faces in 1 file" in page


@pytest.mark.parametrize("adults", [0, 4])
def test_withheld_scores_are_left_out_and_counted(tmp_path, adults):
    rows = [{"outlet": "Post", "warnings": "child", "withheld": "child"}] * 3
    rows += scored(60 + np.arange(adults), outlet="Herald")
    _, page = report(table(tmp_path / "r.csv", rows), "outlet")
    assert "3 for trustworthy" in page
    assert ("61.5" in page) == bool(adults)
    assert not re.search(r"\bnan\b", page)


def test_refusals(tmp_path):
    source = table(tmp_path / "r.csv", scored([5], outlet="Post"))
    with pytest.raises(SetupError, match="outlet"):
        report(source, "newspaper")
    with pytest.raises(SetupError, match="not a report"):
        write_report(source, source)
    whole = source.read_text()
    source.write_text(whole.replace("5.0", "five"))
    with pytest.raises(SetupError, match="score_trustworthy: 'five' is not a number"):
        report(source)
    source.write_text(whole + "Total,1,,,149.7\n")
    with pytest.raises(SetupError, match="Total"):
        report(source)


@pytest.mark.parametrize(
    "saved",
    [
        {"sep": ";", "decimal": ",", "encoding": "cp1252"},
        {"sep": "\t", "encoding": "utf-16"},
        {"na_rep": "NA", "encoding": "utf-8-sig", "quoting": 2},
    ],
)
def test_a_table_that_another_program_saved_reads_the_same(tmp_path, saved):
    source = table(tmp_path / "r.csv", two_outlets() + scored(FIVE / 4, outlet="Écho"))
    before = report(source)[1]
    pd.read_csv(source).to_csv(source, index=False, **saved)
    assert report(source)[1] == before


def test_output_of_format_1_still_opens(tmp_path):
    source = shutil.copy(PROJECT / "tests/batch/format_1.csv", tmp_path / "r.csv")
    _, page = report(source, "source")
    assert "3 faces in 3 files" in page
    assert "did not mark copies or faces that cannot be judged" in page
