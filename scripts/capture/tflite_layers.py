"""Runs a .tflite model in LiteRT and takes out its MAC layers."""

from __future__ import annotations

from importlib.metadata import version
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from layer_file import Array, Capture, Layer, Run, Scaling, UncheckableError, Unchecked, Window, overhang
from model_inputs import Feed, Port, quantized_range

RESOLVERS = {
    "reference": OpResolverType.BUILTIN_REF,
    "optimized": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    "xnnpack": OpResolverType.BUILTIN,
}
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
VERSION = version("ai-edge-litert")
NEWER_KERNELS = tuple(int(part) for part in VERSION.split(".")[:2]) > (1, 2)


def name_in(enum: type, code: int) -> str:
    return next((name for name, value in vars(enum).items() if value == code and name.isupper()), f"code {code}")


def pack(model: Any) -> bytes:
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


class Operator:
    """A MAC operator and its tensors."""

    def __init__(self, name: str, op: str, operator: Any, tensors: list[Any]) -> None:
        self.name, self.op, self.options, self.tensors = name, op, operator.builtinOptions, tensors
        inputs = [*map(int, operator.inputs), -1, -1]  # -1 is an optional input left out.
        self.x, self.w, self.bias = (inputs[position] for position in OPERANDS[op])
        self.y = int(operator.outputs[0])
        self.activation = name_in(schema.ActivationFunctionType, self.option("fusedActivationFunction", 0))
        for role, index in (("input", self.x), ("weight", self.w), ("output", self.y)):
            if self.type_of(index) not in INTEGER_TYPES and (role, self.type_of(index)) != ("output", "int32"):
                raise UncheckableError(f"its {role} type is {self.type_of(index)}")
            if tensors[index].quantization is None or self.scale(index).size == 0:
                raise UncheckableError(f"its {role} has no scale")
        if self.activation not in ACTIVATIONS:
            raise UncheckableError(f"its fused activation is {self.activation}")
        if tensors[self.w].sparsity is not None or self.option("weightsFormat", 0) != 0:
            raise UncheckableError("its weights are stored sparse or shuffled")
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

    def layer(self, interpreter: Any, kernels: str, constant_weights: bool) -> Layer:
        x, w, y = (interpreter.get_tensor(index) for index in (self.x, self.w, self.y))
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
        bias = interpreter.get_tensor(self.bias).ravel() if self.bias >= 0 else None
        zeros = self.zero(self.x), self.zero(self.w)
        layer = Layer(self.name, self.op, str(self.y), x, w, y, *zeros, bias, constant_weights, window, scaling)
        in_float64 = kernels == "reference" or (x.dtype == np.int16 and self.sums_in_64_bits(kernels))
        if NEWER_KERNELS and self.op == "FULLY_CONNECTED" and in_float64:
            layer.inexact = "this LiteRT scales fully connected layers in float64, unlike the integer kernels"
        if (self.op, kernels, y.dtype.name) == ("TRANSPOSE_CONV", "optimized", "uint8"):
            layer.inexact = "LiteRT's optimized kernel rounds a tensor's last few outputs by another recipe"
        return layer


class Model:
    """A .tflite model, changed in memory so that the interpreter keeps the tensors of its MAC layers."""

    def __init__(self, path: Path, kernels: str) -> None:
        content = path.read_bytes()
        if not schema.Model.ModelBufferHasIdentifier(content, 0):
            raise ValueError("it lacks the TensorFlow Lite file identifier")
        self.model = schema.ModelT.InitFromPackedBuf(content, 0)
        self.graph = self.model.subgraphs[0]
        self.kernels = kernels
        self.capture = Capture(path.name, "LiteRT", VERSION, kernels)
        self.operators: list[Operator] = []
        for operator in self.graph.operators or []:
            op = self.op_of(operator)
            output = int(operator.outputs[0]) if operator.outputs is not None and len(operator.outputs) else -1
            try:
                if op in OPERANDS:
                    self.operators.append(Operator(f"{op.lower()}:{output}", op, operator, self.graph.tensors))
                else:
                    self.capture.unchecked.append(Unchecked(f"{op.lower()}:{output}", op))
            except UncheckableError as reason:
                self.capture.unchecked.append(Unchecked(f"{op.lower()}:{output}", op, str(reason)))

        for buffer in self.model.buffers:
            if buffer.offset > 1:  # Large models keep their data behind the flatbuffer, where repacking loses it.
                buffer.data = np.frombuffer(content, np.uint8, buffer.size, buffer.offset)
                buffer.offset = buffer.size = 0
        for tensor in self.graph.tensors:
            if tensor.quantization is not None and tensor.shape is not None and len(tensor.shape) == 1:
                tensor.quantization.quantizedDimension = 0  # Old converters gave biases the weights' axis.
        # Graph outputs survive a run even under a delegate, which `preserve_all_tensors` does not manage.
        kept = {index for op in self.operators for index in (op.x, op.w, op.bias, op.y) if index >= 0}
        kept -= {*self.graph.inputs, *self.graph.outputs}
        self.graph.outputs = [*self.graph.outputs, *sorted(index for index in kept if not self.is_constant(index))]
        self.content = pack(self.model)

    def op_of(self, operator: Any) -> str:
        code = self.model.operatorCodes[operator.opcodeIndex]
        return name_in(schema.BuiltinOperator, max(code.builtinCode, code.deprecatedBuiltinCode))

    def is_constant(self, index: int) -> bool:
        data = self.model.buffers[self.graph.tensors[index].buffer].data
        return data is not None and len(data) > 0

    def interpreter(self) -> Any:
        return Interpreter(
            model_content=self.content,
            num_threads=1,
            experimental_op_resolver_type=RESOLVERS[self.kernels],
            experimental_preserve_all_tensors=self.kernels != "xnnpack",
        )

    def ports(self) -> list[Port]:
        interpreter = self.interpreter()
        ports = {}
        for detail in interpreter.get_input_details():
            sizes = zip(detail["shape"], detail["shape_signature"], strict=True)
            shape = [None if signature < 0 else int(size) for size, signature in sizes]
            ports[detail["index"]] = Port(detail["name"], np.dtype(detail["dtype"]), shape)
        for operator in self.graph.operators or []:
            if self.op_of(operator) == "QUANTIZE" and operator.inputs[0] in ports:
                output = self.graph.tensors[operator.outputs[0]]
                dtype = np.dtype(name_in(schema.TensorType, output.type).lower())
                scale, zero = float(output.quantization.scale[0]), int(output.quantization.zeroPoint[0])
                ports[operator.inputs[0]].real_range = quantized_range(scale, zero, dtype)
        return list(ports.values())

    def run(self, feed: Feed) -> Run:
        interpreter = self.interpreter()  # A new one for each input, so that no state carries over.
        inputs = list(zip(interpreter.get_input_details(), feed.values, strict=True))
        for detail, value in inputs:
            if tuple(detail["shape"]) != value.shape:
                interpreter.resize_tensor_input(detail["index"], value.shape)
        interpreter.allocate_tensors()
        for detail, value in inputs:
            interpreter.set_tensor(detail["index"], value)
        interpreter.invoke()

        # XNNPACK leaves the operators that it does not support to the optimized kernels.
        nodes = interpreter._get_ops_details()  # The interpreter has no public way to tell.
        delegated = {index for node in nodes if node["op_name"] == "DELEGATE" for index in node["outputs"]}
        layers = []
        for op in self.operators:
            kernels = "optimized" if self.kernels == "xnnpack" and op.y not in delegated else self.kernels
            layers.append(op.layer(interpreter, kernels, self.is_constant(op.w)))
        return Run(feed.label, layers)
