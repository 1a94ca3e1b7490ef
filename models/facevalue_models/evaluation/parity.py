"""Checks our ONNX build of SigLIP against the one in transformers."""

import numpy as np
import skimage.data
import torch
import transformers

from facevalue.runtime import Session
from facevalue_exporter.encoder_recipe import EncoderRecipe
from facevalue_exporter.manifest import Crop
from facevalue_exporter.siglip import WIDTH, build_face_encoder
from facevalue_exporter.upstream import SIGLIP_WEIGHTS


def tower_error() -> float:
    """The relative error of the pooled output, unpruned and in fp32."""
    transformers.logging.set_verbosity_error()
    reference = transformers.SiglipVisionModel.from_pretrained(
        SIGLIP_WEIGHTS.repository, revision=SIGLIP_WEIGHTS.revision
    )
    pixels = np.ascontiguousarray(skimage.data.astronaut()[:224, 120:344])
    recipe = EncoderRecipe("parity", Crop(224, 1))
    tower = build_face_encoder(SIGLIP_WEIGHTS.fetch(), recipe, int8=False)
    ours = Session(tower).run(pixels=pixels)[0][-WIDTH:]
    with torch.inference_mode():
        batch = torch.tensor(pixels).permute(2, 0, 1)[None] / 127.5 - 1
        theirs = reference(batch).pooler_output[0].numpy()
    return float(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs))
