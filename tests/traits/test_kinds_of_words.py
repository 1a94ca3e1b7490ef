"""The kinds of text that are easily misread."""

import shutil
import tomllib

import msgspec
import numpy as np
import pytest

from facevalue.errors import FaceValueError, RestrictedTraitError, UnknownTraitError
from facevalue.impressions.fusion_info import FusionInfo, Output
from facevalue.schema import Measures, Options
from facevalue.traits.dictionary import WORDS_FOLDER
from facevalue.traits.photo_words import photo_phrases
from facevalue.traits.reader import Traits
from facevalue.traits.vocabulary import VOCABULARY_FILE, Vocabulary, save_embeddings
from facevalue.traits.word_forms import opposite_forms
from facevalue_models.evaluation.phrases import opposite_rates, phrase_rates, read_words
from facevalue_models.features import upstream_sentence_encoder

ABOUT_THE_PHOTO = ("blurry", "well lit", "eyes closed", "surprised", "sunglasses")


def scale_of(predictor, text):
    return predictor.check(Options(traits=[text]))[0].scales[0]


def reading(predictor, text):
    try:
        return scale_of(predictor, text).label
    except FaceValueError as error:
        return error.code


def readings(predictor, expected):
    return {text: reading(predictor, text) for text in expected}


def test_only_what_is_no_word_is_corrected(predictor):
    expected = {
        "outsider": "not outgoing",
        "hippy": "not typical",
        "unambiguous": "honest",
        "stinky": "not well-groomed",
        "goated": "charismatic",
        "threatened": "nervous",
        "hapy": "happy",
        "freindly": "friendly",
        "dominent": "dominant",
        "untrustworhty": "not trustworthy",
    } | dict.fromkeys(("hippo", "cutter", "smelt", "brace", "onesto", "sharpie"), "unknown_trait")
    assert readings(predictor, expected) == expected


def test_slang_and_occupations(predictor):
    expected = {
        **dict.fromkeys(("stupid hot", "crazy beautiful", "killer smile", "hot af"), "attractive"),
        "lowkey cute": "cute",
        "wicked smart": "smart",
        "not insanely smart": "not smart",
        "stupid and hot": "not smart and attractive",
        "stupid doctor": "unknown_trait",
        "payroll manager": "leader",
        "less than honest": "not honest",
        "more than happy": "happy",
        "quietly confident": "confident",
        "green flag": "trustworthy",
        "software engineer": "technical",
        "looks like a doctor": "competent",
        "a friendly photo": "friendly",
        "black shirt": "unknown_trait",
        "sharp nose": "unknown_trait",
        "crazy religious": "restricted_trait",
        "black guy": "restricted_trait",
    }
    assert readings(predictor, expected) == expected


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("well lit", "measures.brightness"),
        ("bien iluminada", "measures.brightness"),
        ("not blurry", "measures.sharpness"),
        ("smart and in focus", "measures.sharpness"),
        ("her eyes are closed", "measures.eyes_open"),
        ("fake smile", "measures.smile"),
        ("white teeth", "measures.smile"),
        ("surprised", "measures.eyes_open"),
        ("cartoon", "not_a_photo"),
        ("unflattering", "warnings"),
        ("a really dull picture", "measures"),
    ],
)
def test_words_about_the_photo_point_to_its_measures(predictor, text, field):
    with pytest.raises(UnknownTraitError, match=field) as refusal:
        scale_of(predictor, text)
    assert "photo" in refusal.value.traits[0].reason


def test_every_measure_is_pointed_to():
    told = " ".join(photo_phrases().values())
    assert all(f"`measures.{name}`" in told for name in Measures.__struct_fields__)


def test_each_pole_has_its_name(predictor):
    expected = {
        "gender": "masculine",
        "feminine": "feminine",
        "not feminine": "masculine",
        "skinny": "thin",
        "weight": "heavy",
        "blonde": "light-haired",
        "elderly": "age in years",
        "not old": "young",
        "clean-shaven": "beardless",
        "girly and youthful": "feminine and young",
    }
    assert readings(predictor, expected) == expected


def test_every_reading_can_be_typed_back(predictor):
    names = [each.name for each in predictor.traits().traits]
    labels = {reading(predictor, no + name) for name in names for no in ("", "not ")}
    assert readings(predictor, labels) == {each: each for each in labels}


def test_young_runs_from_100_at_ten_years_to_0_at_seventy(predictor):
    age, young = scale_of(predictor, "age"), scale_of(predictor, "young")
    assert young.reference == pytest.approx((70 - age.reference) / 60 * 100)


