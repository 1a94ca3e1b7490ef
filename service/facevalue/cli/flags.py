"""Options that several commands share, and what they come to."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperGroup

from facevalue.bundle.shipped import ENCODER_NAMES

if TYPE_CHECKING:
    from facevalue.settings import Settings


EncoderName = StrEnum("EncoderName", ENCODER_NAMES)  # type: ignore[misc]
MethodName = StrEnum("MethodName", ["appearance", "shape"])

_WARP_FLAGS = ("--trust-shift", "--shift", "--distance")

ModelDir = Annotated[
    Path | None, typer.Option(help="A prepared bundle, instead of the shipped one.")
]
Encoder = Annotated[
    EncoderName | None, typer.Option(help="Which shipped bundle to use. [default: fast]")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
Traits = Annotated[
    list[str] | None,
    typer.Option(
        "--trait", "-t", help="A trait in plain words. Repeat it, or use commas, for several."
    ),
]
Age = Annotated[float | None, typer.Option(help="The viewer's age.")]
Gender = Annotated[str | None, typer.Option(help="The viewer's gender.")]
Region = Annotated[str | None, typer.Option(help="The viewer's country or world region.")]
ViewerFields = Annotated[
    list[str] | None,
    typer.Option("--viewer", metavar="FIELD=VALUE", help="Any other viewer field of the bundle."),
]
FocalLength = Annotated[
    float | None, typer.Option("--focal-length", help="The lens, as on 35 mm film; overrides EXIF.")
]
MaxFaces = Annotated[
    int | None, typer.Option(help="The most faces to score in a photo. [default: 10]")
]
MinFacePx = Annotated[int | None, typer.Option(help="Pass over smaller faces. [default: 20]")]
TrustShift = Annotated[
    float | None, typer.Option(help="Warp to look more (up to 2) or less (down to -2) trustworthy.")
]
Shifts = Annotated[
    list[str] | None,
    typer.Option("--shift", metavar="TRAIT=AMOUNT", help="The same warp for another trait."),
]
WarpDistance = Annotated[
    float | None, typer.Option("--distance", help="Warp to look shot from this many metres.")
]
Hold = Annotated[
    list[str] | None,
    typer.Option(metavar="TRAIT", help="A trait to keep level during a shift. Repeatable."),
]
Method = Annotated[
    MethodName | None,
    typer.Option(help="Shift shape and shading, or shape alone. [default: appearance]"),
]
FromDistance = Annotated[
    float | None,
    typer.Option(help="With --distance: the metres it was shot from. [default: our estimate]"),
]


class Commands(TyperGroup):
    """Refuses a flag that takes one value and is given twice, where Click would keep the last."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            its = command.context_class(command, parent=ctx, info_name=name)
            given: list[Any] = command.make_parser(its).parse_args(list(rest))[2]
            for flag, count in Counter(given).items():
                if count > 1 and not (flag.multiple or flag.is_flag):
                    raise typer.BadParameter(_twice("it", flag.opts[0]), its, flag)
        return name, command, rest


def _twice(what: str, flag: str) -> str:
    advice = " For several levels, use `facevalue stimuli`." if flag in _WARP_FLAGS else ""
    return f"{what} is given more than once.{advice}"


def settings_from(**given: Any) -> "Settings":
    from facevalue.settings import overridden

    return overridden(**given)


def trait_list(traits: list[str] | None) -> list[str]:
    return list(
        dict.fromkeys(
            part.strip() for each in traits or () for part in each.split(",") if part.strip()
        )
    )


def all_pairs(texts: Iterable[str] | None, flag: str) -> list[tuple[str, str]]:
    split = [text.rpartition("=") for text in texts or ()]
    if not all(name.strip() for name, _, _ in split):
        raise typer.BadParameter("write it as NAME=VALUE.", param_hint=flag)
    return [(name.strip(), value.strip()) for name, _, value in split]


def pairs(texts: Iterable[str] | None, flag: str) -> dict[str, str]:
    found = all_pairs(texts, flag)
    for name, count in Counter(name.casefold() for name, _ in found).items():
        if count > 1:
            raise typer.BadParameter(_twice(repr(name), flag), param_hint=flag)
    return dict(found)


def number(text: str, flag: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise typer.BadParameter("the amount must be a number.", param_hint=flag) from None


def viewer(
    age: float | None, gender: str | None, region: str | None, others: list[str] | None
) -> dict[str, Any]:
    named = {"age": age, "gender": gender, "region": region}
    given = {name: value for name, value in named.items() if value is not None}
    fields = pairs(others, "--viewer")
    for name in given.keys() & map(str.casefold, fields):
        raise typer.BadParameter(f"--{name} gives that field too.", param_hint="--viewer")
    return given | fields


def warp(
    trust_shift: float | None,
    shifts: list[str] | None,
    distance: float | None,
    hold: list[str] | None = None,
    method: MethodName | None = None,
    from_distance: float | None = None,
) -> dict[str, Any] | None:
    amounts = {name: number(each, "--shift") for name, each in pairs(shifts, "--shift").items()}
    if trust_shift is not None and "trustworthy" in map(str.casefold, amounts):
        raise typer.BadParameter(_twice("'trustworthy'", "--shift"), param_hint="--shift")
    shifted = trust_shift is not None or bool(amounts)
    fields = warp_manner(hold, method, from_distance, shifted=shifted, moved=distance is not None)
    if not shifted and distance is None:
        return None
    return {"trust_shift": trust_shift, "shifts": amounts, "distance_m": distance} | fields


def warp_manner(
    hold: list[str] | None,
    method: MethodName | None,
    from_distance: float | None,
    *,
    shifted: bool,
    moved: bool,
) -> dict[str, Any]:
    """The fields that say how a warp is made. One that would do nothing is refused."""
    if (hold or method) and not shifted:
        flag = "--hold" if hold else "--method"
        raise typer.BadParameter("it needs --trust-shift or --shift.", param_hint=flag)
    if from_distance is not None and not moved:
        raise typer.BadParameter("it needs --distance.", param_hint="--from-distance")
    return {
        "hold": trait_list(hold),
        "method": (method or MethodName.appearance).value,
        "from_distance_m": from_distance,
    }
