"""Runs bitexact on a folder of third-party designs and vectors, and compares with what that folder expects."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

if sys.version_info < (3, 11):
    sys.exit("acceptance: error: reading TOML needs Python 3.11")
else:
    import tomllib

Table = dict[str, Any]
REQUANT = Path(__file__).parent.parent / "rtl/bx_requant.toml"


class Acceptance:
    """Each check returns its complaints."""

    def __init__(self, program: Path, seeds: list[int]) -> None:
        self.program = program
        self.seeds = seeds

    def run(self, *words: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run([self.program, *map(str, words)], capture_output=True, text=True, check=False)

    def check(self, design: Path, *options: object) -> Table:
        with tempfile.TemporaryDirectory() as out:
            done = self.run("check", design, "--json", "--no-wave", "--jobs", 1, "--out", out, *options)
        result: Table = json.loads(done.stdout) if done.stdout else {"verdict": done.stderr}
        return result

    def passes(self, design: Path, *options: object) -> list[str]:
        verdicts = {seed: self.check(design, "--seed", seed, *options)["verdict"] for seed in self.seeds}
        return [f"seed {seed}: {verdict}" for seed, verdict in verdicts.items() if verdict != "pass"]

    def finds(self, design: Path, fault: Table) -> list[str]:
        planted = ["-P", f"FAULT={fault['id']}"]
        complaints = []
        for seed in self.seeds:
            result = self.check(design, "--seed", seed, *planted)
            failure = result.get("failure") or {}
            for key in ("stage", "kind"):
                if failure.get(key) not in (fault[key] if isinstance(fault[key], list) else [fault[key]]):
                    complaints.append(f"seed {seed}: {key} is {failure.get(key, result['verdict'])}, not {fault[key]}")
            # Any contract under which the design passes is as good as the expected one.
            found = failure.get("behaves_as") or {}
            settings = [word for key, value in found.items() for word in ("--set", f"{key}={json.dumps(value)}")]
            if (found or "behaves_as" in fault) and self.check(design, *planted, *settings)["verdict"] != "pass":
                complaints.append(f"seed {seed}: does not pass under behaves_as = {found}")
        return complaints

    def drafts(self, design: Path) -> list[str]:
        def timing(table: Table) -> set[object]:
            channels = [(side, channel) for side in ("input", "output") for channel in table[side]]
            handshakes = {(side, one["valid"], one.get("ready")) for side, one in channels if "valid" in one}
            return handshakes | {(key, table["rtl"].get(key)) for key in ("clock", "reset", "enable")}

        expected = tomllib.loads(design.read_text())
        done = self.run("init", *(design.parent / source for source in expected["rtl"]["sources"]))
        if done.returncode != 0:
            return [done.stderr]
        return [f"only one has {item}" for item in timing(expected) ^ timing(tomllib.loads(done.stdout))]

    def converts(self, vectors: Path) -> list[str]:
        done = self.run("convert", vectors)
        return [] if done.returncode == 0 else [done.stderr]

    def drives(self, vectors: Path) -> list[str]:
        result = self.check(REQUANT, "--vectors", vectors)
        counts = result.get("vectors", {})
        right = result["verdict"] == "pass" and counts["driven"] == counts["rows"] > 0
        return [] if right else [f"{result['verdict']}: {counts}"]


def checks_for(folder: Path, accept: Acceptance) -> dict[str, Callable[[], list[str]]]:
    checks: dict[str, Callable[[], list[str]]] = {}
    checks["conventional"] = partial(accept.passes, folder / "baselines/conventional.toml")
    for design in sorted(folder.glob("designs/*/design.toml")):
        name = design.parent.name
        checks[name] = partial(accept.passes, design)
        checks[f"{name} init"] = partial(accept.drafts, design)
        for fault in tomllib.loads(design.with_name("expected.toml").read_text())["fault"]:
            checks[f"{name} fault {fault['id']}"] = partial(accept.finds, design, fault)
    for vectors in sorted(folder.glob("vectors/*.csv")):
        if vectors.read_text().startswith("acc,"):
            checks[f"convert {vectors.name}"] = partial(accept.converts, vectors)
            if not vectors.name.startswith("systemc"):  # Its rows are wider than the requantizer.
                checks[f"RTL {vectors.name}"] = partial(accept.drives, vectors)
    return checks


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    arguments = parser.parse_args()
    checks = checks_for(arguments.folder.resolve(), Acceptance(arguments.program.resolve(), arguments.seeds))
    failed = 0
    with ThreadPoolExecutor(2) as pool:
        for name, complaints in zip(checks, pool.map(lambda check: check(), checks.values()), strict=True):
            failed += bool(complaints)
            for complaint in complaints:
                print(f"{name}: {complaint}", flush=True)
    print(f"acceptance: {len(checks) - failed} of {len(checks)} checks passed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
