"""`facevalue report`."""

from pathlib import Path
from typing import Annotated

import typer

from facevalue.cli.running import printable
from facevalue.report.options import DateOrder, Include, Period, ReportOptions


def report(
    results: Annotated[Path, typer.Argument(help="A table that `facevalue score` wrote.")],
    out: Annotated[Path | None, typer.Option(help="[default: RESULTS, ending in .html]")] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN",
            help="Compare by this column: a manifest's, or source. Dates give a trend. Repeatable.",
        ),
    ] = None,
    person: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="The column that says who is shown. [default: person]"),
    ] = None,
    period: Annotated[
        Period | None, typer.Option(help="The step of a trend. [default: to suit the dates]")
    ] = None,
    dates: Annotated[
        DateOrder | None, typer.Option(help="How to read a date such as 03/04/2024.")
    ] = None,
    include: Annotated[
        list[Include] | None,
        typer.Option(help="Also count these faces, which are left out by default. Repeatable."),
    ] = None,
    thumbnails: Annotated[
        bool,
        typer.Option(
            "--thumbnails", help="Show the highest and lowest faces. The page then holds photos."
        ),
    ] = False,
) -> None:
    """Compare the groups in a results table, in one self-contained HTML page."""
    from facevalue.report.page import write_report
    from facevalue.report.wording import answers

    out = out or results.with_suffix(".html")
    options = ReportOptions(person, include or (), period, dates, thumbnails)
    study, cautions = write_report(results, out, by, options)
    print(f"Wrote {printable(str(out))}")
    for title, sentences in answers(study).items():
        print(f"\n{printable(title)}")
        for sentence in sentences:
            print(printable(f"  {sentence.text} {sentence.detail}".rstrip()))
    for caution in cautions:
        print(f"\n{printable(caution)}")
