"""Runs cocotb_bench.py on Verilator, in the current folder: `build ROWS COLS`, then `test TILES K`."""

import sys
from pathlib import Path

from cocotb_tools.runner import get_runner

step, first, second = sys.argv[1:]
runner = get_runner("verilator")
if step == "build":
    design = Path(__file__).resolve().parent / "conventional.sv"
    runner.build(sources=[design], hdl_toplevel="mac_top", build_dir=".", parameters={"ROWS": first, "COLS": second})
else:
    runner.test(
        test_module="cocotb_bench",
        hdl_toplevel="mac_top",
        hdl_toplevel_lang="verilog",
        build_dir=".",
        extra_env={"TILES": first, "K": second},
    )
