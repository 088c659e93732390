#!/usr/bin/env python3
"""Synthesizes the built-in blocks: their size on iCE40 and Xilinx 7, the engine's clock rate, and a
run of a gate-level engine through `bitexact check`."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import manual

ROOT = Path(__file__).resolve().parent.parent
RTL = ROOT / "rtl"

# Only the default contract: exact, half_even, saturate. The bits are the codes of rtl/bx_pkg.sv.
ONE_MODE = {"Recipes": 1 << 0, "Roundings": 1 << 8, "Overflows": 1 << 0}
TFLITE = {"Recipes": 1 << 2, "Overflows": 1 << 0}
ONE_COLUMN = {"Rows": 4, "Cols": 1}


@dataclass(frozen=True)
class Block:
    top: str
    label: str
    parameters: dict[str, int]
    routed: bool = False  # Small enough for the UP5K's 8 multipliers and 5,280 cells.


BLOCKS = [
    Block("bx_round_shift", "64 bits, nine roundings", {}),
    Block("bx_round_shift", "64 bits, `half_even`", {"Roundings": ONE_MODE["Roundings"]}),
    Block("bx_saturate", "64 to 8 bits, three rules", {}),
    Block("bx_requant", "one lane, every mode", {}),
    Block("bx_requant", "one lane, `double`", TFLITE),
    Block("bx_requant", "one lane, default contract", ONE_MODE),
    Block("bx_mac_array", "4 x 4", {"Rows": 4, "Cols": 4}),
    Block("bx_engine", "4 x 4, default contract", {"Rows": 4, "Cols": 4, **ONE_MODE}),
    Block("bx_engine", "4 x 1, default contract", {**ONE_COLUMN, **ONE_MODE}, routed=True),
    Block("bx_engine", "the same, `ProductStages = 3`", {**ONE_COLUMN, **ONE_MODE, "ProductStages": 3}, routed=True),
    Block(
        "bx_engine", "4 x 1, `double`, `ProductStages = 3`", {**ONE_COLUMN, **TFLITE, "ProductStages": 3}, routed=True
    ),
]

# The command, then the cell types that count as LUTs, flip-flops and DSPs.
FAMILIES = {
    "ice40": ("synth_ice40 -dsp", ["SB_LUT4", "SB_DFF.*", "SB_MAC16"]),
    "xc7": ("synth_xilinx -flatten -noiopad", [r"LUT\d|INV|SRL.*", "FD.*", "DSP48E1"]),
}

NETLIST_ENGINE = {"Rows": 2, "Cols": 2, "XWidth": 8, "WWidth": 8, "AccWidth": 32, "OutWidth": 8}


def run(command: list[str], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    if done.returncode != 0:
        sys.exit(f"{done.stdout[-3000:]}\nsynth: error: {command[0]} failed in {folder}")
    return done.stdout


def yosys(top: str, parameters: dict[str, int], steps: str, folder: Path) -> None:
    """Elaborates a block, then runs `steps`."""
    folder.mkdir(parents=True, exist_ok=True)
    sources = sorted((file.name for file in RTL.glob("*.sv")), key=lambda name: (name != "bx_pkg.sv", name))
    for source in sources:  # Copied, so that no path needs quoting in a Yosys script.
        shutil.copy(RTL / source, folder)
    changes = "".join(f" -chparam {name} {value}" for name, value in parameters.items())
    read = f"read_verilog -sv -defer {' '.join(sources)}; hierarchy -check -top {top}{changes}"
    run(["yosys", "-q", "-l", "yosys.log", "-p", f"{read}; rename -top {top}; {steps}"], folder)


def size(block: Block, family: str, folder: Path) -> list[int]:
    command, kinds = FAMILIES[family]
    yosys(block.top, block.parameters, f"{command} -top {block.top}; write_json cells.json", folder)
    cells = json.loads((folder / "cells.json").read_text())["modules"][block.top]["cells"].values()
    return [sum(bool(re.fullmatch(kind, cell["type"])) for cell in cells) for kind in kinds]


def pin_wrapper(top: str, folder: Path) -> str:
    """The block has more ports than a chip has pins, so a shift register feeds its inputs."""
    ports = json.loads((folder / "cells.json").read_text())["modules"][top]["ports"]
    widths = {"input": 0, "output": 0}
    connections = [".clk_i(clk)"]
    for name, port in ports.items():
        if name != "clk_i":
            side, width = port["direction"], len(port["bits"])
            connections.append(f".{name}({side}s[{widths[side]}+:{width}])")
            widths[side] += width
    return f"""module pins (input clk, input serial_in, output serial_out);
  reg [{widths["input"] - 1}:0] inputs;
  (* keep *) wire [{widths["output"] - 1}:0] outputs;
  always @(posedge clk) inputs <= {{inputs, serial_in}};
  assign serial_out = outputs[0];
  {top} block ({", ".join(connections)});
