"""What the analyst can ask of a report."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple


class Include(StrEnum):
    BYSTANDERS = "bystanders"
    COPIES = "copies"
    WARNED = "warned"


class Period(StrEnum):
    WEEK = "week"
    MONTH = "month"
    YEAR = "year"


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class ReportOptions(NamedTuple):
    person: str | None = None
    include: Sequence[Include] = ()
    period: Period | None = None
    dates: DateOrder | None = None
    thumbnails: bool = False
