"""Runs a .tflite or .onnx model in its real runtime and saves the operands and output of each MAC layer."""

from __future__ import annotations

import argparse
import os
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from errors import CaptureError, exit_code_of, one_line

if TYPE_CHECKING:
    import onnx_layers
    import tflite_layers


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("output", type=Path, help="the .npz file to write")
    parser.add_argument("--format", choices=("tflite", "onnx"), required=True)
    parser.add_argument("--input", type=Path, action="append", default=[], help="a .npy or .npz file")
    parser.add_argument("--samples", type=int, default=1, help="how many random inputs to run without --input")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kernels", choices=("reference", "optimized", "xnnpack"), default="reference")
    return parser.parse_args()


def open_model(arguments: argparse.Namespace) -> tflite_layers.Model | onnx_layers.Model:
    """Imports only the runtime that this model needs."""
    if arguments.format == "tflite":
        import tflite_layers

        return tflite_layers.Model(arguments.model, arguments.kernels)
    import onnx_layers

    return onnx_layers.Model(arguments.model)


def silence_runtime() -> None:
    """The runtimes log to file descriptor 2. What matters of that comes back in their exceptions."""
    sys.stderr = os.fdopen(os.dup(2), "w", errors="backslashreplace")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    warnings.simplefilter("ignore")


def capture(arguments: argparse.Namespace) -> None:
    try:
        model = open_model(arguments)
        ports = model.ports()
    except ImportError as error:
        requirements = Path(__file__).with_name(f"requirements-{arguments.format}.txt")
        cause = f"the .{arguments.format} runtime is missing from {sys.executable}: {one_line(error)}"
        raise CaptureError("bitexact", cause, f"run {sys.executable} -m pip install -r {requirements}") from error
    except Exception as error:  # The runtimes' exceptions share no narrower base.
        cause = f"cannot load it as a .{arguments.format} model: {one_line(error)}"
        mend = "if it is truncated or damaged, copy or export it again; BITEXACT_PYTHON chooses a newer runtime"
        raise CaptureError(arguments.model, cause, mend) from error

    import layer_file
    import model_inputs

    if arguments.input:
        feeds = model_inputs.read_feeds(ports, arguments.input)
    else:
        feeds = model_inputs.random_feeds(ports, arguments.seed, arguments.samples)
    for feed in feeds:
        try:
            model.capture.runs.append(model.run(feed))
        except Exception as error:
            cause = f"{model.capture.runtime} cannot run it on the input {feed.label}: {one_line(error)}"
            raise CaptureError(arguments.model, cause, "check that it runs in that runtime alone") from error
    layer_file.save(model.capture, arguments.output)


def main() -> int:
    arguments = parse_arguments()
    silence_runtime()
    return exit_code_of(lambda: capture(arguments))


if __name__ == "__main__":
    sys.exit(main())
