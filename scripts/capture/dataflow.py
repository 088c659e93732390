"""What follows from how a graph's operators are connected, in either format. TFLite's names are in capitals."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from graph import Node, producers_of

# The inputs whose values, and not only shapes, set the shape of an operator's output.
SHAPED_BY = {
    **dict.fromkeys(("NonZero", "Unique", "NonMaxSuppression", "Range", "ConstantOfShape"), slice(None)),
    **dict.fromkeys(("WHERE", "UNIQUE", "RANGE", "If", "Loop", "IF", "WHILE"), slice(None)),
    **dict.fromkeys(("FILL", "RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL", "TRANSPOSE_CONV"), slice(1)),
    **dict.fromkeys(("Compress", "Slice", "Reshape", "Expand", "Tile", "TopK", "Resize", "Upsample"), slice(1, None)),
    **dict.fromkeys(("Split", "SplitToSequence", "SequenceAt", "CenterCropPad", "Col2Im"), slice(1, None)),
    **dict.fromkeys(("SLICE", "STRIDED_SLICE", "RESHAPE", "BROADCAST_TO", "TILE", "TOPK_V2"), slice(1, None)),
    **dict.fromkeys(("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR", "SPLIT_V", "SEGMENT_SUM"), slice(1, None)),
    **dict.fromkeys(("Pad", "OneHot", "PAD", "PADV2", "MIRROR_PAD", "ONE_HOT", "SPARSE_TO_DENSE"), slice(1, 2)),
    **dict.fromkeys(("NON_MAX_SUPPRESSION_V4", "NON_MAX_SUPPRESSION_V5", "SCATTER_ND"), slice(2, 3)),
}
MEASURES = ("Shape", "Size", "SHAPE", "RANK")
# These hand on their first input in another type or shape.
RECASTS = (
    *("Identity", "Cast", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "QuantizeLinear", "DequantizeLinear"),
    *("CAST", "RESHAPE", "SQUEEZE", "EXPAND_DIMS", "QUANTIZE", "DEQUANTIZE"),
)
PRODUCTS = ("Mul", "QLinearMul", "MUL")
SUMS = ("ReduceSum", "ReduceMean", "QLinearReduceMean", "SUM", "MEAN")
SPELLED_OUT = "it multiplies by a matrix of weights, and the products are then summed"


def shaped_by_values(nodes: Sequence[Node], inputs: list[str]) -> set[str]:
    """The tensors whose shapes can differ between two inputs of the same shape."""
    varying = set(inputs)
    shaped: set[str] = set()
    for node in nodes:
        deciding = node.inputs[SHAPED_BY.get(node.op, slice(0))]
        if shaped.intersection(node.inputs) or varying.intersection(deciding):
            shaped.update(node.outputs)
            varying.update(node.outputs)
        elif node.op not in MEASURES and varying.intersection(node.inputs):
            varying.update(node.outputs)
    return shaped


class Origins:
    """Traces tensors back through the operators that only recast them."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        self.producers = {key: nodes[index] for key, index in producers_of(nodes).items()}

    def of(self, key: str) -> str:
        while key in self.producers and self.producers[key].op in RECASTS:
            key = self.producers[key].inputs[0]
        return key

    def meaning(self, key: str) -> str:
        """What a final output holds: the "choice" of a class, a "ranking" of some, "sorted" scores or "values"."""
        key = self.of(key)
        node = self.producers.get(key)
        if node and node.op in ("TopK", "TOPK_V2"):
            return "ranking" if key == node.outputs[-1] else "sorted"
        return "choice" if node and node.op in ("ArgMax", "ArgMin", "ARG_MAX", "ARG_MIN") else "values"

    def spelled_out_layers(self, constant_shape: Callable[[str], Sequence[int]]) -> set[str]:
        """The outputs of element-wise products that, with the sum after them, are a layer in all but name."""

        def is_matrix(key: str) -> bool:
            return sum(length > 1 for length in constant_shape(self.of(key))) > 1

        summed = {self.of(node.inputs[0]) for node in self.nodes if node.op in SUMS}
        products = [node for node in self.nodes if node.op in PRODUCTS and node.outputs[0] in summed]
        return {node.outputs[0] for node in products if any(map(is_matrix, node.inputs))}
