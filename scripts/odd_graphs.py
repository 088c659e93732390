"""Makes small ONNX graphs that invite a claim of more than was checked, and holds bitexact to the true one."""

from __future__ import annotations

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

node, value = helper.make_node, helper.make_tensor_value_info
PROGRAM, FOLDER = (Path(word).absolute() for word in sys.argv[1:])
GENERATOR = np.random.default_rng(1)
WEIGHTS, INPUTS = (GENERATOR.integers(-127, 128, shape, np.int8) for shape in ((16, 4), (7, 16)))
CONSTANTS = {
    "w": WEIGHTS,
    "xs": np.float32(2**-6),
    "ws": np.float32(2**-6),
    "ys": np.float32(2**-3),
    "zero": np.int8(0),
    "one": np.array([1]),
    "two": np.array([2]),
    "kernel": np.ones((2, 1, 1), np.int8),
    "zeros": np.array([0, 1], np.int8),
    "matrix": np.ones((3, 4), np.float32),
    "vector": np.ones(4, np.float32),
}
EXACT = INPUTS.astype(np.int64) @ WEIGHTS / 2**9
ROUNDED, FLOORED = (np.clip(rounding(EXACT), -128, 127) for rounding in (np.rint, np.floor))
CHANGED = int(np.count_nonzero(ROUNDED != FLOORED))

X = value("x", TensorProto.INT8, ["batch", 16])
LAYER = [
    node("DequantizeLinear", ["x", "xs", "zero"], ["xf"]),
    node("DequantizeLinear", ["w", "ws", "zero"], ["wf"]),
    node("MatMul", ["xf", "wf"], ["sums"], name="layer"),
    node("QuantizeLinear", ["sums", "ys", "zero"], ["y"]),
    node("DequantizeLinear", ["y", "ys", "zero"], ["scores"]),
]
FLOOR = "--input x.npy --end-to-end --set rounding=floor"


def save(nodes: list[Any], outputs: list[str], inputs: tuple[Any, ...] = (X,)) -> None:
    constants = [numpy_helper.from_array(np.asarray(array), name) for name, array in CONSTANTS.items()]
    graph = helper.make_graph(nodes, "odd", inputs, [onnx.ValueInfoProto(name=name) for name in outputs], constants)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 1)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), FOLDER / "m.onnx")


def save_arrays(folder: str, arrays: dict[str, Any]) -> None:
    (FOLDER / folder).mkdir(parents=True, exist_ok=True)
    for name, array in arrays.items():
        np.save(FOLDER / folder / name, array)


def expect(command: str, status: int, text: str) -> str:
    words = [str(PROGRAM), *command.split()]
    done = subprocess.run(words, cwd=FOLDER, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if done.returncode != status or text not in " ".join(done.stdout.split()):
        sys.exit(f"{command}: exit {done.returncode}, expected {status} and '{text}'\n{done.stdout}")
    return done.stdout


def model(options: str, status: int, text: str) -> None:
    expect(f"model m.onnx --no-wave --jobs 1 --out out {options}", status, text)


def hidden_macs() -> None:
    save(LAYER, ["y", "sums"])
    model("", 3, "layer: its output is also used before it is quantized")
    save([*LAYER, node("QuantizeLinear", ["sums", "xs", "zero"], ["finer"])], ["y", "finer"])
    model("", 3, "layer: its output is also used before it is quantized")
    for weights, status, text in (("matrix", 3, "the products are then summed"), ("vector", 0, "PASS")):
        save([*LAYER, node("Mul", ["scores", weights], ["p"]), node("ReduceSum", ["p", "one"], ["o"])], ["o"])
        model("", status, text)


def final_outputs() -> None:
    save([*LAYER, node("QuantizeLinear", ["sums", "ys", "zero"], ["again"])], ["y", "again"])
    model(FLOOR, 1, f"final outputs changed: {2 * CHANGED} of 56")
    as_map = node("ZipMap", ["scores"], ["map"], domain="ai.onnx.ml", classlabels_int64s=range(4))
    save([*LAYER, as_map, node("SplitToSequence", ["scores"], ["sequence"])], ["map", "sequence"])
    model(FLOOR, 1, f"final outputs changed: {2 * CHANGED} of 56")


def answers() -> None:
    np.savetxt(FOLDER / "labels.txt", ROUNDED.argmax(1))
    save_arrays("batches", {"1": INPUTS[:4], "2": INPUTS[4:]})
    top_k = node("TopK", ["scores", "two"], ["best", "top"])
    for last in (top_k, node("ArgMax", ["scores"], ["top"], axis=1, keepdims=0)):
        save([*LAYER, last], list(last.output))
        model("--input batches --end-to-end --labels labels.txt", 0, "accuracy 7 of 7")


def input_forms() -> None:
    save(LAYER, ["y"], (value("x", TensorProto.INT8, None),))
    model("--input x.npy", 0, "448 of 448")
    save([*LAYER, node("Identity", ["a"], ["o"])], ["y", "o"], (X, value("a", TensorProto.INT8, ["batch", 16])))
    save_arrays("xs", {"1": INPUTS, "2": INPUTS})
    save_arrays("as", {"1": INPUTS[:1], "2": INPUTS[:1]})
    model("--input xs --input as", 0, "896 of 896")
    save_arrays("named", {"x": INPUTS, "a": INPUTS[:1]})
    model("--input named", 0, "448 of 448")


def runtime_errors() -> None:
    layer = node("QLinearConv", ["x", "xs", "zero", "kernel", "ws", "zeros", "ys", "zero"], ["y"])
    save([layer], ["y"], (value("x", TensorProto.INT8, [1, 1, 4]),))
    model("", 2, "zero point of per-channel filter must be same")


def widths() -> None:
    product = node("MatMulInteger", ["p", "v"], ["y"], name="pv")
    save([product], ["y"], (value("p", TensorProto.UINT8, [1, "n"]), value("v", TensorProto.INT8, ["n", 1])))
    for length in (8, 512):
        np.savez(FOLDER / f"{length}.npz", p=np.ones((1, length), np.uint8), v=np.ones((length, 1), np.int8))
    text = "25 bits hold every sum of m.onnx, for inputs no larger than p [1, 512]"
    expect("width --model m.onnx --input 8.npz --input 512.npz", 0, text)
    model("--length 8 -P Rows=3 -P Cols=5 -P AccWidth=19", 0, "PASS, but 19 bits are known to be enough only for")

    selections = [node("Compress", ["a", "keep"], ["p"], axis=1), node("Transpose", ["p"], ["v"])]
    save([*selections, product], ["y"], (value("a", TensorProto.UINT8, [1, 99]), value("keep", TensorProto.BOOL, [99])))
    expect("width --model m.onnx", 0, "for inputs that make the sums of pv no longer than here")

    scaled = node("QLinearMatMul", ["x", "scale", "zero", "w", "ws", "zero", "ys", "zero"], ["y"])
    save([scaled], ["y"], (X, value("scale", TensorProto.FLOAT, [])))
    np.savez(FOLDER / "tiny.npz", x=INPUTS, scale=np.float32(1e-6))
    report = json.loads(expect("width --model m.onnx --input tiny.npz --json", 0, ""))
    if report["layers"][0]["constant_channels"]:
        sys.exit("a channel whose scale is an input was called constant")


if __name__ == "__main__":
    save_arrays(".", {"x": INPUTS})
    for check in (hidden_macs, final_outputs, answers, input_forms, runtime_errors, widths):
        check()
