"""Computes an encoder recipe from unlabelled portraits."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import skimage.data
from tqdm import tqdm

from facevalue.arrays import Floats, Pixels
from facevalue.faces.encoder import FaceEncoder, crop_face
from facevalue.faces.networks import load_finder
from facevalue.imaging.photo import Photo
from facevalue.runtime import Session, usable_cores
from facevalue_exporter import upstream
from facevalue_exporter.encoder_recipe import EncoderRecipe
from facevalue_exporter.known_answer import probe_picture, save_known_answer
from facevalue_exporter.manifest import Crop
from facevalue_exporter.siglip import Tower, build_face_encoder
from facevalue_exporter.tflite_networks import convert_detector, convert_mesh
from facevalue_models.encoder.pruning import Moments, prune


@dataclass(frozen=True)
class Design:
    crop: Crop
    mlp_widths: tuple[int, ...] = ()  # of 3,072; none means unpruned
    round_crop: bool = False


DESIGNS = {
    "fast": Design(
        Crop(176, 0.92),
        (1664, 2304, 2304, 2304, 2176, 2304, 2304, 2304, 2048, 1536, 1408, 1664),
        round_crop=True,
    ),
    "accurate": Design(Crop(224, 0.92)),
}
_CROPS_AT_ONCE = 24
_CROPS_FOR_PEAKS = 96


def calibrate(name: str, portraits: Sequence[Path], out: Path) -> None:
    design, weights = DESIGNS[name], upstream.SIGLIP_WEIGHTS.fetch()
    crops = _varied_crops(portraits, design.crop)
    recipe = EncoderRecipe(name, design.crop, round_crop=design.round_crop)
    if design.mlp_widths:
        recipe = replace(recipe, arrays=_pruned(weights, recipe, crops, design.mlp_widths))
    recipe.arrays.update(_peaks(weights, recipe, crops[:_CROPS_FOR_PEAKS]))
    recipe.save(out)
    encoder = FaceEncoder(build_face_encoder(weights, recipe), design.crop)
    save_known_answer(out, encoder.embed(probe_picture(design.crop.size)))


class _WatchedTower(Tower):
    def __init__(self, weights: Path, recipe: EncoderRecipe, wanted: Callable[[str], bool]) -> None:
        super().__init__(weights, recipe, int8=False)
        self._wanted = wanted
        self._sites: list[str] = []

    def observe(self, site: str, value: str) -> None:
        if self._wanted(site):
            self._sites.append(site)
            self.graph.output(site, value, [1, f"{site}.rows", f"{site}.columns"])

    def activations(self, crops: Pixels) -> Iterator[dict[str, Floats]]:
        """Each watched site's values, a row per token, for a few crops at a time."""
        session = Session(self.build(), usable_cores())
        for start in tqdm(range(0, len(crops), _CROPS_AT_ONCE), "Calibrating"):
            runs = [session.run(pixels=crop) for crop in crops[start : start + _CROPS_AT_ONCE]]
            yield {
                site: np.concatenate([run[index][0] for run in runs])
                for index, site in enumerate(self._sites)
            }


def _pruned(
    weights: Path, recipe: EncoderRecipe, crops: Pixels, widths: Sequence[int]
) -> dict[str, Floats]:
    tower = _WatchedTower(weights, recipe, lambda site: site.endswith((".down", ".tokens")))
    moments = [Moments() for _ in widths]
    for seen in tower.activations(crops):
        for layer, running in enumerate(moments):
            # The next layer normalises each token, so an error counts relative to its token's size.
            running.add(seen[f"{layer}.down"], 1 / seen[f"{layer}.tokens"].std(axis=1))
    arrays: dict[str, Floats] = {}
    for layer, width in enumerate(tqdm(widths, "Pruning")):
        down = tower.weight(f"encoder.layers.{layer}.mlp.fc2.weight")
        arrays |= {f"{layer}.{k}": v for k, v in prune(down, moments[layer], width).items()}
    return arrays


def _peaks(weights: Path, recipe: EncoderRecipe, crops: Pixels) -> dict[str, Floats]:
    tower = _WatchedTower(weights, recipe, lambda site: site[0].isdigit() and "tokens" not in site)
    peaks: dict[str, Floats] = {}
    for seen in tower.activations(crops):
        for site, values in seen.items():
            peaks[site] = np.maximum(peaks.get(site, 0), abs(values).max(axis=0))
    # A channel that was quiet here may not be on other photos.
    return {
        f"{site}.peak": np.maximum(peak, np.median(peak) / 2).astype(np.float16)
        for site, peak in peaks.items()
    }


def _varied_crops(portraits: Sequence[Path], crop: Crop) -> Pixels:
    """Each studio portrait as it is, and mirrored in other light before a scene."""
    finder = load_finder(
        convert_detector(upstream.mediapipe_file(upstream.DETECTOR_TFLITE)),
        convert_mesh(upstream.mediapipe_file(upstream.MESH_TFLITE)),
    )
    scenes = [skimage.data.coffee(), skimage.data.chelsea(), skimage.data.rocket()]
    scenes += [
        skimage.data.astronaut()[200:],
        np.dstack([skimage.data.grass()] * 3) * [0.6, 1, 0.5],
    ]
    down, across = np.indices((crop.size, crop.size)) / crop.size - 0.5
    outside = np.clip(((across / 0.39) ** 2 + ((down - 0.03) / 0.53) ** 2 - 0.8) * 4, 0, 1)[
        ..., None
    ]
    random = np.random.default_rng(0)
    crops = []
    for path in portraits:
        photo = Photo(path.read_bytes())
        plain = crop_face(photo, finder.find(photo)[0].landmarks, crop)
        scene = scenes[random.integers(len(scenes))]
        top, left = random.integers(np.array(scene.shape[:2]) - crop.size)
        behind = scene[top : top + crop.size, left : left + crop.size]
        slope = 1 + random.uniform(-0.8, 0.8) * across[..., None]
        light = random.uniform(0.65, 1.2) * random.uniform(0.9, 1.1, 3) * slope
        staged = (plain[:, ::-1] * (1 - outside) + behind * outside) * light
        crops += [plain, np.clip(staged, 0, 255).astype(np.uint8)]
    return np.stack(crops)[random.permutation(len(crops))]
