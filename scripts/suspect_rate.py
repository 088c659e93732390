"""Makes seeded one-line edits to our designs, and counts how often `check` names the edited line as a suspect."""

import argparse
import json
import random
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
EXIT_FAIL, EXIT_BAD_INPUT = 1, 2
REQUANT = "-P AccWidth=16 -P MultiplierWidth=12 -P ShiftWidth=5 -P OutWidth=8"

# The design file, the sources to edit, and the options under which it passes.
DESIGNS = [
    ("examples/apb_mac/design.toml", "apb_mac.v", ""),
    ("examples/audio_gain/design.toml", "audio_gain.sv", ""),
    ("examples/bram_matvec/design.toml", "bram_matvec.sv", ""),
    ("examples/fir_filter/design.toml", "fir_filter.sv", ""),
    ("examples/hls_dot/design.toml", "hls_dot.sv", ""),
    ("examples/residual_add/design.toml", "residual_add.sv", ""),
    ("examples/streaming_filter/design.toml", "streaming_filter.sv", ""),
    ("examples/systolic_ws/design.toml", "systolic_ws.sv ws_cell.sv", ""),
    ("examples/tflite_rescale/design.toml", "tflite_rescale.sv", ""),
    ("examples/vhdl_scaler/design.toml", "scaler.vhd", ""),
    ("examples/wrong_rounding/design.toml", "neuron.sv", "--set rounding=half_up"),
    ("rtl/bx_round_shift.toml", "bx_round_shift.sv", "-P Width=16 -P ShiftWidth=5"),
    ("rtl/bx_saturate.toml", "bx_saturate.sv", "-P Width=16"),
    ("rtl/bx_mac_array.toml", "bx_mac_array.sv", "-P Rows=2 -P Cols=2"),
    ("rtl/bx_requant.toml", "bx_requant.sv bx_scale.sv bx_round_shift.sv bx_saturate.sv", REQUANT),
]

OPERATORS = {
    "+": ["-"], "-": ["+"], "*": ["+"], "&": ["|", "^"], "|": ["&", "^"], "^": ["&", "|"],
    "&&": ["||"], "||": ["&&"], "==": ["!="], "!=": ["=="], "<": ["<=", ">"], ">": [">=", "<"], ">=": [">"],
    "<<": [">>"], ">>": ["<<"], "<<<": [">>>"], ">>>": ["<<<"], "and": ["or"], "or": ["and"],
}  # fmt: skip
SIGNS = {"$signed": "$unsigned", "signed ": "", "signed(": "unsigned(", ">>>": ">>", "'sd": "'d", "'sh": "'h"}


@dataclass(frozen=True)
class Edit:
    file: str
    line: int
    start: int
    end: int
    text: str


Replacements = Iterator[tuple[int, int, str]]


def operators(code: str) -> Replacements:
    for found in re.finditer(r"(?<=\s)(<<<|>>>|<<|>>|&&|\|\||[=!>]=|[-+*&|^<>]|and|or)(?=\s)", code):
        for other in OPERATORS[found[0]]:
            yield *found.span(), other
    for found in re.finditer(r"[!~](?=[\w({])|(?<=[(?:=<] )-(?=\w)", code):
        yield *found.span(), ""


def widths(code: str) -> Replacements:
    """The upper end of a range or a select, and the size of a cast."""
    for found in re.finditer(r"(?<=\[)[^][:?]*[^][:?+-](?=:)|\b\w+(?='\()|\w+(?= downto )", code):
        for step in (-1, 1):
            bits = found[0].strip()
            yield *found.span(), str(int(bits) + step) if bits.isdigit() else f"({bits}{step:+})"


def signs(code: str) -> Replacements:
    for found in re.finditer(r"\$signed|\bsigned[ (]|>>>|'s[dh]", code):
        yield *found.span(), SIGNS[found[0]]
    for found in re.finditer(r"\b(logic|wire|reg)(?= +\[[^]]*\] *\w)", code):
        yield *found.span(), found[0] + " signed"


def constants(code: str) -> Replacements:
    for found in re.finditer(r"(?:(?<=')|(?<='s))([hdb])([0-9a-fA-F_]+)|(?<![\w'$])\d+(?![\w':]| downto|\] *\w)", code):
        base = found[1] or ""
        value = int(found[2] or found[0], {"h": 16, "b": 2}.get(base, 10))
        for other in (value - 1, value + 1):
            if other >= 0:
                yield *found.span(), base + format(other, base.replace("h", "x"))


KINDS: dict[str, Callable[[str], Replacements]] = {
    "operator": operators, "width": widths, "sign": signs, "constant": constants,
}  # fmt: skip


def edits_of(folder: Path, files: str, kind: str) -> list[Edit]:
    """All of one kind, outside comments, attributes and what synthesis does not read."""
    edits = []
    for file in files.split():
        is_skipped = False
        for number, line in enumerate((folder / file).read_text().splitlines(), 1):
            is_skipped = line.startswith("`ifndef SYNTHESIS") or (is_skipped and not line.startswith("`endif"))
            code = "" if is_skipped else re.split(r"//|--|/\*", line)[0]
            edits += [Edit(file, number, *replacement) for replacement in KINDS[kind](code)]
    return edits


