"""Runs commands for the benchmark, and measures their time and memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent

PASS, FAIL, INCONCLUSIVE = 0, 1, 3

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
    path: str  # PATH, which decides the Verilator.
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
        environment = {**os.environ, "PATH": self.path, "PYTHONDONTWRITEBYTECODE": "1", **(variables or {})}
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

    def command(self, *arguments: str, expect: int = PASS) -> Finished:
        """The quickest of several runs of a bitexact command; the first may have a model to build."""
        runs = [self.run([self.bitexact, *arguments], expect=[expect]) for _ in range(self.repeats + 1)]
        return min(runs, key=lambda run: run.seconds)

    def check_once(self, *arguments: str) -> Result:
        done = self.run([self.bitexact, "check", *arguments, "--json", "--out", "out"])
        return {**json.loads(done.output), "megabytes": done.megabytes}

    def check_uniform(self, *arguments: str) -> Result:
        """Only random cases. Every value is still compared, but coverage goals may be missed."""
        command = [self.bitexact, "check", *arguments, "--stimulus", "uniform", "--json", "--out", "out"]
        return dict(json.loads(self.run(command, expect=[PASS, INCONCLUSIVE]).output))

    def check(self, *arguments: str) -> Result:
        """The run of `check` that simulated the most cycles a second."""
        runs = [self.check_once(*arguments, "--seconds", str(self.seconds)) for _ in range(self.repeats)]
        return max(runs, key=lambda result: per_second(result, "cycles"))


def per_second(result: Result, count: str) -> float:
    return float(result[count] / result["run_seconds"])
