"""Runs a .tflite model, or parts of it, in LiteRT."""

from __future__ import annotations

import copy
import re
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from dataflow import SPELLED_OUT, Origins
from graph import Graph, Node, Piece, Values
from layer_file import Array, Capture, UncheckableError, Unchecked
from mac_counts import TFLITE_RULES
from model_inputs import Port, quantized_range
from tflite_layers import OPERANDS, VERSION, Operator, name_in

RESOLVERS = {
    "reference": OpResolverType.BUILTIN_REF,
    "optimized": OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    "xnnpack": OpResolverType.BUILTIN,
}
LACKING = re.compile("custom op|Didn't find op|builtin_code|Select TensorFlow|not (\\w+ )?supported|[Uu]nsupported")


def indices(listed: Any) -> list[int]:
    return [] if listed is None else [int(index) for index in listed]


def op_of(model: Any, operator: Any) -> str:
    code = model.operatorCodes[operator.opcodeIndex]
    op = name_in(schema.BuiltinOperator, max(code.builtinCode, code.deprecatedBuiltinCode))
    return f"CUSTOM {(code.customCode or b'').decode(errors='replace')}" if op == "CUSTOM" else op


def subgraphs_under(model: Any, operators: list[Any]) -> list[int]:
    """Those that the operators call, however indirectly."""
    found: set[int] = set()
    pending = list(operators)
    while pending:
        operator = pending.pop()
        for options in (operator.builtinOptions, operator.builtinOptions2):
            for name, index in vars(options).items() if options else ():
                if name.endswith(("SubgraphIndex", "subgraph")) and index not in found:
                    found.add(index)
                    pending += model.subgraphs[index].operators or []
    return sorted(found)


class Extract:
    """A model of some of a subgraph's operators, with only the tensors, data and operator codes that they use."""

    def __init__(self, model: Any, graph: Any, operators: list[Any], inputs: list[int], outputs: list[int]) -> None:
        self.buffers: dict[int, int] = {0: 0}  # From the whole model's numbers to ours.
        self.codes: dict[int, int] = {}
        main, self.tensors = self.subgraph(graph, operators, inputs, outputs)
        part = schema.ModelT()
        part.version, part.subgraphs = model.version, [main]
        called = subgraphs_under(model, operators)
        for index in range(1, max(called, default=0) + 1):  # They keep their numbers.
            other = model.subgraphs[index]
            used = (other.operators or [], indices(other.inputs), indices(other.outputs))
            part.subgraphs.append(self.subgraph(other, *(used if index in called else ([], [], [])))[0])
        part.buffers = [model.buffers[index] for index in self.buffers]
        part.operatorCodes = [model.operatorCodes[index] for index in self.codes]
        self.has_state = bool(called) or any(tensor.isVariable for tensor in main.tensors)
        self.has_state |= any(tensor.type == schema.TensorType.RESOURCE for tensor in main.tensors)
        builder = flatbuffers.Builder()
        builder.Finish(part.Pack(builder), b"TFL3")
        self.content = bytes(builder.Output())

    def subgraph(
        self, whole: Any, operators: list[Any], inputs: list[int], outputs: list[int]
    ) -> tuple[Any, dict[int, int]]:
        numbers: dict[int, int] = {}

        def renumbered(listed: Any) -> list[int]:
            return [index if index < 0 else numbers.setdefault(index, len(numbers)) for index in indices(listed)]

        part = schema.SubGraphT()
        part.inputs, part.outputs = renumbered(inputs), renumbered(outputs)
        part.operators = [copy.copy(operator) for operator in operators]
        for operator in part.operators:
            operator.opcodeIndex = self.codes.setdefault(operator.opcodeIndex, len(self.codes))
            for role in ("inputs", "outputs", "intermediates"):
                setattr(operator, role, renumbered(getattr(operator, role)))
        part.tensors = [copy.copy(whole.tensors[index]) for index in numbers]
        for tensor in part.tensors:
            tensor.buffer = self.buffers.setdefault(tensor.buffer, len(self.buffers))
        return part, numbers


