"""Runs a model end to end with its MAC layers computed by the program at the other end of a socket.

A frame is its length in 8 bytes, then its content. What we get is one frame. What we send is a frame of JSON, whose
"arrays" counts the .npy frames that follow; the rest of it names those as "0", "1" and so on.

    we send      the manifest of a capture, whose runs have no layers, and "layers", their number
    we get       {"input": N, "oracle": B}
    we send      {"index": N, "layer": ..., "own": ...} for each MAC layer, and get the bytes of its output
    we send      {"run": ..., "finals": [{"key": ..., "meaning": ..., "carried": ..., "own": ...}]}, and wait

"own" is what the runtime has in that place when it runs alone. A layer's y is the runtime's output for the layer's
operands if "oracle" is set, and else just an array of the right form.
"""

from __future__ import annotations

import io
import json
import socket
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from dataflow import Origins
from errors import CaptureError
from graph import Graph, MacOperator, Piece, Values, ancestors, producers_of
from layer_file import Array, Run, plain
from model_inputs import Feed
from network import Network


@lru_cache(maxsize=4096)
def npy_header(dtype: str, shape: tuple[int, ...]) -> bytes:
    """Kept, since NumPy takes longer over a header than over a small array's data."""
    file, array = io.BytesIO(), np.zeros(shape, dtype)
    np.save(file, array)
    return file.getvalue()[: file.tell() - array.nbytes]


class Channel:
    def __init__(self) -> None:
        self.socket = socket.socket(fileno=0)
        self.reader = self.socket.makefile("rb")

    def send(self, message: dict[str, Any]) -> None:
        frames: list[bytes] = []

        def store(array: Array) -> str:
            frames.append(npy_header(array.dtype.str, array.shape) + array.tobytes())
            return str(len(frames) - 1)

        head = plain(message, store)
        frames.insert(0, json.dumps(head | {"arrays": len(frames)}).encode())
        self.socket.sendall(b"".join(part for frame in frames for part in (len(frame).to_bytes(8, "little"), frame)))

    def frame(self) -> bytes:
        length = self.reader.read(8)
        if not length:
            raise SystemExit(0)
        return self.reader.read(int.from_bytes(length, "little"))

    def output_like(self, y: Array) -> Array:
        return np.frombuffer(self.frame(), y.dtype).reshape(y.shape)


@dataclass
class Stage:
    """The operators that must run before a MAC layer, and then the layer. The last stage has none."""

    before: Piece | None
    op: MacOperator | None = None
    oracle: Piece | None = None  # The runtime's kernel for the layer.
    reads: tuple[str, ...] = ()  # What that takes.


def stages_of(graph: Graph) -> list[Stage]:
    """Cuts the graph at the output of each MAC layer. A node runs in the first stage that needs it."""
    nodes, producers = graph.nodes, producers_of(graph.nodes)
    known = {port.key for port in graph.ports}

    def cut(wanted: list[str]) -> tuple[list[int], list[str]]:
        part = ancestors(nodes, producers, wanted, known)
        return part, sorted({key for index in part for key in nodes[index].inputs} & known)

    cuts = []
    for op in [*sorted(graph.operators, key=lambda op: producers[op.result]), None]:
        before = cut(op.operands if op else graph.finals)
        known.update(key for index in before[0] for key in nodes[index].outputs)
        cuts.append((before, op, cut([op.result] if op else [])))
        known.update([op.result] if op else [])
    needed = {*graph.finals, *(key for op in graph.operators for key in op.operands)}
    needed.update(key for before, _, itself in cuts for key in (*before[1], *itself[1]))

    stages = []
    for (part, inputs), op, itself in cuts:
        outputs = [key for index in part for key in nodes[index].outputs if key in needed]
        stages.append(Stage(graph.piece(part, inputs, outputs) if part else None, op))
        if op:
            stages[-1].oracle, stages[-1].reads = graph.piece(*itself, [op.result]), tuple(itself[1])
    return stages


def comparable(final: Any) -> Array | None:
    """A final output in a type that the program reads; None if it does not hold numbers."""
    if isinstance(final, list) and all(isinstance(item, dict) for item in final):  # Scores by class, from a ZipMap.
        final = np.array([list(item.values()) for item in final])
    elif isinstance(final, list):
        final = np.concatenate([np.ravel(item) for item in final])
    if not isinstance(final, np.ndarray) or final.dtype.kind not in "biuf":
        return None
    other = {"b": np.uint8, "f": np.float32}.get(final.dtype.kind, np.int64 if final.itemsize == 8 else final.dtype)
    return final.astype(other)


class Server:
    def __init__(self, network: Network, feeds: list[Feed]) -> None:
        self.network, self.feeds, self.channel = network, feeds, Channel()
        self.current = 0
        self.run, self.own = network.evaluate(feeds[0])
        if lacking := [op for graph in network.graphs for op in graph.lacking]:
            cause = f"{network.capture.runtime} lacks {lacking[0]}, so the model cannot run to its end"
            raise CaptureError(network.path, cause, "cut the model before that operator, or check it layer by layer")
        with network.running(feeds[0]):
            self.stages = [stage for graph in network.graphs for stage in stages_of(graph)]
        operators = [op for graph in network.graphs for op in graph.operators]
        origins = Origins([node for graph in network.graphs for node in graph.nodes])
        self.meanings = {key: origins.meaning(key) for graph in network.graphs for key in graph.finals}
        self.index_of = {op.result: index for index, op in enumerate(operators)}

    def serve(self) -> None:
        runs = [Run(feed.label, [], 0, None) for feed in self.feeds]
        self.channel.send(vars(self.network.capture) | {"runs": runs, "layers": len(self.index_of)})
        while True:
            request = json.loads(self.channel.frame())
            feed = self.feeds[request["input"]]
            if request["input"] != self.current:
                self.current = request["input"]
                self.run, self.own = self.network.evaluate(feed)
            with self.network.running(feed):
                self.carry(request["oracle"])

    def carry(self, with_oracle: bool) -> None:
        own = self.own
        values: Values = {port.key: own[port.key] for port in self.network.ports}
        for stage in self.stages:
            if stage.before:
                values |= stage.before(values)
            if not stage.op or not stage.oracle:
                continue
            result = stage.op.result
            shapes_agree = all(values[key].shape == own[key].shape for key in stage.op.operands if key in own)
            unchanged = all(key in own and np.array_equal(values[key], own[key]) for key in stage.reads)
            values |= {result: own[result]} if unchanged or (shapes_agree and not with_oracle) else stage.oracle(values)
            layer = stage.op.layer(values)
            self.channel.send({"index": self.index_of[result], "layer": layer, "own": own[result]})
            values[result] = self.channel.output_like(layer.y)
        finals = [
            {"key": key, "meaning": meaning, "carried": comparable(values[key]), "own": comparable(own[key])}
            for key, meaning in self.meanings.items()
            if key in own
        ]
        run = Run(self.run.input, [], self.run.other_macs, self.run.default_setup)
        self.channel.send({"run": run, "finals": [final for final in finals if final["own"] is not None]})
