"""Compares a `bitexact model` run's outputs.npz with known layer outputs: compare_layers.py RESULTS LAYERS.npz."""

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
    keys = [layer["key"] for layer in result["layers"]]
    wrong = [key for key in keys if array(results / "outputs.npz", key) != array(known, key)]
    left_out = [op["name"] for op in result["not_checked"] if op["mac_layer"]]
    print(f"{results.name}: {len(keys) - len(wrong)} of {len(keys) + len(left_out)} layers equal", *wrong, *left_out)
    return 0 if keys and not wrong and not left_out else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
