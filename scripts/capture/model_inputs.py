"""A model's inputs: read from the user's files and checked against the model, or drawn from a seed."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from errors import CaptureError, one_line
from layer_file import Array


@dataclass
class Port:
    """One input of a model."""

    name: str
    key: str  # Of its tensor.
    dtype: np.dtype[Any]
    shape: list[int | None]  # None where any length will do.
    real_range: tuple[float, float] = (-1.0, 1.0)  # What the quantizer behind a float input can represent.
    axis_names: tuple[str, ...] = ()  # Free axes of one name have one length.
    any_rank: bool = False  # The model gives no shape at all.

    @property
    def is_free(self) -> bool:
        return self.any_rank or None in self.shape

    def takes(self, shape: tuple[int, ...]) -> bool:
        if self.any_rank:
            return 0 not in shape
        if len(shape) != len(self.shape) or 0 in shape:
            return False
        return all(wanted in (None, given) for wanted, given in zip(self.shape, shape, strict=True))


@dataclass
class Sample:
    """A value for one input. It is loaded when needed, so any number of them fits in memory."""

    shape: tuple[int, ...]
    load: Callable[[], Array]


@dataclass
class Feed:
    label: str
    samples: list[Sample]  # One for each of the model's inputs.


def quantized_range(scale: float, zero: int, dtype: np.dtype[Any]) -> tuple[float, float]:
    limits = np.iinfo(dtype)
    return (limits.min - zero) * scale, (limits.max - zero) * scale


def random_feeds(ports: list[Port], seed: int, count: int, free_length: int) -> list[Feed]:
    """A free batch axis gets length 1, and any other `free_length`, also where it comes first in some input."""
    later = {name for port in ports for name in port.axis_names[1:] if name}

    def shape_of(port: Port) -> tuple[int, ...]:
        if port.any_rank:
            raise CaptureError("bitexact", f"the model gives no shape for '{port.name}'", "give one with --input")
        first = free_length if later.intersection(port.axis_names[:1]) else 1
        return tuple((free_length if axis else first) if size is None else size for axis, size in enumerate(port.shape))

    def draw(index: int, position: int) -> Array:
        port, generator = ports[position], np.random.default_rng([seed, index, position])
        shape = shape_of(port)
        if port.dtype.kind == "f":
            return generator.uniform(*port.real_range, shape).astype(port.dtype)
        if port.dtype.kind in "iu" and port.dtype.itemsize <= 2:
            limits = np.iinfo(port.dtype)
            return generator.integers(limits.min, limits.max + 1, shape).astype(port.dtype)
        return generator.integers(0, 2, shape).astype(port.dtype)  # Indices and masks, for which 0 and 1 are safe.

    feeds = []
    for index in range(count):
        label = f"random (seed {seed})" + (f"[{index}]" if count > 1 else "")
        samples = [Sample(shape_of(port), partial(draw, index, position)) for position, port in enumerate(ports)]
        feeds.append(Feed(label, samples))
    return feeds


def files_in(path: Path) -> list[Path]:
    """A file alone, or a folder's arrays by name, with numbers in the order of their values."""
    if not path.is_dir():
        return [path]
    files = [file for file in path.iterdir() if file.suffix.lower() in (".npy", ".npz") and file.name[0] != "."]
    if not files:
        raise CaptureError(path, "this folder has no .npy or .npz file", "save each input there with numpy.save")
    return sorted(files, key=lambda file: (re.sub(r"\d+", lambda number: number[0].zfill(20), file.name), file.name))


@lru_cache(maxsize=1)
def unpacked(path: Path) -> dict[str, Array]:
    return dict(np.load(path, allow_pickle=False))


