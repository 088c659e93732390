"""Writes a .tflite model with one independent layer for each form that a MAC layer can take. See remake.sh."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

BATCH = int(sys.argv[2]) if len(sys.argv) > 2 else 1  # A large one tells the scale rules apart.
SAME, VALID = schema.Padding.SAME, schema.Padding.VALID
RELU, RELU6, RELU1 = (getattr(schema.ActivationFunctionType, name) for name in ("RELU", "RELU6", "RELU_N1_TO_1"))
OPTIONS = {
    "CONV_2D": "Conv2DOptions",
    "DEPTHWISE_CONV_2D": "DepthwiseConv2DOptions",
    "TRANSPOSE_CONV": "TransposeConvOptions",
    "FULLY_CONNECTED": "FullyConnectedOptions",
    "BATCH_MATMUL": "BatchMatMulOptions",
}

generator = np.random.default_rng(7)
graph, model = schema.SubGraphT(), schema.ModelT()
graph.tensors, graph.operators, graph.inputs, graph.outputs = [], [], [], []
model.version, model.subgraphs, model.buffers, model.operatorCodes = 3, [graph], [schema.BufferT()], []


def tensor(shape: Any, dtype: str, scale: Any = None, zero: int = 0, axis: int = 0, data: Any = None) -> int:
    item = schema.TensorT()
    item.name, item.shape = f"t{len(graph.tensors)}", list(shape)
    item.type = getattr(schema.TensorType, dtype.upper())
    if scale is not None:
        item.quantization = schema.QuantizationParametersT()
        item.quantization.scale = np.atleast_1d(scale).astype(np.float32)
        item.quantization.zeroPoint = [zero] * np.size(scale)
        item.quantization.quantizedDimension = axis
    if data is not None:
        item.buffer = len(model.buffers)
        model.buffers.append(schema.BufferT())
        model.buffers[-1].data = np.frombuffer(np.asarray(data, dtype).tobytes(), np.uint8)
    graph.tensors.append(item)
    return len(graph.tensors) - 1


def layer(
    op: str,
    x_shape: list[int],
    w_shape: list[int],
    y_shape: list[int],
    dtype: str = "int8",
    bias: str | None = "int32",
    per_channel: bool = True,
    w_type: str = "int8",
    w_input: bool = False,
    **options: int,
) -> None:
    """Small weights keep the shift near 31, where the recipes differ most often."""
    x_shape[0] *= BATCH
    y_shape[0] *= BATCH
    channels = y_shape[-1]
    terms = w_shape[-1] if op == "BATCH_MATMUL" else int(np.prod(w_shape)) // channels
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    x_zero, y_zero = (0, 0) if dtype == "int16" else map(int, generator.integers(low + 40, high - 90, 2))
    w_type, w_zero = ("uint8", 121) if dtype == "uint8" else (w_type, 0)
    spread = np.iinfo(w_type).max if w_input else 127 if len(graph.operators) % 4 == 3 else 4
    y_scale = generator.uniform(14, 18) / (high - low)
    x_scale = generator.uniform(3, 4) / (high - low)
    w_scale = generator.uniform(3, 7, channels if per_channel and dtype != "uint8" else 1) / spread / terms**0.5

    x = tensor(x_shape, dtype, x_scale, x_zero)
    weights = None if w_input else np.maximum(generator.integers(-spread, spread + 1, w_shape), -121) + w_zero
    w = tensor(w_shape, w_type, w_scale, w_zero, 3 if op == "DEPTHWISE_CONV_2D" else 0, weights)
    graph.inputs += [x, w] if w_input else [x]
    inputs = [tensor([4], "int32", data=y_shape), w, x] if op == "TRANSPOSE_CONV" else [x, w]
    if bias:
        values = generator.integers(-high * spread, high * spread, channels)
        inputs.append(tensor([channels], bias, np.float32(x_scale) * w_scale.astype(np.float32), data=values))
    elif op == "FULLY_CONNECTED":
        inputs.append(-1)
    graph.outputs.append(tensor(y_shape, dtype, y_scale, y_zero))

    code, operator = schema.OperatorCodeT(), schema.OperatorT()
    code.builtinCode = code.deprecatedBuiltinCode = getattr(schema.BuiltinOperator, op)
    code.version = 3
    operator.opcodeIndex, operator.inputs, operator.outputs = len(model.operatorCodes), inputs, graph.outputs[-1:]
    operator.builtinOptionsType = getattr(schema.BuiltinOptions, OPTIONS[op])
    operator.builtinOptions = getattr(schema, OPTIONS[op] + "T")()
    vars(operator.builtinOptions).update({"strideH": 1, "strideW": 1} | options)
    model.operatorCodes.append(code)
    graph.operators.append(operator)


def main() -> None:
    conv, depthwise, transposed, dense, matmul = OPTIONS
    kinds = [("int8", "int32"), ("uint8", "int32"), ("int16", "int64"), ("int16", "int32")]
    for dtype, bias in kinds:
        layer(conv, [1, 7, 6, 3], [5, 3, 3, 3], [1, 4, 3, 5], dtype, bias, padding=SAME, strideH=2, strideW=2)
        layer(dense, [3, 2, 10], [7, 20], [3, 7], dtype, bias, per_channel=False, fusedActivationFunction=RELU)
        if (dtype, bias) != ("int16", "int32"):  # The depthwise kernels take only an int64 bias there.
            layer(depthwise, [1, 5, 5, 6], [1, 3, 3, 12], [1, 5, 5, 12], dtype, bias, padding=SAME, depthMultiplier=2)
        layer(transposed, [1, 3, 4, 2], [11, 3, 4, 2], [1, 6, 8, 11], dtype, bias, padding=SAME, strideH=2, strideW=2)
    layer(conv, [1, 1, 19, 4], [3, 1, 5, 4], [1, 1, 11, 3], padding=VALID, dilationWFactor=2)
    layer(conv, [2, 6, 7, 2], [18, 2, 4, 2], [2, 6, 7, 18], padding=SAME, dilationHFactor=3)
    layer(conv, [1, 5, 5, 6], [4, 3, 3, 3], [1, 3, 3, 4], padding=VALID, fusedActivationFunction=RELU6)
    layer(conv, [1, 4, 4, 9], [6, 1, 1, 9], [1, 4, 4, 6], per_channel=False, fusedActivationFunction=RELU1)
    layer(conv, [1, 4, 4, 3], [4, 2, 2, 3], [1, 3, 3, 4], w_input=True, padding=VALID)
    layer(conv, [1, 4, 4, 3], [4, 3, 3, 3], [1, 4, 4, 4], "int16", "int64", fusedActivationFunction=RELU6)
    layer(depthwise, [1, 7, 7, 19], [1, 3, 3, 19], [1, 4, 4, 19], strideH=2, strideW=2, depthMultiplier=1)
    layer(depthwise, [1, 7, 6, 8], [1, 2, 3, 8], [1, 5, 4, 8], padding=VALID, dilationHFactor=2, depthMultiplier=1)
    layer(transposed, [1, 3, 3, 4], [2, 2, 3, 4], [1, 8, 7, 2], bias=None, padding=VALID, strideH=3, strideW=2)
    layer(transposed, [1, 4, 4, 2], [3, 3, 3, 2], [1, 4, 4, 3], fusedActivationFunction=RELU)
    layer(transposed, [1, 3, 3, 2], [2, 3, 3, 2], [1, 5, 5, 2], "int16", None, strideH=2, strideW=2)
    layer(dense, [2, 3, 70], [17, 70], [2, 3, 17], keepNumDims=True, fusedActivationFunction=RELU6)
    layer(dense, [4, 9], [5, 9], [4, 5], bias=None, per_channel=False)
    layer(dense, [4, 9], [5, 9], [4, 5], "int16", None, per_channel=False)
    layer(dense, [4, 9], [5, 9], [4, 5], "int16", "int64")
    layer(dense, [4, 9], [5, 9], [4, 5], "int16", "int32")
    layer(matmul, [2, 3, 4, 6], [3, 6, 5], [2, 3, 4, 5], bias=None, per_channel=False, w_input=True)
    layer(matmul, [2, 1, 6, 4], [1, 3, 5, 6], [2, 3, 4, 5], bias=None, per_channel=False, adjX=True, adjY=True)
    layer(matmul, [2, 4, 6], [6, 5], [2, 4, 5], "int16", None, per_channel=False, w_type="int16", w_input=True)

    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    Path(sys.argv[1]).write_bytes(builder.Output())


if __name__ == "__main__":
    main()
