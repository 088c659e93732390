#!/usr/bin/env python3
"""Measures bitexact's speed, beside conventional testbenches in the same run."""

import argparse
import dataclasses
import os
import platform
import random
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import bench_baselines
import manual
from bench_chart import Bar, chart, figure
from bench_runs import FAIL, ROOT, Bench, Result, per_second

PAGE = ROOT / "docs/speed.md"
CONVENTIONAL = str(ROOT / "scripts/baselines/conventional.toml")
SCALAR = (str(ROOT / "examples/tflite_rescale/design.toml"), "-P", "Lanes=1")
FAULTY = str(ROOT / "examples/wrong_rounding/design.toml")
NETWORK = str(ROOT / "examples/network/shapes.npz")
ONE_JOB = ("--jobs", "1")
FULL_RATE = ("--stalls", "0", *ONE_JOB)
SIXTEEN_BITS = {"XWidth": 16, "WWidth": 16, "AccWidth": 48, "MultiplierWidth": 16, "OutWidth": 16}


@dataclasses.dataclass(frozen=True)
class Plan:
    benches: list[Bench]  # One for each Verilator. Only `targets` goes past the first.
    quick: bool
    chart_file: Path

    @property
    def bench(self) -> Bench:
        return self.benches[0]


def terms(count: int) -> tuple[str, str]:
    return "--set", f"terms={count}"


def engine(size: int, bits: int = 8) -> list[str]:
    parameters = {"Rows": size, "Cols": size, **(SIXTEEN_BITS if bits == 16 else {})}
    words = [word for name, value in parameters.items() for word in ("-P", f"{name}={value}")]
    return [*words, "--set", "multiplier=[0,32767]"] if bits == 16 else words


def millions(result: Result) -> float:
    return per_second(result, "macs") / 1e6


def compare(bench: Bench) -> tuple[dict[str, str], list[Bar]]:
    """The figures of one Verilator, by row of the table, and its bars."""
    sv, textbook, sv_short, textbook_short = (
        bench_baselines.rate(name, count, bench) / 1e6 for count in (64, 8) for name in ("sv-fast", "textbook-fast")
    )
    cocotb = bench_baselines.rate("cocotb-verilator", 64, bench) / 1e6 if bench_baselines.has_cocotb(bench) else None
    same_rtl = millions(bench.check(CONVENTIONAL, *FULL_RATE))
    short = millions(bench.check(*terms(8), *FULL_RATE))
    full = bench.check(*terms(64), *FULL_RATE)
    stalled = bench.check(*terms(64), *ONE_JOB)
    two_jobs = bench.check(*terms(64), "--stalls", "0", "--jobs", "2")
    scalar = bench.check(*SCALAR, *FULL_RATE)

    def times(ours: float, theirs: float | None) -> str:
        return f"**{figure(ours / theirs)} x**" if theirs else "not run"

    rows = {
        "built-in engine, M MAC/s": figure(millions(full)),
        "… against `sv-fast`": times(millions(full), sv),
        "built-in engine at 8 terms, M MAC/s": figure(short),
        "… against the faster baseline at 8 terms": times(short, max(sv_short, textbook_short)),
        "`conventional.toml`, M MAC/s": figure(same_rtl),
        "… against `sv-fast`, on the same RTL": times(same_rtl, sv),
        "… against `cocotb-verilator`, on the same RTL": times(same_rtl, cocotb),
        "`--jobs 2` against `--jobs 1`": f"{millions(two_jobs) / millions(full):.2f} x",
        "default stalls against none, cycles/s": f"{per_second(stalled, 'cycles') / per_second(full, 'cycles'):.2f} x",
        "one lane of `examples/tflite_rescale`, M conversions/s": figure(
            scalar["out"]["compared"] / scalar["run_seconds"] / 1e6
        ),
        "`sv-fast` at 64 and 8 terms, M MAC/s": f"{figure(sv)}, {figure(sv_short)}",
        "`textbook-fast` at 64 and 8 terms, M MAC/s": f"{figure(textbook)}, {figure(textbook_short)}",
        "`cocotb-verilator`, M MAC/s": figure(cocotb) if cocotb else "not run",
    }
    bars = [
        Bar("bitexact, built-in engine", millions(full), ours=True),
        Bar("bitexact, conventional RTL", same_rtl, ours=True),
        Bar("SystemVerilog bench, conventional RTL", sv, ours=False),
        Bar("C++ harness, conventional RTL", textbook, ours=False),
    ]
    return rows, [*bars, Bar("cocotb, conventional RTL", cocotb, ours=False)] if cocotb else bars


