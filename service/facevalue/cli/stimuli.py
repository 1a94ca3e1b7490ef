"""`facevalue stimuli`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facevalue.cli import flags
from facevalue.cli.running import complain, printable

if TYPE_CHECKING:
    from facevalue.stimuli.making import Summary

_SOME_LEFT_OUT = 3


def stimuli(
    inputs: Annotated[list[str], typer.Argument(help="Folders, or whatever `score` takes.")],
    out: Annotated[Path, typer.Option(help="A new folder for the set.")],
    trust_shifts: Annotated[
        list[str] | None,
        typer.Option("--trust-shift", metavar="LEVELS", help="Levels of trust, as -1,1."),
    ] = None,
    shifts: Annotated[
        list[str] | None,
        typer.Option("--shift", metavar="TRAIT=LEVELS", help="The same for another trait."),
    ] = None,
    distances: Annotated[
        list[str] | None,
        typer.Option("--distance", metavar="LEVELS", help="Camera distances in metres."),
    ] = None,
    hold: flags.Hold = None,
    method: flags.Method = None,
    from_distance: flags.FromDistance = None,
    focal_length: flags.FocalLength = None,
    crop: Annotated[
        int | None,
        typer.Option(min=128, max=2048, metavar="PIXELS", help="Write aligned square crops."),
    ] = None,
    png: Annotated[bool, typer.Option("--png", help="Write PNG, not JPEG.")] = False,
    traits: flags.Traits = None,
    age: flags.Age = None,
    gender: flags.Gender = None,
    region: flags.Region = None,
    viewer: flags.ViewerFields = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the set that is at --out.")
    ] = False,
    model_dir: flags.ModelDir = None,
    encoder: flags.Encoder = None,
) -> None:
    """Make a stimulus set: each face at several levels, with a manipulation check.

    Give levels with commas, or by repeating a flag. Several traits and distances are crossed.
    Exits with 3 if some photos failed (one with no face is no failure), and 1 if none was used.
    """
    factors = {"trustworthy": _levels(trust_shifts, "--trust-shift")} if trust_shifts else {}
    for trait, text in flags.all_pairs(shifts, "--shift"):
        factors.setdefault(trait.lower(), []).extend(_levels([text], "--shift"))
    metres = _levels(distances or [], "--distance")
    if not factors and not metres:
        raise typer.BadParameter("give levels with --trust-shift, --shift or --distance.")
    warp = flags.warp_manner(hold, method, from_distance, shifted=bool(factors), moved=bool(metres))

    from facevalue.predictor import Predictor
    from facevalue.stimuli.design import Design
    from facevalue.stimuli.making import make_set

    request = {
        "traits": flags.trait_list(traits),
        "demographics": flags.viewer(age, gender, region, viewer),
        "focal_length_35mm": focal_length,
        "warp": warp | {"format": "png" if png else "jpeg"},
    }
    design = Design(factors, metres, request, crop)
    settings = flags.settings_from(model_dir=model_dir, encoder=encoder, threads=1)
    with Predictor(settings) as predictor:
        summary = make_set(predictor, design, inputs, out, overwrite=overwrite)
    if not summary.faces:
        first = summary.left_out[0]
        complain(f"No photo could be used. {first['path']}: {first['error_detail']}")
        raise typer.Exit(1)
    _print_summary(out, summary)
    failed = any(row["error"] != "no_face" for row in summary.left_out)
    raise typer.Exit(_SOME_LEFT_OUT if failed else 0)


def _levels(texts: list[str], flag: str) -> list[float]:
    return [flags.number(part, flag) for text in texts for part in text.split(",")]


def _print_summary(out: Path, summary: "Summary") -> None:
    from facevalue.stimuli.folder import PAGE_FILE

    rows = [row for face in summary.faces for row in face.rows]
    print(f"Wrote {len(rows):,} pictures of {len(summary.faces):,} faces to {printable(str(out))}.")
    for trait, reading in summary.faces[0].readings.items():
        print(printable(f"  {trait!r} was read as {reading}"))
    for each in summary.changes:
        if each.role != "other":
            way = f", the right way on {each.right_way} of {each.faces}"
            line = f"  {each.level}: {each.trait} {each.mean:+.1f} points"
            print(printable(line + (way if each.role == "wanted" else " (held)")))
    if short := sum(bool(row["shortfall"]) for row in rows):
        print(f"  pictures that fell short of their level: {short:,}")
    for code, count in Counter(row["error"] for row in summary.left_out).most_common():
        print(f"  left out, {code}: {count:,}")
    print(f"The manipulation check is in {printable(str(out / PAGE_FILE))}")
