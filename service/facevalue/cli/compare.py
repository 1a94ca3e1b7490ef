"""`facevalue predict` with several photos."""

from pathlib import Path

from facevalue.cli import tables
from facevalue.cli.running import complain, explain, printable
from facevalue.errors import FaceValueError
from facevalue.imaging.inputs import image_bytes
from facevalue.parallel import map_on_cores
from facevalue.pipeline.ranking import Entry, for_each_photo
from facevalue.predictor import Predictor
from facevalue.problems import problem_of
from facevalue.quality.wording import in_words
from facevalue.schema import Comparison, Face, Options, Problem, Ranked

_MOST_EXPLAINED = 20


def rank_files(
    predictor: Predictor, photos: list[Path], options: Options, *, as_json: bool
) -> bool:
    """Any number of them. Says whether all could be used."""
    each = for_each_photo(options)

    def attempt(photo: Path) -> Entry | FaceValueError | OSError:
        try:
            return Entry.of(predictor.run(image_bytes(photo), each))
        except (FaceValueError, OSError) as error:
            return error.with_traceback(None)  # which would keep the photo

    outcomes: list[Entry | Problem] = []
    for photo, outcome in zip(photos, map_on_cores(attempt, photos), strict=True):
        if not isinstance(outcome, Entry):
            complain(explain_for(photo, outcome))
        outcomes.append(outcome if isinstance(outcome, Entry) else problem_of(outcome))
    comparison = predictor.rank(outcomes, options)
    if as_json:
        tables.print_json(comparison)
    else:
        _print_comparison(comparison, photos)
    return all(isinstance(each, Entry) for each in outcomes)


def explain_for(photo: Path, error: FaceValueError | OSError) -> str:
    return ("" if isinstance(error, OSError) else f"{photo}: ") + explain(error)


def _print_comparison(comparison: Comparison, photos: list[Path]) -> None:
    rows = [(str(photos[each.index]), each, each.face) for each in comparison.ranking if each.face]
    if not rows:
        return
    traits = [tables.describe_trait(each) for each in rows[0][2].impressions]
    scores = [*traits, "distance"]
    if ranked := [row for row in rows if not row[1].set_aside]:
        print(f"The largest face in each photo, most {printable(traits[0])} first:")
        tables.print_table(
            ["photo", "chance best", "behind (90% interval)", *scores, ""],
            [[name, *_standing(each), *_scores(face)] for name, each, face in ranked],
        )
    if others := [row for row in rows if row[1].set_aside]:
        print("Not ranked, because they cannot be judged:")
        tables.print_table(
            ["photo", *scores, "why"], [[name, *_scores(face)] for name, _, face in others]
        )
    print(f"\n{comparison.summary}\n")
    for row in rows[:_MOST_EXPLAINED]:
        _print_why(*row)
    print(tables.CAUTION)


def _standing(ranked: Ranked) -> list[str]:
    gap = ranked.behind_best
    behind = f"{gap.points:.1f} ({gap.low:.1f} to {gap.high:.1f})" if gap else ""
    return [f"{ranked.chance_best:.0%}", behind]


def _scores(face: Face) -> list[str]:
    scores = map(tables.describe_score, face.impressions)
    return [*scores, tables.describe_distance(face.distance), in_words(face.warnings)]


def _print_why(name: str, ranked: Ranked, face: Face) -> None:
    print(f"{printable(name)}: {ranked.summary}")
    for reason in ranked.reasons:
        print(f"    {reason.text} ({reason.points:+.1f} points)")
    if face.advice and face.advice.tips:
        print(f"  {face.advice.summary}")
        tables.print_tips(face.advice)
    print()