def machine(bench: Bench) -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    compiler = bench.run([os.environ.get("CXX", "g++"), "--version"]).output.splitlines()[0]
    return f"Measured on {os.cpu_count()} cores of {model[1] if model else platform.machine()}, with {compiler}."


def targets(plan: Plan) -> str:
    measured = {f"Verilator {bench.verilator_version()}": compare(bench) for bench in plan.benches}
    title = "Millions of checked MACs a second (16 x 16, 64 terms, one core)"
    plan.chart_file.write_text(chart(title, {name: bars for name, (_, bars) in measured.items()}))
    columns = [rows for rows, _ in measured.values()]
    rows = ([label, *(column[label] for column in columns)] for label in columns[0])
    return f"{manual.table(['', *measured], rows)}\n\n{machine(plan.bench)}"


def grid(plan: Plan) -> str:
    lengths = (8, 64) if plan.quick else (1, 8, 64, 4096)

    def rate(*options: str) -> str:
        result = plan.bench.check_uniform(*options, "--seconds", str(plan.bench.seconds / 10))
        return figure(result["macs"] / sum(result["profile"].values()) / 1e6)

    def cell(size: int, bits: int, count: int) -> str:
        return " / ".join(rate(*engine(size, bits), *terms(count), *options) for options in (FULL_RATE, ONE_JOB))

    rows = (
        [f"{size} x {size}", f"{bits}-bit", *(cell(size, bits, count) for count in lengths)]
        for bits in ((8,) if plan.quick else (8, 16))
        for size in ((4, 16) if plan.quick else (1, 4, 16, 64))
    )
    headings = [f"{count:,} term{'s' * (count > 1)}" for count in lengths]
    return manual.table(["array", "operands", *headings], rows, text_columns=2)


def profile(plan: Plan) -> str:
    designs = {
        "built-in engine, 64 terms": terms(64),
        "built-in engine, 8 terms": terms(8),
        "`conventional.toml`": (CONVENTIONAL,),
        "one lane of `examples/tflite_rescale`": SCALAR,
    }
    results = {label: plan.bench.check(*design, *FULL_RATE) for label, design in designs.items()}
    parts = list(next(iter(results.values()))["profile"])

    def row(label: str, result: Result) -> list[str]:
        shares = (f"{result['profile'][part] / sum(result['profile'].values()):.0%}" for part in parts)
        return [label, figure(1e9 / per_second(result, "cycles")), *shares]

    return manual.table(
        ["design", "ns a cycle", *(part.replace("_", " ") for part in parts)], (row(*item) for item in results.items())
    )


def write_rows(file: Path, count: int) -> None:
    draw = random.Random(1).randrange
    with file.open("w") as rows:
        rows.write("acc,multiplier,shift,zero_point,qmin,qmax,recipe,rounding,overflow\n")
        for _ in range(count):
            numbers = draw(-(1 << 20), 1 << 20), draw(1 << 30, 1 << 31), draw(36, 46), draw(-128, 128)
            rows.write(",".join(map(str, numbers)) + ",-128,127,double,,saturate\n")


