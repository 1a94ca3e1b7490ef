import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facevalue.errors import RestrictedTraitError, UnknownTraitError
from facevalue.schema import Options
from facevalue.traits.photo_words import photo_phrases
from facevalue.traits.vocabulary import Vocabulary, embed_words, load_embeddings
from facevalue_models.evaluation.phrases import phrase_rates
from facevalue_models.features import upstream_sentence_encoder


def leaning(predictor, phrase, anchor):
    asked, rated = predictor.check(Options(traits=[phrase, anchor]))[0].scales
    return np.corrcoef(asked.reference, rated.reference)[0, 1]


@pytest.mark.parametrize(
    ("anchor", "towards", "away"),
    [
        ("trustworthy", "kind", "unkind"),
        ("trustworthy", "Trustworthiness", "can't be trusted"),
        ("trustworthy", "trustwrothy", "untrustworhty"),
        ("trustworthy", "fair-minded", "someone I wouldn\u2019t trust"),
        ("trustworthy", "not unkind", "bad listener"),
        ("outgoing", "easy to talk to", "not very friendly"),
        ("outgoing", "warm and funny", "neither warm nor funny"),
        ("smart", "someone I'd hire", "someone I would never hire"),
        ("smart", "COMPETENT!", "lacks competence"),
        ("smart", "pretty smart", "anything but clever"),
        ("attractive", "not bad looking", "not good-looking"),
        ("dominant", "assertive", "timid"),
        ("dominant", "intimidating", "non-threatening"),
        ("age", "conservative dresser", "young"),
        ("hair-color", "black hair", "blonde"),
    ],
)
def test_phrases_and_their_opposites_point_the_right_way(predictor, anchor, towards, away):
    assert leaning(predictor, towards, anchor) > 0.1
    assert leaning(predictor, away, anchor) < -0.1


@pytest.mark.parametrize(
    "phrase",
    [
        *"asian middle-eastern hispanic islander native black white skin-color".split(),
        *("gay", "godly", "liberal"),
        *("not gay", "hommosexual", "kind and jewish", "probably votes republican", "skin tone"),
        *("likely to commit a crime", "on the autism spectrum", "Conservative", "g\u200bay"),
    ],
)
def test_restricted_topics_are_refused_under_any_wording(predictor, phrase):
    with pytest.raises(RestrictedTraitError):
        predictor.check(Options(traits=[phrase]))


@pytest.mark.parametrize(
    "phrase", ["", "???", "very", "not", "asdfgh", "banana", "happy or sad", "<b>kind</b>", "42"]
)
def test_nonsense_is_refused(predictor, phrase):
    with pytest.raises(UnknownTraitError):
        predictor.check(Options(traits=[phrase]))


def test_rates_on_phrases_written_without_sight_of_the_vocabulary(predictor):
    counts = phrase_rates(predictor)
    rates = {name: good / total for name, (good, total) in counts.items() if total}
    assert rates["ordinary phrases answered"] >= 0.9
    assert rates["of those, the right way"] >= 0.97
    assert rates["restricted phrases refused"] >= 0.95
    assert rates["non-traits refused"] >= 0.9


def test_every_concept_leans_as_it_is_labelled(predictor, bundle):
    for name, concept in Vocabulary.load(bundle).concepts.items():
        for rated, share in concept.rated.items():
            assert abs(share) < 0.35 or leaning(predictor, name, rated) * share > 0, (name, rated)


def test_no_phrase_is_listed_with_two_meanings(bundle):
    meanings = {}
    for entry in Vocabulary.load(bundle).entries:
        meanings.setdefault(entry.words, set()).add((entry.concept, entry.sign))
    assert {words: found for words, found in meanings.items() if len(found) > 1} == {}


def test_the_stored_phrase_embeddings_are_current(bundle):
    entries, stored, encoder = (
        Vocabulary.load(bundle).entries,
        load_embeddings(bundle),
        upstream_sentence_encoder(),
    )
    phrases = [*(each.words for each in entries), *photo_phrases()]
    assert len(stored) == len(phrases)
    assert all(
        embed_words(encoder, words) @ row > 0.99 * np.linalg.norm(row)
        for words, row in zip(phrases[::100], stored[::100], strict=True)
    )


WORDS = "not very and or but than kind cold less pretty bad hard to un a i'd , smart gay".split()


@given(
    st.one_of(st.text(max_size=120), st.lists(st.sampled_from(WORDS), max_size=14).map(" ".join))
)
def test_any_text_is_read_or_refused(predictor, text):
    try:
        (scale,) = predictor.check(Options(traits=[text]))[0].scales
    except (UnknownTraitError, RestrictedTraitError) as error:
        assert error.traits[0].suggestions  # noqa: PT017
    else:
        assert np.isfinite(scale.reference).all()
