"""Trains the paper's models by gradient descent, and exports them for serving."""

import logging
import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from tqdm import trange

from facevalue.arrays import Floats
from facevalue_models.features import upstream_sentence_encoder
from facevalue_models.impressions.maps import Linear
from facevalue_models.impressions.paper_models import PAPER_MODELS, Fusion
from facevalue_models.impressions.ridge import FaceSpace

_FACE_FEATURES = 512
_EPOCHS = 40
_BATCH = 256
_STEPS_PER_EPOCH = (20, 150)
_LEARNING_RATE = 0.002
_WEIGHT_DECAY = 0.3
_FACE_GAIN = 3.0
_FACE_NOISE = 0.3
_MIDDLE, _SPREAD = 50.0, 25.0


@dataclass(frozen=True)
class Channels:
    """What the models see of each face (in every view), trait and distinct viewer."""

    projection: Linear
    faces: Tensor
    traits: Tensor
    viewers: Tensor

    @classmethod
    def of(
        cls, embeddings: Floats, space: FaceSpace, traits: Sequence[str], viewers: Floats
    ) -> "Channels":
        count = min(_FACE_FEATURES, len(space.kernel) - 1)
        projection = space.components(count).then(_FACE_GAIN * np.eye(count))
        encoder = upstream_sentence_encoder()
        texts = np.array([encoder.embed(trait) for trait in traits])
        texts = (texts - texts.mean(axis=0)) * math.sqrt(texts.shape[1]) / 2
        with_one = np.column_stack([np.ones(len(viewers)), viewers])
        return cls(
            projection,
            *(torch.tensor(each).float() for each in (projection(embeddings), texts, with_one)),
        )


@dataclass(frozen=True)
class Trained:
    model: Fusion
    channels: Channels

    @torch.inference_mode()
    def scores(self) -> Floats:
        """(faces, traits), for the average viewer."""
        faces, traits = self.channels.faces[:, 0], self.channels.traits
        average = torch.eye(1, self.channels.viewers.shape[1]).expand(len(faces), -1)
        columns = [
            self.model.eval()(faces, trait.expand(len(faces), -1), average) for trait in traits
        ]
        return np.asarray(torch.stack(columns, dim=1).numpy() * _SPREAD + _MIDDLE, float)

    def served(self, errors: Floats) -> nn.Module:
        return _Served(self, errors).eval()

    def to_onnx(self, errors: Floats) -> bytes:
        example = (
            torch.zeros(1, len(self.channels.projection.weights)),
            torch.ones(2, self.channels.viewers.shape[1]),
        )
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                self.served(errors),
                example,
                input_names=["face", "viewer"],
                output_names=["scores", "errors"],
                verbose=False,
            )
        assert program
        exported = program.model_proto
        for node in exported.graph.node:
            del node.metadata_props[:]  # stack traces, with this machine's paths
        return bytes(exported.SerializeToString())


def train(
    name: str,
    channels: Channels,
    ratings: pd.DataFrame,
    after_epoch: Callable[[Trained], None] | None = None,
) -> Trained:
    """`ratings` has `face`, `trait` and `viewer` as places in `channels`, and `rating`.

    Squared error over ratings equals count-weighted error over each cell's mean, plus a constant.
    """
    torch.manual_seed(0)
    cells = (
        ratings.groupby(["face", "trait", "viewer"])["rating"].agg(["mean", "count"]).reset_index()
    )
    face, trait, viewer, mean, count = (torch.tensor(cells[column].to_numpy()) for column in cells)
    target = ((mean - _MIDDLE) / _SPREAD).float()
    model = PAPER_MODELS[name](
        channels.faces.shape[2], channels.traits.shape[1], channels.viewers.shape[1]
    )
    steps = int(np.clip(len(cells) // _BATCH, *_STEPS_PER_EPOCH))
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _LEARNING_RATE, _EPOCHS * steps, pct_start=0.1
    )
    trained = Trained(model, channels)
    for _ in trange(_EPOCHS, desc=f"Training {name}", mininterval=1):
        model.train()
        for rows in torch.multinomial(count.float(), steps * _BATCH, replacement=True).split(
            _BATCH
        ):
            seen = channels.faces[face[rows], torch.randint(channels.faces.shape[1], rows.shape)]
            seen = seen + _FACE_NOISE * torch.randn_like(seen)
            predicted = model(seen, channels.traits[trait[rows]], channels.viewers[viewer[rows]])
            optimiser.zero_grad()
            nn.functional.mse_loss(predicted, target[rows]).backward()
            optimiser.step()
            schedule.step()
        if after_epoch:
            after_epoch(trained)
    return trained


class _Served(nn.Module):
    """The service's signature: one face and two viewers to every trait's score and error."""

    def __init__(self, trained: Trained, errors: Floats) -> None:
        super().__init__()
        projection = trained.channels.projection
        self.model = trained.model
        self.weights, self.bias, self.traits, self.deviations = (
            nn.Parameter(torch.as_tensor(each).float(), requires_grad=False)
            for each in (projection.weights, projection.bias, trained.channels.traits, errors[None])
        )

    def forward(self, face: Tensor, viewer: Tensor) -> tuple[Tensor, Tensor]:
        count = len(self.traits)
        faces = (face @ self.weights + self.bias).expand(2 * count, -1)
        ratings = self.model(
            faces, self.traits.repeat(2, 1), viewer.repeat_interleave(count, dim=0)
        )
        return ratings.view(2, count) * _SPREAD + _MIDDLE, self.deviations + 0 * ratings[:1]
