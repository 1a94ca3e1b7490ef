"""`facevalue score`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from facevalue.cli import flags
from facevalue.cli.running import printable

if TYPE_CHECKING:
    from facevalue.batch.run import Summary
    from facevalue.files.listing import Plan

_MOST_NAMED = 6
_SOME_FILES_FAILED = 3
_INTERRUPTED = 130


def score(
    inputs: Annotated[
        list[str],
        typer.Argument(
            help="Folders, photos, globs, ZIPs, manifests (CSV, .xlsx), links or s3:// URLs."
        ),
    ],
    out: Annotated[Path, typer.Option(help="The table: .csv, .jsonl or .parquet.")],
    traits: flags.Traits = None,
    age: flags.Age = None,
    gender: flags.Gender = None,
    region: flags.Region = None,
    viewer: flags.ViewerFields = None,
    audiences: Annotated[
        list[str] | None,
        typer.Option(
            "--audience",
            metavar="NAME:FIELD=VALUE,...",
            help="A viewer who gets a row of their own. Repeatable.",
        ),
    ] = None,
    focal_length: flags.FocalLength = None,
    max_faces: flags.MaxFaces = None,
    min_face_px: flags.MinFacePx = None,
    trust_shift: flags.TrustShift = None,
    shifts: flags.Shifts = None,
    distance: flags.WarpDistance = None,
    hold: flags.Hold = None,
    method: flags.Method = None,
    from_distance: flags.FromDistance = None,
    warp_dir: Annotated[
        str | None, typer.Option(help="Write a copy of each photo here, its largest face warped.")
    ] = None,
    png: Annotated[
        bool, typer.Option("--png", help="Write those copies as PNG, not JPEG.")
    ] = False,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Local processes. [default: one a core]")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace whatever is at --out.")
    ] = False,
    model_dir: flags.ModelDir = None,
    encoder: flags.Encoder = None,
) -> None:
    """Score an archive into a table. The same command resumes an interrupted run.

    Exits with 0 if every file was read, 3 if some failed (a photo with no face is no failure),
    130 if interrupted, and 1 or 2 if it could not run.
    """
    warp = flags.warp(trust_shift, shifts, distance, hold, method, from_distance)
    if bool(warp) != bool(warp_dir):
        raise typer.BadParameter(
            "it goes together with --trust-shift, --shift or --distance.", param_hint="--warp-dir"
        )

    import loky

    from facevalue.batch.job import Job
    from facevalue.batch.run import score_archive
    from facevalue.batch.runners import DaskRunner, LocalRunner
    from facevalue.files.listing import make_plan
    from facevalue.files.locations import locate
    from facevalue.files.score_formats import format_of
    from facevalue.options import options_from

    format_of(out)
    fields = {
        "traits": flags.trait_list(traits),
        "demographics": flags.viewer(age, gender, region, viewer),
        "focal_length_35mm": focal_length,
        "max_faces": max_faces,
        "min_face_px": min_face_px,
        "warp": warp and warp | {"format": "png" if png else "jpeg"},
    }
    job = Job(
        options_from(fields),
        dict(map(_audience, audiences or [""])),
        warp_dir and locate(warp_dir),
        str(model_dir.absolute()) if model_dir else None,
        encoder and encoder.value,
    )
    if len(job.audiences) < len(audiences or ()):
        raise typer.BadParameter("two audiences have the same name.", param_hint="--audience")
    try:
        plan = make_plan(inputs, job.warp_dir)
        processes = min(workers or loky.cpu_count(), len(plan.items))
        with closing(DaskRunner(scheduler) if scheduler else LocalRunner(processes)) as runner:
            summary = score_archive(plan, job, runner, out, overwrite=overwrite)
    except KeyboardInterrupt:
        print("Interrupted. The same command resumes from here.", file=sys.stderr)
        raise typer.Exit(_INTERRUPTED) from None

    _print_summary(out, plan, summary)
    raise typer.Exit(_SOME_FILES_FAILED if set(summary.totals.files) - {None, "no_face"} else 0)


def _print_summary(out: Path, plan: "Plan", summary: "Summary") -> None:
    files, faces, with_more_frames = summary.totals
    earlier = f" ({summary.resumed:,} from an earlier run)" if summary.resumed else ""
    print(f"Wrote {printable(str(out))}: {faces:,} faces in {files.total():,} files{earlier}.")
    counts = {
        **{code: count for code, count in files.most_common() if code},
        "copies of an earlier picture (see duplicate_of)": summary.duplicates,
        "with later frames or pages, which were not scored (see frames_in_file)": with_more_frames,
        "kept from earlier runs on other files (--overwrite drops them)": summary.kept,
        "passed over as warped copies (name their own folder to score them)": plan.warped_copies,
    }
    lists = {
        "passed over as not photos": [
            f"{ending} ({count:,})" for ending, count in plan.passed_over.most_common()
        ],
        "passed through, but no viewer field of this model": summary.unused_viewer_columns,
    }
    for what, count in counts.items():
        if count:
            print(f"  {what}: {count:,}")
    for what, names in lists.items():
        if names:
            more = f", and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
            print(f"  {what}: {printable(', '.join(names[:_MOST_NAMED]))}{more}")


def _audience(text: str) -> tuple[str, dict[str, Any]]:
    """A name alone is the average viewer; fields alone are their own name."""
    name, colon, fields = text.partition(":")
    if not colon and "=" in text:
        fields = text
    return name.strip(), flags.pairs(filter(None, fields.split(",")), "--audience")
