"""The methods paragraph and its references, for what this report did."""

from importlib.metadata import version

from facevalue.report.comparison import Design
from facevalue.report.counting import Tally
from facevalue.report.inference import FEWEST_TO_TEST, WELCH_ALONE_FROM
from facevalue.report.options import Include
from facevalue.report.results import Results, items_in
from facevalue.report.study import Study
from facevalue.report.trend import STRETCHES
from facevalue.report.wording import counted, listed, named

_MOST_VIEWERS_NAMED = 3
_REFERENCES = {
    "Bell & McCaffrey": "Bell, R. M., & McCaffrey, D. F. (2002). Bias reduction in standard errors "
    "for linear regression with multi-stage samples. Survey Methodology, 28(2), 169\u2013181.",
    "Bryan": "Bryan, R. (n.d.). Distance based visual cues to interpersonal trust. Thesis, "
    "California Institute of Technology.",
    "Hedges": "Hedges, L. V. (1981). Distribution theory for Glass\u2019s estimator of effect size "
    "and related estimators. Journal of Educational Statistics, 6(2), 107\u2013128.",
    "Holm": "Holm, S. (1979). A simple sequentially rejective multiple test procedure. "
    "Scandinavian Journal of Statistics, 6(2), 65\u201370.",
    "Peterson": "Peterson, J. C., Uddenberg, S., Griffiths, T. L., Todorov, A., & Suchow, J. W. "
    "(2022). Deep models of superficial face judgments. Proceedings of the National Academy of "
    "Sciences, 119(17), e2115228119.",
    "Virtanen": "Virtanen, P., et al. (2020). SciPy 1.0: Fundamental algorithms for scientific "
    "computing in Python. Nature Methods, 17, 261\u2013272.",
    "Welch": "Welch, B. L. (1947). The generalization of \u2018Student\u2019s\u2019 problem when "
    "several different population variances are involved. Biometrika, 34, 28\u201335.",
    "Yu & Suchow": "Yu, Y., & Suchow, J. W. (2022). Deep tensor factorization models of first "
    "impressions. NeurIPS Workshop on Shared Visual Representations in Human and Machine "
    "Intelligence.",
}
_UNPAIRED = (
    "Independent groups were compared by Welch\u2019s t test (Welch, 1947), with fewer degrees "
    "of freedom for clearly skewed scores. Where a group had "
    f"under {WELCH_ALONE_FROM} members, a t test on the variance pooled over all groups had to "
    "agree, and the wider interval is given."
)
_TESTS = {
    Design.PHOTOS: _UNPAIRED,
    Design.PEOPLE: _UNPAIRED,
    Design.PAIRED_PHOTOS: "Scores of the same photos were compared by paired t tests.",
    Design.PAIRED_PEOPLE: "Groups that showed the same people were compared by paired t tests, on "
    "the people in both.",
    Design.FEW_PEOPLE: f"Where a group showed under {FEWEST_TO_TEST} people, photos were compared "
    "within each person by regression, so those results hold for these people only.",
}


def methods(study: Study, tally: Tally) -> tuple[str, list[str]]:
    sentences = [*_scoring(study), *_counting(study, tally), *_testing(study)]
    paragraph = " ".join(dict.fromkeys(sentences))
    return paragraph, [entry for key, entry in _REFERENCES.items() if key in paragraph]


def viewer_in_words(results: Results, audience: str) -> str:
    viewers = results.viewers[audience]
    if "viewer_given" not in results.recorded:
        return "a viewer whom the table does not record"
    if len(viewers) > _MOST_VIEWERS_NAMED:
        return f"viewers who differ from row to row in {listed(viewer_fields(viewers))}"
    described = (
        f"a viewer with {each.replace('=', ' ').replace(';', ', ')}"
        if each
        else "the average viewer"
        for each in viewers
    )
    return listed(described, "or")


def viewer_fields(viewers: list[str]) -> list[str]:
    return list(dict.fromkeys(item.partition("=")[0] for item in items_in(filter(None, viewers))))


