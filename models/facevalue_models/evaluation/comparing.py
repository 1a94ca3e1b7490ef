"""Whether a comparison's chances come true, and a retake gains what was promised."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from facevalue.arrays import Floats
from facevalue.errors import NoFaceError
from facevalue.imaging.encode import encode_plain
from facevalue.impressions.differences import Differences, covariance
from facevalue.impressions.scorer import Z_90
from facevalue.predictor import Predictor
from facevalue.schema import Face, Ranked
from facevalue_models import augment, parallel
from facevalue_models.datasets.fairface import read_fairface
from facevalue_models.datasets.omi import edited_faces
from facevalue_models.impressions.public_fit import PublicFit
from facevalue_models.markdown import table
from facevalue_models.quality.photos import studio_photos

_BANDS = (0.5, 0.6, 0.75, 0.9, 0.95, 1)
_MOST_FACES = 400  # of each set
_EDITED_PEOPLE = 10  # of each kind
_COPIED_PHOTOS = 20
_FACES_A_GROUP = 100
_TRAITS = ("trustworthy", "attractive", "dominant", "smart")


def comparing_tables(fit: PublicFit, predictor: Predictor, bundle: Path, data: Path) -> str:
    served = {each.name for each in predictor.traits().traits}
    strangers = {
        name: pd.concat(_rated_pairs(fit, Differences(bundle), name, served))
        for name in fit.corpus.studies
        if name != "fairface"
    }
    return "\n".join(
        [
            _calibration(strangers | _edited_pairs(predictor, data)),
            _copies(predictor, data),
            _smiles(predictor, data),
            _advice_by_group(predictor, data),
        ]
    )


def _rated_pairs(
    fit: PublicFit, differences: Differences, study: str, traits: set[str]
) -> Iterator[pd.DataFrame]:
    """Held-out faces that the same raters saw. No interval is widened for a warning here."""
    corpus = fit.corpus
    rows = np.flatnonzero((corpus.study == study) & fit.unseen)[:_MOST_FACES]
    correlation = differences.correlation(list(corpus.as_served[rows]))
    one, other = np.nonzero(np.triu(corpus.groups[rows][:, None] == corpus.groups[rows], 1))
    errors = fit.errors_by_domain()[int(study != corpus.study[0])]
    for trait, error in zip(corpus.traits, errors, strict=True):
        if trait in traits and corpus.means[trait].iloc[rows].notna().all():
            shared = covariance(np.full(len(rows), error), correlation)[one, other]
            scores, rated = (each[trait].to_numpy()[rows] for each in (fit.scores, corpus.means))
            yield _pairs(
                scores[one] - scores[other],
                np.sqrt(2 * (error**2 - shared)),
                rated[one] - rated[other],
            )


def _edited_pairs(predictor: Predictor, data: Path) -> dict[str, pd.DataFrame]:
    """OMI's edits have no ratings of their own, so each is given the mean for its kind."""
    means = pd.read_csv(data / "omi" / "validation_means.csv", index_col=[0, 1, 2])["response"]
    files = pd.DataFrame(
        [
            (path, path.parent.name, *path.stem.rsplit("_", 2))
            for path in edited_faces(data / "omi")
        ],
        columns=["path", "kind", "person", "trait", "level"],
    )
    tables = {}
    for kind, own in files.groupby("kind"):
        own, rows = own[own["person"].isin(own["person"].unique()[:_EDITED_PEOPLE])], []
        for (_, trait), levels in own.groupby(["person", "trait"]):
            best, *rest = predictor.compare(list(levels["path"]), traits=[trait]).ranking
            rated = means[kind, trait]
            rows += [
                (gap.points, (gap.high - gap.points) / Z_90, rated[best.index] - rated[each.index])
                for each in rest
                if (gap := each.behind_best)
            ]
        tables[f"omi's edits, {kind}"] = _pairs(*np.array(rows).T)
    return tables


def _pairs(points: Floats, error: Floats, rated: Floats) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "stated": stats.norm.cdf(abs(points) / error),
            "true": (1 + np.sign(points * rated)) / 2,
            "covered": abs(points - rated) <= Z_90 * error,
            "margin": Z_90 * error,
        }
    )


def _calibration(sets: dict[str, pd.DataFrame]) -> str:
    rows = []
    for name, pairs in sets.items():
        bands = pairs.groupby(pd.cut(pairs["stated"], _BANDS, include_lowest=True), observed=False)
        cells = [f"{each.stated:.0%}: {each.true:.0%}" for each in bands.mean().itertuples()]
        covered, margin = f"{pairs['covered'].mean():.0%}", f"{pairs['margin'].median():.1f}"
        rows.append([name, len(pairs), *cells, covered, margin])
    header = ["pairs", "n", *(f"to {each:.0%}" for each in _BANDS[1:]), "covered", "median margin"]
    return table("The leader's stated chance: how often it was rated higher", header, rows)


def _copies(predictor: Predictor, data: Path) -> str:
    photos = studio_photos(data, held_out=True)["path"].sample(_COPIED_PHOTOS, random_state=0)
    rows = []
    for name, change in augment.ROBUSTNESS_CHANGES.items():
        pairs = [[p, encode_plain(change(augment.picture_of(p.read_bytes())))] for p in photos]
        answers = [predictor.compare(each, traits=[trait]) for each in pairs for trait in _TRAITS]
        chances = [each.ranking[0].chance_best for each in answers]
        toss_ups = np.mean([each.verdict == "toss_up" for each in answers])
        rows.append([name, np.median(chances), max(chances), toss_ups])
    return table("A photo beside its copy", ["copy", "median chance", "most", "toss-ups"], rows)


def _smiles(predictor: Predictor, data: Path) -> str:
    sitters = [list(own["path"]) for _, own in studio_photos(data, held_out=True).groupby("person")]
    rows = []
    for trait in _TRAITS:
        rankings = [predictor.compare(each, traits=[trait]).ranking for each in sitters]
        found = pd.DataFrame([_second_place(*each) for each in rankings])
        advised = found.dropna()
        rows.append(
            [trait, len(advised), *advised[["promised", "gap"]].mean(), found.margin.median()]
        )
    header = ["trait", "advised", "promised gain", "real photo's gain", "median margin"]
    return table("London's held-out sitters, neutral and smiling", header, rows)


def _second_place(_: Ranked, second: Ranked) -> dict[str, float]:
    assert second.face
    assert second.behind_best
    tips = second.face.advice.tips if second.face.advice else []
    return {
        "promised": next((tip.gain for tip in tips if tip.factor == "smile"), np.nan),
        "gap": second.behind_best.points,
        "margin": second.behind_best.high - second.behind_best.points,
    }


def _advice_by_group(predictor: Predictor, data: Path) -> str:
    def face_in(path: Path) -> Face | None:
        try:
            return predictor.predict(path, max_faces=1, include=["advice"]).faces[0]
        except NoFaceError:
            return None

    photos = read_fairface(data / "fairface").query("test").groupby("race").head(_FACES_A_GROUP)
    faces = parallel.each(face_in, list(photos["path"]), "Advice")
    advised = pd.DataFrame(
        {"group": group} | {tip.factor: 1.0 for tip in face.advice.tips}
        for group, face in zip(photos["race"], faces, strict=True)
        if face and face.advice
    )
    shares = advised.fillna(0).groupby("group").mean()
    header = ["group", *shares.columns]
    return table("Share of FairFace's test faces given each tip", header, shares.itertuples())
