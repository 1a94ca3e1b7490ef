"""A SigLIP image tower as an ONNX face encoder, straight from its published tensors.

It has two outputs: `regions`, some late layers averaged over each region of the face, and
`pooled`, SigLIP's own output, which lies in the space that it shares with its text tower.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facevalue.bundle.manifest import Crop
from facevalue_exporter.encoders import Tower
from facevalue_exporter.graph import MICROSOFT
from facevalue_exporter.patches import region_weights, resized_positions
from facevalue_exporter.transformer import Block, Pair, TransformerGraph, Weights


class SiglipGraph(TransformerGraph):
    def __init__(
        self,
        tower: Tower,
        crop: Crop,
        calibration: Mapping[str, NDArray[Any]],
        *,
        int8: bool = True,
    ) -> None:
        super().__init__(tower.attention_heads, calibration, int8=int8)
        self._read, self._tower = tower.tensors.open(), tower
        projection = self._pair("embeddings.patch_embedding")
        self._width, grid = len(projection[0]), crop.size // projection[0].shape[-1]
        trained = self._weight("embeddings.position_embedding.weight")
        positions, every = resized_positions(trained, grid), np.arange(grid * grid)
        regions = region_weights(every, grid, crop.framing)

        tokens, pooled = self.patch_tokens(grid, every, projection, positions), []
        for layer in range(tower.pooled_layers[-1] + 1):
            tokens = self.block(layer, tokens, self._block_weights(layer))
            if layer in tower.pooled_layers:
                pooled.append(self.pool_regions(tokens, regions, self._width))
        joined = self.graph.op("Concat", *pooled, axis=1)
        self.output_vector("regions", joined, len(pooled) * len(regions) * self._width)
        self.output_vector("pooled", self._attention_pool(tokens), self._width)

    def _block_weights(self, layer: int) -> Block:
        name = f"encoder.layers.{layer}"
        weights, biases = zip(
            *(self._pair(f"{name}.self_attn.{part}_proj") for part in "qkv"), strict=True
        )
        return Block(
            self._pair(f"{name}.layer_norm1"),
            (np.concatenate(weights), np.concatenate(biases)),
            self._pair(f"{name}.self_attn.out_proj"),
            self._pair(f"{name}.layer_norm2"),
            self._pair(f"{name}.mlp.fc1"),
            self._pair(f"{name}.mlp.fc2"),
        )

    def _attention_pool(self, tokens: str) -> str:
        """Its query is a constant, so the keys fold into it."""
        graph, width, count = self.graph, self._width, self._tower.attention_heads
        tokens = self.normalise(tokens, *self._pair("post_layernorm"))
        to_query, to_key, to_value = np.split(self._weight("head.attention.in_proj_weight"), 3)
        query_bias, _, value_bias = np.split(self._weight("head.attention.in_proj_bias"), 3)
        query = (to_query * self._weight("head.probe").ravel()).sum(axis=1) + query_bias
        by_head = (count, width // count, width)
        probes = (query[:, None] * to_key).reshape(by_head).sum(axis=1) / np.sqrt(by_head[1])

        logits = graph.op("MatMul", tokens, graph.constant(probes.T))
        attention = graph.op("Softmax", graph.op("Transpose", logits, perm=[0, 2, 1]))
        mixed = graph.op("Transpose", graph.op("MatMul", attention, tokens), perm=[1, 0, 2])
        values = graph.op(
            "MatMul", mixed, graph.constant(to_value.reshape(by_head).transpose(0, 2, 1))
        )
        values = graph.op("Reshape", values, graph.integers(1, 1, width))
        values = graph.op("Add", values, graph.constant(value_bias))
        pooled = self.linear("pool.attended", values, *self._pair("head.attention.out_proj"))
        hidden = self.normalised_linear(
            "pool.up", pooled, self._pair("head.layernorm"), self._pair("head.mlp.fc1")
        )
        hidden = graph.op("FastGelu", hidden, domain=MICROSOFT)
        return graph.op(
            "Add", pooled, self.linear("pool.down", hidden, *self._pair("head.mlp.fc2"))
        )

    def _pair(self, name: str) -> Pair:
        return self._weight(f"{name}.weight"), self._weight(f"{name}.bias")

    def _weight(self, name: str) -> Weights:
        return self._read(f"vision_model.{name}")
