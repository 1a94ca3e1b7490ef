"""Runs a command so that whatever goes wrong is one line, with no traceback."""

import os
import sys

import typer

from facevalue.cli.flags import Commands


def new_app(summary: str) -> typer.Typer:
    return typer.Typer(
        cls=Commands,
        help=summary,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def run(app: typer.Typer) -> None:
    try:
        app()
    except Exception as error:
        if os.environ.get("FACEVALUE_TRACEBACK"):
            raise
        complain(explain(error))
        sys.exit(1)


def complain(message: str) -> None:
    print(f"error: {printable(message)}", file=sys.stderr)


def printable(text: str) -> str:
    """A file name or trait cannot move the cursor or start a line of its own."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def explain(error: Exception) -> str:
    from pydantic import ValidationError

    from facevalue.errors import FaceValueError, SetupError

    match error:
        case FaceValueError():
            return f"{error.detail} ({error.code})"
        case SetupError():
            return str(error)
        case ValidationError():
            return "; ".join(
                f"FACEVALUE_{each['loc'][0]}".upper() + f": {each['msg']}"
                for each in error.errors()
            )
        case OSError(strerror=str(reason)):
            return f"{error.filename}: {reason}." if error.filename else f"{reason}."
        case ModuleNotFoundError():
            return f"{error}. Reinstall facevalue, with the extras that this command needs."
    return f"unexpected {type(error).__name__}. Set FACEVALUE_TRACEBACK=1 to see where."
