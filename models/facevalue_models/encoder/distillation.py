"""Trains the student to say what its teacher does. A run that is cut short resumes."""

import hashlib
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image
from sklearn.linear_model import Ridge
from torch import Tensor
from tqdm import tqdm

from facevalue.arrays import Indices, Pixels
from facevalue.bundle.contents import FACE_ENCODER_FILE
from facevalue.bundle.locations import cache_dir
from facevalue.bundle.manifest import Crop
from facevalue.bundle.shipped import networks_bundle
from facevalue_exporter.encoders import Encoder
from facevalue_models import augment
from facevalue_models.encoder.blended_examples import chances_by_set
from facevalue_models.encoder.calibration import activation_peaks, record_known_answer
from facevalue_models.encoder.examples import Examples, gather_examples
from facevalue_models.encoder.student import Student
from facevalue_models.encoder.student_graph import StudentGraph
from facevalue_models.encoder.targets import Targets, targets_for
from facevalue_models.features import Extractor

STEPS = 5700
_BATCH = 24
# How often each set is drawn from. Well-framed faces matter most.
_SHARES = {
    "blends": 0.42,
    "omi": 0.13,
    "mebeauty": 0.15,
    "london": 0.012,
    "3dsk": 0.008,
    "edited": 0.05,
    "fairface": 0.13,
    "altered": 0.065,
    "close-ups": 0.025,
    "non-faces": 0.01,
}
_FROZEN_LAYERS = 2
_LEARNING_RATE = 9e-5  # of the last layer; each before it has `_LAYER_DECAY` times the next's
_LAYER_DECAY = 0.88
_OUTPUT_LEARNING_RATE = 2e-6
_WEIGHT_DECAY = 0.05
_WARM_UP_STEPS = 100
_DECAY_SHARE = 0.8  # the rate falls to zero over this last part of the run
_FACES_FOR_FIRST_RIDGE = 2000
_CALIBRATION_FACES = 64
_SAVE_EVERY = 100


def distil(encoder: Encoder, data: Path, out: Path) -> None:
    assert encoder.teacher
    teacher = Extractor(networks_bundle(encoder.teacher))
    examples = gather_examples(data, teacher, encoder.crop)
    targets = targets_for(examples, teacher, data)
    export(train(examples, targets, encoder.crop), examples, targets, encoder.crop, out)


def train(examples: Examples, targets: Targets, crop: Crop, steps: int = STEPS) -> Student:
    student, values = Student(crop, targets.values.shape[1]), torch.tensor(targets.values)
    student.layers[:_FROZEN_LAYERS].requires_grad_(False)
    optimiser, step = _optimiser(student), 0
    named_for = hashlib.sha256(
        repr((crop, values.shape, _SHARES)).encode() + examples.portraits.data
    )
    checkpoint = cache_dir() / "training" / f"student-{named_for.hexdigest()[:12]}.pt"
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        student.load_state_dict(saved["student"])
        optimiser.load_state_dict(saved["optimiser"])
        step = saved["step"]
    else:
        _start_outputs_from_ridge(student, examples, values, crop)
    for layer in student.layers:
        layer.compile()

    progress = tqdm(range(step, steps), "Distilling", steps, initial=step, mininterval=30)
    for step in progress:
        random = np.random.default_rng(step)
        rows = _draw(examples, _BATCH, random)
        share = min((step + 1) / _WARM_UP_STEPS, 1, (steps - step) / (_DECAY_SHARE * steps))
        for group in optimiser.param_groups:
            group["lr"] = share * group["peak_lr"]
        predicted = student(_varied_crops(examples.portraits[rows], crop, random))
        loss = (predicted - values[rows]).square().sum(1).mean()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(student.layers.parameters(), 1.0)
        optimiser.step()
        progress.set_postfix(loss=loss.item(), refresh=False)
        if (step + 1) % _SAVE_EVERY == 0 or step + 1 == steps:
            state = {"student": student.state_dict(), "optimiser": optimiser.state_dict()}
            checkpoint.parent.mkdir(parents=True, exist_ok=True)
            torch.save(state | {"step": step + 1}, unfinished := checkpoint.with_suffix(".partial"))
            unfinished.replace(checkpoint)
    return student


