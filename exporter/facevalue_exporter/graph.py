"""A small builder for ONNX graphs."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike
from onnx import helper, numpy_helper

MICROSOFT = "com.microsoft"


class Graph:
    def __init__(self, name: str) -> None:
        self._model = helper.make_model(
            helper.make_graph([], name, [], []),
            opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(MICROSOFT, 1)],
            ir_version=9,
            producer_name="facevalue",
        )
        self._ids = count()

    def input(self, name: str, shape: Sequence[int | str], dtype: DTypeLike = np.float32) -> str:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._model.graph.input.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def output(self, name: str, value: str, shape: Sequence[int | str]) -> None:
        self._model.graph.node.append(helper.make_node("Identity", [value], [name]))
        info = helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
        self._model.graph.output.append(info)

    def constant(self, value: ArrayLike, dtype: DTypeLike = np.float32) -> str:
        name = f"c{next(self._ids)}"
        self._model.graph.initializer.append(
            numpy_helper.from_array(np.asarray(value, dtype), name)
        )
        return name

    def integers(self, *values: int) -> str:
        return self.constant(values, np.int64)

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        return self.op_with_outputs(1, kind, *inputs, **attributes)[0]

    def op_with_outputs(
        self, outputs: int, kind: str, *inputs: str, **attributes: Any
    ) -> list[str]:
        names = [f"v{next(self._ids)}" for _ in range(outputs)]
        self._model.graph.node.append(helper.make_node(kind, inputs, names, **attributes))
        return names

    def serialize(self) -> bytes:
        return bytes(self._model.SerializeToString())
