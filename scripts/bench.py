#!/usr/bin/env python3
"""Measures bitexact's speed, beside conventional testbenches in the same run."""

import argparse
import dataclasses
import os
import platform
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import bench_baselines
import manual
from bench_baselines import DESIGN, SOURCES
from bench_chart import Bar, chart, figure
from bench_runs import FAIL, PASS, ROOT, Bench, Finished, Result, per_second

PAGE = ROOT / "docs/speed.md"
CONVENTIONAL = str(SOURCES / "conventional.toml")
SCALAR = (str(ROOT / "examples/tflite_rescale/design.toml"), "-P", "Lanes=1")
FULL_RATE = ("--stalls", "0", "--jobs", "1")
TILES = 2000  # Of the usual bench's run.

WRONG_SIGN = [("{16{product[15]}}", "{16{product[14]}}")]
# The 1,024th tile after a reset starts from the sums of the one before it.
LATE_FAULT = [
    ("  logic [15:0] rows_left;", "  logic [15:0] rows_left, tiles;"),
    (
        "if (en) first <= in_last;",
        "if (en) first <= in_last && tiles != 1022;\n    if (en && in_last) tiles <= tiles + 1;",
    ),
    ("      rows_left <= '0;", "      rows_left <= '0;\n      tiles     <= '0;"),
]


@dataclasses.dataclass
class Plan:
    bench: Bench
    quick: bool
    charts: dict[str, list[Bar]] = dataclasses.field(default_factory=dict)


def times(ratio: float) -> str:
    return f"**{figure(ratio)} x**"


def edited_design(bench: Bench, name: str, edits: list[tuple[str, str]]) -> Path:
    """A folder with the conventional design, after these edits."""
    folder = bench.folder / name
    folder.mkdir(parents=True, exist_ok=True)
    text = DESIGN.read_text()
    for old, new in edits:
        if old not in text:
            sys.exit(f"bench: error: {DESIGN} no longer has '{old}'")
        text = text.replace(old, new)
    (folder / DESIGN.name).write_text(text)
    shutil.copy(CONVENTIONAL, folder)
    return folder


def shape(size: int) -> list[str]:
    return ["-P", f"ROWS={size}", "-P", f"COLS={size}"]


def check_after_edit(bench: Bench, size: int, *options: str) -> Finished:
    """With nothing of the design in the cache; Verilator's runtime is there, as it is after any earlier check."""
    bench.forget_designs()
    return bench.run([bench.bitexact, "check", CONVENTIONAL, *shape(size), "--jobs", "2", "--out", "out", *options])


def edit(plan: Plan) -> str:
    bench = plan.bench
    for length in (["--cases", "100"], ["--seconds", "1"]):  # Builds the runtime for both levels of optimisation.
        check_after_edit(bench, 16, *length)
    rows = []
    for size in (16,) if plan.quick else (16, 32, 64):
        repeats = range(bench.repeats if size < 64 else 1)
        usual = min(bench_baselines.seconds_to_verdict(size, TILES, bench) for _ in repeats)
        same_tiles = min(check_after_edit(bench, size, "--cases", str(TILES)).seconds for _ in repeats)
        default = min(check_after_edit(bench, size).seconds for _ in repeats)
        cases = bench.result()["cases"]
        array = f"{size} x {size}"
        cells = [f"{usual:.1f} s", f"{default:.1f} s", f"{cases:,}", times(usual / default)]
        rows.append([array, *cells, f"{same_tiles:.1f} s, {figure(usual / same_tiles)} x"])
        if size == 32 or plan.quick:
            bars = [Bar("bitexact check", default, ours=True), Bar("SystemVerilog bench", usual, ours=False)]
            plan.charts[f"Seconds from an edit to the verdict, {array} (less is better)"] = bars
    header = ["array", "usual bench", "default `check`", "its tiles", "sooner by", f"`check --cases {TILES}`"]
    return f"{manual.table(header, rows)}\n\n{machine(bench)}"


def millions(result: Result) -> float:
    return per_second(result, "macs") / 1e6


def rate(plan: Plan) -> str:
    bench = plan.bench
    theirs = {name: bench_baselines.rate(name, 64, bench) / 1e6 for name in ("sv-fast", "textbook-fast")}
    if bench_baselines.has_cocotb(bench):
        theirs["cocotb-verilator"] = bench_baselines.rate("cocotb-verilator", 64, bench) / 1e6
    same_rtl = millions(bench.check(CONVENTIONAL, *FULL_RATE))
    engine = millions(bench.check("--set", "terms=64", *FULL_RATE))
    scalar = bench.check(*SCALAR, *FULL_RATE)
    conversions = scalar["out"]["compared"] / scalar["run_seconds"] / 1e6

    plan.charts["Millions of checked MACs a second in a long run, 16 x 16 (more is better)"] = [
        Bar("bitexact check", same_rtl, ours=True),
        *(Bar(bench_baselines.LABELS[name], value, ours=False) for name, value in theirs.items()),
    ]
    rows = [
        ["`bitexact check`", figure(same_rtl), times(same_rtl / theirs["sv-fast"])],
        *([f"`{name}`", figure(value), f"{figure(value / theirs['sv-fast'])} x"] for name, value in theirs.items()),
        [
            "`bitexact check` on the built-in engine, which is other RTL",
            figure(engine),
            f"{figure(engine / theirs['sv-fast'])} x",
        ],
    ]
    table = manual.table(["testbench", "M MAC/s", "against `sv-fast`"], rows)
    return (
        f"{table}\n\nOne lane of `examples/tflite_rescale` is checked at {figure(conversions)} M conversions a second."
    )


