"""Results as text for a terminal."""

import sys

import msgspec
from rich.console import Console
from rich.table import Column, Table

from facevalue.cli.running import printable
from facevalue.impressions.spelling import slug
from facevalue.quality.wording import in_words
from facevalue.schema import (
    Advice,
    Distance,
    DistanceSweep,
    Face,
    Impression,
    Measures,
    Prediction,
    TraitList,
    Warp,
)

CAUTION = "Scores (0-100) predict viewers' first impressions, not what a person is."


def print_json(value: msgspec.Struct) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")


def print_traits(listed: TraitList) -> None:
    rows = [
        [
            each.name,
            each.basis,
            "yes" if each.warpable else "",
            ", ".join(each.demographics),
            each.description,
        ]
        for each in listed.traits
    ]
    print_table(["trait", "basis", "warp", "viewer fields", ""], rows)


def print_predictions(predictions: list[Prediction]) -> None:
    for prediction in predictions:
        for number, face in enumerate(prediction.faces):
            print(f"{prediction.id}, face {number} (of {prediction.faces_found})")
            _print_face(face)
        if prediction.warp:
            _print_warp(prediction.warp)
    print(CAUTION)


def print_tips(advice: Advice) -> None:
    for tip in advice.tips:
        print(f"    {tip.text}" + f" ({tip.gain:+.1f} points)" * (tip.gain > 0))


def describe_trait(impression: Impression) -> str:
    """With how it was read, if that is not plain."""
    same = slug(impression.read_as) == slug(impression.trait)
    return impression.trait + f" (read as {impression.read_as})" * (not same)


def describe_score(impression: Impression) -> str:
    return "withheld" if impression.withheld else f"{impression.score:.1f}"


def describe_distance(distance: Distance) -> str:
    return f"{distance.meters:.2f} m ({distance.low:.2f} to {distance.high:.2f})"


def describe_measures(measures: Measures) -> list[str]:
    given = (each for each in msgspec.structs.asdict(measures).items() if each[1] is not None)
    return [
        f"{name.replace('_', ' ')} {value:.{3 if name == 'frame_share' else 2}f}"
        for name, value in given
    ]


def _print_face(face: Face) -> None:
    if face.warnings:
        print(f"  Warning: {in_words(face.warnings)}.")
    _print_impressions(face.impressions)
    print(f"  {', '.join(describe_measures(face.measures))}")
    print(
        f"  distance {describe_distance(face.distance)}, {face.distance.zone} zone, from "
        f"{face.distance.method}"
    )
    print(
        f"  pitch {face.pose.pitch:+.0f}, yaw {face.pose.yaw:+.0f}, roll {face.pose.roll:+.0f} "
        "degrees"
    )
    if face.advice:
        print(f"  For {printable(face.impressions[0].trait)}: {face.advice.summary}")
        print_tips(face.advice)
    print()
    if face.distance_sweep:
        _print_sweep(face.distance_sweep)


def _print_warp(warp: Warp) -> None:
    print("After the warp")
    for trait, shift in warp.reached_shifts.items():
        print(f"  {printable(trait)} shifted by {shift:+.1f}")
    if warp.reached_distance_m:
        print(f"  as from {warp.reached_distance_m} m, starting from {warp.from_distance_m} m")
    _print_impressions(warp.impressions)


def _print_sweep(sweep: DistanceSweep) -> None:
    rows = []
    for point in sweep.points:
        label = f"{point.distance_m} m" + " (best)" * (point.distance_m == sweep.best_distance_m)
        if point.reached_distance_m not in (None, point.distance_m):
            label += f" (reached {point.reached_distance_m} m)"
        rows.append([label, *map(describe_score, point.impressions)])
    impressions = sweep.points[0].impressions
    print_table(["as from", *map(describe_trait, impressions)], rows)
    if sweep.best_distance_m is None and not impressions[0].withheld:
        print("  No distance is clearly best.")


def _print_impressions(impressions: list[Impression]) -> None:
    rows = [
        [describe_trait(each), "withheld", "", "", "not given for a child's face"]
        if each.withheld
        else [
            describe_trait(each),
            f"{each.score:.1f}",
            f"{each.low:.0f} to {each.high:.0f}",
            str(each.percentile),
            each.basis,
        ]
        for each in impressions
    ]
    print_table(["trait", "score", "90% interval", "percentile", "basis"], rows)


def print_table(header: list[str], rows: list[list[str]]) -> None:
    table = Table(
        *(Column(printable(name), overflow="fold") for name in header),
        box=None,
        padding=(0, 0, 0, 2),
    )
    for row in rows:
        table.add_row(*map(printable, row))
    width = None if sys.stdout.isatty() else 1000
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)