endmodule
"""


def clock_rate(block: Block, folder: Path) -> str:
    """Places and routes the iCE40 netlist that `size` left in the folder."""
    if not block.routed or not shutil.which("nextpnr-ice40"):
        return ""
    (folder / "pins.v").write_text(pin_wrapper(block.top, folder))
    steps = "read_verilog pins.v; synth_ice40 -dsp -top pins -json pins.json"
    yosys(block.top, block.parameters, steps, folder)
    device = ["--up5k", "--package", "sg48", "--json", "pins.json", "--log", "nextpnr.log"]
    log = run(["nextpnr-ice40", *device, "--seed", "1", "--timing-allow-fail"], folder)
    return f"{float(re.findall(r'Max frequency for clock +.clk.*: ([0-9.]+) MHz', log)[-1]):.1f}"


def measure(block: Block, folder: Path) -> list[str]:
    ice40, xc7 = (size(block, family, folder / family) for family in FAMILIES)
    rate = clock_rate(block, folder / "ice40")
    print(f"synth: {block.top}, {block.label}", file=sys.stderr)
    return [f"`{block.top}`", block.label, *(f"{n:,}" for n in ice40), rate, *(f"{n:,}" for n in xc7)]


def size_table(folder: Path, jobs: int) -> str:
    with ThreadPoolExecutor(jobs) as pool:
        rows = pool.map(measure, BLOCKS, (folder / str(i) for i in range(len(BLOCKS))))
    header = ["block", "built as", "iCE40 LUT4", "FF", "DSP", "MHz", "Xilinx 7 LUT", "FF", "DSP"]
    tools = run(["yosys", "-V"], folder).split(" (")[0].strip()
    if shutil.which("nextpnr-ice40"):
        version = re.findall(r"Version ([^)]+)", run(["nextpnr-ice40", "--version"], folder))
        tools += f" and nextpnr-ice40 {''.join(version)}"
    return f"{manual.table(header, rows, text_columns=2)}\n\nMeasured with {tools}."


def check_netlist(bitexact: Path, folder: Path, words: bool) -> None:
    """Checks the engine's gates in each recipe. A netlist has no parameters left to name."""
    synthesis = "prep -flatten" if words else "synth -flatten; splitnets"
    yosys("bx_engine", NETLIST_ENGINE, f"{synthesis}; opt_clean -purge; write_verilog -noattr gates.v", folder)
    design = (RTL / "bx_engine.toml").read_text()
    design = re.sub(r'"\$(\w+)"|\$(\w+)', lambda use: str(NETLIST_ENGINE[use[1] or use[2]]), design)
    # Verilator 5.006 miscompiles some netlists in its data-flow pass.
    sources = 'sources = ["gates.v"]\nverilator_args = ["-fno-dfg", "-Wno-lint", "-Wno-UNOPTFLAT"]'
    (folder / "gates.toml").write_text(re.sub(r"sources = \[.*?\]", sources, design, flags=re.DOTALL))
    recipes = 'recipe=["exact","single","double","double_up","float32"]'
    print(run([str(bitexact), "check", "gates.toml", "--set", recipes, "--out", "out"], folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["sizes", "netlist"], help="run one of the two parts")
    parser.add_argument("--words", action="store_true", help="stop the netlist at word-wide cells, which is quick")
    parser.add_argument("--write", action="store_true", help="put the table in docs/rtl.md")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    build = options.build.resolve()
    if not shutil.which("yosys"):
        parser.error("yosys is not on PATH; `make synth` installs it")
    if options.only != "sizes" and not (build / "bitexact").exists():
        parser.error(f"{build / 'bitexact'} is missing; `make build` makes it")

    if options.only != "netlist":
        text = size_table(build / "synth", max(options.jobs, 1))
        print(text)
        if options.write:
            manual.replace_section(ROOT / "docs/rtl.md", "sizes", text)
    if options.only != "sizes":
        check_netlist(build / "bitexact", build / "synth/netlist", options.words)


if __name__ == "__main__":
    main()