def commands(plan: Plan) -> str:
    bench = plan.bench
    check = [bench.bitexact, "check", "--out", "out"]
    runs = {}
    if not plan.quick:
        with tempfile.TemporaryDirectory(dir=bench.folder) as cache:
            empty = {"BITEXACT_CACHE": cache, "CCACHE_DISABLE": "1"}
            runs["`check`, with an empty cache"] = bench.run(check, variables=empty)
            runs["`check`, after a change to the RTL"] = bench.run([*check, "-P", "CountWidth=31"], variables=empty)
    runs["`check`, with nothing to build"] = bench.command(*check[1:])
    runs["`model examples/network/shapes.npz`"] = bench.command("model", NETWORK, "--out", "out")
    count = 100_000 if plan.quick else 1_000_000
    write_rows(bench.folder / "rows.csv", count)
    runs[f"`convert`, {count:,} rows"] = bench.command("convert", "rows.csv")
    runs["`identify` on `examples/tflite_rescale`"] = bench.command("identify", *SCALAR)
    runs["a failing `check`, with diagnosis and waveform"] = bench.command("check", FAULTY, "--out", "bad", expect=FAIL)
    runs["`replay` of that failure"] = bench.command("replay", "bad/case.json", "--out", "replayed", expect=FAIL)
    rows = ([label, f"{run.seconds:.2f}", f"{run.megabytes:.0f}"] for label, run in runs.items())
    return manual.table(["command", "seconds", "peak MB"], rows)


def scaling(plan: Plan) -> str:
    bench = plan.bench
    cases = 2_000 if plan.quick else 20_000
    runs: dict[str, tuple[str, ...]] = {
        f"{cases:,} cases of 64 terms": (*terms(64), "--cases", str(cases)),
        "ten times the cases": (*terms(64), "--cases", str(10 * cases)),
        "ten times the terms": (*terms(640), "--cases", str(cases)),
        "`--seconds 1`": (*terms(64), "--seconds", "1"),
    }
    if not plan.quick:
        runs["`--seconds 60`"] = (*terms(64), "--seconds", "60")
        runs["64 x 64"] = (*engine(64), *terms(64), "--seconds", "1")

    def row(label: str, options: tuple[str, ...]) -> list[str]:
        bench.check_uniform(*options[:-2], "--cases", "1")  # The compiler's memory is not the run's.
        result = bench.check_once(*options, *FULL_RATE)
        return [label, f"{result['macs'] / 1e6:,.0f}", f"{result['run_seconds']:.2f}", f"{result['megabytes']:.0f}"]

    return manual.table(["run", "M MACs", "seconds", "peak MB"], (row(*item) for item in runs.items()))


SECTIONS: dict[str, Callable[[Plan], str]] = {
    section.__name__: section for section in (targets, profile, grid, commands, scaling)
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}; by default all")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--quick", action="store_true", help="fewer and shorter runs")
    length.add_argument("--write", action="store_true", help="put the tables and the chart in docs/")
    parser.add_argument("--also-verilator", type=Path, metavar="PROGRAM", help="measure `targets` on this one too")
    parser.add_argument("--cocotb-python", default=sys.executable, metavar="PROGRAM", help="has cocotb 2 and NumPy")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    options = parser.parse_args()
    for name in options.sections:
        if name not in SECTIONS:
            parser.error(f"there is no section '{name}'; choose from {', '.join(SECTIONS)}")
    for program in (options.build / "bitexact", "verilator", options.also_verilator, options.cocotb_python):
        if program and not shutil.which(program):
            parser.error(f"cannot run {program}; `make bench` builds bitexact and installs Verilator")
    if options.also_verilator and options.also_verilator.name != "verilator":
        parser.error("--also-verilator takes the path of a program named verilator")
    return options


def main() -> None:
    options = parse_options()
    build = options.build.resolve()
    bench = Bench(
        bitexact=str(build / "bitexact"),
        folder=build / "bench",
        path=os.environ["PATH"],
        cocotb_python=os.path.abspath(shutil.which(options.cocotb_python) or ""),
        seconds=1 if options.quick else 5,
        repeats=1 if options.quick else 2,
    )
    benches = [bench]
    if options.also_verilator:
        benches.append(dataclasses.replace(bench, path=f"{options.also_verilator.absolute().parent}:{bench.path}"))
    plan = Plan(benches, options.quick, (PAGE.parent if options.write else bench.folder) / "speed.svg")
    for name in options.sections or SECTIONS:
        text = SECTIONS[name](plan)
        print(f"## {name}\n\n{text}\n", flush=True)
        if options.write:
            manual.replace_section(PAGE, name, text)


if __name__ == "__main__":
    main()
