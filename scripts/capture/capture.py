"""Runs a .tflite or .onnx model in its real runtime and saves its MAC layers, or has another program compute them."""

from __future__ import annotations

import argparse
import os
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from errors import CaptureError, exit_code_of, one_line

if TYPE_CHECKING:
    from graph import Graph
    from layer_file import Capture


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("output", type=Path, nargs="?", help="the .npz file to write; without it, see carry.py")
    parser.add_argument("--format", choices=("tflite", "onnx"), required=True)
    parser.add_argument("--input", type=Path, action="append", default=[], help="a .npy or .npz file, or a folder")
    parser.add_argument("--samples", type=int, default=1, help="how many random inputs to run without --input")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--length", type=int, default=32, help="of a random input's free axes, but for the batch")
    parser.add_argument("--kernels", choices=("reference", "optimized", "xnnpack"), default="reference")
    return parser.parse_args()


def open_model(arguments: argparse.Namespace) -> tuple[Capture, list[Graph]]:
    """Imports only the runtime that this model needs."""
    if arguments.format == "tflite":
        import tflite_graph

        return tflite_graph.load(arguments.model, arguments.kernels)
    import onnx_graph

    return onnx_graph.load(arguments.model)


def silence_runtime() -> None:
    """The runtimes log to file descriptor 2. What matters of that comes back in their exceptions."""
    sys.stderr = os.fdopen(os.dup(2), "w", errors="backslashreplace")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    warnings.simplefilter("ignore")


def capture(arguments: argparse.Namespace) -> None:
    try:
        description, graphs = open_model(arguments)
    except ImportError as error:
        requirements = Path(__file__).with_name(f"requirements-{arguments.format}.txt")
        cause = f"the .{arguments.format} runtime is missing from {sys.executable}: {one_line(error)}"
        raise CaptureError("bitexact", cause, f"run {sys.executable} -m pip install -r {requirements}") from error
    except Exception as error:  # The runtimes' exceptions share no narrower base.
        cause = f"cannot load it as a .{arguments.format} model: {one_line(error)}"
        mend = "if it is truncated or damaged, copy or export it again; BITEXACT_PYTHON chooses a newer runtime"
        raise CaptureError(arguments.model, cause, mend) from error

    import carry
    import layer_file
    from network import Network

    network = Network(arguments.model, description, graphs)
    feeds = network.feeds(arguments.input, arguments.seed, arguments.samples, arguments.length)
    if arguments.output:
        layer_file.save(description, (network.evaluate(feed)[0] for feed in feeds), arguments.output)
    else:
        carry.Server(network, feeds).serve()


def main() -> int:
    arguments = parse_arguments()
    silence_runtime()
    return exit_code_of(lambda: capture(arguments))


if __name__ == "__main__":
    sys.exit(main())