def export(student: Student, examples: Examples, targets: Targets, crop: Crop, out: Path) -> None:
    random = np.random.default_rng(0)
    some = examples.portraits[_draw(examples, _CALIBRATION_FACES, random)]
    in_fp32 = StudentGraph(student, targets.parts, {}, int8=False)
    peaks = activation_peaks(in_fp32, _varied_crops(some, crop, random).numpy())
    # Smoothing costs a pass of its own there, and this network has no outliers that need it.
    peaks = {site: each for site, each in peaks.items() if ".down" not in site}
    network = StudentGraph(student, targets.parts, peaks).graph.serialize()
    record_known_answer([network], crop, out)
    (out / FACE_ENCODER_FILE).write_bytes(network)


def _optimiser(student: Student) -> torch.optim.AdamW:
    groups = [{"params": list(student.outputs.parameters()), "peak_lr": _OUTPUT_LEARNING_RATE}]
    for depth, layer in enumerate(reversed(student.layers[_FROZEN_LAYERS:])):
        trained = [each for each in layer.parameters() if each.requires_grad]
        groups.append({"params": trained, "peak_lr": _LEARNING_RATE * _LAYER_DECAY**depth})
    return torch.optim.AdamW(groups, weight_decay=_WEIGHT_DECAY, fused=True)


@torch.no_grad()
def _start_outputs_from_ridge(
    student: Student, examples: Examples, values: Tensor, crop: Crop
) -> None:
    """Random outputs would wreck the pretrained features in the first steps (Kumar et al. 2022)."""
    random = np.random.default_rng(0)
    rows = np.unique(_draw(examples, _FACES_FOR_FIRST_RIDGE, random))
    crops = _varied_crops(examples.portraits[rows], crop, random)
    pooled = torch.cat([student.pool(each) for each in crops.split(_BATCH)])
    student.centre.copy_(pooled.mean(0))
    student.spread.copy_(pooled.std(0))
    ridge = Ridge(pooled.shape[1] / 2).fit((pooled - student.centre) / student.spread, values[rows])
    student.outputs.weight.copy_(torch.tensor(ridge.coef_))
    student.outputs.bias.copy_(torch.tensor(ridge.intercept_))


def _draw(examples: Examples, count: int, random: np.random.Generator) -> Indices:
    chances = chances_by_set(examples.table["set"], _SHARES)
    return random.choice(len(chances), count, p=chances)


def _varied_crops(portraits: Pixels, crop: Crop, random: np.random.Generator) -> Tensor:
    return torch.tensor(np.stack([_varied_crop(each, crop.size, random) for each in portraits]))


def _varied_crop(portrait: Pixels, size: int, random: np.random.Generator) -> Pixels:
    """As another camera, and another fit of the landmarks, might have given it."""
    if random.random() < 0.5:
        portrait = portrait[:, ::-1]
    middle = (len(portrait) - 1) / 2
    moved = cv2.getRotationMatrix2D((middle, middle), random.normal(0, 2), random.normal(1, 0.025))
    moved[:, 2] = moved[:, 2] + random.normal(0, 0.012 * size, 2) - (len(portrait) - size) / 2
    # Cubic, or every training crop would be softer than those that are served.
    pixels = cv2.warpAffine(
        portrait, moved, (size, size), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE
    )
    picture = Image.fromarray(pixels)
    if random.random() < 0.6:
        picture = augment.relit(picture, random)
    if random.random() < 0.3:
        small = augment.compressed(
            augment.scaled(picture, random.uniform(0.5, 1)), int(random.integers(60, 96))
        )
        picture = small.resize((size, size), Image.Resampling.BICUBIC)
    return np.asarray(picture)