def arrays_in(path: Path) -> dict[str, Array]:
    """Those of a .npz file by name. That of a .npy file has the name "", and is mapped, not read."""
    try:
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        return {"": loaded} if isinstance(loaded, np.ndarray) else unpacked(path)
    except Exception as error:  # NumPy lets through whatever zipfile, zlib or its header parser raises.
        cause = "it holds no plain NumPy array" if re.search("pickle|objects", str(error)) else one_line(error)
        raise CaptureError(path, f"cannot read the input: {cause}", "save it with numpy.save") from error


def names_in(path: Path, ports: list[Port]) -> list[str]:
    """The file's arrays, in the order of the model's inputs."""
    held, names = list(arrays_in(path)), [port.name for port in ports]
    if held == [""] or len(held) == len(ports) == 1:
        return held
    if sorted(held) != sorted(names):
        raise CaptureError(path, f"it holds {held}, but the model's inputs are {names}", "use those names")
    return names


def samples_of(path: Path, name: str, port: Port) -> list[Sample]:
    """The array as one value for the port, or as several stacked on its first axis."""

    def load(index: int | None, shape: tuple[int, ...]) -> Array:
        whole = arrays_in(path)[name]
        return np.array(whole if index is None else whole[index], port.dtype, order="C").reshape(shape)

    array = arrays_in(path)[name]
    if array.dtype.newbyteorder("=") != port.dtype:
        cause = f"the input's type is {array.dtype.name}, but the model's '{port.name}' takes {port.dtype.name}"
        raise CaptureError(path, cause, f"quantize or convert it to {port.dtype.name}, then save it again")
    for shape in (array.shape, (1, *array.shape)):
        if port.takes(shape):
            return [Sample(shape, partial(load, None, shape))]
    if array.ndim > 0 and array.size > 0:
        for shape in (array.shape[1:], (1, *array.shape[1:])):
            if port.takes(shape):
                return [Sample(shape, partial(load, index, shape)) for index in range(len(array))]
    wanted = ", ".join("any" if size is None else str(size) for size in port.shape)
    cause = f"the input's shape is {list(array.shape)}, but the model's '{port.name}' takes [{wanted}]"
    raise CaptureError(path, cause, "save it in that shape; several inputs may be stacked on a first axis")


def files_in_turn(ports: list[Port], paths: list[Path]) -> list[Path]:
    """A folder may hold one file named after each of several inputs, or each of those may have a folder of its own."""
    names = [port.name for port in ports]
    groups = [files_in(path) for path in paths]
    if all(sorted(file.stem for file in files) == sorted(names) for files in groups):
        return [file for files in groups for file in sorted(files, key=lambda file: names.index(file.stem))]
    plain = all(file.suffix.lower() == ".npy" for files in groups for file in files)
    if len(paths) != len(ports) or not plain or not all(path.is_dir() for path in paths):
        return [file for files in groups for file in files]
    if len({len(files) for files in groups}) > 1:
        cause = f"the folders for the inputs {names} hold {[len(files) for files in groups]} files"
        raise CaptureError(paths[-1], cause, "put as many in each")
    return [file for files in zip(*groups, strict=True) for file in files]


def read_feeds(ports: list[Port], paths: list[Path]) -> list[Feed]:
    """The arrays go to the model's inputs in turn."""
    arrays = [(file, name) for file in files_in_turn(ports, paths) for name in names_in(file, ports)]
    if not ports or len(arrays) % len(ports) != 0:
        cause = f"the model has {len(ports)} inputs, {[port.name for port in ports]}, and got {len(arrays)}"
        raise CaptureError(paths[-1], cause, "give one .npy file for each, in that order, or a .npz with those names")
    feeds = []
    for start in range(0, len(arrays), len(ports)):
        path = arrays[start][0]
        columns = [samples_of(*arrays[start + index], port) for index, port in enumerate(ports)]
        if len({len(column) for column in columns}) > 1:
            raise CaptureError(path, "the inputs are stacks of different heights", "stack as many of each")
        for index, samples in enumerate(zip(*columns, strict=True)):
            feeds.append(Feed(path.name + (f"[{index}]" if len(columns[0]) > 1 else ""), list(samples)))
    return feeds