class Session:
    """An extract in an interpreter. Each call starts from the model's first state."""

    def __init__(self, extract: Extract, kernels: str, inputs: dict[str, int], outputs: dict[str, int]) -> None:
        self.extract, self.kernels, self.inputs, self.outputs = extract, kernels, inputs, outputs
        self.interpreter: Any = None
        self.shapes: list[tuple[int, ...]] = []

    def __call__(self, values: Values) -> Values:
        numbers, shapes = self.extract.tensors, [values[key].shape for key in self.inputs]
        if self.interpreter is None or self.extract.has_state or shapes != self.shapes:
            self.interpreter = Interpreter(
                model_content=self.extract.content,
                num_threads=1,
                experimental_op_resolver_type=RESOLVERS[self.kernels],
                experimental_preserve_all_tensors=self.kernels != "xnnpack",
            )
            for detail, shape in zip(self.interpreter.get_input_details(), shapes, strict=True):
                if tuple(detail["shape"]) != shape:
                    self.interpreter.resize_tensor_input(detail["index"], shape)
            self.interpreter.allocate_tensors()
            self.shapes = shapes
        for key, index in self.inputs.items():
            self.interpreter.set_tensor(numbers[index], values[key])
        self.interpreter.invoke()
        return {key: np.asarray(self.interpreter.get_tensor(numbers[index])) for key, index in self.outputs.items()}

    def delegated(self) -> set[int]:
        """The outputs that XNNPACK computes. The interpreter has no public way to tell."""
        nodes = self.interpreter._get_ops_details()
        ours = {number for node in nodes if node["op_name"] == "DELEGATE" for number in node["outputs"]}
        return {index for index, number in self.extract.tensors.items() if number in ours}


class Signature(Graph):
    """One subgraph that can be called from outside. `title` goes before its names, where the model has several."""

    def __init__(self, model: Any, number: int, title: str, kernels: str) -> None:
        super().__init__()
        self.model, self.graph, self.kernels, self.title = model, model.subgraphs[number], kernels, title
        self.prefix = f"{number}:" if number else ""
        self.entries = list(self.graph.operators or [])
        self.names: set[str] = set()
        self.nodes = [self.node(entry) for entry in self.entries]
        self.ports = [self.port(index) for index in indices(self.graph.inputs)]
        self.finals = [self.key(index) for index in indices(self.graph.outputs)]
        self.counted: list[tuple[Unchecked, Any]] = []
        self.whole: Session | None = None
        self.default: Session | None = None

    def key(self, index: int) -> str:
        return f"{self.prefix}{index}"

    def name_of(self, index: int) -> str:
        return str((self.graph.tensors[index].name or b"").decode(errors="replace"))

    def constant(self, index: int) -> Array | None:
        data = self.model.buffers[self.graph.tensors[index].buffer].data
        return data if data is not None and len(data) > 0 else None

    def constant_shape(self, key: str) -> list[int]:
        index = int(key.removeprefix(self.prefix))
        return [] if self.constant(index) is None else indices(self.graph.tensors[index].shape)

    def node(self, entry: Any) -> Node:
        """Named by its output. The converter joins the names of all that it fused there, and the first is enough."""
        op, outputs = op_of(self.model, entry), indices(entry.outputs)
        name = self.title + ((self.name_of(outputs[0]).partition(";")[0] if outputs else "") or op.lower())
        if outputs and (name in self.names or not self.name_of(outputs[0])):
            name += f":{outputs[0]}"
        self.names.add(name)
        called = [self.model.subgraphs[index] for index in subgraphs_under(self.model, [entry])]
        inside = sorted({op_of(self.model, inner) for graph in called for inner in graph.operators or []})
        inputs = [self.key(index) for index in indices(entry.inputs) if index >= 0]
        return Node(name, op, inputs, [self.key(index) for index in outputs], inside if called else None)

    def port(self, index: int) -> Port:
        def dtype(tensor: Any) -> np.dtype[Any]:
            return np.dtype(name_in(schema.TensorType, tensor.type).lower())

        tensor = self.graph.tensors[index]
        shape = [None if size < 0 else size for size in indices(tensor.shapeSignature) or indices(tensor.shape)]
        port = Port(self.name_of(index), self.key(index), dtype(tensor), shape)
        for entry, node in zip(self.entries, self.nodes, strict=True):
            if node.op == "QUANTIZE" and node.inputs == [port.key]:
                output = self.graph.tensors[entry.outputs[0]]
                scale, zero = float(output.quantization.scale[0]), int(output.quantization.zeroPoint[0])
                port.real_range = quantized_range(scale, zero, dtype(output))
        return port

    def session(self, nodes: list[int], inputs: list[str], outputs: list[str], kernels: str) -> Session:
        if any(self.nodes[index].op == "VAR_HANDLE" for index in nodes):  # CALL_ONCE gives variables their values.
            nodes = sorted({*nodes, *(index for index, node in enumerate(self.nodes) if node.op == "CALL_ONCE")})
        given, wanted = ({key: int(key.removeprefix(self.prefix)) for key in keys} for keys in (inputs, outputs))
        entries = [self.entries[index] for index in nodes]
        extract = Extract(self.model, self.graph, entries, [*given.values()], [*wanted.values()])
        return Session(extract, kernels, given, wanted)

    def piece(self, nodes: list[int], inputs: list[str], outputs: list[str]) -> Piece:
        return self.session(nodes, inputs, outputs, self.kernels)

    def settle(self, nodes: list[int], inputs: Values) -> Values:
        """Sorts these nodes into layers and others, and runs them with the layers' tensors as outputs."""
        operators, others = [], []
        spelled_out = Origins(self.nodes).spelled_out_layers(self.constant_shape)
        for index in nodes:
            node, entry = self.nodes[index], self.entries[index]
            try:
                if node.op in OPERANDS:
                    operators.append(Operator(node, entry, self.graph.tensors, self.key, self.constant))
                else:
                    others.append((node.unchecked(SPELLED_OUT if spelled_out & {*node.outputs} else ""), entry))
            except UncheckableError as reason:
                others.append((node.unchecked(str(reason)), entry))
        made = {key for index in nodes for key in self.nodes[index].outputs}
        wanted = {*self.finals, *(key for op in operators for key in (*op.operands, op.result))}
        counted = [(other, entry) for other, entry in others if other.op in TFLITE_RULES]
        wanted |= {self.key(index) for _, entry in counted for index in (*entry.inputs[:1], *entry.outputs[:1])}
        self.whole = self.session(nodes, list(inputs), sorted(wanted & made), self.kernels)
        values = self.whole(inputs)

        delegated = self.whole.delegated()  # XNNPACK leaves what it does not support to the optimized kernels.
        for op in operators:
            op.kernels = "optimized" if self.kernels == "xnnpack" and op.y not in delegated else self.kernels
        self.operators, self.counted = [*operators], counted
        self.unchecked += [other for other, _ in others]
        return values

    def evaluate(self, inputs: Values) -> Values:
        if self.whole is not None:
            return inputs | self.whole(inputs)
        try:
            return inputs | self.settle(list(range(len(self.nodes))), inputs)
        except (RuntimeError, ValueError) as error:
            if not LACKING.search(str(error)):
                raise

        def runs(nodes: list[int]) -> bool:
            try:
                self.piece(nodes, list(inputs), self.nodes[nodes[-1]].outputs)(inputs)
            except (RuntimeError, ValueError):
                return False
            return True

        return inputs | self.settle(self.runnable(self.nodes, runs), inputs)

    def by_default(self, inputs: Values) -> Values:
        self.default = self.default or self.session(list(range(len(self.nodes))), list(inputs), self.finals, "xnnpack")
        return self.default(inputs)

    def other_macs(self, values: Values) -> int:
        def shape(index: int) -> list[int]:
            if self.key(index) in values:
                return list(values[self.key(index)].shape)
            return indices(self.graph.tensors[index].shape) if index >= 0 else []

        total = 0
        for other, entry in self.counted:
            given = vars(entry.builtinOptions) if entry.builtinOptions else {}
            total += TFLITE_RULES[other.op]([*map(shape, entry.inputs)], shape(entry.outputs[0]), given) or 0
            other.counted = True
        return total


