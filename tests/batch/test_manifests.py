"""Tables as spreadsheets save them."""

import csv
import datetime
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facevalue.errors import SetupError
from facevalue.files.listing import make_plan
from facevalue.files.score_columns import manifest_columns
from facevalue.files.score_formats import format_of
from facevalue.files.tables import parse_number

CLEAN = 'path,outlet\nZo\u00eb.jpg,"Le Monde, Paris"\nb.jpg,El Pa\u00eds\n'
SEMICOLONS = "path;outlet\r\nZo\u00eb.jpg;Le Monde, Paris\r\nb.jpg;El Pa\u00eds\r\n"


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        sheet["E2"].number_format = "000"
    book.save(file := io.BytesIO())
    return file.getvalue()


def planned(tmp_path, content):
    (path := tmp_path / "list.csv").write_bytes(content)
    return [(item.path, *item.cells) for item in make_plan([str(path)]).items]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        SEMICOLONS.encode("cp1252"),
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        f"sep=;\r\n{SEMICOLONS}".encode(),
        f"Photo;\r\nMarch, week 2;\r\n;\r\n{SEMICOLONS};\r\n\r\n".encode(),
        SEMICOLONS.replace("\r\n", ";;\r\n").replace("path;", " File name ; ").encode(),
        workbook(Notes=[["Read me"]], List=[["March"], [], *csv.reader(CLEAN.splitlines())]),
    ],
    ids=[
        "BOM",
        "old Mac",
        "Windows",
        "Unicode text",
        "sep line",
        "title and empty rows",
        "spare columns",
        "workbook",
    ],
)
def test_the_same_rows_however_it_was_saved(tmp_path, content):
    assert planned(tmp_path, content) == [
        ("Zo\u00eb.jpg", "Le Monde, Paris"),
        ("b.jpg", "El Pa\u00eds"),
    ]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"a.jpg\nb.jpg\n", "no header row"),
        (b"path,outlet\na.jpg,Le Monde, Paris\n", "line 2"),
        (b'path,outlet\na.jpg,"Post\nb.jpg,Herald\n', "quotes"),
        (b"path,outlet,Outlet\n", "two columns"),
        (b"PK\x03\x04", "Save it as CSV"),
        (b"\xd0\xcf\x11\xe0", "Save it as CSV or .xlsx"),
        (workbook(March=[["path"], ["a.jpg"]], April=[["path"], ["b.jpg"]]), "March, April"),
    ],
    ids=["no header", "comma", "quote", "twice", "damaged", "xls", "two sheets"],
)
def test_an_ambiguous_file_is_refused_with_the_cause(tmp_path, content, said):
    with pytest.raises(SetupError, match=said):
        planned(tmp_path, content)


def test_decimal_commas_are_read_unless_they_could_be_thousands():
    assert parse_number("26,5", thousands_possible=True) == 26.5
    with pytest.raises(ValueError, match="thousands"):
        parse_number("1,250", thousands_possible=True)


@given(
    st.text("=+-@'\" a1,;\u00e9", min_size=1, max_size=6).filter(lambda text: text == text.strip())
)
def test_text_survives_a_csv_and_is_never_a_formula(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "text.csv"
    format_of(path).write(path, {"path": str, "note": str}, [{"path": "x", "note": text}])
    assert list(format_of(path).read(path)) == [{"path": "x", "note": text}]
    assert list(csv.reader(path.read_text().splitlines()))[1][1][0] not in "=@"


def test_a_workbooks_cells_read_as_their_author_sees_them(put):
    row = ["a.jpg", datetime.date(2024, 3, 1), 30.0, 0.1 + 0.2, 7, True, None]
    manifest = put("list.xlsx", workbook(List=[["path", *"abcdef"], row]))
    (item,) = make_plan([str(manifest)]).items
    assert item.cells == ("2024-03-01", "30", "0.3", "007", "TRUE", "")


def test_a_manifests_columns_are_told_from_ours_by_their_whole_names(score, put):
    names = "source Smile box_office high_profile score_card manifest_source duplicate_of".split()
    put("a.jpg")
    put("list.csv", f"path,{','.join(names)}\na.jpg,{','.join(names)}\n")
    (row,) = score("list.csv").rows
    assert {name: row[column] for name, column in manifest_columns(row).items()} == {
        name: name for name in names
    }
    assert (row["source"], row["duplicate_of"]) == ("list.csv", None)


@pytest.mark.parametrize("inputs", [("photos", "list.csv"), ("list.csv", "link")])
def test_a_file_given_by_folder_and_by_manifest_keeps_its_columns(score, put, tmp_path, inputs):
    put("photos/a.jpg")
    put("photos/b.jpg")
    (tmp_path / "link").symlink_to("photos")
    put("list.csv", "path,outlet\nphotos/a.jpg,Post\n")
    found = score(*inputs).column("path", "outlet")
    assert sorted((path[-5:], outlet) for path, outlet in found) == [
        ("a.jpg", "Post"),
        ("b.jpg", None),
    ]
