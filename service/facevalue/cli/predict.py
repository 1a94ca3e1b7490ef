"""`facevalue predict`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from facevalue.cli import flags
from facevalue.cli.running import complain, printable

_IMAGE_ENDINGS = {".jpg": "jpeg", ".jpeg": "jpeg", ".png": "png"}


def predict(
    photos: Annotated[
        list[Path], typer.Argument(help="One photo, or several to rank by the first trait.")
    ],
    traits: flags.Traits = None,
    age: flags.Age = None,
    gender: flags.Gender = None,
    region: flags.Region = None,
    viewer: flags.ViewerFields = None,
    focal_length: flags.FocalLength = None,
    max_faces: flags.MaxFaces = None,
    min_face_px: flags.MinFacePx = None,
    trust_shift: flags.TrustShift = None,
    shifts: flags.Shifts = None,
    hold: flags.Hold = None,
    method: flags.Method = None,
    distance: flags.WarpDistance = None,
    from_distance: flags.FromDistance = None,
    face: Annotated[int, typer.Option(help="Which face to warp; 0 is the largest.")] = 0,
    out: Annotated[
        Path | None, typer.Option(help="Write the warped photo to this .jpg or .png.")
    ] = None,
    sweep: Annotated[
        bool, typer.Option("--sweep", help="Score the face as from several distances.")
    ] = False,
    figure: Annotated[
        Path | None, typer.Option(help="Write an annotated picture to this .jpg or .png.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an existing --out or --figure.")
    ] = False,
    compare: Annotated[
        bool,
        typer.Option("--compare", help="With --json, print the ranking as one object."),
    ] = False,
    as_json: flags.AsJson = False,
    model_dir: flags.ModelDir = None,
    encoder: flags.Encoder = None,
) -> None:
    """Score the faces in a photo, and optionally warp one; or rank several photos."""
    warp = flags.warp(trust_shift, shifts, distance, hold, method, from_distance)
    if out and not warp:
        raise typer.BadParameter(
            "it needs --trust-shift, --shift or --distance.", param_hint="--out"
        )
    can_rank = len(photos) > 1 and not warp and not sweep
    if compare and not can_rank:
        raise typer.BadParameter(
            "it takes several photos, and no warp or sweep.", param_hint="--compare"
        )
    for flag, path in (("--out", out), ("--figure", figure)):
        if path:
            _check_output(flag, path, photos, overwrite=overwrite)
    if out and figure and out.resolve() == figure.resolve():
        raise typer.BadParameter("it is the same file as --out.", param_hint="--figure")

    from facevalue.cli import tables
    from facevalue.cli.compare import explain_for, rank_files
    from facevalue.errors import FaceValueError
    from facevalue.imaging.inputs import image_bytes
    from facevalue.options import options_from
    from facevalue.parallel import map_on_cores
    from facevalue.predictor import Predictor
    from facevalue.schema import Prediction

    fields: dict[str, Any] = {
        "traits": flags.trait_list(traits),
        "demographics": flags.viewer(age, gender, region, viewer),
        "focal_length_35mm": focal_length,
        "max_faces": max_faces,
        "min_face_px": min_face_px,
        "warp": warp
        and warp | {"face": face, "format": _IMAGE_ENDINGS[out.suffix.lower()] if out else "jpeg"},
        "include": ["distance_sweep"] * sweep + ["advice"] * (not as_json),
    }
    options, results = options_from(fields), []
    settings = flags.settings_from(model_dir=model_dir, encoder=encoder, threads=1)
    with Predictor(settings) as predictor:
        predictor.check(options)
        if can_rank and (compare or not as_json):
            raise typer.Exit(not rank_files(predictor, photos, options, as_json=as_json))

        def attempt(photo: Path) -> Prediction | str:
            try:
                prediction = predictor.run(image := image_bytes(photo), options)
                prediction.id = printable(str(photo))
                if figure:
                    from facevalue.cli.figure import draw_figure

                    draw_figure(image, prediction).save(figure, quality=90)
            except (FaceValueError, OSError) as error:
                return explain_for(photo, error)
            return prediction

        for outcome in map_on_cores(attempt, photos):
            if isinstance(outcome, str):
                complain(outcome)
            else:
                results.append(outcome)
    if out and results and results[0].warp:
        out.write_bytes(results[0].warp.image)

    if as_json:
        for prediction in results:
            tables.print_json(prediction)
    elif results:
        tables.print_predictions(results)
        for path in filter(None, (out, figure)):
            print(f"Wrote {printable(str(path))}")
    raise typer.Exit(len(results) < len(photos))


def _check_output(flag: str, path: Path, photos: list[Path], *, overwrite: bool) -> None:
    if len(photos) > 1:
        problem = "it takes one photo; for many, use `facevalue score --warp-dir`."
    elif path.suffix.lower() not in _IMAGE_ENDINGS:
        problem = "it must end in .jpg or .png."
    elif path.exists() and photos[0].exists() and path.samefile(photos[0]):
        problem = "it is the input photo, which is never written over."
    elif path.exists() and not overwrite:
        problem = f"{path} exists. Pass --overwrite to replace it."
    else:
        return
    raise typer.BadParameter(problem, param_hint=flag)
