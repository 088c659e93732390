"""The MACs of operators that are not captured, from the shapes that they had in the runtime."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

Shape = Sequence[int]
# From the inputs' shapes, of which one left out is empty, the first output's, and the attributes. None if unknown.
Rule = Callable[[list[Shape], Shape, dict[str, Any]], int | None]


def convolution(w: int, channel_axis: int) -> Rule:
    """Each output meets the weights of its channel."""
    return lambda inputs, y, _: prod(y) * prod(inputs[w]) // inputs[w][channel_axis]


def transposed(x: int, channel_axis: int) -> Rule:
    """Each input meets the weights of its channel."""
    return lambda inputs, _, __: prod(inputs[x]) * prod(inputs[1]) // inputs[1][channel_axis]


def product(inputs: list[Shape], y: Shape, given: dict[str, Any]) -> int:
    return prod(y) * inputs[0][-2 if given.get("transA") or given.get("adjX") else -1]


def recurrent(weights: slice) -> Rule:
    """Each step meets each matrix of weights once."""
    return lambda inputs, _, __: prod(inputs[0][:-1]) * sum(prod(shape) for shape in inputs[weights] if len(shape) > 1)


def attention(inputs: list[Shape], y: Shape, _: dict[str, Any]) -> int | None:
    """The projection, then scores and their product with the values."""
    x, w = inputs[:2]
    return prod(x[:-1]) * prod(w) + 2 * x[1] * prod(y) if len(w) == 2 else None


def einsum(inputs: list[Shape], _: Shape, given: dict[str, Any]) -> int | None:
    operands = given["equation"].decode().replace(" ", "").partition("->")[0].split(",")
    if len(operands) != 2 or "." in "".join(operands):
        return None
    lengths = dict(zip("".join(operands), [*inputs[0], *inputs[1]], strict=True))
    return prod(lengths.values())


TFLITE_RULES: dict[str, Rule] = {
    "CONV_2D": convolution(1, 0),
    "DEPTHWISE_CONV_2D": convolution(1, -1),
    "CONV_3D": convolution(1, -1),
    "TRANSPOSE_CONV": transposed(2, -1),
    "CONV_3D_TRANSPOSE": transposed(2, -1),
    "FULLY_CONNECTED": convolution(1, 0),
    "BATCH_MATMUL": product,
    "SVDF": recurrent(slice(1, 3)),
    **dict.fromkeys(("RNN", "UNIDIRECTIONAL_SEQUENCE_RNN"), recurrent(slice(1, 3))),
    **dict.fromkeys(("LSTM", "UNIDIRECTIONAL_SEQUENCE_LSTM"), recurrent(slice(1, 17))),
    "BIDIRECTIONAL_SEQUENCE_LSTM": recurrent(slice(1, 34)),
}
ONNX_RULES: dict[str, Rule] = {
    **dict.fromkeys(("Conv", "ConvInteger", "FusedConv", "NhwcConv", "NhwcFusedConv"), convolution(1, 0)),
    "QLinearConv": convolution(3, 0),
    "ConvTranspose": transposed(0, 0),
    **dict.fromkeys(("MatMul", "MatMulInteger", "QLinearMatMul", "FusedMatMul", "Gemm", "FusedGemm", "QGemm"), product),
    **dict.fromkeys(("MatMulIntegerToFloat", "DynamicQuantizeMatMul", "MatMulNBits"), product),
    **dict.fromkeys(("LSTM", "GRU", "RNN", "DynamicQuantizeLSTM"), recurrent(slice(1, 3))),
    **dict.fromkeys(("Attention", "QAttention"), attention),
    "Einsum": einsum,
}
