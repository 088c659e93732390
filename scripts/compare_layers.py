"""Compares a `bitexact model` run's outputs.npz with known tensors: compare_layers.py RESULTS LAYERS.npz."""

from __future__ import annotations

import ast
import json
import sys
import zipfile
from pathlib import Path


def array(archive: Path, key: str) -> tuple[object, bytes]:
    """The header and the data of a version 1 .npy entry. This way the comparison needs no NumPy."""
    with zipfile.ZipFile(archive) as entries:
        npy = entries.read(f"{key}.npy")
    end = 10 + int.from_bytes(npy[8:10], "little")
    return ast.literal_eval(npy[10:end].decode()), npy[end:]


def main(results: Path, known: Path) -> int:
    result = json.loads((results / "result.json").read_text())
    with zipfile.ZipFile(results / "outputs.npz") as entries:
        written = {name.removesuffix(".npy") for name in entries.namelist()}
    keys = sorted(written | {layer["key"] for layer in result["layers"]})
    wrong = [key for key in keys if array(results / "outputs.npz", key) != array(known, key)]
    ending = result.get("end_to_end", {"outputs": 1, "changed": 0})
    print(f"{results.name}: {len(keys) - len(wrong)} of {len(keys)} tensors equal", *wrong)
    return 0 if keys and not wrong and ending["outputs"] > 0 and ending["changed"] == 0 else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
