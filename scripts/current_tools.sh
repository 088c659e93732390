#!/usr/bin/env bash
# Runs scripts/current_tools.toml with conda-forge's Verilator and Yosys, which are newer than a system's and take other
# paths through the program. Without a conda it says so and does nothing. BUILD names the build folder.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/conda.sh
build=$(realpath "${BUILD:-build}")
tools=$build/current-tools

if [[ ! -x $tools/bin/verilator || ! -x $tools/bin/yosys ]]; then
  conda=$(find_conda) || { echo "current tools: skipped, since there is no conda, mamba or micromamba" && exit 0; }
  echo "current tools: installing Verilator and Yosys from conda-forge into $tools"
  conda_install "$conda" "$tools" verilator lz4-c zlib yosys
fi
PATH=$tools/bin:$PATH

# Otherwise the suite would pass with the system's Verilator, or with the Yosys from PyPI.
found=$("$build/bitexact" doctor)
for tool in verilator yosys; do
  grep -F "$tools/bin/$tool" <<<"$found" || { printf 'current tools: error: its %s is not used\n%s\n' "$tool" "$found" >&2 && exit 1; }
done
"$build/bitexact" regress scripts/current_tools.toml --out "$build/out/current-tools"
# A suite writes no waveform of a failure that it expects.
"$build/bitexact" check examples/audio_gain/design.toml --wave --out "$build/out/current-tools-wave"
[[ -s $build/out/current-tools-wave/run.fst ]]
