"""Our converted networks beside the originals."""

import time

import numpy as np

from benchmarks.inputs import Inputs, ask_stock
from facevalue.faces.mesh import LEFT_EYE, RIGHT_EYE
from facevalue.faces.networks import FaceNetworks
from facevalue.imaging.photo import Photo
from facevalue_exporter.build import shipped_bundle
from facevalue_models.evaluation.parity import tower_error
from facevalue_models.markdown import table


def parity(inputs: Inputs) -> str:
    photos = sorted(inputs.data.glob("london/*/*.jpg"))[::4][:50] + inputs.portrait_files[:50]
    finder, errors = FaceNetworks.load(shipped_bundle()).finder, []
    for path, theirs in zip(photos, np.array(ask_stock("landmarks", photos)), strict=True):
        ours = finder.find(Photo(path.read_bytes()))[0].landmarks[:, :2]
        between_eyes = np.linalg.norm(
            theirs[LEFT_EYE].mean(axis=0) - theirs[RIGHT_EYE].mean(axis=0)
        )
        errors.append(np.linalg.norm(ours - theirs, axis=1).mean() / between_eyes)
    rows = [
        [
            f"landmarks against mediapipe 0.10.21, {len(photos)} photos",
            f"{np.mean(errors):.2%} of the distance between eye centres",
        ],
        ["fp32 tower against transformers", f"{tower_error():.1e} relative error"],
    ]
    return table("Parity", ["check", "mean difference"], rows)


def landmark_speed(inputs: Inputs) -> str:
    """From JPEG bytes to landmarks, since our decoder's choice of scale is part of the method."""
    theirs, finder = (
        ask_stock("landmark-time", inputs.portrait_files),
        FaceNetworks.load(shipped_bundle()).finder,
    )
    started = time.perf_counter()
    for image in inputs.portraits * 3:
        finder.find(Photo(image))
    ours = (time.perf_counter() - started) / len(inputs.portraits) / 3 * 1000
    rows = [
        ["mediapipe 0.10.21, short-range detector", f"{theirs:.1f}"],
        ["facevalue", f"{ours:.1f}"],
    ]
    return table("Decoding, detection and landmarks", ["", "ms a 1024 px portrait"], rows)
