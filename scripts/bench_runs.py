"""Runs commands for the benchmark, and measures their time and memory."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent

PASS, FAIL = 0, 1

Result = dict[str, Any]  # A result.json.


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    cpu_seconds: float
    megabytes: float  # The peak of the largest process.


@dataclass(frozen=True)
class Bench:
    bitexact: str
    folder: Path
    cocotb_python: str
    seconds: float  # Of each timed run.
    repeats: int  # The best of these counts.

    def run(
        self,
        command: Sequence[str],
        *,
        folder: Path | None = None,
        variables: Mapping[str, str] | None = None,
        expect: Sequence[int] = (PASS,),
    ) -> Finished:
        """Stops the benchmark unless the command exits with one of `expect`: a failed run has no speed."""
        folder = folder or self.folder
        folder.mkdir(parents=True, exist_ok=True)
        own = {"BITEXACT_CACHE": str(self.folder / "cache"), "CCACHE_DISABLE": "1", "PYTHONDONTWRITEBYTECODE": "1"}
        environment = {**os.environ, **own, **(variables or {})}
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            start = time.perf_counter()
            process = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            errors.seek(0)
            text = output.read(1 << 20)
            if process.returncode not in expect:
                said = (text + errors.read())[-3000:]
                sys.exit(f"{said}\nbench: error: exit {process.returncode} from {' '.join(command)}")
        return Finished(text, seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)

    def verilator_version(self) -> str:
        return self.run(["verilator", "--version"]).output.split()[1]

    def forget_designs(self) -> None:
        """Takes all that was made from RTL out of the benchmark's own cache."""
        for shelf in ("netlists", "texts", "models", "objects", "vhdl", "mutants"):
            shutil.rmtree(self.folder / "cache" / shelf, ignore_errors=True)

    def command(self, *arguments: str, expect: int = PASS) -> Finished:
        """The second run of a bitexact command; the first may have a model to build."""
        self.run([self.bitexact, *arguments], expect=[expect])
        return self.run([self.bitexact, *arguments], expect=[expect])

    def result(self) -> Result:
        """Of the last run with `--out out`."""
        return dict(json.loads((self.folder / "out/result.json").read_text()))

    def check(self, *arguments: str) -> Result:
        """The timed run of `check` that simulated the most cycles a second."""
        runs = []
        for _ in range(self.repeats):
            self.run([self.bitexact, "check", *arguments, "--seconds", str(self.seconds), "--out", "out"])
            runs.append(self.result())
        return max(runs, key=lambda result: per_second(result, "cycles"))


def per_second(result: Result, count: str) -> float:
    return float(result[count] / result["run_seconds"])