def _scoring(study: Study) -> list[str]:
    results = study.results
    versions = listed(results.rows["model_version"].unique())
    traits = listed(
        named(each) + (" in years" if each.unit == "years" and not each.reading else "")
        for each in study.outcomes
        if not each.is_distance
    )
    audiences = listed(
        viewer_in_words(results, name) + (f" (“{name}”)" if len(results.viewers) > 1 else "")
        for name in results.viewers
    )
    sentences = [
        f"We scored {counted(results.files, 'file')} with facevalue (model {versions}; "
        f"report by version {version('facevalue')}), which follows Yu & Suchow (2022), and "
        "whose shipped models are trained chiefly on the ratings of Peterson et al. (2022).",
        f"It predicted the mean rating for {traits or 'each trait'} from {audiences}.",
        "Scores run from 0 to 100, and describe viewers\u2019 first impressions, not the "
        "people shown.",
        "Camera distance was estimated from each face\u2019s perspective, after Bryan (n.d.), or "
        "from the lens where that was known, and was compared on a logarithmic scale.",
    ]
    if inferred := [each.name for each in results.traits if each.basis == "inferred"]:
        sentences.insert(2, f"The model infers {listed(inferred)} without direct ratings.")
    if shifts := results.shifts:
        sentences.append(
            f"Each photo\u2019s main face was also warped ({listed(shifts)}) and scored again."
        )
    return sentences


def _counting(study: Study, tally: Tally) -> list[str]:
    include, fates = study.options.include, tally.fates
    faces = (
        "every face"
        if Include.BYSTANDERS in include
        else "each photo\u2019s main subject (the largest face, unless a point named another)"
    )
    left_out = [
        counted(count, *words)
        for count, words in (
            (fates["failed"], ("file that gave no score", "files that gave no score")),
            (fates["bystander"], ("other face",)),
            (fates["warned"], ("face that could not be judged", "faces that could not be judged")),
            (fates["copy"], ("copy of another picture", "copies of other pictures")),
        )
        if count
    ]
    sentences = [
        f"We counted {faces}"
        + (f" and left out {listed(left_out)}" if left_out else "")
        + f", which gave {counted(fates['counted'], 'face')}."
    ]
    if fates["copy"] and study.by_group:
        sentences.append("A picture that was in several groups counted once in each.")
    if study.sample.person is not None:
        sentences.append(
            "Each person\u2019s photos in a group were averaged, so that people were the "
            "unit of analysis."
        )
    elif Include.BYSTANDERS in include:
        sentences.append("The faces in a photo were averaged.")
    if len(study.results.viewers) > 1 and (study.by_group or study.over_time):
        sentences.append("Groups and trends were tested on the mean over the audiences.")
    return sentences


def _testing(study: Study) -> list[str]:
    if not study.tests:
        return []
    designs = {design for question in study.group_questions for design in question.designs}
    sentences = [words for design, words in _TESTS.items() if design in designs]
    if designs:
        sentences.append(
            f"Groups of under {FEWEST_TO_TEST} were not tested. The effect size of a difference is "
            "g (Hedges, 1981), on the standard deviation within the two groups."
        )
    if any(question.changes for question in study.trend_questions):
        sentences.append(
            "Trends are least-squares lines on the date, within people where they recurred, with "
            f"errors clustered by photo or person. Where up to {STRETCHES} stretches of time "
            "seemed to differ, errors were also clustered by those, and doubled in variance if "
            "they clearly did. A trend\u2019s effect size is its whole change in standard "
            "deviations."
        )
    if study.by_group or study.over_time:
        sentences.append(
            "Adjusted figures come from regressions that add "
            f"{listed(study.outcomes[0].covariates)}. Regressions use the widest of the ordinary "
            "and the robust intervals (Bell & McCaffrey, 2002)."
        )
    sentences.append("Tests were two-sided and used SciPy (Virtanen et al., 2020).")
    if study.tests > 1:
        sentences.append(
            f"All {study.tests:,} were corrected together for a family-wise error of 5% (Holm, "
            "1979), with equal weight for each measure in each comparison. We give the corrected p "
            "values, and 95% intervals widened to the level at which that procedure stopped."
        )
    return [
        *sentences,
        "Intervals allow for the sampling of photos, not for the model\u2019s error.",
    ]
