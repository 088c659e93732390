"""The captured-layers file, as docs/formats.md describes it: what it holds and how it is written."""

from __future__ import annotations

import hashlib
import json
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

VERSION = 1
MOST_ARRAY_BYTES = 2**28 - 4096  # With its header, what the reader takes.
MOST_COMPRESSED_BYTES = 2**20  # Larger arrays are weights, which take long and shrink little.

Array = NDArray[Any]


@dataclass
class Window:
    """How a convolution's kernel moves. Each list has one entry for each spatial axis."""

    strides: list[int]
    dilations: list[int]
    pads: list[int]  # Before the first element; the padding after the last follows from the output's shape.
    groups: int = 1
    transposed: bool = False
    channels_first: bool = False


@dataclass
class Scaling:
    """How the runtime turns a sum into an output."""

    x_scale: Array
    w_scale: Array
    y_scale: Array
    y_zero: Array
    scale_rule: str
    multiplier: str
    recipe: list[str]  # One, or one for each output channel.
    activation_min: float | None = None
    activation_max: float | None = None
    activation_rounding: str = "half_away"


@dataclass
class Layer:
    """One MAC layer on one input. w is [channel, kernel..., term] or, with no window, [batch..., channel, term]."""

    name: str
    op: str
    key: str
    x: Array
    w: Array
    y: Array
    x_zero: Array
    w_zero: Array
    bias: Array | None
    constant_weights: bool
    window: Window | None
    scaling: Scaling | None  # None where the output is the sum itself.
    sum_bits: int = 32  # The runtime's accumulator, which wraps.
    varying: list[str] = field(default_factory=list)  # Which of x_zero, w_zero, bias and scaling follow the input.
    inexact: str = ""  # Why the runtime may be one step from its recipe.
    native_changes: int = 0  # Outputs that the runtime's kernel for signed operands gets wrong on this CPU.


@dataclass
class Unchecked:
    """An operator that is not captured. The program knows which kinds hold no MACs."""

    name: str
    op: str
    reason: str = ""  # Why it was not captured, if its kind can be.
    inside: list[str] | None = None  # The operators in its subgraphs.
    blocked: str | None = None  # Why it did not run.
    counted: bool = False  # Its MACs are in each run's other_macs.


@dataclass
class Run:
    input: str
    layers: Iterable[Layer]  # Made one at a time, so that no more than one layer's weights are in memory.
    other_macs: int
    default_setup: dict[str, int] | None  # How many final outputs there are, and how many it changes.


@dataclass
class Capture:
    model: str
    runtime: str
    runtime_version: str
    kernels: str
    options: str  # What is set otherwise than by default.
    free_axes: str = ""  # The largest input's shapes, where the model leaves a length open.
    free_sums: list[str] = field(default_factory=list)  # The layers whose length can follow the input's values.
    unchecked: list[Unchecked] = field(default_factory=list)


class UncheckableError(Exception):
    """A MAC layer cannot be captured; the message says why."""


def overhang(
    steps: Sequence[int], kernel: Sequence[int], strides: Sequence[int], dilations: Sequence[int], size: Sequence[int]
) -> list[int]:
    """For each axis, how far `steps` placings of the kernel reach beyond `size`: the total padding."""
    axes = zip(steps, kernel, strides, dilations, size, strict=True)
    return [max(0, (count - 1) * stride + (taps - 1) * gap + 1 - length) for count, taps, stride, gap, length in axes]


def plain(value: object, store: Callable[[Array], str]) -> Any:
    """The value as JSON takes it. Each array goes to `store`, which gives its name."""
    if isinstance(value, np.ndarray):
        return store(value)
    if isinstance(value, list | Iterator):
        return [plain(item, store) for item in value]
    if is_dataclass(value) or isinstance(value, dict):
        entries = value if isinstance(value, dict) else vars(value)
        return {key: plain(item, store) for key, item in entries.items() if item is not None}
    return value


def save(capture: Capture, runs: Iterator[Run], path: Path) -> None:
    """Writes the arrays as they come, equal ones once, and then the manifest that names them."""
    with zipfile.ZipFile(path, "w") as archive:

        def store(array: Array, name: str = "") -> str:
            array = np.asarray(array, order="C")
            digest = hashlib.sha256(f"{array.dtype}{array.shape}".encode())
            digest.update(array.data)
            entry = zipfile.ZipInfo(f"{name or digest.hexdigest()[:16]}.npy")
            if entry.filename not in archive.NameToInfo:
                if array.nbytes <= MOST_COMPRESSED_BYTES:
                    entry.compress_type = zipfile.ZIP_DEFLATED
                with archive.open(entry, "w") as file:
                    np.save(file, array)
            return entry.filename.removesuffix(".npy")

        stored_runs = plain(runs, store)  # Running the model completes what `capture` says.
        manifest = {"format": "bitexact-layers", "version": VERSION, **plain(capture, store), "runs": stored_runs}
        store(np.frombuffer(json.dumps(manifest).encode(), np.uint8), "manifest")
