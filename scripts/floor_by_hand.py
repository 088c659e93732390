"""Works out a chain of layers with floor rounding in plain NumPy: floor_by_hand.py MODEL INPUT.npy RESULTS.

It compares with what `bitexact model --end-to-end --set rounding=floor` left in RESULTS. It shares no code with the
program and runs no runtime. It takes a .tflite chain of fully connected layers, or an .onnx chain of QDQ convolutions.
"""

from __future__ import annotations

import json
import math
import sys
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def scaled_down(sums: Array, scale: Fraction) -> Array:
    return np.asarray(sums.astype(object) * scale.numerator // scale.denominator, np.int64)


def tflite_chain(path: Path, x: Array) -> tuple[str, Array]:
    from ai_edge_litert import schema_py_generated as schema

    model = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
    graph = model.subgraphs[0]
    for operator in graph.operators:
        given, weights, bias, result = (graph.tensors[index] for index in (*operator.inputs, *operator.outputs))
        w = np.frombuffer(model.buffers[weights.buffer].data, np.int8).reshape(weights.shape)
        sums = (x.astype(np.int64) - given.quantization.zeroPoint[0]) @ w.T.astype(np.int64)
        sums += np.frombuffer(model.buffers[bias.buffer].data, np.int32)
        real = float(given.quantization.scale[0] * weights.quantization.scale[0]) / float(result.quantization.scale[0])
        fraction, exponent = math.frexp(real)
        scale = math.floor(fraction * 2**31 + 0.5) * Fraction(2) ** (exponent - 31)
        zero = result.quantization.zeroPoint[0]
        has_relu = operator.builtinOptions.fusedActivationFunction == schema.ActivationFunctionType.RELU
        x = np.clip(scaled_down(sums, scale) + zero, zero if has_relu else -128, 127).astype(np.int8)
    return str(graph.outputs[0]), x


def onnx_chain(path: Path, x: Array) -> tuple[str, Array]:
    import onnx

    graph = onnx.load(path).graph
    constants = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    made_by = {node.output[0]: node for node in graph.node}

    def operands(name: str) -> list[Array]:
        """Of the node that makes a tensor: the integers or reals that it takes, their scale and their zero point."""
        source, *settings = made_by[name].input
        return [constants[source] if source in constants else quantized(source), *(constants[one] for one in settings)]

    def quantized(name: str) -> Array:
        source, scale, zero = made_by[name].input[0], *(constants[one] for one in made_by[name].input[1:])
        steps = convolved(made_by[source], scale) if source in made_by else np.rint(x / scale)
        return np.asarray(np.clip(steps + int(zero), np.iinfo(zero.dtype).min, np.iinfo(zero.dtype).max), np.int64)

    def convolved(node: Any, y_scale: Array) -> Array:
        (image, x_scale, x_zero), (w, w_scale, _), (bias, *_) = (operands(name) for name in node.input)
        reach = w.shape[-1] // 2
        padded = np.pad(image[0] - int(x_zero), ((0, 0), (reach, reach), (reach, reach)))
        windows = np.lib.stride_tricks.sliding_window_view(padded, w.shape[1:])[0]
        sums = np.einsum("yxcij,ocij->oyx", windows, w.astype(np.int64)) + bias[:, None, None]
        scales = (Fraction(float(scale)) for scale in x_scale * w_scale / y_scale)
        return np.stack([scaled_down(channel, scale) for channel, scale in zip(sums, scales, strict=True)])[None]

    final = graph.output[0].name
    values, scale, zero = operands(final)
    return final, (values - int(zero)).astype(np.float32) * scale


def main(model: Path, given: Path, results: Path) -> int:
    key, expected = (tflite_chain if model.suffix == ".tflite" else onnx_chain)(model, np.load(given))
    equal = np.array_equal(np.load(results / "outputs.npz")[key], expected)
    changed = json.loads((results / "result.json").read_text())["end_to_end"]["changed"]
    truly_changed = np.count_nonzero(expected != np.load(given.with_name("output.npy")))
    print(f"{results.name}: {'equal' if equal else 'unequal'}; {changed} changed, and {truly_changed} should be")
    return 0 if equal and changed == truly_changed > 0 else 1


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
