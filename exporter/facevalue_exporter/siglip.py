"""The SigLIP image tower as an ONNX face encoder, straight from the safetensors file."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from facevalue_exporter.encoder_recipe import EncoderRecipe
from facevalue_exporter.graph import MICROSOFT, Graph
from facevalue_exporter.patches import patches_of

Weights = NDArray[np.float32]

WIDTH = 768
LAYERS = 12
PATCH = 16
_HEADS = 12
_EPSILON = 1e-6
# Seven bits: on x86 without VNNI, sums of 8-bit products saturate.
_LARGEST_WEIGHT = 63

# The embedding is these layers' normalised tokens averaged over each region, then SigLIP's own
# pooled output. A region is a Gaussian (offset from the midline, height, and their spreads) in
# units of the whole portrait, and is mirror-symmetric.
_TAPPED_LAYERS = (7, 9, 10, 11)
_REGIONS = {
    "whole": (0.0, 0.5, 9.0, 9.0),
    "face": (0.0, 0.57, 0.15, 0.18),
    "eyes": (0.11, 0.46, 0.07, 0.05),
    "mouth": (0.0, 0.73, 0.09, 0.06),
}
EMBEDDING_SIZE = (len(_TAPPED_LAYERS) * len(_REGIONS) + 1) * WIDTH


def build_face_encoder(weights: Path, recipe: EncoderRecipe, *, int8: bool = True) -> bytes:
    return Tower(weights, recipe, int8=int8).build()


class Tower:
    """One crop a run: int8 scales are found at run time, and a batch would share them."""

    def __init__(self, weights: Path, recipe: EncoderRecipe, *, int8: bool) -> None:
        self.graph = Graph("face_encoder")
        self._file = safe_open(weights, "numpy")
        self._recipe = recipe
        self._int8 = int8
        self._patches = patches_of(
            self.weight("embeddings.position_embedding.weight"),
            recipe.crop.size // PATCH,
            round_crop=recipe.round_crop,
        )

    def build(self) -> bytes:
        graph, grid = self.graph, self._recipe.crop.size // PATCH
        tokens = self._embed(grid)
        parts = []
        for layer in range(LAYERS):
            tokens = graph.op("Add", tokens, self._attend(layer, tokens))
            tokens = graph.op("Add", tokens, self._feed_forward(layer, tokens))
            self.observe(f"{layer}.tokens", tokens)
            if layer in _TAPPED_LAYERS:
                plain = self._normalise(tokens, np.ones(WIDTH, np.float32))
                pooling = graph.constant(self._region_weights(grid))
                parts.append(graph.op("MatMul", pooling, plain))
        parts.append(self._pool(tokens))
        joined = graph.op("Concat", *parts, axis=1)
        flat = graph.op("Reshape", joined, graph.integers(-1))
        graph.output("embedding", flat, [EMBEDDING_SIZE])
        return graph.serialize()

    def observe(self, site: str, value: str) -> None:
        """Called with each layer's tokens and each large product's input; calibration overrides
        it."""

    def _embed(self, grid: int) -> str:
        graph, size = self.graph, grid * PATCH
        pixels = graph.input("pixels", [size, size, 3], np.uint8)
        pixels = graph.op("Reshape", pixels, graph.integers(grid, PATCH, grid, PATCH * 3))
        pixels = graph.op("Transpose", pixels, perm=[0, 2, 1, 3])
        pixels = graph.op("Reshape", pixels, graph.integers(1, grid * grid, -1))
        if self._recipe.round_crop:
            pixels = graph.op("Gather", pixels, graph.integers(*self._patches.kept), axis=1)

        kernel, bias = self._pair("embeddings.patch_embedding")
        kernel = kernel.transpose(0, 2, 3, 1).reshape(WIDTH, -1)
        # SigLIP wants pixels in -1..1; that scaling is folded into the kernel and the offset.
        tokens = graph.op(
            "MatMul", graph.op("Cast", pixels, to=1), graph.constant(kernel.T / 127.5)
        )
        offsets = self._patches.positions + bias - kernel.sum(axis=1)
        return graph.op("Add", tokens, graph.constant(offsets))

    def _attend(self, layer: int, tokens: str) -> str:
        graph, name = self.graph, f"encoder.layers.{layer}"
        pairs = [self._pair(f"{name}.self_attn.{part}_proj") for part in "qkv"]
        weight, bias = (np.concatenate(part) for part in zip(*pairs, strict=True))
        out_weight, out_bias = self._pair(f"{name}.self_attn.out_proj")
        evening = self._evening(f"{layer}.attended", out_weight)
        weight[-WIDTH:] /= evening[:, None]
        bias[-WIDTH:] /= evening

        packed = self._normalised_linear(
            f"{layer}.qkv", f"{name}.layer_norm1", tokens, weight, bias
        )
        query, key, value = graph.op_with_outputs(3, "Split", packed, axis=2, num_outputs=3)
        attended = graph.op(
            "MultiHeadAttention", query, key, value, num_heads=_HEADS, domain=MICROSOFT
        )
        return self._linear(f"{layer}.attended", attended, out_weight * evening, out_bias)

    def _feed_forward(self, layer: int, tokens: str) -> str:
        graph, arrays, name = self.graph, self._recipe.arrays, f"encoder.layers.{layer}"
        up, up_bias = self._pair(f"{name}.mlp.fc1")
        down, down_bias = self._pair(f"{name}.mlp.fc2")
        if (kept := arrays.get(f"{layer}.channels")) is not None:
            # The factors are integers, so that every machine gets the same product.
            left, right = (
                arrays[f"{layer}.{side}"].astype(np.float64) for side in ("left", "right")
            )
            correction = (left @ right * arrays[f"{layer}.unit"]).astype(np.float32)
            up, up_bias, down = up[kept], up_bias[kept], down[:, kept] + correction
            down_bias = down_bias + arrays[f"{layer}.shift"]
        hidden = self._normalised_linear(f"{layer}.up", f"{name}.layer_norm2", tokens, up, up_bias)
        hidden = graph.op("FastGelu", hidden, domain=MICROSOFT)
        evening = self._evening(f"{layer}.down", down)
        hidden = graph.op("Mul", hidden, graph.constant(1 / evening))
        return self._linear(f"{layer}.down", hidden, down * evening, down_bias)

    def _pool(self, tokens: str) -> str:
        """SigLIP's attention pooling. Its query is a constant, so the keys fold into it."""
        graph = self.graph
        tokens = self._normalise(tokens, *self._pair("post_layernorm"))
        to_query, to_key, to_value = np.split(self.weight("head.attention.in_proj_weight"), 3)
        query_bias, _, value_bias = np.split(self.weight("head.attention.in_proj_bias"), 3)
        query = (to_query * self.weight("head.probe").ravel()).sum(axis=1) + query_bias
        by_head = (_HEADS, WIDTH // _HEADS, WIDTH)
        probes = (query[:, None] * to_key).reshape(by_head).sum(axis=1) / np.sqrt(by_head[1])

        logits = graph.op("MatMul", tokens, graph.constant(probes.T))
        attention = graph.op("Softmax", graph.op("Transpose", logits, perm=[0, 2, 1]))
        mixed = graph.op("Transpose", graph.op("MatMul", attention, tokens), perm=[1, 0, 2])
        values = graph.op(
            "MatMul", mixed, graph.constant(to_value.reshape(by_head).transpose(0, 2, 1))
        )
        values = graph.op("Reshape", values, graph.integers(1, 1, WIDTH))
        values = graph.op("Add", values, graph.constant(value_bias))
        pooled = self._linear("pool.attended", values, *self._pair("head.attention.out_proj"))
        hidden = self._normalised_linear(
            "pool.up", "head.layernorm", pooled, *self._pair("head.mlp.fc1")
        )
        hidden = graph.op("FastGelu", hidden, domain=MICROSOFT)
        return graph.op(
            "Add", pooled, self._linear("pool.down", hidden, *self._pair("head.mlp.fc2"))
        )

    def _region_weights(self, grid: int) -> NDArray[np.float64]:
        cells = np.array(np.divmod(self._patches.kept, grid))
        down, across = ((cells + 0.5) / grid - 0.5) * self._recipe.crop.framing
        weights = np.stack(
            [
                np.exp(
                    -(((abs(across) - x) / x_spread) ** 2 + ((down + 0.5 - y) / y_spread) ** 2) / 2
                )
                for x, y, x_spread, y_spread in _REGIONS.values()
            ]
        )
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def _normalise(self, value: str, *scale_and_bias: Weights) -> str:
        constants = (self.graph.constant(each) for each in scale_and_bias)
        return self.graph.op("LayerNormalization", value, *constants, epsilon=_EPSILON)

    def _normalised_linear(
        self, site: str, norm: str, value: str, weight: Weights, bias: Weights
    ) -> str:
        scale, offset = self._pair(norm)
        evening = self._evening(site, weight)
        normalised = self._normalise(value, scale / evening, offset / evening)
        return self._linear(site, normalised, weight * evening, bias)

    def _evening(self, site: str, weight: Weights) -> Weights:
        """Per-channel divisors that move outliers from a product's input into its weights."""
        peak = self._recipe.arrays.get(f"{site}.peak")
        if peak is None:
            return np.ones(weight.shape[1], np.float32)
        return np.asarray(np.sqrt(peak.astype(np.float32) / abs(weight).max(axis=0)), np.float32)

    def _linear(self, site: str, value: str, weight: Weights, bias: Weights) -> str:
        graph = self.graph
        self.observe(site, value)
        if not self._int8:
            return graph.op(
                "Add", graph.op("MatMul", value, graph.constant(weight.T)), graph.constant(bias)
            )
        scale = abs(weight).max(axis=1) / _LARGEST_WEIGHT
        rounded = graph.constant(np.rint(weight.T / scale), np.int8)
        operands = (value, rounded, graph.constant(scale), "", graph.constant(bias))
        return graph.op("DynamicQuantizeMatMul", *operands, domain=MICROSOFT)

    def _pair(self, name: str) -> tuple[Weights, Weights]:
        return self.weight(f"{name}.weight"), self.weight(f"{name}.bias")

    def weight(self, name: str) -> Weights:
        return np.asarray(self._file.get_tensor(f"vision_model.{name}"))
