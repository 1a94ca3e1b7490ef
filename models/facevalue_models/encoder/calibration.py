"""Measures an encoder's activations on unlabelled portraits, for int8 scaling."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import skimage.data
from safetensors.numpy import load_file, save_file
from tqdm import tqdm

from facevalue.arrays import Floats, Pixels
from facevalue.bundle.known_answer import probe_picture, save_known_answer
from facevalue.bundle.manifest import Crop
from facevalue.faces.encoder import FaceEncoder, crop_face
from facevalue.faces.finder import FaceFinder
from facevalue.faces.networks import load_finder
from facevalue.imaging.photo import Photo
from facevalue.runtime import Session, usable_cores
from facevalue_exporter.encoders import ENCODERS, Encoder
from facevalue_exporter.mediapipe import detector_onnx, mesh_onnx
from facevalue_exporter.siglip import SiglipGraph
from facevalue_exporter.transformer import TransformerGraph

_CROPS_AT_ONCE = 24
_CROPS_FOR_PEAKS = 96


def calibrate_towers(encoder: Encoder, portraits: Sequence[Path], out: Path) -> None:
    """Calibrates the towers that it does not inherit, and records its known answer in `out`."""
    crops = _varied_crops(portraits, encoder.crop, load_finder(detector_onnx(), mesh_onnx()))
    inherited = ENCODERS[encoder.extends].towers if encoder.extends else ()
    for tower in encoder.towers[len(inherited) :]:
        in_fp32 = SiglipGraph(tower, encoder.crop, {}, int8=False)
        arrays = activation_peaks(in_fp32, crops[:_CROPS_FOR_PEAKS])
        tower.calibration_file.parent.mkdir(parents=True, exist_ok=True)
        save_file(arrays, tower.calibration_file)
    networks = [
        SiglipGraph(each, encoder.crop, load_file(each.calibration_file)).graph.serialize()
        for each in encoder.towers
    ]
    record_known_answer(networks, encoder.crop, out)


def record_known_answer(networks: Sequence[bytes], crop: Crop, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    save_known_answer(out, FaceEncoder(networks, crop).embed(probe_picture(crop.size)))


def activation_peaks(network: TransformerGraph, crops: Pixels) -> dict[str, Floats]:
    """Each channel's largest size, at each of the layers' products."""
    sites = [site for site in network.sites if site[0].isdigit()]
    peaks: dict[str, Floats] = {}
    for seen in _activations(network, sites, crops):
        for site, values in seen.items():
            peaks[site] = np.maximum(peaks.get(site, 0), abs(values).max(axis=0))
    # A channel that was quiet here may not be on other photos.
    return {
        f"{site}.peak": np.maximum(peak, np.median(peak) / 2).astype(np.float16)
        for site, peak in peaks.items()
    }


def _activations(
    network: TransformerGraph, sites: list[str], crops: Pixels
) -> Iterator[dict[str, Floats]]:
    """Each site's values, a row per token, for a few crops at a time. `network` is in fp32, and
    gains an output for each site."""
    for site in sites:
        network.graph.output(site, network.sites[site], [1, f"{site}.rows", f"{site}.columns"])
    session = Session(network.graph.serialize(), usable_cores())
    for start in tqdm(range(0, len(crops), _CROPS_AT_ONCE), "Calibrating"):
        runs = [session.run(pixels=crop) for crop in crops[start : start + _CROPS_AT_ONCE]]
        yield {
            site: np.concatenate([run[place][0] for run in runs])
            for place, site in enumerate(sites, -len(sites))
        }


def _varied_crops(portraits: Sequence[Path], crop: Crop, finder: FaceFinder) -> Pixels:
    """Each studio portrait as it is, and mirrored in other light before a scene."""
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
