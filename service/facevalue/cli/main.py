"""The commands, and the small ones in full."""

import os
from typing import Annotated

import typer

from facevalue.cli import flags
from facevalue.cli.bundles import bundles, export
from facevalue.cli.predict import predict
from facevalue.cli.report import report
from facevalue.cli.running import new_app, run
from facevalue.cli.score import score
from facevalue.cli.stimuli import stimuli

app = new_app(
    "Predicts the first impressions that viewers form of a face: their biases, never what a "
    "person is. Start with `facevalue predict photo.jpg`."
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"facevalue {version('facevalue')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


app.command()(predict)
app.command()(score)
app.command()(report)
app.command()(stimuli)


@app.command()
def traits(
    as_json: flags.AsJson = False, model_dir: flags.ModelDir = None, encoder: flags.Encoder = None
) -> None:
    """List the traits that are always understood. Most other plain words work too."""
    from facevalue.cli.tables import print_json, print_traits
    from facevalue.predictor import Predictor

    with Predictor(
        flags.settings_from(model_dir=model_dir, encoder=encoder, threads=1)
    ) as predictor:
        (print_json if as_json else print_traits)(predictor.traits())


@app.command()
def serve(
    host: Annotated[str | None, typer.Option(help="[default: 127.0.0.1]")] = None,
    http_port: Annotated[int | None, typer.Option(help="[default: 8000]")] = None,
    grpc_port: Annotated[int | None, typer.Option(help="[default: 50051]")] = None,
    allow_unauthenticated: Annotated[
        bool,
        typer.Option(
            "--allow-unauthenticated", help="Serve beyond loopback without FACEVALUE_API_KEYS."
        ),
    ] = False,
    model_dir: flags.ModelDir = None,
    encoder: flags.Encoder = None,
) -> None:
    """Serve HTTP, gRPC and the web page. Every setting is also a FACEVALUE_* variable."""

    from facevalue.server.serve import serve as run_server

    ports = {"host": host, "http_port": http_port, "grpc_port": grpc_port}
    opt_out = allow_unauthenticated or None
    run_server(
        flags.settings_from(
            **ports, allow_unauthenticated=opt_out, model_dir=model_dir, encoder=encoder
        )
    )


app.command()(export)
app.command()(bundles)


def main() -> None:
    # Our products are small, and idle BLAS threads would spin against the encoder.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    run(app)
