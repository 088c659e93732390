"""The MAC nodes of an .onnx model as layers, with the arithmetic of ONNX Runtime's kernels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from graph import Values
from layer_file import MOST_ARRAY_BYTES, Array, Layer, Scaling, UncheckableError, Window, overhang
from onnx import helper

QLINEAR = ("x", "x_scale", "x_zero", "w", "w_scale", "w_zero", "y_scale", "y_zero", "bias")
# What each input of an integer operator is.
INTEGER_OPS = {
    "QLinearConv": QLINEAR,
    "QLinearMatMul": QLINEAR,
    "QGemm": (*QLINEAR[:6], "bias", "y_scale", "y_zero"),
    "ConvInteger": ("x", "w", "x_zero", "w_zero"),
    "MatMulInteger": ("x", "w", "x_zero", "w_zero"),
}
FLOAT_OPS = ("Conv", "ConvTranspose", "MatMul", "Gemm")


def attributes(node: Any) -> dict[str, Any]:
    return {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}


@dataclass
class Operator:
    """A MAC node and, for each role, the name of the tensor that plays it."""

    node: Any
    tensors: dict[str, str]
    constant: Callable[[str], Array]  # Reads an initializer.
    varying: set[str] = field(default_factory=set)  # The roles that depend on the model's input.
    w_axis: int | None = None  # Along which a QDQ group's weight scales run.
    limits: dict[str, float] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return str(self.node.name or self.tensors["y"])

    @property
    def operands(self) -> list[str]:
        return [name for role, name in self.tensors.items() if role not in ("y", "native_y")]

    @property
    def result(self) -> str:
        return self.tensors["y"]

    @property
    def weights(self) -> str:
        return self.tensors["w"]

    def window(self, x: Array, w: Array, y: Array) -> Window:
        given, axes = attributes(self.node), x.ndim - 2
        strides, dilations = given.get("strides", [1] * axes), given.get("dilations", [1] * axes)
        transposed, channels_first = self.node.op_type == "ConvTranspose", not given.get("channels_last")
        auto_pad = given.get("auto_pad", b"NOTSET").decode()
        pads = given.get("pads", [0] * axes)[:axes] if auto_pad != "VALID" else [0] * axes
        if auto_pad.startswith("SAME") or "output_shape" in given:
            spatial = slice(2, None) if channels_first else slice(1, -1)
            steps, size = (x.shape[spatial], y.shape[spatial]) if transposed else (y.shape[spatial], x.shape[spatial])
            size = tuple(np.subtract(size, given.get("output_padding", 0)).tolist())
            totals = overhang(steps, w.shape[2:], strides, dilations, size)
            pads = [total // 2 if auto_pad == "SAME_UPPER" else total - total // 2 for total in totals]
        return Window(strides, dilations, pads, given.get("group", 1), transposed, channels_first)

    def layer(self, values: Values) -> Layer:
        played = {role: name for role, name in self.tensors.items() if role != "native_y" or name in values}
        found = {role: values[name] if name in values else self.constant(name) for role, name in played.items()}
        x, w, y = found["x"], found["w"], found["y"]
        if w.nbytes > MOST_ARRAY_BYTES:
            raise UncheckableError("its weights are over the limit of 256 MiB")
        given, op = attributes(self.node), self.node.op_type
        window, channel_axis, weight_rank = None, 0, w.ndim
        if "Conv" in op:
            window = self.window(x, w, y)
            if window.transposed:  # From [term, channel of the group, kernel...].
                w = np.concatenate([group.swapaxes(0, 1) for group in np.split(w, window.groups)])
                channel_axis = 1
            w = np.moveaxis(w, 1, -1)
        else:
            x = x.T if given.get("transA") else np.atleast_2d(x)
            if w.ndim > 1 and not given.get("transB"):
                w, channel_axis = w.swapaxes(-1, -2), w.ndim - 1
            w = np.atleast_2d(w)
        channels = w.shape[0] if window else w.shape[-2]

        def per_channel(role: str, dtype: type) -> Array:
            array: Array = found.get(role, np.zeros(1)).astype(dtype)
            if array.size == 1:
                return array.ravel()
            if window and window.transposed and role.startswith("w_"):
                array = np.tile(array, window.groups)
            wrong_axis = role.startswith("w_") and self.w_axis not in (None, channel_axis, channel_axis - weight_rank)
            if role[0] in "xy" or wrong_axis or array.shape[-1] != channels or array.size != channels:
                raise UncheckableError(f"its {role} varies along another axis than the output channels")
            return array.ravel()

        scaling = None
        if "y_scale" in found:
            x_scale, w_scale, y_scale = (per_channel(role, np.float32) for role in ("x_scale", "w_scale", "y_scale"))
            if "bias_scale" in found:
                bias_scale = per_channel("bias_scale", np.float32)
                if not np.allclose(bias_scale, x_scale * w_scale, 1e-6, 0) or np.any(found.get("bias_zero", 0)):
                    raise UncheckableError("its bias is not quantized with the scale of its sums")
            x_scale, y_zero = x_scale * np.float32(given.get("alpha", 1)), per_channel("y_zero", np.int64)
            limits = self.limits | {role: float(found[role].item()) for role in ("min", "max") if role in found}
            low, high = (limits[end] if np.isfinite(limits.get(end, np.inf)) else None for end in ("min", "max"))
            scaling = Scaling(x_scale, w_scale, y_scale, y_zero, "float32", "float32", ["float32"], low, high)
            scaling.activation_rounding = "half_even"
        bias = per_channel("bias", np.int64) if "bias" in found else None
        zeros = per_channel("x_zero", np.int64), per_channel("w_zero", np.int64)
        layer = Layer(self.name, op, self.result, x, w, y, *zeros, bias, "w" not in self.varying, window, scaling)
        layer.varying = sorted(self.varying & {"x_zero", "w_zero", "bias"})
        if self.varying & {"x_scale", "w_scale", "y_scale", "y_zero", "min", "max"}:
            layer.varying.append("scaling")
        layer.native_changes = int(np.count_nonzero(found.get("native_y", y) != y))
        if op in FLOAT_OPS:
            layer.sum_bits = 64
            layer.inexact = "ONNX Runtime has no integer kernel for this QDQ group and runs it in float32"
        return layer