def apply(edit: Edit, source: Path, copy: Path) -> str:
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(source, copy)
    lines = (source / edit.file).read_text().splitlines(keepends=True)
    line = lines[edit.line - 1]
    lines[edit.line - 1] = line[: edit.start] + edit.text + line[edit.end :]
    (copy / edit.file).write_text("".join(lines))
    return lines[edit.line - 1].strip()


def false_parts(failure: dict[str, Any], check: list[str], folder: Path) -> list[str]:
    """What a script can hold against an explanation."""
    found = []
    for suspect in failure.get("suspects", []):
        line = (folder / suspect["file"]).read_text().splitlines()[suspect["line"] - 1]
        if not " ".join(line.split()).startswith(suspect["text"].removesuffix("...")):
            found.append(f"line {suspect['line']} is misquoted")
    wrong = failure.get("first_wrong", {})
    if "got" in wrong and wrong["got"] == wrong["expected"]:
        found.append("the wrong value is the expected one")
    for a, b, product in re.findall(
        r"(?<![\w/^*+] )(?<![\w^/-])(-?\d+) \* (-?\d+) = (-?\d+)\b(?!\.\d)", failure["text"]
    ):
        if int(a) * int(b) != int(product):
            found.append(f"{a} * {b} is not {product}")
    settings = [f"--set={key}={json.dumps(value)}" for key, value in failure.get("behaves_as", {}).items()]
    if settings and run([*check, *settings, "--seed", "99", "--out", "as"], folder).returncode == EXIT_FAIL:
        found.append("it fails under behaves_as")
    return found


def run(command: list[str], folder: Path) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, cwd=folder, capture_output=True, check=False)


def try_edit(program: str, work: Path, seed: int, number: int) -> dict[str, Any]:
    """Draws edits of one design until one builds. The same seed and number give the same edit."""
    design, files, options = DESIGNS[number % len(DESIGNS)]
    source, folder = (ROOT / design).parent, work / f"{seed}-{number}"
    draw = random.Random(f"{seed}-{number}")
    check = [program, "check", Path(design).name, *options.split(), "--cases", "2000", "--jobs", "1", "--json"]
    while True:
        kind = draw.choice(list(KINDS))
        if not (edits := edits_of(source, files, kind)):
            continue
        edit = draw.choice(edits)
        text = apply(edit, source, folder)
        done = run([*check, "--out", "out"], folder)
        if done.returncode != EXIT_BAD_INPUT:
            break
    failure = json.loads(done.stdout).get("failure")
    record = {"number": number, "design": design, "kind": kind, "place": f"{edit.file}:{edit.line}", "text": text}
    if failure is None:
        return record | {"outcome": "no failure"}
    places = [f"{suspect['file']}:{suspect['line']}" for suspect in failure.get("suspects", [])]
    return record | {
        "outcome": "wrong value" if "first_wrong" in failure else "other failure",
        "suspects": places,
        "false": false_parts(failure, check, folder),
    }


def rate(records: list[dict[str, Any]], first: int) -> str:
    hits = sum(record["place"] in record["suspects"][:first] for record in records)
    return f"{hits} ({hits / max(len(records), 1):.0%})"


def report(records: list[dict[str, Any]]) -> None:
    print(f"\n{len(records)} edits:", dict(Counter(record["outcome"] for record in records)))
    wrong = [record for record in records if record["outcome"] == "wrong value"]
    groups = {"wrong value": wrong} | {kind: [one for one in wrong if one["kind"] == kind] for kind in KINDS}
    groups["other failure"] = [record for record in records if record["outcome"] == "other failure"]
    print("\n| edits | count | first | in the first three | in the five | no suspect |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    for name, group in groups.items():
        silent = sum(not record["suspects"] for record in group)
        print(f"| {name} | {len(group)} | {rate(group, 1)} | {rate(group, 3)} | {rate(group, 5)} | {silent} |")
    print(f"\nfalse explanations: {sum(bool(record.get('false')) for record in records)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bitexact")
    parser.add_argument("--work", type=Path, default=ROOT / "build/edits", help="keeps each edit and its results")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--edits", type=int, default=300)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--resume", action="store_true", help="take the results that --work has already")
    arguments = parser.parse_args()

    def record_of(number: int) -> dict[str, Any]:
        work = arguments.work.resolve()
        saved = work / f"{arguments.seed}-{number}" / "record.json"
        if not (arguments.resume and saved.exists()):
            saved.write_text(json.dumps(try_edit(str(arguments.program.resolve()), work, arguments.seed, number)))
        record: dict[str, Any] = json.loads(saved.read_text())
        print(number, record["place"], record["outcome"], *record.get("suspects", []), *record.get("false", []))
        return record

    with ThreadPoolExecutor(arguments.jobs) as pool:
        records = list(pool.map(record_of, range(arguments.edits)))
    report(records)


if __name__ == "__main__":
    main()
