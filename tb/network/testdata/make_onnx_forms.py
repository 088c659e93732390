"""Writes an .onnx model with one independent layer for each form that a MAC layer can take. See remake.sh."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

BATCH = int(sys.argv[2]) if len(sys.argv) > 2 else 1

generator = np.random.default_rng(11)
graph = helper.make_graph([], "forms", [], [])


def constant(value: Any, dtype: str) -> str:
    graph.initializer.append(numpy_helper.from_array(np.asarray(value, dtype), f"c{len(graph.initializer)}"))
    return graph.initializer[-1].name


def variable(shape: list[int], dtype: str) -> str:
    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    graph.input.append(helper.make_tensor_value_info(f"in{len(graph.input)}", element, shape))
    return graph.input[-1].name


def node(op: str, inputs: list[str], name: str = "", **attributes: Any) -> str:
    graph.node.append(helper.make_node(op, inputs, [f"t{len(graph.node)}"], name, **attributes))
    return graph.node[-1].output[0]


def layer(
    name: str,
    op: str,
    x_shape: list[int],
    w_shape: list[int],
    types: tuple[str, str] = ("uint8", "int8"),
    axis: int | None = None,
    bias: int = 0,
    w_input: bool = False,
    w_zeros: bool = False,
    activation: tuple[float, ...] = (),
    **attributes: Any,
) -> None:
    """`axis` is that of per-channel weights, `bias` its length, `activation` the limits of a Relu or a Clip."""
    x_type, w_type = types
    x_limits, w_limits = np.iinfo(x_type), np.iinfo(w_type)
    channels = () if axis is None else (w_shape[axis],)
    x = variable([x_shape[0] * (1 if attributes.get("transA") else BATCH), *x_shape[1:]], x_type)
    weights = generator.integers(w_limits.min, w_limits.max + 1, w_shape)
    w = variable(w_shape, w_type) if w_input else constant(weights, w_type)
    x_zero, y_zero = (constant(generator.integers(x_limits.min + 40, x_limits.max - 90), x_type) for _ in "xy")
    middle = 125 if w_type == "uint8" else 0
    w_zero = constant(middle + generator.integers(-9, 9, channels) * w_zeros, w_type)
    x_real = np.float32(generator.uniform(3, 4) / (x_limits.max - x_limits.min))
    w_real = np.float32(generator.uniform(0.006, 0.012, channels))
    x_scale, w_scale = constant(x_real, "float32"), constant(w_real, "float32")
    y_scale = constant(generator.uniform(14, 18) / (x_limits.max - x_limits.min), "float32")
    biases = [constant(generator.integers(-9000, 9000, bias), "int32")] if bias else []

    if op.endswith("Integer"):
        y = node(op, [x, w, x_zero, w_zero], name, **attributes)
    elif op == "QGemm":
        inputs = [x, x_scale, x_zero, w, w_scale, w_zero, *biases, y_scale, y_zero]
        y = node(op, inputs, name, domain="com.microsoft", **attributes)
    elif op.startswith("QLinear"):
        y = node(op, [x, x_scale, x_zero, w, w_scale, w_zero, y_scale, y_zero, *biases], name, **attributes)
    else:
        inputs = [node("DequantizeLinear", [x, x_scale, x_zero])]
        inputs.append(node("DequantizeLinear", [w, w_scale, w_zero], axis=axis or 0))
        inputs += [node("DequantizeLinear", [b, constant(x_real * w_real, "float32")], axis=0) for b in biases]
        y = node(op, inputs, name, **attributes)
        if activation == (0,):
            y = node("Relu", [y])
        elif activation:
            y = node("Clip", [y, *(constant(limit, "float32") for limit in activation)])
        y = node("QuantizeLinear", [y, y_scale, y_zero])
    graph.output.append(onnx.ValueInfoProto(name=y))


def main() -> None:
    s8, u8, s16 = ("int8", "int8"), ("uint8", "uint8"), ("int16", "int8")
    layer("conv_1d", "QLinearConv", [2, 3, 17], [5, 3, 4], axis=0, bias=5, strides=[2], dilations=[2], pads=[3, 1])
    layer("conv_3d", "QLinearConv", [1, 2, 3, 4, 4], [3, 2, 2, 3, 2], s8, pads=[1, 0, 1, 0, 1, 0])
    layer("groups", "QLinearConv", [1, 6, 5, 6], [9, 2, 3, 2], u8, bias=9, w_zeros=True, group=3, pads=[0, 2, 1, 0])
    layer("same_upper", "QLinearConv", [1, 2, 6, 7], [4, 2, 3, 4], auto_pad="SAME_UPPER", strides=[2, 1])
    layer("same_lower", "QLinearConv", [1, 2, 6, 7], [4, 2, 3, 4], auto_pad="SAME_LOWER", strides=[2, 1])
    last: dict[str, Any] = {"domain": "com.microsoft", "channels_last": 1, "auto_pad": "SAME_UPPER"}
    layer("channels_last", "QLinearConv", [1, 5, 6, 2], [3, 2, 3, 3], axis=0, bias=3, strides=[2, 2], **last)
    layer("valid", "QLinearConv", [1, 2, 5, 5], [4, 2, 2, 2], s8, w_input=True, auto_pad="VALID")
    layer("matmul_broadcast", "QLinearMatMul", [2, 1, 3, 9], [3, 9, 4], w_input=True)
    layer("matmul_columns", "QLinearMatMul", [5, 21], [21, 18], u8, axis=1, w_zeros=True)
    layer("matmul_vector", "QLinearMatMul", [2, 5, 8], [8], s8)
    layer("qgemm", "QGemm", [4, 12], [7, 12], axis=0, bias=7, transB=1, alpha=0.75)
    layer("conv_integer", "ConvInteger", [1, 4, 5, 5], [6, 2, 3, 3], u8, w_zeros=True, group=2, pads=[1, 1, 1, 1])
    layer("matmul_integer", "MatMulInteger", [2, 3, 70], [70, 5], axis=1, w_zeros=True)
    layer("matmul_integer_s8", "MatMulInteger", [2, 3, 7], [2 * BATCH, 7, 5], s8, w_input=True)
    layer("qdq_depthwise", "Conv", [1, 5, 6, 6], [10, 1, 3, 3], s8, axis=0, bias=10, group=5, pads=[1, 1, 1, 1])
    layer("qdq_relu", "Conv", [1, 3, 5, 5], [4, 3, 3, 3], axis=0, bias=4, activation=(0,))
    layer("qdq_relu6", "Conv", [1, 3, 9], [4, 3, 5], s8, bias=4, activation=(0, 6))
    layer("qdq_clip", "MatMul", [6, 11], [11, 5], axis=1, activation=(-1.3, 2.1))
    layer("qdq_gemm", "Gemm", [12, 4], [12, 7], u8, bias=7, transA=1)
    layer("qdq_gemm_relu", "Gemm", [4, 12], [7, 12], s8, axis=0, bias=7, activation=(0,), transB=1)
    layer("qdq_matmul", "MatMul", [2, 4, 9], [2 * BATCH, 9, 3], s8, w_input=True)
    layer("qdq_16x8", "Conv", [1, 3, 5, 5], [4, 3, 3, 3], s16, axis=0, bias=4)
    wide: dict[str, Any] = {"strides": [2, 3], "dilations": [2, 1], "pads": [1, 0, 2, 1], "output_padding": [1, 2]}
    layer("transposed", "ConvTranspose", [1, 3, 3, 4], [3, 4, 3, 2], axis=1, bias=4, **wide)
    layer("transposed_groups", "ConvTranspose", [1, 4, 5], [4, 3, 3], s8, bias=6, group=2, strides=[2])
    layer("transposed_same", "ConvTranspose", [1, 2, 3, 3], [2, 2, 3, 3], strides=[2, 2], auto_pad="SAME_UPPER")
    layer("transposed_shape", "ConvTranspose", [1, 2, 3, 3], [2, 2, 4, 3], strides=[2, 2], output_shape=[5, 6])
    float_layer = node("MatMul", [variable([2, 3], "float32"), constant(np.ones((3, 2)), "float32")], "in_float")
    graph.output.append(onnx.ValueInfoProto(name=node("Softmax", [float_layer])))

    opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), sys.argv[1])


if __name__ == "__main__":
    main()
