"""The `facevalue-train` command. It imports the rest late, so that --help is quick."""

from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from facevalue.cli.flags import EncoderName, trait_list
from facevalue.cli.running import new_app, run
from facevalue_exporter.encoders import ENCODERS

app = new_app("Trains and evaluates facevalue's models. It needs the `train` extra.")

FusionName = StrEnum("FusionName", "tensor linear dot concat attention mha3 mha8 mmuu")
EvaluationPart = StrEnum(
    "EvaluationPart",
    "faces reliability finding quality paper traits phrases viewers distance thesis warps "
    "comparing",
)
WeightsPart = StrEnum(
    "WeightsPart", "text encoder geometry appearance impressions quality edits retakes"
)

_FIT_ENCODER = EncoderName("accurate")

Photos = Annotated[Path, typer.Argument(exists=True, file_okay=False, help="A folder of photos.")]
Data = Annotated[
    Path,
    typer.Option(exists=True, file_okay=False, help="The folder that holds the public data sets."),
]
Encoder = Annotated[EncoderName, typer.Option(help="Which face encoder.")]
SkipMissing = Annotated[
    bool, typer.Option("--skip-missing", help="Pass over rows whose photo is not there.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the bundle at --out.")]


@app.command()
def fit(
    photos: Photos,
    ratings: Annotated[
        Path, typer.Argument(help="CSV or .xlsx, with a row per rating, per photo or per rater.")
    ],
    out: Annotated[Path, typer.Option(help="The bundle's folder.")],
    scale: Annotated[
        tuple[float, float], typer.Option(metavar="LOW HIGH", help="The ends of the rating scale.")
    ],
    demographics: Annotated[
        list[str] | None,
        typer.Option(help="Columns that describe the viewer; commas and * work. [default: found]"),
    ] = None,
    traits: Annotated[
        list[str] | None,
        typer.Option("--trait", "-t", help="What to call each of the table's traits, in order."),
    ] = None,
    fusion: Annotated[
        FusionName, typer.Option(help="Ours, or one of the paper's.")
    ] = FusionName.tensor,
    encoder: Encoder = _FIT_ENCODER,
    restricted: Annotated[
        Path | None, typer.Option(help="Your own restricted.toml; an empty file restricts nothing.")
    ] = None,
    skip_missing: SkipMissing = False,
    overwrite: Overwrite = False,
) -> None:
    """Train a bundle on your own ratings, starting from the upstream networks alone."""
    if not scale[0] < scale[1]:
        raise typer.BadParameter("the low end comes first.", param_hint="--scale")
    if ENCODERS[encoder].teacher:
        raise typer.BadParameter(
            "it was trained on non-commercial data. Start from another.",
            param_hint="--encoder",
        )
    _check(out, overwrite=overwrite)
    from facevalue_models.custom.by_rater import UNNAMED_TRAIT
    from facevalue_models.custom.ratings import read_ratings

    study, fields, unused = read_ratings(
        photos,
        ratings,
        scale,
        trait_list(demographics),
        skip_missing=skip_missing,
        traits=trait_list(traits),
    )
    names = list(study.ratings["trait"].unique())
    print(
        f"{len(study.ratings):,} ratings of {len(study.photos):,} photos, on {len(names)} traits."
    )
    if names == [UNNAMED_TRAIT] and not traits:
        print(f"The table names no trait, so it is called `{UNNAMED_TRAIT}`. --trait renames it.")
    print(
        f"Viewer fields: {', '.join(field.name for field in fields) or 'none'}. Unused columns: "
        f"{', '.join(unused) or 'none'}."
    )
    from facevalue_models.custom.fit import fit_bundle

    print(fit_bundle(study, fields, fusion.value, encoder.value, restricted, out))
    print(f"Serve it with: facevalue serve --model-dir {out}")


@app.command()
def fit_distance(
    photos: Photos,
    distances: Annotated[
        Path, typer.Argument(help="CSV: image, person, and distance_m, distance_cm or distance_ft.")
    ],
    out: Annotated[
        Path | None, typer.Option(help="Write a bundle with the adapted model here.")
    ] = None,
    base: Annotated[
        Path | None, typer.Option(help="The bundle to start from. [default: the shipped one]")
    ] = None,
    skip_missing: SkipMissing = False,
    overwrite: Overwrite = False,
) -> None:
    """Evaluate the distance model on your own measured photos, and adapt it to them."""
    _check(out, overwrite=overwrite)
    from facevalue.bundle.shipped import shipped_bundle
    from facevalue_models.custom import distance

    print(
        distance.fit_distance(
            photos, distances, base or shipped_bundle(), out, skip_missing=skip_missing
        )
    )


@app.command()
def evaluate(
    data: Data,
    only: Annotated[
        list[EvaluationPart] | None, typer.Option(help="Run just this part. Repeatable.")
    ] = None,
    out: Annotated[Path, typer.Option(help="A folder for the tables and pictures.")] = Path(
        "build/evaluation"
    ),
    encoder: Annotated[
        EncoderName | None, typer.Option(help="[default: those in the model card]")
    ] = None,
) -> None:
    """Measure the shipped models, and reproduce the paper's and the thesis's tables."""
    _check()
    from facevalue_models.evaluation import report

    out.mkdir(parents=True, exist_ok=True)
    for part, tables in report.evaluate(
        data, encoder and encoder.value, [each.value for each in only or EvaluationPart], out
    ):
        (out / f"{part}.md").write_text(tables, "utf-8")
        print(tables, flush=True)


@app.command()
def rebuild(
    data: Data,
    only: Annotated[
        list[WeightsPart] | None, typer.Option(help="Rebuild just this part. Repeatable.")
    ] = None,
    encoder: Annotated[EncoderName | None, typer.Option(help="[default: all]")] = None,
) -> None:
    """Rebuild the shipped weights, in place, from the public data sets."""
    _check()
    from facevalue.bundle.locations import shipped_weights
    from facevalue_models import rebuild

    encoders = [each.value for each in ([encoder] if encoder else EncoderName)]
    rebuild.rebuild(data, shipped_weights(), encoders, only or list(WeightsPart))


def _check(out: Path | None = None, *, overwrite: bool = False) -> None:
    """What would otherwise fail only after the long part."""
    from facevalue.bundle.writing import check_destination
    from facevalue.errors import SetupError

    if not all(map(find_spec, ("pandas", "scipy", "sklearn", "torch", "trimesh"))):
        raise SetupError(
            'Training needs the `train` extra: pip install ".[train]" in the checkout.'
        )
    if out:
        check_destination(out)
        if out.exists() and any(out.iterdir()) and not overwrite:
            raise SetupError(f"{out} holds a bundle. Choose another --out, or pass --overwrite.")


def main() -> None:
    run(app)
