"""The fusion models of Yu and Suchow, "Deep tensor factorization models of first impressions"."""

import math
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

_WIDTH = 100
_HEAD_WIDTH = 24
_HIDDEN = 256
_DROPOUT = 0.1


class Fusion(nn.Module):
    """Each channel is brought to one width; subclasses say how the three then meet."""

    def __init__(self, face: int, trait: int, viewer: int) -> None:
        super().__init__()
        self.face = nn.Linear(face, _WIDTH)
        self.trait = nn.Linear(trait, _WIDTH)
        self.viewer = nn.Linear(viewer, _WIDTH)

    def forward(self, face: Tensor, trait: Tensor, viewer: Tensor) -> Tensor:
        return self.fuse(
            torch.stack([self.face(face), self.trait(trait), self.viewer(viewer)], dim=1)
        )

    def fuse(self, channels: Tensor) -> Tensor:
        """From (batch, 3, width) to a standardised rating for each row."""
        raise NotImplementedError


class LinearBaseline(Fusion):
    def fuse(self, channels: Tensor) -> Tensor:
        return channels.sum(dim=1).mean(dim=1)


class DotProduct(Fusion):
    def __init__(self, face: int, trait: int, viewer: int) -> None:
        super().__init__(face, trait, viewer)
        nn.init.ones_(self.viewer.bias)  # a product of three small numbers would barely learn

    def fuse(self, channels: Tensor) -> Tensor:
        return (channels[:, 0] * channels[:, 1] * channels[:, 2]).sum(dim=1) / math.sqrt(_WIDTH)


class Concatenation(Fusion):
    """Dense layers over the channels side by side, and over what `attend` makes of them."""

    def __init__(
        self, face: int, trait: int, viewer: int, attend: Callable[[], nn.Module] | None = None
    ) -> None:
        super().__init__(face, trait, viewer)
        self.attend = attend() if attend else None
        self.dense = nn.Sequential(
            nn.Linear((6 if attend else 3) * _WIDTH, _HIDDEN),
            nn.GELU(),
            nn.Dropout(_DROPOUT),
            nn.Linear(_HIDDEN, _WIDTH),
            nn.GELU(),
            nn.Linear(_WIDTH, 1),
        )

    def fuse(self, channels: Tensor) -> Tensor:
        if self.attend:
            channels = torch.cat([channels, self.attend(channels)], dim=1)
        rating: Tensor = self.dense(channels.flatten(1))
        return rating[:, 0]


def _attention(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | float = 0.0) -> Tensor:
    return (query @ key.mT / math.sqrt(key.shape[-1]) + mask).softmax(dim=-1) @ value


class PairwiseAttention(nn.Module):
    """Scaled dot-product attention from each channel to the other two."""

    def forward(self, channels: Tensor) -> Tensor:
        return _attention(channels, channels, channels, -1e4 * torch.eye(3))


class MultiHeadAttention(nn.Module):
    def __init__(self, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Linear(_WIDTH, 3 * heads * _HEAD_WIDTH)
        self.join = nn.Linear(heads * _HEAD_WIDTH, _WIDTH)

    def forward(self, channels: Tensor) -> Tensor:
        projected = (
            self.project(channels).unflatten(2, (3 * self.heads, _HEAD_WIDTH)).transpose(1, 2)
        )
        joined: Tensor = self.join(
            _attention(*projected.chunk(3, dim=1)).transpose(1, 2).flatten(2)
        )
        return joined


class UniUtteranceSelfAttention(nn.Module):
    """MMUU-SA: unscaled self-attention, which then gates the channels."""

    def forward(self, channels: Tensor) -> Tensor:
        return (channels @ channels.mT).softmax(dim=-1) @ channels * channels


PAPER_MODELS: dict[str, Callable[[int, int, int], Fusion]] = {
    "linear": LinearBaseline,
    "dot": DotProduct,
    "concat": Concatenation,
    "attention": partial(Concatenation, attend=PairwiseAttention),
    "mha3": partial(Concatenation, attend=partial(MultiHeadAttention, 3)),
    "mha8": partial(Concatenation, attend=partial(MultiHeadAttention, 8)),
    "mmuu": partial(Concatenation, attend=UniUtteranceSelfAttention),
}
