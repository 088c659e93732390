"""Runs an .onnx model, or parts of it, in ONNX Runtime.

The layers are read from the graph as ONNX Runtime optimizes it, since that is what it runs: most QDQ groups have
become integer operators there, and the rest run in float. External data stays in its files, and is mapped when needed.
"""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from dataflow import MEASURES, SPELLED_OUT, Origins
from graph import Graph, Node, Piece, Values, ancestors, dependants, producers_of
from layer_file import Array, Capture, UncheckableError, Unchecked
from mac_counts import ONNX_RULES
from model_inputs import Port, quantized_range
from onnx import TensorProto, helper, numpy_helper
from onnx.external_data_helper import ExternalDataInfo, uses_external_data
from onnx_layers import FLOAT_OPS, INTEGER_OPS, Operator, attributes
from onnx_rewrites import PREFIX, merge_equal_quantizers, unsigned_twin, widen_4_bit_weights

# Exporters stamp their own version, needed or not. This is the newest that every pinned runtime reads.
NEWEST_IR_VERSION = 11
KNOWN_DOMAINS = ("", "ai.onnx", "com.microsoft")
OTHER_FORMS = {
    "MatMulIntegerToFloat": "its sums are hidden behind a scaled output",
    "DynamicQuantizeMatMul": "its sums are hidden behind a scaled output",
    "MatMulNBits": "its weights have a scale for each block of terms",
    "FusedMatMul": "its input type is float",
}
# These would hide a layer's sums or its activation inside an operator with a float output.
FUSIONS_LEFT_OUT = [
    "ConvActivationFusion",
    "GemmActivationFusion",
    "MatMulIntegerToFloatFusion",
    "DynamicQuantizeMatMulFusion",
]
INTEGER_TYPES = ("int8", "uint8", "int16", "uint16")
LACKING = re.compile("is not a registered function/op|No Op registered|Could not find an implementation")
MOST_BYTES_AT_ONCE = 2**29  # With more external data, no session that runs holds more than one layer's.


def op_of(node: Any) -> str:
    return str(node.op_type if node.domain in KNOWN_DOMAINS else f"{node.domain}.{node.op_type}")


def nodes_inside(node: Any) -> list[Any]:
    graphs = [graph for given in node.attribute for graph in ([given.g] if given.HasField("g") else given.graphs)]
    return [found for graph in graphs for inner in graph.node for found in (inner, *nodes_inside(inner))]


def node_of(node: Any) -> Node:
    inside = nodes_inside(node)
    inputs = [name for reader in (node, *inside) for name in reader.input if name]
    outputs = [name for name in node.output if name]
    return Node(node.name or outputs[0], op_of(node), inputs, outputs, sorted({*map(op_of, inside)}) or None)


def external_bytes(model: Any, folder: Path) -> int:
    files = {ExternalDataInfo(tensor).location for tensor in model.graph.initializer if uses_external_data(tensor)}
    return sum((folder / name).stat().st_size for name in files)


def extract(whole: Any, nodes: list[Any], inputs: list[Any], outputs: Iterable[str]) -> Any:
    """A model of these nodes, with the initializers that they use."""
    outputs = list(dict.fromkeys(outputs))
    read = {*outputs, *(name for node in nodes for name in node_of(node).inputs), *(given.name for given in inputs)}
    constants = [tensor for tensor in whole.graph.initializer if tensor.name in read]
    declared = {value.name: value for value in whole.graph.output}
    results = [declared.get(name, onnx.ValueInfoProto(name=name)) for name in outputs]
    graph = helper.make_graph(nodes, "part", inputs, results, constants, value_info=whole.graph.value_info)
    graph.sparse_initializer.extend(one for one in whole.graph.sparse_initializer if one.values.name in read)
    return helper.make_model(
        graph, opset_imports=whole.opset_import, ir_version=whole.ir_version, functions=whole.functions
    )


