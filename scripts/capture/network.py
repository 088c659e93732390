"""A model in its runtime, together with its inputs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path

import numpy as np
from dataflow import shaped_by_values
from errors import CaptureError, one_line
from graph import Graph, Values
from layer_file import Capture, Run
from model_inputs import Feed, random_feeds, read_feeds


class Network:
    def __init__(self, path: Path, capture: Capture, graphs: list[Graph]) -> None:
        self.path, self.capture, self.graphs = path, capture, graphs
        self.ports = [port for graph in graphs for port in graph.ports]
        self.runs_by_default = True

    def feeds(self, paths: list[Path], seed: int, samples: int, free_length: int) -> list[Feed]:
        feeds = self.given_or_drawn(paths, seed, samples, free_length)
        largest = max(feeds, key=lambda feed: sum(prod(sample.shape) for sample in feed.samples))
        shapes = zip(self.ports, (sample.shape for sample in largest.samples), strict=True)
        self.capture.free_axes = ", ".join(f"{port.name} {list(shape)}" for port, shape in shapes if port.is_free)
        return feeds

    def given_or_drawn(self, paths: list[Path], seed: int, samples: int, free_length: int) -> list[Feed]:
        """Files may feed every signature, or only the first; the others then get random inputs."""
        if not paths:
            return random_feeds(self.ports, seed, samples, free_length)
        try:
            return read_feeds(self.ports, paths)
        except CaptureError:
            if len(self.graphs) == 1:
                raise
        given = read_feeds(self.graphs[0].ports, paths)
        drawn = random_feeds(self.ports[len(self.graphs[0].ports) :], seed, len(given), free_length)
        pairs = zip(given, drawn, strict=True)
        return [Feed(f"{own.label} with {rest.label}", own.samples + rest.samples) for own, rest in pairs]

    @contextmanager
    def running(self, feed: Feed) -> Iterator[None]:
        try:
            yield
        except CaptureError:
            raise
        except Exception as error:  # The runtimes' exceptions share no narrower base.
            cause = f"{self.capture.runtime} cannot run it on the input {feed.label}: {one_line(error)}"
            raise CaptureError(self.path, cause, "check that it runs in that runtime alone") from error

    def evaluate(self, feed: Feed) -> tuple[Run, Values]:
        """The runtime's own run on one input, and the tensors of it."""
        inputs = {port.key: sample.load() for port, sample in zip(self.ports, feed.samples, strict=True)}
        values: Values = {}
        with self.running(feed):
            for graph in self.graphs:
                values |= graph.evaluate({port.key: inputs[port.key] for port in graph.ports})
            other_macs = sum(graph.other_macs(values) for graph in self.graphs)
        self.capture.unchecked = [other for graph in self.graphs for other in graph.unchecked]
        shaped = shaped_by_values([node for graph in self.graphs for node in graph.nodes], list(inputs))
        self.capture.free_sums = [op.name for graph in self.graphs for op in graph.operators if op.weights in shaped]
        layers = (op.layer(values) for graph in self.graphs for op in graph.operators)
        return Run(feed.label, layers, other_macs, self.compare_default(values)), values

    def compare_default(self, values: Values) -> dict[str, int] | None:
        """The final outputs against those of the runtime as it comes, if that can run the model."""
        if not self.runs_by_default:
            return None
        counts = {"outputs": 0, "changed": 0}
        try:
            for graph in self.graphs:
                for key, other in graph.by_default({port.key: values[port.key] for port in graph.ports}).items():
                    ours = values[key]
                    same = (ours == other) | ((ours != ours) & (other != other)) if ours.shape == other.shape else False
                    counts["outputs"] += ours.size
                    counts["changed"] += ours.size - int(np.count_nonzero(same))
        except Exception:  # The report then says that there is no comparison.
            self.runs_by_default = False
            return None
        return counts
