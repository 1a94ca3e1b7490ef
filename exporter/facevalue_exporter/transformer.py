"""A vision transformer as an ONNX graph. Subclasses supply the weights and the outputs."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from facevalue_exporter.graph import MICROSOFT, Graph

Weights = NDArray[np.float32]
Pair = tuple[Weights, Weights]  # a weight and its bias

EPSILON = 1e-6
# Seven bits: on x86 without VNNI, sums of 8-bit products saturate.
_LARGEST_WEIGHT = 63


class Block(NamedTuple):
    """One pre-norm layer. Each linear weight is (outputs, inputs)."""

    attention_norm: Pair
    qkv: Pair
    attention_out: Pair
    mlp_norm: Pair
    up: Pair
    down: Pair


class TransformerGraph:
    """One crop a run: int8 scales are found at run time, and a batch would share them.

    `calibration["<site>.peak"]` is each input channel's largest size at that quantised product.
    """

    def __init__(
        self, attention_heads: int, calibration: Mapping[str, NDArray[Any]], *, int8: bool
    ) -> None:
        self.graph = Graph("face_encoder")
        self.calibration = calibration
        # For calibration to watch: each large product's input.
        self.sites: dict[str, str] = {}
        self._attention_heads = attention_heads
        self._int8 = int8

    def patch_tokens(
        self, grid: int, kept: NDArray[np.intp], projection: Pair, positions: Weights
    ) -> str:
        """(1, kept, width), from a uint8 crop. `projection` is a convolution on pixels in -1..1."""
        graph, (kernel, bias) = self.graph, projection
        patch = kernel.shape[-1]
        pixels = graph.input("pixels", [grid * patch, grid * patch, 3], np.uint8)
        pixels = graph.op("Reshape", pixels, graph.integers(grid, patch, grid, patch * 3))
        pixels = graph.op("Transpose", pixels, perm=[0, 2, 1, 3])
        pixels = graph.op("Reshape", pixels, graph.integers(1, grid * grid, -1))
        if len(kept) < grid * grid:
            pixels = graph.op("Gather", pixels, graph.integers(*kept), axis=1)
        # The pixels' scaling is folded into the kernel and the offset.
        kernel = kernel.transpose(0, 2, 3, 1).reshape(len(kernel), -1)
        tokens = graph.op(
            "MatMul", graph.op("Cast", pixels, to=1), graph.constant(kernel.T / 127.5)
        )
        return graph.op("Add", tokens, graph.constant(positions + bias - kernel.sum(axis=1)))

    def block(self, layer: int, tokens: str, weights: Block) -> str:
        tokens = self.graph.op("Add", tokens, self._attend(layer, tokens, weights))
        return self.graph.op("Add", tokens, self._feed_forward(layer, tokens, weights))

    def pool_regions(self, tokens: str, region_weights: Weights, width: int) -> str:
        """(1, regions, width): weighted means of the normalised tokens."""
        plain = self.normalise(tokens, np.ones(width, np.float32))
        return self.graph.op("MatMul", self.graph.constant(region_weights), plain)

    def output_vector(self, name: str, value: str, size: int) -> None:
        self.graph.output(name, self.graph.op("Reshape", value, self.graph.integers(-1)), [size])

    def normalise(self, value: str, *scale_and_bias: Weights) -> str:
        constants = (self.graph.constant(each) for each in scale_and_bias)
        return self.graph.op("LayerNormalization", value, *constants, epsilon=EPSILON)

    def normalised_linear(self, site: str, value: str, norm: Pair, linear: Pair) -> str:
        smoothing = self._smoothing(site, linear[0])
        normalised = self.normalise(value, norm[0] / smoothing, norm[1] / smoothing)
        return self.linear(site, normalised, linear[0] * smoothing, linear[1])

    def linear(self, site: str, value: str, weight: Weights, bias: Weights) -> str:
        graph = self.graph
        self.sites[site] = value
        if not self._int8:
            return graph.op(
                "Add", graph.op("MatMul", value, graph.constant(weight.T)), graph.constant(bias)
            )
        scale = abs(weight).max(axis=1) / _LARGEST_WEIGHT
        rounded = graph.constant(np.rint(weight.T / scale), np.int8)
        operands = (value, rounded, graph.constant(scale), "", graph.constant(bias))
        return graph.op("DynamicQuantizeMatMul", *operands, domain=MICROSOFT)

    def _attend(self, layer: int, tokens: str, weights: Block) -> str:
        graph, (out_weight, out_bias) = self.graph, weights.attention_out
        smoothing = self._smoothing(f"{layer}.attended", out_weight)
        # Attention only averages the values, so their projection can carry the scaling.
        divisors = np.concatenate([np.ones(2 * len(smoothing), np.float32), smoothing])
        qkv = (weights.qkv[0] / divisors[:, None], weights.qkv[1] / divisors)
        packed = self.normalised_linear(f"{layer}.qkv", tokens, weights.attention_norm, qkv)
        attended = graph.op(
            "MultiHeadAttention",
            *graph.op_with_outputs(3, "Split", packed, axis=2, num_outputs=3),
            num_heads=self._attention_heads,
            domain=MICROSOFT,
        )
        return self.linear(f"{layer}.attended", attended, out_weight * smoothing, out_bias)

    def _feed_forward(self, layer: int, tokens: str, weights: Block) -> str:
        graph, (down, down_bias) = self.graph, weights.down
        hidden = self.normalised_linear(f"{layer}.up", tokens, weights.mlp_norm, weights.up)
        hidden = graph.op("FastGelu", hidden, domain=MICROSOFT)
        smoothing = self._smoothing(f"{layer}.down", down)
        if (smoothing != 1).any():
            hidden = graph.op("Mul", hidden, graph.constant(1 / smoothing))
        return self.linear(f"{layer}.down", hidden, down * smoothing, down_bias)

    def _smoothing(self, site: str, weight: Weights) -> Weights:
        """SmoothQuant scaling (Xiao et al. 2023, with alpha 0.5): (inputs,) divisors that move
        outliers from a product's input into its weights."""
        peak = self.calibration.get(f"{site}.peak")
        if peak is None:
            return np.ones(weight.shape[1], np.float32)
        return np.asarray(np.sqrt(peak.astype(np.float32) / abs(weight).max(axis=0)), np.float32)