class Model(Graph):
    """An .onnx model as ONNX Runtime optimizes it."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        original = self.original()
        self.finals = [output.name for output in original.graph.output]
        self.is_large = external_bytes(original, path.parent) > MOST_BYTES_AT_ONCE
        self.widened = not self.is_large and widen_4_bit_weights(original.graph, path.parent)
        # An optimizer may rename or drop any tensor that is not an output.
        named = [node.output[0] for node in original.graph.node if node.op_type in ("QuantizeLinear", *INTEGER_OPS)]
        self.model = self.optimized(original, named)
        graph = self.model.graph
        self.constants = {tensor.name: tensor for tensor in graph.initializer}
        merge_equal_quantizers(graph, self.constants)
        self.inputs = [value for value in graph.input if value.name not in self.constants]
        self.producers = {name: node for node in graph.node for name in node.output}
        self.consumers: dict[str, list[Any]] = {}
        for node in graph.node:
            for name in node_of(node).inputs:
                self.consumers.setdefault(name, []).append(node)
        self.ports = [self.port(value) for value in self.inputs]

        self.others: list[tuple[Unchecked, Any]] = []
        self.found = self.find_operators()
        order = {name: index for index, name in enumerate(named)}  # The optimizer also reorders the nodes.
        self.found.sort(key=lambda op: order.get(op.result, order.get(op.tensors["x"], len(order)) + 0.5))
        self.entries = self.with_unsigned_twins()
        self.nodes = [node_of(node) for node in self.entries]
        shapes = {name: tensor.dims for name, tensor in self.constants.items()}
        spelled_out = Origins(self.nodes).spelled_out_layers(lambda name: shapes.get(name, ()))
        for other, node in self.others:
            if node.output[0] in spelled_out:
                other.reason = SPELLED_OUT
        self.varying = dependants(self.nodes, (port.key for port in self.ports))
        for op in self.found:
            op.varying = {role for role, name in op.tensors.items() if name in self.varying}
        self.whole: Piece | None = None
        self.default: Any = None

    def original(self) -> Any:
        model = onnx.load(self.path, format="protobuf", load_external_data=False)
        model.ir_version = min(model.ir_version, NEWEST_IR_VERSION)
        return model

    def session(self, model: Any, level: str = "DISABLE_ALL", save_as: Path | None = None) -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        options.graph_optimization_level = getattr(onnxruntime.GraphOptimizationLevel, f"ORT_{level}")
        folder = str(self.path.parent.absolute())
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", folder)
        if self.is_large:
            options.add_session_config_entry("session.disable_prepacking", "1")
            options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        if save_as:
            options.optimized_model_filepath = str(save_as)
            options.add_session_config_entry("session.qdqisint8allowed", "1")
        left_out = FUSIONS_LEFT_OUT if save_as else []
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"], disabled_optimizers=left_out
        )

    def optimized(self, original: Any, named: list[str]) -> Any:
        """Without the nodes that the runtime lacks, if there are any, and those after them."""
        entries = list(original.graph.node)

        def part(nodes: list[int]) -> Any:
            kept = [entries[index] for index in nodes]
            made = {name for node in kept for name in node.output}
            outputs = [name for name in (*self.finals, *named, *kept[-1].output) if name and name in made]
            return extract(original, kept, list(original.graph.input), outputs)

        def runs(nodes: list[int]) -> bool:
            try:
                self.session(part(nodes))
            except Exception as error:  # The runtime's exceptions share no narrower base.
                if not LACKING.search(str(error)):
                    raise
                return False
            return True

        with tempfile.TemporaryDirectory() as folder:
            saved = Path(folder, "optimized.onnx")
            try:
                whole = extract(original, entries, list(original.graph.input), [*self.finals, *named])
                self.session(whole, "ENABLE_EXTENDED", saved)
            except Exception as error:
                kept = self.runnable([*map(node_of, entries)], runs) if LACKING.search(str(error)) else []
                if not kept:
                    raise
                self.session(part(kept), "ENABLE_EXTENDED", saved)
            return onnx.load(saved, load_external_data=False)

    def constant(self, name: str) -> Array:
        tensor = self.constants[name]
        if not uses_external_data(tensor):
            return np.asarray(numpy_helper.to_array(tensor))
        where, dtype = ExternalDataInfo(tensor), helper.tensor_dtype_to_np_dtype(tensor.data_type)
        file = self.path.parent / where.location
        return np.asarray(np.memmap(file, dtype, "r", where.offset or 0, tuple(tensor.dims)))

    def port(self, value: Any) -> Port:
        given = value.type.tensor_type
        shape = [size.dim_value if size.dim_value > 0 else None for size in given.shape.dim]
        port = Port(value.name, value.name, helper.tensor_dtype_to_np_dtype(given.elem_type), shape)
        port.axis_names = tuple(size.dim_param for size in given.shape.dim)
        port.any_rank = not given.HasField("shape")
        for user in self.consumers.get(value.name, []):
            settings = [name for name in user.input[1:] if name in self.constants]
            if user.op_type == "QuantizeLinear" and len(settings) == 2:
                scale, zero = (self.constant(name).ravel() for name in settings)
                if zero.dtype.kind in "iu":
                    port.real_range = quantized_range(float(scale[0]), int(zero[0]), zero.dtype)
        return port

    def drop(self, op: Operator, reason: str) -> None:
        self.found.remove(op)
        self.others.append((Unchecked(op.name, op.node.op_type, reason), op.node))

    def find_operators(self) -> list[Operator]:
        operators = []
        for node in self.model.graph.node:
            op = op_of(node)
            try:
                if op in INTEGER_OPS:
                    tensors = {role: name for role, name in zip(INTEGER_OPS[op], node.input, strict=False) if name}
                    operators.append(Operator(node, tensors | {"y": node.output[0]}, self.constant))
                elif op in FLOAT_OPS:
                    operators.append(self.qdq_group(node))
                else:
                    self.others.append((node_of(node).unchecked(OTHER_FORMS.get(op, "")), node))
            except UncheckableError as error:
                self.others.append((node_of(node).unchecked(str(error)), node))
        return operators

    def only_reader(self, node: Any) -> Any:
        """Of a float output. A second reader would get it from the runtime, and not from the design."""
        readers = [user for user in self.consumers.get(node.output[0], []) if op_of(user) not in MEASURES]
        if len(readers) == 1 and node.output[0] not in self.finals:
            return readers[0]
        quantized = any(op_of(user) == "QuantizeLinear" for user in readers)
        raise UncheckableError("its output is also used before it is quantized" if quantized else "its output is float")

    def qdq_group(self, node: Any) -> Operator:
        """A float operator between DequantizeLinear and QuantizeLinear nodes, with or without an activation."""
        op = Operator(node, {}, self.constant)
        for role, word, name in zip(("x", "w", "bias"), ("input", "weight", "bias"), node.input, strict=False):
            source = self.producers.get(name)
            if source is not None and source.op_type == "DequantizeLinear":
                if attributes(source).get("block_size"):
                    raise UncheckableError(f"its {word} has a scale for each block of terms")
                op.tensors |= zip((role, f"{role}_scale", f"{role}_zero"), source.input, strict=False)
                op.w_axis = attributes(source).get("axis", 1) if role == "w" else op.w_axis
            elif name:
                raise UncheckableError(f"its {word} type is float")
        if "bias" in op.tensors and attributes(node).get("alpha", 1) != attributes(node).get("beta", 1):
            raise UncheckableError("its bias is not quantized with the scale of its sums")
        after = self.only_reader(node)
        if op_of(after) in ("Relu", "Clip"):
            op.limits = {"min": 0.0} if after.op_type == "Relu" else attributes(after)
            op.tensors |= zip(("min", "max"), after.input[1:], strict=False)
            after = self.only_reader(after)
        if op_of(after) != "QuantizeLinear":
            raise UncheckableError("its output is float")
        op.tensors |= zip(("y", "y_scale", "y_zero"), [after.output[0], *after.input[1:]], strict=False)
        op.tensors = {role: name for role, name in op.tensors.items() if name}
        return op

    def with_unsigned_twins(self) -> list[Any]:
        """Drops the operators of odd types. Gives the graph's nodes, each signed integer one followed by its twin."""
        graph = self.model.graph
        types = {name: TensorProto.DataType.Name(tensor.data_type).lower() for name, tensor in self.constants.items()}
        asked = [op.tensors[role] for op in self.found for role in "xwy" if op.tensors[role] not in types]
        if asked:
            outputs = self.session(extract(self.model, list(graph.node), self.inputs, asked)).get_outputs()
            types |= {output.name: output.type[len("tensor(") : -1] for output in outputs}
        twins = {}
        for op in list(self.found):
            odd = [types[op.tensors[role]] for role in "xwy" if types[op.tensors[role]] not in INTEGER_TYPES]
            signed = {role for role in "xwy" if types[op.tensors[role]] == "int8"}
            if odd and not op.node.op_type.endswith("Integer"):
                self.drop(op, f"it has {odd[0]} tensors")
            elif op.node.op_type in INTEGER_OPS and signed:
                nodes = unsigned_twin(graph, op, signed)
                twins[op.node.output[0]] = nodes
        return [entry for node in graph.node for entry in (node, *twins.get(node.output[0], ()))]

    def runner(self, nodes: list[Any], inputs: list[str], outputs: list[str]) -> Piece:
        return (self.step_by_step if self.is_large else self.in_one_session)(nodes, inputs, outputs)

    def step_by_step(self, entries: list[Any], inputs: list[str], outputs: list[str]) -> Piece:
        """Each output has a session of its own, which is gone, with the weights that it read, before the next."""
        nodes = [*map(node_of, entries)]
        producers = producers_of(nodes)

        def run(given: Values) -> Values:
            values = {name: given[name] for name in inputs}
            for wanted in sorted(outputs, key=producers.__getitem__):
                if part := ancestors(nodes, producers, [wanted], values):
                    read = sorted({name for index in part for name in nodes[index].inputs} & values.keys())
                    made = {name for index in part for name in nodes[index].outputs} & self.varying | {wanted}
                    values |= self.in_one_session([entries[index] for index in part], read, sorted(made))(values)
            return {name: values[name] for name in outputs}

        return run

    def in_one_session(self, nodes: list[Any], inputs: list[str], outputs: list[str]) -> Piece:
        """The session is made at the first call, which shows the inputs' types."""
        sessions: list[Any] = []

        def run(values: Values) -> Values:
            if not sessions:
                declared = {value.name: value for value in self.inputs}
                types = {name: helper.np_dtype_to_tensor_dtype(values[name].dtype) for name in inputs}
                given = [declared.get(name, helper.make_tensor_value_info(name, types[name], None)) for name in inputs]
                sessions.append(self.session(extract(self.model, nodes, given, outputs)))
            return dict(zip(outputs, sessions[0].run(outputs, {name: values[name] for name in inputs}), strict=True))

        return run

    def piece(self, nodes: list[int], inputs: list[str], outputs: list[str]) -> Piece:
        return self.runner([self.entries[index] for index in nodes], inputs, outputs)

    def evaluate(self, inputs: Values) -> Values:
        if self.whole is not None:
            return inputs | self.whole(inputs)
        # The shapes of whatever may have its MACs counted are outputs too.
        candidates = [*(node for _, node in self.others), *(op.node for op in self.found)]
        counted = [node for node in candidates if op_of(node) in ONNX_RULES]
        measured = {name for node in counted for name in (*node.input, node.output[0])} - {"", *self.constants}
        shapes = [helper.make_node("Shape", [name], [f"{PREFIX}shape/{name}"]) for name in sorted(measured)]
        made = {name for node in self.nodes for name in node.outputs}
        wanted = made & {*self.finals, *(name for op in self.found for name in op.tensors.values())}
        outputs = [*sorted(wanted), *(node.output[0] for node in shapes)]
        self.whole = self.runner([*self.entries, *shapes], list(inputs), outputs)
        values = inputs | (self.whole(inputs) if outputs else {})
        for op in list(self.found):
            try:
                op.layer(values)
            except UncheckableError as reason:  # Some forms show only in the tensors themselves.
                self.drop(op, str(reason))
        self.operators = [*self.found]
        self.finals = [name for name in self.finals if name not in self.constants]
        self.unchecked += [other for other, _ in self.others]
        return values

    def by_default(self, inputs: Values) -> Values:
        if self.is_large:
            raise MemoryError("a default session would hold all of its weights")
        self.default = self.default or self.session(self.original(), "ENABLE_ALL")
        return dict(zip(self.finals, self.default.run(self.finals, inputs), strict=True))

    def other_macs(self, values: Values) -> int:
        def shape(name: str) -> list[int]:
            if name in self.constants:
                return list(self.constants[name].dims)
            return list(values[f"{PREFIX}shape/{name}"].tolist()) if name else []

        total = 0
        for other, node in self.others:
            if other.op in ONNX_RULES:
                macs = ONNX_RULES[other.op]([*map(shape, node.input)], shape(node.output[0]), attributes(node))
                other.counted = macs is not None
                total += macs or 0
        return total


def load(path: Path) -> tuple[Capture, list[Graph]]:
    model = Model(path)
    options = "ORT_ENABLE_EXTENDED without the fusions that hide a sum, session.qdqisint8allowed=1"
    options += ", 4-bit weights widened to 8" if model.widened else ""
    return Capture(path.name, "ONNX Runtime", onnxruntime.__version__, "CPU", options), [model]
