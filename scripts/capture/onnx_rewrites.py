"""Changes to an .onnx graph that alter no value, and that give each layer one output and an exact integer kernel."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from layer_file import Array
from onnx import TensorProto, helper, numpy_helper
from onnx.external_data_helper import uses_external_data
from onnx_layers import INTEGER_OPS, Operator, attributes

PREFIX = "bitexact/"  # Of the tensors that are added to the graph.
WIDER = {TensorProto.INT4: np.int8, TensorProto.UINT4: np.uint8}


def widen_4_bit_weights(graph: Any, folder: Path) -> bool:
    """Stores as bytes the 4-bit constants that are only dequantized, for which there is no integer kernel."""
    narrow = {tensor.name: tensor for tensor in graph.initializer if tensor.data_type in WIDER}
    groups = []  # A dequantizer's values and zero points have one type, so they change together or not at all.
    kept = {value.name for value in (*graph.input, *graph.output)}
    for node in graph.node:
        group = {name for name in (*node.input[:1], *node.input[2:]) if name}
        if node.op_type == "DequantizeLinear" and not attributes(node).get("block_size") and group <= narrow.keys():
            groups.append(group)
        else:
            kept.update(node.input)
    while bound := [group for group in groups if group & kept and not group <= kept]:
        kept.update(*bound)
    widened = {name for group in groups for name in group} - kept
    for name in widened:
        values = numpy_helper.to_array(narrow[name], str(folder)).astype(WIDER[narrow[name].data_type])
        narrow[name].CopyFrom(numpy_helper.from_array(values, name))
    for value in [value for value in graph.value_info if value.name in widened]:
        graph.value_info.remove(value)
    return bool(widened)


def merge_equal_quantizers(graph: Any, constants: dict[str, Any]) -> None:
    """Some quantizers give each reader of a tensor a QuantizeLinear of its own. The later ones copy the first."""

    def setting(name: str) -> object:
        tensor = constants.get(name)
        if tensor is None or uses_external_data(tensor):
            return name
        return tensor.data_type, tuple(tensor.dims), numpy_helper.to_array(tensor).tobytes()

    first: dict[object, str] = {}
    for node in graph.node:
        if node.op_type != "QuantizeLinear":
            continue
        key = (node.input[0], *map(setting, node.input[1:]), *sorted(attributes(node).items()))
        if first.setdefault(key, node.output[0]) != node.output[0]:
            node.CopyFrom(helper.make_node("Identity", [first[key]], [node.output[0]], node.name))


def unsigned_twin(graph: Any, op: Operator, signed: set[str]) -> list[Any]:
    """Nodes that compute the operator's output in uint8, with 128 added to each int8 tensor and its zero point.

    That changes no sum. But on x86 without VNNI the kernels for int8 weights saturate pairs of products, while
    those for uint8 are exact everywhere. The node itself stays, so that its departures can be counted.
    """
    stem = f"{PREFIX}{op.result}/"
    nodes = []

    def constant(name: str, value: Array) -> str:
        graph.initializer.append(numpy_helper.from_array(value, stem + name))
        return stem + name

    def add(source: str, amount: int, to: int, target: str, step: str) -> str:
        wide, moved = f"{stem}{step}/wide", f"{stem}{step}/moved"
        addend = constant(f"{step}/addend", np.array(amount, np.int32))
        nodes.append(helper.make_node("Cast", [source], [wide], to=TensorProto.INT32))
        nodes.append(helper.make_node("Add", [wide, addend], [moved]))
        nodes.append(helper.make_node("Cast", [moved], [target], to=to))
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
    output = stem + "y" if "y" in signed else op.result
    nodes.append(helper.make_node(op.node.op_type, inputs, [output], domain=op.node.domain))
    nodes[-1].attribute.extend(op.node.attribute)
    if "y" in signed:
        add(output, -128, TensorProto.INT8, op.result, "y")
    op.node.output[0] = op.tensors["native_y"] = stem + "native"
    return nodes
