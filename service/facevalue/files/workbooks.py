"""An .xlsx workbook's sheets as CSV text, with each cell as its author would have saved it."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from contextlib import closing
from typing import Any

import openpyxl

from facevalue.errors import SetupError

_MOST_UNPACKED_BYTES = 2**30


def sheets_as_csv(data: bytes, name: str) -> dict[str, str]:
    """The visible sheets, by title."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as parts:
            unpacked = sum(each.file_size for each in parts.infolist() if ".xml" in each.filename)
        if unpacked > _MOST_UNPACKED_BYTES:
            raise SetupError(f"{name} is too large a workbook. Save it as CSV.")
        with (
            warnings.catch_warnings(action="ignore"),  # of styles and extensions that go unread
            closing(openpyxl.load_workbook(io.BytesIO(data), True, data_only=True)) as book,
        ):
            visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            return {sheet.title: _as_csv(sheet) for sheet in visible}
    except SetupError:
        raise
    except Exception:  # the ZIP, the XML and the workbook each have errors of their own
        raise SetupError(f"{name} is not a readable .xlsx workbook. Save it as CSV.") from None


def _as_csv(sheet: Any) -> str:
    sheet.reset_dimensions()  # some programs state them wrongly
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, row) for row in sheet.iter_rows())
    return text.getvalue()


def _as_text(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case bool(value):
            return str(value).upper()
        case int(value) | float(value):
            padded = re.fullmatch("0+", cell.number_format) and value == int(value)
            return f"{value:0{len(cell.number_format) if padded else 1}.15g}"
        case datetime.datetime() as value:
            return str(value.replace(microsecond=0)).removesuffix(" 00:00:00")
    return str(cell.value)
