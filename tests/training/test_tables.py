"""Users' ratings tables, as they are really saved."""

import pandas as pd
import pytest

from facevalue.impressions.viewer import encode_viewer
from facevalue_models.custom.ratings import read_ratings
from facevalue_models.datasets.rated import read_study
from facevalue_models.errors import DataError

CLEAN = """\
image,trait,rating,rater,age,team
a.jpg,warm,7,r1,20,red
b.jpg,warm,2.5,r1,20,red
a.jpg,warm,1,r2,40,blue
b.jpg,warm,4,r2,40,blue
"""


@pytest.fixture
def read(tmp_path):
    (photos := tmp_path / "photos").mkdir()
    for name in ("a.jpg", "b.jpg"):
        (photos / name).touch()

    def read(text, encoding="utf-8", skip_missing=False, **more):
        (table := tmp_path / "ratings.csv").write_text(text, encoding)
        return read_ratings(photos, table, (1, 7), [], skip_missing=skip_missing, **more)

    return read


def test_ratings_go_onto_0_to_100_and_viewer_columns_are_found(read):
    study, fields, unused = read(CLEAN)
    assert list(study.ratings["rating"]) == [100, 25, 0, 50]
    assert [(each.name, each.knots, each.values) for each in fields] == [
        ("age", [20, 40], []),
        ("team", [], ["blue", "red"]),
    ]
    assert unused == []


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Study 2;;\n;;\n" + CLEAN.replace(",", ";").replace("2.5", "2,5") + ";;\n", "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace("a.jpg", "photos\\A.JPG").replace("b.jpg,warm,4", "b,Warm ,4"), "utf-8"),
        (CLEAN + "a.jpg,warm,NA,r2,40,blue\n", "utf-8"),
    ],
)
def test_the_same_ratings_however_they_were_saved(read, text, encoding):
    pd.testing.assert_frame_equal(read(text, encoding)[0].ratings, read(CLEAN)[0].ratings)


def test_a_column_for_each_trait(read):
    study, _, unused = read("file,warm,age,notes\na,7,1,fine\nb,4,,blurred\n")
    assert study.cells().fillna(-1).to_dict("list") == {"warm": [100, 50], "age": [0, -1]}
    assert unused == ["notes"]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ("c.jpg,warm,3,r2,40,blue", r"line 6 \('c.jpg'\)"),
        ("a.jpg,warm,99,r2,40,blue", r"1 to 7: line 6 \('99'\)"),
        ("a.jpg,warm,high,r2,40,blue", r"line 6 \('high'\)"),
        ("a.jpg,,3,r2,40,blue", "trait: blank: line 6"),
    ],
)
def test_a_missing_photo_or_a_bad_row_is_named(read, row, said):
    with pytest.raises(DataError, match=said):
        read(CLEAN + row)


def test_missing_photos_can_be_passed_over(read):
    assert len(read(CLEAN + "c.jpg,warm,3,r2,40,blue", skip_missing=True)[0].ratings) == 4


@pytest.fixture
def read_sitters(read, tmp_path):
    for name in ("001_03.jpg", "002_03.jpg", "010_03.jpg"):
        (tmp_path / "photos" / name).touch()
    return read


def by_rater(label, ids=("001", "002", "010")):
    header = ",".join(label.format(each) for each in ids)
    rows = "R1,90,20,red,7,4,1\nR2,75,40,blue,1,,4\n"
    return f"ResponseId,Duration (in seconds),rater_age,Team,{header}\n{rows}"


QUALTRICS = """\
StartDate,age,Q1_1,Q1_2,Q1_3,Team
Start Date,How old are you?,How warm is this face? - 001,How warm is this face? - 002,\
How warm is this face? - 010,Which team?
"{""ImportId"":""startDate""}",{a},{b},{c},{d},{e}
2024-03-01 10:00,20,7 - Very,4,1 (Not at all),red
2024-03-01 11:00,40,1 (Not at all),,4,blue
"""


@pytest.mark.parametrize(
    ("text", "trait"),
    [
        (by_rater("X{}"), "rating"),
        (by_rater("{}", (1, 2, 10)), "rating"),
        (by_rater("X{}_03.JPG"), "rating"),
        (by_rater("Q2_{}"), "rating"),
        ("Study 2\n\n" + by_rater("warm_{}").replace(",", ";"), "warm"),
        (by_rater("{}_03.jpg Easy to talk to"), "Easy to talk to"),
        (by_rater("From 1 to 7 how warm does this person look? [{}]"), "warm"),
        (by_rater("X{}").replace("ResponseId", "url"), "rating"),
        (by_rater("X{}").replace("R1,90", "photo,7"), "rating"),
        (QUALTRICS, "warm"),
    ],
    ids=[
        "R",
        "no zeros",
        "whole",
        "numbered",
        "prefix",
        "suffix",
        "Forms",
        "url",
        "word",
        "Qualtrics",
    ],
)
def test_a_row_per_rater(read_sitters, text, trait):
    study, fields, _ = read_sitters(text)
    assert [photo.stem for photo in study.photos] == ["001_03", "002_03", "010_03"]
    assert study.cells().to_dict("list") == {trait: [50, 50, 25]}
    assert (study.ratings["rater"].nunique(), len(study.ratings)) == (2, 5)
    assert [each.name for each in fields] == ["age", "team"]
    assert list(study.ratings.query("face == 0")["age"]) == [20, 40]


def test_a_row_per_rater_with_several_questions(read_sitters):
    text = "Q1_1,Q1_2,Q1_10,Q2_1,Q2_2,Q2_10,rt_1,rt_2,rt_10\n7,4,1,1,1,4,800,950,700\n"
    study, fields, unused = read_sitters(text, traits=["warm", "smart"])
    assert study.cells().to_dict("list") == {"warm": [100, 50, 0], "smart": [0, 0, 50]}
    assert (fields, unused) == ([], ["rt_1", "rt_2", "rt_10"])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("X001,X002,X010,X011\n1,2,3,4\n", "no such photo.*X011"),
        ("a,gone,b,001_03\n1,2,3,4\n", "no such photo.*gone"),
        ("X001,X002,X010\n1,2,3\n1,9,3\n", r"X002: not a number from 1 to 7: line 3"),
        ("X001,X002,X010\n10,20,30\n", "not a number from 1 to 7"),
        ("Q1,Q2,Q10\n1,2,3\n", "Nor are its columns named after the photos"),
    ],
)
def test_a_bad_row_per_rater_is_named(read_sitters, text, said):
    with pytest.raises(DataError, match=said):
        read_sitters(text)


def test_londons_own_file_and_its_column_names(data):
    table = data / "london/london_faces_ratings.csv"
    with pytest.raises(DataError, match="More than one photo fits the column 'X001'"):
        read_ratings(data / "london", table, (1, 7), [], skip_missing=False)
    study, fields, unused = read_ratings(
        data / "london/neutral_front", table, (1, 7), [], skip_missing=False, traits=["attractive"]
    )
    london = read_study(data, "london")
    assert (study.photos, unused) == (london.photos, [])
    pd.testing.assert_frame_equal(
        study.cells(), london.cells(), check_column_type=False, check_categorical=False
    )
    by_column = encode_viewer(
        fields, {"rater_sex": "male", "rater_sexpref": "men", "rater_age": 60}
    )
    assert by_column == encode_viewer(fields, {"sex": "male", "sexpref": "men", "age": 60})
    assert len(by_column.fields) == 3
