"""Makes a private environment of pinned packages: environment.py REQUIREMENTS FOLDER WHAT BY_HAND. Needs no package."""

from __future__ import annotations

import shutil
import subprocess
import sys

from errors import CaptureError, exit_code_of

# Best first: the all-integer LiteRT has builds up to Python 3.12 only.
PYTHON_VERSIONS = ("3.12", "3.11", "3.10", "3.13", "3.14")


def runs(*command: str) -> bool:
    try:
        return subprocess.run(command, capture_output=True, check=False).returncode == 0
    except OSError:
        return False


def find_python(what: str, by_hand: str) -> str:
    for version in PYTHON_VERSIONS:
        own = version == f"{sys.version_info.major}.{sys.version_info.minor}"
        python = sys.executable if own else shutil.which(f"python{version}")
        if python and runs(python, "-c", "import ensurepip, venv"):
            return python
    raise CaptureError(
        "bitexact",
        f"{what} is missing, and installing it takes Python 3.10 to 3.14 with its venv module",
        f"install one (Debian: apt install python3-venv), or {by_hand}",
    )


def install(requirements: str, folder: str, what: str, by_hand: str) -> None:
    pip = ["-I", "-m", "pip", "install", "--quiet", "--no-input", "--disable-pip-version-check", "--retries=2"]
    for command in (
        [find_python(what, by_hand), "-I", "-m", "venv", "--clear", folder],
        [f"{folder}/bin/python", *pip, "--only-binary=:all:", "--requirement", requirements],
    ):
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        if done.returncode != 0:
            last_line = (done.stdout + done.stderr).strip().rpartition("\n")[2].removeprefix("ERROR: ")
            cause = f"{what} is missing and could not be installed: {last_line}"
            raise CaptureError("bitexact", cause, f"check that pip can reach PyPI, or {by_hand}")


if __name__ == "__main__":
    sys.exit(exit_code_of(lambda: install(*sys.argv[1:])))
