"""The shipped fusion model, a face x viewer x trait tensor in Tucker form, and its ONNX graph."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facevalue.arrays import Floats
from facevalue_exporter.graph import Graph
from facevalue_models.impressions.maps import Curved, Linear


@dataclass
class TensorFusion:
    """score[trait] = sum over f and v of face[f] * viewer[v] * core[f, v, trait].

    Both `face` and `viewer` start with a 1. The face's next factors are the average viewer's
    scores, so the core's first viewer slice just passes them on.
    """

    factors: Curved
    core: Floats
    errors: Floats  # (2, traits): for faces like the first study's, and for faces unlike them
    unlike: Linear  # one column: 0 for the former, 1 for the latter

    @classmethod
    def for_average_viewer(
        cls, factors: Curved, viewer_features: int, errors: Floats, unlike: Linear | None = None
    ) -> "TensorFusion":
        traits = errors.shape[1]
        core = np.zeros((1 + len(factors.mix.bias), 1 + viewer_features, traits))
        core[1 : 1 + traits, 0] = np.eye(traits)
        never = Linear(np.zeros((len(factors.readings.weights), 1)), np.zeros(1))
        return cls(factors, core, errors, unlike or never)

    def add_effects(
        self, trait: int, effects: Floats, factors: Sequence[int], centre: Floats
    ) -> None:
        """`effects` is from `fit_effects`, whose profile was these factors less `centre`, in
        tens."""
        slopes = effects[:, 1:] / 10
        self.core[0, 1:, trait] += effects[:, 0] - slopes @ centre
        self.core[np.add(factors, 1), 1:, trait] += slopes.T

    def to_onnx(self) -> bytes:
        graph = Graph("fusion")
        factors, viewers, traits = self.core.shape
        both = self.factors.beside(self.unlike)
        width = len(both.mix.bias)
        both = both.then(np.eye(width, 1 + width, 1), np.eye(1 + width)[0])
        face, unlike = graph.op_with_outputs(
            2, "Split", _applied(graph, both), graph.integers(factors, 1), axis=1
        )

        by_viewer = graph.op("MatMul", face, graph.constant(self.core.reshape(factors, -1)))
        by_viewer = graph.op("Reshape", by_viewer, graph.integers(viewers, traits))
        scores = graph.op("MatMul", graph.input("viewer", [2, viewers]), by_viewer)
        graph.output("scores", scores, [2, traits])

        unlike = graph.op("Clip", unlike, graph.constant(0), graph.constant(1))
        extra = graph.op("Mul", unlike, graph.constant(self.errors[1] - self.errors[0]))
        graph.output("errors", graph.op("Add", extra, graph.constant(self.errors[0])), [1, traits])
        return graph.serialize()


def _applied(graph: Graph, model: Curved) -> str:
    face = graph.input("face", [1, len(model.readings.weights)])
    # Half precision on disk; the runtime widens it once, when it loads.
    weights = graph.op("Cast", graph.constant(model.readings.weights, np.float16), to=1)
    readings = graph.op("Gemm", face, weights, graph.constant(model.readings.bias))
    ramps = graph.op("Reshape", readings, graph.integers(-1, 1))
    ramps = graph.op("Max", ramps, graph.constant(model.knots[:, :-1]))
    ramps = graph.op("Min", ramps, graph.constant(model.knots[:, 1:]))
    ramps = graph.op("Reshape", ramps, graph.integers(1, -1))
    mix = (graph.constant(each) for each in (model.mix.weights, model.mix.bias))
    return graph.op("Gemm", ramps, *mix)
