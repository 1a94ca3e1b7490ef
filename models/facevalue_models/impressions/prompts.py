"""Directions in SigLIP's joint space, from its text tower. They need no ratings."""

from collections.abc import Sequence

import numpy as np
import torch
import transformers

from facevalue.arrays import Floats
from facevalue_exporter.hub import HubTensors
from facevalue_exporter.upstream import SIGLIP_BASE

_TEMPLATES = (
    "a photo of a {} person.",
    "a {} face.",
    "a portrait of someone who looks {}.",
    "this person looks very {}.",
)


class TextTower:
    def __init__(self, source: HubTensors = SIGLIP_BASE) -> None:
        transformers.logging.set_verbosity_error()
        name, revision = source.repository, source.revision
        self._model = transformers.SiglipTextModel.from_pretrained(name, revision=revision).eval()
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision)

    @torch.inference_mode()
    def sentences(self, texts: Sequence[str]) -> Floats:
        ids = self._tokenizer(list(texts), padding="max_length", max_length=64, return_tensors="pt")
        pooled = torch.cat(
            [self._model(batch).pooler_output for batch in ids["input_ids"].split(32)]
        )
        return torch.nn.functional.normalize(pooled).numpy()

    def adjectives(self, words: Sequence[str]) -> Floats:
        prompts = [template.format(word) for word in words for template in _TEMPLATES]
        return np.asarray(
            self.sentences(prompts).reshape(len(words), len(_TEMPLATES), -1).mean(axis=1)
        )
