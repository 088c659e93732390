"""Runs an .onnx model in ONNX Runtime and takes out its MAC layers.

The layers are read from the graph as ONNX Runtime optimizes it, since that is what it runs: most QDQ groups have
become integer operators there, and the rest run in float.
"""

from __future__ import annotations

import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from layer_file import Array, Capture, Layer, Run, Scaling, UncheckableError, Unchecked, Window, overhang
from model_inputs import Feed, Port, quantized_range
from onnx import TensorProto, helper, numpy_helper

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
FLOAT_OUTPUT_OPS = ("MatMulIntegerToFloat", "DynamicQuantizeMatMul", "MatMulNBits", "FusedMatMul")
# These would hide a layer's sums or its activation inside an operator with a float output.
FUSIONS_LEFT_OUT = [
    "ConvActivationFusion",
    "GemmActivationFusion",
    "MatMulIntegerToFloatFusion",
    "DynamicQuantizeMatMulFusion",
]
INTEGER_TYPES = ("int8", "uint8", "int16", "uint16")
PREFIX = "bitexact/"  # Of the tensors that are added to the graph.


def attributes(node: Any) -> dict[str, Any]:
    return {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}


def session(model: Any, outputs: Iterable[str], optimize_into: Path | None = None) -> Any:
    """A session in which the given tensors are outputs too."""
    known = {output.name for output in model.graph.output}
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in sorted(set(outputs) - known))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    if optimize_into:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(optimize_into)
        options.add_session_config_entry("session.qdqisint8allowed", "1")
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"], disabled_optimizers=FUSIONS_LEFT_OUT
    )


@dataclass
class Operator:
    """A MAC node and, for each role, the name of the tensor that plays it."""

    node: Any
    tensors: dict[str, str]
    w_axis: int | None = None  # Along which a QDQ group's weight scales run.
    limits: dict[str, float] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return str(self.node.name or self.tensors["y"])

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

    def layer(self, values: dict[str, Array], constant_weights: bool) -> Layer:
        found = {role: values[name] for role, name in self.tensors.items()}
        x, w, y = found["x"], found["w"], found["y"]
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
        layer = Layer(self.name, op, self.tensors["y"], x, w, y, *zeros, bias, constant_weights, window, scaling)
        layer.native_changes = int(np.count_nonzero(found.get("native_y", y) != y))
        if op in FLOAT_OPS:
            layer.inexact = "ONNX Runtime has no integer kernel for this QDQ group and runs it in float32"
        return layer


