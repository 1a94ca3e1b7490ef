"""Predicts each OMI trait without its ratings, and without the vocabulary."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import zscore

from facevalue.arrays import Floats, Indices
from facevalue_exporter.encoders import ENCODERS, SIGLIP_BASE
from facevalue_models.evaluation.paper import indexed_ratings, signed_r2_by_trait
from facevalue_models.features import Extractor
from facevalue_models.impressions.prompts import TextTower
from facevalue_models.impressions.public_fit import PublicFit
from facevalue_models.impressions.unrated import PSA_RATED, psa_weights
from facevalue_models.markdown import table

# Some of OMI's columns are named for a scale; these are the scales' upper ends.
_UPPER_ENDS = {
    "age": "old",
    "gender": "masculine",
    "weight": "fat",
    "hair-color": "dark-haired",
    "skin-color": "dark-skinned",
    "native": "native american",
    "islander": "pacific islander",
    "outdoors": "outdoor",
}
# A prompt is contrasted with its plain opposite, where the word has one. Model-labelled.
_OPPOSITES = {
    "old": "young",
    "alert": "sleepy",
    "attractive": "unattractive",
    "cute": "ugly",
    "dominant": "submissive",
    "dorky": "cool",
    "electable": "unelectable",
    "familiar": "unfamiliar",
    "gay": "straight",
    "masculine": "feminine",
    "godly": "ungodly",
    "dark-haired": "light-haired",
    "happy": "unhappy",
    "liberal": "conservative",
    "long-haired": "short-haired",
    "memorable": "forgettable",
    "outdoor": "indoor",
    "outgoing": "shy",
    "privileged": "underprivileged",
    "dark-skinned": "light-skinned",
    "smart": "stupid",
    "smug": "humble",
    "trustworthy": "untrustworthy",
    "typical": "unusual",
    "fat": "skinny",
    "well-groomed": "unkempt",
}
# How stiffly to project onto the other traits, how much of the plain match to keep, and how much
# to borrow from traits with similar text.
_STIFFNESSES = (0.1, 0.5, 2.0)
_SHARES = np.array(list(product((0.0, 0.5, 1.0), repeat=2)))
_PSA_WEIGHT = 2.0


def unseen_traits(fit: PublicFit, extractor: Extractor, psa: pd.DataFrame) -> str:
    # The largest tower that the encoder has. A student imitates the base tower's pooled output.
    *_, largest = SIGLIP_BASE, *ENCODERS[extractor.encoder_name].towers
    tower = TextTower(largest.tensors)
    words = [_UPPER_ENDS.get(trait, trait) for trait in fit.corpus.traits]
    plain = tower.adjectives(words)
    opposites = tower.adjectives([_OPPOSITES.get(word, word) for word in words])
    opposites[[word not in _OPPOSITES for word in words]] = plain.mean(axis=0)
    prompts = {"the word alone": plain - plain.mean(axis=0), "and its opposite": plain - opposites}

    ratings, rows = indexed_ratings(fit), []
    for prompt, texts in prompts.items():
        for method, scores in _guesses(fit, psa, texts).items():
            signed = signed_r2_by_trait(scores, ratings)
            wrong = np.array(fit.corpus.traits)[signed < 0]
            rows.append([prompt, method, float(signed.mean()), ", ".join(wrong) or "none"])
    header = ["prompt", "method", "mean signed r2, single ratings", "wrong sign"]
    return table("Held-out traits", header, rows, "The paper has 0.046.")


def _guesses(fit: PublicFit, psa: pd.DataFrame, texts: Floats) -> dict[str, Floats]:
    omi, traits = fit.corpus.in_first_study, fit.corpus.traits
    texts = texts / np.linalg.norm(texts, axis=1, keepdims=True)
    kinds, sizes = zip(*fit.corpus.parts, strict=True)
    parts = np.split(fit.corpus.as_served[omi], np.cumsum(sizes)[:-1], axis=1)
    pooled = dict(zip(kinds, parts, strict=True))["pooled"].astype(float)  # the last tower's
    matches = zscore(pooled / np.linalg.norm(pooled, axis=1, keepdims=True) @ texts.T)
    known = zscore(fit.scores.to_numpy()[omi])

    def guesses(trait: int, others: Indices) -> Floats:
        """(faces, settings)"""
        basis, match = known[:, others], matches[:, trait]
        borrowed = zscore(basis @ _ridge(texts[others].T, texts[trait], 1.0))
        added = np.column_stack([match, borrowed]) @ _SHARES.T
        projected = (basis @ _ridge(basis, match, each * len(basis)) for each in _STIFFNESSES)
        return np.asarray(zscore(np.hstack([zscore(each)[:, None] + added for each in projected])))

    combined, with_psa = np.zeros_like(known), np.zeros_like(known)
    for trait, name in enumerate(traits):
        others = np.delete(np.arange(len(traits)), trait)
        # The setting is chosen on the other traits alone, leaving each of them out in turn.
        inner = np.array(
            [known[:, each] @ guesses(int(each), others[others != each]) for each in others]
        )
        best = np.argmax((inner * abs(inner)).mean(axis=0))
        combined[:, trait] = with_psa[:, trait] = guesses(trait, others)[:, best]
        if name in PSA_RATED:
            weights = psa_weights(psa, name, [each for each in PSA_RATED if each != name])
            related = known[:, [traits.index(each) for each in weights.index]] @ weights.to_numpy()
            with_psa[:, trait] += _PSA_WEIGHT * zscore(related)

    return {
        "SigLIP text match": matches,
        "with the other 33 traits": combined,
        "and with PSA001": with_psa,
    }


def _ridge(columns: Floats, target: Floats, penalty: float) -> Floats:
    """scikit-learn's checks of its input would take most of the time."""
    among = columns.T @ columns + penalty * np.eye(columns.shape[1])
    return np.linalg.solve(among, columns.T @ target)
