"""Rewrites the table in docs/stimulus.md: how many cases find each fault, with our stimulus and with uniform random."""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

import manual

ROOT = Path(__file__).parent.parent
DESIGNS = ROOT / "tb/tests/designs"
INT32_OUT = "--set out=int32 --tie out_bits=32"

# What is wrong, the design, the fault's name in its RTL, and further options.
FAULTS = [
    ("ties round up, 31-bit multiplier", "converter", "TiesUp", ""),
    ("rounds twice, not once", "converter", "RoundsTwice", "--set recipe=single"),
    ("second rounding sends ties up", "converter", "NextRecipe", "--set recipe=double"),
    ("zero point added before rounding", "converter", "ZeroPointFirst", ""),
    ("magnitude of the most negative sum is 0", "converter", "NarrowMagnitude", ""),
    ("rounding carry escapes the clamp", "converter", "RangeCheckedFirst", ""),
    ("`clamp_max + 1` gets through", "converter", "LeakyClampMax", "--set clamp_max=100"),
    ("half of a shift of 0", "converter", "HalfOfShiftZero", f"--set shift=[0,31] {INT32_OUT}"),
    ("accumulator one bit short", "mac", "", "--tie acc_bits=19"),
    ("accumulator two bits short", "mac", "", "--tie acc_bits=18"),
    ("-128 * -128 is 0", "mac", "BoothCorner", ""),
    ("pair of products saturates at 16 bits", "mac", "PairSaturates", ""),
    ("signed operand read as unsigned", "mac", "UnsignedX", ""),
]


def fault_options(design: str, name: str) -> list[str]:
    if not name:
        return []
    (number,) = re.findall(rf" {name} = (\d+)", (DESIGNS / f"{design}.sv").read_text())
    return ["--tie", f"fault={number}"]


def cases_to_find(command: list[str], seeds: int, limit: int) -> str:
    """The median over the seeds of the first failing case's number."""
    counts: list[int] = []
    for seed in range(1, seeds + 1):
        with tempfile.TemporaryDirectory() as out:
            options = ["--seed", str(seed), "--cases", str(limit), "--json", "--no-wave", "--out", out]
            result = json.loads(subprocess.run(command + options, capture_output=True, check=False).stdout)
        counts.append(result["failure"]["case_number"] if result["verdict"] == "fail" else limit + 1)
        if counts.count(limit + 1) > seeds // 2:
            return f"not in {limit:,}"
    return f"{statistics.median_low(counts):,}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=str(ROOT / "build/bitexact"))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--limit", type=int, default=1_000_000, help="the most random cases to try")
    arguments = parser.parse_args()

    rows = []
    for what, design, name, options in FAULTS:
        check = [arguments.program, "check", str(DESIGNS / f"{design}.toml"), *fault_options(design, name)]
        ours, uniform = (
            cases_to_find([*check, *options.split(), "--stimulus", stimulus], arguments.seeds, arguments.limit)
            for stimulus in ("solved", "uniform")
        )
        rows.append([what, ours, uniform])
    table = manual.table(["fault", "bitexact", "uniform random"], rows)
    manual.replace_section(ROOT / "docs/stimulus.md", "faults", table)
    print(table)


if __name__ == "__main__":
    main()
