"""Reads a table as a spreadsheet saves it. Manifests, ratings and results all come through here."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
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
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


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
) -> Table:
    """The header is the first of the widest rows that have a key column; titles above it are
    skipped. With `exact_names`, `Source` and `source` can be two columns."""
    if data.startswith(_WORKBOOK_SIGNATURES):
        raise SetupError(f"{name} is a workbook or an archive. Save it as CSV.")
    best = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1
    ).best()
    if best is None:
        raise SetupError(f"{name} is not text in a known encoding. Save it as CSV UTF-8.")
    text, candidates = str(best), []
    for delimiter in _DELIMITERS:
        reader = _reader(text[:200_000], delimiter, strict=False)
        for cells in islice(reader, _MOST_TITLE_ROWS):
            if any(column_key(cell) in key_columns for cell in cells):
                candidates.append(Table(name, _named(cells), delimiter, reader.line_num, text))
    if not candidates:
        raise SetupError(
            f"{name} has no header row with a column called {' or '.join(key_columns)}."
        )
    table = max(candidates, key=lambda each: (len(each.columns), -each.header_line))
    keys = table.columns if exact_names else [column_key(column) for column in table.columns]
    if twice := next((key for key in keys if keys.count(key) > 1), None):
        raise SetupError(f"{name} has two columns called {twice!r}. Rename one.")
    return table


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
