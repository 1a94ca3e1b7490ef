"""Converts three of MediaPipe's TensorFlow Lite networks to ONNX.

Only the operators those files use are covered. Activations are NCHW inside the graph;
the input is an RGB uint8 picture and each output is a table with a row per anchor, point
or row of pixels.
"""

import math
from typing import Any

import numpy as np
import tflite
from numpy.typing import NDArray
from tflite.SparseIndexVector import SparseIndexVector

from facevalue_exporter.graph import Graph
from facevalue_exporter.wheels import Wheel

# Later wheels ship no networks.
_WHEEL = Wheel(
    "mediapipe-0.10.21-cp311-cp311-manylinux_2_28_x86_64.whl",
    "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3",
)
_DETECTOR = "mediapipe/modules/face_detection/face_detection_full_range_sparse.tflite"
_MESH = "mediapipe/modules/face_landmark/face_landmark.tflite"
_SEGMENTER = "mediapipe/modules/selfie_segmentation/selfie_segmentation.tflite"

_DTYPES = {
    tflite.TensorType.FLOAT32: np.float32,
    tflite.TensorType.FLOAT16: np.float16,
    tflite.TensorType.INT32: np.int32,
}
_INDEX_VECTORS = {
    SparseIndexVector.Int32Vector: tflite.Int32Vector,
    SparseIndexVector.Uint16Vector: tflite.Uint16Vector,
    SparseIndexVector.Uint8Vector: tflite.Uint8Vector,
}
_ELEMENTWISE = {"RELU": "Relu", "HARD_SWISH": "HardSwish", "LOGISTIC": "Sigmoid"}
_TO_NCHW = [0, 3, 1, 2]
_TO_NHWC = [0, 2, 3, 1]


def detector_onnx() -> bytes:
    """The network is all convolutions, so it takes any size that is a multiple of 32."""
    outputs = {"boxes": 16, "logits": 1}
    return _Converter(_WHEEL.read(_DETECTOR)).convert([1, "height", "width", 3], -1.0, outputs)


def mesh_onnx() -> bytes:
    outputs = {"landmarks": 3, "presence": 1}
    return _Converter(_WHEEL.read(_MESH)).convert([1, 192, 192, 3], 0.0, outputs)


def segmenter_onnx() -> bytes:
    return _Converter(_WHEEL.read(_SEGMENTER)).convert([1, 256, 256, 3], 0.0, {"person": 256})


def _read_table(kind: Any, table: Any) -> Any:
    parsed = kind()
    parsed.Init(table.Bytes, table.Pos)
    return parsed