class Model:
    """An .onnx model as ONNX Runtime optimizes it, with the tensors of its MAC layers made outputs."""

    def __init__(self, path: Path) -> None:
        self.capture = Capture(path.name, "ONNX Runtime", onnxruntime.__version__, "CPU")
        original = onnx.load(path, format="protobuf")
        original.ir_version = min(original.ir_version, onnx.IR_VERSION)  # Exporters stamp their own, needed or not.
        # An optimizer may rename or drop any tensor that is not an output.
        named = [node.output[0] for node in original.graph.node if node.op_type in ("QuantizeLinear", *INTEGER_OPS)]
        with tempfile.TemporaryDirectory() as folder:
            self.inputs = session(original, named, Path(folder, "optimized.onnx")).get_inputs()
            self.model = onnx.load(Path(folder, "optimized.onnx"))
        graph = self.model.graph
        self.constants = {tensor.name: tensor for tensor in graph.initializer}
        self.producers = {name: node for node in graph.node for name in node.output}
        self.consumers: dict[str, list[Any]] = {}
        for node in graph.node:
            for name in node.input:
                self.consumers.setdefault(name, []).append(node)

        order = {name: index for index, name in enumerate(named)}  # The optimizer also reorders the nodes.
        self.operators = self.find_operators()
        self.operators.sort(key=lambda op: order.get(op.tensors["y"], order.get(op.tensors["x"], len(order)) + 0.5))
        wanted = {name for op in self.operators for name in op.tensors.values()}
        types = {output.name: output.type[len("tensor(") : -1] for output in session(self.model, wanted).get_outputs()}
        for op in list(self.operators):
            odd = [types[op.tensors[role]] for role in "xwy" if types[op.tensors[role]] not in INTEGER_TYPES]
            if odd and not op.node.op_type.endswith("Integer"):
                self.drop(op, f"it has {odd[0]} tensors")
            elif op.node.op_type in INTEGER_OPS:
                self.make_unsigned(op, {role for role in "xwy" if types[op.tensors[role]] == "int8"})
        self.session = session(self.model, (name for op in self.operators for name in op.tensors.values()))

    def drop(self, op: Operator, reason: str) -> None:
        self.operators.remove(op)
        self.capture.unchecked.append(Unchecked(op.name, op.node.op_type, reason))

    def find_operators(self) -> list[Operator]:
        operators = []
        for node in self.model.graph.node:
            name, op = node.name or node.output[0], node.op_type
            try:
                if op in INTEGER_OPS:
                    tensors = {role: name for role, name in zip(INTEGER_OPS[op], node.input, strict=False) if name}
                    operators.append(Operator(node, tensors | {"y": node.output[0]}))
                elif op in FLOAT_OPS:
                    operators.append(self.qdq_group(node))
                else:
                    reason = "its output is float" if op in FLOAT_OUTPUT_OPS else ""
                    self.capture.unchecked.append(Unchecked(name, op, reason))
            except UncheckableError as error:
                self.capture.unchecked.append(Unchecked(name, op, str(error)))
        return operators

    def qdq_group(self, node: Any) -> Operator:
        """A float operator between DequantizeLinear and QuantizeLinear nodes, with or without an activation."""
        op = Operator(node, {})
        for role, word, name in zip(("x", "w", "bias"), ("input", "weight", "bias"), node.input, strict=False):
            source = self.producers.get(name)
            if source is not None and source.op_type == "DequantizeLinear":
                op.tensors |= zip((role, f"{role}_scale", f"{role}_zero"), source.input, strict=False)
                op.w_axis = attributes(source).get("axis", 1) if role == "w" else op.w_axis
            elif name:
                raise UncheckableError(f"its {word} type is float")
        if "bias" in op.tensors and attributes(node).get("alpha", 1) != attributes(node).get("beta", 1):
            raise UncheckableError("its bias is not quantized with the scale of its sums")
        after = self.consumers.get(node.output[0], [])
        if len(after) == 1 and after[0].op_type in ("Relu", "Clip"):
            op.limits = {"min": 0.0} if after[0].op_type == "Relu" else attributes(after[0])
            op.tensors |= zip(("min", "max"), after[0].input[1:], strict=False)
            after = self.consumers.get(after[0].output[0], [])
        quantizer = next((user for user in after if user.op_type == "QuantizeLinear"), None)
        if quantizer is None:
            raise UncheckableError("its output is float")
        op.tensors |= zip(("y", "y_scale", "y_zero"), [quantizer.output[0], *quantizer.input[1:]], strict=False)
        op.tensors = {role: name for role, name in op.tensors.items() if name}
        return op

    def make_unsigned(self, op: Operator, signed: set[str]) -> None:
        """Has a uint8 twin of the node compute its output, with 128 added to each int8 tensor and its zero point.

        That changes no sum. But on x86 without VNNI the kernels for int8 weights saturate pairs of products, while
        those for uint8 are exact everywhere. The node itself stays, so that its departures can be counted.
        """
        if not signed:
            return
        graph, stem = self.model.graph, f"{PREFIX}{op.tensors['y']}/"

        def constant(name: str, value: Array) -> str:
            graph.initializer.append(numpy_helper.from_array(value, stem + name))
            return stem + name

        def add(source: str, amount: int, to: int, target: str, step: str) -> str:
            wide, moved = f"{stem}{step}/wide", f"{stem}{step}/moved"
            addend = constant(f"{step}/addend", np.array(amount, np.int32))
            graph.node.append(helper.make_node("Cast", [source], [wide], to=TensorProto.INT32))
            graph.node.append(helper.make_node("Add", [wide, addend], [moved]))
            graph.node.append(helper.make_node("Cast", [moved], [target], to=to))
            return target

        inputs = []
        for role in INTEGER_OPS[op.node.op_type]:
            name = op.tensors.get(role, "")
            if role.removesuffix("_zero") in signed:
                name = name or constant(f"no_{role}", np.array(0, np.int8))
                name = add(name, 128, TensorProto.UINT8, stem + role, role)
            inputs.append(name)
        while not inputs[-1]:
            inputs.pop()
        output = stem + "y" if "y" in signed else op.tensors["y"]
        graph.node.append(helper.make_node(op.node.op_type, inputs, [output], domain=op.node.domain))
        graph.node[-1].attribute.extend(op.node.attribute)
        if "y" in signed:
            add(output, -128, TensorProto.INT8, op.tensors["y"], "y")
        op.node.output[0] = op.tensors["native_y"] = stem + "native"

    def is_constant(self, name: str) -> bool:
        source = self.producers.get(name)
        return name in self.constants if source is None else all(self.is_constant(i) for i in source.input if i)

    def ports(self) -> list[Port]:
        types = {value.name: value.type.tensor_type.elem_type for value in self.model.graph.input}
        ports = []
        for given in self.inputs:
            shape = [size if isinstance(size, int) and size > 0 else None for size in given.shape]
            ports.append(Port(given.name, helper.tensor_dtype_to_np_dtype(types[given.name]), shape))
            for user in self.consumers.get(given.name, []):
                settings = [self.constants[name] for name in user.input[1:] if name in self.constants]
                if user.op_type == "QuantizeLinear" and len(settings) == 2:
                    scale, zero = (numpy_helper.to_array(tensor).ravel() for tensor in settings)
                    if zero.dtype.kind in "iu":
                        ports[-1].real_range = quantized_range(float(scale[0]), int(zero[0]), zero.dtype)
        return ports

    def run(self, feed: Feed) -> Run:
        names = [output.name for output in self.session.get_outputs()]
        inputs = {given.name: value for given, value in zip(self.inputs, feed.values, strict=True)}
        values = dict(zip(names, self.session.run(names, inputs), strict=True))
        layers = []
        for op in list(self.operators):
            try:
                layers.append(op.layer(values, self.is_constant(op.tensors["w"])))
            except UncheckableError as reason:
                self.drop(op, str(reason))
        return Run(feed.label, layers)
