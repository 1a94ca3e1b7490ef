"""Reads a table as a spreadsheet saves it. Manifests, ratings and results all come through here."""

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

import charset_normalizer

from facevalue.errors import SetupError

if TYPE_CHECKING:
    from _csv import Reader

PATH_COLUMNS = ("path", "image", "file", "filename", "file_name", "image_path", "photo", "url")
MISSING_WORDS = frozenset(("", "na", "n/a", "#n/a", "nan", "null", "-", "\u2013", "\u2014"))
_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 30
_LONGEST_HEAD = 1_000_000
_WORKBOOK, _OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class HeaderError(SetupError):
    """No row of the table names its columns as its reader needs."""


@lru_cache(4096)
def column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    delimiter: str
    header_line: int
    text: str

    def find(self, *keys: str) -> int | None:
        """The place of the first of these columns that the table has, however it spells it."""
        present = [column_key(column) for column in self.columns]
        return next((present.index(key) for key in keys if key in present), None)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that holds anything, with its line number, as wide as the header."""
        reader, width = _reader(self.text, self.delimiter), len(self.columns)
        try:
            for cells in reader:
                if reader.line_num <= self.header_line:
                    continue
                cells = [cell.strip() for cell in cells]
                if any(cells[width:]):
                    raise SetupError(
                        f"{self.name}, line {reader.line_num}: there are more cells than column "
                        f"names. Name every column, and quote text that holds a {self.delimiter!r}."
                    )
                cells = (cells + [""] * width)[:width] if len(cells) != width else cells
                if any(cells) and cells != self.columns:
                    yield reader.line_num, cells
        except csv.Error as error:
            raise SetupError(
                f"{self.name}, line {reader.line_num}: check the quotes ({error})."
            ) from None


def read_table(
    data: bytes,
    name: str,
    key_columns: Collection[str] = PATH_COLUMNS,
    *,
    exact_names: bool = False,
    is_header: Callable[[list[str]], bool] | None = None,
) -> Table:
    """The header is the first of the widest rows that have a key column, or that `is_header`
    accepts; titles above it are skipped. With `exact_names`, `Source` and `source` can be two
    columns."""

    def fits(cells: list[str]) -> bool:
        has_key = any(column_key(cell) in key_columns for cell in cells)
        return has_key or bool(is_header and is_header(cells))

    if data.startswith(_OLD_WORKBOOK):
        raise SetupError(f"{name} is an old or locked workbook. Save it as CSV or .xlsx.")
    if data.startswith(_WORKBOOK):
        from facevalue.files.workbooks import sheets_as_csv  # slow to load

        sheets = sheets_as_csv(data, name)
        found = {title: _headed(text, name, ",", fits) for title, text in sheets.items()}
    else:
        found = {"": _headed(_decoded(data, name), name, _DELIMITERS, fits)}
    tables = {title: table for title, table in found.items() if table}
    if not tables:
        raise HeaderError(
            f"{name} has no header row with a column called {' or '.join(key_columns)}."
        )
    if len(tables) > 1:
        raise SetupError(
            f"{name} has a table on each of {', '.join(tables)}. Hide all sheets but one."
        )
    (table,) = tables.values()
    keys = Counter(table.columns if exact_names else map(column_key, table.columns))
    if twice := next((key for key, count in keys.items() if count > 1), None):
        raise HeaderError(f"{name} has two columns called {twice!r}. Rename one.")
    return table


def _decoded(data: bytes, name: str) -> str:
    best = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1
    ).best()
    if best is None:
        raise SetupError(f"{name} is not text in a known encoding. Save it as CSV UTF-8.")
    return str(best)


def _headed(
    text: str, name: str, delimiters: str, fits: Callable[[list[str]], bool]
) -> Table | None:
    candidates = []
    for delimiter in delimiters:
        reader = _reader(text[:_LONGEST_HEAD], delimiter, strict=False)
        with suppress(csv.Error):  # with the wrong delimiter, a long line is too long a cell
            for cells in islice(reader, _MOST_TITLE_ROWS):
                if fits(cells):
                    candidates.append(Table(name, _named(cells), delimiter, reader.line_num, text))
    return max(candidates, key=lambda each: (len(each.columns), -each.header_line), default=None)


def _reader(text: str, delimiter: str, *, strict: bool = True) -> "Reader":
    return csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict
    )


def _named(cells: list[str]) -> list[str]:
    names = [cell.strip() for cell in cells]
    while not names[-1]:
        names.pop()
    return [name or f"column_{place + 1}" for place, name in enumerate(names)]


def parse_number(text: str, *, thousands_possible: bool = False) -> float:
    """Takes a decimal point or a decimal comma. Raises ValueError with the reason."""
    if thousands_possible and re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError(f"{text!r} could be thousands or decimals; write it without the comma")
    try:
        number = float(unicodedata.normalize("NFKC", text).replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"{text!r} is not a number")
    return number
