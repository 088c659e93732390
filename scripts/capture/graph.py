"""What the two formats share: a model as operators between named tensors, any part of which the runtime can run."""

from __future__ import annotations

import bisect
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from layer_file import Array, Layer, Unchecked
from model_inputs import Port

Values = dict[str, Array]  # By the tensor's key.
Piece = Callable[[Values], Values]  # Some operators, loaded into the runtime.


@dataclass
class Node:
    """Any operator."""

    name: str
    op: str
    inputs: list[str]  # With those that its subgraphs read.
    outputs: list[str]
    inside: list[str] | None = None  # The operators in its subgraphs.

    def unchecked(self, reason: str = "") -> Unchecked:
        return Unchecked(self.name, self.op, reason, self.inside)


class MacOperator(Protocol):
    """An operator that is captured as a layer."""

    @property
    def operands(self) -> list[str]: ...

    @property
    def result(self) -> str: ...

    @property
    def weights(self) -> str: ...

    @property
    def name(self) -> str: ...

    def layer(self, values: Values) -> Layer: ...


class Graph(ABC):
    """An ONNX model, or one signature of a TFLite model."""

    def __init__(self) -> None:
        self.ports: list[Port] = []
        self.finals: list[str] = []
        self.nodes: list[Node] = []  # Each after those that it reads from.
        self.operators: list[MacOperator] = []
        self.unchecked: list[Unchecked] = []
        self.lacking: list[str] = []  # Operators that the runtime does not have.

    @abstractmethod
    def piece(self, nodes: list[int], inputs: list[str], outputs: list[str]) -> Piece:
        """These nodes alone, run as they are in the whole graph."""

    @abstractmethod
    def evaluate(self, inputs: Values) -> Values:
        """The inputs, the final outputs and the tensors of the MAC layers."""

    @abstractmethod
    def by_default(self, inputs: Values) -> Values:
        """The final outputs of the runtime as it comes. Raises if it cannot give them."""

    @abstractmethod
    def other_macs(self, values: Values) -> int:
        """The MACs of the operators that are not captured, as far as they can be counted."""

    def runnable(self, nodes: list[Node], runs: Callable[[list[int]], bool]) -> list[int]:
        """Leaves out each node that the runtime lacks, found by bisection, and all that depend on it."""
        kept = list(range(len(nodes)))
        while kept and not runs(kept):
            first = first_to_fail(kept, runs)
            culprit = nodes[kept[first]]
            self.lacking.append(culprit.op)
            self.unchecked.append(culprit.unchecked())
            self.unchecked[-1].blocked = "the runtime lacks this operator"
            lost, later, kept = set(culprit.outputs), kept[first + 1 :], kept[:first]
            for index in later:
                if lost.isdisjoint(nodes[index].inputs):
                    kept.append(index)
                else:
                    lost.update(nodes[index].outputs)
                    self.unchecked.append(nodes[index].unchecked())
                    self.unchecked[-1].blocked = f"it comes after {culprit.op}, which the runtime lacks"
        return kept


def first_to_fail(nodes: list[int], runs: Callable[[list[int]], bool]) -> int:
    return bisect.bisect(range(len(nodes)), False, key=lambda last: not runs(nodes[: last + 1]))


def producers_of(nodes: Sequence[Node]) -> dict[str, int]:
    return {key: index for index, node in enumerate(nodes) for key in node.outputs}


def ancestors(
    nodes: Sequence[Node], producers: dict[str, int], wanted: Iterable[str], known: Container[str] = ()
) -> list[int]:
    """The nodes that must run to get from the known tensors to the wanted ones, in order."""
    found: set[int] = set()
    pending = list(wanted)
    while pending:
        key = pending.pop()
        if key not in known and key in producers and producers[key] not in found:
            found.add(producers[key])
            pending += nodes[producers[key]].inputs
    return sorted(found)


def dependants(nodes: Sequence[Node], sources: Iterable[str]) -> set[str]:
    """The sources, and every tensor that is computed from any of them."""
    found = set(sources)
    for node in nodes:
        if not found.isdisjoint(node.inputs):
            found.update(node.outputs)
    return found