class _Converter:
    def __init__(self, flatbuffer: bytes) -> None:
        self._model = tflite.Model.GetRootAsModel(flatbuffer, 0)
        self._source = self._model.Subgraphs(0)
        self._graph = Graph("mediapipe")
        self._activations: dict[int, str] = {}
        self._weights: dict[int, NDArray[Any]] = {}

    def convert(self, shape: list[int | str], darkest: float, outputs: dict[str, int]) -> bytes:
        graph, first = self._graph, self._source.Inputs(0)
        pixels = graph.input("pixels", shape, np.uint8)
        pixels = graph.op("Cast", graph.op("Transpose", pixels, perm=_TO_NCHW), to=1)
        pixels = graph.op("Mul", pixels, graph.constant((1 - darkest) / 255))
        self._activations[first] = graph.op("Add", pixels, graph.constant(darkest))

        for position in range(self._source.OperatorsLength()):
            operator = self._source.Operators(position)
            code = self._model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode()
            kind = tflite.opcode2name(code)
            if kind in ("DEQUANTIZE", "DENSIFY"):
                self._weights[operator.Outputs(0)] = self._weight(operator.Inputs(0))
            else:
                self._activations[operator.Outputs(0)] = self._translate(kind, operator)

        tensors = self._source.OutputsAsNumpy()
        for (name, columns), tensor in zip(outputs.items(), tensors, strict=True):
            rows = graph.op("Reshape", self._activations[tensor], graph.integers(-1, columns))
            graph.output(name, rows, [f"{name}_rows", columns])
        return graph.serialize()

    def _translate(self, kind: str, operator: Any) -> str:
        graph, inputs = self._graph, operator.InputsAsNumpy()
        value = self._activations[inputs[0]]
        table = operator.BuiltinOptions()
        shape = self._shape(operator.Outputs(0))
        match kind:
            case "CONV_2D":
                kernel = self._weight(inputs[1]).transpose(_TO_NCHW)
                return self._convolve(operator, _read_table(tflite.Conv2DOptions, table), kernel, 1)
            case "DEPTHWISE_CONV_2D":
                kernel = self._weight(inputs[1]).transpose(3, 0, 1, 2)
                options = _read_table(tflite.DepthwiseConv2DOptions, table)
                return self._convolve(operator, options, kernel, len(kernel))
            case "ADD":
                total = graph.op("Add", value, self._activations[inputs[1]])
                return self._activate(total, _read_table(tflite.AddOptions, table))
            case "MUL":
                product = graph.op("Mul", value, self._activations[inputs[1]])
                return self._activate(product, _read_table(tflite.MulOptions, table))
            case _ if kind in _ELEMENTWISE:
                return graph.op(_ELEMENTWISE[kind], value)
            case "AVERAGE_POOL_2D" if shape[1:3] == [1, 1]:
                return graph.op("GlobalAveragePool", value)
            case "CUSTOM":  # Convolution2DTransposeBias, with a stride as wide as its kernel
                kernel = self._weight(inputs[1]).transpose(3, 0, 1, 2)
                weights = map(graph.constant, (kernel, self._weight(inputs[2])))
                return graph.op("ConvTranspose", value, *weights, strides=kernel.shape[2:])
            case "PRELU":
                # ONNX Runtime's PRelu is scalar code and would take 80% of the network's time.
                slope = self._weight(inputs[1]).astype(np.float32).reshape(-1, 1, 1, 1)
                positive, count = graph.op("Relu", value), len(slope)
                return graph.op(
                    "Add",
                    graph.op("Conv", value, graph.constant(slope), group=count),
                    graph.op("Conv", positive, graph.constant(1 - slope), group=count),
                )
            case "PAD":
                pads = self._weight(inputs[1])[_TO_NCHW].T.ravel()
                return graph.op("Pad", value, graph.integers(*pads))
            case "MAX_POOL_2D":
                pool = _read_table(tflite.Pool2DOptions, table)
                window = [pool.FilterHeight(), pool.FilterWidth()]
                strides = [pool.StrideH(), pool.StrideW()]
                return graph.op("MaxPool", value, kernel_shape=window, strides=strides)
            case "RESIZE_BILINEAR":
                centred = _read_table(tflite.ResizeBilinearOptions, table).HalfPixelCenters()
                factor = shape[1] / self._shape(inputs[0])[1]
                return graph.op(
                    "Resize",
                    *(value, "", graph.constant([1, 1, factor, factor])),
                    mode="linear",
                    coordinate_transformation_mode="half_pixel" if centred else "asymmetric",
                )
            case "DEPTH_TO_SPACE":
                block = _read_table(tflite.DepthToSpaceOptions, table).BlockSize()
                return graph.op("DepthToSpace", value, blocksize=block, mode="DCR")
            case "RESHAPE":
                return graph.op("Transpose", value, perm=_TO_NHWC)  # only outputs are reshaped
        raise NotImplementedError(kind)

    def _convolve(self, operator: Any, options: Any, kernel: NDArray[Any], groups: int) -> str:
        graph, source = self._graph, operator.Inputs(0)
        strides = [options.StrideH(), options.StrideW()]
        sizes_in, sizes_out = self._shape(source)[1:3], self._shape(operator.Outputs(0))[1:3]
        missing = [
            max((size_out - 1) * stride + window - size_in, 0)
            for size_in, size_out, stride, window in zip(
                sizes_in, sizes_out, strides, kernel.shape[2:], strict=True
            )
        ]
        result = graph.op(
            "Conv",
            self._activations[source],
            graph.constant(kernel),
            graph.constant(self._weight(operator.Inputs(2))),
            strides=strides,
            group=groups,
            pads=[each // 2 for each in missing] + [each - each // 2 for each in missing],
        )
        return self._activate(result, options)

    def _activate(self, value: str, options: Any) -> str:
        fused = options.FusedActivationFunction()
        if fused == tflite.ActivationFunctionType.NONE:
            return value
        return self._graph.op({tflite.ActivationFunctionType.RELU: "Relu"}[fused], value)

    def _shape(self, index: int) -> list[int]:
        return [int(size) for size in self._source.Tensors(index).ShapeAsNumpy()]

    def _weight(self, index: int) -> NDArray[Any]:
        if index in self._weights:
            return self._weights[index]
        tensor, shape = self._source.Tensors(index), self._shape(index)
        stored = self._model.Buffers(tensor.Buffer()).DataAsNumpy()
        values: NDArray[Any] = stored.view(_DTYPES[tensor.Type()])
        if tensor.Sparsity() is None:
            return values.reshape(shape)
        # Sparse weights are compressed rows over the last axis.
        axis = tensor.Sparsity().DimMetadata(len(shape) - 1)
        starts = _read_table(_INDEX_VECTORS[axis.ArraySegmentsType()], axis.ArraySegments())
        columns = _read_table(_INDEX_VECTORS[axis.ArrayIndicesType()], axis.ArrayIndices())
        dense = np.zeros((math.prod(shape[:-1]), shape[-1]), values.dtype)
        rows = np.repeat(np.arange(len(dense)), np.diff(starts.ValuesAsNumpy().astype(int)))
        dense[rows, columns.ValuesAsNumpy()] = values
        return dense.reshape(shape)