def example(name: str) -> str:
    return str(ROOT / "examples" / name / "design.toml")


def commands(plan: Plan) -> str:
    bench = plan.bench
    network = ROOT / "examples/network"
    end_to_end = [str(network / "shapes.onnx"), "--input", str(network / "inputs.npy"), "--end-to-end"]
    wrong_array = [str(edited_design(bench, "wrong", WRONG_SIGN) / "conventional.toml"), *shape(32)]
    jobs = [
        ("`check` a conversion, `audio_gain`", ["check", example("audio_gain")], PASS),
        ("`check` a formula, `residual_add`", ["check", example("residual_add")], PASS),
        ("`check` on a bus, `apb_mac`", ["check", example("apb_mac")], PASS),
        ("`check` with memories, `bram_matvec`", ["check", example("bram_matvec")], PASS),
        ("`check` VHDL, `vhdl_scaler`", ["check", example("vhdl_scaler")], PASS),
        ("`check` a failure, with suspects and waveform, `wrong_rounding`", ["check", example("wrong_rounding")], FAIL),
        ("the same for a 32 x 32 array", ["check", *wrong_array], FAIL),
        ("`identify`, `wrong_rounding`", ["identify", example("wrong_rounding")], PASS),
        ("`prove`, `tflite_rescale`", ["prove", example("tflite_rescale")], PASS),
        ("`export`, `fir_filter`", ["export", example("fir_filter")], PASS),
        ("`model --end-to-end`, `network`", ["model", *end_to_end], PASS),
    ]
    rows = []
    for label, arguments, status in jobs:
        command = [bench.bitexact, *arguments, "--out", "out"]
        bench.run(command, expect=[status])  # Builds the runtime, and installs what the command needs.
        bench.forget_designs()
        rows.append([label, *(f"{bench.run(command, expect=[status]).seconds:.1f} s" for _ in range(2))])
    return manual.table(["command and example", "after an edit", "again"], rows)


def regress(bench: Bench, count: int) -> Finished:
    suite = f"[[check]]\ndesign = '{ROOT}/examples/audio_gain/design.toml'\nseeds = {count}\ncases = 10\nstalls = 0\n"
    (bench.folder / "suite.toml").write_text(suite)
    command = [bench.bitexact, "regress", "suite.toml", "--jobs", "2", "--out", f"suite-{count}"]
    bench.run([*command, "--shard", f"1/{count}"])  # Builds the model.
    return bench.run(command)


def scale(plan: Plan) -> str:
    bench = plan.bench
    runs = {}
    if not plan.quick:
        runs["`check` of a 128 x 128 array after an edit"] = check_after_edit(bench, 128)
    late = str(edited_design(bench, "late", LATE_FAULT) / "conventional.toml")
    runs["`check` of a design that fails after 1,024 tiles, with its diagnosis"] = bench.command(
        "check", late, "--out", "late/out", expect=FAIL
    )
    runs["`replay` of that failure"] = bench.command("replay", "late/out/case.json", "--out", "out", expect=FAIL)
    for count in (10, 100) if plan.quick else (100, 1000):
        runs[f"`regress` of {count:,} short runs"] = regress(bench, count)
    rows = ([label, f"{run.seconds:.1f}", f"{run.megabytes:,.0f}"] for label, run in runs.items())
    return manual.table(["command", "seconds", "peak MB"], rows)


def machine(bench: Bench) -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    compiler = bench.run([os.environ.get("CXX", "g++"), "--version"]).output.splitlines()[0]
    processor = f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}"
    return f"Measured on {processor}, with Verilator {bench.verilator_version()} and {compiler}."


SECTIONS: dict[str, Callable[[Plan], str]] = {section.__name__: section for section in (edit, rate, commands, scale)}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}; by default all")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--quick", action="store_true", help="fewer and shorter runs")
    length.add_argument("--write", action="store_true", help="put the tables and the chart in docs/")
    parser.add_argument("--cocotb-python", default=sys.executable, metavar="PROGRAM", help="has cocotb 2 and NumPy")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    options = parser.parse_args()
    for name in options.sections:
        if name not in SECTIONS:
            parser.error(f"there is no section '{name}'; choose from {', '.join(SECTIONS)}")
    for program in (options.build / "bitexact", "verilator", options.cocotb_python):
        if not shutil.which(program):
            parser.error(f"cannot run {program}; `make bench` builds bitexact and installs Verilator")
    return options


def main() -> None:
    options = parse_options()
    build = options.build.resolve()
    bench = Bench(
        bitexact=str(build / "bitexact"),
        folder=build / "bench",
        cocotb_python=os.path.abspath(shutil.which(options.cocotb_python) or ""),
        seconds=2 if options.quick else 10,
        repeats=1 if options.quick else 2,
    )
    plan = Plan(bench, options.quick)
    for name in options.sections or SECTIONS:
        text = SECTIONS[name](plan)
        print(f"## {name}\n\n{text}\n", flush=True)
        if options.write:
            manual.replace_section(PAGE, name, text)
    if options.write and len(plan.charts) == 2:  # The chart has both `edit` and `rate`.
        (PAGE.parent / "speed.svg").write_text(chart("The same RTL under each testbench", plan.charts))


if __name__ == "__main__":
    main()
