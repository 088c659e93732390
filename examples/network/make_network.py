"""Makes shapes.onnx, a small int8 network that tells four shapes apart, and inputs.npy, one picture of each.

The convolutions keep their random weights; only the last layer is fitted, by least squares.
Needs the packages in scripts/capture/requirements-onnx.txt, and sympy for the quantizer.
"""

from __future__ import annotations

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_static

SIZE, SHAPES, FEATURES = 24, ("ring", "frame", "plus", "cross"), 64
HERE = Path(__file__).parent

generator = np.random.default_rng(1)


def picture(shape: int) -> NDArray[np.float32]:
    """One shape, of any size and a little off centre, in noise."""
    y, x = np.abs(np.mgrid[:SIZE, :SIZE] - generator.uniform(SIZE / 2 - 3, SIZE / 2 + 2, (2, 1, 1)))
    radius, reach = generator.uniform(5, 8), np.maximum(x, y)
    distance = (np.hypot(x, y) - radius, reach - radius, np.minimum(x, y), (x - y) / 2**0.5)[shape]
    ink = np.clip(1.5 - np.abs(distance), 0, 1) * (reach < radius + 1.5)
    return (ink + generator.normal(0, 0.05, ink.shape)).astype(np.float32)[None, None]


def constant(graph: Any, name: str, value: Any) -> str:
    graph.initializer.append(numpy_helper.from_array(np.asarray(value, np.float32), name))
    return name


def convolution(graph: Any, name: str, source: str, shape: tuple[int, int, int, int], **attributes: Any) -> str:
    weights = constant(graph, f"{name}.w", generator.normal(0, (2 / np.prod(shape[1:])) ** 0.5, shape))
    bias = constant(graph, f"{name}.b", generator.normal(0, 0.1, shape[0]))
    graph.node.append(helper.make_node("Conv", [source, weights, bias], [f"{name}.sum"], name, **attributes))
    graph.node.append(helper.make_node("Relu", [f"{name}.sum"], [name]))
    return name


def finished(graph: Any, output: str, length: int) -> Any:
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    model.graph.output.append(helper.make_tensor_value_info(output, TensorProto.FLOAT, [1, length]))
    return model


def run(model: Any, pictures: list[NDArray[np.float32]]) -> NDArray[np.float32]:
    session = onnxruntime.InferenceSession(model.SerializeToString())
    return np.concatenate([session.run(None, {"picture": one})[0] for one in pictures])


def main() -> None:
    source = helper.make_tensor_value_info("picture", TensorProto.FLOAT, [1, 1, SIZE, SIZE])
    graph = helper.make_graph([], "shapes", [source], [])
    last = convolution(graph, "stem", "picture", (16, 1, 5, 5), pads=[2] * 4)
    last = convolution(graph, "strided", last, (32, 16, 3, 3), pads=[1] * 4, strides=[2, 2])
    last = convolution(graph, "depthwise", last, (32, 1, 3, 3), pads=[1] * 4, group=32)
    last = convolution(graph, "pointwise", last, (FEATURES, 32, 1, 1))
    graph.node.append(helper.make_node("GlobalAveragePool", [last], ["pooled"]))
    graph.node.append(helper.make_node("Flatten", ["pooled"], ["features"]))

    labels = np.arange(800) % len(SHAPES)
    training, unseen = ([picture(label) for label in labels] for _ in range(2))
    features = run(finished(graph, "features", FEATURES), training)
    mean = features.mean(axis=0)
    centred = features - mean
    ridge = centred.T @ centred + 0.05 * np.eye(FEATURES)  # Small weights, which rounding to int8 harms less.
    weights = np.linalg.solve(ridge, centred.T @ np.eye(len(SHAPES))[labels])
    operands = ["features", constant(graph, "classify.w", weights), constant(graph, "classify.b", -mean @ weights)]
    graph.node.append(helper.make_node("Gemm", operands, ["scores"], "classify"))

    feeds = ({"picture": one} for one in training[:100])
    calibration = SimpleNamespace(get_next=lambda: next(feeds, None))
    quantize_static(finished(graph, "scores", len(SHAPES)), HERE / "shapes.onnx", calibration, per_channel=True)
    np.save(HERE / "inputs.npy", np.concatenate(unseen[: len(SHAPES)]))
    right = run(onnx.load(HERE / "shapes.onnx"), unseen).argmax(axis=1) == labels
    print(f"shapes.onnx names {right.mean():.0%} of {len(unseen)} new pictures rightly")


if __name__ == "__main__":
    main()
