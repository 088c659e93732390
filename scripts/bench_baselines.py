"""Builds and times the conventional testbenches in baselines/, which all drive conventional.sv."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from bench_runs import ROOT, Bench

SOURCES = ROOT / "scripts/baselines"
DESIGN = SOURCES / "conventional.sv"
ROWS = COLS = 16

# What Verilator's manual advises for speed.
FAST = ["-O3", "--x-assign", "fast", "--x-initial", "fast", "--noassert", "-CFLAGS", "-march=native"]
FAST += ["-MAKEFLAGS", "OPT_FAST=-O3 OPT_GLOBAL=-O2"]
VERILATOR = ["verilator", "--Mdir", ".", "-o", "bench", f"-GROWS={ROWS}", f"-GCOLS={COLS}", *FAST, str(DESIGN)]
CPP = ["--cc", "--exe", "--build", "--top-module", "mac_top", "-CFLAGS", f"-DROWS={ROWS} -DCOLS={COLS}"]
COCOTB_RUNNER = str(SOURCES / "cocotb_runner.py")
COCOTB_NEEDS_VERILATOR = 5.036
LABELS = {"sv-fast": "SystemVerilog bench", "textbook-fast": "C++ harness", "cocotb-verilator": "cocotb"}

COMPILER = os.environ.get("CXX", "g++")
# conda-forge's Verilator names a compiler that may not be there.
VARIABLES = {"MAKEFLAGS": f"CXX={COMPILER} LINK={COMPILER} AR=ar OBJCACHE=", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Baseline:
    source: Path
    build: list[str]
    run: list[str]  # With {tiles} and {terms} to fill in.


def baseline(name: str, bench: Bench) -> Baseline:
    if name == "sv-fast":
        source = SOURCES / "bench.sv"
        build = [*VERILATOR, str(source), "--binary", "--top-module", "bench"]
        return Baseline(source, build, ["./bench", "+tiles={tiles}", "+k={terms}"])
    if name == "textbook-fast":
        source = SOURCES / "textbook.cpp"
        return Baseline(source, [*VERILATOR, str(source), *CPP], ["./bench", "{tiles}", "{terms}"])
    runner = [bench.cocotb_python, COCOTB_RUNNER]
    build = [*runner, "build", str(ROWS), str(COLS)]
    return Baseline(SOURCES / "cocotb_bench.py", build, [*runner, "test", "{tiles}", "{terms}"])


def has_cocotb(bench: Bench) -> bool:
    probe = [bench.cocotb_python, "-c", "import cocotb_tools.runner, numpy"]
    installed = subprocess.run(probe, capture_output=True, check=False).returncode == 0
    return installed and float(bench.verilator_version()) >= COCOTB_NEEDS_VERILATOR


def seconds_to_verdict(size: int, tiles: int, bench: Bench) -> float:
    """The wall time to build the SystemVerilog bench as people usually do, and to run it."""
    folder = bench.folder / "usual"
    shutil.rmtree(folder, ignore_errors=True)  # After an edit, Verilator's makefile compiles everything again too.
    sources = [str(DESIGN), str(SOURCES / "bench.sv"), "--top-module", "bench", f"-GROWS={size}", f"-GCOLS={size}"]
    build = ["verilator", "--binary", "-j", "2", "--Mdir", ".", "-o", "bench", *sources]
    built = bench.run(build, folder=folder, variables=VARIABLES)
    ran = bench.run(["./bench", f"+tiles={tiles}", "+k=64"], folder=folder)
    if "PASS" not in ran.output:
        sys.exit(f"{ran.output[-3000:]}\nbench: error: the SystemVerilog bench did not pass")
    return built.seconds + ran.seconds


def rate(name: str, terms: int, bench: Bench) -> float:
    """Checked MACs a CPU second."""
    testbench = baseline(name, bench)
    recipe = (testbench.build, bench.verilator_version(), COMPILER, DESIGN.read_text(), testbench.source.read_text())
    folder = bench.folder / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:10]}"
    if not (folder / "built").exists():
        print(f"bench: building {name}", file=sys.stderr)
        bench.run(testbench.build, folder=folder, variables=VARIABLES)
        (folder / "built").touch()

    def seconds(tiles: int) -> float:
        command = [word.replace("{tiles}", str(tiles)).replace("{terms}", str(terms)) for word in testbench.run]
        done = bench.run(command, folder=folder, variables=VARIABLES)
        passed = re.search(r"^PASS cycles=\d+(?: cpu=([\d.]+))?", done.output, re.MULTILINE)
        if not passed:
            sys.exit(f"{done.output[-3000:]}\nbench: error: {name} did not pass")
        return max(float(passed[1] or done.cpu_seconds), 1e-4)  # cocotb times itself, without its start-up.

    # A baseline has no directed cases to get past, so shorter runs do.
    tiles, wanted = 2, bench.seconds / 10
    while (taken := seconds(tiles)) < wanted / 10:
        tiles *= 6
    tiles = max(1, round(tiles * wanted / taken))
    return tiles * ROWS * COLS * terms / min(seconds(tiles) for _ in range(bench.repeats))
