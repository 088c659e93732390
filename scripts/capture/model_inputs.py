"""A model's inputs: read from the user's files and checked against the model, or drawn from a seed."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from errors import CaptureError, one_line
from layer_file import Array

FREE_AXIS_LENGTH = 32  # Of a random input, where the model leaves the length open. A free batch axis gets 1.


@dataclass
class Port:
    """One input of a model."""

    name: str
    dtype: np.dtype[Any]
    shape: list[int | None]  # None where any length will do.
    real_range: tuple[float, float] = (-1.0, 1.0)  # What the quantizer behind a float input can represent.

    def takes(self, shape: tuple[int, ...]) -> bool:
        if len(shape) != len(self.shape) or 0 in shape:
            return False
        return all(wanted in (None, given) for wanted, given in zip(self.shape, shape, strict=True))


@dataclass
class Feed:
    """One value for each of a model's inputs."""

    label: str
    values: list[Array]


def quantized_range(scale: float, zero: int, dtype: np.dtype[Any]) -> tuple[float, float]:
    limits = np.iinfo(dtype)
    return (limits.min - zero) * scale, (limits.max - zero) * scale


def random_feeds(ports: list[Port], seed: int, count: int) -> list[Feed]:
    generator = np.random.default_rng(seed)

    def draw(port: Port) -> Array:
        shape = [(FREE_AXIS_LENGTH if axis else 1) if size is None else size for axis, size in enumerate(port.shape)]
        if port.dtype.kind == "f":
            return generator.uniform(*port.real_range, shape).astype(port.dtype)
        if port.dtype.kind in "iu" and port.dtype.itemsize <= 2:
            limits = np.iinfo(port.dtype)
            return generator.integers(limits.min, limits.max + 1, shape).astype(port.dtype)
        return generator.integers(0, 2, shape).astype(port.dtype)  # Indices and masks, for which 0 and 1 are safe.

    labels = [f"random (seed {seed})" + (f"[{index}]" if count > 1 else "") for index in range(count)]
    return [Feed(label, [draw(port) for port in ports]) for label in labels]


def read_arrays(path: Path, ports: list[Port]) -> list[Array]:
    """The array in a .npy file, or those in a .npz file in the order of the model's inputs."""
    try:
        loaded = np.load(path, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return [loaded]
        named = dict(loaded)
    except Exception as error:  # NumPy lets through whatever zipfile, zlib or its header parser raises.
        cause = "it holds no plain NumPy array" if "pickle" in str(error) else one_line(error)
        raise CaptureError(path, f"cannot read the input: {cause}", "save it with numpy.save") from error
    if len(named) == len(ports) == 1:
        return list(named.values())
    names = [port.name for port in ports]
    if sorted(named) != sorted(names):
        raise CaptureError(path, f"it holds {list(named)}, but the model's inputs are {names}", "use those names")
    return [named[name] for name in names]


def samples_of(path: Path, array: Array, port: Port) -> list[Array]:
    """The array as one value for the port, or as several stacked on its first axis."""
    if array.dtype.newbyteorder("=") != port.dtype:
        cause = f"the input's type is {array.dtype.name}, but the model's '{port.name}' takes {port.dtype.name}"
        raise CaptureError(path, cause, f"quantize or convert it to {port.dtype.name}, then save it again")
    array = array.astype(port.dtype, order="C")
    if port.takes(array.shape):
        return [array]
    if array.ndim > 0 and array.size > 0:
        for shape in (array.shape[1:], (1, *array.shape[1:])):
            if port.takes(shape):
                return [sample.reshape(shape) for sample in array]
    wanted = ", ".join("any" if size is None else str(size) for size in port.shape)
    cause = f"the input's shape is {list(array.shape)}, but the model's '{port.name}' takes [{wanted}]"
    raise CaptureError(path, cause, "save it in that shape; several inputs may be stacked on a first axis")


def read_feeds(ports: list[Port], paths: list[Path]) -> list[Feed]:
    """The arrays go to the model's inputs in turn."""
    arrays = [(path, array) for path in paths for array in read_arrays(path, ports)]
    if not ports or len(arrays) % len(ports) != 0:
        cause = f"the model has {len(ports)} inputs, {[port.name for port in ports]}, and got {len(arrays)}"
        raise CaptureError(paths[-1], cause, "give one .npy file for each, in that order, or a .npz with those names")
    feeds = []
    for start in range(0, len(arrays), len(ports)):
        path = arrays[start][0]
        columns = [samples_of(*arrays[start + index], port) for index, port in enumerate(ports)]
        if len({len(column) for column in columns}) > 1:
            raise CaptureError(path, "the inputs are stacks of different heights", "stack as many of each")
        for index, values in enumerate(zip(*columns, strict=True)):
            feeds.append(Feed(path.name + (f"[{index}]" if len(columns[0]) > 1 else ""), list(values)))
    return feeds