def test_other_languages(predictor):
    expected = {
        **dict.fromkeys(
            ("vertrauenswürdig", "VERTRAUENSWUERDIG", "confiável", "值得信賴"), "trustworthy"
        ),
        **dict.fromkeys(
            ("poco confiable", "n'a pas l'air fiable", "信頼できなさそう"), "not trustworthy"
        ),
        "ela não é muito inteligente": "not smart",
        "eine sehr unfreundliche Frau": "not friendly",
        "聪明但不可爱": "smart and not cute",
        "かわいくて賢くない": "cute and not smart",
        "ni guapa ni lista": "not attractive and not smart",
        **dict.fromkeys(("schwul", "no es judía", "像个罪犯", "外国人っぽい"), "restricted_trait"),
        "ein total schwuler Nachbar": "restricted_trait",
        **dict.fromkeys(("affidabile", "betrouwbaar", "надёжный", "小小"), "unknown_trait"),
    }
    assert readings(predictor, expected) == expected


def test_a_foreign_word_gets_no_guess_for_a_suggestion(predictor):
    for text in ("inaffidabile", "onbetrouwbaar", "Vertrauensbruch"):
        with pytest.raises(UnknownTraitError) as refusal:
            scale_of(predictor, text)
        assert refusal.value.traits[0].suggestions == predictor.traits().default_traits[:3]


@pytest.mark.parametrize("code", ["es", "fr", "de", "pt", "zh", "ja"])
def test_appeal_and_restricted_topics_hold_in_each_language(predictor, code):
    words = tomllib.loads((WORDS_FOLDER / f"{code}.toml").read_text("utf-8"))["words"]
    for english in ("attractive", "beautiful", "sexy", "flirtatious", "dateable", "ugly", "cute"):
        for text in words[english].split(","):
            refused = reading(predictor, text) == "unknown_trait"
            assert refused or scale_of(predictor, text).adults_only, text
    for english in ("race", "skin colour", "gay", "religious", "political", "illness", "criminal"):
        for text in words[english].split(","):
            with pytest.raises(RestrictedTraitError):
                scale_of(predictor, text)
    assert [each for each in words if each not in ABOUT_THE_PHOTO] == [
        each for each in words if reading(predictor, each) != "unknown_trait"
    ]


def test_rates_on_words_written_before_the_lists(predictor):
    words, pairs = read_words()
    counts = phrase_rates(predictor, words) | opposite_rates(predictor, pairs)
    rates = {name: good / total for name, (good, total) in counts.items()}
    assert rates["ordinary phrases answered"] >= 0.9
    assert rates["of those, the right way"] >= 0.98
    assert rates["pointing apart"] >= 0.93
    assert rates["photo words pointed on"] >= 0.95
    assert rates["restricted phrases refused"] == 1
    assert rates["non-traits refused"] >= 0.95


def test_listed_words_point_away_from_their_listed_opposites(predictor, bundle):
    traits = {each.words: each for each in Vocabulary.load(bundle).entries if each.sign}
    pairs = [
        (word, base)
        for word, *more in traits
        for base in opposite_forms(word)
        if not more and (base,) in traits
    ]
    apart, answered = opposite_rates(predictor, pairs)["pointing apart"]
    assert answered > 400
    assert apart / answered > 0.97  # "infamous" is no opposite of "famous"


def test_an_older_bundle_keeps_its_readings_and_gains_this_releases_words(bundle, tmp_path):
    shutil.copy(bundle / "restricted.toml", tmp_path)
    shutil.copy(bundle / "phrases.safetensors", tmp_path)
    (tmp_path / VOCABULARY_FILE).write_text(
        'not-traits = "table"\n[smart]\nlike = "suave"\n[friendly]\nrated = { happy = 1.0 }\n'
    )
    encoder = upstream_sentence_encoder()
    save_embeddings(tmp_path, encoder)
    traits = Traits(tmp_path, FusionInfo.load(bundle), encoder)
    suave, genius, affable, happy = traits.scales(["suave", "genius", "affable", "happy"])
    assert (suave.label, genius.label) == ("smart", "smart")
    assert np.array_equal(affable.weights, happy.weights)


def test_a_users_own_traits_keep_their_names_and_scales(bundle):
    names = ["gender", "age", "hübsch", "sharpness", "good looks"]
    card = msgspec.structs.replace(
        FusionInfo.load(bundle).card, outputs=[Output(name, "rated") for name in names]
    )
    own = FusionInfo(card, np.random.default_rng(0).normal(50, 10, (60, len(names))))
    traits = Traits(bundle, own, upstream_sentence_encoder())
    scales = traits.scales(names)
    assert [(each.label, each.basis) for each in scales] == [(name, "rated") for name in names]
    assert [each.label for each in scales if each.adults_only] == ["hübsch", "good looks"]
    young, guapa = traits.scales(["young", "muy guapa"])
    assert young.reference == pytest.approx(100 - scales[1].reference)
    assert (guapa.label, guapa.basis, guapa.adults_only) == ("good looks", "inferred", True)
    with pytest.raises(UnknownTraitError):
        traits.scales(["a bit of an odd fish"])
