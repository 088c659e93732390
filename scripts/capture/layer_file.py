"""The captured-layers file, as docs/networks.md describes it: what it holds and how it is written."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

VERSION = 1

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
    inexact: str = ""  # Why the runtime may be one step from its recipe.
    native_changes: int = 0  # Outputs that the runtime's kernel for signed operands gets wrong on this CPU.


@dataclass
class Unchecked:
    """An operator that is not captured. Only a MAC layer has a reason."""

    name: str
    op: str
    reason: str = ""


@dataclass
class Run:
    input: str
    layers: list[Layer]


@dataclass
class Capture:
    model: str
    runtime: str
    runtime_version: str
    kernels: str
    runs: list[Run] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)


class UncheckableError(Exception):
    """A MAC layer cannot be captured; the message says why."""


def overhang(
    steps: Sequence[int], kernel: Sequence[int], strides: Sequence[int], dilations: Sequence[int], size: Sequence[int]
) -> list[int]:
    """For each axis, how far `steps` placings of the kernel reach beyond `size`: the total padding."""
    axes = zip(steps, kernel, strides, dilations, size, strict=True)
    return [max(0, (count - 1) * stride + (taps - 1) * gap + 1 - length) for count, taps, stride, gap, length in axes]


def save(capture: Capture, path: Path) -> None:
    """Writes the manifest and the arrays that it names. Equal arrays are stored once."""
    arrays: dict[str, Any] = {}

    def encode(value: object) -> object:
        if not isinstance(value, np.ndarray):
            return {key: item for key, item in vars(value).items() if item is not None}
        name = hashlib.sha256(f"{value.dtype}{value.shape}".encode() + value.tobytes()).hexdigest()[:16]
        arrays[name] = np.array(value, order="C")
        return name

    manifest = json.dumps({"format": "bitexact-layers", "version": VERSION, **vars(capture)}, default=encode)
    with path.open("wb") as file:
        np.savez_compressed(file, manifest=np.frombuffer(manifest.encode(), np.uint8), **arrays)
