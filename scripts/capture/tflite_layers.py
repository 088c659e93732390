"""The MAC operators of a .tflite model as layers, with the arithmetic of LiteRT's kernels."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from graph import Node, Values
from layer_file import MOST_ARRAY_BYTES, Array, Layer, Scaling, UncheckableError, Window, overhang

# Where each MAC operator has its activations, weights and bias among its inputs.
OPERANDS = {
    "CONV_2D": (0, 1, 2),
    "DEPTHWISE_CONV_2D": (0, 1, 2),
    "TRANSPOSE_CONV": (2, 1, 3),
    "FULLY_CONNECTED": (0, 1, 2),
    "BATCH_MATMUL": (0, 1, 2),
}
ACTIVATIONS: dict[str, tuple[float | None, float | None]] = {
    "NONE": (None, None),
    "RELU": (0.0, None),
    "RELU6": (0.0, 6.0),
    "RELU_N1_TO_1": (-1.0, 1.0),
}
INTEGER_TYPES = ("int8", "uint8", "int16")
OTHER_TYPES = (("output", "int32"), ("weight", "int4"))
VERSION = version("ai-edge-litert")
NEWER_KERNELS = tuple(int(part) for part in VERSION.split(".")[:2]) > (1, 2)


@cache
def name_in(enum: type, code: int) -> str:
    return next((name for name, value in vars(enum).items() if value == code and name.isupper()), f"code {code}")


class Operator:
    """A MAC operator and its tensors. `key` names a tensor, and `constant` gives its data if the file has that."""

    def __init__(
        self,
        node: Node,
        operator: Any,
        tensors: list[Any],
        key: Callable[[int], str],
        constant: Callable[[int], Array | None],
    ) -> None:
        self.name, self.op, self.options, self.tensors = node.name, node.op, operator.builtinOptions, tensors
        self.key, self.constant = key, constant
        self.kernels = "reference"
        inputs = [*map(int, operator.inputs), -1, -1]  # -1 is an optional input left out.
        self.x, self.w, self.bias = (inputs[position] for position in OPERANDS[self.op])
        self.y = int(operator.outputs[0])
        self.result, self.weights = key(self.y), key(self.w)
        self.operands = [key(index) for index in (self.x, self.w, self.bias) if index >= 0 and constant(index) is None]
        self.activation = name_in(schema.ActivationFunctionType, self.option("fusedActivationFunction", 0))
        for role, index in (("input", self.x), ("weight", self.w), ("output", self.y)):
            if self.type_of(index) not in INTEGER_TYPES and (role, self.type_of(index)) not in OTHER_TYPES:
                raise UncheckableError(f"its {role} type is {self.type_of(index)}")
            if tensors[index].quantization is None or self.scale(index).size == 0:
                raise UncheckableError(f"its {role} has no scale")
        if self.activation not in ACTIVATIONS:
            raise UncheckableError(f"its fused activation is {self.activation}")
        if tensors[self.w].sparsity is not None or self.option("weightsFormat", 0) != 0:
            raise UncheckableError("its weights are stored sparse or shuffled")
        if self.type_of(self.w) == "int4" and constant(self.w) is None:
            raise UncheckableError("its 4-bit weights are computed")
        if np.prod(tensors[self.w].shape, dtype=np.int64) > MOST_ARRAY_BYTES:
            raise UncheckableError("its weights are over the limit of 256 MiB")
        if self.type_of(self.x) == "int16" and self.bias >= 0 and hasattr(self.options, "quantizedBiasType"):
            # TensorFlow Lite Micro goes by the bias itself. LiteRT goes by this, and misreads int32 as int64 without.
            self.options.quantizedBiasType = tensors[self.bias].type

    def option(self, name: str, default: int) -> int:
        return int(getattr(self.options, name, default))

    def type_of(self, index: int) -> str:
        return name_in(schema.TensorType, self.tensors[index].type).lower()

    def scale(self, index: int) -> Array:
        scale = self.tensors[index].quantization.scale
        return np.asarray([] if scale is None else scale, np.float32)

    def zero(self, index: int) -> Array:
        zero = self.tensors[index].quantization.zeroPoint
        return np.asarray([0] if zero is None or len(zero) == 0 else zero, np.int64)

    def arithmetic(self, kernels: str, channels: int) -> tuple[str, str, list[str]]:
        """The scale rule, the multiplier's form and the recipe of the kernel that runs this operator."""
        if kernels == "xnnpack":
            return "float32", "float32", ["float32"]
        x_type = self.type_of(self.x)
        per_tensor_product = self.op in ("FULLY_CONNECTED", "BATCH_MATMUL") and self.scale(self.w).size == 1
        rule = "float32_product" if per_tensor_product or x_type == "uint8" else "float64"
        if x_type == "int16" and self.sums_in_64_bits(kernels):
            return rule, "reduced", ["single"]
        if kernels == "reference" or (NEWER_KERNELS and self.op == "BATCH_MATMUL"):
            return rule, "q31", ["double"]
        if self.op not in ("DEPTHWISE_CONV_2D", "TRANSPOSE_CONV") or (self.op, x_type) == ("TRANSPOSE_CONV", "uint8"):
            return rule, "q31", ["double_up"]
        vectorised = channels // 8 * 8 if x_type == "int8" or self.op == "TRANSPOSE_CONV" else 0
        return rule, "q31", ["double_up"] * vectorised + ["double"] * (channels - vectorised)

    def sums_in_64_bits(self, kernels: str) -> bool:
        if self.bias >= 0:
            return self.type_of(self.bias) == "int64"
        if (self.op, kernels) == ("FULLY_CONNECTED", "optimized"):
            return False
        return self.option("quantizedBiasType", 0) != schema.TensorType.INT32

    def window(self, x: Array, w: Array, y: Array) -> Window:
        strides = [self.option("strideH", 1), self.option("strideW", 1)]
        dilations = [self.option("dilationHFactor", 1), self.option("dilationWFactor", 1)]
        transposed = self.op == "TRANSPOSE_CONV"
        pads = [0, 0]
        if self.option("padding", 0) == schema.Padding.SAME:
            size = (y if transposed else x).shape[1:3]
            steps = [-(-length // stride) for length, stride in zip(size, strides, strict=True)]
            pads = [total // 2 for total in overhang(steps, w.shape[1:3], strides, dilations, size)]
        return Window(strides, dilations, pads, x.shape[3] // w.shape[3], transposed)

    def array(self, index: int, values: Values) -> Array:
        data = self.constant(index)
        if data is None:
            return values[self.key(index)]
        shape = self.tensors[index].shape
        if self.type_of(index) == "int4":  # Two to a byte, the low half first.
            halves = np.stack([data << 4, data], axis=-1).view(np.int8) >> 4
            return halves.ravel()[: np.prod(shape)].reshape(shape)
        return np.frombuffer(data, self.type_of(index), np.prod(shape, dtype=np.int64)).reshape(shape)

    def layer(self, values: Values) -> Layer:
        x, w, y = (self.array(index, values) for index in (self.x, self.w, self.y))
        kernels, constant_weights = self.kernels, self.constant(self.w) is not None
        window = None
        if self.op == "FULLY_CONNECTED":
            x = x.reshape(-1, w.shape[-1])
        elif self.op == "BATCH_MATMUL":
            x = x.swapaxes(-1, -2) if self.option("adjX", 0) else x
            w = w if self.option("adjY", 0) else w.swapaxes(-1, -2)
        else:
            w = w.swapaxes(0, 3) if self.op == "DEPTHWISE_CONV_2D" else w
            window = self.window(x, w, y)
        scaling = None
        if y.dtype != np.int32:
            scales = self.scale(self.x), self.scale(self.w), self.scale(self.y)
            arithmetic = self.arithmetic(kernels, y.shape[-1])
            scaling = Scaling(*scales, self.zero(self.y), *arithmetic, *ACTIVATIONS[self.activation])
        bias = self.array(self.bias, values).ravel() if self.bias >= 0 else None
        zeros = self.zero(self.x), self.zero(self.w)
        layer = Layer(self.name, self.op, self.result, x, w, y, *zeros, bias, constant_weights, window, scaling)
        layer.sum_bits = 64 if x.dtype == np.int16 and self.sums_in_64_bits(kernels) else 32
        layer.varying = ["bias"] if self.bias >= 0 and self.constant(self.bias) is None else []
        in_float64 = kernels == "reference" or layer.sum_bits == 64
        if NEWER_KERNELS and self.op == "FULLY_CONNECTED" and in_float64:
            layer.inexact = "this LiteRT scales fully connected layers in float64, unlike the integer kernels"
        if (self.op, kernels, y.dtype.name) == ("TRANSPOSE_CONV", "optimized", "uint8"):
            layer.inexact = "LiteRT's optimized kernel rounds a tensor's last few outputs by another recipe"
        return layer
