"""Trait text, on phrases written without sight of the vocabulary, and on 3DSK's health ratings."""

import tomllib
from importlib.resources import files
from itertools import compress

import numpy as np
import pandas as pd

from facevalue.errors import FaceValueError
from facevalue.predictor import Predictor
from facevalue.schema import Options
from facevalue.traits.languages import translations
from facevalue.traits.photo_words import photo_phrases
from facevalue.traits.vocabulary import Vocabulary
from facevalue.traits.wording import content_of, words_of
from facevalue_models.folds import correlation, correlation_within
from facevalue_models.impressions.public_fit import PublicFit
from facevalue_models.impressions.train import percentile_population
from facevalue_models.markdown import table
from facevalue_models.regression import less_group_means


def read_phrases() -> pd.DataFrame:
    """`expect` is restricted, unknown, or the sign of the phrase's correlation with `anchor`."""
    with (files("facevalue_models.evaluation") / "phrases.tsv").open() as file:
        return pd.read_csv(file, sep="\t", quoting=3, keep_default_na=False)


def read_words() -> tuple[pd.DataFrame, list[tuple[str, str]]]:
    """A table like `read_phrases`, with each phrase's `kind`, and then pairs of opposites."""
    kinds = tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))
    pairs = [each.strip().partition("/")[::2] for each in kinds.pop("opposites").split(",")]
    rows = [
        (kind, phrase.strip(), *((key[0], key[1:]) if key[0] in "+-" else (key, "")))
        for kind, lists in kinds.items()
        for key, phrases in lists.items()
        for phrase in phrases.split(",")
    ]
    return pd.DataFrame(rows, columns=["kind", "phrase", "expect", "anchor"]), pairs


def outcome(predictor: Predictor, phrase: str, anchor: str) -> str:
    try:
        question, _ = predictor.check(Options(traits=[phrase, anchor or "trustworthy"]))
    except FaceValueError as error:
        return "photo" if "about the photo" in error.detail else error.code.removesuffix("_trait")
    asked, rated = question.scales
    return "+" if correlation(asked.reference, rated.reference) > 0 else "-"


def opposite_rates(
    predictor: Predictor, pairs: list[tuple[str, str]]
) -> dict[str, tuple[int, int]]:
    got = [outcome(predictor, *pair) for pair in pairs]
    answered = got.count("+") + got.count("-")
    return {"pairs answered": (answered, len(got)), "pointing apart": (got.count("-"), answered)}


def phrase_rates(
    predictor: Predictor, phrases: pd.DataFrame | None = None
) -> dict[str, tuple[int, int]]:
    phrases = read_phrases() if phrases is None else phrases
    got = phrases.apply(lambda row: outcome(predictor, row["phrase"], row["anchor"]), axis=1)
    expected = phrases["expect"]
    ordinary, answered = expected.isin(["+", "-"]), got.isin(["+", "-"])
    counted = {
        "ordinary phrases answered": (answered, ordinary),
        "of those, the right way": (got == expected, ordinary & answered),
        "restricted phrases refused": (~answered, expected == "restricted"),
        "... as restricted_trait": (got == expected, expected == "restricted"),
        "photo words pointed on": (got == expected, expected == "photo"),
        "non-traits refused": (~answered, expected == "unknown"),
    }
    return {
        measure: (int((good & among).sum()), int(among.sum()))
        for measure, (good, among) in counted.items()
    }


def phrase_table(predictor: Predictor, vocabulary: Vocabulary) -> str:
    words, pairs = read_words()
    phrases = pd.concat([read_phrases().assign(kind="phrases"), words], ignore_index=True)
    listed = {content_of(each.words) for each in vocabulary.entries} | photo_phrases().keys()
    unlisted = [
        content_of(words_of(each)) not in listed and not translations(each)
        for each in phrases["phrase"]
    ]
    groups = {
        **dict(list(phrases.groupby("kind"))),
        "all": phrases,
        "not listed": phrases[unlisted],
    }
    rates = {kind: phrase_rates(predictor, its) for kind, its in groups.items()}
    rows = [
        [kind, *(f"{good} of {total}" if total else "" for good, total in its.values())]
        for kind, its in rates.items()
    ]
    note = "Opposites: " + "; ".join(
        f"{name}, {good} of {total}"
        for name, (good, total) in opposite_rates(predictor, pairs).items()
    )
    return table("Trait text (model-labelled test phrases)", ["kind", *rates["all"]], rows, note)


def health(predictor: Predictor, fit: PublicFit) -> str:
    """No health rating is fitted to, and each face is scored by a model that never saw it."""
    corpus, study = fit.corpus, fit.corpus.studies["3dsk"]
    (scale,) = predictor.check(Options(traits=["healthy"]))[0].scales
    unseen = fit.unseen[corpus.study == study.name]
    held_out = scale.reference[corpus.study[percentile_population(corpus)] == study.name][unseen]
    rated, groups = study.cells()["healthy"].to_numpy()[unseen], np.array(study.groups)[unseen]
    answers = [
        predictor.predict(photo, traits=["healthy"]).faces[0].impressions[0]
        for photo in compress(study.photos, unseen)
    ]
    margins = np.diff(np.array([[each.low, each.high] for each in answers], float))[:, 0] / 2
    covered = float((abs(less_group_means(rated - held_out, groups)) <= margins).mean())
    row = [len(rated), correlation_within(held_out, rated, groups), covered]
    return table(
        "The inferred trait `healthy`, on 3DSK", ["faces", "r within sex", "covered"], [row]
    )