def load(path: Path, kernels: str) -> tuple[Capture, list[Graph]]:
    content = path.read_bytes()
    if not schema.Model.ModelBufferHasIdentifier(content, 0):
        raise ValueError("it lacks the TensorFlow Lite file identifier")
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    for buffer in model.buffers:
        if buffer.offset > 1:  # Large models keep their data behind the flatbuffer, where repacking loses it.
            buffer.data = np.frombuffer(content, np.uint8, buffer.size, buffer.offset)
            buffer.offset = buffer.size = 0
    for tensor in (tensor for graph in model.subgraphs for tensor in graph.tensors or []):
        if tensor.quantization is not None and tensor.shape is not None and len(tensor.shape) == 1:
            tensor.quantization.quantizedDimension = 0  # Old converters gave biases the weights' axis.

    titles = {0: ""}
    for signature in model.signatureDefs or []:
        titles[signature.subgraphIndex] = (signature.signatureKey or b"").decode(errors="replace")
    graphs: list[Graph] = [
        Signature(model, number, f"{title}/" if title and len(titles) > 1 else "", kernels)
        for number, title in sorted(titles.items())
    ]
    options = "" if kernels == "xnnpack" else f"experimental_op_resolver_type={RESOLVERS[kernels].name}"
    return Capture(path.name, "LiteRT", VERSION, kernels, options), graphs
