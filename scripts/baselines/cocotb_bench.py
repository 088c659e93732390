"""A cocotb bench with a NumPy reference. Reads TILES and K from the environment."""

import os
import time
from collections import deque
from typing import Any

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.triggers import RisingEdge
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Scoreboard = deque[tuple[Ints, Ints]]


def pack(values: Ints, dtype: str) -> int:
    return int.from_bytes(values.astype(dtype).tobytes(), "little")


def unpack(signal: Any, dtype: str) -> Ints:
    return np.frombuffer(signal.value.to_bytes(byteorder="little"), dtype)


def requantize(raw: Ints, mult: Ints, shift: Ints, zp: int) -> Ints:
    scaled, one = raw * mult, 1 << shift
    value, twice_rest = scaled >> shift, 2 * (scaled & (one - 1))
    value += (twice_rest > one) | ((twice_rest == one) & (value & 1 == 1))
    return np.clip(value + zp, -128, 127)


async def drive(dut: Any, tiles: int, depth: int, rows: int, cols: int, scoreboard: Scoreboard) -> None:
    rng, edge = np.random.default_rng(1), RisingEdge(dut.clk)
    dut.in_valid.value = 1
    for _ in range(tiles):
        a = rng.integers(-128, 128, (depth, rows))
        b = rng.integers(-128, 128, (depth, cols))
        bias = rng.integers(-32768, 32768, cols)
        mult = rng.integers(1 << 30, 1 << 31, cols)
        shift = rng.integers(36, 44, cols)
        zp = int(rng.integers(-128, 128))
        raw = a.T @ b + bias
        scoreboard.extend(zip(raw, requantize(raw, mult, shift, zp), strict=True))
        dut.in_bias.value = pack(bias, "<i4")
        dut.in_mult.value = pack(mult, "<i4")
        dut.in_shift.value = pack(shift, "i1")
        dut.in_zp.value = zp & 0xFF
        for k in range(depth):
            dut.in_a.value = pack(a[k], "i1")
            dut.in_b.value = pack(b[k], "i1")
            if k in (0, depth - 1):
                dut.in_last.value = int(k == depth - 1)
            await edge
            while not dut.in_ready.value:
                await edge
    dut.in_valid.value = 0


@cocotb.test()
async def random_tiles(dut: Any) -> None:
    tiles, depth = int(os.environ["TILES"]), int(os.environ["K"])
    rows, cols = len(dut.in_a) // 8, len(dut.in_b) // 8
    edge = RisingEdge(dut.clk)
    scoreboard: Scoreboard = deque()
    dut.rst.value, dut.in_valid.value, dut.in_last.value, dut.out_ready.value = 1, 0, 0, 1
    Clock(dut.clk, 10, "ns").start(start_high=False)
    await edge
    await edge
    dut.rst.value = 0

    start, seen, cycles = time.process_time(), 0, 0
    cocotb.start_soon(drive(dut, tiles, depth, rows, cols, scoreboard))
    while seen < tiles * rows:
        await edge
        cycles += 1
        assert cycles <= (tiles + 2) * (depth + rows + 4), "FAIL timeout"
        if dut.out_valid.value:
            raw, q = scoreboard.popleft()
            assert np.array_equal(unpack(dut.out_raw, "<i4"), raw), f"FAIL raw row {seen}"
            assert np.array_equal(unpack(dut.out_q, "i1"), q), f"FAIL converted row {seen}"
            seen += 1
    print(f"PASS cycles={cycles} cpu={time.process_time() - start:.6f}", flush=True)
